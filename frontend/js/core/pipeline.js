// A stream of quick requests that keeps up with the pointer, although a round trip takes several frames.

import { ApiError, call } from "./http.js";

const FRAME_MILLISECONDS = 1000 / 60;
/** Browsers open six connections to a server, and one is left for the rest of the page. */
const MOST_IN_FLIGHT = 5;
/** An answer that is this much later than the quickest has stood in a queue. */
const QUEUED_MILLISECONDS = 35;
/** Aborting a request costs its connection, so one that is no longer wanted may take this long to end. */
const GRACE_MILLISECONDS = 400;

/** The quickest round trip of the page's own files. In a crowded room, no answer to a drag would show it. */
function quickestLoad() {
  const loads = /** @type {PerformanceResourceTiming[]} */ ([
    ...performance.getEntriesByType("navigation"),
    ...performance.getEntriesByType("resource"),
  ]);
  const fetched = loads.filter((load) => load.transferSize > 0);
  return Math.min(...fetched.map((load) => load.responseStart - load.requestStart));
}

/**
 * Keeps as many requests in flight as fill the round trip, and fewer, down to one, while they only queue up.
 * Of those that must wait, the newest is sent. An answer that a newer one has overtaken is dropped.
 * @template {Endpoint} Path
 * @template Occasion
 * @param {Path} path
 * @param {object} handlers
 * @param {(answer: Answers[Path], occasion: Occasion) => void} handlers.onAnswer
 * @param {(error: ApiError) => void} handlers.onError
 */
export function createPipeline(path, { onAnswer, onError }) {
  /** @type {Set<AbortController>} */
  const flying = new Set();
  /** @type {{body: Json, occasion: Occasion} | undefined} */
  let next;
  let [sent, heard, room] = [0, 0, 1];
  let [quickest, frame] = [0, 0];
  /** @type {(() => void)[]} */
  let unshown = [];

  /** @param {number} milliseconds What a request took. */
  function adapt(milliseconds) {
    quickest = Math.min(quickest || quickestLoad(), milliseconds);
    const queued = milliseconds - quickest > Math.max(QUEUED_MILLISECONDS, quickest / 2);
    const filling = Math.min(MOST_IN_FLIGHT, Math.ceil(quickest / FRAME_MILLISECONDS) + 1);
    room = Math.max(1, Math.min(filling, room + (queued ? -1 : 1)));
  }

  /** Answers often come in pairs. Each gets a frame of its own, since a frame shows only one. @param {() => void} show */
  function showInTurn(show) {
    unshown = [...unshown.slice(-1), show];
    if (frame) return;
    frame = requestAnimationFrame(function showNext() {
      const first = unshown.shift();
      frame = unshown.length && requestAnimationFrame(showNext);
      first?.();
    });
  }

  async function launch() {
    if (!next || flying.size >= room) return;
    const { body, occasion } = next;
    const [number, control, began] = [++sent, new AbortController(), performance.now()];
    next = undefined;
    flying.add(control);
    const beforeRetry = () => (next || number < sent) && control.abort();
    const outcome = await call(path, body, { signal: control.signal, beforeRetry }).then(
      (answer) => ({ answer, error: undefined }),
      (error) => ({ answer: undefined, error }),
    );
    flying.delete(control);
    adapt(performance.now() - began);
    launch(); // The server works on the next while this one is drawn.
    if (control.signal.aborted || number <= heard) return;
    heard = number;
    const { answer, error } = outcome;
    if (answer) showInTurn(() => onAnswer(answer, occasion));
    else if (error instanceof ApiError) showInTurn(() => onError(error));
    else throw error;
  }

  return {
    /** @param {Json} body @param {Occasion} occasion Comes back with the answer. */
    send(body, occasion) {
      next = { body, occasion };
      launch();
    },

    /** Sends no more. What is in flight is still heard, if it comes soon. */
    end() {
      next = undefined;
      for (const control of flying)
        setTimeout(() => flying.has(control) && control.abort(), GRACE_MILLISECONDS);
    },

    /** No answer to what has been sent so far will be heard. */
    outdate() {
      [heard, unshown] = [sent, []];
    },
  };
}
