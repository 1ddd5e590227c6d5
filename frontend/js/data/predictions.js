// A dialog in which new rows are typed or pasted, and a run predicts them.

import { named } from "../core/catalog.js";
import { createChannel } from "../core/channel.js";
import { field, select } from "../core/controls.js";
import { h, replace, setText } from "../core/dom.js";
import { formatCount, formatNumber, parseNumber } from "../core/format.js";
import { t } from "../core/i18n.js";
import { sameJson } from "../core/merge.js";
import { openDialog } from "../core/popups.js";
import { selectedRun, shownRuns } from "../core/selectors.js";
import { tableSummary } from "./table.js";

const FEW_FEATURES = 3;
const MOST_CELLS = 5000;
const STATIONARY = ["minimum", "flat", "saddle", "maximum"];

/** @param {Json} column @param {string} text @param {number} row @param {(text: string) => void} onChange */
function cellInput({ name, kind, levels }, text, row, onChange) {
  const label = t("page_data.predict_cell", { name, row: row + 1 });
  const options = [...new Set([...(levels ?? []), text])];
  const input = levels
    ? h("select", { "aria-label": label }, ...options.map((level) => h("option", { value: level }, level)))
    : h("input", { type: "text", "aria-label": label, class: kind, autocomplete: "off" });
  input.value = text;
  input.addEventListener("input", () => onChange(input.value));
  return h("td", { "data-label": name }, input);
}

/** Anything but a plain number with a decimal point is the server's to read. @param {string} text @param {Json} column @param {Json} reading */
function cellOf(text, { kind }, { decimal }) {
  const number = kind === "number" && decimal !== "," ? parseNumber(text) : Number.NaN;
  return Number.isNaN(number) ? text.trim() || null : number;
}

/** @param {Json} answer @param {number} row */
function predictionText({ predictions, dates, probabilities, scores, classes }, row) {
  const value = predictions[row];
  if (!classes || value === null) return dates?.[row] ?? formatNumber(value, 6);
  if (scores) return `${value} · z = ${formatNumber(scores[row], 3)}`;
  const shares = probabilities[row];
  const [name, share] = Array.isArray(shares)
    ? [value, shares[classes.indexOf(value)]]
    : [classes[1], shares];
  const chance = `${t("page_data.probability", { name })} = ${formatNumber(share, 3)}`;
  return `${value} · ${chance}`;
}

/** @param {Json | undefined} answer A run's. */
function unfinishedText(answer) {
  if (!answer || STATIONARY.includes(answer.diagnosis.code)) return "";
  const verdict = t(`page.code_${answer.diagnosis.code}`);
  return t("page_data.predict_unfinished", { steps: formatCount(answer.steps), verdict });
}

/**
 * A row for every line, blank ones too, so that the answers line up with the spreadsheet.
 * Columns are matched by name, or else by position.
 * @param {string} text @param {string[]} features @returns {string[][] | undefined}
 */
function pastedRows(text, features) {
  const lines = text.replace(/\r?\n$/, "").split(/\r?\n/);
  for (const separator of text.includes("\t") ? ["\t"] : ["\t", ";", ",", / +/]) {
    const cut = (/** @type {string} */ line) =>
      (typeof separator === "string" ? line : line.trim()).split(separator);
    const rows = lines.map((line) => cut(line).map((cell) => cell.trim().replace(/^"(.*)"$/, "$1")));
    const filled = rows.filter((cells) => cells.some(Boolean));
    if (filled.length === 0 || filled.some((cells) => cells.length !== filled[0].length)) continue;
    const places = features.map((name) => filled[0].indexOf(name));
    if (!places.includes(-1))
      return rows.slice(rows.indexOf(filled[0]) + 1).map((cells) => places.map((at) => cells[at] ?? ""));
    // With one feature, a table that is still uncut would pass for its column.
    const whole =
      features.length > 1 || !lines[0].split(/[;,]/).some((name) => features.includes(name.trim()));
    if (filled[0].length === features.length && whole)
      return rows.map((cells) => features.map((_, at) => cells[at] ?? ""));
  }
}

/** @param {App} app */
export function openPredictions({ store }) {
  const { request, fit } = (selectedRun(store.get()) ?? shownRuns(store.get())[0]).answer;
  const runs = shownRuns(store.get()).filter(({ answer }) =>
    sameJson(answer.request.problem.features, request.problem.features),
  );
  const summary = tableSummary(store.get());
  if (!summary) return;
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
  const { decimal, date_order } = summary.reading;
  // It opens with the table's own first row, as an example.
  const example = columns.map((column) => summary.preview[0][summary.columns.indexOf(column)] ?? "");
  /** @type {string[][]} */
  let rows = [
    example.map((cell) => (typeof cell === "number" ? String(cell).replace(".", decimal ?? ".") : cell)),
  ];

  const body = h("tbody");
  const quantity = h("th", { scope: "col", class: "prediction" });
  const unfinished = h("p", { class: "note", role: "status" });
  const error = h("p", { class: "error", role: "alert" });
  /** @param {string} fault @param {Json} [answer] */
  function report(fault, answer) {
    setText(error, fault);
    if (answer) setText(quantity, answer.quantity);
    for (const [row, line] of [...body.rows].entries()) {
      const cell = line.cells[features.length];
      cell.dataset.label = quantity.textContent;
      setText(cell, answer ? predictionText(answer, row) : "");
    }
  }
  const channel = createChannel("predictions", {
    onAnswer: (answer) => report("", answer),
    onError: (refusal) => report(refusal.message),
  });

  function ask() {
    const given = Object.fromEntries(
      columns.map((column, at) => [
        column.name,
        rows.map((row) => cellOf(row[at], column, summary?.reading)),
      ]),
    );
    setText(unfinished, unfinishedText(runs[predictor.element.selectedIndex]?.answer));
    unfinished.hidden = !unfinished.textContent;
    const { params } = predictors[predictor.element.selectedIndex];
    const { problem, seed } = runs[predictor.element.selectedIndex]?.answer.request ?? request;
    channel.send({ problem, seed, params, rows: given, decimal, date_order });
  }

  /** @param {string[][]} next */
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
  const add = () => show([...rows, [...rows[rows.length - 1]]]);
  const dialog = openDialog(
    t("page_data.predict"),
    h("p", {}, t("page_data.predict_help")),
    field(t("page_data.predict_with"), predictor.element),
    unfinished,
    h("div", { class: "preview" }, h("table", {}, h("thead", {}, h("tr", {}, ...headings, quantity)), body)),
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
    const pasted = pastedRows(text, features);
    if (!pasted?.length) setText(error, t("page_data.predict_columns", { names: features.join(", ") }));
    else if (pasted.length * features.length > MOST_CELLS) setText(error, t("page_data.predict_too_many"));
    else show(pasted);
  });
  show(rows);
}
