// The loss of each contour, written along it where there is room.

import { textWidth } from "../core/axes.js";
import { svg } from "../core/dom.js";
import { formatNumber } from "../core/format.js";
import { within } from "../core/geometry.js";
import { theme } from "../core/theme.js";

const TYPE_SIZE = 9.5;
const CELLS_BETWEEN_LOOKS = 3;
/** A label keeps this far from the paths, in pixels. */
const PATH_GAP = 12;

/** @typedef {{level: number, pixel: Point, angle: number, spacing: number}} Spot On a contour. `spacing` is the pixels to the next. */

/** Where the contours cross some of the grid's rows and columns. @param {Api["Grid"]} grid @param {Frame} frame @returns {Spot[]} */
function crossings({ x, y, height, levels }, frame) {
  const bands = levels.length - 1;
  const band = (/** @type {number} */ row, /** @type {number} */ column) =>
    bands * (height[row][column] ?? Number.NaN);
  const [origin, next] = [0, 1].map((at) => frame.toPixel([x[at], y[at]]));
  const cell = [next[0] - origin[0], next[1] - origin[1]];
  const spots = [];
  for (let row = 1; row < y.length - 1; row++) {
    for (let column = 1; column < x.length - 1; column++) {
      const here = band(row, column);
      const across = (band(row, column + 1) - band(row, column - 1)) / (2 * cell[0]);
      const down = (band(row + 1, column) - band(row - 1, column)) / (2 * cell[1]);
      for (const [right, up] of [
        [1, 0],
        [0, 1],
      ]) {
        const there = band(row + up, column + right);
        const level = Math.floor(Math.max(here, there));
        const crosses = level > Math.min(here, there) && level < bands && Number.isFinite(across + down);
        if (!crosses || (right ? row : column) % CELLS_BETWEEN_LOOKS) continue;
        const share = (level - here) / (there - here);
        /** @type {Point} */
        const pixel = [
          origin[0] + (column + share * right) * cell[0],
          origin[1] + (row + share * up) * cell[1],
        ];
        spots.push({
          level,
          pixel,
          angle: Math.atan(-across / down) || 0,
          spacing: 1 / Math.hypot(across, down),
        });
      }
    }
  }
  return spots;
}

/** To three digits, or as many as keep each value within a tenth of the way to the next. @param {number[]} levels */
function valuesOf(levels) {
  return levels.map((level, at) => {
    const gap = Math.abs(level - levels[at - 1]) || Number.POSITIVE_INFINITY;
    const digits = Math.ceil(Math.log10(Math.abs(level) / gap)) + 2;
    return formatNumber(level, Math.min(12, Math.max(3, digits || 0)));
  });
}

/** @param {Api["Grid"]} grid @param {Frame} frame @param {number[][]} crowd The pixels of the paths. */
export function contourValues(grid, frame, crowd) {
  const { scale } = theme();
  const texts = valuesOf(grid.levels);
  const halves = texts.map((text) => textWidth(text, TYPE_SIZE, theme()) / 2 + 3 * scale);
  const square = (/** @type {number[]} */ pixel) =>
    String(pixel.map((part) => Math.round(part / (PATH_GAP * scale))));
  const crowded = new Set(crowd.map(square));
  // Contours that lie far apart and level are the easiest to read.
  const ease = (/** @type {Spot} */ { spacing, angle }) =>
    Math.min(spacing, 30 * scale) * (1 + Math.cos(angle));
  /** @type {Spot[]} */
  const chosen = [];
  for (const spot of crossings(grid, frame).sort((a, b) => ease(b) - ease(a))) {
    const { level, pixel, spacing } = spot;
    if (spacing < 0.6 * TYPE_SIZE * scale || chosen.some((other) => other.level === level)) continue;
    const around = [-1, 0, 1].flatMap((across) =>
      [-1, 0, 1].map((down) => [pixel[0] + across * halves[level], pixel[1] + down * halves[level]]),
    );
    const isApart = (/** @type {Spot} */ other) =>
      Math.hypot(pixel[0] - other.pixel[0], pixel[1] - other.pixel[1]) > halves[level] + halves[other.level];
    if (
      around.every((near) => within(near, frame.box) && !crowded.has(square(near))) &&
      chosen.every(isApart)
    )
      chosen.push(spot);
  }
  return chosen.map(({ level, pixel: [x, y], angle }) => {
    const transform = `rotate(${(angle * 180) / Math.PI},${x},${y})`;
    const place = { x, y: y + 0.35 * TYPE_SIZE * scale, transform, "text-anchor": "middle" };
    return svg("text", { class: "label contour-value", ...place }, texts[level]);
  });
}
