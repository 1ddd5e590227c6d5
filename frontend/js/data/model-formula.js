// The box for a model that is typed as a formula.

import { h } from "../core/dom.js";
import { createFormulaBox } from "../core/formula-box.js";
import { constantsOf, createHeld, usedConstants } from "../core/held.js";
import { t } from "../core/i18n.js";
import { sameEntries, sameJson } from "../core/merge.js";
import { currentModel, settledProblem, tableSummary } from "./table.js";

const MOST_OPENING_TERMS = 3;

/** The parameter that holds a model's formula, if it has one. @param {Json} model From the catalog. @returns {Json | undefined} */
export function formulaParameter(model) {
  return model.parameters.find((/** @type {Json} */ parameter) => parameter.kind === "text");
}

/** Something to edit, which shows how this table's columns are written. @param {string[]} features */
export function openingFormula(features) {
  const terms = features
    .slice(0, MOST_OPENING_TERMS)
    .map((name, at) => `w${at + 1} ${/^[A-Za-z]\w*$/.test(name) ? name : `\`${name}\``}`);
  return ["w0", ...terms].join(" + ");
}

/** @param {State} state @returns {string} */
function requestedFormula(state) {
  const parameter = formulaParameter(currentModel(state));
  if (!parameter || !tableSummary(state)) return "";
  return String(settledProblem(state).model?.[parameter.name] ?? parameter.default);
}

/** @param {App} app @param {(patch: Json) => void} change */
export function createModelFormula({ store, actions }, change) {
  const columns = () => tableSummary(store.get())?.columns.map((/** @type {Json} */ { name }) => name) ?? [];
  const held = createHeld({ store, actions }, () => check());
  const { box, error, echo, check, set } = createFormulaBox({
    id: "model-formula",
    label: t("page_data.model_formula"),
    placeholder: "a(1 - exp(-b x))",
    body: (formula) => ({ formula, columns: columns(), ...held.fields() }),
    onRead(formula, answer) {
      const state = store.get();
      const entry = currentModel(state);
      const parameter = formulaParameter(entry);
      const before = constantsOf(state);
      held.take(answer);
      if (!parameter || (formula === requestedFormula(state) && sameEntries(answer.constants, before)))
        return;
      const used = usedConstants(answer);
      const constants = used
        ? { ...Object.fromEntries(Object.keys(before).map((name) => [name, null])), ...used }
        : null;
      const patch = { model: { name: entry.name, [parameter.name]: formula }, constants };
      if (answer.target && answer.target !== settledProblem(state).target) {
        return change({ ...patch, target: answer.target, features: null });
      }
      // An edit that keeps the parameters keeps the start and the rates.
      if (sameJson(answer.parameters, state.results.comparison?.runs[0].parameters)) {
        actions.patchRequest({ problem: patch });
      } else change(patch);
    },
  });
  const element = h("div", { class: "stack" }, box, error, held.element, echo);
  store.watch(
    (state) => [requestedFormula(state), state.request.problem.constants],
    (state) => {
      element.hidden = !requestedFormula(state);
      set(requestedFormula(state), Object.keys(constantsOf(state)));
    },
  );
  return element;
}
