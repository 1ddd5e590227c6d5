// Small pictures of the presets, painted from the server's coarse grids.

import { h } from "../core/dom.js";
import { heightAt } from "../core/geometry.js";
import { mixed, theme } from "../core/theme.js";

const PIXELS = 88;
const BANDS = 6;

/** @param {CanvasRenderingContext2D} context @param {(number | null)[][]} rows */
function paintBands(context, rows) {
  const { contour, high, muted } = theme();
  const fills = Array.from({ length: BANDS }, (_, band) => [
    ...mixed(contour, high, (band + 1) / BANDS),
    255,
  ]);
  const line = [...mixed(contour, muted, 0.3), 255];
  const bands = Array.from({ length: PIXELS * PIXELS }, (_, pixel) => {
    const height = heightAt(
      rows,
      ((pixel % PIXELS) + 0.5) / PIXELS,
      1 - (Math.floor(pixel / PIXELS) + 0.5) / PIXELS,
    );
    return Math.min(BANDS - 1, Math.floor(height * BANDS));
  });
  const image = context.createImageData(PIXELS, PIXELS);
  bands.forEach((band, pixel) => {
    const neighbours = [pixel % PIXELS ? bands[pixel - 1] : band, bands[pixel - PIXELS] ?? band];
    if (band >= 0)
      image.data.set(neighbours.every((other) => other === band) ? fills[band] : line, 4 * pixel);
  });
  context.putImageData(image, 0, 0);
}

/** @param {CanvasRenderingContext2D} context @param {(number | null)[]} heights */
function paintCurve(context, heights) {
  Object.assign(context, { strokeStyle: theme().contour, lineWidth: 5, lineJoin: "round", lineCap: "round" });
  heights.forEach((height, at) => {
    if (height !== null)
      context.lineTo(PIXELS * (0.1 + (0.8 * at) / (heights.length - 1)), PIXELS * (0.85 - 0.7 * height));
  });
  context.stroke();
}

/** @param {(number | null)[][] | undefined} rows From the bottom up. A curve is a single row. */
export function thumbnail(rows) {
  const canvas = h("canvas", { class: "thumbnail", width: PIXELS, height: PIXELS });
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  if (rows?.length === 1) paintCurve(context, rows[0]);
  else if (rows) paintBands(context, rows);
  return canvas;
}
