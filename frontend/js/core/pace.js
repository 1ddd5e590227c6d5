// How fast playback goes, on the page and in an exported animation.

/** In steps a second. */
export const SPEEDS = [1, 4, 15, 60, 500];

/** Most of a descent happens early, so by default playback gathers speed. @param {unknown} chosen @param {number} step */
export function stepsPerSecond(chosen, step) {
  return SPEEDS.find((speed) => speed === chosen) ?? Math.max(6, step / 2);
}
