// "Check my step": the student's gradient or next point, marked by the server.

import { named } from "../core/catalog.js";
import { createChannel } from "../core/channel.js";
import { segmented } from "../core/controls.js";
import { h, setText } from "../core/dom.js";
import { formatNumber, formatVector } from "../core/format.js";
import { t } from "../core/i18n.js";
import { checkedRequest, currentCheck, practiceOf, quantityOf } from "./asking.js";
import { REVIEW } from "./review-asking.js";
import { createSolution } from "./solution.js";
import { describeBatch, listNames } from "./working.js";

/** The student works from these numbers, so they mustn't be what spoils the answer. */
const GIVEN_DIGITS = 8;

/** What a student needs to work the step out. @param {State} state */
function given({ results }) {
  const { answer: step, request } = results.step ?? {};
  if (!step || !request) return "";
  const optimizer = named(results.catalog.optimizers, request.method.optimizer.name);
  const kept = Object.entries(step.step > 0 && !optimizer?.second_order ? step.state_before : {}).map(
    ([name, value]) => Array.isArray(value) && `${name} = ${formatVector(value, GIVEN_DIGITS)}`,
  );
  const point = formatVector(step.point, GIVEN_DIGITS);
  const rate = formatNumber(step.learning_rate, GIVEN_DIGITS);
  const scaled = (request.problem.scaling ?? "none") !== "none" && t("page_step.scaled");
  return [t("page_step.given", { point, rate }), ...kept, describeBatch(step), scaled]
    .filter(Boolean)
    .join(" · ");
}

/** @param {App} app */
export function createCheck(app) {
  const { store, actions } = app;
  /** @param {Json} change */
  function update(change) {
    const check = currentCheck(store.get());
    if (check) actions.setResults({ check: { ...check, ...change } });
  }

  const channel = createChannel("checks", {
    onAnswer: (answer) => update({ answer, tried: true }),
    onError: (error) => update({ error }),
  });

  /** @param {Event} event */
  function submit(event) {
    event.preventDefault();
    const state = store.get();
    const [of, quantity] = [checkedRequest(state), quantityOf(state)];
    if (!of || !input.value.trim()) return;
    actions.setResults({
      check: { ...currentCheck(state), of, quantity, answer: undefined, error: undefined },
    });
    channel.cancel();
    channel.send({ ...of, quantity, answer: input.value, names: practiceOf(state)?.names ?? undefined });
  }

  const question = h("p", { class: "step-question" });
  const quantity = segmented({
    label: t("page_step.quantity"),
    options: ["gradient", "point"].map((name) => ({ name, label: t(`page_step.${name}`) })),
    onChange: (name) => actions.patchView({ step: { quantity: name } }),
  });
  const input = h("input", {
    type: "text",
    "aria-label": t("page_step.answer"),
    autocomplete: "off",
    autocapitalize: "off",
    spellcheck: "false",
  });
  const button = h("button", { type: "submit", class: "primary" }, t("page_step.submit"));
  const verdict = h("p", { class: "step-verdict", role: "status" });
  const reveal = h(
    "button",
    { type: "button", class: "quiet link", onclick: () => update({ revealed: true }) },
    t("page_step.reveal"),
  );
  const review = h(
    "button",
    { type: "button", class: "quiet link", onclick: () => actions.patchView({ drawer: REVIEW }) },
    t("page_review.offer"),
  );
  const solution = createSolution(app);
  const form = h("form", { class: "row", onsubmit: submit }, quantity.element, input, button);

  store.watch(
    (state) => [checkedRequest(state), quantityOf(state)],
    () => {
      channel.cancel();
      input.value = "";
      if (store.get().results.check) actions.setResults({ check: undefined });
    },
  );
  store.watch(
    (state) => [state.results.step, currentCheck(state), practiceOf(state), quantityOf(state)],
    (state) => {
      const [step, check, practice] = [state.results.step, currentCheck(state), practiceOf(state)];
      setText(question, practice?.question ?? step?.error?.message ?? given(state));
      quantity.element.hidden = Boolean(practice);
      quantity.set(quantityOf(state));
      input.placeholder = step?.answer ? listNames(practice?.names ?? step.answer.parameters) : "";
      input.ariaInvalid = String(Boolean(check?.error));
      verdict.dataset.verdict = check?.error ? "wrong" : (check?.answer?.verdict ?? "");
      setText(verdict, (check?.answer ?? check?.error)?.message ?? (check ? "" : t("page_step.hint")));
      review.hidden = Boolean(practice || check);
      reveal.hidden = !check?.tried || check.revealed;
    },
  );
  return h("div", { class: "step-check" }, question, form, verdict, reveal, solution, review);
}
