// What one run has for itself, beside its method: a start, a penalty, a degree. Each is a row on its card.

import { named } from "../core/catalog.js";
import { withChanges, withOwn } from "../core/changes.js";
import { field, select, textBox } from "../core/controls.js";
import { h, replace } from "../core/dom.js";
import { formatName } from "../core/format.js";
import { nameOf, t } from "../core/i18n.js";
import { iconButton } from "../core/icons.js";
import { isRecord, mergePatch } from "../core/merge.js";
import { parameterControls } from "../core/parameters.js";
import { shownRuns, startPoint } from "../core/selectors.js";

/**
 * @typedef {object} Setting
 * @property {string[]} path Within the request.
 * @property {string} label
 * @property {Api["Parameter"]} [parameter]
 * @property {Api["Option"][]} [options]
 */

const PENALTIES = ["l2", "l1"];
/** Parts of a problem after whose change the shared start means something else, or nothing. */
const RESHAPING = ["model", "scaling"];

/** @param {Json} owner @param {string[]} path */
const valueAt = (owner, path) => path.reduce((inner, name) => inner?.[name], owner);
/** @param {string[]} path @param {any} value @returns {Json} */
const nested = (path, value) => path.reduceRight((inner, name) => ({ [name]: inner }), value);

/** @param {any} value @returns {any} Without the objects that hold nothing. */
function pruned(value) {
  if (!isRecord(value)) return value;
  const kept = Object.entries(value).filter(([, inner]) => pruned(inner) !== undefined);
  return kept.length ? Object.fromEntries(kept.map(([name, inner]) => [name, pruned(inner)])) : undefined;
}

/** What the runs of this problem can differ in. @param {FilledProblem | undefined} problem @param {Api["Catalog"]} catalog @returns {Setting[]} */
function settingsOf(problem, { models, regression, scalings, losses }) {
  /** @param {string[]} owner @param {Api["Parameter"]} parameter */
  const declared = (owner, parameter) => ({
    path: [...owner, parameter.name],
    label: nameOf("page.parameter", parameter.name),
    parameter,
  });
  const constants = Object.keys(problem?.constants ?? {}).map((name) => ({
    ...declared(["problem", "constants"], /** @type {Api["Parameter"]} */ ({ name, kind: "number" })),
    label: formatName(name),
  }));
  const start = { path: ["start"], label: t("page.start") };
  const model = named(models, problem?.model?.name);
  if (!model) return [start, ...constants];
  const shape = model.parameters.filter(({ kind }) => kind !== "text");
  return [
    start,
    ...regression.filter(({ name }) => PENALTIES.includes(name)).map((each) => declared(["problem"], each)),
    ...shape.map((each) => declared(["problem", "model"], each)),
    ...constants,
    ...(shape.length < model.parameters.length
      ? []
      : [{ path: ["problem", "scaling"], label: t("page_data.scaling"), options: scalings }]),
    {
      path: ["problem", "loss"],
      label: t("page_data.loss"),
      options: losses.filter(({ name }) => model.losses.includes(name)),
    },
  ];
}

/** The settings that a run's changes hold. What has no control here, a cure or a link has put there. @param {Json} changes @param {Setting[]} offered @returns {Setting[]} */
function ownSettings(changes, offered) {
  const own = offered.filter(({ path }) => valueAt(changes, path) != null);
  const rest = own.reduce((left, { path }) => mergePatch(left, nested(path, null)), changes);
  const { problem, start, ...others } = pruned(rest) ?? {};
  const paths = [
    ...Object.keys(problem ?? {}).map((name) => ["problem", name]),
    ...Object.keys(others).map((name) => [name]),
  ];
  const labelOf = (/** @type {string[]} */ path) =>
    path[0] === "stop" ? t("page.own_stop_row") : nameOf("page.parameter", path[path.length - 1]);
  return [...own, ...paths.map((path) => ({ path, label: labelOf(path) }))];
}

/** @param {string[]} path @param {any} value */
function inWords([part], value) {
  if (part === "start") return t("page.own_start_help");
  return part === "stop" && value?.max_steps != null
    ? t("page.own_steps", { steps: value.max_steps })
    : JSON.stringify(value);
}

