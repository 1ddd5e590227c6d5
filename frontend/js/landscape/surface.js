// Fetches the surface when it has to change, and keeps the view still when it doesn't.

import { createChannel } from "../core/channel.js";
import { within } from "../core/geometry.js";
import { sameJson } from "../core/merge.js";
import { matchingFrame } from "./frame.js";

const PIXELS_PER_CELL = 4;
const MOST_CELLS_ACROSS = 180;
const ARROW_PIXELS = 32;
/** Paths only guide the framing, so long ones are sent thinned. */
const NUMBERS_PER_PATH = 4000;
/** A pan or zoom redraws the surface in hand, and asks for a new one once it pauses. */
const GESTURE_MILLISECONDS = 90;

/** @param {number[][]} points */
function thinned(points) {
  const stride = Math.ceil(points.length / Math.max(20, NUMBERS_PER_PATH / points[0].length));
  return points.filter((_, at) => at % stride === 0 || at === points.length - 1);
}

/** The view's axes, if this problem has them. @param {View["axes"]} axes @param {string[]} parameters */
function usableAxes(axes, parameters) {
  if (axes === "principal") return parameters.length > 2 ? axes : undefined;
  return axes?.every((name) => parameters.includes(name)) ? axes : undefined;
}

/** Whether the start, or a minimum that a run reached, is out of sight. @param {State} state */
function missesSomething(state) {
  const frame = matchingFrame(state);
  if (!frame) return true;
  return (state.results.comparison?.runs ?? []).some(({ trajectory, diagnosis }) =>
    (diagnosis.code === "minimum" ? [0, -1] : [0]).some((at) => {
      const [x, y] = frame.toPixel(frame.project(trajectory.params.at(at)));
      return !within([x, frame.kind === "curve" ? frame.box.top : y], frame.box);
    }),
  );
}

/** @param {Frame["box"]} box @param {boolean} curve */
function resolution({ width, height }, curve) {
  if (curve) return { columns: Math.round(width) };
  const cell = Math.max(PIXELS_PER_CELL, Math.max(width, height) / MOST_CELLS_ACROSS);
  return { columns: Math.ceil(width / cell), rows: Math.ceil(height / cell) };
}

/** @param {Store} store @param {Actions} actions */
export function followSurface(store, actions) {
  /** @type {WeakMap<Json, Json[]>} The runs that each request was made for. */
  const runsOf = new WeakMap();
  const channel = createChannel("surfaces", {
    onAnswer: (answer, request) =>
      actions.setResults({
        surface: { ...answer, request, runs: runsOf.get(request) },
        surfaceError: undefined,
      }),
    onError: (error) => actions.setResults({ surface: undefined, surfaceError: error }),
  });
  /** @type {{subject?: string, framing?: string, detail?: string, runs?: Json[], window?: View["window"]}} */
  let last = {};
  let timer = 0;

  /** @param {State} state */
  function update(state) {
    const { comparison, box, surface, dragging, refits } = state.results;
    if (!comparison || !box) return;
    const { runs } = comparison;
    const { parameters, request } = runs[0];
    const { window, arrows } = state.view;
    const curve = parameters.length === 1;
    const axes = usableAxes(state.view.axes, parameters);
    const subject = JSON.stringify([
      request.problem,
      request.problem.kind === "function" || request.seed,
      axes,
    ]);
    const framing = JSON.stringify([subject, box, refits, Boolean(window)]);
    const detail = JSON.stringify([box, window, arrows]);

    // Nothing may move under a finger: a drag keeps the view, and a slice keeps its plane.
    const held = dragging && surface && !last.window && sameJson(surface.parameters, parameters);
    const newRuns = runs !== last.runs && (curve || !held);
    const reframe =
      !window &&
      !held &&
      (framing !== last.framing || (newRuns && (axes === "principal" || missesSomething(state))));
    const stale = subject !== last.subject || detail !== last.detail || (newRuns && parameters.length !== 2);
    if (!reframe && !stale) return;

    const settled = surface && surface.request === sent;
    const view = window ?? (reframe ? undefined : settled ? surface.view : sent?.view);
    const stretched = view && surface?.equal_scale === false;
    sent = {
      problem: request.problem,
      seed: request.seed,
      axes,
      view,
      aspect: curve || stretched ? undefined : Math.min(20, Math.max(0.05, box.width / box.height)),
      ...resolution(box, curve),
      arrows: arrows && !curve ? Math.min(64, Math.round(box.width / ARROW_PIXELS)) : 0,
      paths: runs.map((run) => thinned(run.trajectory.params)),
    };
    runsOf.set(sent, runs);
    const gesture = window && surface && window !== last.window && subject === last.subject;
    last = { subject, detail, window, runs: held ? last.runs : runs, framing: held ? last.framing : framing };
    clearTimeout(timer);
    if (gesture) timer = setTimeout(channel.send, GESTURE_MILLISECONDS, sent);
    else if (!channel.send(sent)) sent = surface?.request;
  }

  /** @type {any} The newest request. */
  let sent;
  store.watch(
    ({ results, view }) => [
      results.comparison,
      results.box,
      results.dragging,
      results.refits,
      view.window,
      view.axes,
      view.arrows,
    ],
    update,
  );
}
