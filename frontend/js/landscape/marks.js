// The landscape's own layers: arrows, minima, the dots and ends of paths, tangents and the start.

import { arrowPath, svg } from "../core/dom.js";
import { formatNumber } from "../core/format.js";
import { within } from "../core/geometry.js";
import { t } from "../core/i18n.js";
import {
  drawnRuns,
  isPractising,
  landscapeAnswers,
  pointAt,
  pointsOf,
  selectedDrawn,
  selectedLast,
  selectedRun,
  showsMinima,
  startPoint,
} from "../core/selectors.js";
import { theme } from "../core/theme.js";
import { contourValues } from "./contour-values.js";
import { pathPoints } from "./figures.js";
import { CORNERS, label } from "./labels.js";

/** Dots closer than this would merge into a thick line. */
const DOT_GAP_PIXELS = 6;
const TANGENT_PIXELS = 70;
const MOST_LABELLED_MINIMA = 4;

/** The direction from the first pixel that leads away from the path. @param {Point[]} pixels */
function awayFrom(pixels) {
  const [x, y] = pixels[0];
  const towards = pixels.find((pixel) => Math.hypot(pixel[0] - x, pixel[1] - y) > 15) ?? [x - 1, y + 1];
  return [x - towards[0], y - towards[1]];
}

/** Pixels along the paths, and between their points. @param {RunAnswer[]} runs @param {Frame} frame */
function pixelsAlong(runs, frame) {
  return runs.flatMap(({ trajectory }) => {
    const pixels = pathPoints(trajectory, frame).map(frame.toPixel);
    return pixels.slice(1).flatMap((to, at) => {
      const from = pixels[at];
      const parts = Math.min(50, Math.round(Math.hypot(to[0] - from[0], to[1] - from[1]) / 3));
      return Array.from({ length: parts || 1 }, (_, part) =>
        to.map((end, axis) => end + (from[axis] - end) * (part / (parts || 1))),
      );
    });
  });
}

/** The corner where a label covers the least of these pixels. @param {Point} pixel @param {number[][]} crowd */
function emptiestSide([x, y], crowd) {
  const [gap, width, height] = [7, 85, 16].map((size) => size * theme().scale);
  const counts = CORNERS.map(([right, down]) => {
    const [left, top] = [right > 0 ? x + gap : x - gap - width, down > 0 ? y + gap : y - gap - height];
    const box = { left, top, width, height };
    return crowd.filter((other) => within(other, box)).length;
  });
  return CORNERS[counts.indexOf(Math.min(...counts))];
}

/** @type {Layer} */
const field = {
  select: (state) => state.results.surface,
  draw({ results }, frame) {
    const { x = [], y = [], dx = [], dy = [] } = results.surface?.arrows ?? {};
    const strokes = x.map((_, at) =>
      arrowPath(frame.toPixel([x[at], y[at]]), frame.toPixel([x[at] + dx[at], y[at] + dy[at]]), 5),
    );
    return [strokes.length > 0 && svg("path", { class: "field-arrows", d: strokes.join("") })];
  },
};

/** @type {Layer} */
const values = {
  select: ({ view, results }) => view.contours?.values && [results.surface, results.comparison],
  draw({ view, results: { surface, comparison } }, frame) {
    if (!view.contours?.values || !surface?.grid) return [];
    return contourValues(surface.grid, frame, pixelsAlong(comparison?.runs ?? [], frame));
  },
};

