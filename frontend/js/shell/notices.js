// Notices stay at the top of the page for as long as their cause does.

import { byId, h, setText } from "../core/dom.js";
import { onWaiting, pause, startupMessage } from "../core/http.js";
import { t } from "../core/i18n.js";
import { iconButton } from "../core/icons.js";

const STARTUP_POLL_MILLISECONDS = 700;

/** @param {string} topic Each has at most one notice. @param {string | null} message @param {{closable?: boolean}} [options] */
export function showNotice(topic, message, { closable = false } = {}) {
  const id = `notice-${topic}`;
  const shown = document.getElementById(id);
  if (message === null) return shown?.remove();
  if (shown?.firstChild) return setText(shown.firstChild, message);
  const close = closable && iconButton("close", t("page.close"), () => showNotice(topic, null));
  byId("notices").append(h("div", { id, class: "notice" }, h("span", {}, message), close));
}

/** A server that has only just started holds its answers until its kernels are ready. @param {() => boolean} answered */
async function reportStartup(answered) {
  for (;;) {
    await pause(STARTUP_POLL_MILLISECONDS);
    const message = answered() ? null : await startupMessage();
    showNotice("startup", answered() ? null : message);
    if (message === null) return;
  }
}

/** @param {App} app */
export function watchServer({ store }) {
  const answered = () => Boolean(store.get().results.comparison ?? store.get().results.error);
  onWaiting((obstacle) => showNotice("server", obstacle && t(`page.server_${obstacle}`)));
  store.watch(answered, () => showNotice("startup", null));
  reportStartup(answered);
}
