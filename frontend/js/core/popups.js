// Dialogs, menus and passing notices.

import { byId, h, replace } from "./dom.js";
import { t } from "./i18n.js";
import { icon, iconButton } from "./icons.js";

const TOAST_MILLISECONDS = 3500;

/** Opens a modal dialog, which removes itself on closing. @param {string} title @param {...Child} content */
export function openDialog(title, ...content) {
  const close = () => dialog.close();
  const dialog = h(
    "dialog",
    { "aria-label": title, closedby: "any", onclose: () => dialog.remove() },
    h("header", {}, h("h2", {}, title), iconButton("close", t("page.close"), close)),
    h("div", { class: "dialog-body" }, ...content),
  );
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/** @param {string} message */
export function toast(message) {
  const note = h("div", { class: "toast" }, message);
  replace(byId("toasts"), note);
  setTimeout(() => note.remove(), TOAST_MILLISECONDS);
}

/** @param {HTMLElement} list @param {KeyboardEvent} event */
function moveFocus(list, event) {
  const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!by) return;
  event.preventDefault();
  const items = [...list.querySelectorAll("button")];
  const at = items.indexOf(/** @type {HTMLButtonElement} */ (document.activeElement));
  items.at((at + by) % items.length)?.focus();
}

/** A button that opens a list of entries. @param {string} label @param {Store} store */
export function createMenu(label, store) {
  /** @type {MenuEntry[]} */
  const entries = [];
  const list = h("div", { class: "menu", popover: true, role: "menu", "aria-label": label });
  const button = h(
    "button",
    { type: "button", class: "quiet", "aria-haspopup": "menu" },
    label,
    icon("down"),
  );
  button.popoverTargetElement = list;

  /** @param {MenuEntry} entry */
  function item(entry) {
    const checked = entry.checked?.(store.get());
    const onclick = () => {
      list.hidePopover();
      entry.run();
    };
    const role = entry.checked ? "menuitemcheckbox" : "menuitem";
    const attributes = {
      type: "button",
      role,
      "aria-checked": entry.checked && String(Boolean(checked)),
      onclick,
    };
    return h("button", attributes, entry.checked && icon("check"), entry.label);
  }

  list.addEventListener("beforetoggle", (event) => {
    if (/** @type {ToggleEvent} */ (event).newState !== "open") return;
    replace(list, ...entries.filter((entry) => entry.available?.(store.get()) ?? true).map(item));
    list.firstElementChild?.setAttribute("autofocus", "");
    const { bottom, right } = button.getBoundingClientRect();
    list.style.top = `${bottom + scrollY + 4}px`;
    list.style.setProperty("--right", `${right}px`);
  });
  list.addEventListener("keydown", (event) => moveFocus(list, event));
  return {
    element: h("span", {}, button, list),
    add: (/** @type {MenuEntry} */ entry) => void entries.push(entry),
  };
}