/** @type {Layer} */
const minima = {
  select: (state) => [state.results.surface, landscapeAnswers(state), showsMinima(state)],
  draw(state, frame) {
    const { surface } = state.results;
    const known = (showsMinima(state) && surface?.minima) || [];
    const crowd = known.length ? pixelsAlong(landscapeAnswers(state), frame) : [];
    const arm = 5 * theme().scale;
    return known.flatMap((minimum, rank) => {
      const [x, y] = frame.toPixel([minimum.x, minimum.y ?? minimum.loss]);
      if (!within([x, y], frame.box)) return [];
      const name = t(minimum.source === "closed_form" ? "page.closed_form" : "page.minimum");
      const text = minimum.in_plane ? name : t("page.projected", { name });
      const d = `M${x - arm},${y - arm}l${2 * arm},${2 * arm}m0,${-2 * arm}l${-2 * arm},${2 * arm}`;
      const labelled = rank === 0 || (minimum.in_plane && known.length <= MOST_LABELLED_MINIMA);
      const caption = labelled && label([x, y], emptiestSide([x, y], crowd), text);
      return [svg("path", { class: "minimum", d }), caption];
    });
  },
};

/** @param {Point[]} pixels @param {Frame["box"]} box */
function dotsPath(pixels, box) {
  let d = "";
  let [lastX, lastY] = [Number.POSITIVE_INFINITY, 0];
  for (const [x, y] of pixels) {
    const apart = Math.abs(x - lastX) + Math.abs(y - lastY) >= DOT_GAP_PIXELS;
    if (apart && within([x, y], box)) d += `M${x.toFixed(1)},${y.toFixed(1)}h0`;
    [lastX, lastY] = [x, y];
  }
  return d;
}

/** An arrowhead where a path leaves the frame for the last time. @param {Point[]} pixels @param {Frame["box"]} box */
function exitMarker(pixels, box) {
  const at = pixels.findLastIndex((pixel) => within(pixel, box));
  if (at < 0) return null;
  const [x, y] = pixels[at];
  const angle = Math.atan2(pixels[at + 1][1] - y, pixels[at + 1][0] - x) || 0;
  const [dx, dy] = [Math.cos(angle), Math.sin(angle)];
  const toSide = Math.abs((box.left + (dx > 0 ? box.width : 0) - x) / dx);
  const toTop = Math.abs((box.top + (dy > 0 ? box.height : 0) - y) / dy);
  const reach = Math.min(toSide, toTop) || 0;
  const transform = `translate(${x + reach * dx},${y + reach * dy}) rotate(${(angle * 180) / Math.PI}) scale(${theme().scale})`;
  return svg("path", { class: "exit", d: "M0,0l-14,6v-12z", transform });
}

/** Whether a pixel is far enough from all the others to carry a label. @param {Point} pixel @param {Point[]} taken */
function isClear([x, y], taken) {
  return taken.every((other) => Math.hypot(x - other[0], y - other[1]) > 30);
}

/** @type {Layer} */
const steps = {
  select: (state) => [
    drawnRuns(state),
    selectedDrawn(state),
    state.view.cursor,
    state.results.surface,
    state.results.between,
  ],
  draw(state, frame) {
    const { cursor } = state.view;
    const known = state.results.surface?.minima ?? [];
    const taken = known.map(({ x, y, loss }) => frame.toPixel([x, y ?? loss]));
    return selectedLast(state).map(({ answer, colour }) => {
      const trajectory = pointsOf(state, answer);
      const at = pointAt(trajectory, cursor);
      const pixels = pathPoints(trajectory, frame)
        .slice(0, at + 1)
        .map(frame.toPixel);
      const tip = pixels[at];
      const inside = within(tip, frame.box);
      const labelled = inside && cursor === undefined && isClear(tip, [...taken, pixels[0]]);
      taken.push(tip);
      return svg(
        "g",
        { style: `color:${colour}` },
        svg("path", {
          class: answer.steps_per_epoch > 1 ? "dots fine" : "dots",
          d: dotsPath(pixels, frame.box),
        }),
        inside
          ? svg("circle", { class: "tip", cx: tip[0], cy: tip[1], r: 4.5 * theme().scale })
          : exitMarker(pixels, frame.box),
        labelled && label(tip, awayFrom(pixels.toReversed()), t("page.end")),
      );
    });
  },
};

