// The constants of a problem's formula: those that it needs, and the variables that the user holds still.

import { createConstants } from "./constants.js";
import { select } from "./controls.js";
import { h } from "./dom.js";
import { formatName } from "./format.js";
import { t } from "./i18n.js";
import { isRecord, mergePatch } from "./merge.js";
import { startPoint } from "./selectors.js";

/** @param {State} state @returns {Record<string, number>} */
export function constantsOf({ request: { problem } }) {
  return isRecord(problem.constants) ? problem.constants : {};
}

/** As a problem has them. @param {Api["FormulaAnswer"]} answer */
export function usedConstants({ constants }) {
  return Object.keys(constants).length ? constants : undefined;
}

/**
 * A change that alters the parameters goes through the formula's box, as typing does.
 * @param {{store: Store, actions: Actions}} app
 * @param {() => void} reread Has the box ask the server again.
 */
export function createHeld({ store, actions }, reread) {
  /** @type {Api["FormulaAnswer"] | undefined} */
  let reading;
  /** @type {Json} A change of the constants that the server has yet to read. */
  let pending = {};

  /** @param {string} name @param {number | null} value */
  function restate(name, value) {
    pending = { ...pending, [name]: value };
    reread();
  }

  const sliders = createConstants({
    onChange(name, value) {
      if (reading?.counts.includes(name)) restate(name, value);
      else actions.patchRequest({ problem: { constants: { [name]: value } } });
    },
    onRelease: (name) => restate(name, null),
  });
  const hold = select({
    label: t("page.hold"),
    options: [],
    onChange(name) {
      const value = startPoint(store.get())?.[reading?.parameters.indexOf(name) ?? -1];
      hold.set("");
      restate(name, Number((value ?? 1).toPrecision(3)));
    },
  });
  hold.element.className = "quiet hold";

  /** @param {State} state */
  function render(state) {
    const names = reading?.parameters ?? [];
    sliders.set(constantsOf(state), reading);
    hold.setOptions([
      { name: "", label: t("page.hold") },
      ...names.map((name) => ({ name, label: formatName(name) })),
    ]);
    hold.element.hidden = names.length < 2 || Boolean(state.request.problem.preset);
  }
  store.watch((state) => state.request.problem, render);

  return {
    element: h("div", { class: "fields held" }, sliders.element, hold.element),
    /** For POST /formulas. What the formula needed as a constant is one only for as long as it does. */
    fields() {
      /** @type {[string, number][]} */
      const entries = Object.entries(mergePatch(constantsOf(store.get()), pending));
      const isHeld = (/** @type {[string, number]} */ [name]) => !reading?.required.includes(name);
      return { constants: Object.fromEntries(entries.filter(isHeld)), defaults: Object.fromEntries(entries) };
    },
    /** @param {Api["FormulaAnswer"]} answer */
    take(answer) {
      [reading, pending] = [answer, {}];
      render(store.get());
    },
  };
}
