// The ways to bring in a table: a sample, a chosen or dropped file, pasted cells, or drawn points.

import { h } from "../core/dom.js";
import { formatCount } from "../core/format.js";
import { t } from "../core/i18n.js";
import { icon } from "../core/icons.js";
import { sameJson } from "../core/merge.js";
import { openDialog, toast } from "../core/popups.js";
import { pastedCells } from "./intake.js";
import { sketchOf, startSketch } from "./sketch.js";
import { currentSample } from "./table.js";

/** @typedef {import("./intake.js").Intake} Intake */

/** @param {App} app @param {Intake} intake */
function openSamples({ store, actions }, intake) {
  const state = store.get();
  const entries = state.results.catalog.datasets.map((/** @type {Json} */ sample) => {
    function onclick() {
      intake.cancel();
      actions.patchView({ data: null });
      if (sameJson(sample.problem, state.results.catalog.workspace.problem)) actions.openWorkspace();
      else actions.setProblem(sample.problem);
      dialog.close();
    }
    const size = h("span", { class: "note" }, `n = ${formatCount(sample.rows)}`);
    return h(
      "button",
      { type: "button", "aria-pressed": String(sample === currentSample(state)), onclick },
      h("b", {}, sample.label),
      size,
      h("span", { class: "note" }, sample.summary),
    );
  });
  const dialog = openDialog(t("page_data.samples"), h("div", { class: "gallery samples" }, ...entries));
  dialog.classList.add("wide");
}

/** @param {Intake} intake */
function openPasteDialog(intake) {
  const label = t("page_data.paste_title");
  const cells = h("textarea", {
    class: "cells",
    rows: 10,
    "aria-label": label,
    autofocus: true,
    wrap: "off",
  });
  function use() {
    if (!cells.value.trim()) return cells.focus();
    dialog.close();
    intake.take(pastedCells(cells.value));
  }
  const button = h("button", { type: "button", class: "primary", onclick: use }, t("page_data.paste_use"));
  const dialog = openDialog(label, h("p", {}, t("page_data.paste_help")), cells, button);
}

/** @param {Intake} intake */
function acceptDrops(intake) {
  const curtain = h("div", { id: "drop-curtain", hidden: true }, h("p", {}, t("page_data.drop")));
  const hasFiles = (/** @type {DragEvent} */ event) => event.dataTransfer?.types.includes("Files");
  document.body.append(curtain);
  addEventListener("dragover", (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    curtain.hidden = false;
  });
  addEventListener("dragleave", (event) => {
    if (!event.relatedTarget) curtain.hidden = true;
  });
  addEventListener("drop", (event) => {
    curtain.hidden = true;
    if (!hasFiles(event)) return;
    event.preventDefault();
    const [file, another] = event.dataTransfer?.files ?? [];
    if (another) toast(t("page_data.one_file"));
    if (file) intake.take({ file });
  });
}

/** Several lines pasted outside any box are a table. @param {Intake} intake */
function acceptPastes(intake) {
  addEventListener("paste", ({ target, clipboardData }) => {
    if (document.querySelector("dialog[open]")) return;
    if (target instanceof Element && target.matches("textarea, input[type=text]")) return;
    // A spreadsheet offers a picture of the cells as a file too, so the text comes first.
    const text = clipboardData?.getData("text/plain") ?? "";
    const file = clipboardData?.files[0];
    if (/[\r\n]/.test(text.trim())) intake.take(pastedCells(text));
    else if (file && !file.type.startsWith("image/")) intake.take({ file });
  });
}

/** @param {App} app @param {Intake} intake */
export function createSources(app, intake) {
  acceptDrops(intake);
  acceptPastes(intake);
  const chooser = h("input", { type: "file", hidden: true, "aria-label": t("page_data.file") });
  chooser.addEventListener("change", () => {
    const file = chooser.files?.[0];
    if (file) intake.take({ file });
    chooser.value = ""; // So that the same file, saved again, can be chosen again.
  });
  /** @param {string} key @param {() => void} onclick @param {Json} [attributes] */
  const button = (key, onclick, attributes) =>
    h("button", { type: "button", onclick, ...attributes }, t(`page_data.${key}`));

  const samples = button("samples", () => openSamples(app, intake), { class: "quiet" });
  samples.append(icon("down"));
  const draw = button("draw", () => {
    intake.cancel();
    if (!sketchOf(app.store.get())) startSketch(app, "curve");
  });
  return [
    h("div", { class: "section-title" }, h("h2", {}, t("page_data.title")), samples),
    h(
      "div",
      { class: "sources" },
      button("choose_file", () => chooser.click(), { title: t("page_data.choose_file_help") }),
      button("paste", () => openPasteDialog(intake)),
      draw,
      chooser,
    ),
  ];
}
