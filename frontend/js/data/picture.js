// Keeps `results.picture`: the data, and each run's fit at the playback cursor.

import { createChannel } from "../core/channel.js";
import { byId } from "../core/dom.js";
import { sameJson } from "../core/merge.js";
import {
  hasData,
  isOnLandscape,
  landscapeAnswers,
  pointAt,
  pointsOf,
  selectedRun,
  shownRuns,
} from "../core/selectors.js";
import { SKETCH_RANGE, sketchOf } from "./sketch.js";

const MOST_LIT_ROWS = 256;
const TRAIL_FITS = 12;
/** @type {number[]} */
const NO_ROWS = [];

/** The training rows of the selected run's batch at the cursor. @param {State} state @returns {number[]} */
function batchRows(state) {
  const step = state.results.step;
  const current = sameJson(step?.request?.problem, selectedRun(state)?.answer.request.problem);
  return (current && state.view.cursor !== undefined && step?.answer?.batch?.rows) || NO_ROWS;
}

/** The selected run's points before the cursor. Most of the way is made early, so they thin out. @param {State} state */
function trailPoints(state) {
  const trajectory = selectedRun(state)?.answer.trajectory;
  if (!trajectory || !state.view.data?.trail || state.view.data.show) return [];
  const last = trajectory.step[trajectory.step.length - 1];
  const steps = Array.from({ length: TRAIL_FITS }, (_, at) =>
    Math.max(at, Math.floor(last ** (at / TRAIL_FITS)) - 1),
  );
  const past = steps.filter((step) => step < Math.min(last, state.view.cursor ?? last));
  return [...new Set(past.map((step) => trajectory.params[pointAt(trajectory, step)]))];
}

/** A fit of other columns than the picture's has only its numbers. @param {Json} fit */
export function isDrawn({ curve, grid, regions, predicted }) {
  return Boolean(curve ?? grid ?? regions ?? predicted);
}

/** The picture with the fits of a preview. Its equations, scores and trail remain the last full answer's. @param {Json} picture @param {RoughAnswer[]} runs */
export function withPreview(picture, runs) {
  const { kind, x, y, rows } = picture;
  /** @param {any[]} values */
  function drawn(values) {
    if (kind === "curve") return { curve: values };
    if (y)
      return {
        [kind === "regions" ? kind : "grid"]: y.map((/** @type {number} */ _, /** @type {number} */ row) =>
          values.slice(row * x.length, (row + 1) * x.length),
        ),
      };
    return { predicted: values, residuals: values.map((value, row) => rows.target.values[row] - value) };
  }
  const fits = runs.map(({ fitted }, at) => ({
    ...picture.fits[at],
    ...(fitted && isDrawn(picture.fits[at]) && drawn(fitted)),
  }));
  return { ...picture, fits, isRough: true };
}

/** @param {App} app */
export function followPicture({ store, actions, previews }) {
  previews.add((state) => {
    if (!hasData(state) || state.view.drawer || !state.results.picture) return undefined;
    const { x, y, request } = state.results.picture;
    const { residuals, rows } = request;
    const view = x ? { x: [x[0], x.at(-1)], y: y && [y[0], y.at(-1)] } : undefined;
    const pixels = byId("fit").clientHeight;
    return { picture: { residuals, view, rows }, pixels };
  });
  /** @type {WeakMap<Json, number>} How many of a request's points are runs. The rest are the trail. */
  const runCounts = new WeakMap();
  const channel = createChannel("fit-pictures", {
    onAnswer(answer, request) {
      const subject = JSON.stringify([request.problem, request.seed, request.view, answer.kind]);
      // A batch adds rows to a sampled picture, and the axes mustn't move with them.
      const before = store.get().results.picture;
      const first = before?.subject === subject ? before.first : answer;
      const count = runCounts.get(request);
      const [fits, trail] = [answer.fits.slice(0, count), answer.fits.slice(count)];
      const picture = { ...answer, fits, trail, request, subject, first };
      actions.setResults({ picture, pictureError: undefined });
    },
    onError: (error) => actions.setResults({ picture: undefined, pictureError: error }),
  });
  store.watch(
    (state) => {
      const { cursor, data, drawer } = state.view;
      return [
        landscapeAnswers(state),
        shownRuns(state),
        cursor,
        data?.show,
        data?.trail && selectedRun(state),
        drawer,
        batchRows(state),
        Boolean(sketchOf(state)),
        state.results.between,
      ];
    },
    (state) => {
      if (!hasData(state) || state.view.drawer) return channel.cancel();
      const answers = shownRuns(state).map((run) => run.answer);
      const { problem, seed } = landscapeAnswers(state)[0].request;
      const owners = shownRuns(state).map((run) =>
        isOnLandscape(state, run)
          ? null
          : { problem: run.answer.request.problem, seed: run.answer.request.seed },
      );
      const points = answers
        .map((answer) => pointsOf(state, answer))
        .map((trajectory) => trajectory.params[pointAt(trajectory, state.view.cursor)]);
      const request = {
        problem,
        seed,
        points: [...points, ...trailPoints(state)],
        owners: owners.some(Boolean) ? owners : undefined,
        residuals: state.view.data?.show === "residuals",
        view: sketchOf(state) && { x: SKETCH_RANGE, y: SKETCH_RANGE },
        rows: batchRows(state).slice(0, MOST_LIT_ROWS),
      };
      runCounts.set(request, points.length);
      channel.send(request);
    },
  );
}
