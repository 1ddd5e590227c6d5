// Handing things to the user: files and the clipboard.

import { h } from "./dom.js";
import { t } from "./i18n.js";
import { toast } from "./popups.js";

/** @param {string} name @param {Blob | string} content */
export function download(name, content) {
  const href = URL.createObjectURL(content instanceof Blob ? content : new Blob([content]));
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** For where there is no `navigator.clipboard`. Safari copies nothing without a selection. @param {string} text */
function copySelection(text) {
  const focused = /** @type {HTMLElement | null} */ (document.activeElement);
  const box = h("textarea", { class: "unseen", readonly: true }, text);
  (document.querySelector("dialog[open]") ?? document.body).append(box);
  box.focus({ preventScroll: true });
  box.setSelectionRange(0, text.length);
  const copied = document.execCommand("copy");
  box.remove();
  focused?.focus({ preventScroll: true });
  return copied;
}

/** @param {string} text */
export async function copyText(text) {
  // navigator.clipboard exists only on HTTPS and localhost, and a classroom's server is neither.
  const written = navigator.clipboard?.writeText(text).then(
    () => true,
    () => false,
  );
  const copied = (written && (await written)) || copySelection(text);
  toast(t(copied ? "page.copied" : "page.copy_failed"));
}
