// Which step the panel is about, and the requests that follow it.

import { createChannel } from "../core/channel.js";
import { selectedDrawn, selectedRun } from "../core/selectors.js";
import { derived } from "../core/store.js";
import { geometryWanted } from "./geometry.js";

/** While the user drags, the pictures come first, and the arithmetic follows once for so many of them. */
const PICTURES_PER_STEP = 16;
const RESTING_MILLISECONDS = 400;

/** Whether `actual` has everything that `wanted` sets. @param {any} wanted @param {any} actual @returns {boolean} */
function covers(wanted, actual) {
  if (wanted === null) return true;
  if (typeof wanted !== "object") return wanted === actual;
  return Object.entries(wanted).every(([name, value]) => covers(value, actual?.[name]));
}

/** The practice problem, for as long as the run on show is the one that it asks about. @param {State} state */
export function practiceOf(state) {
  const practice = state.results.practice;
  const run = selectedRun(state)?.answer;
  if (!practice || !run) return undefined;
  const { problem, method, start } = practice.request;
  const same = covers({ problem, method }, run.request) && covers(start, run.trajectory.params[0]);
  return same ? practice : undefined;
}

/** @param {State} state */
export function isChecking(state) {
  return state.view.step?.mode === "check";
}

/** The update that leaves the cursor: the first if there is none, and the last if the run ended before it. @param {State} state */
function cursorStep(state) {
  const last = (selectedDrawn(state)?.answer.steps ?? 0) - 1;
  return Math.max(0, Math.min(Math.floor(state.view.cursor ?? 0) || 0, last));
}

/** The body of POST /steps for one of the selected run's steps. @param {(state: State) => number} stepOf */
function requestFor(stepOf) {
  return derived(
    (state) => [selectedDrawn(state)?.answer, stepOf(state)],
    (state) => {
      const run = selectedDrawn(state);
      return run && { ...run.answer.request, step: stepOf(state) };
    },
  );
}

/** The step that "Check my step" asks about, also while the working is on show in its place. */
export const checkedRequest = requestFor((state) => practiceOf(state)?.step ?? cursorStep(state));

/** The step on show. */
export const stepRequest = requestFor((state) =>
  isChecking(state) ? (checkedRequest(state)?.step ?? 0) : cursorStep(state),
);

/** @param {State} state @returns {string} */
export function quantityOf(state) {
  return practiceOf(state)?.quantity ?? (state.view.step?.quantity === "gradient" ? "gradient" : "point");
}

/** The last check, if it was of what is being asked now. @param {State} state */
export function currentCheck(state) {
  const { check } = state.results;
  return check && check.of === checkedRequest(state) && check.quantity === quantityOf(state)
    ? check
    : undefined;
}

/** The answer is kept from a student who hasn't tried yet. @param {State} state */
export function isHidden(state) {
  return isChecking(state) && !currentCheck(state)?.tried;
}

/** Keeps `results.step` at the step on show. @param {App} app */
export function followStep({ store, actions, embedded }) {
  const channel = createChannel("steps", {
    onAnswer: (answer, request) => actions.setResults({ step: { request, answer } }),
    onError: (error, request) => actions.setResults({ step: { request, error } }),
  });
  let [skipped, timer] = [0, 0];

  function ask() {
    skipped = 0;
    const request = stepRequest(store.get());
    const include = geometryWanted(store.get());
    if (request) channel.send(include.length ? { ...request, include } : request);
  }

  store.watch(
    (state) => [
      stepRequest(state),
      state.results.dragging,
      state.view.cursor === undefined,
      String(geometryWanted(state)),
    ],
    ({ results, view }) => {
      clearTimeout(timer);
      const waits = (results.dragging || results.preview) && ++skipped < PICTURES_PER_STEP;
      if (view.cursor !== undefined) ask();
      else if (embedded) return;
      else if (waits) timer = setTimeout(ask, RESTING_MILLISECONDS);
      else ask();
    },
  );
}

/** The problem that a view names. Links from before there were editions name none. @param {State["view"]} view */
export function namedPractice(view) {
  const { kind, seed, edition = 1 } = view.step?.practice ?? {};
  return view.step?.practice ? { kind, seed, edition } : undefined;
}

/** Keeps `results.practice` at the problem that the view names. @param {App} app */
export function followPractice({ store, actions }) {
  const forget = () => actions.setResults({ practice: undefined });
  const channel = createChannel("practice", {
    onAnswer: (practice) => actions.setResults({ practice }),
    onError: forget,
  });
  store.watch(
    ({ view }) => JSON.stringify(namedPractice(view)),
    ({ view }) => {
      const wanted = namedPractice(view);
      channel.cancel();
      forget();
      if (wanted) channel.send(wanted);
    },
  );
}
