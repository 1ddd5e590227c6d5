// A run's optimizer. The menu lists those that a first course teaches, and its last entry opens the others.

import { select } from "../core/controls.js";
import { h } from "../core/dom.js";
import { t } from "../core/i18n.js";
import { openDialog } from "../core/popups.js";

const MORE = "more…";

/** @param {Api["OptimizerEntry"][]} optimizers @param {(name: string) => void} onChange */
export function createOptimizerPicker(optimizers, onChange) {
  let [chosen, hasRows] = ["", false];
  const isBarred = (/** @type {Api["OptimizerEntry"]} */ entry) => entry.needs_least_squares && !hasRows;

  function openOthers() {
    menu.set(chosen);
    /** @param {Api["OptimizerEntry"]} entry */
    function button(entry) {
      function onclick() {
        dialog.close();
        onChange(entry.name);
      }
      return h(
        "button",
        { type: "button", "aria-pressed": String(entry.name === chosen), disabled: isBarred(entry), onclick },
        h("b", {}, entry.label),
        h("span", { class: "note" }, entry.summary),
      );
    }
    const others = optimizers.filter(({ common }) => !common).map(button);
    const dialog = openDialog(t("page.other_optimizers"), h("div", { class: "gallery plain" }, ...others));
    dialog.classList.add("wide");
  }

  const menu = select({
    label: t("page.optimizer"),
    options: [],
    onChange: (name) => (name === MORE ? openOthers() : onChange(name)),
  });
  return {
    element: menu.element,
    /** @param {string} name @param {boolean} onTable */
    set(name, onTable) {
      [chosen, hasRows] = [name, onTable];
      const listed = optimizers.filter((entry) => entry.common || entry.name === name);
      menu.setOptions([
        ...listed.map((entry) => ({ ...entry, disabled: isBarred(entry) })),
        { name: MORE, label: t("page.more_optimizers") },
      ]);
      menu.set(name);
    },
  };
}
