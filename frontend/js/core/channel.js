// A stream of requests of which only the newest matters.

import { ApiError, call } from "./http.js";

/** How long a request may keep a newer one waiting, once the user has stopped changing things. */
const PATIENCE_MILLISECONDS = 150;
/** The progress of a quicker request would only flicker. */
const QUICK_MILLISECONDS = 180;
/** A request that has said nothing by now is reported as under way, so that it can be cancelled. */
const SILENT_MILLISECONDS = 500;

/**
 * Keeps one request in flight, then sends the newest. Answers therefore arrive in order, and a late one can't
 * overwrite a newer one. Sending the same body twice in a row does nothing, unless it was refused.
 * @template {Endpoint} Path
 * @param {Path} path
 * @param {object} handlers
 * @param {(answer: Answers[Path], body: any) => void} handlers.onAnswer
 * @param {(error: ApiError, body: any) => void} handlers.onError Only for the newest body.
 * @param {(share: number, event: Json) => void} [handlers.onProgress] Asks for a streamed answer.
 */
export function createChannel(path, { onAnswer, onError, onProgress }) {
  /** @type {AbortController | undefined} */
  let flying;
  /** @type {{body: Json, text: string} | undefined} */
  let next;
  let newest = "";
  let patience = 0;

  async function launch() {
    clearTimeout(patience);
    flying = next && new AbortController();
    if (!next || !flying) return;
    const { body, text } = next;
    const { signal } = flying;
    next = undefined;
    const began = performance.now();
    const silence = setTimeout(() => signal.aborted || onProgress?.(0, {}), SILENT_MILLISECONDS);
    /** @type {typeof onProgress} */
    const report = (share, event) => {
      if (performance.now() - began < QUICK_MILLISECONDS) return;
      clearTimeout(silence);
      onProgress?.(share, event);
    };
    const outcome = await call(path, text, {
      signal,
      onProgress: onProgress && report,
      onBusy: () => onProgress?.(0, {}),
      beforeRetry: () => next && flying?.abort(),
    }).then(
      (answer) => ({ answer, error: undefined }),
      (error) => ({ answer: undefined, error }),
    );
    clearTimeout(silence);
    const superseded = next !== undefined;
    launch(); // The server works on the next while this one is drawn.
    if (signal.aborted) return;
    if (outcome.answer) onAnswer(outcome.answer, body);
    else if (!(outcome.error instanceof ApiError)) throw outcome.error;
    else if (!superseded) {
      newest = "";
      onError(outcome.error, body);
    }
  }

  return {
    /** @param {Json} body @returns {boolean} False if it was a repeat. */
    send(body) {
      const text = JSON.stringify(body);
      if (text === newest) return false;
      newest = text;
      next = { body, text };
      clearTimeout(patience);
      if (flying) patience = setTimeout(() => flying?.abort(), PATIENCE_MILLISECONDS);
      else launch();
      return true;
    },

    /** Lets the last body be sent again. */
    forget() {
      newest = "";
    },

    /** Drops what is in flight and what is waiting. The server stops its work. */
    cancel() {
      newest = "";
      next = undefined;
      flying?.abort();
    },
  };
}
