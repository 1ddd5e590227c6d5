// Every change to the state goes through one of these.

import { t } from "./i18n.js";
import { mergePatch, sameJson } from "./merge.js";
import { toast } from "./popups.js";
import { isPractising } from "./selectors.js";

/** What in the view belongs to one problem, and means nothing for the next. */
const PROBLEM_VIEW = { window: null, axes: null, cursor: null, pinned: null, minima: null };

/**
 * A model that has runs of its own opens with them, and takes them along when it goes.
 * @param {State} state @param {Json} problem @returns {Json[]}
 */
function runsFor({ request, results: { catalog } }, problem) {
  const [before, after] = [request.problem, problem].map(
    ({ model }) => catalog.models.find(({ name }) => name === (model?.name ?? model))?.methods ?? [],
  );
  if (sameJson(before, after)) return request.methods;
  if (after.length) return after;
  const fitsOnly = catalog.optimizers.filter((each) => each.needs_least_squares).map(({ name }) => name);
  const isStranded = request.methods.some((/** @type {Json} */ { optimizer }) =>
    fitsOnly.includes(optimizer?.name),
  );
  return isStranded ? /** @type {Json[]} */ (catalog.playground.methods) : request.methods;
}

/** @param {Store} store */
export function createActions(store) {
  /** A practice problem stays as it was set, since the question and the marking are about that run. @param {Json} request */
  function setRequest(request) {
    if (isPractising(store.get())) toast(t("page_lessons.practice_is_fixed"));
    else store.set({ request });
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
    },

    /** @param {number[] | Json | "random" | null} start Null for the default. */
    setStart(start) {
      actions.patchRequest({ start: null });
      actions.patchRequest({ start });
    },

    /**
     * Moves to another problem. The runs stay; the start, the rates, the window and the ghosts go.
     * To adjust the present problem and keep those, use `patchRequest`.
     * @param {Json} problem
     */
    setProblem(problem) {
      const { request } = store.get();
      const withoutRows = { variant: null, batch_size: null, sampling: null };
      const patch = { learning_rate: null, ...(problem.kind === "function" ? withoutRows : {}) };
      const runs = runsFor(store.get(), problem);
      const methods = runs.map((/** @type {Json} */ method) => mergePatch(method, patch));
      setRequest({ ...request, problem, methods });
      if (runs !== request.methods) actions.patchView({ selected: null });
      actions.setStart(null);
      actions.patchView(PROBLEM_VIEW);
      const { kind, dataset, data } = request.problem;
      if (kind === "regression" && !sameJson([dataset, data], [problem.dataset, problem.data]))
        actions.limitSteps();
    },

    /** Gives open-ended runs the opening number of steps, before a change that may never let them converge. */
    limitSteps() {
      const { request, results } = store.get();
      if (!request.stop) actions.patchRequest({ stop: results.catalog.playground.stop });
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
