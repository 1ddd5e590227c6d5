// A slider for each named constant of a formula or a rule.

import { slider } from "./controls.js";
import { h, replace } from "./dom.js";
import { formatName } from "./format.js";
import { t } from "./i18n.js";
import { iconButton } from "./icons.js";

const MOST_COUNT = 10;

/** From 0 to a power of ten beyond the value, so that 0.9 gets 0 to 1, and 1 gets 0 to 10. @param {number} value */
function endsAround(value) {
  const reach = value ? 10 ** Math.min(308, Math.floor(Math.log10(Math.abs(value))) + 1) : 1;
  return [value < 0 ? -reach : 0, reach];
}

/**
 * @param {object} options
 * @param {(name: string, value: number) => void} options.onChange
 * @param {(name: string) => void} [options.onRelease] For a button that makes a constant a variable again.
 */
export function createConstants({ onChange, onRelease }) {
  const element = h("div", { class: "fields constants" });
  /** @type {Map<string, ReturnType<typeof row>>} */
  let rows = new Map();
  let listed = "";

  /** @param {string} name @param {boolean} integer @param {boolean} releasable */
  function row(name, integer, releasable) {
    const control = slider({
      label: t("page.constant", { name }),
      name,
      min: Number.NaN,
      max: Number.NaN,
      integer,
      onChange: (value) => (value === null ? control.set(shown) : onChange(name, value)),
    });
    let [shown, low, high] = [0, Number.NaN, Number.NaN];
    const release = releasable && iconButton("close", t("page.release", { name }), () => onRelease?.(name));
    return {
      element: h("div", { class: "constant" }, h("i", {}, formatName(name)), control.element, release),
      /** @param {number} value */
      set(value) {
        shown = value;
        // The ends stay put, unless a typed value lies beyond them or would be lost beside one.
        const isLost = value && Math.abs(value) < high / 1000;
        if (!(value >= low && value <= high) || (isLost && !control.track.matches(":active"))) {
          [low, high] = integer ? [1, Math.max(MOST_COUNT, value)] : endsAround(value);
          control.setEnds(low, high);
        }
        control.set(value);
      },
    };
  }

  return {
    element,
    /** @param {Record<string, number>} values @param {{counts?: string[], required?: string[]}} [kinds] As POST /formulas lists them. */
    set(values, { counts = [], required = [] } = {}) {
      const names = Object.keys(values);
      const listing = JSON.stringify([names, counts, required]);
      if (listing !== listed) {
        listed = listing;
        const releasable = (/** @type {string} */ name) => Boolean(onRelease) && !required.includes(name);
        rows = new Map(names.map((name) => [name, row(name, counts.includes(name), releasable(name))]));
        replace(element, ...[...rows.values()].map((each) => each.element));
      }
      for (const [name, each] of rows) each.set(values[name]);
    },
  };
}
