// What to predict, from what, and with which model and loss. The choices are the catalog's.

import { named } from "../core/catalog.js";
import { createConstraintFields } from "../core/constraint.js";
import { field, select } from "../core/controls.js";
import { h, replace } from "../core/dom.js";
import { t } from "../core/i18n.js";
import { mergePatch } from "../core/merge.js";
import { parameterControls } from "../core/parameters.js";
import { selectedRun } from "../core/selectors.js";
import { createLineups } from "./lineups.js";
import { createModelFormula, formulaParameter, openingFormula } from "./model-formula.js";
import { openPredictions } from "./predictions.js";
import { noteList } from "./preview.js";
import { createScaling } from "./scaling.js";
import { sketchOf } from "./sketch.js";
import {
  currentModel,
  describeColumn,
  holdsClasses,
  modelFor,
  settledProblem,
  tableSummary,
} from "./table.js";

/** With more features than this to choose from, "All" and "None" are offered. */
const FEW_COLUMNS = 3;
const CLASS_LOSS = "log_loss";
const CLASS_LOSSES = [CLASS_LOSS, "hinge"];

/** @typedef {(patch: Json) => void} Change */

/** @param {State} state @returns {Json[]} */
function usableColumns(state) {
  return (tableSummary(state)?.columns ?? []).filter((/** @type {Json} */ column) => column.kind !== "text");
}

/** A model that can classify does so for classes, and for whole numbers that were classified just now. @param {State} state @param {Json} model From the catalog. @param {string} target */
function lossFor(state, model, target) {
  const settled = settledProblem(state);
  const isClassified = settled.target === target && CLASS_LOSSES.includes(settled.loss);
  const classes = sketchOf(state)?.kind === "classes" || holdsClasses(state, target) || isClassified;
  return classes && model.losses.indexOf(CLASS_LOSS) > 0 ? CLASS_LOSS : null;
}

/** @param {App} app @param {Change} change */
function createTarget({ store }, change) {
  /** @param {string} target */
  function onChange(target) {
    const state = store.get();
    const { problem } = state.request;
    const summary = /** @type {Json} */ (tableSummary(state));
    const others = problem.features?.filter((/** @type {string} */ name) => name !== target);
    const [before, after] = [settledProblem(state).target, target].map((name) => modelFor(summary, name));
    const loss = lossFor(state, currentModel(state), target);
    const reloss = loss || CLASS_LOSSES.includes(problem.loss) ? { loss } : {};
    const remodel =
      Boolean(before) !== Boolean(after) ? { model: after ?? null, loss: null, constants: null } : reloss;
    change({ target, features: others?.length ? others : null, ...remodel });
  }
  const control = select({ label: t("page_data.target"), options: [], onChange });
  const element = field(t("page_data.target"), control.element);
  store.watch(
    (state) => [tableSummary(state), settledProblem(state).target, Boolean(sketchOf(state))],
    (state) => {
      const option = (/** @type {Json} */ column) => ({
        name: column.name,
        label: column.name,
        summary: describeColumn(column),
        disabled: column.levels?.length > 2 && !column.classes,
      });
      control.setOptions(usableColumns(state).map(option));
      control.set(settledProblem(state).target);
      element.hidden = Boolean(sketchOf(state));
    },
  );
  return element;
}

/** @param {App} app @param {Change} change */
function createFeatures({ store }, change) {
  const chips = h("div", { class: "chips", role: "group", "aria-label": t("page_data.features") });
  const boxes = () => [...chips.querySelectorAll("input")];
  /** @param {(box: HTMLInputElement) => boolean} wanted */
  function choose(wanted) {
    const { target } = settledProblem(store.get());
    change({ target, features: boxes().flatMap((box) => (wanted(box) ? [box.value] : [])) });
  }
  const every = (/** @type {string} */ key, /** @type {boolean} */ on) =>
    h("button", { type: "button", class: "quiet", onclick: () => choose(() => on) }, t(`page_data.${key}`));
  const shortcuts = h("span", { class: "shortcuts" }, every("all", true), every("none", false));
  const caption = h("div", { class: "caption" }, h("div", {}, t("page_data.features")), shortcuts);
  const element = h("div", { class: "field features" }, caption, chips);
  chips.addEventListener("change", () => choose((box) => box.checked));

  store.watch(
    (state) => [tableSummary(state), settledProblem(state).target],
    (state) => {
      const columns = usableColumns(state).filter(({ name }) => name !== settledProblem(state).target);
      const chip = (/** @type {Json} */ column) =>
        h(
          "label",
          { title: `${column.name}: ${describeColumn(column)}` },
          h("input", { type: "checkbox", value: column.name }),
          h("span", {}, column.name),
        );
      replace(chips, ...columns.map(chip));
      shortcuts.hidden = columns.length <= FEW_COLUMNS;
      element.classList.toggle("many", !shortcuts.hidden);
    },
  );
  store.watch(
    (state) => [settledProblem(state), tableSummary(state), sketchOf(state)],
    (state) => {
      const chosen = new Set([settledProblem(state).features].flat());
      for (const box of boxes()) box.checked = chosen.has(box.value);
      // A formula names its own features.
      element.hidden = Boolean(sketchOf(state) || formulaParameter(currentModel(state)));
    },
  );
  return element;
}

