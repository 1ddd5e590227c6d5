// A talk's file is {"version": 1, "title": …, "scenes": […]}. Its link is "#talk1=" and the same, packed as any link is.

import { checkedState, deflate, inflate, LinkError } from "../core/link.js";
import { isRecord } from "../core/merge.js";

const VERSION = 1;

/** @returns {Talk} */
export const emptyTalk = () => ({ version: VERSION, title: "", scenes: [] });

const text = (/** @type {unknown} */ value) => (typeof value === "string" ? value : "");

/** @param {Json} saved @returns {Scene} */
function checkedScene(saved) {
  const { title, note, show, slider } = saved;
  return {
    title: text(title),
    note: text(note),
    ...checkedState(saved),
    show: Array.isArray(show) ? show.filter(text) : undefined,
    slider: isRecord(slider) && text(slider.vary) ? /** @type {Api["Slider"]} */ (slider) : undefined,
  };
}

/** Throws a LinkError unless it is a talk that this release knows. @param {() => any} read Gives its JSON. @returns {Promise<Talk>} */
export async function readTalk(read) {
  try {
    const { version, title, scenes } = await read();
    if (version > VERSION) throw new LinkError("page_talk.newer");
    if (version !== VERSION || scenes.length === 0) throw new TypeError("Not a talk");
    return { version, title: text(title), scenes: scenes.map(checkedScene) };
  } catch (error) {
    throw error instanceof LinkError ? error : new LinkError("page_talk.damaged");
  }
}

/** @param {Talk} talk */
export async function talkFragment(talk) {
  return `#talk${VERSION}=${await deflate(talk)}`;
}

/** Undefined if the fragment is no talk's. @param {string} fragment */
export function talkInFragment(fragment) {
  const [, version, payload] = /^#talk(\d+)=(.*)$/s.exec(fragment) ?? [];
  return version
    ? readTalk(() => (Number(version) > VERSION ? { version } : inflate(payload).json()))
    : undefined;
}
