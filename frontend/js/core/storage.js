// What this browser remembers. Storage can be refused, as in a frame on another site: then it remembers nothing.

const PREFIX = "descentlab.";

/** @param {string} key */
export function recall(key) {
  try {
    return localStorage.getItem(PREFIX + key);
  } catch {
    return null;
  }
}

/** @param {string} key @param {string} value */
export function remember(key, value) {
  try {
    localStorage.setItem(PREFIX + key, value);
  } catch {}
}
