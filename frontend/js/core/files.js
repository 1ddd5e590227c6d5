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

/** @param {string} text */
export function copyText(text) {
  // navigator.clipboard exists only on HTTPS and localhost, and a classroom's server is neither.
  const supply = (/** @type {ClipboardEvent} */ event) => {
    event.clipboardData?.setData("text/plain", text);
    event.preventDefault();
  };
  document.addEventListener("copy", supply);
  const copied = document.execCommand("copy");
  document.removeEventListener("copy", supply);
  toast(t(copied ? "page.copied" : "page.copy_failed"));
}
