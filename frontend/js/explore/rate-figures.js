// The rate finder's three charts.

import { formatCount, formatNumber } from "../core/format.js";
import { t } from "../core/i18n.js";
import { faded } from "../core/theme.js";
import { chartMargin, lossAxis } from "./parts.js";

export const [CONVERGED, UNFINISHED, DIVERGED] = [0, 1, 2];
/** From the quickest run to the slowest. Lightness alone carries the order, for colour-blind readers. */
export const MAP_COLOURS = ["#fff3b8", "#b9e0a5", "#5dbbb0", "#3a8bbb", "#33549b"];

/** From the lowest loss to the highest, among runs that got below their start but haven't converged. */
export const PROGRESS_COLOURS = ["#8a63b8", "#c5addf", "#f0e8f7"];

/** Whether an unfinished run has lowered the loss. @param {Answers["rate-maps"]} map @param {number} firstLoss */
export function progressOf({ outcome, final_loss }, firstLoss) {
  return outcome.map((row, j) =>
    row.map((end, i) => end === UNFINISHED && (final_loss[j][i] ?? firstLoss) < firstLoss),
  );
}

/** Half a cell wider than the rates on each side. @param {number[]} rates @param {boolean} titled */
function rateAxis(rates, titled) {
  const [low, high] = [rates[0], rates[rates.length - 1]].map(Math.log10);
  const half = (high - low) / (rates.length - 1) / 2;
  return {
    type: "log",
    range: [low - half, high + half],
    showline: true,
    showticklabels: titled,
    title: { text: titled ? t("page_explore.learning_rate") : "" },
  };
}

/** Shades the rates that diverge, and draws the stability limit. @param {Answers["rate-scans"]} scan @param {Theme} theme */
function warnings({ rates, outcome, stability_limit: limit }, theme) {
  const edge = (/** @type {number} */ at) =>
    Math.sqrt(rates[at - 1] ?? rates[at] / 2) * Math.sqrt(rates[at] ?? rates[at - 1] * 2);
  const upright = { yref: "paper", y0: 0, y1: 1 };
  /** @type {Json[]} */
  const shapes = [];
  for (let at = 0; at < rates.length; at++) {
    if (outcome[at] !== DIVERGED) continue;
    const look = { type: "rect", layer: "below", fillcolor: faded(theme.danger, 0.09), line: { width: 0 } };
    if (outcome[at - 1] !== DIVERGED) shapes.push({ ...look, ...upright, x0: edge(at) });
    shapes[shapes.length - 1].x1 = edge(at + 1);
  }
  const line = { color: theme.danger, width: 1.25 * theme.scale, dash: "4px,3px" };
  return limit
    ? [...shapes, { type: "line", name: "limit", ...upright, x0: limit, x1: limit, line }]
    : shapes;
}

/** @param {Answers["rate-scans"]} scan @param {(number | null)[]} y @param {Json} line @param {string} role */
function curve({ rates }, y, line, role) {
  return { x: rates, y, meta: role, mode: "lines+markers", line, marker: { size: 1.4 * line.width } };
}

/** @param {Answers["rate-scans"]} scan @param {string} colour @param {Theme} theme @param {boolean} alone It can't share the axis of the chart below. */
export function stepsFigure(scan, colour, theme, alone) {
  const { outcome, steps, rates } = scan;
  const only = (/** @type {number} */ wanted) =>
    steps.map((count, at) => (outcome[at] === wanted ? Math.max(1, count) : null));
  const finite = steps.filter((_, at) => outcome[at] !== DIVERGED).map((count) => Math.max(1, count));
  const [low, high] = [Math.min(...finite, 1e9), Math.max(...finite, 1)].map(Math.log10);
  const limit = scan.stability_limit ?? Number.NaN;
  const font = { color: theme.danger, size: 11 * theme.scale };
  const roomy =
    Math.log(rates[rates.length - 1] / limit) > 0.25 * Math.log(rates[rates.length - 1] / rates[0]);
  const note = {
    showarrow: false,
    yref: "paper",
    // Near the right edge it stands on the other side of its line, and above the word "now".
    xanchor: roomy ? "left" : "right",
    yanchor: "bottom",
    align: roomy ? "left" : "right",
    xshift: roomy ? 3 : -3,
    yshift: roomy ? 0 : 18 * theme.scale,
    font,
  };
  const seen = limit > rates[0] && limit < rates[rates.length - 1];
  const words = t("page_explore.stability_limit", { limit: formatNumber(limit, 3) });
  const none = {
    showarrow: false,
    xref: "paper",
    yref: "paper",
    x: 0.03,
    y: 0.8,
    text: t("page_explore.none_converged"),
  };
  return {
    data: [
      curve(
        scan,
        only(UNFINISHED),
        { color: faded(theme.ghost, 0.55), width: 1.5 * theme.scale },
        "unfinished",
      ),
      curve(scan, only(CONVERGED), { color: colour, width: 2 * theme.scale }, "steps"),
    ],
    layout: {
      margin: chartMargin(theme, alone),
      shapes: warnings(scan, theme),
      annotations: [
        seen && { ...note, x: Math.log10(limit), y: 0, text: words },
        !outcome.includes(CONVERGED) && none,
      ].filter(Boolean),
      xaxis: rateAxis(rates, alone),
      yaxis: {
        type: "log",
        range: [Math.min(low, high - 1) - 0.15, high + 0.12],
        title: { text: t("page_explore.steps_to_converge") },
      },
    },
  };
}

