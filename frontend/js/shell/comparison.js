// There is no Run button: every change of the request is sent as it happens. While something is dragged, only
// the lines are asked for. The full answer, with its verdict, follows once the pointer rests or lets go.

import { methodAlone, problemsOf } from "../core/changes.js";
import { createChannel } from "../core/channel.js";
import { sameJson } from "../core/merge.js";
import { createPipeline } from "../core/pipeline.js";
import { createChosenRates } from "./chosen-rates.js";
import { roughAnswers } from "./previews.js";

const RESTING_MILLISECONDS = 300;

/** Another problem needs another landscape, which only a full answer brings. @param {State} state */
function canPreview({ request, results: { dragging, comparison, frame, recorded } }) {
  if (recorded) return false;
  return Boolean(
    dragging && frame && comparison && sameJson(problemsOf(request), problemsOf(comparison.request)),
  );
}

/** @param {App} app */
export function followRequest({ store, actions, previews }) {
  /** The server may suit an empty method to the problem. Any edit would undo that, unless the request names it. @param {Json[]} methods @param {RunAnswer[]} runs */
  function nameChosenOptimizers(methods, runs) {
    for (const [index, { request }] of runs.entries()) {
      const { name } = request.method.optimizer;
      const isChosen =
        !Object.keys(methodAlone(methods[index])).length &&
        name !== store.get().results.catalog.optimizers[0].name;
      if (isChosen) actions.patchMethod(index, { optimizer: { name } });
    }
  }

  let resting = 0;
  const settled = { error: undefined, progress: undefined };
  const rates = createChosenRates();
  const pipeline = createPipeline("previews", {
    onAnswer(answer, /** @type {State} */ { request, results: { comparison } }) {
      if (resting) rates.follow(request, answer.runs);
      const runs = comparison && roughAnswers(answer, request, comparison.runs);
      actions.setResults({ preview: runs && { request, runs }, ...settled });
    },
    onError: (error) => actions.setResults({ ...settled, error }),
  });
  const channel = createChannel("comparisons", {
    onAnswer(answer, request) {
      const { runs } = answer;
      pipeline.outdate();
      rates.take(runs);
      actions.setResults({ comparison: { ...answer, request }, preview: undefined, ...settled });
      if (request === store.get().request) nameChosenOptimizers(request.methods, runs);
    },
    onError(error) {
      pipeline.outdate();
      actions.setResults({ ...settled, preview: undefined, error });
    },
    onProgress: (progress) => actions.setResults({ progress }),
  });

  function askInFull() {
    clearTimeout(resting);
    resting = 0;
    pipeline.end();
    channel.send(store.get().request);
  }

  /** @param {State} state */
  function askRoughly(state) {
    clearTimeout(resting);
    resting = setTimeout(askInFull, RESTING_MILLISECONDS);
    channel.cancel();
    pipeline.send({ ...previews.body(state), methods: rates.filled(state.request) }, state);
  }

  store.watch(
    (state) => state.request,
    () => actions.setResults({ cancelled: false }),
  );
  store.watch(
    (state) => [state.request, Boolean(state.results.cancelled)],
    (state) => {
      if (!state.results.cancelled) return canPreview(state) ? askRoughly(state) : askInFull();
      channel.cancel();
      actions.setResults({ progress: undefined });
    },
  );
  store.watch(
    (state) => state.results.dragging,
    ({ results }) => resting && !results.dragging && askInFull(),
  );
}
