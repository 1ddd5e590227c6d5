// A run may differ from the others in more than its method: its entry's `changes` patch the shared request.

import { difference, isRecord, mergePatch } from "./merge.js";

/** @param {Json} entry Of a request's `methods`. */
export function methodAlone({ label, changes, ...method }) {
  return method;
}

/** The comparison as one of its runs has it. @param {Json} request @param {number} index @returns {Json} */
export function requestOf(request, index) {
  return mergePatch(request, request.methods[index]?.changes ?? {});
}

/** The shared problem, and each run's changes to it. @param {Json} request */
export function problemsOf({ problem, methods }) {
  return [problem, ...methods.map((/** @type {Json} */ entry) => entry.changes?.problem)];
}

/** Whether a run has this part of the request for itself. @param {Json} request @param {number} index @param {string} part */
export function owns({ methods }, index, part) {
  return Object.hasOwn(methods[index]?.changes ?? {}, part);
}

/**
 * The request with whole parts of one run's changes replaced. Undefined shares that part again, and null
 * leaves it to the server's default.
 * @param {Json} request @param {number} index @param {Json} parts
 */
export function withChanges(request, index, parts) {
  const { changes: before, ...entry } = request.methods[index];
  const kept = Object.entries({ ...before, ...parts }).filter(([, value]) => value !== undefined);
  const changes = kept.length ? { changes: Object.fromEntries(kept) } : {};
  return { ...request, methods: request.methods.with(index, { ...entry, ...changes }) };
}

/** The request in which one run has these parts, whatever the others have. @param {Json} request @param {number} index @param {Json} parts */
export function withOwn(request, index, parts) {
  const patches = Object.entries(parts).map(([name, value]) => [
    name,
    isRecord(value) ? { ...difference(request[name], value), ...value } : value,
  ]);
  return withChanges(request, index, Object.fromEntries(patches));
}
