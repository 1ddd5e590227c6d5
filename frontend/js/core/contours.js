// Contours as SVG, by marching squares. The first picture would otherwise wait for Plotly, which is most of the page.

import { svg } from "./dom.js";
import { mixed } from "./theme.js";

/** @typedef {{to: number, place: string, real: boolean}} Piece From one side of a cell to another. It isn't real along the rim of the grid or of a hole. */
/** @typedef {{area: string, line: string}} Outline Of where the heights reach a level, in rows and columns. */

/** Joins the pieces, each under the side that it starts from, into loops. @param {Map<number, Piece>} pieces @returns {Outline} */
function joined(pieces) {
  let [area, line] = ["", ""];
  for (const [first, opening] of pieces) {
    area += `M${opening.place}`;
    let [piece, side, drawing] = [opening, first, false];
    while (pieces.delete(side)) {
      const next = pieces.get(piece.to) ?? opening;
      area += `L${next.place}`;
      if (piece.real) line += `${drawing ? "" : `M${piece.place}`}L${next.place}`;
      [drawing, side, piece] = [piece.real, piece.to, next];
    }
  }
  return { area, line };
}

/** @param {Values[]} rows @param {number[]} levels Rising. @returns {Outline[]} */
function outlines(rows, levels) {
  // With a rim of undefined heights, every contour closes.
  const width = rows[0].length + 2;
  const heights = new Float64Array(width * (rows.length + 2)).fill(Number.NaN);
  const reached = new Uint8Array(heights.length); // How many levels.
  rows.forEach((row, down) => {
    row.forEach((height, across) => {
      const at = (down + 1) * width + across + 1;
      heights[at] = height ?? Number.NaN;
      while (heights[at] >= levels[reached[at]]) reached[at]++;
    });
  });
  const sideOf = (/** @type {number} */ a, /** @type {number} */ b) =>
    2 * Math.min(a, b) + Number(Math.abs(a - b) > 1);

  /** @param {number} high @param {number} low Neighbours. @param {number} level */
  function crossing(high, low, level) {
    const share = (heights[high] - level) / (heights[high] - heights[low]) || 0;
    const along = (/** @type {number} */ from, /** @type {number} */ to) =>
      Math.round(100 * (from - 1 + share * (to - from))) / 100;
    return `${along(high % width, low % width)},${along(Math.floor(high / width), Math.floor(low / width))}`;
  }

  const pieces = levels.map(() => new Map());
  for (let at = 0; at < heights.length - width - 1; at++) {
    const fewest = Math.min(reached[at], reached[at + 1], reached[at + width], reached[at + width + 1]);
    const most = Math.max(reached[at], reached[at + 1], reached[at + width], reached[at + width + 1]);
    for (let level = fewest; level < most; level++) {
      const corners = [at, at + 1, at + width + 1, at + width];
      const real = corners.every((each) => !Number.isNaN(heights[each]));
      const isHigh = (/** @type {number} */ turn) => reached[corners[turn % 4]] > level;
      for (let leaves = 0; leaves < 4; leaves++) {
        if (!isHigh(leaves) || isHigh(leaves + 1)) continue;
        let returns = leaves + 1;
        while (!isHigh(returns + 1)) returns++;
        const [high, low] = [corners[leaves], corners[(leaves + 1) % 4]];
        const to = sideOf(corners[returns % 4], corners[(returns + 1) % 4]);
        pieces[level].set(sideOf(high, low), { to, real, place: crossing(high, low, levels[level]) });
      }
    }
  }
  return pieces.map(joined);
}

/** @param {[number, string][]} colorscale @param {number} share */
function shade(colorscale, share) {
  const next = Math.max(
    1,
    colorscale.findIndex(([place]) => place >= share),
  );
  const [[from, below], [to, above]] = [colorscale[next - 1], colorscale[next]];
  return `rgb(${mixed(below, above, (share - from) / (to - from))})`;
}

/** @type {WeakMap<Values[], Outline[]>} A pan or a zoom only moves them. */
const traced = new WeakMap();

/** A contour trace in Plotly's words, on an even grid. `fillcolor` fills above its first level. @param {Json} trace @param {import("./axes.js").Geometry} geometry */
export function drawContours(
  { x, y, z, contours: { start, end, size, coloring }, colorscale, fillcolor, line, meta },
  geometry,
) {
  const count = Math.floor((end - start) / size + 1e-9) + 1;
  const levels = [Number.NEGATIVE_INFINITY, ...Array.from({ length: count }, (_, at) => start + at * size)];
  const shapes = traced.get(z) ?? outlines(z, levels);
  traced.set(z, shapes);
  const [[left, bottom], [right, top]] = [0, -1].map((at) => geometry.toPixel([x.at(at), y.at(at)]));
  const matrix = [(right - left) / (x.length - 1), 0, 0, (top - bottom) / (y.length - 1), left, bottom];
  const stroke = { stroke: line.color, "stroke-width": line.width, "stroke-dasharray": line.dash };
  return svg(
    "g",
    { class: "contour", "data-role": meta, transform: `matrix(${matrix})`, "stroke-linejoin": "round" },
    ...shapes.map(
      ({ area }, at) => coloring === "fill" && svg("path", { d: area, fill: shade(colorscale, at / count) }),
    ),
    fillcolor && svg("path", { d: shapes[1].area, fill: fillcolor }),
    ...shapes.map(
      ({ line: d }) =>
        d &&
        svg("path", {
          class: "contour-line",
          d,
          fill: "none",
          "vector-effect": "non-scaling-stroke",
          ...stroke,
        }),
    ),
  );
}
