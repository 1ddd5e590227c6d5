// A run without a label is named by what sets it apart: its problem, its optimizer, and that one's settings.

import { named } from "./catalog.js";
import { math } from "./dom.js";
import { formatName, formatNumber } from "./format.js";
import { nameOf, t } from "./i18n.js";

/** @param {Api["Parameter"]} parameter @param {unknown} value */
function setting({ name, symbol, kind }, value) {
  if (kind === "choice") return nameOf("page.choice", String(value));
  const label = symbol ? math(symbol).textContent : nameOf("page.parameter", name);
  if (value === null) return t("page.without", { name: nameOf("page.parameter", name).toLowerCase() });
  return `${label} = ${typeof value === "number" ? formatNumber(value, 6) : value}`;
}

/** @param {Json} optimizer */
function constantsOf({ constants = {} }) {
  const each = Object.entries(constants).map(
    ([name, value]) => `${formatName(name)} = ${formatNumber(value, 6)}`,
  );
  return each.join(", ");
}

/** The rule to start from that a typed rule still is. @param {Json | undefined} optimizer @param {Api["Catalog"]} catalog */
export function starterOf(optimizer, catalog) {
  return catalog.rules.find(({ rule }) => rule === optimizer?.rule);
}

/** @param {Json} optimizer @param {Api["Catalog"]} catalog @returns {string} */
export function optimizerLabel(optimizer, catalog) {
  const entry = starterOf(optimizer, catalog) ?? named(catalog.optimizers, optimizer.name);
  return entry?.label ?? optimizer.name;
}

/**
 * Its choices, and its numbers. The rate comes last, since one that the server chose differs with all the rest.
 * @param {FilledMethod} method @param {Api["Catalog"]} catalog
 */
function traitsOf(method, catalog) {
  /** @param {Api["Parameter"][] | undefined} parameters @param {Json} values */
  const settings = (parameters = [], values = {}) =>
    parameters.map((each) => setting(each, values[each.name]));
  const [optimizer, schedule] = [
    named(catalog.optimizers, method.optimizer.name),
    named(catalog.schedules, method.schedule.name),
  ];
  const [variant, search] = [
    named(catalog.variants, method.variant),
    named(catalog.line_searches, method.line_search),
  ];
  return {
    choices: [
      optimizerLabel(method.optimizer, catalog),
      ...[variant, schedule, search].map((entry) => entry?.label),
    ],
    numbers: [
      ...settings(optimizer?.parameters, method.optimizer),
      constantsOf(method.optimizer),
      ...settings(
        catalog.method.filter(({ name }) => name !== "learning_rate"),
        method,
      ),
      named(catalog.samplings, method.sampling)?.label,
      ...settings(schedule?.parameters, method.schedule),
      `η = ${formatNumber(method.learning_rate, 6)}`,
    ],
  };
}

/** @param {FilledMethod[]} methods @param {Api["Catalog"]} catalog */
function nameMethods(methods, catalog) {
  const labels = methods.map(({ optimizer }) => optimizerLabel(optimizer, catalog));
  if (new Set(labels).size === methods.length) return labels;
  const traits = methods.map((method) => traitsOf(method, catalog));
  return traits.map(({ choices, numbers }) => {
    const namesakes = traits.filter((other) => other.choices[0] === choices[0]);
    const parts = choices.filter(
      (label, at) => at === 0 || namesakes.some((other) => other.choices[at] !== label),
    );
    let alike = namesakes.filter((other) => String(other.choices) === String(choices));
    numbers.forEach((number, at) => {
      if (alike.some((other) => other.numbers[at] !== number)) parts.push(number);
      alike = alike.filter((other) => other.numbers[at] === number);
    });
    return parts.filter(Boolean).join(" · ");
  });
}

/** The single values of a run's problem, in words, by their paths. @param {Json} problem @param {Api["Catalog"]} catalog */
function problemTraits({ data, missing, model, constants, constraint, ...rest }, catalog) {
  const { models, losses, scalings, regression } = catalog;
  /** @type {Record<string, Api["Option"][]>} */
  const options = { name: models, loss: losses, scaling: scalings };
  const declared = [...regression, ...(models.find(({ name }) => name === model?.name)?.parameters ?? [])];
  const fields = Object.entries({ ...rest, ...model, ...constraint, ...constants });
  const words = fields.map(([name, value]) => {
    const parameter = declared.find((each) => each.name === name);
    if (parameter) return [name, setting(parameter, value)];
    if (typeof value === "number") return [name, `${name} = ${formatNumber(value, 6)}`];
    return [name, options[name]?.find((each) => each.name === value)?.label ?? String(value ?? "")];
  });
  return new Map(/** @type {[string, string][]} */ (words));
}

