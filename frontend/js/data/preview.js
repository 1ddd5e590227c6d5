// A table's first rows and notes, and the dialog that adds the overrides to them.

import { field, numberBox, select, textBox } from "../core/controls.js";
import { h, replace, setText } from "../core/dom.js";
import { formatCount } from "../core/format.js";
import { t } from "../core/i18n.js";
import { openDialog } from "../core/popups.js";
import { describeColumn, shownFile, tableName, tableSummary } from "./table.js";

/** @type {Record<string, Record<string, string>>} Override → value → the key of its name. */
const CHOICES = {
  separator: { ",": "comma", ";": "semicolon", "\t": "tab", " ": "spaces", "|": "pipe" },
  decimal: { ".": "decimal_point", ",": "decimal_comma" },
  date_order: { dmy: "dmy", mdy: "mdy", ymd: "ymd" },
};
const OVERRIDES = ["sheet", "separator", "decimal", "header_row", "encoding", "date_order"];

/** @param {Json | undefined} summary @returns {boolean} */
export function needsDateOrder(summary) {
  return Boolean(summary?.columns.some((/** @type {Json} */ column) => column.ambiguous_dates));
}

/** The override that would settle a refusal, or dates that are still text. @param {Json} intake */
function settlingOverride({ error, summary }) {
  if (error) return OVERRIDES.find((name) => error.loc.at(-1) === name);
  return needsDateOrder(summary) ? "date_order" : undefined;
}

/** Whether an override could change how this file is read. @param {string} name @param {Json | undefined} summary */
function applies(name, summary) {
  const workbook = summary?.sheets.length > 0;
  if (name === "sheet") return workbook;
  if (name !== "date_order") return !workbook || name === "decimal" || name === "header_row";
  const dated = summary?.columns.some((/** @type {Json} */ column) => column.kind === "date");
  return !summary || dated || needsDateOrder(summary);
}

/** @param {Json} summary @param {number} [most] Rows. */
export function previewTable({ columns, preview }, most) {
  const heading = (/** @type {Json} */ column) =>
    h(
      "th",
      { scope: "col", class: column.kind, title: column.name },
      column.name,
      h("small", { class: column.missing > 0 && "gaps" }, describeColumn(column)),
    );
  const cell = (/** @type {unknown} */ value, /** @type {number} */ at) =>
    h("td", { class: value === null ? "gap" : columns[at].kind }, value === null ? "–" : String(value));
  const rows = preview.slice(0, most).map((/** @type {unknown[]} */ row) => h("tr", {}, ...row.map(cell)));
  return h(
    "div",
    { class: "preview", tabindex: 0, role: "group", "aria-label": t("page_data.preview") },
    h("table", {}, h("thead", {}, h("tr", {}, ...columns.map(heading))), h("tbody", {}, ...rows)),
  );
}

/** @param {string[]} notes */
export function noteList(notes) {
  const attributes = { class: "notes note", tabindex: 0, "aria-label": t("page_data.notes") };
  return notes.length > 0 && h("ul", attributes, ...notes.map((note) => h("li", {}, note)));
}

/** @param {string} name @param {(value: string | number | null) => void} onChange */
function overrideControl(name, onChange) {
  const label = t(`page_data.override_${name}`);
  const auto = t("page_data.automatic");
  const nameOf = (/** @type {string} */ value) =>
    CHOICES[name]?.[value] ? t(`page_data.${CHOICES[name][value]}`) : value;
  const list = select({ label, options: [], onChange: (value) => onChange(value || null) });
  const box =
    name === "header_row"
      ? numberBox({ label, integer: true, onChange })
      : textBox({ label, read: (text) => text.trim(), write: String, onChange });
  const listed = name in CHOICES || name === "sheet";
  const { element } = listed ? list : box;
  const row = field(label, element);
  return {
    row,
    /** @param {Json} intake @param {boolean} settles */
    set({ offer, summary }, settles) {
      const [chosen, found] = [offer.overrides?.[name], summary?.reading[name]];
      const values = name === "sheet" ? (summary?.sheets ?? []) : Object.keys(CHOICES[name] ?? {});
      const worked = found != null && chosen === undefined;
      const first = {
        name: "",
        label: worked ? t("page_data.automatic_as", { value: nameOf(found) }) : auto,
      };
      list.setOptions([
        first,
        ...values.map((/** @type {string} */ name) => ({ name, label: nameOf(name) })),
      ]);
      list.set(chosen);
      box.set(/** @type {never} */ (chosen), worked ? String(found) : auto);
      row.hidden = !(applies(name, summary) || chosen !== undefined || settles);
      if (settles && !row.classList.contains("settles")) element.focus();
      row.classList.toggle("settles", settles);
    },
  };
}

/** The intake, if it is about the table on show or has no table yet. @param {State} state @returns {Json | undefined} */
function openIntake(state) {
  const { intake } = state.results;
  return intake && (!intake.summary || intake.summary.id === shownFile(state)?.id) ? intake : undefined;
}

/** @param {App} app @param {import("./intake.js").Intake} intake */
export function openTableDialog({ store }, intake) {
  const controls = OVERRIDES.map((name) =>
    overrideControl(name, (value) => intake.reread({ [name]: value })),
  );
  const error = h("p", { class: "error", role: "alert" });
  const overrides = h(
    "fieldset",
    { class: "overrides" },
    h("legend", {}, t("page_data.overrides")),
    ...controls.map(({ row }) => row),
  );
  const content = h("div", { class: "stack" });
  const done = h(
    "button",
    { type: "button", class: "primary", onclick: () => dialog.close() },
    t("page_data.done"),
  );
  const title = openIntake(store.get())?.offer.file.name ?? tableName(store.get());
  const dialog = openDialog(title, error, overrides, content, done);
  dialog.classList.add("wide", "table-dialog");

  const stop = store.watch(
    (state) => [openIntake(state), tableSummary(state)],
    (state) => {
      const current = openIntake(state);
      const summary = current ? current.summary : tableSummary(state);
      setText(error, current?.error?.message ?? "");
      overrides.hidden = !current;
      content.ariaBusy = String(current?.sent !== undefined || Boolean(current?.error));
      const settling = current && settlingOverride(current);
      for (const [at, control] of controls.entries()) {
        if (current) control.set(current, OVERRIDES[at] === settling);
      }
      if (!summary) return replace(content);
      const counts = { shown: summary.preview.length, rows: formatCount(summary.rows) };
      const sentences = [
        summary.rows > counts.shown && t("page_data.first_rows", counts),
        !current && shownFile(state) && t("page_data.overrides_need_file"),
      ];
      const footer = h("p", { class: "note" }, sentences.filter(Boolean).join(" "));
      replace(content, noteList(summary.notes), previewTable(summary), footer);
    },
  );
  dialog.addEventListener("close", () => {
    stop();
    if (store.get().results.intake?.error) intake.cancel();
  });
}
