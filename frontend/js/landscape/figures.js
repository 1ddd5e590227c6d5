// The flat landscape is two figures, so that a change of path never recomputes the contours beneath it.

import { formatName } from "../core/format.js";
import { within } from "../core/geometry.js";
import { t } from "../core/i18n.js";
import {
  drawnRuns,
  hasEscaped,
  isHere,
  isOnLandscape,
  pointAt,
  pointsOf,
  selectedDrawn,
  selectedLast,
  shownGhosts,
} from "../core/selectors.js";
import { faded } from "../core/theme.js";
import { margins, matchingFrame } from "./frame.js";

/** @param {Surface} surface @param {number} axis */
export function axisTitle({ plane, request: { problem } }, axis) {
  const label = formatName(plane.labels[axis]);
  // A linear model's parameter is named after its column, but the axis isn't that column. Softmax adds [class].
  const name = plane.labels[axis];
  if (
    problem.features?.some(
      (/** @type {string} */ feature) => name === feature || name.startsWith(`${feature}[`),
    )
  ) {
    return t(problem.scaling === "none" ? "page.weight_of" : "page.weight_of_scaled", { name: label });
  }
  return label;
}

/** @param {string} title */
function isSymbol(title) {
  return /^[a-zα-ω].{0,2}$/i.test(title);
}

/** @param {Api["Grid"]} grid @param {Theme} theme @param {boolean} filled */
function contourTrace(grid, theme, filled) {
  const size = 1 / (grid.levels.length - 1);
  return {
    type: "contour",
    x: grid.x,
    y: grid.y,
    z: grid.height,
    autocontour: false,
    contours: { start: size, end: 1 - size / 2, size, coloring: filled ? "fill" : "none" },
    showscale: false,
    ...theme.contours,
  };
}

/** @param {Api["Curve"]} curve @param {Theme} theme */
function curveTrace(curve, theme) {
  return {
    x: curve.x,
    y: curve.loss,
    mode: "lines",
    line: { color: theme.contour, width: 2.5 * theme.scale },
  };
}

/** @param {Surface} surface @param {Frame} frame @param {Json[] | undefined} underlay A mode's own traces. @param {Theme} theme */
export function groundFigure(surface, frame, underlay, theme) {
  const { grid, curve } = surface;
  const axis = (/** @type {number[]} */ range, /** @type {string} */ text) => ({
    range: [...range],
    title: {
      text,
      font: { size: 13 * theme.scale, color: theme.ink, style: isSymbol(text) ? "italic" : null },
    },
    showgrid: Boolean(curve) && !underlay,
    showline: true,
    mirror: true,
    ticks: "outside",
  });
  return {
    data: [
      ...(underlay ?? []),
      ...(grid ? [contourTrace(grid, theme, !underlay)] : []),
      ...(curve ? [curveTrace(curve, theme)] : []),
    ],
    layout: {
      margin: margins(theme.scale),
      xaxis: axis(frame.x, axisTitle(surface, 0)),
      yaxis: axis(frame.y, grid ? axisTitle(surface, 1) : t("page.loss")),
    },
  };
}

/** A run's points in the picture's units. @param {ReturnType<typeof pointsOf>} trajectory @param {Frame} frame @returns {Point[]} */
export function pathPoints({ params, loss, places }, frame) {
  if (places) return places.map(([x, y], at) => [x ?? Number.NaN, y ?? loss[at] ?? Number.NaN]);
  return params.map((point, at) => frame.project(point, loss[at]));
}

/**
 * The index of the last point worth drawing. A divergence ends where it leaves the frame for good: its later
 * swings would only paint stripes across the picture.
 * @param {DrawnAnswer} answer @param {Point[]} points @param {Frame} frame
 */
function lastDrawn(answer, points, frame) {
  const lastInside = points.findLastIndex((point) => within(frame.toPixel(point), frame.box));
  return Math.min(points.length - 1, hasEscaped(answer) && lastInside >= 0 ? lastInside + 1 : points.length);
}

/** The ghosts that ran on the problem now shown. @param {State} state */
export function ghostsHere(state) {
  return shownGhosts(state).filter((ghost) => isHere(state, ghost));
}

/** @param {Point[]} points @param {string} name @param {Json} line @param {string} role */
function lineTrace(points, name, line, role) {
  const [x, y] = [points.map((point) => point[0]), points.map((point) => point[1])];
  return { x, y, name, mode: "lines", line, meta: role };
}

/** What the paths depend on, flat or in three dimensions. @param {State} state */
export function pathInputs(state) {
  const { view, results } = state;
  return [
    matchingFrame(state),
    drawnRuns(state),
    shownGhosts(state),
    view.cursor,
    view.selected,
    results.between,
  ];
}

/** @param {State} state @param {Frame} frame @param {Theme} theme */
export function pathsFigure(state, frame, theme) {
  const { cursor } = state.view;
  const thin = (frame.kind === "curve" ? 1.1 : 1.5) * theme.scale;
  const ghosts = ghostsHere(state).map(({ answer, label, colour }) =>
    lineTrace(
      pathPoints(answer.trajectory, frame),
      label,
      { color: faded(colour, 0.7), width: thin },
      "ghost",
    ),
  );
  const runs = selectedLast(state).flatMap((run) => {
    const { answer, label, colour } = run;
    // A noisy path is a tangle at its end, which a finer line leaves open.
    const width = (run === selectedDrawn(state) ? 1.7 : 1) * (answer.steps_per_epoch > 1 ? 0.85 : 1) * thin;
    const trajectory = pointsOf(state, answer);
    const all = pathPoints(trajectory, frame);
    const points = all.slice(0, lastDrawn(answer, all, frame) + 1);
    const at = pointAt(trajectory, cursor);
    const dash = isOnLandscape(state, run) ? undefined : "6px,4px";
    const line = lineTrace(points.slice(0, at + 1), label, { color: colour, width, dash }, "path");
    const travelled = { ...line, legendrank: run.index };
    if (cursor === undefined) return [travelled];
    return [lineTrace(points.slice(at), label, { color: faded(colour, 0.22), width }, "ahead"), travelled];
  });
  return {
    data: [...ghosts, ...runs],
    layout: {
      margin: margins(theme.scale),
      xaxis: { range: [...frame.x], visible: false },
      yaxis: { range: [...frame.y], visible: false },
    },
  };
}
