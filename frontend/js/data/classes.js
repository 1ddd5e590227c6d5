// How classes look: their colours and shapes, the regions that a fit gives them, and the table of its confusions.

import { h } from "../core/dom.js";
import { formatCount } from "../core/format.js";
import { t } from "../core/i18n.js";
import { faded } from "../core/theme.js";

/** The runs' colours, beginning with those that are seldom in use. */
const CLASS_RUNS = [6, 4, 5, 3, 7, 2, 1, 0];
/** By Plotly's names. They repeat out of step with the colours, which makes 56 looks. */
const SYMBOLS = ["circle", "diamond", "square", "triangle-up", "triangle-down", "bowtie", "hourglass"];
const REGION_OPACITY = 0.16;

/** @param {Json} picture @param {number} at The class's place in its list. */
export function classLook({ request, classes }, at) {
  // A drawn class keeps its look while another has no points.
  const look = request.view && Number.isInteger(classes?.[at]) ? Math.abs(classes[at]) : at;
  return { run: CLASS_RUNS[look % CLASS_RUNS.length], symbol: SYMBOLS[look % SYMBOLS.length] };
}

/** @param {Json} picture @param {number} at @param {unknown} name */
export function classKey(picture, at, name) {
  const { run, symbol } = classLook(picture, at);
  return h("span", { class: "key", "data-symbol": symbol, style: `--class:var(--run-${run})` }, String(name));
}

/** @type {WeakMap<Values[], Map<number, Values[]>>} Contours are traced once for each array. */
const fields = new WeakMap();

/** For each class that has a region, heights that are positive inside it. @param {Values[]} regions */
function fieldsOf(regions) {
  // A preview's values are rounded, and may lie a little below their whole part.
  const classAt = (/** @type {number} */ value) => Math.round(value - 0.25) + 0;
  /** @param {number} at @returns {[number, Values[]]} */
  const field = (at) => [
    at,
    regions.map((row) =>
      row.map((value) =>
        value === null ? null : Math.max(1e-9, value - classAt(value)) * (classAt(value) === at ? 1 : -1),
      ),
    ),
  ];
  const present = new Set(regions.flat().flatMap((value) => (value === null ? [] : [classAt(value)])));
  const found = fields.get(regions) ?? new Map([...present].map(field));
  fields.set(regions, found);
  return found;
}

/** An outline of each class's region, which with a theme is filled too. @param {Json} picture @param {Json} fit @param {Json} trace @param {Theme} [theme] */
export function regionTraces(picture, { regions }, trace, theme) {
  return [...fieldsOf(regions)].map(([at, z]) => ({
    ...trace,
    z,
    contours: { start: 0, end: 0, size: 1, coloring: "none" },
    fillcolor: theme && faded(theme.runs[classLook(picture, at).run], REGION_OPACITY),
  }));
}

/** @param {number[][]} counts @param {unknown[]} classes @param {string} caption */
function confusionTable(counts, classes, caption) {
  const names = classes.map(String);
  const lines = counts.map((line, actual) => {
    const total = line.reduce((sum, count) => sum + count, 0);
    const cells = line.map((count, predicted) => {
      const title = t("page_data.confusion_cell", {
        actual: names[actual],
        predicted: names[predicted],
        count,
      });
      const kind = count === 0 ? "none" : actual === predicted ? "right" : "wrong";
      return h("td", { class: kind, title, style: `--share:${count / (total || 1)}` }, formatCount(count));
    });
    return h("tr", {}, h("th", { scope: "row", title: names[actual] }, names[actual]), ...cells);
  });
  const headings = names.map((name) => h("th", { scope: "col", title: name }, name));
  return h(
    "table",
    { class: names.length > 5 && "many" },
    h("caption", {}, caption),
    h("thead", {}, h("tr", {}, h("td"), ...headings)),
    h("tbody", {}, ...lines),
  );
}

/** @param {Json} scores A run's `fit`, or a drawn one. @param {unknown[]} classes */
export function confusionTables({ confusion, holdout }, classes) {
  return [
    confusionTable(confusion, classes, t("page_data.confusion_training")),
    holdout && confusionTable(holdout.confusion, classes, t("page_data.confusion_held")),
  ];
}
