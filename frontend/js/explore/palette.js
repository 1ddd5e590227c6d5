// A hue for each attractor, which it keeps as the map is sharpened, panned or run with another method.

import { h } from "../core/dom.js";
import { formatNumber, formatVector } from "../core/format.js";

/** Blue, amber, teal and pink come first, since colour-blind readers tell them apart too. */
const FIRST_HUES = [248, 68, 172, 350, 298, 118, 32, 212, 274, 145, 324, 92];
const GOLDEN_ANGLE = 137.508;
export const LEVELS = 32;

let problemSeen = "";
/** @type {Map<string, number>} */
const slots = new Map();

/** @param {Json} problem @param {Api["Attractor"][]} attractors @returns {number[]} */
export function huesOf(problem, attractors) {
  const text = JSON.stringify(problem);
  if (text !== problemSeen) slots.clear();
  problemSeen = text;
  return attractors.map(({ params, loss, isolated, copies }) => {
    const key = isolated && copies === 1 ? formatVector(params, 4) : formatNumber(Number(loss.toFixed(9)));
    const slot = slots.get(key) ?? slots.size;
    slots.set(key, slot);
    return FIRST_HUES[slot] ?? Math.round(slot * GOLDEN_ANGLE) % 360;
  });
}

/**
 * Bright where runs arrive soon, and deep where they take long. Muted enough for paths to stand out on.
 * @param {number | undefined} hue Grey without one. @param {number} shade From 0 to 1. @param {boolean} dark
 */
export function tint(hue, shade, dark) {
  const depth = 0.45 * shade + 0.55 * shade ** 4;
  const lightness = dark ? 0.53 - 0.33 * depth : 0.95 - 0.4 * depth;
  const chroma = dark ? 0.085 - 0.045 * depth : 0.032 + 0.11 * depth ** 0.7;
  return `oklch(${lightness} ${hue === undefined ? 0.004 : chroma} ${hue ?? 250})`;
}

/** The hue at full strength, for dots and bars. @param {number | undefined} hue */
export function solid(hue) {
  return hue === undefined ? "var(--ghost)" : `oklch(0.66 0.14 ${hue})`;
}

/** `LEVELS` pixels for each hue, as a canvas stores them. @param {(number | undefined)[]} hues @param {boolean} dark */
export function ramps(hues, dark) {
  const canvas = h("canvas", { width: LEVELS, height: hues.length });
  const context = /** @type {CanvasRenderingContext2D} */ (
    canvas.getContext("2d", { willReadFrequently: true })
  );
  hues.forEach((hue, row) => {
    for (let level = 0; level < LEVELS; level++) {
      context.fillStyle = tint(hue, level / (LEVELS - 1), dark);
      context.fillRect(level, row, 1, 1);
    }
  });
  return new Uint32Array(context.getImageData(0, 0, LEVELS, hues.length).data.buffer);
}
