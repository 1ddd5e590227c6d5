// The sidebar's account of the table: its upload, its name and size, a glimpse of it, and its notes.

import { checkbox } from "../core/controls.js";
import { h, replace, setText } from "../core/dom.js";
import { formatCount, formatNumber } from "../core/format.js";
import { t } from "../core/i18n.js";
import { iconButton } from "../core/icons.js";
import { currentTab } from "../core/selectors.js";
import { needsDateOrder, noteList, openTableDialog, previewTable } from "./preview.js";
import { sketchOf } from "./sketch.js";
import { currentSample, tableIsAbsent, tableName, tableSummary } from "./table.js";

/** @typedef {import("./intake.js").Intake} Intake */

const GLIMPSE_ROWS = 2;

/** It floats over the page, since a file may be dropped on any tab. @param {App} app @param {Intake} intake */
function showUploads(app, intake) {
  const text = h("span");
  const bar = h("progress", { max: 1, "aria-labelledby": "upload-text" });
  text.id = "upload-text";
  const cancel = iconButton("close", t("page.cancel"), intake.cancel);
  const element = h("div", { class: "notice", id: "upload", hidden: true }, text, bar, cancel);
  document.getElementById("notices")?.append(element);
  app.store.watch(
    (state) => state.results.intake,
    ({ results }) => {
      const { sent, offer, error } = results.intake ?? {};
      element.hidden = sent === undefined;
      if (error && !document.querySelector(".table-dialog")) openTableDialog(app, intake);
      if (sent === undefined) return;
      setText(text, t(sent < 1 ? "page_data.uploading" : "page_data.reading", { name: offer.file.name }));
      if (sent < 1) bar.value = sent;
      else bar.removeAttribute("value");
    },
  );
}

/** A checkbox for each far-off value, which leaves it out of the columns that have it. @param {App} app */
function createFarValues({ store, actions }) {
  const element = h("div", { class: "far-values" });
  /** @type {(() => void)[]} */
  let updates = [];
  /** @param {string} name @returns {number[]} */
  const leftOut = (name) => {
    const { missing } = store.get().request.problem;
    return missing && Object.hasOwn(missing, name) ? missing[name] : [];
  };

  /** @param {number} value @param {string[]} names */
  function offer(value, names) {
    /** @param {boolean} on */
    function onChange(on) {
      const { missing: before, ...problem } = store.get().request.problem;
      const changed = names.map((name) => [
        name,
        [...leftOut(name).filter((other) => other !== value), ...(on ? [value] : [])],
      ]);
      const entries = Object.entries({ ...before, ...Object.fromEntries(changed) });
      const missing = entries.filter(([, values]) => /** @type {number[]} */ (values).length > 0);
      actions.setProblem(missing.length > 0 ? { ...problem, missing: Object.fromEntries(missing) } : problem);
    }
    const label = t("page_data.leave_out", { value: formatNumber(value, 15), names: names.join(", ") });
    const control = checkbox({ label, onChange });
    updates.push(() => control.set(names.every((name) => leftOut(name).includes(value))));
    return control.element;
  }

  store.watch(tableSummary, (state) => {
    /** @type {Map<number, string[]>} */
    const found = new Map();
    for (const { name, far_values } of sketchOf(state) ? [] : (tableSummary(state)?.columns ?? [])) {
      for (const value of far_values) found.set(value, [...(found.get(value) ?? []), name]);
    }
    updates = [];
    replace(element, ...[...found].map(([value, names]) => offer(value, names)));
    element.hidden = found.size === 0;
  });
  store.watch(
    (state) => [tableSummary(state), state.request.problem.missing],
    () => {
      for (const update of updates) update();
    },
  );
  return element;
}

/** @param {App} app @param {Intake} intake */
export function createTableCard(app, intake) {
  const { store } = app;
  showUploads(app, intake);
  const [name, size] = [h("b"), h("span", { class: "note" })];
  const inspect = h(
    "button",
    {
      type: "button",
      class: "quiet",
      title: t("page_data.inspect_help"),
      onclick: () => openTableDialog(app, intake),
    },
    t("page_data.inspect"),
  );
  const settleDates = h(
    "button",
    { type: "button", onclick: () => openTableDialog(app, intake) },
    t("page_data.settle_dates"),
  );
  const absent = h("p", { class: "error", role: "alert" });
  const glimpse = h("div", { class: "stack" });

  store.watch(
    (state) => [currentTab(state), tableSummary(state), tableName(state), tableIsAbsent(state)],
    (state) => {
      const summary = tableSummary(state);
      const counts = summary && { rows: formatCount(summary.rows), columns: summary.columns.length };
      setText(name, tableName(state));
      name.title = currentSample(state)?.summary ?? tableName(state);
      setText(size, counts ? t("page_data.size", counts) : "");
      setText(absent, tableIsAbsent(state) ? t("page_data.absent", { name: tableName(state) }) : "");
      inspect.hidden = !summary;
      settleDates.hidden = !needsDateOrder(summary);
      glimpse.hidden = !summary || Boolean(currentSample(state) || sketchOf(state));
      if (summary && !glimpse.hidden)
        replace(glimpse, previewTable(summary, GLIMPSE_ROWS), noteList(summary.notes));
    },
  );
  return h(
    "div",
    { id: "table-card" },
    h("div", { class: "row" }, h("p", {}, name, size), inspect),
    absent,
    glimpse,
    settleDates,
    createFarValues(app),
  );
}
