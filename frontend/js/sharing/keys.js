// What is written under an exported chart: the runs' legend, and the keys and notes that the page shows with it.

import { textWidth } from "../core/axes.js";
import { svg, uniqueId } from "../core/dom.js";
import { t } from "../core/i18n.js";
import { describeRuns } from "../core/run-names.js";
import { shownRuns } from "../core/selectors.js";
import { mixed, plainColour, theme } from "../core/theme.js";
import { plotsOf } from "./charts.js";

/** @typedef {{width: number, draw(x: number, middle: number): Child}} Piece A word or a mark. */
/** @typedef {Piece[]} Entry It stays on one line if it can. */
/** @typedef {import("./charts.js").Chart} Chart */

const RUN_TYPE_SIZE = 12;
const NOTE_TYPE_SIZE = 10.5;
const LINE_HEIGHT = 16;
const ENTRY_GAP = 12;
const UNSAID = "button, progress, .hint, .unseen, .run-picker, .explore-status";

/** @param {string} text @param {number} size @param {string} fill @returns {Piece} */
function phrase(text, size, fill) {
  const typeSize = size * theme().scale;
  return {
    width: textWidth(`${text} `, size, theme()),
    draw: (x, middle) => svg("text", { x, y: middle + 0.35 * typeSize, fill, "font-size": typeSize }, text),
  };
}

/** @param {string} label @param {string} stroke @returns {Entry} */
function runEntry(label, stroke) {
  const { scale, ink } = theme();
  const look = { stroke, "stroke-width": 3 * scale, "stroke-linecap": "round" };
  /** @type {Piece} */
  const line = {
    width: 21 * scale,
    draw: (x, middle) => svg("path", { d: `M${x + 2 * scale},${middle}h${13 * scale}`, ...look }),
  };
  return [line, ...label.split(/ (?=· )/).map((part) => phrase(part, RUN_TYPE_SIZE, ink))];
}

/** A chip or a dot of a key, as the style sheets paint it. @param {CSSStyleDeclaration} style @returns {Piece} */
function mark(style) {
  const [width, height, thickness] = [style.width, style.height, style.borderTopWidth].map(Number.parseFloat);
  const stops = style.backgroundImage.split(/(?<!repeating-)linear-gradient/)[1]?.match(/[a-z]+\([^(]*?\)/g);
  const { paper, rule, scale } = theme();
  const border = {
    stroke: thickness ? style.borderTopColor : rule,
    "stroke-width": thickness || 0.5,
    "stroke-dasharray": style.borderTopStyle === "dashed" && "4 2",
    opacity: style.opacity,
  };
  /** @type {Piece["draw"]} */
  function draw(x, middle) {
    if (thickness && style.borderBottomStyle === "none")
      return svg("path", { d: `M${x},${middle}h${width}`, ...border });
    const [id, y] = [uniqueId(), middle - height / 2];
    const ramp = stops?.map((colour, at) =>
      svg("stop", { offset: at / Math.max(1, stops.length - 1), "stop-color": plainColour(colour) }),
    );
    const rx = style.borderRadius.endsWith("%") ? width / 2 : 2;
    const fill = ramp ? `url(#${id})` : plainColour(style.backgroundColor);
    const hatch = `M${x},${middle}L${x + width / 2},${y}M${x},${y + height}L${x + width},${y}M${x + width / 2},${y + height}L${x + width},${middle}`;
    const corners = style.clipPath.match(/[\d.]+/g)?.map(Number); // A class's symbol, in percent.
    const points = corners?.map((share, at) =>
      at % 2 ? y + (share * height) / 100 : x + (share * width) / 100,
    );
    if (points) return svg("polygon", { points: points.join(" "), fill });
    return svg(
      "g",
      {},
      ramp && svg("linearGradient", { id }, ...ramp),
      svg("rect", { x, y, width, height, rx, fill, ...border }),
      style.backgroundImage.startsWith("repeating") && svg("path", { d: hatch, stroke: paper }),
    );
  }
  return { width: width + 4 * scale, draw };
}

/** @param {Node} node @returns {Entry[]} */
function entriesOf(node) {
  if (!(node instanceof Element)) {
    const words = node.textContent?.split(/\s+/).filter(Boolean) ?? [];
    return [words.map((word) => phrase(word, NOTE_TYPE_SIZE, theme().muted))];
  }
  if (node.matches(UNSAID) || !node.checkVisibility()) return [];
  if (node.matches(".chip, .swatch")) return [[mark(getComputedStyle(node))]];
  const inner = [...node.childNodes].flatMap(entriesOf);
  if (node.matches("p, .note, .entries")) return inner;
  const before = getComputedStyle(node, "::before");
  return [[...(before.content === '""' ? [mark(before)] : []), ...inner.flat()]];
}

/** The runs whose colours these charts use. @param {State} state @param {Chart[]} charts */
function runsIn(state, charts) {
  const markup = charts.map(({ element }) => element.innerHTML.replaceAll(", ", ",")).join("");
  return shownRuns(state).filter(
    ({ colour }) => markup.includes(colour) || markup.includes(`(${mixed(colour, colour, 0)}`),
  );
}

/** For the charts of the page's own runs, together. @param {State} state @param {Chart[]} charts @returns {Entry[]} */
export function legendOf(state, charts) {
  const own = charts.filter((chart) => !chart.explores);
  const { comparison, catalog } = state.results;
  const labels = describeRuns(shownRuns(state), comparison?.request.methods ?? [], catalog);
  const traces = own.flatMap(({ element }) => plotsOf(element).flatMap(({ data = [] }) => data));
  const ghosts = new Set(traces.filter(({ meta }) => meta === "ghost").map(({ name }) => name));
  return [
    ...runsIn(state, own).map(({ index, colour }) => runEntry(labels[index], colour)),
    ...[...ghosts].map((run) => runEntry(t("page_pictures.pinned", { run }), theme().ghost)),
  ];
}

/** For one chart. @param {State} state @param {Chart} chart @returns {Entry[]} */
export function keyOf(state, chart) {
  const runs = chart.explores && !chart.namesRuns ? runsIn(state, [chart]) : [];
  return [...runs.map(({ label, colour }) => runEntry(label, colour)), ...chart.notes.flatMap(entriesOf)];
}

/** Sets entries in lines of a width. @param {Entry[]} entries @param {number} room */
export function inLines(entries, room) {
  const { scale } = theme();
  const group = svg("g");
  let [x, lines] = [Number.POSITIVE_INFINITY, 0];
  for (const entry of entries.filter((pieces) => pieces.length > 0)) {
    const whole = entry.reduce((sum, { width }) => sum + width, 0);
    for (const [at, { width, draw }] of entry.entries()) {
      if (x > 0 && x + (at ? width : whole) > room) [x, lines] = [0, lines + 1];
      group.append(draw(x, (lines - 0.5) * LINE_HEIGHT * scale) || "");
      x += width;
    }
    x += ENTRY_GAP * scale;
  }
  return { group, height: Math.ceil(lines * LINE_HEIGHT * scale) };
}
