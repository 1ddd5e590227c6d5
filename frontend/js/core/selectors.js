// What several panels read from the state.

import { requestOf } from "./changes.js";
import { formatNumber } from "./format.js";
import { sameJson } from "./merge.js";
import { nameRuns, optimizerLabel } from "./run-names.js";
import { derived } from "./store.js";
import { theme } from "./theme.js";

/** Each run's place in the palette. Removing a run doesn't change the others'. @param {State} state @param {number} count */
export function palettePlaces({ view }, count) {
  const places = [...new Set(view.colours)].slice(0, count);
  for (let place = 0; places.length < count; place++) if (!places.includes(place)) places.push(place);
  return places;
}

/** @param {State} state @param {number} index */
export function runColour(state, index) {
  const { runs } = theme();
  return runs[palettePlaces(state, index + 1)[index] % runs.length];
}

/** @template {DrawnAnswer} Answer @param {State} state @param {Answer[]} answers */
function runsOf(state, answers) {
  const { comparison, catalog } = state.results;
  const requests = answers.map((answer) => answer.request);
  const labels = nameRuns(requests, comparison?.request.methods ?? [], catalog);
  return answers.map((answer, index) => ({
    index,
    answer,
    label: labels[index],
    colour: runColour(state, index),
  }));
}

/** @type {(state: State) => ShownRun[]} The runs of the last good answer. */
export const shownRuns = derived(
  (state) => [state.results.comparison, state.prefs.theme, state.view.colours],
  (state) => runsOf(state, state.results.comparison?.runs ?? []),
);

/** @param {State} state @returns {ShownRun | undefined} */
export function selectedRun(state) {
  const runs = shownRuns(state);
  return runs[state.view.selected ?? 0] ?? runs[0];
}

/** @type {(state: State) => DrawnRun[]} The runs for the figures, which follow a drag. */
export const drawnRuns = derived(
  (state) => [shownRuns(state), state.results.preview],
  (state) => {
    const answers = state.results.preview?.runs;
    return answers ? runsOf(state, answers) : shownRuns(state);
  },
);

/** @param {State} state @returns {DrawnRun | undefined} */
export function selectedDrawn(state) {
  return drawnRuns(state)[selectedRun(state)?.index ?? 0];
}

/**
 * Whether a run has the selected run's loss, or with "spaces", at least parameters that mean the same.
 * @param {State} state @param {{index: number}} run @param {"landscapes" | "spaces"} [likeness]
 */
export function isOnLandscape(state, { index }, likeness = "landscapes") {
  const groups = state.results.comparison?.[likeness];
  return groups?.[index] === groups?.[selectedRun(state)?.index ?? 0];
}

/** Whether the flat landscape can show a run's path. On a curve, the height is the loss. @param {State} state @param {DrawnRun} run */
function hasPath(state, run) {
  return isOnLandscape(state, run, run.answer.parameters.length > 1 ? "spaces" : "landscapes");
}

/** @type {(state: State) => RunAnswer[]} Of the runs whose paths the landscape shows. The first has its loss. */
export const landscapeAnswers = derived(
  (state) => [state.results.comparison, state.results.comparison?.landscapes[selectedRun(state)?.index ?? 0]],
  (state) =>
    shownRuns(state)
      .filter((run) => hasPath(state, run))
      .toSorted((a, b) => Number(isOnLandscape(state, b)) - Number(isOnLandscape(state, a)))
      .map((run) => run.answer),
);

/** The landscape's runs in the order of drawing: where they coincide, the selected one is seen. @param {State} state */
export function selectedLast(state) {
  const selected = selectedDrawn(state);
  return drawnRuns(state)
    .filter((run) => hasPath(state, run))
    .toSorted((a, b) => Number(a === selected) - Number(b === selected));
}

/** Whether a run is leaving for good, upwards or downwards. @param {DrawnAnswer} answer */
export function hasEscaped(answer) {
  return "escaped" in answer ? answer.escaped : ["diverged", "unbounded"].includes(answer.diagnosis.code);
}

/** The number of steps of the longest run. @param {State} state */
export function lastStep(state) {
  return Math.max(0, ...drawnRuns(state).map((run) => run.answer.steps));
}

