// Paints a map of basins into an image, which costs a few milliseconds where a heatmap would take hundreds.

import { h } from "../core/dom.js";
import { huesOf, LEVELS, ramps } from "./palette.js";

const UNFINISHED = 1;
const DIVERGED = 2;
const UNDEFINED = 3;
/** A coarse map is painted at this size too, so that its hatching is as fine. */
const PIXELS = 512;
const HATCH_GAP = 8;

/** @param {Answers["basins"]} map An answer of POST /basins. @param {boolean} dark */
function paint(map, dark) {
  const hues = huesOf(map.request.problem, map.attractors);
  const distinct = [undefined, ...new Set(hues)];
  const colours = ramps(distinct, dark);
  const rampOf = hues.map((hue) => distinct.indexOf(hue) * LEVELS);
  const [rows, columns] = [map.shade.length, map.x.length];
  const width = Math.max(PIXELS, columns);
  const hatched = map.shares.unfinished > 0;
  const height = hatched ? PIXELS : rows;
  const image = new ImageData(hatched ? width : columns, height);
  const pixels = new Uint32Array(image.data.buffer);
  for (let y = 0; y < height; y++) {
    const row = Math.floor((y * rows) / height);
    const [attractors, outcomes, shades] = [map.attractor[row], map.outcome[row], map.shade[row]];
    for (let x = 0; x < image.width; x++) {
      const column = Math.floor((x * columns) / image.width);
      const outcome = outcomes[column];
      if (outcome === UNDEFINED) continue;
      // Deep shades would hide a curve, and deep grey would pass for no value at all.
      const pale = !map.y || (outcome === UNFINISHED && attractors[column] < 0);
      let level = (shades[column] * LEVELS) >> (pale ? 9 : 8);
      if (outcome === DIVERGED) level = dark ? LEVELS - 1 - (level >> 2) : level >> 1;
      if (outcome === UNFINISHED && (x - y + PIXELS) % HATCH_GAP === 0)
        level = level > 12 ? level - 12 : level + 12;
      pixels[y * image.width + x] = colours[(rampOf[attractors[column]] ?? 0) + level];
    }
  }
  const canvas = h("canvas", { width: image.width, height });
  canvas.getContext("2d", { willReadFrequently: true })?.putImageData(image, 0, 0);
  return { source: canvas.toDataURL(), width: image.width, height, dark };
}

/** @type {WeakMap<Json, ReturnType<typeof paint>>} */
const painted = new WeakMap();

/** A map of one parameter fills the frame's height. @param {Answers["basins"]} map @param {Frame} frame @param {boolean} dark */
export function basinTrace(map, frame, dark) {
  const known = painted.get(map);
  const picture = known?.dark === dark ? known : paint(map, dark);
  painted.set(map, picture);
  const [x, y] = [map.view.x, map.view.y ?? frame.y];
  const [dx, dy] = [(x[1] - x[0]) / picture.width, (y[1] - y[0]) / picture.height];
  const { source } = picture;
  return {
    type: "image",
    meta: "basins",
    source,
    x0: x[0] + dx / 2,
    y0: y[0] + dy / 2,
    dx,
    dy,
    zsmooth: "fast",
  };
}
