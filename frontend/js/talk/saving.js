// Asks the server for a talk as one web page, and says what became of it.

import { h, replace } from "../core/dom.js";
import { download } from "../core/files.js";
import { formatNumber } from "../core/format.js";
import { ApiError, call } from "../core/http.js";
import { t } from "../core/i18n.js";

/** Closing the dialog that holds `status` drops the work. */
export function createSaver() {
  const status = h("div", { class: "stack", role: "status" });
  let working = new AbortController();

  /** @param {Talk} talk */
  async function save(talk) {
    working.abort();
    working = new AbortController();
    const { signal } = working;
    status.closest("dialog")?.addEventListener("close", () => working.abort());
    replace(status, h("p", {}, t("page_talk.working")));
    try {
      const { filename, content, notes } = await call("exports/html", talk, { signal });
      const file = new Blob([content], { type: "text/html" });
      download(filename, file);
      const saved = t("page_talk.saved_page", { name: filename, size: formatNumber(file.size / 1e6, 2) });
      replace(status, h("p", {}, saved), ...notes.map((note) => h("p", { class: "note" }, note)));
    } catch (error) {
      if (error instanceof ApiError) replace(status, h("p", { class: "error" }, error.message));
      else if (!signal.aborted) throw error;
    }
  }
  return { status, save };
}
