// What a scene or an embedded figure may show, and how the address of /embed names it.

import { parseNumber } from "../core/format.js";

export const PICTURES = ["landscape", "curves", "second", "fit", "step"];
export const CONTROLS = ["playback", "verdicts", "start", "tools", "runs", "problem"];
export const USUAL = ["landscape", "curves", "fit", "playback", "verdicts"];
export const EMBEDDED = ["landscape", "playback", "verdicts", "start", "tools"];
/** What works without a server. */
export const RECORDED = [...USUAL, "second"];

const SLIDER_FIELDS = /** @type {const} */ (["run", "from", "to", "count", "scale"]);

/** As `?show=landscape,curves&slider=learning_rate&to=0.2`. @param {Stage} stage */
export function embedQuery({ show = EMBEDDED, slider }) {
  const query = new URLSearchParams({ show: show.join(), ...(slider && { slider: slider.vary }) });
  for (const name of SLIDER_FIELDS) if (slider?.[name] != null) query.set(name, String(slider[name]));
  return `?${String(query).replaceAll("%2C", ",")}`;
}

/** The server judges the slider. @param {string} search @returns {Stage} */
export function stageInQuery(search) {
  const query = new URLSearchParams(search);
  const read = (/** @type {string} */ text) => (Number.isNaN(parseNumber(text)) ? text : parseNumber(text));
  const fields = SLIDER_FIELDS.filter((name) => query.has(name)).map((name) => [
    name,
    read(query.get(name) ?? ""),
  ]);
  const vary = query.get("slider");
  return {
    show: query.get("show")?.split(",") ?? EMBEDDED,
    slider: vary ? { vary, ...Object.fromEntries(fields) } : undefined,
  };
}