/** @param {App} app @param {Change} change */
function createModel(app, change) {
  const { store } = app;
  const { models } = store.get().results.catalog;
  /** @param {string} name */
  function onChange(name) {
    const { target, features } = settledProblem(store.get());
    const entry = /** @type {Json} */ (named(models, name));
    const typed = formulaParameter(entry);
    const model = { name, ...(typed && { [typed.name]: openingFormula(features ?? []) }) };
    const loss = lossFor(store.get(), entry, target);
    change({ model: null, loss: null, constants: null });
    change({ model, target, loss });
    app.actions.limitSteps();
  }
  const control = select({ label: t("page_data.model"), options: models, onChange });
  const holder = h("div", { class: "fields" });
  /** @type {Map<string, ReturnType<typeof parameterControls>>} */
  let rows = new Map();
  store.watch(currentModel, (state) => {
    const model = currentModel(state);
    const plain = model.parameters.filter((/** @type {Json} */ each) => each !== formulaParameter(model));
    const adjust = (/** @type {Json} */ patch) => change({ model: { name: model.name, ...patch } });
    rows = new Map(
      plain.map((/** @type {Api["Parameter"]} */ each) => [each.name, parameterControls([each], adjust)]),
    );
    control.set(model.name);
    replace(holder, ...[...rows.values()].map((row) => row.element));
    holder.hidden = plain.length === 0;
  });
  store.watch(settledProblem, (state) => {
    const { model, features } = settledProblem(state);
    for (const [name, row] of rows) {
      row.set(state.request.problem.model ?? {}, model ?? {});
      row.element.hidden = name === "interactions" && features?.length === 1;
    }
  });
  return [field(t("page_data.model"), control.element), holder, createModelFormula(app, change)];
}

/** These leave the parameters as they are, so the start and the rates stay. @param {App} app @param {Change} change */
function createObjective({ store, actions }, change) {
  const { losses, regression } = store.get().results.catalog;
  /** Patience goes with the held-out rows that it watches. @param {Json} problem */
  function adjust(problem) {
    const losesRows = "holdout" in problem && !problem.holdout && store.get().request.stop?.patience;
    actions.patchRequest({ problem, ...(losesRows && { stop: { patience: null } }) });
  }
  const loss = select({
    label: t("page_data.loss"),
    options: losses,
    onChange(name) {
      adjust({ loss: name });
      actions.limitSteps();
    },
  });
  const rows = regression.map((parameter) =>
    parameterControls([parameter], parameter.name === "intercept" ? change : adjust),
  );
  store.watch(settledProblem, (state) => {
    const [settled, model] = [settledProblem(state), currentModel(state)];
    loss.setOptions(losses.filter((/** @type {Json} */ { name }) => model.losses.includes(name)));
    loss.set(settled.loss);
    /** @type {Json} */
    const idle = { delta: settled.loss !== "huber", intercept: Boolean(formulaParameter(model)) };
    for (const [at, row] of rows.entries()) {
      row.set(state.request.problem, settled);
      row.element.hidden = Boolean(idle[regression[at].name]);
    }
  });
  const fields = [
    field(t("page_data.loss"), loss.element),
    ...rows.map((/** @type {Json} */ row) => row.element),
    createConstraintFields({ store, actions }),
  ];
  return h("details", {}, h("summary", {}, t("page_data.more")), h("div", { class: "fields" }, ...fields));
}

/** Whether the runs on show are of this table, with something to predict from. @param {State} state */
function canPredict({ request, results: { comparison, error } }) {
  const fitted = comparison?.runs[0].request.problem;
  return !error && Boolean(fitted?.features?.length) && fitted?.dataset === (request.problem.dataset ?? null);
}

/** @param {App} app */
export function createPickers(app) {
  const { store, actions } = app;
  /** @type {Change} For what gives the problem other parameters. */
  const change = (patch) => actions.setProblem(mergePatch(store.get().request.problem, patch));
  const notes = h("div");
  const predict = h(
    "button",
    { type: "button", onclick: () => openPredictions(app) },
    t("page_data.predict"),
  );
  const element = h(
    "div",
    { id: "pickers", class: "fields" },
    createTarget(app, change),
    createFeatures(app, change),
    ...createModel(app, change),
    createScaling(app),
    createObjective(app, change),
    notes,
    createLineups(app),
    predict,
  );
  store.watch(
    (state) => [Boolean(tableSummary(state) ?? sketchOf(state)), canPredict(state)],
    (state) => {
      element.hidden = !(tableSummary(state) ?? sketchOf(state));
      predict.disabled = !canPredict(state);
    },
  );
  const fitNotes = (/** @type {State} */ state) =>
    (!state.results.error && selectedRun(state)?.answer.fit?.notes) || [];
  store.watch(fitNotes, (state) => {
    replace(notes, noteList(fitNotes(state)));
    notes.hidden = !notes.firstChild;
  });
  return element;
}
