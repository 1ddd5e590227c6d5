// "Show the working": the checked step, after all that leads up to it.

import { named } from "../core/catalog.js";
import { h, wrappingMath } from "../core/dom.js";
import { ApiError, call } from "../core/http.js";
import { t } from "../core/i18n.js";
import { checkedRequest, currentCheck, practiceOf, quantityOf } from "./asking.js";
import { createWorking, stepLines } from "./working.js";

/** The checked step's request, once its working is asked for. @param {State} state */
function revealed(state) {
  return currentCheck(state)?.revealed ? checkedRequest(state) : undefined;
}

/** A gradient's derivatives, and the earlier steps of a problem that asks for several. @param {State} state @param {FilledRequest & {step: number}} request */
async function fetchLead(state, request) {
  const { formula, preset } = request.problem;
  const text =
    quantityOf(state) === "gradient" && (formula ?? named(state.results.catalog.functions, preset)?.formula);
  const earlier = Array.from({ length: practiceOf(state) ? request.step : 0 }, (_, step) =>
    call("steps", { ...request, step }),
  );
  const [echo, ...steps] = await Promise.all([
    text ? call("formulas", { formula: text }) : undefined,
    ...earlier,
  ]);
  return { of: request, derivatives: echo?.gradient_mathml ?? [], steps };
}

/** @param {State} state @returns {Child[]} */
function leadOf(state) {
  const { lead } = state.results;
  if (!lead || lead.of !== revealed(state)) return [];
  const heading = (/** @type {number} */ from) => h("h3", {}, t("page_step.from_to", { from, to: from + 1 }));
  return [
    ...lead.derivatives.map(wrappingMath),
    ...lead.steps.flatMap((step) => [heading(step.step), stepLines(step, state.prefs.projector)]),
    lead.steps.length > 0 && heading(lead.steps.length),
  ];
}

/** @param {App} app */
export function createSolution({ store, actions }) {
  store.watch(revealed, (state) => {
    const request = revealed(state);
    if (!request) return;
    fetchLead(state, request).then(
      (lead) => lead.of === revealed(store.get()) && actions.setResults({ lead }),
      (error) => error instanceof ApiError || reportError(error), // The step's own refusal is on show.
    );
  });
  return createWorking(store, (state) => Boolean(revealed(state)), leadOf);
}
