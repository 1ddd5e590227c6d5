// Choosing a rate takes trial runs, which cost several previews. So a drag keeps the rates that the server last
// chose, and has them chosen anew on the side.

import { createChannel } from "../core/channel.js";

const PREVIEWS_PER_CHOICE = 16;

export function createChosenRates() {
  /** @type {Api["Method"][]} */
  let chosen = [];
  let previews = 0;
  const channel = createChannel("previews", {
    onAnswer({ runs }) {
      chosen = runs.map((run) => run.method);
    },
    onError() {}, // The preview of that request is refused too.
  });

  return {
    /** @param {RunAnswer[]} runs Of a full answer. */
    take(runs) {
      channel.cancel();
      chosen = runs.map((run) => run.request.method);
      previews = 0;
    },

    /** A request's methods, each with a rate. @param {Json} request @returns {Json[]} */
    filled: ({ methods }) =>
      methods.map((/** @type {Json} */ method, /** @type {number} */ at) => ({
        ...method,
        learning_rate: method.learning_rate ?? chosen[at]?.learning_rate,
      })),

    /** Hears of each preview. A run that escapes, or that never ends, may only need a fresh rate. @param {Json} request @param {Api["RunPreview"][]} runs */
    follow(request, runs) {
      const automatic = runs.filter((_, at) => !request.methods[at].learning_rate);
      const fails = automatic.some(
        (run) => run.escaped || (!request.stop && run.steps === run.stop.max_steps),
      );
      const isDue = ++previews >= PREVIEWS_PER_CHOICE || fails;
      if (automatic.length === 0 || !isDue) return;
      previews = 0;
      channel.send({ ...request, quantities: [], max_points: 2 });
    },
  };
}