/** @param {App} app @param {number} index */
export function createDifferences({ store, actions }, index) {
  const answerOf = (/** @type {State} */ state) => shownRuns(state)[index]?.answer;
  const offeredIn = (/** @type {State} */ state) =>
    settingsOf(answerOf(state)?.request.problem, state.results.catalog);

  /** @param {string[]} path @param {any} value Null shares that setting again. */
  function change(path, value) {
    const { request } = store.get();
    const before = request.methods[index].changes ?? {};
    const after = pruned(mergePatch(before, nested(path, value))) ?? {};
    const reshapes = RESHAPING.includes(path[1]);
    if (reshapes || path[0] === "start")
      after.start = RESHAPING.some((name) => after.problem?.[name]) ? null : undefined;
    actions.load({ request: withChanges(request, index, { [path[0]]: undefined, ...after }) });
    if (!reshapes) return;
    actions.patchMethod(index, { learning_rate: null });
    actions.patchView({ window: null });
  }

  /** It begins as the others have it. @param {string} name */
  function differ(name) {
    const state = store.get();
    const [answer, setting] = [answerOf(state), offeredIn(state).find(({ path }) => String(path) === name)];
    adder.set("");
    if (!answer || !setting) return;
    if (setting.path[0] !== "start") return change(setting.path, valueAt(answer.request, setting.path));
    const point = startPoint(state, shownRuns(state)[index]) ?? [];
    const start = Object.fromEntries(answer.parameters.map((parameter, at) => [parameter, point[at]]));
    actions.load({ request: withOwn(state.request, index, { start }) });
  }

  /** @param {Setting} setting */
  function createRow({ path, label, parameter, options }) {
    const onChange = (/** @type {unknown} */ value) => change(path, value);
    const numbers = parameter && parameterControls([parameter], (patch) => onChange(patch[parameter.name]));
    const choice = options && select({ label, options, onChange });
    const words = h("span", { class: "note" });
    const share = iconButton("close", t("page.share_again", { name: label }), () => onChange(null));
    const control = numbers?.element ?? field(label, choice?.element ?? words);
    return {
      element: h("div", { class: "difference" }, control, share),
      /** @param {any} value */
      set(value) {
        if (numbers) numbers.set({ [parameter.name]: value });
        else if (choice) choice.set(value);
        else words.textContent = inWords(path, value);
      },
    };
  }

  const adder = select({ label: t("page.differ_in"), options: [], onChange: differ });
  const name = textBox({
    label: t("page.run_label"),
    name: "label",
    read: (text) => text.trim(),
    write: String,
    onChange: (label) => actions.patchMethod(index, { label }),
  });
  const list = h("div", { class: "differences" });
  /** @type {Map<string, ReturnType<typeof createRow>>} */
  let rows = new Map();

  return {
    /** For the card itself. */
    list,
    /** For its settings. */
    controls: [
      h("h3", {}, t("page.this_run_only")),
      field(t("page.run_label"), name.element),
      field(t("page.differ_in"), adder.element),
    ],
    /** @param {State} state */
    render(state) {
      const { label, changes = {} } = state.request.methods[index];
      const offered = offeredIn(state);
      const own = ownSettings(changes, offered);
      const keys = own.map(({ path, parameter, options }) =>
        String([path, parameter?.name, options?.length]),
      );
      if (String(keys) !== String([...rows.keys()])) {
        rows = new Map(own.map((setting, at) => [keys[at], rows.get(keys[at]) ?? createRow(setting)]));
        replace(list, ...[...rows.values()].map((row) => row.element));
      }
      for (const [at, { path }] of own.entries()) rows.get(keys[at])?.set(valueAt(changes, path));
      name.set(label, shownRuns(state)[index]?.label);
      const left = offered.filter((setting) => !own.includes(setting));
      adder.setOptions([
        { name: "", label: "…" },
        ...left.map((each) => ({ name: String(each.path), label: each.label })),
      ]);
    },
  };
}
