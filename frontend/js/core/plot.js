// The only module that calls Plotly.

import { behindBar, isMoving } from "./activity.js";
import { byId } from "./dom.js";
import { mergePatch, sameJson } from "./merge.js";
import { clearSketch, sketchLines, sketchScene, sketchWindow } from "./sketch.js";
import { onThemeChange, theme } from "./theme.js";

/** @typedef {(theme: Theme) => {data: Json[], layout?: Json}} Build */

// The mode bar has a button that sends the chart to an outside service.
const CONFIG = { displayModeBar: false, displaylogo: false, showSendToCloud: false, showTips: false };
/** The gap between redraws of a figure that needn't keep up with a drag. */
const LAZY_MILLISECONDS = 150;

/** How long a live figure's axes may lag behind its lines. */
const AXES_MILLISECONDS = 700;

/** @type {any} */
let plotly = Reflect.get(window, "Plotly");
export const plotlyLoaded = new Promise((resolve) => {
  if (plotly) resolve(plotly);
  byId("plotly").addEventListener("load", () => {
    plotly = Reflect.get(window, "Plotly");
    resolve(plotly);
  });
});

/** @type {Set<() => void>} The redraws that sketched figures are owed. */
const sketched = new Set();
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

/** For the end of a drag or of playback. */
export function redrawSketches() {
  sketched.forEach(enqueue);
}

/** Plotly renders HTML and expands %{…} in names, titles and hover text. This keeps text as text. @param {string} text */
export function plainText(text) {
  return text.replace(/[&<>%]/g, (character) => `&#${character.charCodeAt(0)};`);
}

/**
 * A logarithmic axis with a handful of round labels. Plotly's own crowd together over a decade or two.
 * @param {number[]} range In decades.
 */
export function logAxis([low, high]) {
  const axis = { type: "log", range: [low, high] };
  const span = high - low;
  if (span < 0.75) return { ...axis, nticks: 5 };
  const stride = [1, 2, 3, 5, 10, 20, 50].find((decades) => span / decades <= 6) ?? 100;
  const mantissas = span < 1.7 ? [1, 2, 5] : span < 2.6 ? [1, 3] : [1];
  const [tickvals, ticktext] = /** @type {[number[], string[]]} */ ([[], []]);
  for (let power = Math.floor(low / stride) * stride; power <= high; power += stride) {
    for (const mantissa of mantissas) {
      const value = Number(`${mantissa}e${power}`);
      const raised = `${mantissa > 1 ? `${mantissa}×` : ""}10<sup>${String(power).replace("-", "−")}</sup>`;
      tickvals.push(value);
      ticktext.push(power === 0 || (low > -4 && high < 5) ? String(value) : raised);
    }
  }
  return { ...axis, tickvals, ticktext };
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
    margin: { l: 48 * scale, r: 10, t: 6, b: 34 * scale },
    showlegend: false,
    hoverlabel: { bgcolor: paper, bordercolor: rule, font: { family: font, size: 12 * scale, color: ink } },
    xaxis: axis(),
    yaxis: axis(),
  };
}

/** @param {Json} layout */
function withoutRanges(layout) {
  return mergePatch(layout, { xaxis: { range: null }, yaxis: { range: null } });
}

/**
 * A figure that fills `element`, which CSS must give a size. It follows that size and the theme by itself,
 * and does no work while hidden.
 * @param {HTMLElement} element
 * @param {object} [options]
 * @param {boolean} [options.lazy] Redraws a few times a second during a drag, to leave its time to the others.
 * @param {"lines" | "axes" | "window" | "scene"} [options.live] Keeps up with a drag, by what moves: plain lines on
 *   still or hidden axes; those and their axes, which catch up now and then; the window on the same traces; or
 *   the lines over a surface.
 * @param {Json} [options.config]
 * @param {() => void} [options.onDrawn]
 */
export function createFigure(element, { lazy = false, live, config = {}, onDrawn } = {}) {
  /** @type {Build | undefined} */
  let build;
  /** @type {{layout: Json, size: Json} | undefined} What Plotly last drew, unless a redraw is due. */
  let drawn;
  let shown = false;
  let catchUp = 0;
  /** @type {[string, (event: any) => void][]} */
  const unbound = [];
  const graph = /** @type {any} */ (element.appendChild(document.createElement("div")));
  const sizeNow = () => ({ width: element.clientWidth, height: element.clientHeight });
  element.classList.add("figure");

  function render() {
    clearTimeout(catchUp);
    catchUp = 0;
    sketched.delete(render);
    drawn = undefined;
    const size = sizeNow();
    if (!plotly || !build || !size.width || !size.height) return;
    const { data, layout = {} } = build(theme());
    drawn = { layout: structuredClone(layout), size }; // Plotly writes into the one that it is given.
    clearSketch(graph);
    plotly.react(
      graph,
      data,
      { ...mergePatch(baseLayout(theme()), layout), ...size },
      { ...CONFIG, ...config },
    );
    for (const [name, handler] of unbound.splice(0)) graph.on(name, handler);
    onDrawn?.();
  }

  function redraw() {
    drawn = undefined;
    if (!shown || !build) return;
    if (lazy && isMoving()) renderWithin(LAZY_MILLISECONDS);
    else enqueue(render);
  }

  /** @param {number} milliseconds */
  function renderWithin(milliseconds) {
    catchUp ||= setTimeout(enqueue, milliseconds, render);
  }

  /** @param {Build} next */
  function sketch(next) {
    if (!live || !drawn || !(isMoving() || live === "window")) return false;
    const { data, layout = {} } = next(theme());
    const still = sameJson(layout, drawn.layout);
    const panned = !still && sameJson(withoutRanges(layout), withoutRanges(drawn.layout));
    const ways = {
      lines: () =>
        (still || (panned && layout.xaxis.visible === false)) &&
        sketchLines(graph, data, panned ? layout : undefined),
      axes: () => sketchLines(graph, data),
      window: () => (still || panned) && sketchWindow(graph, data, layout),
      scene: () => still && sketchScene(graph, data),
    };
    if (!ways[live]()) return false;
    sketched.add(render);
    if (!still && live !== "lines") renderWithin(AXES_MILLISECONDS);
    onDrawn?.();
    return true;
  }

  new ResizeObserver(([{ contentRect }]) => {
    shown = contentRect.width > 0 && contentRect.height > 0;
    if (!sameJson(sizeNow(), drawn?.size)) redraw();
  }).observe(element);
  onThemeChange(redraw);
  plotlyLoaded.then(redraw);

  return {
    /** @param {Build} next Its layout is merged over the page's own. */
    draw(next) {
      build = next;
      if (!sketch(next)) redraw();
    },

    /** @param {string} name Such as "plotly_click". @param {(event: any) => void} handler */
    on(name, handler) {
      if (graph.on) graph.on(name, handler);
      else unbound.push([name, handler]);
    },

    /** Conversions between data and pixels within `element`, as last drawn. Null before that. */
    geometry() {
      const { xaxis: x, yaxis: y } = graph._fullLayout ?? {};
      if (!x?._length || !y?._length) return null;
      return {
        box: { left: x._offset, top: y._offset, width: x._length, height: y._length },
        /** @param {number[]} point @returns {Point} */
        toPixel: (point) => [x._offset + x.c2p(point[0]), y._offset + y.c2p(point[1])],
        /** @param {number[]} pixel @returns {Point} */
        toData: (pixel) => [x.p2c(pixel[0] - x._offset), y.p2c(pixel[1] - y._offset)],
      };
    },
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
