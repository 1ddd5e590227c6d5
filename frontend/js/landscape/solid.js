// The surface in three dimensions, at its true height, with the paths on it.

import { heightAt } from "../core/geometry.js";
import { t } from "../core/i18n.js";
import { plainText } from "../core/plot.js";
import { pointAt, shownRuns } from "../core/selectors.js";
import { mixed } from "../core/theme.js";
import { axisTitle, ghostsHere, pathPoints } from "./figures.js";

/** In a narrower picture the camera steps back, to leave room for the axes' labels. */
const NARROW_PIXELS = 420;

/** Lifts a path by this share of the height, so that the surface doesn't hide it. */
const CLEARANCE = 0.012;

/** How many times the surface's own height the axis may be, to take in a start that lies above it. */
const TALLEST = 2.5;

/** @param {Json} surface */
function lossRange({ grid: { levels }, runs }) {
  const [low, high] = [levels[0], levels.at(-1)];
  if (!(high > low)) return [low - 1, low + 1];
  const start = low + (1 + 3 * CLEARANCE) * (runs[0].trajectory.loss[0] - low);
  return [
    low,
    runs[0].parameters.length > 2 && start > high ? Math.min(start, low + TALLEST * (high - low)) : high,
  ];
}

/** @param {ShownRun} run @param {number} last The index of the last point to draw. @param {Frame} frame @param {number[]} heights @param {Theme} theme */
function pathTrace({ answer, label, colour }, last, frame, [low, high], theme) {
  const points = pathPoints(answer, frame).slice(0, last + 1);
  const losses = answer.trajectory.loss.slice(0, last + 1);
  // WebGL has single precision, so points far outside are left out, not clipped.
  const near = (/** @type {number} */ value, /** @type {number[]} */ [from, to]) =>
    Math.abs(value - from) < 100 * (to - from) ? value : null;
  return {
    type: "scatter3d",
    mode: "lines+markers",
    name: plainText(label),
    x: points.map(([x]) => near(x, frame.x)),
    y: points.map(([, y]) => near(y, frame.y)),
    z: losses.map((/** @type {number} */ loss) => near(loss + CLEARANCE * (high - low), [low, high])),
    customdata: losses,
    hovertemplate: "%{x:.4~g}, %{y:.4~g}: %{customdata:.4~g}<extra></extra>",
    line: { color: colour, width: 5 * theme.scale },
    marker: {
      color: colour,
      opacity: 1,
      line: { width: 0 },
      size: points.map((_, at) => (at === 0 || at === last ? 13 : 5) * theme.scale),
    },
  };
}

/** A path of more than two parameters leaves the plane. This is its shadow on the surface. @param {ReturnType<typeof pathTrace>} path @param {Json} grid @param {number[]} heights @param {Theme} theme */
function shadowTrace({ type, mode, x, y, line, marker }, grid, [low, high], theme) {
  const share = (/** @type {number | null} */ value, /** @type {number[]} */ ticks) =>
    ((value ?? Number.NaN) - ticks[0]) / (ticks[ticks.length - 1] - ticks[0]);
  const z = x.map(
    (across, at) =>
      heightAt(grid.loss, share(across, grid.x), share(y[at], grid.y)) + CLEARANCE * (high - low),
  );
  const thin = { color: line.color, width: 2.5 * theme.scale };
  const tip = { ...marker, size: x.map((_, at) => (at === x.length - 1 ? 8 * theme.scale : 0)) };
  return { type, mode, x, y, z, meta: "shadow", line: thin, marker: tip, hoverinfo: "skip" };
}

/** @param {Json} grid @param {Theme} theme */
function surfaceTrace(grid, theme) {
  // Bands of colour stand for the contours.
  const bands = grid.levels.length - 1;
  const colorscale = Array.from({ length: bands }, (_, band) => {
    const colour = `rgb(${mixed(theme.deep, theme.middle, (0.88 * band) / bands + (band % 2 ? 0.12 : 0))})`;
    return [
      [band / bands, colour],
      [(band + 1) / bands, colour],
    ];
  }).flat();
  const unlit = { highlight: false };
  return {
    type: "surface",
    x: grid.x,
    y: grid.y,
    z: grid.loss,
    surfacecolor: grid.height,
    cmin: 0,
    cmax: 1,
    colorscale,
    showscale: false,
    opacity: 0.9,
    lighting: { ambient: 0.9, diffuse: 0.18, specular: 0.03, fresnel: 0 },
    contours: { x: unlit, y: unlit, z: unlit },
    hovertemplate: "%{x:.4~g}, %{y:.4~g}: %{z:.4~g}<extra></extra>",
  };
}

/** @param {State} state @param {Json} surface @param {Frame} frame @param {Theme} theme */
export function solidFigure(state, surface, frame, theme) {
  const { grid, view } = surface;
  const heights = lossRange(surface);
  const axis = (/** @type {number[]} */ range, /** @type {string} */ text) => ({
    range: [...range],
    title: { text, font: { color: theme.ink } },
    gridcolor: theme.rule,
    zeroline: false,
    showspikes: false,
    nticks: 6,
    exponentformat: "power",
  });
  const ghosts = ghostsHere(state).map((ghost) =>
    pathTrace(ghost, pointAt(ghost.answer.trajectory, undefined), frame, heights, theme),
  );
  const runs = shownRuns(state).map((run) =>
    pathTrace(run, pointAt(run.answer.trajectory, state.view.cursor), frame, heights, theme),
  );
  const shadows =
    frame.parameters.length > 2 ? runs.map((path) => shadowTrace(path, grid, heights, theme)) : [];
  const away = frame.box.width < NARROW_PIXELS ? 1.2 : 1;
  return {
    data: [surfaceTrace(grid, theme), ...ghosts, ...runs, ...shadows],
    layout: {
      margin: { l: 0, r: 0, t: 0, b: 0 },
      uirevision: "camera",
      scene: {
        xaxis: axis(view.x, axisTitle(surface, 0)),
        yaxis: axis(view.y, axisTitle(surface, 1)),
        zaxis: axis(heights, t("page.loss")),
        aspectmode: "manual",
        aspectratio: { x: 1, y: frame.box.height / frame.box.width, z: 0.6 },
        camera: {
          eye: { x: 0.65 * away, y: -1.5 * away, z: 1.15 * away },
          center: { x: -0.04, y: 0, z: -0.17 },
        },
      },
    },
  };
}