/** The point of a curve that the selected run is at, and the slope there. @param {State} state @param {Frame} frame */
function touching(state, frame) {
  const { surface, step } = state.results;
  const { cursor } = state.view;
  const run = selectedDrawn(state);
  if (run && "slope" in run.answer) {
    const { trajectory, slope } = run.answer;
    return { point: pathPoints(trajectory, frame)[pointAt(trajectory, cursor ?? 0)], slope };
  }
  // The slopes belong to the runs that the surface was asked for, which may be one answer behind.
  const place = landscapeAnswers(state).indexOf(/** @type {RunAnswer} */ (run?.answer));
  const answer = surface?.runs[place];
  if (!answer) return undefined;
  const at = pointAt(answer.trajectory, cursor ?? 0);
  // Between the recorded points of a long run, the step's own arithmetic has them.
  const exact = step?.answer;
  if (exact && exact.step === cursor && exact.step !== answer.trajectory.step[at])
    return { point: frame.project(exact.point, exact.loss), slope: exact.full_gradient[0] };
  const path = surface.paths[place];
  return { point: [path.x[at], path.loss[at]], slope: path.slope?.[at] };
}

/** @type {Layer} */
const tangent = {
  select: (state) => [selectedDrawn(state), state.view.cursor, state.results.surface, state.results.step],
  draw(state, frame) {
    const touched = frame.kind === "curve" && touching(state, frame);
    if (!touched) return [];
    const { slope } = touched;
    const [x, y] = frame.toPixel(touched.point);
    if (typeof slope !== "number" || !within([x, y], frame.box)) return [];
    const rise = (slope * frame.box.height) / (frame.y[1] - frame.y[0]);
    const angle = Math.atan2(-rise, frame.box.width / (frame.x[1] - frame.x[0]));
    const [dx, dy] = [Math.cos(angle), Math.sin(angle)].map(
      (share) => share * TANGENT_PIXELS * theme().scale,
    );
    const text = label([x, y], [slope, 1], t("page.slope", { slope: formatNumber(slope, 3) }));
    text.classList.add("slope");
    return [svg("line", { class: "tangent", x1: x - dx, y1: y - dy, x2: x + dx, y2: y + dy }), text];
  },
};

/** @param {State} state @param {Frame} frame */
export function startPosition(state, frame) {
  const [start, answer] = [startPoint(state), selectedRun(state)?.answer];
  if (!start || !answer) return null;
  const loss = selectedDrawn(state)?.answer.trajectory.loss[0];
  const asked = frame.project(start, loss);
  // A constraint moves a start that is outside, and the view is made for the path from there.
  const isLost = answer.request.problem.constraint && !within(frame.toPixel(asked), frame.box);
  return isLost && !state.results.dragging ? frame.project(answer.trajectory.params[0], loss) : asked;
}

/** @param {State} state @param {DrawnRun} run */
function isShared({ request }, run) {
  return !request.methods[0].changes && !request.methods[run.index]?.changes;
}

/** @type {Layer} */
const start = {
  select: (state) => [state.request, selectedDrawn(state), state.results.startMoved, isPractising(state)],
  draw(state, frame) {
    const point = startPosition(state, frame);
    const pixel = point && frame.toPixel(point);
    const run = selectedDrawn(state);
    if (!run || !pixel || !within(pixel, frame.box)) return [];
    const ring = svg("circle", { class: "start", cx: pixel[0], cy: pixel[1], r: 6.5 * theme().scale });
    const path = pathPoints((isShared(state, run) ? drawnRuns(state)[0] : run).answer.trajectory, frame).map(
      frame.toPixel,
    );
    const side = frame.kind === "curve" ? [-awayFrom(path)[0], -1] : awayFrom(path);
    const [name, hint] = [
      t("page.start_mark"),
      state.results.startMoved || isPractising(state) ? "" : t("page.start_hint"),
    ];
    return [ring, label(pixel, side, name, svg("tspan", { class: "hint" }, hint && ` ${hint}`))];
  },
};

export const MARKS = [values, field, steps, minima, tangent, start];
