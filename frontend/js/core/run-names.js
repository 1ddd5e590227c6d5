// A run is named by its optimizer, and by what sets it apart from other runs of the same.

import { math } from "./dom.js";
import { formatNumber } from "./format.js";
import { nameOf } from "./i18n.js";

/** @param {Api["Parameter"]} parameter @param {unknown} value */
function setting({ name, symbol, kind }, value) {
  if (kind === "choice") return nameOf("page.choice", String(value));
  const label = symbol ? math(symbol).textContent : nameOf("page.parameter", name);
  return `${label} = ${typeof value === "number" ? formatNumber(value, 6) : value}`;
}

/**
 * Its choices, and its numbers. The rate comes last, since one that the server chose differs with all the rest.
 * @param {FilledMethod} method @param {Api["Catalog"]} catalog
 */
function traitsOf(method, catalog) {
  /** @template {Api["Option"]} Entry @param {Entry[]} entries @param {unknown} name */
  const find = (entries, name) => entries.find((entry) => entry.name === name);
  /** @param {Api["Parameter"][] | undefined} parameters @param {Json} values */
  const settings = (parameters = [], values = {}) =>
    parameters.map((each) => setting(each, values[each.name]));
  const [optimizer, schedule] = [
    find(catalog.optimizers, method.optimizer.name),
    find(catalog.schedules, method.schedule.name),
  ];
  const [variant, search] = [
    find(catalog.variants, method.variant),
    find(catalog.line_searches, method.line_search),
  ];
  return {
    choices: [optimizer, variant, schedule, search].map((entry) => entry?.label),
    numbers: [
      ...settings(optimizer?.parameters, method.optimizer),
      ...settings(
        catalog.method.filter(({ name }) => name !== "learning_rate"),
        method,
      ),
      find(catalog.samplings, method.sampling)?.label,
      ...settings(schedule?.parameters, method.schedule),
      `η = ${formatNumber(method.learning_rate, 6)}`,
    ],
  };
}

/** @param {FilledMethod[]} methods @param {Api["Catalog"]} catalog */
export function nameRuns(methods, catalog) {
  const optimizers = methods.map((method) => method.optimizer.name);
  if (new Set(optimizers).size === methods.length)
    return optimizers.map((name) => catalog.optimizers.find((entry) => entry.name === name)?.label ?? name);
  const traits = methods.map((method) => traitsOf(method, catalog));
  const names = traits.map(({ choices, numbers }) => {
    const namesakes = traits.filter((other) => other.choices[0] === choices[0]);
    const parts = choices.filter(
      (label, at) => at === 0 || namesakes.some((other) => other.choices[at] !== label),
    );
    let alike = namesakes.filter((other) => String(other.choices) === String(choices));
    numbers.forEach((number, at) => {
      if (alike.some((other) => other.numbers[at] !== number)) parts.push(number);
      alike = alike.filter((other) => other.numbers[at] === number);
    });
    return parts.join(" · ");
  });
  return names.map((name, at) =>
    names.indexOf(name) === names.lastIndexOf(name) ? name : `${name} (${at + 1})`,
  );
}
