// What all the runs share: the start, the stopping rules and the seed.

import { requestOf } from "../core/changes.js";
import { field, numberBox } from "../core/controls.js";
import { h, replace } from "../core/dom.js";
import { formatName } from "../core/format.js";
import { t } from "../core/i18n.js";
import { icon } from "../core/icons.js";
import { mergePatch, sameJson } from "../core/merge.js";
import { parameterControls } from "../core/parameters.js";
import { currentTab, selectedRun, startPoint } from "../core/selectors.js";

/** A network's hundreds of weights aren't typed in one by one. */
const MOST_START_BOXES = 50;
const MOST_BOXES_IN_SIGHT = 4;

/** @param {App} app */
function startBoxes({ store, actions }) {
  const element = h("div", { class: "start-boxes" });
  /** @type {string[]} */
  let names = [];
  /** @type {ReturnType<typeof numberBox>[]} */
  let boxes = [];

  /** @param {number} at @param {number | null} value */
  function change(at, value) {
    const start = (startPoint(store.get()) ?? []).with(at, value ?? 0);
    actions.setStart(Object.fromEntries(names.map((name, place) => [name, start[place]])));
  }

  return {
    element,
    /** @param {State} state */
    render(state) {
      const parameters = selectedRun(state)?.answer.parameters ?? [];
      if (!sameJson(parameters, names)) {
        names = parameters;
        const listed = names.length > MOST_START_BOXES ? [] : names;
        boxes = listed.map((name, at) =>
          numberBox({ label: t("page.start_of", { name }), onChange: (value) => change(at, value) }),
        );
        replace(
          element,
          ...boxes.map((box, at) =>
            h("label", { title: names[at] }, h("span", {}, formatName(names[at])), box.element),
          ),
        );
      }
      const start = startPoint(state) ?? [];
      for (const [at, box] of boxes.entries()) box.set(start[at]);
    },
  };
}

/** @param {App} app */
export function createSetup(app) {
  const { store, actions } = app;
  const filled = () => store.get().results.comparison?.runs[0].request;
  // Naming one rule switches the default ones off, so the first edit starts from those.
  const rulesNow = () => store.get().request.stop ?? { converged: filled()?.stop.converged };
  const start = startBoxes(app);
  const rules = parameterControls(store.get().results.catalog.stop, (patch) =>
    actions.load({ request: { ...store.get().request, stop: mergePatch(rulesNow(), patch) } }),
  );
  const seed = numberBox({
    label: t("page.seed"),
    name: "seed",
    integer: true,
    onChange: (value) => actions.patchRequest({ seed: value }),
  });

  function drawStart() {
    const { request } = store.get();
    if (request.start === "random") actions.patchRequest({ seed: (Number(request.seed) || 0) + 1 });
    actions.setStart("random");
  }

  const random = h("button", { type: "button", onclick: drawStart }, icon("dice"), t("page.random_start"));
  const reset = h(
    "button",
    { type: "button", onclick: () => actions.setStart(null) },
    t("page.default_start"),
  );
  const inSight = h("div", { id: "start", hidden: true }, h("h2", {}, t("page.start")));
  const startButtons = h("div", { class: "row" }, random, reset);
  const element = h(
    "details",
    { id: "setup", ontoggle: () => render(store.get()) },
    h("summary", {}, t("page.setup")),
    h(
      "div",
      { class: "stack" },
      h("h3", {}, t("page.start")),
      startButtons,
      field(t("page.seed"), seed.element, t("page.seed_help")),
      h("h3", {}, t("page.stop")),
      rules.element,
    ),
  );

  /** @param {State} state */
  function render(state) {
    // Homework gives a formula and a start, so a formula's start stands right beneath it.
    const count = startPoint(state)?.length ?? 0;
    inSight.hidden = currentTab(state) !== "function" || !count || count > MOST_BOXES_IN_SIGHT;
    if (!inSight.hidden && !inSight.contains(start.element)) inSight.append(start.element);
    if (inSight.hidden && !element.contains(start.element)) startButtons.before(start.element);
    if (element.open || !inSight.hidden) start.render(state);
    if (!element.open) return;
    reset.disabled = requestOf(state.request, selectedRun(state)?.index ?? 0).start === undefined;
    const patience = rules.element.querySelector('[name="patience"]')?.closest(".field");
    patience?.toggleAttribute("hidden", !filled()?.problem.holdout && !rulesNow().patience);
    seed.set(state.request.seed, filled()?.seed);
    rules.set(rulesNow(), { max_steps: filled()?.stop.max_steps, max_epochs: filled()?.stop.max_epochs });
  }

  store.watchText((state) => [state.request, selectedRun(state), currentTab(state)], render);
  return { inSight, element };
}
