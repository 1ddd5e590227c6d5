// Release 0.2.0 read `x(1)`, `Km` and `y ~ x` as products, and asked nothing about `x2` or `x^T A`.
// Where a link of that time doesn't work under today's reading, its formula is respelt to mean what it did.

import { ApiError, call } from "./http.js";
import { isRecord, mergePatch } from "./merge.js";

const QUOTED = "`[^`]*`";
const KEPT = String.raw`${QUOTED}|_\{?[A-Za-z]{2}`;
const JOINED = String.raw`~|(?<![A-Za-z])(?!ln|pi|[MmNn]u|[Xx]i)[A-Za-z](?=[A-Za-z](?![A-Za-z]))|\p{L}(?=\(\d+\))`;

/** With a space in every product that is now read otherwise. @param {string} formula @param {string[]} columns */
function spelledApart(formula, columns) {
  const names = columns
    .filter((name) => /^\p{L}./u.test(name))
    .sort((a, b) => b.length - a.length)
    .map((name) => `|(?<![A-Za-z])${name.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")}(?!\\w)`);
  const head = String.raw`^(?:${QUOTED}|[^\x60])*=`;
  const pieces = new RegExp(`(${head}|${KEPT}${names.join("")})|${JOINED}`, "gu");
  return formula.replace(pieces, (found, kept) => kept ?? `${found.replace("~", "")} `);
}

/** Whether the link's target, start and axes suit this reading. @param {Json} reading @param {Json} request @param {unknown} axes */
function suits({ parameters, target }, { problem, start }, axes) {
  const named = [...(isRecord(start) ? Object.keys(start) : []), ...(Array.isArray(axes) ? axes : [])];
  return (
    (!target || target === (problem.target ?? target)) &&
    (!Array.isArray(start) || start.length === parameters.length) &&
    named.every((name) => parameters.includes(name))
  );
}

/** @param {unknown} error */
const refusal = (error) => (error instanceof ApiError ? error : Promise.reject(error));

/** The same object if nothing has to change. @param {Json} request @param {unknown} [axes] @returns {Promise<Json>} */
async function migrated(request, axes) {
  const { kind, dataset, data, model, formula: ofFunction } = request.problem ?? {};
  let formula = kind === "regression" ? model?.formula : ofFunction;
  if (typeof formula !== "string") return request;
  const table = kind === "regression" ? await call("tables", { dataset, data }).catch(refusal) : undefined;
  if (table instanceof ApiError) return request;
  const columns = table?.columns.map((/** @type {Json} */ { name }) => name);
  for (let changed = false; ; changed = true) {
    const reading = await call("formulas", { formula, columns }).catch(refusal);
    if (!(reading instanceof ApiError) && suits(reading, request, axes)) {
      return changed
        ? mergePatch(request, { problem: table ? { model: { formula } } : { formula } })
        : request;
    }
    const { literal, position, length } = (reading instanceof ApiError && reading.detail[0]?.ctx) || {};
    const characters = [...formula]; // The server counts code points.
    characters.splice(position, length, literal);
    const respelt = literal ? characters.join("") : spelledApart(formula, columns ?? []);
    if (respelt === formula) return request;
    formula = respelt;
  }
}

/** The same object if no formula in it has to change. @param {{request: Json, view: View}} linked */
export async function withFormulasAsMade(linked) {
  const { request, view } = linked;
  const before = [request, ...(view.pinned ?? [])];
  const after = await Promise.all(before.map((each, at) => migrated(each, at ? undefined : view.axes)));
  if (after.every((each, at) => each === before[at])) return linked;
  return { request: after[0], view: { ...view, ...(view.pinned && { pinned: after.slice(1) }) } };
}