/** What sets each run's problem, start or seed apart. @param {FilledRequest[]} requests @param {Json[]} entries @param {Api["Catalog"]} catalog */
function differences(requests, entries, catalog) {
  if (!entries.some((entry) => entry.changes)) return requests.map(() => "");
  const traits = requests.map(({ problem, seed }) =>
    problemTraits(problem, catalog).set("seed", `${t("page.seed")} ${seed ?? 0}`),
  );
  return traits.map((own, at) => {
    const apart = [...own].filter(([name, text]) =>
      traits.some((other) => (other.get(name) ?? text) !== text),
    );
    const { start, stop } = entries[at]?.changes ?? {};
    const notes = [start && !apart.length && t("page.own_start"), stop && t("page.own_stop")];
    return [...apart.map(([, text]) => text), ...notes].filter(Boolean).join(" · ");
  });
}

/** @param {FilledRequest[]} requests @param {Json[]} entries As they were asked for. @param {Api["Catalog"]} catalog */
export function nameRuns(requests, entries, catalog) {
  const apart = differences(requests, entries, catalog);
  const methods = requests.map(({ method }) => method);
  const isOneOptimizer = methods.every(({ optimizer }) => optimizer.name === methods[0].optimizer.name);
  const names = methods.map((_, at) => {
    const alike = methods.filter((_, other) => apart[other] === apart[at]);
    const isNeeded = !apart[at] || !isOneOptimizer || alike.length > 1;
    const method = isNeeded && nameMethods(alike, catalog)[alike.indexOf(methods[at])];
    return String(entries[at]?.label || [method, apart[at]].filter(Boolean).join(" · "));
  });
  return names.map((name, at) =>
    names.indexOf(name) === names.lastIndexOf(name) ? name : `${name} (${at + 1})`,
  );
}

/**
 * Names for a legend that stands away from the controls: with each run's rate, and all else in which the runs differ.
 * @param {ShownRun[]} runs @param {Json[]} entries As they were asked for. @param {Api["Catalog"]} catalog
 */
export function describeRuns(runs, entries, catalog) {
  const apart = differences(
    runs.map(({ answer }) => answer.request),
    entries,
    catalog,
  );
  const traits = runs.map(({ answer }) => traitsOf(answer.request.method, catalog));
  return runs.map(({ label, answer: { request } }, at) => {
    const { optimizer, schedule, learning_rate, line_search } = request.method;
    const [own, scheduled] = [
      named(catalog.optimizers, optimizer.name),
      named(catalog.schedules, schedule.name),
    ];
    const [method, variant, scheduleLabel, search] = traits[at].choices;
    const isMixed = (/** @type {number} */ place) =>
      new Set(traits.map(({ choices }) => choices[place])).size > 1;
    const choices = [
      entries[at]?.label && isMixed(0) && method,
      ...apart[at].split(" · "),
      (isMixed(1) || variant !== catalog.variants[0].label) && variant,
      (isMixed(2) || scheduled !== catalog.schedules[0]) && scheduleLabel,
      line_search !== own?.line_search && search,
    ].filter(Boolean);
    /** @param {Api["Parameter"][] | undefined} parameters @param {Json} values */
    const unusual = (parameters = [], values = {}) =>
      parameters
        .filter(({ name, kind }) => name !== "learning_rate" && kind !== "text" && values[name] != null)
        .filter((each) => each.name === "momentum" || String(values[each.name]) !== String(each.default))
        .map((each) => setting(each, values[each.name]));
    const numbers = [
      ...unusual(own?.parameters, optimizer),
      ...unusual(catalog.method, request.method),
      ...unusual(scheduled?.parameters, schedule),
      `η = ${formatNumber(learning_rate, 6)}`,
    ];
    return [...new Set([...label.split(" · "), ...choices, ...numbers])].join(" · ");
  });
}
