// The step on the landscape: the update at its true length, the downhill direction, and single rows' pulls.

import { arrow, arrowPath, svg } from "../core/dom.js";
import { within } from "../core/geometry.js";
import { t } from "../core/i18n.js";
import { selectedRun } from "../core/selectors.js";
import { isHidden } from "./asking.js";
import { isStepDrawn, modelShapes, partArrows, showsModel, trialMarks } from "./geometry.js";

/** Gradients aren't distances, so they are drawn at one scale that suits the picture. Shares of its size. */
const GRADIENT_LENGTH = 0.14;
const LONGEST_IN_FAN = 0.26;
const LABEL_GAP = 14;

/** How far in pixels `vector` reaches from the origin of the picture. @param {Frame} frame @param {Values} vector */
function reach(frame, vector) {
  const { directions } = frame.plane;
  const [x, y = 0] = directions.map((axis) =>
    axis.reduce((sum, part, at) => sum + part * (vector[at] ?? Number.NaN), 0),
  );
  const [wide, high] = [frame.x[1] - frame.x[0], frame.y[1] - frame.y[0]];
  return [(x * frame.box.width) / wide, (-y * frame.box.height) / high];
}

/** @param {Api["StepAnswer"]} step @param {Frame} frame @param {number[]} from */
function gradientArrows(step, frame, from) {
  const size = Math.min(frame.box.width, frame.box.height);
  const full = reach(frame, step.full_gradient);
  const fan = (step.fan?.gradients ?? []).map((row) => reach(frame, row));
  const length = Math.hypot(...full);
  const longest = Math.max(0, ...fan.map((row) => Math.hypot(...row)));
  const scale = size * Math.min(GRADIENT_LENGTH / length, LONGEST_IN_FAN / longest);
  if (!Number.isFinite(scale)) return [];
  const tip = (/** @type {number[]} */ pull, by = scale) => [from[0] - by * pull[0], from[1] - by * pull[1]];
  const rows = fan.map((pull, at) =>
    svg("path", {
      d: arrowPath(from, tip(pull), 4),
      class: `arrow step-row${at < (step.fan?.in_batch ?? 0) ? " in-batch" : ""}`,
    }),
  );
  if (!length) return rows;
  const [x, y] = tip(full, scale + LABEL_GAP / length);
  return [
    ...rows.reverse(),
    arrow(from, tip(full), { class: "arrow step-gradient" }),
    svg("text", { x, y, dy: "0.35em", class: "label", "text-anchor": "middle" }, "−∇f"),
  ];
}

/** The optimizer's own move and, dashed, the proximal step from there. @param {Api["StepAnswer"]} step @param {Frame} frame @param {number[]} from @param {number[]} to */
function moveArrows({ moved_point, next_loss }, frame, from, to) {
  const moved = moved_point && frame.toPixel(frame.project(moved_point, next_loss));
  if (!moved?.every(Number.isFinite) || Math.hypot(moved[0] - to[0], moved[1] - to[1]) < 1)
    return [arrow(from, to, { class: "arrow step-update" })];
  return [
    arrow(from, moved, { class: "arrow step-update" }),
    arrow(moved, to, { class: "arrow step-projection" }),
  ];
}

/** @param {App} app */
export function mountArrows({ store, actions, landscape }) {
  const wanted = (/** @type {State} */ state) => state.view.step?.arrows !== false;
  const shown = (/** @type {State} */ state) =>
    wanted(state) && !isHidden(state) && isStepDrawn(state) && state.results.step?.answer;

  landscape.showMenu.add({
    label: t("page_step.arrows"),
    checked: wanted,
    run: () => actions.patchView({ step: { arrows: wanted(store.get()) ? false : null } }),
  });
  landscape.showMenu.add({
    label: t("page_step.model"),
    available: (state) => (selectedRun(state)?.answer.parameters.length ?? 0) <= 2,
    checked: showsModel,
    run: () => actions.patchView({ step: { model: !showsModel(store.get()) } }),
  });
  landscape.addLayer({
    select: (state) => [shown(state), selectedRun(state)?.colour],
    draw(state, frame) {
      const step = shown(state);
      if (!step || String(step.parameters) !== String(frame.parameters)) return [];
      const from = frame.toPixel(frame.project(step.point, step.loss));
      const to = frame.toPixel(frame.project(step.next_point, step.next_loss));
      if (!within(from, frame.box)) return [];
      const lands = ![...step.next_point, step.next_loss].includes(null) && to.every(Number.isFinite);
      const parts = [
        ...modelShapes(step, frame, from),
        ...trialMarks(step, frame, from),
        // Momentum's own arrow for the gradient is at its true length.
        ...(step.geometry.parts.length && !step.fan ? [] : gradientArrows(step, frame, from)),
        ...partArrows(step, frame),
        ...(lands ? moveArrows(step, frame, from, to) : []),
      ];
      return [svg("g", { class: "step-arrows", style: `color:${selectedRun(state)?.colour}` }, ...parts)];
    },
  });
}
