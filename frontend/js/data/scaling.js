// One switch for scaling. Once it has been flipped, both outcomes stand side by side.

import { checkbox, select } from "../core/controls.js";
import { h, replace } from "../core/dom.js";
import { formatCount, formatNumber } from "../core/format.js";
import { t } from "../core/i18n.js";
import { mergePatch } from "../core/merge.js";
import { hasData, selectedRun } from "../core/selectors.js";
import { formulaParameter } from "./model-formula.js";
import { currentModel, settledProblem } from "./table.js";

const OFF = "none";

/** What two requests must share for scaling to be what tells them apart. @param {Json} request */
function subject({ problem, methods, stop, seed }) {
  const rateless = methods.map((/** @type {Json} */ method) => mergePatch(method, { learning_rate: null }));
  return JSON.stringify([mergePatch(problem, { scaling: null }), rateless, stop, seed]);
}

/** The answer from before the last flip, while it still compares with this one. @param {State} state @returns {Json | undefined} */
function otherSide({ request, results: { beforeScaling: before } }) {
  const flipped = before && (before.request.problem.scaling === OFF) !== (request.problem.scaling === OFF);
  return flipped && subject(before.request) === subject(request) ? before : undefined;
}

/** @param {Json} answer */
function outcome({ request, steps, diagnosis, fit }) {
  const key = diagnosis.code === "minimum" ? "steps_taken" : "steps_unfinished";
  const number = fit.exact?.condition_number;
  const parts = [
    t(`page_data.${key}`, { steps: formatCount(steps) }),
    number && t("page_data.condition", { number: formatNumber(number, 3) }),
  ];
  const side = t(request.problem.scaling === OFF ? "page_data.unscaled" : "page_data.scaled");
  return [h("dt", {}, side), h("dd", {}, parts.filter(Boolean).join(", "))];
}

/** @param {App} app */
export function createScaling({ store, actions }) {
  /** @param {string | null} scaling */
  const rescale = (scaling) => actions.setProblem(mergePatch(store.get().request.problem, { scaling }));

  /** The start and the rates belong to one side, and come back with it. @param {boolean} on */
  function flip(on) {
    const state = store.get();
    const earlier = otherSide(state);
    const { comparison } = state.results;
    actions.setResults({ beforeScaling: comparison?.request === state.request ? comparison : undefined });
    rescale(on ? null : OFF);
    if (earlier) actions.load({ request: earlier.request });
  }

  const toggle = checkbox({ label: t("page_data.scale"), onChange: flip });
  toggle.element.querySelector("input")?.setAttribute("role", "switch");
  const options = store.get().results.catalog.scalings.filter((/** @type {Json} */ { name }) => name !== OFF);
  const kind = select({ label: t("page_data.scaling"), options, onChange: rescale });
  const outcomes = h("dl", { class: "note", id: "scaling-outcomes" });
  const element = h(
    "div",
    { class: "stack" },
    h("div", { class: "row scaling" }, toggle.element, kind.element),
    outcomes,
  );

  store.watch(
    (state) => [settledProblem(state), state.request, selectedRun(state)],
    (state) => {
      const on = state.request.problem.scaling !== OFF;
      element.hidden = Boolean(formulaParameter(currentModel(state)));
      toggle.set(on);
      kind.element.hidden = !on;
      kind.set(settledProblem(state).scaling === OFF ? null : settledProblem(state).scaling, options[0].name);
      const run = selectedRun(state);
      const other = otherSide(state);
      outcomes.hidden = !(run && other && hasData(state));
      if (!run || !other || outcomes.hidden || state.results.comparison?.request !== state.request) return;
      const sides = [run.answer, other.runs[run.index]];
      replace(outcomes, ...(on ? sides : sides.reverse()).flatMap(outcome));
    },
  );
  return element;
}
