// A figure that keeps up with a drag. Plotly's redraw takes about 6 ms however little changed, so lines, dots,
// contours and axes are drawn here as SVG. Plotly draws only the other traces that have a `type`, such as images.

import { drawAxis, geometryOf } from "./axes.js";
import { drawContours } from "./contours.js";
import { h, replace, svg } from "./dom.js";
import { sameJson } from "./merge.js";
import { createFigure } from "./plot.js";
import { onThemeChange, theme } from "./theme.js";

/** @typedef {import("./axes.js").Geometry} Geometry */
/** @typedef {import("./axes.js").Size} Size */
/** @typedef {(theme: Theme, size: Size) => {data: Json[], layout: Json}} Build */

/** Browsers drop a path with coordinates much beyond this. */
const FURTHEST_PIXEL = 1e5;
/** How near the pointer must be to a point to pick it. */
const PICKING_PIXELS = 20;
/** How long Plotly's picture may be shifted and stretched before it is drawn anew. */
const SHIFTED_MILLISECONDS = 700;

/** A line that lifts its pen where there is no value. @param {Json} trace @param {Geometry} geometry */
function outline({ x, y }, geometry) {
  let path = "";
  let command = "M";
  let [lastAcross, lastUp] = [0, 0];
  for (let at = 0; at < x.length; at++) {
    const [across, up] = [geometry.x.toPixel(x[at]), geometry.y.toPixel(y[at])];
    if (!Number.isFinite(across + up)) command = "M";
    else if (command === "M" || Math.abs(across - lastAcross) + Math.abs(up - lastUp) > 0.5) {
      const shrink = 10 * Math.min(1, FURTHEST_PIXEL / Math.max(Math.abs(across), Math.abs(up)));
      path += `${command}${Math.round(across * shrink) / 10},${Math.round(up * shrink) / 10}`;
      [command, lastAcross, lastUp] = ["L", across, up];
    }
  }
  return path;
}

/** @param {Json} trace @param {Geometry} geometry */
function circles({ x, y, marker }, geometry) {
  const r = marker.size / 2;
  let path = "";
  for (let at = 0; at < x.length; at++) {
    const [across, up] = geometry.toPixel([x[at], y[at]]);
    if (Math.abs(across) + Math.abs(up) < FURTHEST_PIXEL)
      path += `M${(across - r).toFixed(1)},${up.toFixed(1)}a${r},${r} 0 1 0 ${2 * r},0a${r},${r} 0 1 0 ${-2 * r},0`;
  }
  return path;
}

/** @param {Json} trace @param {Geometry} geometry */
function drawTrace(trace, geometry) {
  const { mode, line, marker, opacity, meta } = trace;
  const stroke = (/** @type {Json} */ { color, width, dash } = {}) => ({
    stroke: color,
    "stroke-width": width,
    "stroke-dasharray": dash,
  });
  return svg(
    "g",
    { opacity, "data-role": meta, "stroke-linejoin": "round" },
    mode.includes("lines") &&
      svg("path", { class: "trace-line", fill: "none", ...stroke(line), d: outline(trace, geometry) }),
    mode.includes("markers") &&
      svg("path", {
        class: "trace-dots",
        fill: marker.color ?? line.color,
        ...stroke(marker.line),
        d: circles(trace, geometry),
      }),
  );
}

/** Without looking through the points, whose arrays are never changed in place. @param {Json[]} one @param {Json[]} other */
function sameTraces(one, other) {
  const same = (/** @type {Json} */ trace, /** @type {number} */ at) =>
    Object.keys({ ...trace, ...other[at] }).every((key) => sameJson(trace[key], other[at][key]));
  return one.length === other.length && one.every(same);
}

