// Fetches the surface when it has to change, and keeps the view still when it doesn't.

import { createChannel } from "../core/channel.js";
import { within } from "../core/geometry.js";
import { sameJson } from "../core/merge.js";
import { landscapeAnswers } from "../core/selectors.js";
import { matchingFrame } from "./frame.js";
import { unpacked } from "./unpacking.js";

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
  return landscapeAnswers(state).some(({ trajectory, diagnosis }) =>
    (diagnosis.code === "minimum" ? [0, -1] : [0]).some((at) => {
      const [x, y] = frame.toPixel(frame.project(trajectory.params.at(at) ?? []));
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

/** What the surface is of. A function's doesn't depend on the seed. @param {RunAnswer} answer @param {View} view */
function subjectOf({ parameters, request: { problem, seed } }, view) {
  return {
    problem,
    seed: problem.kind === "function" ? undefined : seed,
    axes: usableAxes(view.axes, parameters),
  };
}

/** The same for all values of the constants, the L1 penalty and the constraint's size, whose effect shows best in a view that stays. @param {RunAnswer} answer @param {View} view */
function familyOf(answer, view) {
  const subject = subjectOf(answer, view);
  return {
    ...subject,
    problem: {
      ...subject.problem,
      constants: answer.parameters,
      l1: 0,
      constraint: subject.problem.constraint?.name,
    },
  };
}

/**
 * @param {View} view
 * @param {Frame["box"]} box
 * @param {RunAnswer[]} runs
 * @param {View["window"]} window Left out, the server frames the picture.
 */
function surfaceRequest(view, box, runs, window) {
  const curve = runs[0].parameters.length === 1;
  return {
    ...subjectOf(runs[0], view),
    view: window && { x: window.x, y: window.y },
    aspect: curve || window?.stretched ? undefined : Math.min(20, Math.max(0.05, box.width / box.height)),
    ...resolution(box, curve),
    arrows: view.arrows && !curve ? Math.min(64, Math.round(box.width / ARROW_PIXELS)) : 0,
    paths: runs.map((run) => thinned(run.trajectory.params)),
    packed: true,
  };
}

/** @param {Store} store @param {Actions} actions */
export function followSurface(store, actions) {
  /** @type {WeakMap<Json, Pick<Surface, "runs" | "window">>} What each request was made for. */
  const occasions = new WeakMap();
  /** @type {{subject?: string, framing?: string, detail?: string, runs?: RunAnswer[], window?: View["window"]}} */
  let last = {};
  /** @type {Json | undefined} */
  let newest;
  let timer = 0;
  let lastMoved = Number.NEGATIVE_INFINITY;

  const channel = createChannel("surfaces", {
    onAnswer(answer, request) {
      const grid = answer.packed_grid && unpacked(answer.packed_grid);
      // Only the server's own framing says that the scales are unequal, and a zoom doesn't make them equal.
      const kept = grid && !request.aspect && store.get().results.surface?.notes;
      const { runs = [], window } = occasions.get(request) ?? {};
      const surface = { ...answer, grid, runs, window, request, notes: kept || answer.notes };
      actions.setResults({ surface, surfaceError: undefined });
    },
    onError: (error) => actions.setResults({ surface: undefined, surfaceError: error }),
  });

  /** @param {Json} request */
  function send(request) {
    if (channel.send(request)) newest = request;
  }

  /** The window on show. None while the server's framing is still on its way. @param {Surface | undefined} surface */
  function presentWindow(surface) {
    const framed = surface && (newest?.view || surface.request === newest);
    return framed ? { ...surface.view, stretched: !surface.equal_scale } : undefined;
  }

  /** @param {State} state */
  function update(state) {
    const { comparison, box, surface, dragging, refits } = state.results;
    if (!comparison || !box) return;
    const runs = landscapeAnswers(state);
    const { parameters } = runs[0];
    const { window, arrows, axes } = state.view;
    const subject = JSON.stringify(subjectOf(runs[0], state.view));
    const framing = JSON.stringify([familyOf(runs[0], state.view), box, refits, Boolean(window)]);
    const detail = JSON.stringify([subject, box, window, arrows]);

    // Nothing may move under a finger: a drag keeps the view, and a slice keeps its plane.
    const held = dragging && sameJson(surface?.parameters, parameters);
    const newRuns = runs !== last.runs && (parameters.length === 1 || !held);
    const outgrown = () => newRuns && (axes === "principal" || missesSomething(state));
    const reframe = !window && !held && (framing !== last.framing || outgrown());
    // A curve's tangents and a slice's plane depend on the runs. The whole plane of two parameters doesn't.
    if (!reframe && detail === last.detail && !(newRuns && parameters.length !== 2)) return;

    const request = surfaceRequest(
      state.view,
      box,
      runs,
      window ?? (reframe ? undefined : presentWindow(surface)),
    );
    const moved = window && surface && window !== last.window && subject === last.subject;
    occasions.set(request, { runs, window });
    last = held ? { ...last, subject, detail, window } : { subject, detail, window, runs, framing };
    clearTimeout(timer);
    const gesture = moved && (dragging || performance.now() - lastMoved < GESTURE_MILLISECONDS);
    if (moved) lastMoved = performance.now();
    if (gesture) timer = setTimeout(send, GESTURE_MILLISECONDS, request);
    else send(request);
  }

  store.watch((state) => {
    const { results, view } = state;
    return [
      landscapeAnswers(state),
      results.box,
      results.dragging,
      results.refits,
      view.window,
      view.axes,
      view.arrows,
    ];
  }, update);
}
