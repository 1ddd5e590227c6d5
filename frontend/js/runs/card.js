// One run's controls.

import { named } from "../core/catalog.js";
import { field, select, slider } from "../core/controls.js";
import { h, math, replace, setText } from "../core/dom.js";
import { t } from "../core/i18n.js";
import { iconButton } from "../core/icons.js";
import { mergePatch } from "../core/merge.js";
import { parameterControls } from "../core/parameters.js";
import { starterOf } from "../core/run-names.js";
import { drawnRuns, palettePlaces, runColour, shownRuns } from "../core/selectors.js";
import { createDifferences } from "./differences.js";
import { pinRun } from "./ghosts.js";
import { createOptimizerPicker } from "./optimizer-picker.js";
import { createRate } from "./rate.js";
import { createEditButton, createRuleEditor } from "./rule-editor.js";

const MOMENTUM = "momentum";
/** The line searches that take each constant. */
const SEARCHES_OF = { c1: ["backtracking", "wolfe"], c2: ["wolfe"], shrink: ["backtracking"] };

/** Controls for the parameters of whichever entry is chosen. @param {Api["Declared"][]} entries @param {(patch: Json) => void} onChange */
function declaredControls(entries, onChange) {
  const element = h("div", { class: "fields declared" });
  /** @type {{name: string, controls: ReturnType<typeof parameterControls>} | undefined} */
  let shown;
  return {
    element,
    /** @param {string} name @param {Json | undefined} chosen @param {Json | undefined} filled */
    set(name, chosen, filled) {
      if (!shown || shown.name !== name) {
        shown = {
          name,
          controls: parameterControls(named(entries, name)?.parameters ?? [], (patch) =>
            onChange({ name, ...patch }),
          ),
        };
        replace(element, ...shown.controls.element.children);
      }
      shown.controls.set(chosen ?? {}, filled?.name === name ? filled : {});
    },
  };
}

