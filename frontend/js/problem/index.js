// The Function tab's pane. Only a formula that the server could read enters the request, so a half-typed one
// keeps the last good picture.

import { byId, h, math } from "../core/dom.js";
import { createFormulaBox } from "../core/formula-box.js";
import { t } from "../core/i18n.js";
import { sameJson } from "../core/merge.js";
import { named } from "../core/selectors.js";
import { createPresets } from "./presets.js";

/** @param {State} state @returns {string} */
function requestedFormula({ request: { problem }, results }) {
  if (problem.kind !== "function") return "";
  const formula = problem.formula ?? named(results.catalog.functions, problem.preset)?.formula;
  return typeof formula === "string" ? formula : "";
}

/**
 * An edit of a formula keeps the start and the rates. A new function starts afresh.
 * @param {App} app @param {string} formula @param {string[]} parameters
 */
function adopt({ store, actions }, formula, parameters) {
  const state = store.get();
  const before = state.results.comparison?.runs[0];
  if (state.request.problem.kind !== "function" || formula === requestedFormula(state)) return;
  const problem = { kind: "function", formula };
  const edited = state.request.problem.formula !== undefined && sameJson(parameters, before?.parameters);
  if (edited) actions.load({ request: { ...state.request, problem } });
  else actions.setProblem(problem);
}

/** @param {App} app */
export function mountFunctionPane(app) {
  /** @type {Json | undefined} The request that typing last made. */
  let typed;
  const { box, error, echo, set } = createFormulaBox({
    id: "formula",
    label: t("page.formula"),
    placeholder: "x^2 + 10y^2",
    body: (formula) => ({ formula }),
    onRead(formula, answer) {
      const before = app.store.get().request;
      adopt(app, formula, answer.parameters);
      if (app.store.get().request !== before) typed = app.store.get().request;
    },
  });
  // The start that an edit kept may lie where the new formula is undefined.
  app.store.watch(
    (state) => state.results.error,
    ({ request, results }) =>
      request === typed && results.error?.loc[0] === "start" && app.actions.setStart(null),
  );
  app.store.watch(
    (state) => state.request.problem,
    (state) => set(requestedFormula(state)),
  );
  const lead = h("span", { "aria-hidden": "true" }, math("<mi>f</mi><mo>=</mo>"));
  byId("problem").ariaLabel = t("page.problem");
  byId("function-pane").append(...createPresets(app), h("div", { class: "formula" }, lead, box), error, echo);
}
