// A fit in words and numbers: its equation, its scores, the figure's key and the coefficients.

import { h, math, swatch } from "../core/dom.js";
import { formatNumber } from "../core/format.js";
import { t } from "../core/i18n.js";
import { classKey } from "./classes.js";

const MOST_TERMS = 200;
const MOST_TYPESET_TERMS = 2;

/** @param {Json} scores */
function score({ accuracy, r2 }) {
  if (accuracy !== null) return t("page_data.accuracy", { share: formatNumber(100 * accuracy, 3) });
  return r2 === null ? "" : `R² = ${formatNumber(r2, 3)}`;
}

/** @param {Json} fit A run's. @param {Json} drawn Its fit at the cursor. @param {boolean} ended */
export function scoreText(fit, drawn, ended) {
  // The run's own scores are on every row, and the picture's only on those drawn.
  const held = ended && fit.holdout && score(fit.holdout);
  const parts = [score(ended ? fit : drawn), held && t("page_data.held_out_score", { score: held })];
  return h("span", { class: "scores" }, parts.filter(Boolean).join(", "));
}

/** MathML can't wrap, so a long sum is shown as text. @param {ShownRun} run @param {Json} drawn */
export function equationLine({ colour, label }, { equation, equations, coefficients, accuracy }) {
  const long = Object.keys(coefficients ?? {}).length > (accuracy === null ? MOST_TYPESET_TERMS : 1);
  const attributes = { tabindex: 0, role: "group", "aria-label": t("page_data.equation") };
  const scores = equations?.map((/** @type {Json} */ each) => each?.text).join("\n");
  const content = equation ? (long ? equation.text : math(equation.mathml)) : scores || label;
  return [swatch(colour), h("div", { class: long ? "equation long" : "equation", ...attributes }, content)];
}

/** @param {Json} picture */
export function keyLine(picture) {
  const { kind, classes, exact, trail, rows, request, notes } = picture;
  const entry = (/** @type {string} */ mark, /** @type {unknown} */ text) =>
    h("span", { class: `key ${mark}` }, String(text));
  const labels = classes ?? [Math.min(...rows.target.values), Math.max(...rows.target.values)];
  return [
    ...(picture.y ? labels : []).map((/** @type {unknown} */ name, /** @type {number} */ at) =>
      classKey(picture, at, name),
    ),
    exact && kind !== "residuals" && entry("exact", t("page.closed_form")),
    trail.length > 0 && kind !== "residuals" && entry("trail", t("page_data.key_trail")),
    rows.training_row.includes(-1) && entry("held", t("page_data.key_held")),
    request.rows.length > 0 && entry("batch", t("page_data.key_batch")),
    ...notes.map((/** @type {string} */ note) => h("span", {}, note)),
  ];
}

/** Name → value in original units. Empty for a network. @param {Json} fit @returns {Map<string, number>} */
export function termsOf({ coefficients, values }) {
  return new Map(Object.entries(values ?? coefficients ?? {}));
}

/** A row for each term, and a column for each run and the closed form. @param {Json} picture @param {ShownRun[]} runs */
export function coefficientTable({ fits, exact, request }, runs) {
  const columns = runs.map(({ label, colour, index }) => ({ label, colour, fit: fits[index] }));
  if (exact) columns.unshift({ label: t("page.closed_form"), colour: "var(--ink)", fit: exact });
  const terms = columns.map(({ fit }) => termsOf(fit));
  // The powers of a year cancel, and take many digits to reproduce the fit.
  const digits = columns.map(({ fit }) => fit.equation?.digits);
  /** @param {string} name @param {(number | undefined)[]} values */
  const row = (name, values) =>
    h(
      "tr",
      {},
      h("th", { scope: "row", title: name }, name),
      ...values.map((value, at) => h("td", {}, formatNumber(value, digits[at]))),
    );
  const names = [...new Set(terms.flatMap((each) => [...each.keys()]))];
  const rows = names.slice(0, MOST_TERMS).map((name) =>
    row(
      name,
      terms.map((each) => each.get(name)),
    ),
  );
  if (fits[0].coefficients && !fits[0].equations && request.problem.intercept) {
    rows.unshift(
      row(
        t("page_data.intercept"),
        columns.map(({ fit }) => fit.intercept),
      ),
    );
  }
  if (names.length > MOST_TERMS) rows.push(row("…", []));
  const headings = columns.map(({ label, colour }) =>
    h("th", { scope: "col", title: label }, swatch(colour), " ", label),
  );
  const head = h("thead", {}, h("tr", {}, h("th", { scope: "col" }, t("page_data.term")), ...headings));
  return h("table", {}, head, h("tbody", {}, ...rows));
}
