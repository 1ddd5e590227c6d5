// A dialog in which new rows are typed or pasted, and a run predicts them.

import { createChannel } from "../core/channel.js";
import { field, select } from "../core/controls.js";
import { h, replace, setText } from "../core/dom.js";
import { formatNumber, parseNumber } from "../core/format.js";
import { ApiError } from "../core/http.js";
import { t } from "../core/i18n.js";
import { openDialog } from "../core/popups.js";
import { named, selectedRun, shownRuns } from "../core/selectors.js";
import { pastedCells, readTable } from "./intake.js";
import { tableSummary } from "./table.js";

/** @typedef {string | number | null} Cell */

const FEW_FEATURES = 3;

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
  const features = request.problem.features ?? [];
  const columns = features.map((name) => /** @type {Json} */ (named(summary.columns, name)));
  const predictors = runs.map(({ label, answer }) => ({ name: label, label, params: answer.final.params }));
  if (fit?.exact) predictors.push({ name: "", label: t("page.closed_form"), params: fit.exact.params });
  const predictor = select({
    label: t("page_data.predict_with"),
    options: predictors,
    onChange: () => ask(),
  });
  predictor.set(selectedRun(store.get())?.label);
  /** @type {Cell[][]} It opens with the table's own first row, as an example. */
  let rows = [columns.map((column) => summary.preview[0][summary.columns.indexOf(column)])];

  const body = h("tbody");
  const error = h("p", { class: "error", role: "alert" });
  /** @param {string} fault @param {Json} [answer] */
  function report(fault, answer) {
    setText(error, fault);
    for (const [row, line] of [...body.rows].entries()) {
      setText(line.cells[features.length], answer ? predictionText(answer, row) : "");
    }
  }
  const channel = createChannel("predictions", {
    onAnswer: (answer) => report("", answer),
    onError: (refusal) => report(refusal.message),
  });

  function ask() {
    const given = Object.fromEntries(features.map((name, at) => [name, rows.map((row) => row[at])]));
    const { params } = predictors[predictor.element.selectedIndex];
    channel.send({ problem: request.problem, seed: request.seed, params, rows: given });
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
      return h("tr", {}, ...inputs, h("td", { class: "prediction" }));
    });
    replace(body, ...lines);
    channel.cancel();
    ask();
  }

  const headings = features.map((name) => h("th", { scope: "col" }, name));
  headings.push(h("th", { scope: "col", class: "prediction" }, request.problem.target));
  const add = () => show([...rows, [...rows[rows.length - 1]]]);
  const dialog = openDialog(
    t("page_data.predict"),
    h("p", {}, t("page_data.predict_help")),
    field(t("page_data.predict_with"), predictor.element),
    h("div", { class: "preview" }, h("table", {}, h("thead", {}, h("tr", {}, ...headings)), body)),
    error,
    h("button", { type: "button", onclick: add }, t("page_data.predict_add")),
  );
  dialog.classList.add("predictions");
  dialog.addEventListener("close", channel.cancel);
  dialog.classList.toggle("wide", features.length > FEW_FEATURES);
  dialog.addEventListener("paste", (event) => {
    const text = event.clipboardData?.getData("text/plain") ?? "";
    if (!/[\t\n]/.test(text.trim())) return;
    event.preventDefault();
    pastedRows(text, features).then(show, (refusal) => setText(error, refusal.message));
  });
  show(rows);
}