/** @param {App} app @param {number} index */
export function createCard(app, index) {
  const { store, actions } = app;
  const { catalog } = store.get().results;
  const change = (/** @type {Json} */ patch) => actions.patchMethod(index, patch);

  /** Unlike a patch, this leaves nothing of the old optimizer or schedule. @param {Json} fields */
  function replaceFields(fields) {
    const { methods } = store.get().request;
    const cleared = mergePatch(
      methods[index],
      Object.fromEntries(Object.keys(fields).map((name) => [name, null])),
    );
    actions.setMethods(methods.with(index, mergePatch(cleared, fields)));
  }

  /** A rate or a line search that suited one optimizer rarely suits the next. @param {string} name */
  function chooseOptimizer(name) {
    const exact = named(catalog.optimizers, name)?.second_order
      ? { variant: null, batch_size: null, noise: null, clip: null }
      : {};
    if (named(catalog.optimizers, name)?.needs_bounded_region && !store.get().request.problem.constraint)
      actions.patchRequest({ problem: { constraint: { name: "ball" } } });
    replaceFields({ optimizer: { name }, learning_rate: null, line_search: null, c2: null, ...exact });
    // One that works row by row gets as many epochs as the others, as when that variant is chosen by hand.
    const usual = named(catalog.optimizers, name)?.variant;
    const { problem, methods } = store.get().request;
    if (problem.kind === "regression" && usual !== catalog.variants[0].name && !methods[index].variant)
      change({ variant: usual });
  }

  /** What every schedule has, such as the warm-up, stays. @param {string} name */
  function chooseSchedule(name) {
    const kept = Object.entries(store.get().request.methods[index].schedule ?? {}).filter(([key]) =>
      catalog.schedules.every(({ parameters }) => named(parameters, key)),
    );
    replaceFields({ schedule: { name, ...Object.fromEntries(kept) } });
  }

  /** @param {string} label @param {Api["Option"][]} options @param {(name: string) => void} onChange */
  const choice = (label, options, onChange) => select({ label: t(`page.${label}`), options, onChange });
  const plain = (/** @type {string} */ name) =>
    parameterControls(
      catalog.method.filter((parameter) => parameter.name === name),
      change,
    );
  const optimizer = createOptimizerPicker(catalog.optimizers, chooseOptimizer);
  const variant = choice("variant", catalog.variants, (name) => change({ variant: name }));
  const schedule = choice("schedule", catalog.schedules, chooseSchedule);
  const sampling = choice("sampling", catalog.samplings, (name) => change({ sampling: name }));
  const lineSearch = choice("line_search", catalog.line_searches, (name) => change({ line_search: name }));
  const [batchSize, noise, clip] = ["batch_size", "noise", "clip"].map(plain);
  // The classical momentum stands on the card, so the settings leave it out.
  const others = catalog.optimizers.map((entry) => ({
    ...entry,
    parameters: entry.parameters.filter(({ name }) => name !== MOMENTUM),
  }));
  const momentum = slider({
    label: t("page.parameter_momentum"),
    name: MOMENTUM,
    min: 0,
    max: 0.999,
    onChange: (value) => change({ optimizer: { [MOMENTUM]: value } }),
  });
  const momentumSymbol = named(
    catalog.optimizers.flatMap(({ parameters }) => parameters),
    MOMENTUM,
  )?.symbol;
  const momentumRow = h(
    "div",
    { class: "rate momentum" },
    h("span", { title: t("page.parameter_momentum") }, math(momentumSymbol ?? "")),
    momentum.element,
  );
  const optimizerFields = declaredControls(others, (patch) => change({ optimizer: patch }));
  // What sets a schedule apart comes before what they all have.
  const isCommon = (/** @type {Api["Parameter"]} */ { name }) =>
    Number(!!named(catalog.schedules[0].parameters, name));
  const schedules = catalog.schedules.map((entry) => ({
    ...entry,
    parameters: entry.parameters.toSorted((a, b) => isCommon(a) - isCommon(b)),
  }));
  const scheduleFields = declaredControls(schedules, (patch) => change({ schedule: patch }));
  const rate = createRate((learning_rate) => change({ learning_rate }));
  const searchFields = Object.keys(SEARCHES_OF).map(plain);
  const differences = createDifferences(app, index);
  const editor = createRuleEditor(catalog.rules, (optimizer, isNew) =>
    replaceFields({ optimizer, ...(isNew && { learning_rate: null }) }),
  );
  const edit = createEditButton(store, index, (fields) => {
    replaceFields(fields);
    expand(false);
    editor.focus();
  });
  const about = h("p", { class: "note" });
  const samplingRow = field(t("page.sampling"), sampling.element);

  const settings = h(
    "div",
    { class: "settings fields", hidden: true },
    about,
    edit,
    optimizerFields.element,
    batchSize.element,
    samplingRow,
    field(t("page.line_search"), lineSearch.element),
    ...searchFields.map((each) => each.element),
    noise.element,
    clip.element,
    h("h3", {}, t("page.schedule")),
    scheduleFields.element,
    ...differences.controls,
  );
  /** @param {boolean} open */
  function expand(open) {
    settings.hidden = !open;
    more.ariaExpanded = String(open);
    render(store.get());
  }
  const more = iconButton("settings", t("page.run_settings"), () => expand(more.ariaExpanded !== "true"));
  const pin = iconButton("pin", t("page.pin"), () => pinRun(app, index));
  const remove = iconButton("close", t("page.remove_run"), () => {
    const { methods } = store.get().request;
    actions.patchView({
      selected: null,
      colours: palettePlaces(store.get(), methods.length).toSpliced(index, 1),
    });
    actions.setMethods(methods.toSpliced(index, 1));
  });
  for (const control of [optimizer, variant, schedule]) control.element.className = "quiet";
  const selectRun = () => actions.patchView({ selected: index || null });
  const element = h(
    "li",
    {
      class: "run",
      "aria-label": t("page.run_number", { number: index + 1 }),
      onfocusin: selectRun,
      onclick: (/** @type {Event} */ event) =>
        remove.contains(/** @type {Node} */ (event.target)) || selectRun(),
    },
    h(
      "div",
      { class: "run-title" },
      h("span", { class: "swatch" }),
      optimizer.element,
      h("span", { class: "tools" }, more, pin, remove),
    ),
    editor.element,
    rate.element,
    momentumRow,
    h(
      "div",
      { class: "run-choices" },
      variant.element,
      h("label", {}, h("span", { "aria-hidden": "true" }, t("page.schedule")), schedule.element),
    ),
    differences.list,
    editor.aids,
    settings,
  );

  /** @param {State} state */
  function render(state) {
    const { request, results, view } = state;
    const method = request.methods[index];
    const answer = shownRuns(state)[index]?.answer;
    const filled = answer?.request.method ?? {};
    // What the request leaves out is the catalog's first entry until an answer says otherwise.
    const name = method.optimizer?.name ?? catalog.optimizers[0].name;
    const scheduleName = method.schedule?.name ?? catalog.schedules[0].name;
    const entry = named(catalog.optimizers, name);
    const hasRows = request.problem.kind === "regression";
    const variantName = method.variant ?? ((hasRows && entry?.variant) || catalog.variants[0].name);

    element.style.setProperty("--colour", runColour(state, index));
    element.ariaCurrent = String(request.methods.length > 1 && (view.selected ?? 0) === index);
    element.classList.toggle(
      "refused",
      results.error?.loc[0] === "methods" && results.error.loc[1] === index,
    );
    remove.disabled = request.methods.length === 1;
    pin.disabled = !answer;
    optimizer.set(name, hasRows);
    rate.set(method.learning_rate, answer, drawnRuns(state)[index]?.answer);
    const usualMomentum = named(entry?.parameters ?? [], MOMENTUM);
    momentumRow.hidden = !usualMomentum;
    if (usualMomentum) momentum.set(method.optimizer?.[MOMENTUM], Number(usualMomentum.default));
    variant.set(variantName);
    variant.element.toggleAttribute("hidden", !hasRows && variantName === "batch");
    schedule.set(scheduleName);
    differences.render(state);
    editor.set(method.optimizer, filled.optimizer);
    if (settings.hidden) return;
    edit.hidden = !entry?.editable || name === "custom";
    const { summary = "" } = starterOf(method.optimizer, catalog) ?? entry ?? {};
    setText(about, entry?.citation ? `${summary} (${entry.citation})` : summary);
    optimizerFields.set(name, method.optimizer, filled.optimizer);
    scheduleFields.set(scheduleName, method.schedule, filled.schedule);
    batchSize.element.hidden = variantName !== "minibatch";
    samplingRow.hidden = variantName === "batch";
    sampling.set(method.sampling, catalog.samplings[0].name);
    const search = method.line_search ?? filled.line_search ?? entry?.line_search;
    lineSearch.set(search);
    for (const [at, searches] of Object.values(SEARCHES_OF).entries()) {
      searchFields[at].element.hidden = !searches.includes(search);
      searchFields[at].set(method, filled);
    }
    for (const fields of [batchSize, noise, clip]) fields.set(method);
  }

  more.ariaExpanded = "false";
  // A schedule or a batch has numbers to set, so choosing one brings them into sight.
  schedule.element.addEventListener("change", () => schedule.element.selectedIndex > 0 && expand(true));
  variant.element.addEventListener("change", () => variant.element.value === "minibatch" && expand(true));
  return { element, render };
}
