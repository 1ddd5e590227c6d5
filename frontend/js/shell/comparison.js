// There is no Run button: every change of the request is sent as it happens.

import { createChannel } from "../core/channel.js";

/** @param {App} app */
export function followRequest({ store, actions }) {
  const channel = createChannel("comparisons", {
    onAnswer: ({ runs }, request) =>
      actions.setResults({ comparison: { request, runs }, error: undefined, progress: undefined }),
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
