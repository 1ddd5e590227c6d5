// Playback as a file. The page draws each frame, and the server encodes them: on a classroom's plain-HTTP address
// a browser has no WebCodecs, and what MediaRecorder writes depends on the browser.

import { untilIdle } from "../core/activity.js";
import { h } from "../core/dom.js";
import { call, pause } from "../core/http.js";
import { deflateBytes } from "../core/link.js";
import { stepsPerSecond } from "../core/pace.js";
import { lastStep } from "../core/selectors.js";
import { pixelsOf, rasterised } from "./sheet.js";

const FRAME_SECONDS = 0.08;
const MOST_FRAMES = 125;
const [OPENING_SECONDS, CLOSING_SECONDS] = [0.48, 2];
/** Of pixels. The server takes no larger frames. */
const MOST_ROWS = 1080;
/** A request keeps room for so many whole frames: the first, the last, and those that overshoot their share. */
const WHOLE_FRAMES = 4;

/** The steps that playback passes through at its chosen speed, or faster if it would be long. @param {State} state */
export function framesOf(state) {
  const last = lastStep(state);
  /** @type {number[]} */
  let steps = [];
  for (let haste = 1; steps.length === 0 || steps.length > MOST_FRAMES; haste *= 1.1) {
    steps = [0];
    for (let position = 0; position < last && steps.length <= MOST_FRAMES; ) {
      position += haste * FRAME_SECONDS * stepsPerSecond(state.view.playback?.speed, position);
      steps.push(Math.min(last, Math.floor(position)));
    }
  }
  return [...new Set(steps)].map((step) => ({
    step,
    seconds:
      FRAME_SECONDS * steps.filter((each) => each === step).length +
      (step === last ? CLOSING_SECONDS : step === 0 ? OPENING_SECONDS : 0),
  }));
}

/**
 * Flattens a sheet's layers. Each picture holds only the pixels that differ from the one before.
 * @param {import("./sheet.js").Sheet} sheet @param {{width: number, height: number}} pixels
 */
function createCamera(sheet, pixels) {
  const canvas = h("canvas", pixels);
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d", { willReadFrequently: true }));
  /** @type {Map<Element, HTMLCanvasElement>} */
  let painted = new Map();
  let before = new Uint32Array(pixels.width * pixels.height);

  return async (/** @type {number} */ step) => {
    const kept = painted;
    painted = new Map();
    for (const layer of await sheet.layers(step)) {
      const picture = kept.get(layer) ?? (await rasterised(sheet.fileOf([layer]), pixels));
      painted.set(layer, picture);
      pen.drawImage(picture, 0, 0);
    }
    const image = pen.getImageData(0, 0, pixels.width, pixels.height);
    const changes = new Uint32Array(image.data.buffer);
    const now = changes.slice();
    for (let at = 0; at < now.length; at++) if (now[at] === before[at]) changes[at] = 0;
    before = now;
    return deflateBytes(image.data);
  };
}

/**
 * Moves the cursor through the runs and back to where it was.
 * @param {App} app @param {import("./sheet.js").Sheet} sheet
 * @param {{format: "gif" | "mp4", zoom: number, signal: AbortSignal, onProgress: (share: number) => void}} options
 *   The progress passes 1 once the frames are drawn, and ends at 2.
 */
export async function animate({ store, actions }, sheet, { format, zoom, signal, onProgress }) {
  const state = store.get();
  const size = pixelsOf(sheet, Math.min(zoom, MOST_ROWS / sheet.height));
  const [planned, shoot] = [framesOf(state), createCamera(sheet, size)];
  let budget = state.results.catalog.limits.max_body_bytes;
  /** @type {Api["Frame"][]} */
  const frames = [];
  const body = { format, ...size, frames };
  let spent = 0;
  try {
    for (const [at, { step, seconds }] of planned.entries()) {
      onProgress(at / planned.length);
      // Where each frame changes most of the picture, there must be fewer of them to fit in one request.
      if (step < lastStep(state) && spent > (budget * at) / planned.length) {
        frames[frames.length - 1].seconds += seconds;
        continue;
      }
      actions.setCursor(step < lastStep(state) ? step : null);
      await pause(0);
      await untilIdle();
      signal.throwIfAborted();
      const pixels = await shoot(step);
      frames.push({ pixels, seconds });
      if (at > 0) spent += pixels.length;
      else {
        budget -= WHOLE_FRAMES * pixels.length;
        // A server that can't write this format should say so before all the frames are drawn.
        await call("exports/frames", body, { signal });
      }
    }
  } finally {
    actions.setCursor(state.view.cursor ?? null);
  }
  const options = { signal, onProgress: (/** @type {number} */ share) => onProgress(1 + share) };
  onProgress(1);
  const { content, media_type } = await call("exports/frames", body, options);
  return new Blob([Uint8Array.from(atob(content), (byte) => byte.charCodeAt(0))], { type: media_type });
}
