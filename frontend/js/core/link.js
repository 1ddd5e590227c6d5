// A link's fragment is "#v1=" and then {"request": …, "view": …} as JSON, deflated (zlib), in base64url.

import { isRecord } from "./merge.js";

const VERSION = 1;
const MAX_JSON_BYTES = 4 << 20;
const MAX_DEPTH = 16;

/** Its message is the key of a sentence for the user. */
export class LinkError extends Error {}

const isCount = (/** @type {any} */ value) => Number.isSafeInteger(value) && value >= 0;
const isText = (/** @type {unknown} */ value) => typeof value === "string";
const isRange = (/** @type {any} */ range) =>
  Array.isArray(range) && range.length === 2 && range.every(Number.isFinite) && range[0] < range[1];

/** @type {Record<string, (value: any) => boolean>} Any other field is a feature's, and must be an object. */
const VIEW_FIELDS = {
  tab: isText,
  drawer: isText,
  mode: isText,
  selected: isCount,
  cursor: isCount,
  colours: (value) => Array.isArray(value) && value.every(isCount),
  arrows: (value) => value === true,
  terms: (value) => value === true,
  window: (value) => isRange(value?.x) && (value.y == null || isRange(value.y)),
  axes: (value) =>
    value === "principal" || (Array.isArray(value) && value.length === 2 && value.every(isText)),
  pinned: (value) => Array.isArray(value) && value.every((run) => isRecord(run) && isRecord(run.method)),
};

/** @param {unknown} value @param {number} room @returns {boolean} */
function fitsDepth(value, room) {
  if (typeof value !== "object" || value === null) return true;
  return room > 0 && Object.values(value).every((inner) => fitsDepth(inner, room - 1));
}

/** The API takes a bare name for an optimizer or a schedule. The controls need the long form. @param {Json} method */
function spelledOut(method) {
  const bare = ["optimizer", "schedule"].filter((part) => isText(method[part]));
  return { ...method, ...Object.fromEntries(bare.map((part) => [part, { name: method[part] }])) };
}

/** The server judges the request's content. This checks only the shape that the page relies on. @param {any} saved */
export function checkedState(saved) {
  const { problem, method = {}, methods = [method], ...rest } = saved.request;
  const sound = isRecord(problem) && Array.isArray(methods) && methods.length > 0 && methods.every(isRecord);
  if (!sound || !fitsDepth(saved, MAX_DEPTH)) throw new TypeError("Not a request");
  const fields = Object.entries(isRecord(saved.view) ? saved.view : {});
  const view = fields.filter(([name, value]) =>
    (Object.hasOwn(VIEW_FIELDS, name) ? VIEW_FIELDS[name] : isRecord)(value),
  );
  return { request: { problem, methods: methods.map(spelledOut), ...rest }, view: Object.fromEntries(view) };
}

/** @param {string} base64 Of deflated bytes, in either alphabet. @param {number} [most] In bytes. */
export function inflate(base64, most = MAX_JSON_BYTES) {
  const binary = atob(base64.replaceAll("-", "+").replaceAll("_", "/"));
  const bytes = new Uint8Array(binary.length).map((_, at) => binary.charCodeAt(at));
  let size = 0;
  const capped = new TransformStream({
    transform(chunk, stream) {
      size += chunk.length;
      if (size > most) throw new RangeError("Too large");
      stream.enqueue(chunk);
    },
  });
  return new Response(
    new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate")).pipeThrough(capped),
  );
}

/** As JSON, deflated, in base64url. @param {unknown} value */
export function deflate(value) {
  return deflateBytes(JSON.stringify(value));
}

/** In base64url. @param {BlobPart} content */
export async function deflateBytes(content) {
  const deflated = new Blob([content]).stream().pipeThrough(new CompressionStream("deflate"));
  const bytes = new Uint8Array(await new Response(deflated).arrayBuffer());
  const base64 = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  return base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

/** @param {{request: Json, view?: View}} state @returns {Promise<string>} The fragment, with its "#". */
export async function encodeLink({ request, view }) {
  return `#v${VERSION}=${await deflate({ request, view })}`;
}

/** @param {string} fragment @returns {Promise<{request: Json, view: View} | null>} Null if it is no link. */
export async function decodeLink(fragment) {
  const [, version, payload] = /^#v(\d+)=(.*)$/s.exec(fragment) ?? [];
  if (!version) return null;
  if (Number(version) > VERSION) throw new LinkError("page.link_newer");
  try {
    return checkedState(await inflate(payload).json());
  } catch {
    throw new LinkError("page.link_damaged");
  }
}

/** The address that opens this state. @param {{request: Json, view?: View}} state @param {string} [page] */
export async function linkTo(state, page = ".") {
  return new URL(page, location.href).href + (await encodeLink(state));
}
