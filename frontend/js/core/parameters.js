// Controls for the parameters that the catalog declares.

import { checkbox, field, numberBox, select, slider, textBox } from "./controls.js";
import { h, math } from "./dom.js";
import { nameOf } from "./i18n.js";

/** The share of a slider's length that is left off an end which the parameter mustn't reach. */
const OPEN_END = 0.001;

/** @param {string} text */
function readIntegers(text) {
  const values = text
    .split(/[\s,]+/)
    .filter(Boolean)
    .map(Number);
  return values.every(Number.isInteger) ? values : undefined;
}

/**
 * @param {Api["Parameter"]} parameter
 * @param {string} label
 * @param {(value: any) => void} onChange
 * @returns {{element: HTMLElement, set(value: any, fallback?: any): void}}
 */
function controlFor(parameter, label, onChange) {
  const { name, kind, choices, minimum = null, maximum = null } = parameter;
  if (kind === "boolean") return checkbox({ label, onChange });
  if (kind === "text") return textBox({ label, name, read: String, write: String, onChange });
  if (kind === "integers")
    return textBox({ label, name, read: readIntegers, write: (all) => [all].flat().join(", "), onChange });
  if (choices) {
    const options = choices.map((choice) => ({
      name: choice,
      label: nameOf("page.choice", choice),
    }));
    return select({ label, options, onChange });
  }
  const integer = kind === "integer";
  if (minimum === null || maximum === null || maximum - minimum > 100)
    return numberBox({ label, name, integer, onChange });
  const gap = integer ? 1 : OPEN_END * (maximum - minimum);
  const min = minimum + (parameter.exclusive_minimum ? gap : 0);
  const max = maximum - (parameter.exclusive_maximum ? gap : 0);
  return slider({ label, name, min, max, integer, onChange });
}

/**
 * A labelled control for each parameter. `onChange` gets a merge patch, in which null asks for the default.
 * @param {Api["Parameter"][]} parameters From the catalog.
 * @param {(patch: Json) => void} onChange
 */
export function parameterControls(parameters, onChange) {
  const rows = parameters.map((parameter) => {
    const { name, symbol, help, kind } = parameter;
    const label = nameOf("page.parameter", name);
    // On screen a symbol tells two decays apart. A screen reader gets the API's name.
    const shared = parameters.some(
      (other) => other !== parameter && nameOf("page.parameter", other.name) === label,
    );
    const control = controlFor(parameter, shared ? `${label} ${name}` : label, (value) =>
      onChange({ [name]: value }),
    );
    const caption = h("span", {}, label, symbol && " ", symbol && math(symbol));
    const row = kind === "boolean" ? control.element : field(caption, control.element);
    row.title = help;
    return { parameter, control, row };
  });
  return {
    element: h("div", { class: "fields" }, ...rows.map(({ row }) => row)),
    /** @param {Json} [chosen] What the request holds. @param {Json} [filled] What the server filled in. */
    set(chosen = {}, filled = {}) {
      for (const { parameter, control } of rows) {
        control.set(chosen[parameter.name], filled[parameter.name] ?? parameter.default);
      }
    },
  };
}
