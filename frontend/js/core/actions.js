// Every change to the state goes through one of these.

import { named } from "./catalog.js";
import { methodAlone, owns, withOwn } from "./changes.js";
import { t } from "./i18n.js";
import { mergePatch, sameJson } from "./merge.js";
import { toast } from "./popups.js";
import { isOnLandscape, isPractising, selectedRun, shownRuns } from "./selectors.js";

/** What in the view belongs to one problem, and means nothing for the next. */
const PROBLEM_VIEW = { window: null, axes: null, cursor: null, pinned: null, minima: null };

/** Two of a network's weights say nothing, so it is seen along its paths, and by what it predicts. */
const NETWORK_VIEW = { axes: "principal", data: { large: true } };

/** @param {Json} problem */
const modelOf = ({ model }) => model?.name ?? model;

/** @param {Json[]} methods */
function batchesDiffer(methods) {
  const sizes = methods.map(({ variant = "batch", batch_size }) =>
    variant === "minibatch" ? batch_size : variant,
  );
  return new Set(sizes).size > 1;
}

/** Whether the runs are still those of a one-click comparison, but for their rates. @param {State} state */
function isLinedUp({ request, view }) {
  return sameJson(view.lineup, shapeOf(request));
}

/** @param {Json} request */
function shapeOf({ methods, stop }) {
  return {
    methods: methods.map((/** @type {Json} */ each) => mergePatch(each, { learning_rate: null })),
    stop,
  };
}

/** @param {Json} method @param {Api["Catalog"]} catalog */
const optimizerOf = ({ optimizer }, { optimizers }) => named(optimizers, optimizer?.name);

/** Whether the problem has what the run's optimizer needs. @param {Json} method @param {Json} problem @param {Api["Catalog"]} catalog */
function canRun(method, problem, catalog) {
  const optimizer = optimizerOf(method, catalog);
  const model = named(catalog.models, modelOf(problem)) ?? catalog.models[0];
  const isSquared =
    problem.kind === "regression" && named(catalog.losses, problem.loss ?? model.losses[0])?.squared;
  return (
    (isSquared || !optimizer?.needs_least_squares) && (problem.constraint || !optimizer?.needs_bounded_region)
  );
}

/**
 * A model that has runs of its own opens with them, and takes them along when it goes. A run that the problem
 * can't have goes too, since its refusal would hide the others.
 * @param {State} state @param {Json} problem @returns {Json[]}
 */
function runsFor({ request, results: { catalog } }, problem) {
  const [before, after] = [request.problem, problem].map(
    (each) => named(catalog.models, modelOf(each))?.methods ?? [],
  );
  if (after.length && !sameJson(before, after)) return after;
  const usual = /** @type {Json[]} */ (catalog.playground.methods);
  /** @type {Json[]} */
  const methods = request.methods;
  if (!sameJson(before, after) && methods.some((each) => optimizerOf(each, catalog)?.needs_least_squares))
    return usual;
  const kept = methods.filter((each) =>
    canRun(each, mergePatch(problem, each.changes?.problem ?? {}), catalog),
  );
  return kept.length === methods.length ? methods : kept.length ? kept : usual;
}

/** A run's changes, and the label that tells of them, hold only for the same model of the same table. @param {Json} entry @param {boolean} isKin */
function carriedOver(entry, isKin) {
  if (!entry.changes) return entry;
  if (!isKin) return methodAlone(entry);
  return entry.changes.start ? { ...entry, changes: { ...entry.changes, start: null } } : entry;
}

