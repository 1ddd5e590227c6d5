// The makings of a step on the landscape: momentum's arrows, the quadratic model, and a line search's trials.

import { arrow, svg } from "../core/dom.js";
import { within } from "../core/geometry.js";
import { t } from "../core/i18n.js";
import { selectedDrawn } from "../core/selectors.js";
import { theme } from "../core/theme.js";

/** A shorter arrow goes without its name. */
const NAMED_PIXELS = 14;
const FURTHEST_PIXEL = 1e5;

/** Newton's method is the model's own, so there it is drawn unasked. @param {State} state */
export function showsModel(state) {
  const chosen = state.view.step?.model;
  return typeof chosen === "boolean"
    ? chosen
    : selectedDrawn(state)?.answer.request.method.optimizer.name === "newton";
}

/** Along a line. One whose trials are projected follows none. @param {State} state */
export function hasSearch(state) {
  const { method, problem } = selectedDrawn(state)?.answer.request ?? {};
  return (method?.line_search ?? "none") !== "none" && !problem?.l1 && !problem?.constraint;
}

/** @param {State} state */
export function isSearching(state) {
  return state.view.step?.mode === "search" && hasSearch(state);
}

/** Whether the landscape shows a step, and not only whole paths. @param {State} state */
export function isStepDrawn(state) {
  const { cursor, drawer, step } = state.view;
  return cursor !== undefined || drawer === "iterations" || isSearching(state) || step?.model === true;
}

/** The `include` of POST /steps. @param {State} state */
export function geometryWanted(state) {
  const wanted = [showsModel(state) && "model", hasSearch(state) && "search"];
  return isStepDrawn(state) ? wanted.filter(Boolean) : [];
}

/** @param {number[]} pixel */
const isNear = (pixel) => pixel.every((place) => Math.abs(place) < FURTHEST_PIXEL);

/** Text at the middle of an arrow, on the side away from `other`. @param {number[]} from @param {number[]} to @param {number[]} other @param {string} text */
function beside([x0, y0], [x1, y1], other, text) {
  const length = Math.hypot(x1 - x0, y1 - y0);
  if (!(length > NAMED_PIXELS)) return null;
  const [across, up] = [(y0 - y1) / length, (x1 - x0) / length];
  const side = across * (other[0] - x0) + up * (other[1] - y0) > 0 ? -1 : 1;
  const gap = side * theme().scale * (10 + 3.2 * text.length * Math.abs(across));
  const place = { x: (x0 + x1) / 2 + gap * across, y: (y0 + y1) / 2 + gap * up + 4 };
  return svg("text", { ...place, class: "label", "text-anchor": "middle" }, text);
}

/** Head to tail, so that they end where the update does. @param {Api["StepAnswer"]} step @param {Frame} frame */
export function partArrows({ point, loss, geometry: { parts } }, frame) {
  /** @type {Values[]} */
  const corners = [point];
  for (const { vector } of parts)
    corners.push(vector.map((move, at) => Number(corners.at(-1)?.[at]) + Number(move)));
  const pixels = corners.map((corner) => frame.toPixel(frame.project(corner, loss)));
  if (!pixels.every(isNear)) return [];
  return parts.flatMap(({ name, label }, at) => [
    arrow(pixels[at], pixels[at + 1], { class: "arrow step-part", "data-name": name }),
    beside(pixels[at], pixels[at + 1], pixels[(at + 2) % pixels.length], label),
  ]);
}

/** @param {Api["StepAnswer"]} step @param {Frame} frame @param {number[]} from */
export function modelShapes({ geometry: { model } }, frame, from) {
  if (!model) return [];
  const pixels = model.outline.map((point) =>
    frame.toPixel(frame.kind === "curve" ? point : frame.project(point)),
  );
  const centre = frame.toPixel(frame.project(model.newton_point, model.newton_loss));
  if (![...pixels, centre].every(isNear)) return [];
  const text = { x: centre[0], y: centre[1] + 18 * theme().scale, class: "label", "text-anchor": "middle" };
  return [
    svg("polyline", {
      class: `step-model ${frame.kind}`,
      points: pixels.map((pixel) => pixel.map((at) => at.toFixed(1))).join(" "),
    }),
    arrow(from, centre, { class: "arrow step-newton" }),
    svg("text", text, t(`page_step.model_${model.kind}`)),
  ];
}

/** @param {Api["StepAnswer"]} step @param {Frame} frame @param {number[]} from */
export function trialMarks({ geometry: { search } }, frame, from) {
  const pixels = (search?.trial_points ?? []).map((point, at) =>
    frame.toPixel(frame.project(point, search?.trial_losses[at])),
  );
  const reach = (/** @type {number[]} */ [x, y]) => Math.hypot(x - from[0], y - from[1]);
  const furthest = pixels.filter(isNear).reduce((far, each) => (reach(each) > reach(far) ? each : far), from);
  const line =
    frame.kind === "plane" &&
    svg("polyline", { class: "step-search-line", points: [from, furthest].join(" ") });
  const marks = pixels.flatMap(([x, y], at) =>
    within([x, y], frame.box)
      ? [
          svg("circle", { class: "step-trial", cx: x, cy: y, r: 3.5 * theme().scale }),
          svg(
            "text",
            { x, y: y - 8 * theme().scale, class: "label", "text-anchor": "middle" },
            String(at + 1),
          ),
        ]
      : [],
  );
  return search ? [line, ...marks] : [];
}
