// The flat landscape is two figures, so that a change of path never recomputes the contours beneath it.

import { formatName } from "../core/format.js";
import { t } from "../core/i18n.js";
import { sameJson } from "../core/merge.js";
import { plainText } from "../core/plot.js";
import { pointAt, shownGhosts, shownRuns } from "../core/selectors.js";
import { faded } from "../core/theme.js";
import { margins } from "./frame.js";

/** @param {Theme} theme */
export function groundColours({ low, middle, high }) {
  return [
    [0, low],
    [0.45, middle],
    [1, high],
  ];
}

/** @param {Json} plane @param {number} axis */
export function axisTitle(plane, axis) {
  const label = plainText(formatName(plane.labels[axis]));
  return plane.labels[axis].length <= 3 ? `<i>${label}</i>` : label;
}

/** @param {Json} grid @param {Theme} theme @param {boolean} filled */
function contourTrace(grid, theme, filled) {
  const size = 1 / (grid.levels.length - 1);
  const line = { color: faded(theme.contour, 0.6), width: 0.7 * theme.scale, smoothing: 0.8 };
  return {
    type: "contour",
    x: grid.x,
    y: grid.y,
    z: grid.height,
    autocontour: false,
    contours: { start: size, end: 1 - size / 2, size, coloring: filled ? "fill" : "none" },
    colorscale: groundColours(theme),
    showscale: false,
    line,
  };
}

/** @param {Json} curve @param {Theme} theme */
function curveTrace(curve, theme) {
  return {
    x: curve.x,
    y: curve.loss,
    mode: "lines",
    line: { color: theme.contour, width: 2.5 * theme.scale },
  };
}

/** @param {Json} surface @param {Frame} frame @param {Json[] | undefined} underlay A mode's own traces. @param {Theme} theme */
export function groundFigure(surface, frame, underlay, theme) {
  const { grid, curve, plane } = surface;
  const axis = (/** @type {Point} */ range, /** @type {string} */ text) => ({
    range: [...range],
    title: { text, font: { size: 13 * theme.scale, color: theme.ink } },
    showgrid: Boolean(curve),
    scaleanchor: false, // An image trace would otherwise take over the ranges.
    showline: true,
    mirror: true,
    ticks: "outside",
    ticklen: 3,
    tickcolor: theme.rule,
  });
  return {
    data: [...(underlay ?? []), grid ? contourTrace(grid, theme, !underlay) : curveTrace(curve, theme)],
    layout: {
      margin: { ...margins(theme.scale), autoexpand: false },
      xaxis: axis(frame.x, axisTitle(plane, 0)),
      yaxis: axis(frame.y, grid ? axisTitle(plane, 1) : t("page.loss")),
    },
  };
}

/** A run's points in the picture's units. @param {Json} answer @param {Frame} frame @returns {Point[]} */
export function pathPoints({ trajectory }, frame) {
  return trajectory.params.map((/** @type {number[]} */ params, /** @type {number} */ at) =>
    frame.project(params, trajectory.loss[at]),
  );
}

/** The ghosts that ran on the problem now shown. @param {State} state */
export function ghostsHere(state) {
  const problem = state.results.comparison?.runs[0].request.problem;
  return shownGhosts(state).filter((ghost) => sameJson(ghost.answer.request.problem, problem));
}

/** @param {Point[]} points @param {string} name @param {Json} line @param {string} role */
function lineTrace(points, name, line, role) {
  const [x, y] = [points.map((point) => point[0]), points.map((point) => point[1])];
  return { x, y, name: plainText(name), mode: "lines", line, meta: role };
}

/** @param {State} state @param {Frame} frame @param {Theme} theme */
export function pathsFigure(state, frame, theme) {
  const { cursor } = state.view;
  const width = (frame.kind === "curve" ? 1.25 : 1.75) * theme.scale;
  const ghosts = ghostsHere(state).map(({ answer, label, colour }) =>
    lineTrace(pathPoints(answer, frame), label, { color: faded(colour, 0.7), width: 0.8 * width }, "ghost"),
  );
  const runs = shownRuns(state).flatMap(({ answer, label, colour }) => {
    const points = pathPoints(answer, frame);
    const at = pointAt(answer.trajectory, cursor);
    const travelled = lineTrace(points.slice(0, at + 1), label, { color: colour, width }, "path");
    if (cursor === undefined) return [travelled];
    return [lineTrace(points.slice(at), label, { color: faded(colour, 0.22), width }, "ahead"), travelled];
  });
  return {
    data: [...ghosts, ...runs],
    layout: {
      margin: { ...margins(theme.scale), autoexpand: false },
      xaxis: { range: [...frame.x], visible: false },
      yaxis: { range: [...frame.y], visible: false },
    },
  };
}