/** @param {Store} store */
export function createActions(store) {
  /** A practice problem stays as it was set, since the question and the marking are about that run. @param {Json} request */
  function setRequest(request) {
    if (isPractising(store.get())) toast(t("page_lessons.practice_is_fixed"));
    else store.set({ request });
  }

  /** Equal numbers of steps would be very unequal amounts of work. A length that the user has set stays. */
  function shareEpochs() {
    const { request, results } = store.get();
    const isUnset = !request.stop || sameJson(request.stop, results.catalog.playground.stop);
    if (isUnset && batchesDiffer(request.methods)) actions.patchRequest({ stop: null, same_epochs: true });
  }

  const actions = {
    /** Replaces the request, and the view if one is given. @param {{request?: Json, view?: View}} next */
    load({ request = store.get().request, view }) {
      if (view) store.set({ request, view });
      else setRequest(request);
    },

    /** @param {Json} patch A JSON merge patch. */
    patchRequest(patch) {
      setRequest(mergePatch(store.get().request, patch));
    },

    /** @param {Json} patch A JSON merge patch, such as `{ explore: { chord: null } }`. */
    patchView(patch) {
      store.set({ view: mergePatch(store.get().view, patch) });
    },

    /** Replaces the named results whole. @param {Partial<Results>} results */
    setResults(results) {
      store.set({ results: { ...store.get().results, ...results } });
    },

    /** @param {Partial<State["prefs"]>} prefs */
    setPrefs(prefs) {
      store.set({ prefs: { ...store.get().prefs, ...prefs } });
    },

    /** @param {Json[]} methods */
    setMethods(methods) {
      actions.patchRequest({ methods });
    },

    /** @param {number} index @param {Json} patch A JSON merge patch for that run's method. */
    patchMethod(index, patch) {
      /** @type {Json[]} */
      const methods = store.get().request.methods;
      actions.setMethods(methods.map((method, at) => (at === index ? mergePatch(method, patch) : method)));
      if ("variant" in patch || "batch_size" in patch) shareEpochs();
    },

    /**
     * Moves the shared start, or the selected run's if it has its own or the others' parameters aren't its.
     * @param {number[] | Json | "random" | null} start Null for the default.
     */
    setStart(start) {
      const state = store.get();
      const { request } = state;
      const index = selectedRun(state)?.index ?? 0;
      const isShared = shownRuns(state).every(
        (run) => owns(request, run.index, "start") || isOnLandscape(state, run, "spaces"),
      );
      if (request.methods[index] && (owns(request, index, "start") || !isShared))
        return setRequest(withOwn(request, index, { start }));
      actions.patchRequest({ start: null });
      actions.patchRequest({ start });
    },

    /**
     * Moves to another problem. The runs stay; the start, the rates, the window and the ghosts go.
     * To adjust the present problem and keep those, use `patchRequest`.
     * @param {Json} problem
     */
    setProblem(problem) {
      const { request: before, results } = store.get();
      const { kind, dataset, data } = before.problem;
      const leavesTable =
        kind === "regression" && !sameJson([dataset, data], [problem.dataset, problem.data]);
      const leavesLineup = leavesTable || runsFor(store.get(), problem) !== before.methods;
      if (problem.kind === "regression" && leavesLineup && isLinedUp(store.get())) {
        const { methods, stop } = results.catalog.playground;
        setRequest({ ...before, methods, stop });
        actions.patchView({ lineup: null, selected: null });
      }
      const { request } = store.get();
      const withoutRows = { variant: null, batch_size: null, sampling: null };
      const patch = { learning_rate: null, ...(problem.kind === "function" ? withoutRows : {}) };
      const runs = runsFor(store.get(), problem);
      const isSameModel =
        modelOf(problem) === modelOf(before.problem) &&
        problem.model?.formula === before.problem.model?.formula;
      const isKin = kind === "regression" && !leavesTable && isSameModel;
      const methods = runs.map((/** @type {Json} */ entry) => mergePatch(carriedOver(entry, isKin), patch));
      setRequest({ ...request, problem, methods });
      if (runs !== request.methods) actions.patchView({ selected: null });
      actions.patchRequest({ start: null });
      if (request.stop?.patience && !problem.holdout) actions.patchRequest({ stop: { patience: null } });
      actions.patchView(PROBLEM_VIEW);
      if (modelOf(problem) === "network") actions.patchView(NETWORK_VIEW);
      else if (modelOf(before.problem) === "network") actions.patchView({ data: { large: null } });
      if (leavesTable) actions.limitSteps();
    },

    /**
     * Puts a ready-made comparison in the place of the runs. It ends with its table.
     * @param {Json} parts Of a request. @param {number} [selected] The run that is drawn on top.
     */
    lineUp(parts, selected) {
      setRequest({ ...store.get().request, ...parts });
      actions.patchView({ lineup: null, selected, colours: null, cursor: null, curves: null });
      actions.patchView({ lineup: shapeOf(parts) });
    },

    /** The textbook's figure, with which the Data tab opens. */
    openWorkspace() {
      /** @type {Json} */
      const { workspace } = store.get().results.catalog;
      actions.setProblem(workspace.problem);
      actions.patchRequest({ seed: null });
      actions.lineUp(workspace);
      actions.patchView({ data: { trail: true } });
    },

    /** Gives open-ended runs the opening number of steps, before a change that may never let them converge. */
    limitSteps() {
      const { request, results } = store.get();
      const sharesEpochs = request.same_epochs && batchesDiffer(request.methods);
      if (!request.stop && !sharesEpochs) actions.patchRequest({ stop: results.catalog.playground.stop });
    },

    /** Sends a refused request again, as when the dataset that it lacked has arrived. */
    retry() {
      store.set({ request: { ...store.get().request } });
    },

    /** @param {number | null} step Null shows the whole run. */
    setCursor(step) {
      actions.patchView({ cursor: step });
    },
  };
  return actions;
}
