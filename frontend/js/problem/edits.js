// What an edit of the formula keeps. Every keystroke starts from what the user had set before typing, so a
// half-typed name that passes for a variable wipes nothing.

import { methodAlone } from "../core/changes.js";
import { termsOf } from "../core/constraint.js";
import { isRecord, mergePatch, sameJson } from "../core/merge.js";

/**
 * @typedef {object} Settings What the user had set before typing.
 * @property {Json} request
 * @property {View} view
 * @property {string[]} parameters
 * @property {Record<string, number>} start By variable.
 */

/** @param {State} state @returns {Settings} */
function settingsOf({ request, view, results }) {
  const parameters = results.comparison?.runs[0].parameters ?? [];
  const { start } = request;
  const named = Array.isArray(start)
    ? Object.fromEntries(parameters.map((name, at) => [name, start[at]]))
    : start;
  return { request, view, parameters, start: isRecord(named) ? named : {} };
}

/** @param {Json} problem */
const constantNames = ({ constants }) => Object.keys(constants ?? {});

/** The state for a formula, with all the settings that fit it. @param {Settings} kept @param {View} view @param {Json} problem @param {string[]} parameters */
function edited(kept, view, problem, parameters) {
  const same = sameJson(parameters, kept.parameters);
  const related = parameters.some((name) => kept.parameters.includes(name));
  // A run's own start or constant may name what the new formula lacks.
  const keepsNames = same && sameJson(constantNames(problem), constantNames(kept.request.problem));
  const methods = kept.request.methods
    .map((/** @type {Json} */ entry) => (keepsNames || !entry.changes ? entry : methodAlone(entry)))
    .map((/** @type {Json} */ method) => (related ? method : mergePatch(method, { learning_rate: null })));
  /** @type {Json} */
  const request = {
    ...kept.request,
    problem: mergePatch(termsOf(kept.request.problem, same), problem),
    methods,
  };
  if (!same && request.start !== "random") {
    const start = Object.fromEntries(parameters.map((name) => [name, kept.start[name]]));
    if (Object.values(start).every(Number.isFinite)) request.start = start;
    else delete request.start;
  }
  return { request, view: { ...view, window: same ? kept.view.window : undefined } };
}

/** @param {App} app */
export function createEdits({ store, actions }) {
  /** @type {Settings | undefined} */
  let kept;
  /** @type {{request: Json, window: View["window"], refused: boolean} | undefined} What typing last left. */
  let typed;
  let spell = 1;

  /** @param {{request: Json, view?: View}} next @param {boolean} [refused] The user's start was. */
  function load(next, refused = false) {
    actions.load(next);
    typed = { request: next.request, window: store.get().view.window, refused };
    actions.setResults({ typing: { request: next.request, spell } });
  }

  // The server chooses where a new variable starts, and the others stay where the user put them.
  store.watch(
    (state) => state.results.comparison,
    ({ request, results: { comparison } }) => {
      if (!kept || !typed || request !== typed.request || comparison?.request !== request || request.start)
        return;
      const { parameters, trajectory } = comparison.runs[0];
      const { start: own } = kept;
      if (typed.refused || !parameters.some((name) => name in own)) return;
      const start = parameters.map((name, at) => [name, own[name] ?? trajectory.params[0][at]]);
      load({ request: { ...request, start: Object.fromEntries(start) } });
    },
  );
  // The start may lie where the new formula is undefined.
  store.watch(
    (state) => state.results.error,
    ({ request, results }) => {
      if (request !== typed?.request || !request.start || results.error?.loc[0] !== "start") return;
      load({ request: mergePatch(request, { start: null }) }, true);
    },
  );

  return {
    /** @param {Json} problem @param {string[]} parameters */
    adopt(problem, parameters) {
      const state = store.get();
      if (!kept || !typed || state.request !== typed.request) [kept, spell] = [settingsOf(state), spell + 1];
      else if (state.view.window !== typed.window) kept = { ...kept, view: state.view };
      load(edited(kept, state.view, problem, parameters));
    },

    /** What is typed from now on is another step for Back to undo. */
    finish() {
      spell++;
    },
  };
}
