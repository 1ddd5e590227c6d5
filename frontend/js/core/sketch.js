// Moves the parts of a drawn figure without Plotly, whose redraw takes about 6 ms however little changed, and
// 30 ms with contours. Plotly redraws the figure properly once the movement ends.

/** @typedef {{c2p(value: number): number}} Scale From a value to a pixel of the plotting area. */

/** Browsers drop a path with coordinates much beyond this. */
const FURTHEST_PIXEL = 1e5;

/** @param {Json} trace @param {Scale} xaxis @param {Scale} yaxis */
function outline({ x, y }, xaxis, yaxis) {
  let path = "";
  let command = "M";
  let [lastAcross, lastUp] = [0, 0];
  for (let at = 0; at < x.length; at++) {
    const [across, up] = [xaxis.c2p(x[at]), yaxis.c2p(y[at])];
    if (!Number.isFinite(across + up)) command = "M";
    else if (command === "M" || Math.abs(across - lastAcross) + Math.abs(up - lastUp) > 0.5) {
      const shrink = 10 * Math.min(1, FURTHEST_PIXEL / Math.max(Math.abs(across), Math.abs(up)));
      path += `${command}${Math.round(across * shrink) / 10},${Math.round(up * shrink) / 10}`;
      [command, lastAcross, lastUp] = ["L", across, up];
    }
  }
  return path;
}

/** Everything about the traces but their points. @param {Json[]} data */
function styleOf(data) {
  return JSON.stringify(data.map(({ x, y, z, ...style }) => style));
}

/** A figure's linear axes, as they would be with the ranges of `layout`. @param {any} graph @param {Json} layout @returns {Scale[]} */
function scalesFor(graph, layout) {
  return ["xaxis", "yaxis"].map((name, upright) => {
    const [from, to] = upright ? layout[name].range.toReversed() : layout[name].range;
    const pixels = graph._fullLayout[name]._length;
    return { c2p: (value) => (pixels * ((value ?? Number.NaN) - from)) / (to - from) };
  });
}

/**
 * Shows new points for the same plain lines. False if more than that has changed.
 * @param {any} graph A Plotly figure's element.
 * @param {Json[]} traces
 * @param {Json} [layout] Gives other ranges than those drawn.
 */
export function sketchLines(graph, traces, layout) {
  // Plotly makes no element for a trace without points.
  const [data, before] = [traces, graph.data].map((all) =>
    all.filter((/** @type {Json} */ trace) => trace.x?.length !== 0),
  );
  if (styleOf(data) !== styleOf(before) || data.some((/** @type {Json} */ trace) => trace.mode !== "lines"))
    return false;
  /** @type {Element[][]} A line with gaps is several paths. */
  const lines = [...graph.querySelectorAll(".scatterlayer > .trace")].map((trace) => [
    ...trace.querySelectorAll(".js-line"),
  ]);
  if (lines.length !== data.length || lines.some((paths, at) => !paths.length && data[at].x.length > 1))
    return false;
  const [xaxis, yaxis] = layout
    ? scalesFor(graph, layout)
    : [graph._fullLayout.xaxis, graph._fullLayout.yaxis];
  lines.forEach(([first, ...others], at) => {
    first?.setAttribute("d", outline(data[at], xaxis, yaxis));
    for (const other of others) other.remove();
  });
  graph.data = traces;
  return true;
}

/** @param {Json} one @param {Json} other */
function sameTrace(one, other) {
  return ["x", "y", "z"].every((name) => one[name] === other[name]) && styleOf([one]) === styleOf([other]);
}

/**
 * Shows new points for the same lines in space. Plotly would work out the surface under them again too.
 * @param {any} graph @param {Json[]} traces The surface, and then the lines.
 */
export function sketchScene(graph, [surface, ...lines]) {
  const drawn = graph._fullLayout.scene?._scene?.traces;
  const look = (/** @type {Json[]} */ data) => styleOf(data.map(({ customdata, marker, ...rest }) => rest));
  const [[shown, ...before], [, ...full]] = [graph.data, graph._fullData];
  const same = surface.z === shown.z && look(lines) === look(before);
  if (!same || !full.every((/** @type {Json} */ { uid }) => drawn?.[uid])) return false;
  lines.forEach(({ x, y, z, marker }, at) => {
    drawn[full[at].uid].update({
      ...full[at],
      x,
      y,
      z,
      marker: { ...full[at].marker, size: marker.size },
    });
  });
  return true;
}

/** @param {SVGElement} part @param {Partial<CSSStyleDeclaration>} style */
function shift(part, style) {
  part.classList.add("shifted");
  Object.assign(part.style, style);
}

/**
 * Pans and zooms the same traces, and their ticks, to the ranges of `layout`. False if the traces have changed.
 * @param {any} graph @param {Json[]} traces @param {Json} layout
 */
export function sketchWindow(graph, traces, layout) {
  if (traces.length !== graph.data.length || !traces.every((trace, at) => sameTrace(trace, graph.data[at])))
    return false;
  const moves = scalesFor(graph, layout).map((wanted, upright) => {
    const letter = upright ? "y" : "x";
    const axis = graph._fullLayout[`${letter}axis`];
    const [offset, end] = [0, axis._length].map((pixel) => wanted.c2p(axis.p2c(pixel)));
    for (const tick of graph.querySelectorAll(`.${letter}tick, .${letter}grid`)) {
      const pixel = wanted.c2p(tick.__data__.x);
      const by = `${pixel - axis.c2p(tick.__data__.x)}px`;
      const visibility = pixel < 0 || pixel > axis._length ? "hidden" : "";
      shift(tick, { translate: upright ? `0 ${by}` : by, visibility });
    }
    return { translate: `${offset}px`, scale: (end - offset) / axis._length };
  });
  const [translate, scale] = [moves.map((move) => move.translate), moves.map((move) => move.scale)];
  for (const layer of graph.querySelectorAll(".mlayer"))
    shift(layer, { translate: translate.join(" "), scale: scale.join(" ") });
  return true;
}

/** Undoes `sketchWindow`, of which Plotly knows nothing. @param {Element} graph */
export function clearSketch(graph) {
  for (const part of /** @type {NodeListOf<SVGElement>} */ (graph.querySelectorAll(".shifted"))) {
    Object.assign(part.style, { translate: "", scale: "", visibility: "" });
    part.classList.remove("shifted");
  }
}
