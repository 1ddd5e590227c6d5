// A dialog in which new rows are typed or pasted, and each run predicts them.

import { createChannel } from "../core/channel.js";
import { h, replace, setText, swatch } from "../core/dom.js";
import { formatNumber, parseNumber } from "../core/format.js";
import { ApiError } from "../core/http.js";
import { t } from "../core/i18n.js";
import { openDialog } from "../core/popups.js";
import { named, shownRuns } from "../core/selectors.js";
import { pastedCells, readTable } from "./intake.js";
import { tableSummary } from "./table.js";

/** @typedef {string | number | null} Cell */

/** @param {Json} column @param {Cell} value @param {number} row @param {(value: Cell) => void} onChange */
function cellInput({ name, kind, levels }, value, row, onChange) {
  const label = t("page_data.predict_cell", { name, row: row + 1 });
  const options = [...new Set([...(levels ?? []), String(value ?? "")])].filter(Boolean);
  const input = levels
    ? h("select", { "aria-label": label }, ...options.map((level) => h("option", { value: level }, level)))
    : h("input", { type: "text", "aria-label": label, class: kind, autocomplete: "off" });
  input.value = String(value ?? "");
  input.addEventListener("input", () => {
    const number = kind === "number" ? parseNumber(input.value) : Number.NaN;
    onChange(Number.isNaN(number) ? input.value.trim() || null : number);
  });
  return h("td", {}, input);
}

/** @param {Json} answer @param {number} row */
function predictionText({ predictions, probabilities, classes }, row) {
  const value = predictions[row];
  if (!probabilities || value === null) return formatNumber(value, 6);
  const chance = `${t("page_data.probability", { name: classes[1] })} = ${formatNumber(probabilities[row], 3)}`;
  return `${value} · ${chance}`;
}

/** Pasted columns are matched by name, or else by position. @param {string} text @param {string[]} features @returns {Promise<Cell[][]>} */
async function pastedRows(text, features) {
  const refuse = (/** @type {string} */ key) =>
    new ApiError(422, [{ msg: t(`page_data.${key}`, { names: features.join(", ") }) }]);
  const { data, columns, rows, reading } = await readTable(pastedCells(text));
  if (!data) throw refuse("predict_too_many");
  const byPosition = !reading.header_row && columns.length === features.length;
  const names = byPosition ? columns.map((/** @type {Json} */ column) => column.name) : features;
  if (!names.every((/** @type {string} */ name) => named(columns, name))) throw refuse("predict_columns");
  return Array.from({ length: rows }, (_, row) => names.map((/** @type {string} */ name) => data[name][row]));
}

/** @param {App} app */
export function openPredictions({ store }) {
  const runs = shownRuns(store.get());
  const summary = tableSummary(store.get());
  if (!summary) return;
  const { request, fit } = runs[0].answer;
  /** @type {string[]} */
  const features = request.problem.features;
  const columns = features.map((name) => /** @type {Json} */ (named(summary.columns, name)));
  const predictors = runs.map(({ label, colour, answer }) => ({
    label,
    colour,
    params: answer.final.params,
  }));
  if (fit.exact)
    predictors.push({ label: t("page.closed_form"), colour: "var(--ink)", params: fit.exact.params });
  /** @type {Cell[][]} It opens with the table's own first row, as an example. */
  let rows = [columns.map((column) => summary.preview[0][summary.columns.indexOf(column)])];

  const body = h("tbody");
  const error = h("p", { class: "error", role: "alert" });
  /** @param {number} at @param {(row: number) => string} text */
  function fillColumn(at, text) {
    for (const [row, line] of [...body.rows].entries()) setText(line.cells[features.length + at], text(row));
  }
  const channels = predictors.map((_, at) =>
    createChannel("predictions", {
      onAnswer(answer) {
        setText(error, "");
        fillColumn(at, (row) => predictionText(answer, row));
      },
      onError(refusal) {
        setText(error, refusal.message);
        fillColumn(at, () => "");
      },
    }),
  );

  function ask() {
    const given = Object.fromEntries(features.map((name, at) => [name, rows.map((row) => row[at])]));
    for (const [at, { params }] of predictors.entries()) {
      channels[at].send({ problem: request.problem, seed: request.seed, params, rows: given });
    }
  }

  /** @param {Cell[][]} next */
  function show(next) {
    rows = next;
    const lines = rows.map((cells, row) => {
      const inputs = columns.map((column, at) =>
        cellInput(column, cells[at], row, (value) => {
          cells[at] = value;
          ask();
        }),
      );
      return h("tr", {}, ...inputs, ...predictors.map(() => h("td", { class: "prediction" })));
    });
    replace(body, ...lines);
    for (const channel of channels) channel.cancel();
    ask();
  }

  const headings = [
    ...features.map((name) => h("th", { scope: "col" }, name)),
    ...predictors.map(({ label, colour }) =>
      h("th", { scope: "col", class: "prediction" }, swatch(colour), " ", label),
    ),
  ];
  const add = () => show([...rows, [...rows[rows.length - 1]]]);
  const dialog = openDialog(
    `${t("page_data.predict")}: ${request.problem.target}`,
    h("p", { class: "note" }, t("page_data.predict_help")),
    h("div", { class: "preview" }, h("table", {}, h("thead", {}, h("tr", {}, ...headings)), body)),
    error,
    h("button", { type: "button", onclick: add }, t("page_data.predict_add")),
  );
  dialog.classList.add("wide", "predictions");
  dialog.addEventListener("paste", (event) => {
    const text = event.clipboardData?.getData("text/plain") ?? "";
    if (!/[\t\n]/.test(text.trim())) return;
    event.preventDefault();
    pastedRows(text, features).then(show, (refusal) => setText(error, refusal.message));
  });
  show(rows);
}
