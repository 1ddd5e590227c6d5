// The only module that calls Plotly, and only through its documented functions and attributes.

import { behindBar, isMoving, showActivity } from "./activity.js";
import { geometryOf, ticksOf } from "./axes.js";
import { byId, h } from "./dom.js";
import { mergePatch, sameJson } from "./merge.js";
import { onThemeChange, theme } from "./theme.js";

/** @typedef {import("./axes.js").Size} Size */
/** @typedef {(theme: Theme, alone: boolean) => {data: Json[], layout?: Json}} Build `alone` in an export, where it can share no axis. */

// The mode bar has a button that sends the chart to an outside service.
const CONFIG = { displayModeBar: false, displaylogo: false, showSendToCloud: false, showTips: false };
/** The gap between redraws of a figure that needn't keep up with a drag. */
const LAZY_MILLISECONDS = 150;
const RETRY_MILLISECONDS = 2000;

/** @type {any} */
let plotly;
/** @type {Promise<void> | undefined} */
let loading;

async function fetchPlotly() {
  const src = byId("plotly-script").getAttribute("href");
  while (!plotly) {
    await new Promise((onload) => {
      const onerror = () => setTimeout(onload, RETRY_MILLISECONDS);
      document.head.append(h("script", { id: "plotly", src, onload, onerror }));
    });
    plotly = Reflect.get(window, "Plotly");
  }
}

/** Plotly is most of the page's bytes, so it waits for the first picture, or for a figure that needs it. */
export function loadPlotly() {
  loading ??= fetchPlotly();
  return loading;
}

/** @type {Set<() => void>} */
const queued = new Set();

/** Redraws wait for whatever else the same click changes, so that each figure is drawn once. @param {() => void} render */
function enqueue(render) {
  if (queued.size === 0) behindBar(renderQueued);
  queued.add(render);
}

function renderQueued() {
  for (const render of queued) {
    queued.delete(render);
    try {
      render();
    } catch (error) {
      reportError(error);
    }
  }
}

/** Plotly renders HTML and expands %{…} in names, titles and hover text. This keeps text as text. @param {string} text */
export function plainText(text) {
  return text.replace(/[&<>%]/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** @param {Theme} colours */
function baseLayout({ font, scale, muted, ink, grid, rule, paper }) {
  const axis = () => ({
    gridcolor: grid,
    linecolor: rule,
    zeroline: false,
    fixedrange: true,
    exponentformat: "power",
    title: { standoff: 4, font: { size: 11.5 * scale } },
  });
  return {
    paper_bgcolor: "rgba(0,0,0,0)",
    plot_bgcolor: "rgba(0,0,0,0)",
    font: { family: font, size: 11 * scale, color: muted },
    margin: { l: 48 * scale, r: 10, t: 6, b: 34 * scale, autoexpand: false },
    showlegend: false,
    hoverlabel: { bgcolor: paper, bordercolor: rule, font: { family: font, size: 12 * scale, color: ink } },
    xaxis: axis(),
    yaxis: axis(),
  };
}

/** Gives numeric axes the page's own ticks, since Plotly's are cut off at the margin. @param {Json} layout @param {Size} size */
function withTicks(layout, size) {
  const { xaxis, yaxis } = layout;
  if (!xaxis.range || !yaxis.range) return layout;
  /** @param {Json} axis @param {0 | 1} vertical */
  function ticked(axis, vertical) {
    if (axis.visible === false || axis.type === "date") return axis;
    const { ticks, turned } = ticksOf(layout, vertical, size, theme());
    // Plotly would write its own label in place of an empty one.
    const [tickvals, ticktext] = [ticks.map(({ value }) => value), ticks.map(({ text }) => text || " ")];
    return { ...axis, tickvals, ticktext, tickangle: turned ? -90 : 0 };
  }
  return { ...layout, xaxis: ticked(xaxis, 0), yaxis: ticked(yaxis, 1) };
}

/**
 * A figure that fills `element`, which CSS must give a size. It follows that size and the theme by itself,
 * and does no work while hidden. For one that keeps up with a drag, see live.js.
 * @param {HTMLElement} element
 * @param {object} [options]
 * @param {boolean} [options.lazy] Redraws a few times a second during a drag, to leave its time to the others.
 * @param {Json} [options.config]
 * @param {() => void} [options.onDrawn]
 */
export function createFigure(element, { lazy = false, config = {}, onDrawn } = {}) {
  /** @type {Build | undefined} */
  let build;
  /** @type {Size | undefined} The size at which it was last drawn. */
  let drawn;
  let shown = false;
  let catchUp = 0;
  const graph = /** @type {any} */ (element.appendChild(document.createElement("div")));
  const sizeNow = () => ({ width: element.clientWidth, height: element.clientHeight });
  element.classList.add("figure");

  function render() {
    clearTimeout(catchUp);
    catchUp = 0;
    const size = sizeNow();
    if (!build || !size.width || !size.height) return;
    const { data, layout = {} } = build(theme(), element.hasAttribute("data-posed"));
    // Plotly writes into the layout that it is given.
    const whole = structuredClone(withTicks(mergePatch(baseLayout(theme()), layout), size));
    plotly.react(graph, data, { ...whole, ...size }, { ...CONFIG, ...config });
    graph.classList.add("plot");
    drawn = size;
    onDrawn?.();
  }

  function redraw() {
    if (!shown || !build) return;
    if (!plotly) showActivity(loadPlotly().then(redraw));
    else if (lazy && isMoving()) catchUp ||= setTimeout(enqueue, LAZY_MILLISECONDS, render);
    else enqueue(render);
  }

  new ResizeObserver(([{ contentRect }]) => {
    const wasShown = shown;
    shown = contentRect.width > 0 && contentRect.height > 0;
    if (!wasShown || !sameJson(sizeNow(), drawn)) redraw();
  }).observe(element);
  onThemeChange(redraw);

  return {
    /** @param {Build} next Its layout is merged over the page's own. */
    draw(next) {
      build = next;
      redraw();
    },

    /** Changes attributes of the drawn layout, without working out the traces again. @param {Json} attributes */
    relayout(attributes) {
      if (drawn && shown) plotly.relayout(graph, attributes);
    },

    /** Conversions between data and pixels within `element`, as last drawn. Null before that. */
    geometry: () => (drawn ? geometryOf(graph.layout, drawn) : null),
  };
}

/** A drawn figure as a self-contained SVG element. @param {Element} graph */
export async function imageOf(graph) {
  const markup = await plotly.toImage(graph, {
    format: "svg",
    width: null,
    height: null,
    imageDataOnly: true,
  });
  return new DOMParser().parseFromString(markup, "image/svg+xml").documentElement;
}
