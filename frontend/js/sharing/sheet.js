// One or two charts on a sheet, with their titles and keys, as layers of self-contained SVG.

import { shortened } from "../core/axes.js";
import { h, svg } from "../core/dom.js";
import { formatCount } from "../core/format.js";
import { t } from "../core/i18n.js";
import { imageOf } from "../core/plot.js";
import { plainColour, theme } from "../core/theme.js";
import { partsOf, pose, shownCharts } from "./charts.js";
import { inLines, keyOf, legendOf } from "./keys.js";

/** In CSS pixels, of which 96 make an inch. The page's type is then 13 points on a slide, and 8 on paper. */
export const SIZES = {
  slide: { width: 800, height: 450 },
  half: { width: 400, height: 450 },
  paper: { width: 605, height: 340 },
  column: { width: 320, height: 320 },
};

const PADDING = 10;
const GUTTER = 16;
const TITLE_HEIGHT = 22;
const TITLE_TYPE_SIZE = 13;
const STEP_WIDTH = 90;
/** Of the sheet's height. A long legend makes the sheet taller instead. */
const LEAST_CHART_SHARE = 0.5;
/** What an overlay gets from the stylesheets, which a file of its own wouldn't have. */
const STYLES =
  "fill fill-opacity fill-rule stroke stroke-width stroke-opacity stroke-dasharray stroke-linecap stroke-linejoin opacity paint-order font-size font-family font-style font-weight text-anchor display";

/** @typedef {Awaited<ReturnType<typeof createSheet>>} Sheet */

/** @param {SVGSVGElement} overlay */
function withStyles(overlay) {
  const copy = /** @type {SVGSVGElement} */ (overlay.cloneNode(true));
  const copies = copy.querySelectorAll("*");
  overlay.querySelectorAll("*").forEach((original, at) => {
    const style = getComputedStyle(original);
    const declarations = STYLES.split(" ").map((name) => `${name}:${style.getPropertyValue(name)}`);
    copies[at].setAttribute(
      "style",
      declarations.join(";").replace(/\b(oklch|oklab|color)\(.*?\)/g, plainColour),
    );
  });
  for (const hint of copy.querySelectorAll(".hint")) hint.remove();
  return copy;
}

/** @param {number} x @param {number} y @param {Child} content */
const placed = (x, y, content) => svg("g", { transform: `translate(${x},${y})` }, content);

/**
 * Poses the charts for a sheet of this size. They stay so until the next `pose`.
 * @param {Store} store @param {HTMLElement[]} elements @param {{width: number, height: number}} size @param {AbortSignal} signal
 */
export async function createSheet(store, elements, size, signal) {
  const { scale, paper, ink, muted, font } = theme();
  const [padding, gutter, top] = [PADDING, GUTTER, PADDING + TITLE_HEIGHT].map((each) =>
    Math.round(each * scale),
  );
  const inner = size.width * scale - 2 * padding;
  const width = Math.floor((inner + gutter) / elements.length - gutter);
  const leftOf = (/** @type {number} */ at) => padding + at * (width + gutter);

  function writing() {
    const shown = shownCharts();
    const charts = elements.flatMap((element) => shown.filter((chart) => chart.element === element));
    const keys = charts.map((chart) => inLines(keyOf(store.get(), chart), width));
    const legend = inLines(legendOf(store.get(), charts), inner);
    const keysHeight = Math.max(0, ...keys.map((key) => key.height));
    return { charts, keys, legend, below: keysHeight + legend.height + padding };
  }

  // A chart's key may change with its size, as the shares of basins do.
  let [below, height] = [-1, 0];
  while (writing().below > below) {
    signal.throwIfAborted();
    below = writing().below;
    height = Math.floor(Math.max(size.height * scale - top - below, LEAST_CHART_SHARE * size.height * scale));
    await pose(elements.map((element) => ({ element, width, height })));
  }
  const whole = {
    width: size.width,
    height: Math.max(size.height, Math.round((top + height + below) / scale)),
  };

  /** @type {WeakMap<Element, {markup: string, layer: SVGElement}>} A layer keeps its identity until its part changes. */
  const made = new WeakMap();

  /** @param {Element} part @param {number} at The chart's place. */
  async function layerOf(part, at) {
    const [markup, before] = [part.innerHTML, made.get(part)];
    if (before?.markup === markup) return before.layer;
    const [box, origin] = [part, elements[at]].map((each) => each.getBoundingClientRect());
    const layer = svg(
      "svg",
      { x: leftOf(at) + box.x - origin.x, y: top + box.y - origin.y, width: box.width, height: box.height },
      part instanceof SVGSVGElement ? withStyles(part) : await imageOf(part),
    );
    made.set(part, { markup, layer });
    return layer;
  }

  /** @param {number | undefined} step */
  function words(step) {
    const { charts, keys, legend } = writing();
    const type = { y: top - 8 * scale, "font-size": TITLE_TYPE_SIZE * scale };
    // Bold type is wider than the ruler's.
    const room = 0.9 * (width - (step === undefined ? 0 : STEP_WIDTH * scale));
    return svg(
      "g",
      { "font-family": font },
      ...charts.flatMap(({ title }, at) => [
        svg(
          "text",
          { ...type, x: leftOf(at), fill: ink, "font-weight": 600 },
          shortened(title, room, TITLE_TYPE_SIZE, theme()),
        ),
        placed(leftOf(at), top + height, keys[at].group),
      ]),
      step !== undefined &&
        svg(
          "text",
          { ...type, x: padding + inner, fill: muted, "text-anchor": "end" },
          t("page_pictures.step", { step: formatCount(step) }),
        ),
      placed(padding, whole.height * scale - 0.6 * padding - legend.height, legend.group),
    );
  }

  const backdrop = svg("rect", { width: "100%", height: "100%", fill: paper });

  /** @param {Element[]} layers */
  function fileOf(layers) {
    const viewBox = `0 0 ${whole.width * scale} ${whole.height * scale}`;
    const markup = new XMLSerializer().serializeToString(svg("svg", { ...whole, viewBox }, ...layers));
    return new Blob([markup], { type: "image/svg+xml" });
  }

  /** As the page now shows them. @param {number | undefined} step Is written in the corner. */
  async function layers(step) {
    const drawn = elements.flatMap((element, at) => partsOf(element).map((part) => layerOf(part, at)));
    return [backdrop, ...(await Promise.all(drawn)), words(step)];
  }

  return { ...whole, layers, fileOf };
}

/** In even numbers of pixels, which video needs. @param {Sheet} sheet @param {number} zoom */
export function pixelsOf({ width, height }, zoom) {
  return { width: 2 * Math.round((zoom * width) / 2), height: 2 * Math.round((zoom * height) / 2) };
}

/** @param {Blob} picture An SVG file. @param {{width: number, height: number}} pixels */
export async function rasterised(picture, { width, height }) {
  const image = h("img", { src: URL.createObjectURL(picture) });
  await image.decode();
  const canvas = h("canvas", { width, height });
  canvas.getContext("2d", { willReadFrequently: true })?.drawImage(image, 0, 0, width, height);
  URL.revokeObjectURL(image.src);
  return canvas;
}
