// The path under review, and the requests that follow it. A link carries the text, unless it is long.

import { createChannel } from "../core/channel.js";
import { sameJson } from "../core/merge.js";
import { selectedRun } from "../core/selectors.js";
import { derived } from "../core/store.js";

export const REVIEW = "review";
const LONGEST_IN_LINK = 50_000;

/** @param {State} state @returns {string} */
export function pathText({ view, results }) {
  const linked = view.review?.path;
  return typeof linked === "string" ? linked : (results.longPath ?? "");
}

/** A path that the user gives brings the selected run to its start. @param {App} app @param {string} text */
export function setPath({ actions }, text) {
  const isLong = text.length > LONGEST_IN_LINK;
  actions.setResults({ longPath: isLong ? text : undefined, unalignedPath: text });
  actions.patchView({ review: text && !isLong ? { path: text } : null });
}

/** The runs get back the length that they had before the path, unless it has been set since. @param {App} app */
export function clearPath(app) {
  const { request, results } = app.store.get();
  const { before, aligned } = results.reviewStop ?? {};
  setPath(app, "");
  app.actions.setResults({ reviewStop: undefined });
  if (aligned && request.stop === aligned) app.actions.load({ request: { ...request, stop: before } });
}

/** @type {(state: State) => Json | undefined} The body of POST /reviews. */
const reviewRequest = derived(
  (state) => [state.view.drawer === REVIEW, selectedRun(state)?.answer, pathText(state)],
  (state) => {
    const run = selectedRun(state);
    if (state.view.drawer !== REVIEW || !run || !pathText(state).trim()) return undefined;
    const { start: _start, method, ...shared } = run.answer.request;
    // Unless the user chose how rows are drawn, the review finds out.
    const { sampling } = state.results.comparison?.request.methods[run.index] ?? {};
    return { ...shared, method: { ...method, sampling }, path: pathText(state) };
  },
);

/** The last answer, while it is about the problem on show. @param {State} state */
export function currentReview(state) {
  const answer = reviewRequest(state) && state.results.review?.answer;
  return answer && sameJson(answer.request.problem, selectedRun(state)?.answer.request.problem)
    ? answer
    : undefined;
}

/** @param {State} state */
export function isReviewBehind(state) {
  return Boolean(reviewRequest(state)) && !sameJson(reviewRequest(state), state.results.review?.request);
}

/** Whether the selected run is the one that the path was held to. @param {State} state */
export function isAligned(state) {
  const [right, shown] = [currentReview(state)?.request, selectedRun(state)?.answer.request];
  return sameJson([right?.start, right?.method.sampling], [shown?.start, shown?.method.sampling]);
}

/** Gives the selected run the path's start, order of rows and length. @param {App} app */
export function align({ store, actions }) {
  const [review, run] = [currentReview(store.get()), selectedRun(store.get())];
  if (!review || !run) return;
  const { start, method } = review.request;
  // A schedule may be laid out over the run's length, so that length is only ever raised.
  const kept =
    method.schedule.name === "constant" ? 0 : (run.answer.request.stop.max_steps ?? run.answer.steps);
  const { request, results } = store.get();
  const earlier = results.reviewStop;
  const before = earlier && earlier.aligned === request.stop ? earlier.before : request.stop;
  actions.setStart(start ?? null);
  actions.patchRequest({ stop: null });
  actions.patchRequest({ stop: { max_steps: Math.max(kept, review.steps) } });
  actions.setResults({ reviewStop: { before, aligned: store.get().request.stop } });
  if (method.variant !== "batch") actions.patchMethod(run.index, { sampling: method.sampling });
  actions.setCursor(null);
}

/** The step whose arithmetic is shown: the cursor's, or else the first that differs. @param {State} state */
function reviewedStep(state) {
  const review = currentReview(state);
  const step = review && (state.view.cursor ?? review.first_difference);
  return review && typeof step === "number" ? Math.min(step, review.steps - 1) : undefined;
}

/** Keeps `results.review` and `results.reviewedStep` up to date. @param {App} app */
export function followReview(app) {
  const { store, actions } = app;
  const reviews = createChannel("reviews", {
    onAnswer(answer, request) {
      actions.setResults({ review: { request, answer } });
      if (store.get().results.unalignedPath !== request.path) return;
      actions.setResults({ unalignedPath: undefined });
      align(app);
    },
    onError: (error, request) => actions.setResults({ review: { request, error } }),
  });
  const steps = createChannel("steps", {
    onAnswer: (answer) => actions.setResults({ reviewedStep: answer }),
    onError: () => actions.setResults({ reviewedStep: undefined }),
  });
  store.watch(reviewRequest, (state) => {
    const request = reviewRequest(state);
    if (request) return void reviews.send(request);
    reviews.cancel();
    if (state.results.review) actions.setResults({ review: undefined });
  });
  store.watch(
    (state) => [currentReview(state), reviewedStep(state)],
    (state) => {
      const step = reviewedStep(state);
      if (step !== undefined) return void steps.send({ ...currentReview(state)?.request, step });
      steps.cancel();
      if (state.results.reviewedStep) actions.setResults({ reviewedStep: undefined });
    },
  );
}
