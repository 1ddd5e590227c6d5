// The thin bar along the top, which shows while any work is under way. The compositor moves it, so it keeps
// going while a figure holds the main thread, provided that a frame with it was painted first.

import { byId } from "./dom.js";

const IDLE_GLANCE_MILLISECONDS = 5;

const bar = byId("activity");
let tasks = 0;
let moving = false;
/** @type {Promise<unknown>} */
let barPainted = Promise.resolve();

function update() {
  const idle = tasks === 0 || moving;
  if (bar.hidden === idle) return;
  bar.hidden = idle;
  if (!idle) barPainted = new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
}

/** A drag or playback is its own sign of life. @param {boolean} now */
export function setMoving(now) {
  moving = now;
  if (moving) update();
  else requestAnimationFrame(update);
}

export function isMoving() {
  return moving;
}

/** Shows the bar until `work` has settled. @template T @param {Promise<T>} work */
export function showActivity(work) {
  tasks++;
  update();
  return work.finally(() => {
    // One piece of work often starts the next, and the bar shouldn't begin anew.
    if (--tasks === 0 && !bar.hidden) requestAnimationFrame(update);
  });
}

/** Waits until no work is under way, also what that work starts. Says whether there was any. */
export async function untilIdle() {
  const wasBusy = tasks > 0;
  while (tasks > 0) await new Promise((resolve) => setTimeout(resolve, IDLE_GLANCE_MILLISECONDS));
  return wasBusy;
}

/** For work that blocks the page: runs it once the bar is on the screen. @template T @param {() => T} work */
export function behindBar(work) {
  return showActivity(Promise.resolve().then(() => barPainted.then(work)));
}
