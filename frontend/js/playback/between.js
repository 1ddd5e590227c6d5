// A long run comes thinned. The points around the cursor are fetched, so that its dot stands at that very step.

import { createChannel } from "../core/channel.js";
import { pointAt, shownRuns } from "../core/selectors.js";

const STEPS_AT_ONCE = 20;
/** In steps a second. Faster playback would have moved on before an answer came. */
const FASTEST_FOLLOWED = 15;

/** @param {State} state */
function isRushing({ results, view }) {
  return Boolean(results.dragging || (results.playing && !(view.playback?.speed <= FASTEST_FOLLOWED)));
}

/** Keeps `results.between`: for each run, the stretch of its steps that was last asked for. @param {App} app */
export function followCursor({ store, actions }) {
  /** @type {WeakMap<Json, RunAnswer>} */
  const asked = new WeakMap();
  const channels = Array.from({ length: store.get().results.catalog.limits.max_runs }, (_, index) =>
    createChannel("iterations", {
      onAnswer({ iterations }, body) {
        const stretch = { of: asked.get(body), iterations };
        actions.setResults({ between: { ...store.get().results.between, [index]: stretch } });
      },
      onError() {}, // The dot stays at the last recorded point.
    }),
  );

  store.watch(shownRuns, () => {
    for (const channel of channels) channel.cancel();
  });
  store.watch(
    (state) => [shownRuns(state), state.view.cursor, isRushing(state)],
    (state) => {
      const { cursor } = state.view;
      if (cursor === undefined || isRushing(state)) return;
      for (const { index, answer } of shownRuns(state)) {
        const { request, steps, trajectory } = answer;
        if (cursor >= steps || trajectory.step[pointAt(trajectory, cursor)] === cursor) continue;
        const step = cursor - (cursor % STEPS_AT_ONCE);
        const body = { ...request, step, count: Math.min(STEPS_AT_ONCE, steps - step) };
        asked.set(body, answer);
        channels[index].send(body);
      }
    },
  );
}
