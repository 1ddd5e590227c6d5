// Exports a panel as it is on screen: its figures and overlays, in one self-contained SVG, with a legend.

import { behindBar } from "../core/activity.js";
import { textWidth } from "../core/axes.js";
import { byId, h, svg } from "../core/dom.js";
import { download } from "../core/files.js";
import { t } from "../core/i18n.js";
import { imageOf } from "../core/plot.js";
import { comparableGhosts, isHere, shownRuns } from "../core/selectors.js";
import { theme } from "../core/theme.js";

const PNG_SCALE = 3;
const PADDING = 10;
/** What an overlay gets from the stylesheets, which a file of its own wouldn't have. */
const STYLES =
  "fill fill-opacity stroke stroke-width stroke-opacity stroke-dasharray stroke-linecap stroke-linejoin opacity paint-order font-size font-family font-style font-weight";

/** @param {SVGSVGElement} overlay */
function withStyles(overlay) {
  const copy = /** @type {SVGSVGElement} */ (overlay.cloneNode(true));
  const copies = copy.querySelectorAll("*");
  overlay.querySelectorAll("*").forEach((original, at) => {
    const style = getComputedStyle(original);
    copies[at].setAttribute(
      "style",
      STYLES.split(" ")
        .map((name) => `${name}:${style.getPropertyValue(name)}`)
        .join(";"),
    );
  });
  for (const hint of copy.querySelectorAll(".hint")) hint.remove();
  return copy;
}

/** A figure or an overlay, placed as it is within `origin`. @param {Element} part @param {DOMRect} origin */
async function layerOf(part, origin) {
  const { left, top, width, height } = part.getBoundingClientRect();
  const content = part instanceof SVGSVGElement ? withStyles(part) : await imageOf(part);
  return svg(
    "svg",
    { x: left - origin.left + PADDING, y: top - origin.top + PADDING, width, height },
    content,
  );
}

/** @param {{label: string, colour?: string}[]} runs @param {number} width @param {number} top */
function legend(runs, width, top) {
  const { font, ink, scale } = theme();
  const [size, line] = [12 * scale, 20 * scale];
  let [x, y] = [PADDING, top + line];
  const entries = runs.flatMap(({ label, colour }) => {
    const length = textWidth(label, size / scale, theme()) + 2.5 * size;
    if (x > PADDING && x + length > width) [x, y] = [PADDING, y + line];
    x += length;
    const dot = svg("circle", { cx: x - length + size / 2, cy: y - size / 3, r: size / 3, fill: colour });
    return [
      colour && dot,
      svg(
        "text",
        { x: x - length + 1.2 * size, y, fill: ink, "font-family": font, "font-size": size },
        label,
      ),
    ];
  });
  return { entries, bottom: y + PADDING };
}

/** @param {HTMLElement} panel @param {ShownRun[]} runs */
async function pictureOf(panel, runs) {
  const origin = /** @type {Element} */ (panel.querySelector(".figure")).getBoundingClientRect();
  const parts = [...panel.querySelectorAll(".js-plotly-plot, svg.drawing, svg.overlay")].filter((part) =>
    part.checkVisibility(),
  );
  const layers = await Promise.all(parts.map((part) => layerOf(part, origin)));
  // On screen, the menu above a chart is what names its vertical axis.
  const title = [...panel.querySelectorAll(".title option:checked")].map((option) => ({
    label: `${option.textContent}:`,
  }));
  const width = Math.ceil(origin.width + 2 * PADDING);
  const { entries, bottom } = legend([...title, ...runs], width, origin.height + PADDING);
  const height = Math.ceil(bottom);
  const backdrop = svg("rect", { width, height, fill: theme().paper });
  const picture = svg(
    "svg",
    { width, height, viewBox: `0 0 ${width} ${height}` },
    backdrop,
    ...layers,
    ...entries,
  );
  return new Blob([new XMLSerializer().serializeToString(picture)], { type: "image/svg+xml" });
}

/** @param {Blob} picture */
async function rasterised(picture) {
  const image = h("img", { src: URL.createObjectURL(picture) });
  await image.decode();
  const canvas = new OffscreenCanvas(image.width * PNG_SCALE, image.height * PNG_SCALE);
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  URL.revokeObjectURL(image.src);
  return canvas.convertToBlob();
}

/** @param {App} app */
export function mountPictures({ store, exportMenu }) {
  for (const name of ["landscape", "curves", "fit"]) {
    const panel = byId(name);
    for (const format of ["png", "svg"]) {
      exportMenu.add({
        label: t(`page.export_${name}`, { format: format.toUpperCase() }),
        available: () => [...panel.querySelectorAll(".plot")].some((plot) => plot.checkVisibility()),
        run: () =>
          behindBar(async () => {
            const state = store.get();
            const ghosts = comparableGhosts(state).filter(
              (ghost) => name === "curves" || (name === "landscape" && isHere(state, ghost)),
            );
            const picture = await pictureOf(panel, [...shownRuns(state), ...ghosts]);
            download(`descentlab-${name}.${format}`, format === "png" ? await rasterised(picture) : picture);
          }),
      });
    }
  }
}
