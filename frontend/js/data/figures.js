// The fit is two figures, so that playback redraws the curves and leaves the data points alone.

import { t } from "../core/i18n.js";
import { plainText } from "../core/plot.js";
import { faded } from "../core/theme.js";
import { classLook, regionTraces } from "./classes.js";
import { isDrawn } from "./picture.js";
import { SKETCH_RANGE } from "./sketch.js";

/** @typedef {{runs: ShownRun[], selected: number}} Cast */

const MILLISECONDS_A_DAY = 86_400_000;
const PADDING = 0.08;
const LONGEST_TITLE = 32;

/** @param {Json} variable @param {(number | null)[]} [values] */
function along({ is_date, values: own }, values = own) {
  if (!is_date) return values;
  // As text, since Plotly reads a number of milliseconds in the browser's time zone.
  return values.map((days) =>
    days === null ? null : new Date(days * MILLISECONDS_A_DAY).toJSON()?.slice(0, -1),
  );
}

/** @param {(number | null)[]} values */
function extent(values) {
  const finite = /** @type {number[]} */ (values.filter(Number.isFinite));
  const [low, high] = [Math.min(...finite), Math.max(...finite)];
  const margin = PADDING * (high - low) || Math.abs(low) / 2 || 1;
  return [low - margin, high + margin];
}

/** @param {string} name @param {Theme} theme @param {Json} [more] */
function axis(name, theme, more) {
  const short = [...name].length > LONGEST_TITLE ? `${[...name].slice(0, LONGEST_TITLE).join("")}…` : name;
  return {
    title: { text: plainText(short), font: { color: theme.ink } },
    showline: true,
    nticks: 7,
    ...more,
  };
}

/** @param {Json} variable @param {number[]} range @param {Theme} theme */
function variableAxis(variable, range, theme) {
  return axis(variable.name, theme, {
    range: along(variable, range),
    type: variable.is_date ? "date" : "linear",
  });
}

/** @param {Json | null} classes */
function classTicks(classes) {
  return (
    classes && {
      tickvals: [0, 1],
      ticktext: classes.map((/** @type {unknown} */ name) => plainText(String(name))),
    }
  );
}

/** @param {Theme} theme */
function margin({ scale }) {
  return { l: 66 * scale, r: 10, t: 6, b: 36 * scale, autoexpand: false };
}

/** The two variables that a curve's or a boundary's points are placed by. @param {Json} picture @returns {Json[]} */
function placing({ rows }) {
  return [rows.features[0], rows.features[1] ?? rows.target];
}

/** @param {Json} latest @param {Theme} theme */
function planeLayout({ first: picture, request }, theme) {
  const [across, up] = placing(picture);
  const ends = (/** @type {number[]} */ grid) => [grid[0], grid[grid.length - 1]];
  const range = picture.y ? ends(picture.y) : (request.view?.y ?? extent(up.values));
  const yaxis = {
    ...variableAxis(up, range, theme),
    ...(picture.kind === "curve" && classTicks(picture.classes)),
  };
  return { margin: margin(theme), xaxis: variableAxis(across, ends(picture.x), theme), yaxis };
}

/** The drawn rows as dots, hollow where held out. @param {Json} picture @param {unknown[]} x @param {unknown[]} y @param {string} colour @param {Theme} theme */
function dots(picture, x, y, colour, theme) {
  const { training_row, table_row, target } = picture.rows;
  /** @type {(ReturnType<typeof classLook> | false)[]} */
  const looks = target.values.map(
    (/** @type {number} */ value) =>
      picture.y && classLook(picture, picture.kind === "regions" ? value : Number(value > picture.threshold)),
  );
  const few = x.length <= 150;
  const colours = looks.map((look) => (look ? theme.runs[look.run] : colour));
  const symbols = looks.map(
    (look, row) => (look ? look.symbol : "circle") + (training_row[row] < 0 ? "-open" : ""),
  );
  return {
    x,
    y,
    mode: "markers",
    meta: "rows",
    customdata: table_row.map((/** @type {number} */ row) => row + 1),
    hovertemplate: `${t("page_data.row")} %{customdata}: (%{x}, %{y})<extra></extra>`,
    marker: {
      color: colours,
      symbol: symbols,
      size: (x.length <= 20 ? 9 : few ? 6 : 4.5) * theme.scale,
      opacity: few ? 0.8 : 0.6,
      line: { width: 0 },
    },
  };
}

/** @param {Json} picture @param {unknown[]} x @param {unknown[]} y @param {string} colour @param {Theme} theme */
function litRows({ request, rows }, x, y, colour, theme) {
  const batch = new Set(request.rows);
  const lit = (/** @type {unknown} */ _, /** @type {number} */ at) => batch.has(rows.training_row[at]);
  const marker = {
    size: 10 * theme.scale,
    color: faded(colour, 0.35),
    line: { color: colour, width: 1.5 * theme.scale },
  };
  return { x: x.filter(lit), y: y.filter(lit), mode: "markers", meta: "batch", marker, hoverinfo: "skip" };
}

/** @param {Theme} theme */
function exactLine({ ink, scale }) {
  return { color: ink, width: 1.25 * scale, dash: "4px,4px" };
}

