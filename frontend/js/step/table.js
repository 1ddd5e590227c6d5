// The drawer's page with consecutive iterations, under the arithmetic of the chosen one.

import { createChannel } from "../core/channel.js";
import { h, math, replace } from "../core/dom.js";
import { copyText } from "../core/files.js";
import { formatCount, formatNumber } from "../core/format.js";
import { call } from "../core/http.js";
import { t } from "../core/i18n.js";
import { toast } from "../core/popups.js";
import { selectedRun } from "../core/selectors.js";
import { isHidden, stepRequest } from "./asking.js";
import { createChooser, seek } from "./chooser.js";
import { createWorking, listNames, MOST_LISTED } from "./working.js";

export const PAGE = "iterations";
const ROWS = 10;
const COPIED_ROWS = 100;

/** A cell for each entry, so that they line up down the table. @param {Values} vector */
function vectorCells(vector) {
  const texts = vector.slice(0, MOST_LISTED).map((entry) => formatNumber(entry));
  return texts.map((text, at) => h("td", { class: at ? null : "group" }, text));
}

/** @param {Api["IterationsAnswer"]} answer @param {Actions} actions */
function iterationTable({ parameters, iterations }, actions) {
  const colspan = Math.min(parameters.length, MOST_LISTED);
  const wide = (/** @type {string} */ text) => h("th", { scope: "colgroup", colspan, class: "group" }, text);
  const head = h(
    "tr",
    {},
    h("th", { scope: "col" }, t("page_step.column_step")),
    wide(t("page_step.column_point", { names: listNames(parameters) })),
    h("th", { scope: "col", class: "group" }, t("page_step.column_loss")),
    wide(t("page_step.column_gradient")),
    h("th", { scope: "col", class: "group" }, math("<mi>η</mi>")),
    wide(t("page_step.column_update")),
  );
  const rows = iterations.map((row) => {
    const label = t("page_step.show_step", { step: row.step });
    const button = h(
      "button",
      { type: "button", class: "quiet", "aria-label": label },
      formatCount(row.step),
    );
    return h(
      "tr",
      { "data-step": row.step, onclick: () => seek(actions, row.step) },
      h("th", { scope: "row" }, button),
      ...[row.point, [row.loss], row.gradient, [row.learning_rate], row.update].flatMap(vectorCells),
    );
  });
  return h("table", {}, h("thead", {}, head), h("tbody", {}, ...rows));
}

/** With every digit, and a tab between cells, as a spreadsheet pastes it. @param {Api["IterationsAnswer"]} answer */
function asSheet({ parameters, iterations }) {
  // A name that begins like a formula would be run as one.
  const names = parameters.map((name) => name.replace(/[\s"]/g, " ").replace(/^ *[=+@-]/, "'$&"));
  const each = (/** @type {string} */ sign) => names.map((name) => `${sign}${name}`);
  const head = [
    t("page_step.column_step"),
    ...names,
    t("page_step.column_loss"),
    ...each("∂f/∂"),
    "η",
    ...each("Δ"),
  ];
  const rows = iterations.map((row) => [
    row.step,
    ...row.point,
    row.loss,
    ...row.gradient,
    row.learning_rate,
    ...row.update,
  ]);
  return [head, ...rows].map((cells) => cells.join("\t")).join("\n");
}

/** @param {App} app */
export function mountTable(app) {
  const { store, actions, drawer } = app;
  const open = (/** @type {State} */ state) => state.view.drawer === PAGE;
  const shown = () => stepRequest(store.get())?.step ?? 0;
  const first = () => shown() - (shown() % ROWS);
  const channel = createChannel("iterations", {
    onAnswer: (answer) => actions.setResults({ iterations: { answer } }),
    onError: (error) => actions.setResults({ iterations: { error } }),
  });
  /** @param {string} name @param {number} by */
  const turn = (name, by) =>
    h("button", { type: "button", class: "quiet", onclick: () => seek(actions, first() + by) }, t(name));
  const [earlier, later] = [turn("page_step.earlier", -ROWS), turn("page_step.later", ROWS)];
  const arithmetic = createWorking(store, (state) => open(state) && !isHidden(state));
  const table = h("div", { class: "step-table" });
  function copyRows() {
    const count = Math.min(COPIED_ROWS, (selectedRun(store.get())?.answer.steps ?? 0) - first());
    call("iterations", { ...stepRequest(store.get()), step: first(), count: Math.max(1, count) }).then(
      (answer) => copyText(asSheet(answer)),
      (error) => toast(error.message),
    );
  }
  const help = t("page_step.copy_rows_help", { count: COPIED_ROWS });
  const copy = h(
    "button",
    { type: "button", class: "quiet link", title: help, onclick: copyRows },
    t("page_step.copy"),
  );
  const tools = h("div", { class: "row step-tools" }, createChooser(app), earlier, later, copy);
  drawer.add({
    id: PAGE,
    label: t("page_step.table"),
    element: h("div", { id: "iterations" }, tools, table, arithmetic),
  });

  store.watch(
    (state) => [open(state), stepRequest(state)],
    (state) => {
      const steps = selectedRun(state)?.answer.steps ?? 0;
      earlier.disabled = first() === 0;
      later.disabled = first() + ROWS >= steps;
      const count = Math.max(1, Math.min(ROWS, steps - first()));
      if (open(state) && stepRequest(state)) channel.send({ ...stepRequest(state), step: first(), count });
      else channel.cancel();
    },
  );
  store.watch(
    (state) => [state.results.iterations, isHidden(state)],
    (state) => {
      const { answer, error } = state.results.iterations ?? {};
      copy.disabled = isHidden(state);
      const note = isHidden(state) ? t("page_step.hidden") : error?.message;
      replace(table, note ? h("p", { class: "note" }, note) : answer && iterationTable(answer, actions));
    },
  );
  store.watch(
    (state) => [stepRequest(state), state.results.iterations, isHidden(state)],
    () => {
      for (const row of table.querySelectorAll("tr"))
        row.ariaCurrent = row.dataset.step === String(shown()) ? "step" : null;
    },
  );
}
