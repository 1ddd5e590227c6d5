// What this browser remembers. Storage can be refused, as in a frame on another site: then it remembers nothing.

const PREFIX = "descentlab.";

/** @typedef {"localStorage" | "sessionStorage"} Place The second is this tab's alone, and ends with it. */

/** @param {string} key @param {Place} [place] */
export function recall(key, place = "localStorage") {
  try {
    return window[place].getItem(PREFIX + key);
  } catch {
    return null;
  }
}

/** @param {string} key @param {string} value @param {Place} [place] */
export function remember(key, value, place = "localStorage") {
  try {
    window[place].setItem(PREFIX + key, value);
  } catch {}
}