/** @param {Json} picture @param {Json} fit @param {Json} line @param {string} role @param {Theme} [filling] Fills the regions of three or more classes. @returns {Json[]} */
function fitTraces(picture, fit, line, role, filling) {
  const [across, up] = placing(picture);
  const x = along(across, picture.x);
  if (fit.curve) return [{ x, y: along(up, fit.curve), mode: "lines", line, meta: role }];
  const trace = { type: "contour", x, y: along(up, picture.y), autocontour: false, line, meta: role };
  if (fit.regions) return regionTraces(picture, fit, trace, filling);
  const contours = { start: picture.threshold, end: picture.threshold, size: 1, coloring: "none" };
  return [{ ...trace, z: fit.grid, contours }];
}

/** @param {Json} picture @param {Json} fit @param {Theme} theme */
function shading(picture, fit, theme) {
  const [across, up] = placing(picture);
  const [low, high] = [0, 1].map((at) => theme.runs[classLook(picture, at).run]);
  const zmax = picture.classes ? 1 : Math.max(...picture.rows.target.values);
  return {
    type: "heatmap",
    x: along(across, picture.x),
    y: along(up, picture.y),
    z: fit.grid,
    zmin: 2 * picture.threshold - zmax,
    zmax,
    zsmooth: "fast",
    opacity: 0.2,
    colorscale: [low, theme.paper, high].map((colour, at) => [at / 2, colour]),
    showscale: false,
  };
}

/** The axes and the rows of a curve or a boundary. @param {Json} picture @param {Theme} theme */
export function dataFigure(picture, theme) {
  const [x, y] = placing(picture).map((variable) => along(variable));
  return { data: [dots(picture, x, y, theme.muted, theme)], layout: planeLayout(picture, theme) };
}

/** The same for points that are being drawn, which must keep up with the pointer. @param {import("./sketch.js").Sketch} sketch @param {Theme} theme */
export function sketchFigure({ names }, theme) {
  const [xaxis, yaxis] = names.map((name) => axis(name, theme, { range: [...SKETCH_RANGE], type: "linear" }));
  return { data: [{ x: [], y: [] }], layout: { margin: margin(theme), xaxis, yaxis } };
}

/** What lies over them: the trail, each run's fit, the closed form and the batch. @param {Json} picture @param {Cast} cast @param {Theme} theme */
export function fitsFigure(picture, { runs, selected }, theme) {
  const { fits, exact, kind } = picture;
  const lines = runs.map(({ colour, index }) => {
    const line = { color: colour, width: (index === selected ? 2.5 : 1.75) * theme.scale };
    return isDrawn(fits[index]) ? fitTraces(picture, fits[index], line, "fit") : [];
  });
  const trail = (picture.isRough ? [] : picture.trail).flatMap(
    (/** @type {Json} */ fit, /** @type {number} */ at) => {
      const color = faded(runs[selected].colour, 0.25 + (0.3 * at) / picture.trail.length);
      return fitTraces(picture, fit, { color, width: theme.scale }, "trail");
    },
  );
  const [x, y] = placing(picture).map((variable) => along(variable));
  const { xaxis, yaxis, ...layout } = planeLayout(picture, theme);
  return {
    data: [
      ...(kind === "boundary" ? [shading(picture, fits[selected], theme)] : []),
      ...(kind === "regions" ? fitTraces(picture, fits[selected], { width: 0 }, "regions", theme) : []),
      ...trail,
      // Runs that have converged coincide, and the selected one should be the one seen.
      ...lines.toSpliced(selected, 1).flat(),
      ...lines[selected],
      ...(exact ? fitTraces(picture, exact, exactLine(theme), "exact") : []),
      litRows(picture, x, y, runs[selected].colour, theme),
    ],
    layout: { ...layout, xaxis: { ...xaxis, visible: false }, yaxis: { ...yaxis, visible: false } },
  };
}

/** The selected run's predictions against the actual values, or its residuals against them. @param {Json} picture @param {Cast} cast @param {Theme} theme */
export function scatterFigure(picture, { runs, selected }, theme) {
  const { rows, classes, request } = picture;
  const { predicted, residuals } = picture.fits[selected];
  const [x, y] = request.residuals ? [predicted, residuals] : [rows.target.values, predicted];
  const span = extent(x);
  const isHinged = request.problem.loss === "hinge";
  const estimate = classes
    ? t(isHinged ? "page_data.hinge_score" : "page_data.probability", { name: classes[1] })
    : t("page_data.predicted");
  const actual = t("page_data.actual", { name: rows.target.name });
  const [across, up] = request.residuals ? [estimate, t("page_data.residual")] : [actual, estimate];
  const ideal = { x: span, y: request.residuals ? [0, 0] : span, mode: "lines", hoverinfo: "skip" };
  const { colour } = runs[selected];
  return {
    data: [
      dots(picture, x, y, colour, theme),
      { ...ideal, line: { color: theme.muted, width: theme.scale } },
      litRows(picture, x, y, theme.ink, theme),
    ],
    layout: {
      margin: margin(theme),
      xaxis: axis(across, theme, {
        range: span,
        type: "linear",
        ...(!request.residuals && classTicks(classes)),
      }),
      yaxis: axis(up, theme, { range: extent([...y, ...ideal.y]), type: "linear" }),
    },
  };
}
