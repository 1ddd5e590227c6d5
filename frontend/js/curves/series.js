// What a chart of the runs shows: its lines, its scale and its range.

import { formatName } from "../core/format.js";
import { t } from "../core/i18n.js";
import { hasEscaped } from "../core/selectors.js";
import { THEORY_QUANTITIES } from "./theory.js";

/**
 * @typedef {object} Line
 * @property {DrawnRun} run
 * @property {string} name
 * @property {(number | null)[]} values One for each point of the run's trajectory.
 * @property {"run" | "holdout" | "parameter" | "ghost" | "raw" | "axis" | "theory"} role
 * @property {number} [opacity]
 * @property {string} [tag] Written at its end.
 */

const MOST_PARAMETER_LINES = 12;
/** A run that blows up leaves the chart this many decades above its start, so that the others stay readable. */
const DECADES_ABOVE_START = 6;

/** @type {Record<string, (answer: DrawnAnswer) => number[]>} */
export const CLOCKS = {
  steps: ({ trajectory }) => trajectory.step,
  log_steps: ({ trajectory }) => trajectory.step,
  epochs: ({ trajectory, steps_per_epoch }) =>
    trajectory.step.map((/** @type {number} */ step) => step / steps_per_epoch),
  rows: ({ trajectory }) => trajectory.rows_seen ?? trajectory.step,
};

export const QUANTITIES = [
  "loss",
  "excess",
  "accuracy",
  "grad_norm",
  "gap",
  "learning_rate",
  "params",
  ...THEORY_QUANTITIES,
];

/** Equal steps differ in their last digits, and the axis would zoom in on those. @param {number | null} size */
const rounded = (size) => size && Number(size.toPrecision(6));

/** @param {string} quantity @param {DrawnRun} run @param {number} best The lowest known loss. @returns {Line[]} */
export function linesOf(quantity, run, best) {
  const { trajectory, parameters } = run.answer;
  if (quantity === "params") {
    return parameters
      .slice(0, MOST_PARAMETER_LINES)
      .map((/** @type {string} */ name, /** @type {number} */ at) => {
        const values = trajectory.params.map((/** @type {number[]} */ point) => point[at]);
        return { run, name: `${run.label}: ${name}`, tag: formatName(name), values, role: "parameter" };
      });
  }
  if (quantity === "gap")
    return trajectory.gap ? [{ run, name: run.label, values: trajectory.gap, role: "run" }] : [];
  const values =
    quantity === "excess"
      ? trajectory.loss.map((/** @type {number} */ loss) => loss - best)
      : (quantity === "accuracy" && (trajectory.accuracy ?? [])) ||
        (quantity === "learning_rate" && trajectory.step_size?.map(rounded)) ||
        trajectory[/** @type {"loss" | "grad_norm" | "learning_rate"} */ (quantity)];
  /** @type {Line} */
  const line = { run, name: run.label, values, role: "run" };
  const held =
    quantity === "accuracy" ? trajectory.holdout_accuracy : quantity === "loss" && trajectory.holdout_loss;
  if (!held) return [line];
  return [line, { run, name: t("page.holdout_of", { run: run.label }), values: held, role: "holdout" }];
}

/** What a preview must hold for such a chart. @param {{quantity: string, clock: string, smooth: boolean}} chart @param {number} run The selected one. @param {number} best */
export function drawnFor({ quantity, clock, smooth }, run, best) {
  const lines = {
    loss: ["holdout_loss"],
    accuracy: ["accuracy", "holdout_accuracy"],
    grad_norm: ["grad_norm"],
    gap: ["gap"],
    learning_rate: ["learning_rate", "step_size"],
  }[quantity];
  return {
    quantities: [
      ...(lines ?? []),
      ...(smooth ? ["smoothed_loss"] : []),
      ...(clock === "rows" ? ["rows_seen"] : []),
    ],
    ...(quantity === "params" && { parameters: { run, count: MOST_PARAMETER_LINES } }),
    ...(quantity === "excess" && { loss_origin: best }),
  };
}

/** A noisy run's loss as its running mean, over the raw values. @param {Line} line @param {number} best @returns {Line[]} */
export function smoothed(line, best) {
  const means = line.role === "run" && line.run.answer.trajectory.smoothed_loss;
  if (!means) return [line];
  const values = means.map((mean) => mean && mean - best);
  return [
    { ...line, role: "raw" },
    { ...line, name: t("page.smoothed_of", { run: line.name }), values },
  ];
}

/** @param {Line[]} lines @param {(value: number) => boolean} [counts] */
export function extent(lines, counts = () => true) {
  let [low, high] = [Number.POSITIVE_INFINITY, Number.NEGATIVE_INFINITY];
  for (const { values } of lines) {
    for (const value of values) {
      if (value === null || !counts(value)) continue;
      if (value < low) low = value;
      if (value > high) high = value;
    }
  }
  return [low, high];
}

/** @param {Line} line */
function isWild({ run }) {
  return hasEscaped(run.answer);
}

/** The index at which a line ends, or runs off the chart for good. @param {Line} line @param {number[]} range */
export function lastInSight(line, [low, high]) {
  const last = line.values.length - 1;
  if (!isWild(line)) return last;
  return Math.min(
    last,
    line.values.findLastIndex((value) => value !== null && value >= low && value <= high) + 1,
  );
}

/** The vertical range, in decades if `log`. @param {Line[]} lines @param {boolean} log */
export function verticalRange(lines, log) {
  const counts = (/** @type {number} */ value) => !log || value > 0;

  const tame = lines.map((line) =>
    isWild(line) ? { ...line, values: line.values.slice(0, log ? 1 : 3) } : line,
  );
  const [all, calm] = [lines, tame].map((some) =>
    extent(some, counts).map((value) => (log ? Math.log10(value) : value)),
  );
  if (!Number.isFinite(all[0]) || !Number.isFinite(calm[0])) return [0, 1];
  const room = log ? DECADES_ABOVE_START : (calm[1] - calm[0]) * (lines.every(isWild) ? 10 : 0.25);
  const [low, high] = [Math.max(all[0], calm[0] - room), Math.min(all[1], calm[1] + room)];
  const margin = 0.05 * (high - low) || (log ? 0.5 : Math.abs(high) / 2 || 1);
  return [low - margin, high + margin];
}
