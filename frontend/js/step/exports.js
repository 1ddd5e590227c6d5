// The Export menu's entries for the runs themselves: their numbers, and code that repeats them.

import { createChannel } from "../core/channel.js";
import { h, replace } from "../core/dom.js";
import { copyText, download } from "../core/files.js";
import { ApiError, call, currentClassCode } from "../core/http.js";
import { t } from "../core/i18n.js";
import { openDialog, toast } from "../core/popups.js";
import { selectedRun } from "../core/selectors.js";

/** A script may carry megabytes of data, which would freeze the dialog. */
const PREVIEW_CHARACTERS = 6000;

/** @param {unknown} error */
function refusal(error) {
  if (error instanceof ApiError) return error.message;
  throw error;
}

/** @param {Api["Export"]} file @param {string} title @returns {Child[]} */
function preview({ filename, content }, title) {
  const long = content.length > PREVIEW_CHARACTERS;
  const head = content.slice(0, PREVIEW_CHARACTERS / 6);
  const text = long ? `${head}\n⋮\n${content.slice(head.length - PREVIEW_CHARACTERS)}` : content;
  const save = () => download(filename, content);
  return [
    h("pre", { tabindex: 0, role: "group", "aria-label": title }, text),
    h(
      "div",
      { class: "row" },
      h(
        "button",
        { type: "button", class: "primary", onclick: () => copyText(content) },
        t("page_step.copy"),
      ),
      h("button", { type: "button", onclick: save }, t("page_step.download")),
      long && h("span", { class: "note" }, t("page_step.shortened")),
    ),
  ];
}

/** @param {"curl" | "pytorch"} kind @param {ShownRun} run @param {Json} more */
async function showCode(kind, run, more) {
  const title = `${t(`page_step.export_${kind}`)} · ${run.label}`;
  const body = h("div", { class: "stack" }, h("p", { class: "note" }, t("page_step.working")));
  const dialog = openDialog(title, body);
  const leaving = new AbortController();
  dialog.classList.add("step-code");
  dialog.addEventListener("close", () => leaving.abort());
  try {
    const file = await call(
      `exports/${kind}`,
      { ...run.answer.request, ...more },
      { signal: leaving.signal },
    );
    replace(body, ...preview(file, title));
  } catch (error) {
    if (!leaving.signal.aborted) replace(body, h("p", { class: "error", role: "alert" }, refusal(error)));
  }
}

/** A second click on an export that is slow to come mustn't ask for it again. */
const tables = createChannel("exports/csv", {
  onAnswer({ filename, content }) {
    tables.forget();
    download(filename, `\uFEFF${content}`); // Without the mark, Excel misreads names that aren't ASCII.
  },
  onError: (error) => toast(error.message),
});

/** Without `max_points`, the server keeps every step that it can. @param {Json} comparison */
function saveTable({ request: { max_points, ...request } }) {
  tables.send(request);
}

/** @param {App} app */
export function mountExports({ store, exportMenu }) {
  /** @type {Record<string, (comparison: Json, run: ShownRun) => unknown>} */
  const exports = {
    csv: saveTable,
    json: ({ request, ...answer }) => download("descentlab-runs.json", JSON.stringify(answer)),
    curl: (_, run) =>
      showCode("curl", run, { server: new URL(".", location.href).href, class_code: currentClassCode() }),
    pytorch: (_, run) => showCode("pytorch", run, {}),
  };
  for (const [kind, write] of Object.entries(exports)) {
    exportMenu.add({
      label: t(`page_step.export_${kind}`),
      available: (state) => Boolean(selectedRun(state)),
      run() {
        const [{ comparison }, run] = [store.get().results, selectedRun(store.get())];
        if (comparison && run) write(comparison, run);
      },
    });
  }
}
