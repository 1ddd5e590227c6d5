// The marks for each kind of stationary point, which differ in shape as well as in colour.

import { textWidth } from "../core/axes.js";
import { svg } from "../core/dom.js";
import { theme } from "../core/theme.js";

/** @type {Record<string, string>} */
const SHAPES = {
  minimum: "M-6,-3.5H6L0,6.9Z",
  maximum: "M-6,3.5H6L0,-6.9Z",
  saddle: "M0,-6L6,0L0,6L-6,0Z",
  degenerate: "M-4.4,-4.4H4.4V4.4H-4.4Z",
};

/** @param {string} kind @param {number[]} pixel @param {number} [size] @param {string} [colour] */
function glyph(kind, [x, y], size = 1, colour = undefined) {
  return svg("path", {
    class: `glyph ${kind}-glyph`,
    d: SHAPES[kind],
    transform: `translate(${x},${y}) scale(${size * theme().scale})`,
    style: colour && `fill:${colour}`,
  });
}

/** A mark on the landscape. @param {string} kind @param {number[]} pixel @param {number} size @param {string} [colour] */
export function pin(kind, pixel, size, colour) {
  const badge = { class: "badge", cx: pixel[0], cy: pixel[1], r: 8.5 * size * theme().scale };
  return svg("g", {}, size >= 1 && svg("circle", badge), glyph(kind, pixel, size, colour));
}

/** The mark within a line of text. @param {string} kind @param {string} [colour] */
export function inlineGlyph(kind, colour) {
  const mark = glyph(kind, [0, 0], 1 / theme().scale, colour);
  return svg("svg", { class: "icon", viewBox: "-8 -8 16 16", "aria-hidden": "true" }, mark);
}

/** Round dots, as one path. @param {number[][]} pixels @param {Json} attributes */
export function dots(pixels, attributes) {
  return svg("path", {
    d: pixels.map(([x, y]) => `M${x.toFixed(1)},${y.toFixed(1)}h0`).join(""),
    ...attributes,
  });
}

/** @param {number[]} pixel @param {Frame} frame */
export function isInSight([x, y], { box }) {
  return x >= box.left && x <= box.left + box.width && y >= box.top && y <= box.top + box.height;
}

/** @param {Frame} frame @param {number[]} params @param {number | null} [loss] */
export function pixelOf(frame, params, loss) {
  return frame.toPixel(frame.project(params, loss));
}

/** Text centred above a pixel, and kept within the frame. @param {number[]} pixel @param {string} text @param {Frame} frame */
export function caption([x, y], text, { box }) {
  const { scale } = theme();
  const half = textWidth(text, 12.2, theme()) / 2;
  const place = {
    x: Math.min(box.left + box.width - half, Math.max(box.left + half, x)),
    y: y - box.top < 25 * scale ? y + 20 * scale : y - 13 * scale,
  };
  return svg("text", { class: "label explore-label", "text-anchor": "middle", ...place }, text);
}

/**
 * Marks attractors in their hues, and labels the largest with their shares, as far as there is room.
 * @param {Api["Attractor"][]} attractors @param {(index: number) => string} colourOf @param {Frame} frame
 * @param {(attractor: Api["Attractor"]) => string} describe
 */
export function attractorMarks(attractors, colourOf, frame, describe) {
  const crowded = attractors.length > 16;
  /** @type {Point[]} */
  const labelled = [];
  return [...attractors.entries()]
    .sort(([, one], [, other]) => other.share - one.share)
    .flatMap(([index, attractor]) => {
      const pixel = pixelOf(frame, attractor.params, attractor.loss);
      if (!isInSight(pixel, frame)) return [];
      const clear = labelled.every(([x, y]) => Math.abs(x - pixel[0]) > 70 || Math.abs(y - pixel[1]) > 18);
      const label =
        clear && attractor.share >= (crowded ? 0.03 : 0) && caption(pixel, describe(attractor), frame);
      if (label) labelled.push(pixel);
      return [pin(attractor.kind, pixel, crowded ? 0.55 : 1, colourOf(index)), label];
    });
}
