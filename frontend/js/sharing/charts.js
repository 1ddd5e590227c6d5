// The charts that can be exported. Any outermost figure in a panel is one, so a new chart needs no entry here.

import { untilIdle } from "../core/activity.js";
import { pause } from "../core/http.js";
import { t } from "../core/i18n.js";

/** Longer than the page's pauses between a change of size and the requests that follow from it. */
const SETTLING_MILLISECONDS = 120;

/**
 * @typedef {object} Chart
 * @property {HTMLElement} element
 * @property {string} name
 * @property {string} title Its name, with the run that it is about.
 * @property {boolean} explores It is one of Explore's, whose runs may have other settings than the page's.
 * @property {boolean} namesRuns Its title or its own key does.
 * @property {Element[]} notes The keys and sentences that stand with it.
 */

const isShown = (/** @type {Element} */ element) => element.checkVisibility({ visibilityProperty: true });

/** @param {Element} within @param {string} selector */
function shownIn(within, selector) {
  return /** @type {HTMLElement[]} */ ([...within.querySelectorAll(selector)]).filter(isShown);
}

/** The traces and the layout of each figure within a chart. @param {Element} chart */
export function plotsOf(chart) {
  return /** @type {{data?: Json[], layout?: Json}[]} */ (shownIn(chart, ".plot"));
}

/** Its figures and overlays, from the bottom up. @param {Element} chart */
export function partsOf(chart) {
  return shownIn(chart, ".js-plotly-plot, svg.drawing, svg.overlay");
}

/** @param {HTMLElement} panel */
function figuresIn(panel) {
  return shownIn(panel, ".figure").filter(
    (figure) => !figure.parentElement?.closest(".figure") && partsOf(figure).length > 0,
  );
}

/** What the panel's header says that it shows. @param {HTMLElement} panel */
function headingOf(panel) {
  const choices = [".title option:checked", '.segmented [aria-pressed="true"]', "h2"];
  const found = choices.map((selector) => panel.querySelector(`:scope > header ${selector}`)).find(Boolean);
  const isPlainLandscape = found?.matches('[value="contour"], [value="3d"]');
  return (isPlainLandscape ? panel.ariaLabel : found?.textContent) ?? "";
}

/** @param {HTMLElement} element @param {HTMLElement} panel @returns {Chart} */
function chartOf(element, panel) {
  const page = element.closest(".drawer-page");
  const isAlone = figuresIn(panel).length === 1;
  // Plotly's titles are escaped as HTML.
  const escaped = plotsOf(element)[0]?.layout?.yaxis?.title?.text ?? "";
  const upright = escaped.replace(/&#(\d+);/g, (/** @type {string} */ _, /** @type {string} */ code) =>
    String.fromCharCode(Number(code)),
  );
  const heading = element.dataset.name ?? headingOf(panel);
  const run = shownIn(panel, ".run-picker")[0]?.querySelector("option:checked")?.textContent;
  const key = document.getElementById(element.getAttribute("aria-describedby") ?? "");
  return {
    element,
    name: isAlone || !upright ? heading : `${heading}: ${upright}`,
    title: run ? t(`page_pictures.${page ? "for" : "of"}_run`, { chart: heading, run }) : heading,
    explores: Boolean(page),
    namesRuns: Boolean(run || key),
    notes: key ? [key] : isAlone ? shownIn(page ?? panel, ":scope > .note, :scope > footer .note") : [],
  };
}

/** Those on the page now. */
export function shownCharts() {
  return shownIn(document.body, ".panel").flatMap((panel) =>
    figuresIn(panel).map((figure) => chartOf(figure, panel)),
  );
}

/** @type {Map<HTMLElement, string>} With the style that each had before. */
let posed = new Map();

/**
 * Gives these charts the sizes that they will have in a file, and the others their own again. A figure follows its
 * element's size, so each is laid out anew, and the landscape is framed for its new shape.
 * @param {{element: HTMLElement, width: number, height: number}[]} places
 */
export async function pose(places) {
  for (const [element, style] of posed) {
    element.removeAttribute("data-posed");
    element.style.cssText = style;
  }
  posed = new Map(places.map(({ element }) => [element, element.style.cssText]));
  for (const { element, width, height } of places) {
    element.toggleAttribute("data-posed", true);
    element.style.cssText += `position:fixed;width:${width}px;height:${height}px;min-height:0;max-height:none`;
  }
  await new Promise(requestAnimationFrame);
  do await pause(SETTLING_MILLISECONDS);
  while (await untilIdle());
}
