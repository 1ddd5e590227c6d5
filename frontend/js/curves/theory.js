// The runs' distance to the minimum and their errors along the Hessian's axes, with theory's lines.

import { createChannel } from "../core/channel.js";
import { formatNumber, formatSentence } from "../core/format.js";
import { t } from "../core/i18n.js";
import { drawnRuns, selectedDrawn } from "../core/selectors.js";

/** @typedef {import("./series.js").Line} Line */

export const THEORY_QUANTITIES = ["distance", "axes"];
const PALEST_AXIS = 0.35;

/** Keeps `results.convergence` while a chart shows it. @param {App} app @param {(state: State) => boolean} isShown */
export function followConvergence({ store, actions }, isShown) {
  /** @type {WeakMap<Json, DrawnRun[]>} */
  const asked = new WeakMap();
  const channel = createChannel("convergence", {
    onAnswer: ({ runs }, body) => actions.setResults({ convergence: { runs, of: asked.get(body) ?? [] } }),
    onError: (error) => actions.setResults({ convergence: { runs: [], of: [], error } }),
  });
  store.watch(
    (state) => [isShown(state), drawnRuns(state)],
    (state) => {
      const { request } = state.results.preview ?? state.results.comparison ?? {};
      if (!request || !isShown(state)) {
        channel.cancel();
        return state.results.convergence && actions.setResults({ convergence: undefined });
      }
      const runs = drawnRuns(state);
      const methods = runs.map(({ index, answer }) => ({
        ...request.methods[index],
        ...answer.request.method,
      }));
      const body = { ...request, methods };
      asked.set(body, runs);
      channel.send(body);
    },
  );
}

/** The errors, each with its run on the steps that they were measured at. @param {State} state */
function measured(state) {
  const { runs = [], of = [] } = state.results.convergence ?? {};
  return drawnRuns(state).flatMap((run) => {
    const errors = runs[run.index];
    if (!errors) return [];
    const { answer } = of[run.index];
    const trajectory = { ...answer.trajectory, step: errors.step, rows_seen: errors.rows_seen };
    return [{ errors, run: /** @type {DrawnRun} */ ({ ...run, answer: { ...answer, trajectory } }) }];
  });
}

/** @param {DrawnRun} run @param {string} name @param {Values | null | undefined} values @returns {Line[]} */
function theoryLine(run, name, values) {
  return values ? [{ run, name: t("page.theory_of", { run: name }), values, role: "theory" }] : [];
}

/** @param {State} state @param {string} quantity @param {boolean} signed @returns {{lines: Line[], note: string}} */
export function theoryChart(state, quantity, signed) {
  const all = measured(state);
  const selected = all.find(({ run }) => run.index === selectedDrawn(state)?.index);
  if (!selected) return { lines: [], note: state.results.convergence?.error?.message ?? "" };
  const { errors, run } = selected;
  const message = `${all.length > 1 ? `${run.label}: ` : ""}${formatSentence(errors.message)}`;
  if (quantity === "distance") {
    const lines = all.flatMap(({ errors: { distance, theory }, run }) => [
      ...(distance ? [/** @type {Line} */ ({ run, name: run.label, values: distance, role: "run" })] : []),
      ...theoryLine(run, run.label, theory?.distance),
    ]);
    return {
      lines,
      note: `${all.some((each) => each.errors.theory) ? t("page.theory_note") : ""} ${message}`.trim(),
    };
  }
  const lines = errors.axes.flatMap(({ curvature, error, theory }, at) => {
    const tag = `λ = ${formatNumber(curvature, 3)}`;
    const name = `${run.label}: ${tag}`;
    const opacity = 1 - ((1 - PALEST_AXIS) * at) / Math.max(1, errors.axes.length - 1);
    const values = signed ? error : error.map((value) => value && Math.abs(value));
    const line = /** @type {Line} */ ({ run, name, tag, values, role: "axis" });
    return [line, ...theoryLine(run, name, theory)].map((each) => ({ ...each, opacity }));
  });
  const dashes = errors.axes[0]?.theory ? t("page.axes_theory") : "";
  return { lines, note: lines.length ? `${t("page.axes_note")} ${dashes}` : message };
}
