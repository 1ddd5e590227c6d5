// Keeps `results.picture`: the data, and each run's fit at the playback cursor.

import { createChannel } from "../core/channel.js";
import { byId } from "../core/dom.js";
import { sameJson } from "../core/merge.js";
import { hasData, pointAt, pointsOf, selectedRun, shownRuns } from "../core/selectors.js";
import { SKETCH_RANGE, sketchOf } from "./sketch.js";

const MOST_LIT_ROWS = 256;
/** @type {number[]} */
const NO_ROWS = [];

/** The training rows of the selected run's batch at the cursor. @param {State} state @returns {number[]} */
function batchRows(state) {
  const step = state.results.step;
  const current = sameJson(step?.request?.problem, selectedRun(state)?.answer.request.problem);
  return (current && state.view.cursor !== undefined && step?.answer?.batch?.rows) || NO_ROWS;
}

/** The picture with the fits of a preview. Its equations and scores remain the last full answer's. @param {Json} picture @param {RoughAnswer[]} runs */
export function withPreview(picture, runs) {
  const { kind, x, y, rows } = picture;
  /** @param {any[]} values */
  function drawn(values) {
    if (kind === "curve") return { curve: values };
    if (kind === "boundary")
      return {
        grid: y.map((/** @type {number} */ _, /** @type {number} */ row) =>
          values.slice(row * x.length, (row + 1) * x.length),
        ),
      };
    return { predicted: values, residuals: values.map((value, row) => rows.target.values[row] - value) };
  }
  const fits = runs.map(({ fitted }, at) => ({ ...picture.fits[at], ...(fitted && drawn(fitted)) }));
  return { ...picture, fits };
}

/** @param {App} app */
export function followPicture({ store, actions, previews }) {
  previews.add((state) => {
    if (!hasData(state) || state.view.drawer || !state.results.picture) return undefined;
    const { residuals, view, rows } = state.results.picture.request;
    const pixels = byId("fit").clientHeight;
    return { picture: { residuals, view, rows }, selected: selectedRun(state)?.index, pixels };
  });
  const channel = createChannel("fit-pictures", {
    onAnswer(answer, request) {
      const subject = JSON.stringify([request.problem, request.seed, request.view, answer.kind]);
      // A batch adds rows to a sampled picture, and the axes mustn't move with them.
      const before = store.get().results.picture;
      const first = before?.subject === subject ? before.first : answer;
      actions.setResults({ picture: { ...answer, request, subject, first }, pictureError: undefined });
    },
    onError: (error) => actions.setResults({ picture: undefined, pictureError: error }),
  });
  store.watch(
    (state) => {
      const { cursor, data, drawer } = state.view;
      return [
        shownRuns(state),
        cursor,
        data?.show,
        drawer,
        batchRows(state),
        Boolean(sketchOf(state)),
        state.results.between,
      ];
    },
    (state) => {
      if (!hasData(state) || state.view.drawer) return channel.cancel();
      const answers = shownRuns(state).map((run) => run.answer);
      const { problem, seed } = answers[0].request;
      channel.send({
        problem,
        seed,
        points: answers
          .map((answer) => pointsOf(state, answer))
          .map((trajectory) => trajectory.params[pointAt(trajectory, state.view.cursor)]),
        residuals: state.view.data?.show === "residuals",
        view: sketchOf(state) && { x: SKETCH_RANGE, y: SKETCH_RANGE },
        rows: batchRows(state).slice(0, MOST_LIT_ROWS),
      });
    },
  );
}
