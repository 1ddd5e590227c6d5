// Each control is `{ element, set }`. It reports what the user does, and shows only what `set` gives it.

import { h, replace, uniqueId } from "./dom.js";
import { parseNumber, rounded } from "./format.js";

/** @typedef {{name: string, label: string, summary?: string, disabled?: boolean}} Choice As in the catalog. */

const SLIDER_STOPS = 1000;

/** A label beside a control. @param {Child} label @param {HTMLElement} control @param {string} [help] */
export function field(label, control, help) {
  const input = control.matches("input, select") ? control : control.querySelector("input, select");
  if (input) input.id ||= uniqueId();
  return h("div", { class: "field", title: help }, h("label", { for: input?.id }, label), control);
}

/** Also reads 1,000, 0,1 and 1/2. Unless it is a count, 1,250 could be either, and is refused. @param {string} text @param {boolean} [integer] */
export function readNumber(text, integer = false) {
  const grouped = /^\s*[-−+]?[1-9]\d{0,2}(,\d{3})+\s*$/.test(text);
  if (grouped && !integer) return undefined;
  const plain = text.replaceAll(",", grouped ? "" : ".");
  const [above, below = 1, ...more] = plain.split("/").map(parseNumber);
  const value = above / below;
  return more.length === 0 && (integer ? Number.isInteger(value) : Number.isFinite(value))
    ? value
    : undefined;
}

/** @param {number} value As it would be typed. */
export function typed(value) {
  // A link may hold anything. It is shown as it is, beside the server's refusal.
  if (Number.isSafeInteger(value) || !Number.isFinite(value)) return String(value);
  const short = rounded(value, 6);
  return Math.abs(short) < 1e-4 || Math.abs(short) >= 1e6 ? short.toExponential() : String(short);
}

/**
 * A box whose text is read on Enter or on leaving it. Emptying it reports null.
 * @template T
 * @param {{label: string, name?: string, read: (text: string) => T | undefined, write: (value: T) => string,
 *   onChange: (value: T | null) => void}} options `read` gives undefined for text that it can't take.
 *   `name` is the request's field, by which a refusal finds its control.
 */
export function textBox({ label, name, read, write, onChange }) {
  let editing = false;
  const element = h("input", {
    type: "text",
    name,
    "aria-label": label,
    autocomplete: "off",
    spellcheck: "false",
  });
  element.addEventListener("input", () => {
    editing = true;
  });
  element.addEventListener("blur", () => {
    editing = false;
  });
  element.addEventListener("change", () => {
    const value = element.value.trim() ? read(element.value) : null;
    editing = value === undefined;
    element.ariaInvalid = String(editing);
    if (value !== undefined) onChange(value);
  });
  return {
    element,
    /** @param {T | null | undefined} value @param {T | string | null} [fallback] Shown faintly without a value. */
    set(value, fallback) {
      element.placeholder = typeof fallback === "string" ? fallback : fallback == null ? "" : write(fallback);
      if (editing) return;
      element.value = value == null ? "" : write(value);
      element.ariaInvalid = null;
      const shown = element.value || element.placeholder;
      element.style.setProperty("--digits", String(shown.length - (shown.includes(".") ? 0.5 : 0)));
    },
  };
}

/** @param {{label: string, name?: string, integer?: boolean, onChange: (value: number | null) => void}} options */
export function numberBox({ label, name, integer = false, onChange }) {
  const box = textBox({ label, name, read: (text) => readNumber(text, integer), write: typed, onChange });
  box.element.className = "number";
  return box;
}

/**
 * A slider with its number box, which takes values beyond the slider's ends too.
 * @param {{label: string, name?: string, min: number, max: number, log?: boolean, integer?: boolean,
 *   onChange: (value: number | null) => void}} options
 */
export function slider({ label, name, min, max, log = false, integer = false, onChange }) {
  const warp = log ? Math.log : (/** @type {number} */ value) => value;
  const share = (/** @type {number} */ value) => (warp(value) - warp(min)) / (warp(max) - warp(min)) || 0;
  const stops = () => (integer && !log ? max - min : SLIDER_STOPS);
  const range = h("input", { type: "range", min: 0, max: stops(), "aria-label": label });
  const track = h("span", { class: "track" }, range);
  const box = numberBox({ label, name, integer, onChange });
  /** The value at a stop. @param {number} stop */
  const valueAt = (stop) => {
    const along = warp(min) + (stop / stops()) * (warp(max) - warp(min));
    const value = log ? Math.exp(along) : along;
    return integer ? Math.round(value) : rounded(value, 3);
  };
  range.addEventListener("input", () => onChange(valueAt(range.valueAsNumber)));
  return {
    element: h("span", { class: "slider" }, track, box.element),
    track,
    /** Where a value lies, from 0 at one end to 1 at the other. */
    share,
    /** @param {number} low @param {number} high */
    setEnds(low, high) {
      [min, max] = [low, high];
      range.max = String(stops());
    },
    /** @param {number | null | undefined} value @param {number | null} [fallback] */
    set(value, fallback) {
      const shown = value ?? fallback ?? min;
      // Rounding gives several stops one value. Snapping to the first would trap the arrow keys there.
      if (valueAt(range.valueAsNumber) !== shown)
        range.valueAsNumber = Math.round(Math.min(1, Math.max(0, share(shown))) * stops());
      range.ariaValueText = typed(shown);
      box.set(value, fallback);
    },
  };
}

/** @param {{label: string, options: Choice[], onChange: (name: string) => void}} settings */
export function select({ label, options, onChange }) {
  const element = h("select", { "aria-label": label, onchange: () => onChange(element.value) });
  let listed = "";
  /** @param {Choice[]} choices */
  function setOptions(choices) {
    const listing = JSON.stringify(choices.map(({ name, label, disabled }) => [name, label, disabled]));
    if (listing === listed) return;
    listed = listing;
    const option = (/** @type {Choice} */ { name, label, summary, disabled }) =>
      h("option", { value: name, title: summary, disabled }, label);
    replace(element, ...choices.map(option));
  }
  setOptions(options);
  return {
    element,
    setOptions,
    /** @param {string | null | undefined} name @param {string} [fallback] */
    set(name, fallback) {
      const shown = name ?? fallback ?? "";
      if (element.value !== shown) element.value = shown;
    },
  };
}

/** @param {{label: string, onChange: (on: boolean) => void}} options */
export function checkbox({ label, onChange }) {
  const input = h("input", { type: "checkbox", onchange: () => onChange(input.checked) });
  return {
    element: h("label", { class: "checkbox" }, input, label),
    /** @param {boolean | null | undefined} on @param {boolean} [fallback] */
    set(on, fallback) {
      input.checked = Boolean(on ?? fallback);
    },
  };
}

/** A row of buttons of which one is pressed. @param {{label: string, options: Choice[], onChange: (name: string) => void}} settings */
export function segmented({ label, options, onChange }) {
  const element = h("div", { class: "segmented", role: "group", "aria-label": label });
  /** @param {Choice} choice */
  function add({ name, label, summary }) {
    element.append(
      h("button", { type: "button", value: name, title: summary, onclick: () => onChange(name) }, label),
    );
  }
  options.forEach(add);
  return {
    element,
    add,
    /** @param {string | undefined} name @param {(name: string) => boolean} [offered] */
    set(name, offered = () => true) {
      for (const button of element.querySelectorAll("button")) {
        button.ariaPressed = String(button.value === name);
        button.hidden = !offered(button.value);
      }
    },
  };
}