/** @param {Answers["rate-scans"]} scan @param {string} colour @param {Theme} theme */
export function finalLossFigure(scan, colour, theme) {
  return {
    data: [curve(scan, scan.drawn_loss, { color: colour, width: 2 * theme.scale }, "loss")],
    layout: {
      margin: chartMargin(theme),
      shapes: warnings(scan, theme),
      xaxis: rateAxis(scan.rates, true),
      yaxis: lossAxis(scan.loss_axis, t("page_explore.final_loss")),
    },
  };
}

/** @param {Answers["rate-maps"]} map @param {number} firstLoss @param {Theme} theme */
export function mapFigure(map, firstLoss, theme) {
  const { outcome, shade, momenta, rates } = map;
  const progress = progressOf(map, firstLoss);
  // Where nothing converges, as with noise, the main colours go to the final loss instead.
  const converges = outcome.some((row) => row.includes(CONVERGED));
  /** @param {string} meta @param {(row: number, column: number) => boolean} belongs @param {string[]} colours */
  const cells = (meta, belongs, colours) => ({
    type: "heatmap",
    meta,
    x: rates,
    y: momenta,
    z: shade.map((row, j) => row.map((value, i) => (belongs(j, i) ? value : null))),
    colorscale: colours.map((colour, at) => [at / (colours.length - 1), colour]),
    showscale: false,
  });
  const [washed, grey] = [faded(theme.danger, 0.09), faded(theme.ghost, 0.3)];
  const line = { color: theme.danger, width: 1.25 * theme.scale, dash: "4px,3px" };
  const half = momenta[1] / 2;
  return {
    data: [
      cells("diverged", (j, i) => outcome[j][i] === DIVERGED, [washed, washed]),
      cells("stuck", (j, i) => outcome[j][i] === UNFINISHED && !progress[j][i], [grey, grey]),
      cells("progress", (j, i) => progress[j][i], converges ? PROGRESS_COLOURS : MAP_COLOURS),
      converges && cells("map", (j, i) => outcome[j][i] === CONVERGED, MAP_COLOURS),
      map.stability_limits && { x: map.stability_limits, y: momenta, meta: "limit", mode: "lines", line },
    ].filter(Boolean),
    layout: {
      margin: chartMargin(theme),
      xaxis: { ...rateAxis(rates, true), showgrid: false, ticks: "" },
      yaxis: {
        range: [-half, 1 - half],
        ticks: "",
        showgrid: false,
        title: { text: t(`page_explore.axis_${map.setting}`) },
      },
    },
  };
}

/** A setting, and how its run ended. @param {Answers["rate-scans" | "rate-maps"]} answer @param {number[]} cell */
export function describeCell(answer, [column, row]) {
  const momentum = "momenta" in answer ? `, β = ${answer.momenta[row]}` : "";
  /** @param {"steps" | "final_loss" | "outcome"} name */
  const at = (name) => ("momenta" in answer ? answer[name][row] : answer[name])[column] ?? Number.NaN;
  const values = { count: formatCount(at("steps")), loss: formatNumber(at("final_loss")) };
  const ending = t(
    `page_explore.${["cell_converged", "cell_unfinished", "diverged"][at("outcome")]}`,
    values,
  );
  return `η = ${formatNumber(answer.rates[column])}${momentum}: ${ending}`;
}
