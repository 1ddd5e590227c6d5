// What a chart of the runs shows, and the figure that draws it.

import { textWidth } from "../core/axes.js";
import { t } from "../core/i18n.js";
import {
  comparableGhosts,
  drawnRuns,
  hasData,
  isOnLandscape,
  selectedDrawn,
  shownRuns,
} from "../core/selectors.js";
import { faded } from "../core/theme.js";
import { CLOCKS, extent, lastInSight, linesOf, QUANTITIES, smoothed, verticalRange } from "./series.js";
import { THEORY_QUANTITIES, theoryChart } from "./theory.js";

/** The length of the piece of its line that stands before a tag. */
export const SAMPLE_PIXELS = 24;
export const ALWAYS_LINEAR = ["params", "accuracy"];
const LONGEST_TAG = 10;
const DASHES = ["none", "6px,3px", "2px,3px", "8px,3px,2px,3px", "14px,4px", "1px,6px"];

/** Once parameters have used up the dashes, they come again paler. @param {import("./series.js").Line} line @param {number} index */
export function lookOf({ role, opacity = 1 }, index) {
  const isDashed = role === "holdout" || role === "theory";
  if (role !== "parameter")
    return { dash: DASHES[Number(isDashed)], opacity: role === "raw" ? 0.18 : opacity };
  return { dash: DASHES[index % DASHES.length], opacity: index < DASHES.length ? 1 : 0.45 };
}

/** @param {State} state */
export function clockOf(state) {
  const clock = String(state.view.curves?.clock);
  const offered = Object.hasOwn(CLOCKS, clock) && (hasData(state) || clock.endsWith("steps"));
  if (offered) return clock;
  // A step of SGD and a step of batch descent are very different amounts of work.
  return drawnRuns(state).some((run) => run.answer.steps_per_epoch > 1) ? "epochs" : "steps";
}

/** The lowest known loss, if the surface in hand is this problem's. @param {State} state @returns {number | undefined} */
export function bestLoss({ results }) {
  return results.surface?.best_loss ?? undefined;
}

/** @param {State} state */
function hasNoisyRuns(state) {
  return drawnRuns(state).some((run) => run.answer.steps_per_epoch > 1);
}

/** A one-click comparison is about floors, which show only once smoothed and measured from the lowest loss. @param {State} state */
export function comparesFloors(state) {
  return Boolean(state.view.lineup) && hasNoisyRuns(state);
}

/** Where a line of the held-out loss is least, if before its end. A preview doesn't know. @param {import("./series.js").Line} line */
export function bestOf({ values, run: { answer } }) {
  const held = values === answer.trajectory.holdout_loss && "fit" in answer && answer.fit?.holdout;
  return held && held.best_step != null && held.best_step < answer.steps
    ? { step: held.best_step, loss: held.best_loss ?? null }
    : undefined;
}
/** @param {State} state */
export const hasGap = (state) => shownRuns(state).some((run) => run.answer.trajectory.gap);

/** @param {State} state */
export const hasTerms = (state) =>
  shownRuns(state).some(({ answer: { request } }) => request.problem.l1 || request.problem.constraint);

/** Those that apply. @param {State} state */
export function quantitiesOf(state) {
  const classifies = state.results.comparison?.runs.some((run) => run.trajectory.accuracy);
  return QUANTITIES.filter(
    (quantity) => ({ accuracy: Boolean(classifies), gap: hasGap(state) })[quantity] ?? true,
  );
}

/** As opposed to falling until it is rounded to 0, which a logarithmic axis shows well. @param {import("./series.js").Line} line */
function jumpsToZero({ values }) {
  return values.includes(0) && !values.some((value) => value && value < 1e-9 * Number(values[0]));
}