/**
 * The index of the last recorded point at or before a step. Without a step, of the last point.
 * @param {{step: number[]}} trajectory
 * @param {number | undefined} step
 */
export function pointAt(trajectory, step) {
  const steps = trajectory.step;
  if (step === undefined) return steps.length - 1;
  return Math.max(
    0,
    steps.findLastIndex((recorded) => recorded <= step),
  );
}

/**
 * A run's points in order, with those around the cursor that its thinned trajectory lacks.
 * @param {State} state @param {DrawnAnswer} answer
 * @returns {{step: number[], params: number[][], loss: Values, places?: Values[]}}
 */
export function pointsOf({ results }, answer) {
  const { step, params, loss } = answer.trajectory;
  const stretch = Object.values(results.between ?? {}).find(({ of }) => of === answer)?.iterations ?? [];
  if (stretch.length === 0) return answer.trajectory;
  const from = step.findIndex((each) => each >= stretch[0].step);
  const count = pointAt(answer.trajectory, stretch[stretch.length - 1].step) + 1 - from;
  return {
    step: step.toSpliced(from, count, ...stretch.map((each) => each.step)),
    params: params.toSpliced(from, count, ...stretch.map((each) => each.point)),
    loss: /** @type {Values} */ (loss).toSpliced(from, count, ...stretch.map((each) => each.loss)),
  };
}

/** Whether the runs on show are fits to data. @param {State} state */
export function hasData(state) {
  return state.results.comparison?.request.problem.kind === "regression";
}

/** @type {(state: State) => boolean} Whether the runs on show are about to give way to another problem's. */
export const isLeavingProblem = derived(
  ({ request, results }) => [request.problem, results.comparison, results.error, results.cancelled],
  ({ request, results: { comparison, error, cancelled } }) =>
    !error && !cancelled && !sameJson(request.problem, comparison?.request.problem),
);

/** A lesson or a lecturer may keep the answer off the pictures. @param {State} state */
export function showsMinima({ view }) {
  return !view.minima?.hidden;
}

/** @param {State} state */
export function currentTab(state) {
  if (state.view.tab === "lessons" || state.view.tab === "data") return state.view.tab;
  return state.request.problem.kind === "regression" ? "data" : "function";
}

/** @param {State} state */
export function isPractising({ view }) {
  return view.tab === "lessons" && view.lessons?.practice === true && Boolean(view.step?.practice);
}

/** @type {(state: State) => ShownRun[]} The pinned runs. */
export const shownGhosts = derived(
  (state) => [state.results.ghosts, state.prefs.theme],
  ({ results }) =>
    (results.ghosts ?? []).map((/** @type {RunAnswer} */ answer, /** @type {number} */ index) => {
      const { optimizer, learning_rate } = answer.request.method;
      const label = `${optimizerLabel(optimizer, results.catalog)}, η = ${formatNumber(learning_rate, 3)}`;
      return { index, answer, label, colour: theme().ghost };
    }),
);

/** Whether a ghost ran on the problem now shown. @param {State} state @param {ShownRun} ghost */
export function isHere(state, { answer }) {
  return sameJson(answer.request.problem, selectedRun(state)?.answer.request.problem);
}

/** The ghosts whose numbers can be compared with the runs': of the same function, or the same column of a table. @param {State} state */
export function comparableGhosts(state) {
  /** @param {Partial<FilledProblem>} [problem] */
  const subject = ({ formula, preset, dataset, data, target } = {}) => [
    formula,
    preset,
    dataset,
    data,
    target,
  ];
  const shown = subject(selectedRun(state)?.answer.request.problem);
  return shownGhosts(state).filter(({ answer }) => sameJson(subject(answer.request.problem), shown));
}

/** A run's start as a list. It is the request's, which may be ahead of the answer. @param {State} state @returns {number[] | undefined} */
export function startPoint(state, run = selectedRun(state)) {
  if (!run) return undefined;
  const [{ answer }, { start }] = [run, requestOf(state.request, run.index)];
  const asked = answer.parameters.map((/** @type {string} */ name, /** @type {number} */ at) =>
    Array.isArray(start) ? start[at] : start?.[name],
  );
  return asked.every(Number.isFinite) ? asked : answer.trajectory.params[0];
}
