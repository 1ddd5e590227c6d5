// Moves the lines of a drawn figure without Plotly, whose redraw takes about 6 ms however little changed.
// Three such redraws don't fit in a frame. Plotly redraws the figure properly once the movement ends.

/** Browsers drop a path with coordinates much beyond this. */
const FURTHEST_PIXEL = 1e5;

/** @param {Json} trace @param {{c2p(value: number): number}} xaxis @param {{c2p(value: number): number}} yaxis */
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

/**
 * Shows new points for the same plain lines, on the axes as they are. False if more than that has changed.
 * @param {any} graph A Plotly figure's element.
 * @param {Json[]} traces
 */
export function sketchLines(graph, traces) {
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
  const { xaxis, yaxis } = graph._fullLayout;
  lines.forEach(([first, ...others], at) => {
    first?.setAttribute("d", outline(data[at], xaxis, yaxis));
    for (const other of others) other.remove();
  });
  graph.data = traces;
  return true;
}
