// The only module that talks to the server.

import { showActivity } from "./activity.js";
import { language, t } from "./i18n.js";

const API = "api/v1/";
const RECONNECT_MILLISECONDS = 1000;

/** A refusal. Its message is the server's sentence for the user. */
export class ApiError extends Error {
  /** @param {number} status @param {Json[]} detail */
  constructor(status, detail) {
    super(detail.map((item) => item.msg).join(" "));
    this.status = status;
    this.detail = detail;
    /** @type {(string | number)[]} The path of the first fault within the request, without "body". */
    this.loc = (detail[0]?.loc ?? []).slice(1);
  }
}

/**
 * @typedef {"lost" | "busy"} Obstacle
 * @typedef {{answer: any} | {obstacle: Obstacle, wait: number}} Outcome Of one try.
 * @typedef {object} CallOptions
 * @property {AbortSignal} [signal]
 * @property {(share: number, event: Json) => void} [onProgress]
 * @property {() => void} [onBusy] Called each time that the server asks us to wait.
 * @property {() => void} [beforeRetry] The last chance to abort.
 */

let classCode = "";
const waiting = { lost: 0, busy: 0 };
/** @type {(obstacle: Obstacle | null) => void} */
let announce = () => {};

/** Tells `listener` what calls are waiting for, or null once none is. @param {typeof announce} listener */
export function onWaiting(listener) {
  announce = listener;
}

/** @type {(error: ApiError) => Promise<void>} */
let unlock = (error) => Promise.reject(error);

/** A call refused with 401 is repeated once `handler` resolves. @param {typeof unlock} handler */
export function onLocked(handler) {
  unlock = handler;
}

/** @typedef {(path: string, body: any) => Promise<any>} StandIn */

/** @type {StandIn | undefined} */
let standIn;

/** A saved page has no server, and answers its own calls. @param {StandIn} answer */
export function answerWith(answer) {
  standIn = answer;
}

/** @param {string} code The class code, which every later call carries. */
export function setClassCode(code) {
  classCode = code;
}

export function currentClassCode() {
  return classCode;
}

/** @returns {Record<string, string>} */
function commonHeaders() {
  return {
    "Accept-Language": language(),
    ...(classCode && { "X-Class-Code": encodeURIComponent(classCode) }),
  };
}

/** @param {Obstacle} obstacle @param {number} change */
function countWaiting(obstacle, change) {
  waiting[obstacle] += change;
  announce(waiting.lost ? "lost" : waiting.busy ? "busy" : null);
}

/** @param {number} milliseconds @param {AbortSignal} [signal] */
export function pause(milliseconds, signal) {
  return new Promise((resolve) => {
    setTimeout(resolve, milliseconds);
    signal?.addEventListener("abort", resolve, { once: true });
  });
}

/** @param {number} status @param {string} text */
function refusal(status, text) {
  try {
    return new ApiError(status, JSON.parse(text).detail);
  } catch {
    return new ApiError(status, [{ msg: `HTTP ${status}` }]); // A proxy's own page.
  }
}

/** @param {number} status @param {string | null} retryAfter @returns {Outcome | undefined} */
function busyOutcome(status, retryAfter) {
  if (status !== 429 && status !== 503) return undefined;
  return { obstacle: "busy", wait: 1000 * (Number(retryAfter) || 1) };
}

/** @param {Response} response @param {NonNullable<CallOptions["onProgress"]>} onProgress */
async function readEvents(response, onProgress) {
  const reader = /** @type {ReadableStream} */ (response.body)
    .pipeThrough(new TextDecoderStream())
    .getReader();
  let unread = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const blocks = (unread + chunk.value).split("\n\n");
    unread = blocks.pop() ?? "";
    for (const block of blocks) {
      const name = /^event: ?(.*)$/m.exec(block)?.[1];
      const data = name && JSON.parse(block.slice(block.indexOf("data:") + "data:".length));
      if (name === "result") return data;
      if (name === "error") throw new ApiError(data.status ?? 422, data.detail);
      if (name === "progress") onProgress(data.done, data);
    }
  }
  throw new TypeError("The stream ended before its result");
}

/** @param {string} path @param {unknown} body @param {CallOptions} options */
function send(path, body, { signal, onProgress }) {
  const headers = { ...commonHeaders(), Accept: onProgress ? "text/event-stream" : "application/json" };
  if (body === undefined) return fetch(API + path, { headers, signal });
  return fetch(API + path, {
    method: "POST",
    headers: { ...headers, "Content-Type": "application/json" },
    body: typeof body === "string" ? body : JSON.stringify(body),
    signal,
  });
}

