// A strip of the first presets, and a gallery of them all.

import { named } from "../core/catalog.js";
import { termsOf } from "../core/constraint.js";
import { h, replace, setText } from "../core/dom.js";
import { call } from "../core/http.js";
import { t } from "../core/i18n.js";
import { openDialog } from "../core/popups.js";
import { thumbnail } from "./thumbnails.js";

const IN_STRIP = 6;

/** @type {Record<string, (count: number) => boolean>} By the number of variables. */
const GROUPS = { two: (count) => count === 2, one: (count) => count === 1, many: (count) => count > 2 };

/** @param {App} app */
export function createPresets({ store, actions }) {
  const presets = store.get().results.catalog.functions;
  const inGroup = (/** @type {string} */ group) =>
    presets.filter((preset) => GROUPS[group](preset.parameters.length));
  const title = h("h2");
  const summary = h("p", { class: "note", id: "preset-summary" });
  const strip = h("div", { class: "preset-strip" });

  /** @param {Api["PresetEntry"]} preset @param {Json} attributes @param {...Child} caption */
  function presetButton(preset, attributes, ...caption) {
    const { request, results } = store.get();
    const onclick = () =>
      actions.setProblem({
        kind: "function",
        preset: preset.name,
        ...termsOf(store.get().request.problem, false),
      });
    const chosen = String(request.problem.preset === preset.name);
    const picture = thumbnail(named(results.thumbnails ?? [], preset.name)?.height);
    return h(
      "button",
      { type: "button", value: preset.name, "aria-pressed": chosen, onclick, ...attributes },
      picture,
      ...caption,
    );
  }

  function openGallery() {
    /** @param {Api["PresetEntry"]} preset */
    const card = (preset) =>
      presetButton(
        preset,
        {},
        h("span", {}, h("b", {}, preset.label), h("span", { class: "note" }, preset.summary)),
      );
    const sections = Object.keys(GROUPS).flatMap((group) => [
      h("h3", {}, t(`page.variables_${group}`)),
      h("div", { class: "gallery" }, ...inGroup(group).map(card)),
    ]);
    const dialog = openDialog(t("page.functions"), ...sections);
    dialog.classList.add("wide");
    for (const button of dialog.querySelectorAll(".gallery button"))
      button.addEventListener("click", () => dialog.close());
  }

  store.watch(
    (state) => [state.results.thumbnails, state.prefs.theme],
    () => {
      const first = inGroup("two").slice(0, IN_STRIP);
      replace(
        strip,
        ...first.map((preset) => presetButton(preset, { title: preset.label, "aria-label": preset.label })),
      );
    },
  );
  store.watch(
    (state) => state.request.problem.preset,
    ({ request }) => {
      const preset = named(presets, request.problem.preset);
      setText(title, preset?.label ?? t("page.own_function"));
      setText(summary, preset?.summary ?? "");
      for (const button of strip.querySelectorAll("button"))
        button.ariaPressed = String(button.value === preset?.name);
    },
  );
  call("thumbnails").then(({ thumbnails }) => actions.setResults({ thumbnails }));

  const more = h(
    "button",
    { type: "button", class: "quiet link", onclick: openGallery },
    t("page.all_functions", { count: presets.length }),
  );
  return [h("div", { class: "section-title" }, title, more), strip, summary];
}
