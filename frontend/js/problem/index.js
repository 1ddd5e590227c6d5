// The Function tab's pane. Only a formula that the server could read enters the request, so a half-typed one
// keeps the last good picture.

import { named } from "../core/catalog.js";
import { byId, h, math } from "../core/dom.js";
import { createFormulaBox } from "../core/formula-box.js";
import { constantsOf, createHeld, usedConstants } from "../core/held.js";
import { t } from "../core/i18n.js";
import { sameEntries } from "../core/merge.js";
import { createEdits } from "./edits.js";
import { createPresets } from "./presets.js";
import { createTerms } from "./terms.js";

/** @param {State} state @returns {string} */
function requestedFormula({ request: { problem }, results }) {
  if (problem.kind !== "function") return "";
  const formula = problem.formula ?? named(results.catalog.functions, problem.preset)?.formula;
  return typeof formula === "string" ? formula : "";
}

/** @param {App} app */
export function mountFunctionPane(app) {
  const edits = createEdits(app);
  const held = createHeld(app, () => check());
  const { box, error, echo, check, set } = createFormulaBox({
    id: "formula",
    label: t("page.formula"),
    placeholder: "x^2 + 10y^2",
    body: (formula) => ({ formula, ...held.fields() }),
    onRead(formula, answer) {
      const state = app.store.get();
      const isNew = formula !== requestedFormula(state) || !sameEntries(answer.constants, constantsOf(state));
      held.take(answer);
      if (state.request.problem.kind === "function" && isNew)
        edits.adopt({ kind: "function", formula, constants: usedConstants(answer) }, answer.parameters);
    },
  });
  box.addEventListener("focusin", edits.finish);
  box.addEventListener("keydown", (event) => event.key === "Enter" && edits.finish());
  app.store.watch(
    (state) => state.request.problem,
    (state) => set(requestedFormula(state), Object.keys(constantsOf(state))),
  );
  const lead = h("span", { "aria-hidden": "true" }, math("<mi>f</mi><mo>=</mo>"));
  byId("problem").ariaLabel = t("page.problem");
  byId("function-pane").append(
    ...createPresets(app),
    h("div", { class: "formula" }, lead, box),
    error,
    held.element,
    echo,
    createTerms(app),
  );
}