/** @param {State} state @param {string} quantity @param {Json} [chosen] The user's choices. */
export function describeChart(state, quantity, { scale, smooth = comparesFloors(state) } = {}) {
  const runs = drawnRuns(state).filter((run) =>
    quantity === "params" ? run === selectedDrawn(state) : quantity !== "excess" || isOnLandscape(state, run),
  );
  const best = bestLoss(state) ?? 0;
  const theory = THEORY_QUANTITIES.includes(quantity)
    ? theoryChart(state, quantity, scale === "linear")
    : undefined;
  const ghosts = theory || ["params", "excess", "gap"].includes(quantity) ? [] : comparableGhosts(state);
  const canSmooth = ["loss", "excess"].includes(quantity) && hasNoisyRuns(state);
  const drawn = (theory ? theory.lines : runs.flatMap((run) => linesOf(quantity, run, best))).flatMap(
    (line) => (canSmooth && smooth ? smoothed(line, quantity === "excess" ? best : 0) : [line]),
  );
  const lines = [
    ...ghosts.map((ghost) => ({
      ...linesOf(quantity, ghost, best)[0],
      role: /** @type {const} */ ("ghost"),
    })),
    ...drawn.toSorted((a, b) => Number(b.role === "raw") - Number(a.role === "raw")),
  ];
  const [low, high] = extent(lines);
  const wantsLog =
    !ALWAYS_LINEAR.includes(quantity) &&
    (scale ? scale === "log" : quantity !== "learning_rate" || high > 100 * low);
  const fitsNoLog = quantity === "loss" ? low < 0 || lines.some(jumpsToZero) : quantity === "learning_rate";
  const mustBeLinear = low <= 0 && (fitsNoLog || high <= 0);
  const log = wantsLog && !mustBeLinear;
  const notes = [
    theory?.note,
    wantsLog && !log && !theory && t("page.went_linear"),
    log && low <= 0 && !theory && t(quantity === "excess" ? "page.excess_ends" : "page.zero_ends"),
    lines.some((line) => line.role === "holdout") && t("page.holdout_dashed"),
    lines.some(bestOf) && t("page.best_ring"),
    quantity === "learning_rate" &&
      lines.some((line) => line.run.answer.trajectory.step_size) &&
      t("page.rate_is_step_size"),
    quantity === "params" &&
      runs[0]?.answer.parameters.length > lines.length &&
      t("page.first_parameters", { count: lines.length }),
  ];
  const note = notes.filter(Boolean).join(" ");
  return {
    quantity,
    lines,
    log,
    wantsLog,
    canSmooth,
    smooth: canSmooth && Boolean(smooth),
    clock: clockOf(state),
    note,
  };
}

export function shortTag(tag = "") {
  return [...tag].length > LONGEST_TAG ? `${[...tag].slice(0, LONGEST_TAG - 1).join("")}…` : tag;
}

/** @param {ReturnType<typeof describeChart>} chart @param {Theme} theme */
export function chartFigure({ lines, log, clock }, theme) {
  const isOneRun = lines.every(({ run }) => run === lines[0].run);
  const fewPoints = lines.every((line) => line.values.length <= 25);
  const range = verticalRange(
    lines.filter(({ role }) => role !== "raw" && role !== "theory"),
    log,
  );
  const data = lines.map(({ run, name, values, role }, at) => ({
    x: CLOCKS[clock](run.answer),
    y: values,
    name,
    meta: role,
    mode: fewPoints && role !== "theory" ? "lines+markers" : "lines",
    opacity: lookOf(lines[at], at).opacity,
    marker: { size: 4.5 * theme.scale },
    line: {
      color:
        role === "ghost" ? faded(run.colour, 0.7) : role === "theory" && isOneRun ? theme.ink : run.colour,
      width: (["ghost", "raw", "theory"].includes(role) ? 1.25 : 1.75) * theme.scale,
      dash: lookOf(lines[at], at).dash,
    },
  }));
  const shownRange = range.map((edge) => (log ? 10 ** edge : edge));
  const end = Math.max(...lines.map((line, at) => data[at].x[lastInSight(line, shownRange)])) || 1;

  const tagRoom = Math.max(0, ...lines.map(({ tag }) => textWidth(shortTag(tag), 11.6, theme)));
  return {
    data,
    layout: {
      margin: {
        l: 46 * theme.scale,
        r: (tagRoom && tagRoom + SAMPLE_PIXELS) + 12 * theme.scale,
        t: 4,
        b: 34 * theme.scale,
      },
      xaxis: {
        ...(clock === "log_steps"
          ? { type: "log", range: [0, Math.log10(end + 1) * 1.02] }
          : { type: "linear", range: [-0.012 * end, 1.012 * end] }),
        title: { text: t(`page.clock_${clock}`) },
        showline: true,
        showgrid: false,
        nticks: 7,
      },
      yaxis: { type: log ? "log" : "linear", range, nticks: 6 },
    },
  };
}
