// Where things are drawn: parameters ↔ the picture's units ↔ pixels.

import { sameJson } from "../core/merge.js";

/** @param {number} scale The theme's. */
export function margins(scale) {
  return { l: Math.round(52 * scale), r: 4, t: 4, b: Math.round(34 * scale) };
}

/** @param {Json} plane @param {number[]} params @returns {number[]} */
export function coordinatesIn({ origin, directions }, params) {
  return directions.map((/** @type {number[]} */ direction) =>
    direction.reduce((sum, share, at) => (share ? sum + share * (params[at] - origin[at]) : sum), 0),
  );
}

/** A pan or zoom is shown at once, ahead of the surface that it asked for. @param {Json} surface @param {View["window"]} window */
function ranges(surface, window) {
  const view = window && !sameJson(window, surface.window) ? window : surface.view;
  return { x: view.x, y: surface.curve?.loss_range ?? view.y ?? surface.view.y };
}

/** @param {Json} surface @param {View["window"]} window @param {Frame["box"]} box @returns {Frame} */
export function createFrame(surface, window, box) {
  const { plane, parameters } = surface;
  const { x, y } = ranges(surface, window);
  /** @type {number[][]} */
  const directions = plane.directions;
  return {
    kind: surface.curve ? "curve" : "plane",
    plane,
    parameters,
    stretched: !surface.equal_scale,
    axes: plane.kind === "principal" ? null : directions.map((direction) => parameters[direction.indexOf(1)]),
    x,
    y,
    box,
    toPixel: (point) => [
      box.left + ((point[0] - x[0]) / (x[1] - x[0])) * box.width,
      box.top + ((y[1] - point[1]) / (y[1] - y[0])) * box.height,
    ],
    toData: (pixel) => [
      x[0] + ((pixel[0] - box.left) / box.width) * (x[1] - x[0]),
      y[1] - ((pixel[1] - box.top) / box.height) * (y[1] - y[0]),
    ],
    project(params, loss = y[0]) {
      const [first, second = loss] = coordinatesIn(plane, params);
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

/** The frame, unless the runs have moved on to other parameters than its surface has. @param {State} state */
export function matchingFrame({ results: { frame, comparison } }) {
  return frame && sameJson(frame.parameters, comparison?.runs[0].parameters) ? frame : undefined;
}
