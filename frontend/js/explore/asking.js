// What the views ask the server, and where the answers are kept: in `results.explore`, by name.

import { methodAlone, requestOf } from "../core/changes.js";
import { createChannel } from "../core/channel.js";
import { mergePatch, sameJson } from "../core/merge.js";
import { isLeavingProblem, landscapeAnswers, selectedDrawn, selectedRun } from "../core/selectors.js";

const ENDPOINTS = /** @type {const} */ ({
  basins: "basins",
  scan: "rate-scans",
  map: "rate-maps",
  race: "races",
  seeds: "seeds",
  penalty: "penalty-paths",
  stationary: "stationary-points",
  convexity: "convexity",
  chord: "chords",
});

/** @typedef {keyof typeof ENDPOINTS} InquiryName */
/**
 * @template Answer
 * @typedef {{answer?: Answer, body?: Json, error?: import("../core/http.js").ApiError, progress?: number, cancelled?: boolean, sharper?: Answer}} Inquiry
 */

const NOTHING = {};

/** @template {InquiryName} Name @param {State} state @param {Name} name @returns {Inquiry<Answers[(typeof ENDPOINTS)[Name]]>} */
export function inquiry(state, name) {
  return state.results.explore?.[name] ?? NOTHING;
}

/** @param {App} app @param {InquiryName} name @param {Inquiry<unknown> | undefined} value */
export function keep({ store, actions }, name, value) {
  actions.setResults({ explore: { ...store.get().results.explore, [name]: value } });
}

/**
 * Keeps `inquiry(state, name)` the answer to `bodyOf(state)`, and empty while that gives nothing.
 * @param {App} app
 * @param {InquiryName} name
 * @param {(state: State) => Json | undefined | false} bodyOf
 * @param {{waits?: (state: State) => unknown}} [options] While `waits`, the answer in hand stays.
 */
export function follow(app, name, bodyOf, { waits = () => false } = {}) {
  const { store } = app;
  /** @type {Json | undefined} */
  let sent;
  const channel = createChannel(ENDPOINTS[name], {
    onAnswer: (answer, body) => keep(app, name, { answer, body }),
    onError: (error) => keep(app, name, { error }),
    onProgress: (progress) => keep(app, name, { ...inquiry(store.get(), name), progress }),
  });
  store.watch(
    (state) => [
      state.results.comparison,
      state.results.frame,
      state.view,
      waits(state),
      isLeavingProblem(state),
      inquiry(state, name).cancelled,
    ],
    (state) => {
      // Work on the last problem would keep the next one's runs waiting.
      if (isLeavingProblem(state)) return channel.cancel();
      const body = bodyOf(state);
      const held = inquiry(state, name);
      const outdated = !body || (held.body && !sameJson(held.body.problem, body.problem));
      if (outdated) channel.cancel();
      if (outdated && held !== NOTHING) keep(app, name, undefined);
      if (!body || waits(state)) return;
      const { cancelled } = inquiry(store.get(), name);
      // Work that was cancelled begins again when something changes.
      if (cancelled && sameJson(body, sent)) return channel.cancel();
      if (cancelled) keep(app, name, { ...held, cancelled: false });
      sent = body;
      channel.send(body);
    },
  );
}

/** Long work would slow down the paths that follow a drag. @param {State} state */
export function isDragging(state) {
  return Boolean(state.results.dragging);
}

/**
 * The selected run, with its problem and start settled and its method and `stop` as the user left them.
 * @param {State} state
 */
export function selectedRequest(state) {
  const run = selectedDrawn(state);
  const asked = (state.results.preview ?? state.results.comparison)?.request;
  if (!run || !asked) return undefined;
  const { problem, seed, start, stop } = run.answer.request;
  // Epochs that the runs share are no default of one run's, so they have to be named.
  return {
    problem,
    seed,
    start,
    stop: stop.max_epochs ? stop : requestOf(asked, run.index).stop,
    method: methodAlone(asked.methods[run.index]),
  };
}

/** Ends the runs as a view ended its own. @param {App} app @param {FilledRequest} request */
export function adoptStop({ store, actions }, { stop }) {
  actions.load({ request: { ...store.get().request, stop: mergePatch({}, stop) } });
}

/** The part of the landscape that is in view, once it shows the runs' problem. @param {State} state */
export function regionInView(state) {
  const { frame, surface } = state.results;
  const request = selectedRun(state)?.answer.request;
  if (!frame || !request || !sameJson(surface?.request.problem, landscapeAnswers(state)[0].request.problem))
    return undefined;
  const region = { problem: request.problem, seed: request.seed, through: frame.plane.origin };
  return frame.axes
    ? { ...region, axes: frame.axes, view: { x: frame.x, y: frame.axes[1] ? frame.y : null } }
    : region;
}

/** A whole number from the view, which a link may have filled with anything. @param {State} state @param {string} name */
export function countInView(state, name) {
  const value = state.view.explore?.[name];
  return Number.isSafeInteger(value) ? /** @type {number} */ (value) : undefined;
}