/**
 * One try: the answer, or what stands in its way and how long to wait.
 * @param {string} path @param {unknown} body @param {CallOptions} options
 * @returns {Promise<Outcome>}
 */
async function attempt(path, body, options) {
  const lost = /** @type {const} */ ({ obstacle: "lost", wait: RECONNECT_MILLISECONDS });
  try {
    const response = await send(path, body, options);
    if (response.status === 502 || response.status === 504) return lost;
    if (!response.ok) {
      const error = refusal(response.status, await response.text());
      const busy = busyOutcome(response.status, response.headers.get("Retry-After"));
      if (busy) return busy;
      throw error;
    }
    const type = response.headers.get("Content-Type") ?? "";
    if (options.onProgress && type.includes("event-stream")) {
      return { answer: await readEvents(response, options.onProgress) };
    }
    return { answer: await response.json() };
  } catch (error) {
    if (error instanceof TypeError) return lost; // How fetch reports a network failure.
    if (!(error instanceof ApiError)) throw error;
    const busy = busyOutcome(error.status, null); // As the last event of a stream.
    if (busy) return busy;
    if (error.status !== 401) throw error;
    await unlock(error);
    return attempt(path, body, options);
  }
}

/** @param {() => Promise<Outcome>} tryOnce @param {CallOptions} options */
async function persist(tryOnce, { signal, onBusy, beforeRetry }) {
  /** @type {Obstacle | undefined} */
  let obstacle;
  try {
    for (;;) {
      const began = performance.now();
      const outcome = await tryOnce();
      if ("answer" in outcome) return outcome.answer;
      countWaiting(outcome.obstacle, +1);
      if (obstacle) countWaiting(obstacle, -1);
      obstacle = outcome.obstacle;
      if (obstacle === "busy") onBusy?.();
      // A large file spends at least half its time off the network.
      const wait = Math.max(outcome.wait, obstacle === "busy" ? performance.now() - began : 0);
      // The random part keeps a whole class from coming back at the same instant.
      await pause(wait * (1 + Math.random() / 2), signal);
      if (!signal?.aborted) beforeRetry?.();
      signal?.throwIfAborted();
    }
  } finally {
    if (obstacle) countWaiting(obstacle, -1);
  }
}

/**
 * POSTs `body`, or GETs without one. Waits out a busy or absent server, and throws an ApiError on a refusal.
 * @template {Endpoint} Path
 * @param {Path} path Within /api/v1, such as "runs".
 * @param {unknown} [body]
 * @param {CallOptions} [options] With `onProgress`, the answer is streamed.
 * @returns {Promise<Answers[Path]>}
 */
export function call(path, body, options = {}) {
  if (standIn) return showActivity(standIn(path, typeof body === "string" ? JSON.parse(body) : body));
  return showActivity(persist(() => attempt(path, body, options), options));
}

/** What the server is still doing before it can answer runs, or null. */
export async function startupMessage() {
  const response = await send("health", undefined, {}).catch(() => null);
  return response?.status === 503 ? refusal(response.status, await response.text()).message : null;
}

/** @param {string} path @param {FormData} form @param {CallOptions} options @returns {Promise<Outcome>} */
function attemptUpload(path, form, { signal, onProgress }) {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest(); // fetch can't report an upload's progress.
    request.open("POST", API + path);
    for (const [name, value] of Object.entries(commonHeaders())) request.setRequestHeader(name, value);
    request.upload.onprogress = (event) => onProgress?.(event.loaded / event.total, {});
    request.onload = () => {
      const busy = busyOutcome(request.status, request.getResponseHeader("Retry-After"));
      if (busy || request.status < 300) resolve(busy ?? { answer: JSON.parse(request.responseText) });
      else reject(refusal(request.status, request.responseText));
    };
    request.onerror = () => reject(new ApiError(0, [{ msg: t("page.upload_failed") }]));
    request.onabort = () => reject(signal?.reason);
    signal?.addEventListener("abort", () => request.abort());
    request.send(form);
  });
}

/**
 * POSTs a form, and reports the share of it that has been sent. Waits out a busy server.
 * A network failure is an ApiError of status 0.
 * @template {Endpoint} Path
 * @param {Path} path @param {FormData} form @param {CallOptions} [options]
 * @returns {Promise<Answers[Path]>}
 */
export function upload(path, form, options = {}) {
  return showActivity(persist(() => attemptUpload(path, form, options), options));
}
