// The formula box. Only a formula that the server could read enters the request, so a half-typed one
// keeps the last good picture.

import { createChannel } from "../core/channel.js";
import { h, math, replace, setText } from "../core/dom.js";
import { t } from "../core/i18n.js";
import { sameJson } from "../core/merge.js";
import { named } from "../core/selectors.js";

const TYPING_MILLISECONDS = 90;

/** @param {State} state @returns {string} */
function requestedFormula({ request: { problem }, results }) {
  if (problem.kind !== "function") return "";
  return String(problem.formula ?? named(results.catalog.functions, problem.preset)?.formula ?? "");
}

/** The text with the fault marked, to lie behind the box. @param {string} text @param {Json | undefined} place */
function marked(text, place) {
  if (typeof place?.position !== "number") return [];
  const characters = [...text]; // The server counts code points.
  const end = place.position + Math.max(1, place.length ?? 1);
  const fault = characters.slice(place.position, end).join("") || "\u00a0";
  return [characters.slice(0, place.position).join(""), h("mark", {}, fault), characters.slice(end).join("")];
}

/** An edit of a formula keeps the start and the rates. A new function starts afresh. @param {App} app @param {string} formula @param {string[]} parameters */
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
export function createFormulaBox(app) {
  const { store } = app;
  const input = h("textarea", {
    id: "formula",
    rows: 1,
    "aria-label": t("page.formula"),
    "aria-describedby": "formula-error",
    placeholder: "x^2 + 10y^2",
    autocapitalize: "off",
    autocomplete: "off",
    spellcheck: "false",
  });
  const backdrop = h("div", { class: "backdrop", "aria-hidden": "true" });
  const error = h("p", { class: "error", id: "formula-error", role: "status" });
  const echo = h("div", { id: "echo", tabindex: 0, role: "group", "aria-label": t("page.echo") });
  let timer = 0;

  /** @param {import("../core/http.js").ApiError} [fault] */
  function showFault(fault) {
    setText(error, fault?.message ?? "");
    replace(backdrop, ...marked(input.value, fault?.detail[0].ctx));
    input.ariaInvalid = String(Boolean(fault));
    echo.classList.toggle("stale", Boolean(fault));
  }

  const channel = createChannel("formulas", {
    onAnswer(answer, { formula }) {
      if (formula !== input.value) return;
      showFault();
      replace(echo, ...[answer.mathml, ...answer.gradient_mathml].map((line) => h("div", {}, math(line))));
      adopt(app, formula, answer.parameters);
    },
    onError: (fault, { formula }) => formula === input.value && showFault(fault),
  });

  function check() {
    clearTimeout(timer);
    channel.cancel(); // The same text may have been sent before, and its answer passed over.
    channel.send({ formula: input.value });
  }

  input.addEventListener("input", () => {
    replace(backdrop);
    clearTimeout(timer);
    timer = setTimeout(check, TYPING_MILLISECONDS);
  });
  input.addEventListener("keydown", (event) => {
    if (event.key === "Enter") event.preventDefault();
  });
  store.watch(
    (state) => state.request.problem,
    (state) => {
      const formula = requestedFormula(state);
      if (formula === input.value) return;
      input.value = formula;
      if (formula) check();
    },
  );

  const box = h("div", { class: "formula-box" }, backdrop, input);
  return [
    h("div", { class: "formula" }, h("span", { "aria-hidden": "true" }, math("<mi>f</mi><mo>=</mo>")), box),
    error,
    echo,
  ];
}
