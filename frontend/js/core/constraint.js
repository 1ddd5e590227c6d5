// The controls of a problem's constraint, for a function and for a fit alike.

import { named } from "./catalog.js";
import { field, readNumber, select, textBox, typed } from "./controls.js";
import { h, replace } from "./dom.js";
import { nameOf, t } from "./i18n.js";
import { parameterControls } from "./parameters.js";

const NO_BOUND = /^[-−+]?(inf(inity)?|∞|null)$/i;

/** @param {string} text */
function readList(text) {
  const words = text.split(/[\s,;()[\]]+/).filter(Boolean);
  const values = words.map((word) => (NO_BOUND.test(word) ? null : readNumber(word)));
  return values.length && !values.includes(undefined) ? values : undefined;
}

/** What another function keeps of this one's penalty and constraint. @param {Json} problem @param {boolean} sameParameters @returns {Json} */
export function termsOf({ kind, l1, constraint }, sameParameters) {
  const isByParameter = Object.values(constraint ?? {}).some(
    (each) => Array.isArray(each) && each.length > 1,
  );
  if (kind !== "function") return {};
  return { ...(l1 && { l1 }), ...(constraint && (sameParameters || !isByParameter) && { constraint }) };
}

/** A request may give a bare name. @param {State} state @returns {Json} */
function constraintOf({ request: { problem } }) {
  return typeof problem.constraint === "string" ? { name: problem.constraint } : (problem.constraint ?? {});
}

/** @param {Api["ConstraintEntry"]} entry @param {(patch: Json) => void} change */
function createSize(entry, change) {
  const numbers = parameterControls(entry.parameters, change);
  const lists = Object.keys(entry.lists).map((name) => {
    const label = nameOf("page.parameter", name);
    const absent = { low: "-inf", high: "inf" }[name] ?? "0";
    const write = (/** @type {any} */ values) =>
      [values]
        .flat()
        .map((value) => (value === null ? absent : typed(value)))
        .join(", ");
    const box = textBox({ label, name, read: readList, write, onChange: (list) => change({ [name]: list }) });
    numbers.element.append(field(label, box.element, t("page.numbers_by_parameter")));
    return (/** @type {Json} */ chosen) => box.set(chosen[name], absent);
  });
  return {
    element: numbers.element,
    /** @param {Json} chosen */
    set(chosen) {
      for (const set of [numbers.set, ...lists]) set(chosen);
    },
  };
}

/** @param {Pick<App, "store" | "actions">} app */
export function createConstraintFields({ store, actions }) {
  const { constraints } = store.get().results.catalog;
  /** @param {string} name */
  function onChange(name) {
    const entry = named(constraints, name);
    actions.patchRequest({ problem: { constraint: null } });
    if (entry) actions.patchRequest({ problem: { constraint: { name, ...entry.lists } } });
    actions.limitSteps();
  }
  const options = [{ name: "", label: t("page.no_constraint") }, ...constraints];
  const shape = select({ label: t("page.constraint"), options, onChange });
  const holder = h("div");
  /** @type {ReturnType<typeof createSize> | undefined} */
  let size;
  store.watch(
    (state) => constraintOf(state).name,
    (state) => {
      const entry = named(constraints, constraintOf(state).name);
      const change = (/** @type {Json} */ patch) =>
        actions.patchRequest({ problem: { constraint: { name: entry?.name, ...patch } } });
      size = entry && createSize(entry, change);
      shape.set(entry?.name);
      replace(holder, size?.element);
      holder.hidden = !size;
    },
  );
  store.watch(
    (state) => state.request.problem.constraint,
    (state) => size?.set(constraintOf(state)),
  );
  return h("div", { class: "fields" }, field(t("page.constraint"), shape.element), holder);
}
