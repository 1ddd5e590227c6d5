// A step's equations, as the server typeset them.

import { h, math } from "../core/dom.js";
import { formatCount, formatName, formatNumber } from "../core/format.js";
import { t } from "../core/i18n.js";

const MOST_LISTED = 8;

/** @param {string[]} parameters */
export function listNames(parameters) {
  const names = parameters.slice(0, MOST_LISTED).map(formatName);
  if (parameters.length === 1) return names[0];
  return `(${names.join(", ")}${parameters.length > MOST_LISTED ? ", …" : ""})`;
}

/** The batch's rows, numbered from 1 as in the table. @param {Json} step */
export function describeBatch({ batch, epoch }) {
  if (!batch) return "";
  const numbers = batch.table_rows.slice(0, MOST_LISTED).map((/** @type {number} */ row) => row + 1);
  const listed = { rows: numbers.join(", "), count: formatCount(batch.size) };
  const rows = batch.size > MOST_LISTED ? t("page_step.more_rows", listed) : listed.rows;
  return t(batch.size === 1 ? "page_step.batch_one" : "page_step.batch", { epoch: epoch + 1, rows });
}

/** @param {string | null} markup @param {string} kind */
function side(markup, kind) {
  return markup && h("span", { class: `side ${kind}` }, math("<mo>=</mo>"), math(markup));
}

/** The sides wrap one by one, and stay to the right of the symbol. @param {Json} line */
function equationLine({ name, symbol, equation, numbers, value }) {
  return h(
    "div",
    { class: "step-line", "data-name": name },
    math(symbol),
    h("span", { class: "sides" }, side(equation, "symbols"), side(numbers, "numbers"), side(value, "value")),
  );
}

/** @param {Json} step As POST /steps answers. @returns {Child[]} */
export function working(step) {
  const [first, ...rest] = step.lines.map(equationLine);
  const facts = [
    t("page_step.order", { names: listNames(step.parameters) }),
    t("page_step.loss", { before: formatNumber(step.loss), after: formatNumber(step.next_loss) }),
    describeBatch(step),
  ];
  return [
    h("div", { class: "step-lines" }, first, h("span", { class: "where" }, t("page_step.where")), ...rest),
    h("p", { class: "note step-facts" }, facts.filter(Boolean).join("  ·  ")),
    h("p", { class: "note" }, step.notes.join(" ")),
  ];
}

/** The working, or why there is none. @param {Json | undefined} result `results.step` @returns {Child[]} */
export function workingOrWhy(result) {
  return result?.answer ? working(result.answer) : [h("p", { class: "note" }, result?.error.message)];
}

/** A region that the keyboard can scroll. @param {string} label */
export function workingRegion(label) {
  return h("div", { class: "step-working", tabindex: 0, role: "group", "aria-label": label });
}
