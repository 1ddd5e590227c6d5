// Where things are drawn: parameters ↔ the picture's units ↔ pixels.

import { geometryIn } from "../core/axes.js";
import { sameJson } from "../core/merge.js";
import { selectedRun } from "../core/selectors.js";

/** @param {number} scale The theme's. */
export function margins(scale) {
  return { l: Math.round(72 * scale), r: 4, t: 4, b: Math.round(34 * scale) };
}

/** @param {Api["Plane"]} plane @param {Values} params @returns {number[]} */
export function coordinatesIn({ origin, directions }, params) {
  return directions.map((direction) =>
    direction.reduce(
      (sum, share, at) => (share ? sum + share * ((params[at] ?? Number.NaN) - origin[at]) : sum),
      0,
    ),
  );
}

/** A pan or zoom is shown at once, ahead of the surface that it asked for. @param {Surface} surface @param {View["window"]} window */
function ranges(surface, window) {
  const view = window && !sameJson(window, surface.window) ? window : surface.view;
  return { x: view.x, y: surface.curve?.loss_range ?? view.y ?? surface.view.y ?? [0, 1] };
}

/** @param {Surface} surface @param {View["window"]} window @param {Frame["box"]} box @returns {Frame} */
export function createFrame(surface, window, box) {
  const { plane, parameters } = surface;
  const { x, y } = ranges(surface, window);
  const { directions } = plane;
  const { toPixel, toData } = geometryIn(box, { range: x }, { range: y });
  return {
    kind: surface.curve ? "curve" : "plane",
    plane,
    parameters,
    stretched: !surface.equal_scale,
    axes: plane.kind === "principal" ? null : directions.map((direction) => parameters[direction.indexOf(1)]),
    x,
    y,
    box,
    toPixel,
    toData,
    project(params, loss) {
      const [first, second = loss ?? y[0]] = coordinatesIn(plane, params);
      return [first, second];
    },
    lift(point, base = plane.origin) {
      const now = coordinatesIn(plane, base);
      // Taking the old part off first leaves an axis's own parameter exactly the number given.
      return base.map((value, at) =>
        directions.reduce(
          (sum, direction, axis) => sum - now[axis] * direction[at] + point[axis] * direction[at],
          value,
        ),
      );
    },
  };
}

/** What a preview must hold for this frame. On a curve, the height is the loss. @param {Frame} frame */
export function drawnIn({ kind, plane, x, y, box }) {
  const offsets = coordinatesIn(plane, Array(plane.origin.length).fill(0));
  const axes = plane.directions.map((direction, axis) => {
    const [low, high] = axis ? y : x;
    return { direction, offset: offsets[axis], low, high, pixels: axis ? box.height : box.width };
  });
  return { axes, pixels: kind === "curve" ? box.height : 0 };
}

/** The frame, unless the runs have moved on to other parameters than its surface has. @param {State} state */
export function matchingFrame(state) {
  const { frame } = state.results;
  return frame && sameJson(frame.parameters, selectedRun(state)?.answer.parameters) ? frame : undefined;
}
