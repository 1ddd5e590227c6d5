// A constraint's region on the landscape: its boundary, a veil over the rest, and grips that resize it.

import { withOwn } from "../core/changes.js";
import { svg } from "../core/dom.js";
import { rounded } from "../core/format.js";
import { t } from "../core/i18n.js";
import { mergePatch } from "../core/merge.js";
import { isPractising, pointsOf, selectedDrawn, selectedRun } from "../core/selectors.js";
import { pathPoints } from "./figures.js";
import { startPosition } from "./marks.js";

const MOST_GRIPS = 4;
const DIGITS = 3;

/** @param {number[][]} pixels */
const loop = (pixels) => `M${pixels.join("L")}Z`;

/** @param {State} state @param {Frame} frame */
function draw({ results: { surface } }, frame) {
  if (!surface?.allowed) return [];
  const { x, y } = surface.allowed;
  const { left, top, width, height } = frame.box;
  /** @param {number} from @param {number} to */
  const band = (from, to) => [
    [from, top - 9],
    [to, top - 9],
    [to, top + height + 9],
    [from, top + height + 9],
  ];
  const pixels = x.map((value, at) => frame.toPixel([value, y?.[at] ?? 0]));
  const boundary = loop(y ? pixels : band(pixels[0][0], pixels[pixels.length - 1][0]));
  return [
    svg("path", { class: "forbidden", d: loop(band(left, left + width)) + boundary }),
    svg("path", { class: "boundary", d: boundary }),
  ];
}

/** From a start outside the region to where its run begins. @param {State} state @param {Frame} frame */
function drawStartProjection(state, frame) {
  const run = state.results.surface?.allowed && selectedDrawn(state);
  const ends = run && [startPosition(state, frame), pathPoints(pointsOf(state, run.answer), frame)[0]];
  if (!ends?.[0] || !ends[1]) return [];
  return [
    svg("path", { class: "start-projection", d: `M${frame.toPixel(ends[0])}L${frame.toPixel(ends[1])}` }),
  ];
}

/** The constraint once a grip is at `point`. @param {Surface} surface @param {Api["Grip"]} grip @param {Point} point */
function resized({ request, parameters }, { x, y, pull, field, index, value, least, most }, point) {
  const { constraint } = request.problem;
  const pulled = value + pull[0] * (point[0] - x) + pull[1] * (point[1] - (y ?? 0));
  const next = Math.min(most ?? Infinity, Math.max(least ?? -Infinity, rounded(pulled, DIGITS)));
  const list = constraint[field];
  const written =
    index == null ? next : parameters.map((_, at) => (at === index ? next : list[at % list.length]));
  return { ...constraint, [field]: written };
}

/** @param {ReturnType<typeof import("./overlay.js").createOverlay>} overlay @param {Store} store @param {Actions} actions */
export function mountAllowed({ addLayer, addHandle }, store, actions) {
  /** The selected run's own, if it has one. @param {Json} constraint */
  function setConstraint(constraint) {
    const { request } = store.get();
    const run = selectedRun(store.get())?.index ?? 0;
    const own = request.methods[run]?.changes?.problem;
    if (!own?.constraint) return actions.patchRequest({ problem: { constraint } });
    const problem = mergePatch(mergePatch(request.problem, own), { constraint });
    actions.load({ request: withOwn(request, run, { problem }) });
  }

  const select = (/** @type {State} */ state) => [state.results.surface?.allowed, isPractising(state)];
  addLayer({ select, draw });
  addLayer({ select: (state) => [state.request, selectedDrawn(state)], draw: drawStartProjection });
  for (let at = 0; at < MOST_GRIPS; at++) {
    const gripOf = (/** @type {State} */ state) => state.results.surface?.allowed?.grips[at];
    addHandle({
      label: t("page.region_boundary"),
      className: "region-handle",
      select,
      position(state, frame) {
        const grip = !isPractising(state) && gripOf(state);
        return grip ? [grip.x, grip.y ?? (frame.y[0] + frame.y[1]) / 2] : null;
      },
      move(point) {
        const [{ surface }, grip] = [store.get().results, gripOf(store.get())];
        if (surface && grip) setConstraint(resized(surface, grip, point));
      },
    });
  }
}
