// There is no Run button: every change of the request is sent as it happens.

import { createChannel } from "../core/channel.js";

/** @param {App} app */
export function followRequest({ store, actions }) {
  /** The server may suit an empty method to the problem. Any edit would undo that, unless the request names it. @param {Json[]} methods @param {RunAnswer[]} runs */
  function nameChosenOptimizers(methods, runs) {
    for (const [index, { request }] of runs.entries()) {
      const { name } = request.method.optimizer;
      const isChosen =
        !Object.keys(methods[index]).length && name !== store.get().results.catalog.optimizers[0].name;
      if (isChosen) actions.patchMethod(index, { optimizer: { name } });
    }
  }

  const channel = createChannel("comparisons", {
    onAnswer({ runs }, request) {
      actions.setResults({ comparison: { request, runs }, error: undefined, progress: undefined });
      if (request === store.get().request) nameChosenOptimizers(request.methods, runs);
    },
    onError: (error) => actions.setResults({ error, progress: undefined }),
    onProgress: (progress) => actions.setResults({ progress }),
  });

  store.watch(
    (state) => state.request,
    () => actions.setResults({ cancelled: false }),
  );
  store.watch(
    (state) => [state.request, Boolean(state.results.cancelled)],
    ({ request, results }) => {
      if (!results.cancelled) return void channel.send(request);
      channel.cancel();
      actions.setResults({ progress: undefined });
    },
  );
}
