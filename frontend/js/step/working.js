// A step's equations, as the server typeset them.

import { h, math, replace, spaceAsInfix } from "../core/dom.js";
import { formatCount, formatName, formatNumber } from "../core/format.js";
import { t } from "../core/i18n.js";
import { stepRequest } from "./asking.js";

export const MOST_LISTED = 8;
const SIGNS = ["+", "−"];
const sideBySide = matchMedia("(min-width: 900px)");

/** @param {string[]} parameters */
export function listNames(parameters) {
  const names = parameters.slice(0, MOST_LISTED).map(formatName);
  if (parameters.length === 1) return names[0];
  return `(${names.join(", ")}${parameters.length > MOST_LISTED ? ", …" : ""})`;
}

/** The batch's rows, numbered from 1 as in the table. @param {Api["StepAnswer"]} step */
export function describeBatch({ batch, epoch }) {
  if (!batch) return "";
  const numbers = batch.table_rows.slice(0, MOST_LISTED).map((/** @type {number} */ row) => row + 1);
  const listed = { rows: numbers.join(", "), count: formatCount(batch.size) };
  const rows = batch.size > MOST_LISTED ? t("page_step.more_rows", listed) : listed.rows;
  return t(batch.size === 1 ? "page_step.batch_one" : "page_step.batch", { epoch: epoch + 1, rows });
}

/** Writes each column vector across the line, as (1, 2, 3). Matrices stay as they are. @param {Element} formula */
function layVectorsFlat(formula) {
  for (const table of formula.querySelectorAll(".array > mtable:not(:has(mtd + mtd))")) {
    const row = math("<mrow></mrow>").children[0];
    for (const cell of table.querySelectorAll("mtd")) {
      if (row.firstChild) row.append(...math("<mo>,</mo>").children);
      row.append(...(cell.textContent === "⋮" ? math("<mi>…</mi>") : cell).children);
    }
    table.parentElement?.classList.add("flat");
    table.replaceWith(row);
  }
}

/** Browsers don't break a formula across lines, so it is cut before each outer operator. @param {string} markup @param {boolean} flat */
function pieces(markup, flat) {
  const whole = math(markup);
  if (flat) layVectorsFlat(whole);
  const row = whole.firstElementChild;
  if (row?.localName !== "mrow" || row.matches(".array")) return [whole];
  const fresh = () => /** @type {Element} */ (whole.cloneNode());
  const cut = [fresh()];
  /** @param {Element} group @param {string[]} breaks */
  function deal(group, breaks) {
    for (const [at, part] of [...group.children].entries()) {
      if (at > 0 && part.localName === "mo" && breaks.includes(part.textContent ?? "")) {
        spaceAsInfix(part);
        cut.push(fresh());
      }
      // A bracketed sum of columns can be wider than a phone by itself.
      if (part.localName === "mrow" && part.querySelectorAll(":scope > .array").length > 1) deal(part, SIGNS);
      else cut.at(-1)?.append(part);
    }
  }
  deal(row, [...SIGNS, "·"]);
  return cut;
}

/** @param {string | null} markup @param {string} kind @param {boolean} flat */
function side(markup, kind, flat) {
  if (!markup) return null;
  return h(
    "span",
    { class: `side ${kind}` },
    math('<mo lspace="0.28em" rspace="0.28em">=</mo>'),
    h("span", {}, ...pieces(markup, flat)),
  );
}

/** The sides wrap one by one, and stay to the right of the symbol. @param {Api["Line"]} line @param {boolean} flat */
function equationLine({ name, symbol, equation, numbers, value }, flat) {
  const sides = Object.entries({ symbols: equation, numbers, value });
  return h(
    "div",
    { class: "step-line", "data-name": name },
    math(symbol),
    h("span", { class: "sides" }, ...sides.map(([kind, markup]) => side(markup, kind, flat))),
  );
}

/** @param {Api["StepAnswer"]} step @param {boolean} projector */
export function stepLines(step, projector) {
  // Columns are easier to read, but several lines of them are taller than the panel.
  const flat = sideBySide.matches && step.lines.length > 2 && (projector || step.parameters.length > 2);
  const [first, ...rest] = step.lines.map((line) => equationLine(line, flat));
  return h(
    "div",
    { class: "step-lines" },
    first,
    h("span", { class: "where" }, t("page_step.where")),
    ...rest,
  );
}

/** @param {Api["StepAnswer"]} step @param {boolean} projector @returns {Child[]} */
function working(step, projector) {
  const facts = [
    t("page_step.order", { names: listNames(step.parameters) }),
    t("page_step.loss", { before: formatNumber(step.loss), after: formatNumber(step.next_loss) }),
    describeBatch(step),
  ];
  return [
    stepLines(step, projector),
    h("p", { class: "note step-facts" }, facts.filter(Boolean).join("  ·  ")),
    h("p", { class: "note" }, step.notes.join(" ")),
  ];
}

/**
 * A region that shows the current step's working, or why there is none, while `wanted`.
 * @param {Store} store
 * @param {(state: State) => boolean} wanted
 * @param {(state: State) => Child[]} [leadOf] What stands before it, from `results.lead`.
 */
export function createWorking(store, wanted, leadOf = () => []) {
  const label = t("page_step.title");
  const content = h("div");
  const region = h(
    "div",
    { class: "step-working", tabindex: 0, role: "group", "aria-label": label },
    content,
  );
  store.watchText(
    (state) => [wanted(state) && state.results.step, state.prefs.projector, state.results.lead],
    (state) => {
      const { answer, error } = (wanted(state) && state.results.step) || {};
      region.hidden = !answer && !error;
      const parts = answer
        ? [...leadOf(state), ...working(answer, state.prefs.projector)]
        : [h("p", { class: "note" }, error?.message)];
      replace(content, ...parts);
    },
  );
  const behind = (/** @type {State} */ state) =>
    state.results.step?.request.step !== stepRequest(state)?.step;
  store.watch(behind, (state) => region.setAttribute("aria-busy", String(behind(state))));
  return region;
}
