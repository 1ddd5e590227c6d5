// What a drag asks in place of a comparison, and how its answer is unpacked for the figures.

import { requestOf } from "../core/changes.js";
import { selectedRun } from "../core/selectors.js";

/** @param {Api["Series"]} series @param {number} [length] Filled up with nulls to this. @returns {any[]} */
function valuesOf({ origin, scale, unit, gaps, moves }, length = 0) {
  const values = [];
  let level = 0;
  for (const [corner, gap] of gaps.entries()) {
    for (let left = (gap || 1) - 1; left >= 0; left--)
      values.push(origin + scale * Math.sinh(unit * (level + moves[corner] * (1 - left / (gap || 1)))));
    level += moves[corner];
  }
  while (values.length < length) values.push(null);
  return values;
}

/** @param {Api["RunPreview"]} run */
function trajectoryOf({ steps, strides, axes, quantities, parameters }) {
  const step = [0];
  for (const stride of strides ?? Array(steps).fill(1)) step.push(step[step.length - 1] + stride);
  /** @param {Api["Series"][]} columns */
  function rows(columns) {
    const values = columns.map((series) => valuesOf(series, step.length));
    return values.length ? step.map((_, at) => values.map((column) => column[at])) : [];
  }
  const charted = Object.entries(quantities).map(([name, series]) => [name, valuesOf(series, step.length)]);
  const lines = { loss: [], grad_norm: [], learning_rate: [], ...Object.fromEntries(charted) };
  return { ...lines, step, places: rows(axes), params: rows(parameters) };
}

/**
 * @param {Api["PreviewAnswer"]} answer
 * @param {Json} request The comparison that it previews.
 * @param {RunAnswer[]} earlier Full answers on the same problems.
 * @returns {RoughAnswer[]}
 */
export function roughAnswers({ runs }, request, earlier) {
  return runs.map((run, at) => ({
    parameters: earlier[at].parameters,
    request: {
      ...earlier[at].request,
      start: requestOf(request, at).start,
      seed: requestOf(request, at).seed,
      stop: run.stop,
      method: /** @type {any} */ (run.method),
    },
    steps: run.steps,
    steps_per_epoch: run.steps_per_epoch,
    escaped: run.escaped,
    slope: run.slope,
    fitted: run.fit && valuesOf(run.fit),
    trajectory: trajectoryOf(run),
  }));
}

/** Each figure adds what it draws, as fields of POST /previews. */
export function createPreviews() {
  /** @type {((state: State) => Json | undefined)[]} */
  const figures = [];
  return {
    /** @param {(typeof figures)[number]} drawn */
    add: (drawn) => void figures.push(drawn),

    /** @param {State} state */
    body(state) {
      const parts = figures.map((drawn) => drawn(state) ?? {});
      return Object.assign({}, state.request, ...parts, {
        quantities: [...new Set(["loss", ...parts.flatMap((part) => part.quantities ?? [])])],
        selected: selectedRun(state)?.index,
        pixels: Math.max(1, ...parts.map((part) => part.pixels ?? 0)),
        cursor: state.view.cursor === undefined ? undefined : Math.max(0, Math.floor(state.view.cursor) || 0),
      });
    },
  };
}
