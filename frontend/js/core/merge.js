/** @param {unknown} value @returns {value is Json} */
export function isRecord(value) {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** @param {unknown} a @param {unknown} b */
export function sameJson(a, b) {
  return a === b || JSON.stringify(a) === JSON.stringify(b);
}

/** In any order. @param {Json} a @param {Json} b */
export function sameEntries(a, b) {
  return Object.keys({ ...a, ...b }).every((key) => a[key] === b[key]);
}

/**
 * Applies a JSON merge patch (RFC 7396): null deletes, and arrays are replaced whole.
 * What the patch leaves as it was keeps its identity.
 * @param {any} target
 * @param {any} patch
 * @returns {any}
 */
export function mergePatch(target, patch) {
  if (!isRecord(patch)) return patch;
  const merged = new Map(isRecord(target) ? Object.entries(target) : []);
  let changed = !isRecord(target);
  for (const [key, value] of Object.entries(patch)) {
    const before = merged.get(key);
    if (value === null || value === undefined) merged.delete(key);
    else merged.set(key, mergePatch(before, value));
    changed ||= merged.get(key) !== before;
  }
  return changed ? Object.fromEntries(merged) : target;
}

/** The merge patch that turns one into the other. @param {any} before @param {any} after @returns {any} */
export function difference(before, after) {
  if (!isRecord(before) || !isRecord(after)) return after ?? null;
  const keys = Object.keys({ ...before, ...after }).filter((key) => !sameJson(before[key], after[key]));
  return Object.fromEntries(keys.map((key) => [key, difference(before[key], after[key])]));
}