/** Plotly's part, which fills the plotting area. A pan or zoom of the same traces moves the picture in hand. */
function createUnderlay() {
  const picture = h("div");
  const element = h("div", { class: "figure underlay", hidden: true }, picture);
  /** @type {{data: Json[], layout: Json}} */
  let wanted = { data: [], layout: {} };
  let drawn = wanted;
  let timer = 0;
  const figure = createFigure(picture, { config: { staticPlot: true } });

  function redraw() {
    clearTimeout(timer);
    timer = 0;
    figure.draw(() => {
      drawn = wanted;
      picture.style.transform = "";
      return wanted;
    });
  }

  /** @param {Json[]} data @param {Json} layout @param {Geometry} geometry */
  function draw(data, { xaxis, yaxis }, { box, x, y }) {
    element.hidden = data.length === 0;
    if (element.hidden) return;
    for (const [name, pixels] of Object.entries(box)) element.style.setProperty(name, `${pixels}px`);
    // Without `scaleanchor`, an image trace would take over the ranges.
    const bare = (/** @type {Json} */ { type, range }) => ({
      type,
      range,
      visible: false,
      scaleanchor: false,
    });
    wanted = { data, layout: { margin: { l: 0, r: 0, t: 0, b: 0 }, xaxis: bare(xaxis), yaxis: bare(yaxis) } };
    if (!sameTraces(data, drawn.data)) return redraw();
    const [left, right] = drawn.layout.xaxis.range.map(x.toPixel);
    const [bottom, top] = drawn.layout.yaxis.range.map(y.toPixel);
    const still = sameJson(wanted.layout, drawn.layout);
    const matrix = [
      (right - left) / box.width,
      0,
      0,
      (bottom - top) / box.height,
      left - box.left,
      top - box.top,
    ];
    picture.style.transform = still ? "" : `matrix(${matrix})`;
    if (!still) timer ||= setTimeout(redraw, SHIFTED_MILLISECONDS);
  }

  return { element, draw };
}

/**
 * Fills `element`, which CSS must give a size. It follows that size and the theme, and does no work while hidden.
 * @param {HTMLElement} element
 * @param {() => void} [onDrawn]
 */
export function createLiveFigure(element, onDrawn) {
  /** @type {Build | undefined} */
  let build;
  /** @type {Geometry | undefined} */
  let geometry;
  let size = { width: 0, height: 0 };
  let axesDrawn = "";
  const underlay = createUnderlay();
  const [axes, contours, area] = [svg("g"), svg("svg"), svg("svg", { class: "area" })];
  const drawing = svg("svg", { class: "drawing", "aria-hidden": "true" }, contours, axes, area);
  /** Like Plotly's own element, it holds what it shows. @type {HTMLElement & {data?: Json[], layout?: Json}} */
  const plot = element.appendChild(h("div", { class: "figure" }, underlay.element, drawing));
  element.classList.add("figure");

  function render() {
    if (!build || !size.width || !size.height) return;
    const { data, layout } = Object.assign(plot, build(theme(), size));
    const now = geometryOf(layout, size);
    const { left, top, width, height } = now.box;
    if (width <= 0 || height <= 0) return;
    geometry = now;
    const axesWanted = JSON.stringify([layout, size, theme()]);
    if (axesWanted !== axesDrawn) {
      axesDrawn = axesWanted;
      const place = { x: left, y: top, width, height, viewBox: `${left} ${top} ${width} ${height}` };
      for (const [name, value] of Object.entries(place))
        for (const part of [contours, area]) part.setAttribute(name, String(value));
      replace(axes, drawAxis(layout, 1, size, theme()), drawAxis(layout, 0, size, theme()));
      plot.classList.add("plot");
    }
    replace(area, ...data.map((trace) => !trace.type && drawTrace(trace, now)));
    replace(contours, ...data.map((trace) => trace.type === "contour" && drawContours(trace, now)));
    underlay.draw(
      data.filter((trace) => trace.type && trace.type !== "contour"),
      layout,
      now,
    );
    onDrawn?.();
  }

  new ResizeObserver(([{ contentRect }]) => {
    size = { width: Math.round(contentRect.width), height: Math.round(contentRect.height) };
    render();
  }).observe(element);
  onThemeChange(render);

  return {
    /** @param {Build} next Its layout gives the margins and both ranges. */
    draw(next) {
      build = next;
      render();
    },

    /** As last drawn. */
    geometry: () => geometry,

    /** The indices of the trace and of the point that a pixel picks. @param {number[]} pixel */
    pick([across, up]) {
      let [nearest, picked] = [PICKING_PIXELS, /** @type {Point | undefined} */ (undefined)];
      for (const [trace, { x, y }] of (plot.data ?? []).entries()) {
        for (let point = 0; geometry && point < x.length; point++) {
          const gap = Math.hypot(geometry.x.toPixel(x[point]) - across, geometry.y.toPixel(y[point]) - up);
          if (gap <= nearest) [nearest, picked] = [gap, [trace, point]];
        }
      }
      return picked;
    },
  };
}
