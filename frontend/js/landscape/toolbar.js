// The landscape's choice of plane, its zoom buttons, and the caption under it.

import { select } from "../core/controls.js";
import { h, replace, setText } from "../core/dom.js";
import { formatName, formatNumber } from "../core/format.js";
import { pixelOf, within } from "../core/geometry.js";
import { t } from "../core/i18n.js";
import { iconButton } from "../core/icons.js";
import { isOnLandscape, landscapeAnswers, selectedRun, shownRuns } from "../core/selectors.js";
import { moveWindow } from "./gestures.js";

const ZOOM_STEP = 1.6;

/** For more than two parameters: a slice through any two, or the principal plane. @param {Store} store @param {Actions} actions */
export function planePicker(store, actions) {
  const show = (/** @type {View["axes"] | null} */ axes) => actions.patchView({ axes, window: null });
  const options = ["slice", "principal"].map((name) => ({ name, label: t(`page.plane_${name}`) }));
  const kind = select({
    label: t("page.plane"),
    options,
    onChange: (name) => show(name === "slice" ? null : "principal"),
  });
  const axes = [t("page.axis_across"), t("page.axis_up")].map((label, axis) =>
    select({
      label,
      options: [],
      onChange(name) {
        const now = store.get().results.frame?.axes ?? [];
        show(now.includes(name) ? now.toReversed() : now.with(axis, name));
      },
    }),
  );
  const element = h("span", { class: "plane-picker" }, kind.element, ...axes.map((axis) => axis.element));
  for (const control of element.children) control.className = "quiet";
  store.watch(
    (state) => state.results.frame,
    ({ results: { frame } }) => {
      element.hidden = !frame || frame.parameters.length <= 2;
      if (!frame || element.hidden) return;
      kind.set(frame.axes ? "slice" : "principal");
      axes.forEach((axis, at) => {
        axis.element.hidden = !frame.axes;
        axis.setOptions(frame.parameters.map((name) => ({ name, label: formatName(name) })));
        axis.set(frame.axes?.[at]);
      });
    },
  );
  return element;
}

/** @param {Store} store @param {Actions} actions */
export function zoomButtons(store, actions) {
  /** @param {number} factor */
  function zoom(factor) {
    const { frame } = store.get().results;
    if (!frame) return;
    const middle = [frame.box.left + frame.box.width / 2, frame.box.top + frame.box.height / 2];
    moveWindow(actions, frame, middle, middle, factor);
  }
  function refit() {
    actions.patchView({ window: null, camera: null });
    actions.setResults({ refits: (store.get().results.refits ?? 0) + 1 });
  }
  return [
    iconButton("minus", t("page.zoom_out"), () => zoom(1 / ZOOM_STEP)),
    iconButton("plus", t("page.zoom_in"), () => zoom(ZOOM_STEP)),
    iconButton("fit", t("page.zoom_fit"), refit),
  ];
}

/** @param {number[]} values Evenly spaced. @param {number} value */
function nearest(values, value) {
  const last = values.length - 1;
  return Math.round((last * (value - values[0])) / (values[last] - values[0]));
}

/** The true loss at the grid point nearest to a point. @param {Surface} surface @param {Point} point */
function describe({ grid, curve, plane }, point) {
  const axes = grid ? [grid.x, grid.y] : [curve?.x ?? []];
  const [column, row] = axes.map((values, axis) => nearest(values, point[axis]));
  const loss = grid ? grid.loss[row]?.[column] : curve?.loss[column];
  if (loss === undefined) return "";
  const place = axes.map(
    (values, axis) => `${formatName(plane.labels[axis])} = ${formatNumber(values[axis ? row : column], 3)}`,
  );
  return [
    ...place,
    loss === null ? t("page.undefined_here") : `${t("page.loss")} = ${formatNumber(loss)}`,
  ].join("   ");
}

/** Shows the loss under the mouse. @param {HTMLElement} surfaceElement @param {Store} store */
export function readout(surfaceElement, store) {
  const element = h("div", { class: "readout note", "aria-hidden": "true" });
  surfaceElement.addEventListener("pointermove", (event) => {
    const { frame, surface, dragging } = store.get().results;
    if (!frame || !surface || dragging) return setText(element, "");
    const pixel = pixelOf(surfaceElement, event);
    setText(element, within(pixel, frame.box) ? describe(surface, frame.toData(pixel)) : "");
  });
  surfaceElement.addEventListener("pointerleave", () => setText(element, ""));
  return element;
}

/** What the server says of the picture, or why there is none. @param {Store} store */
export function caption(store) {
  const element = h("p", { class: "note" });
  store.watch(
    (state) => [state.results.surface, state.results.surfaceError, state.view.mode, ...whoseLandscape(state)],
    (state) => {
      const [{ surface, surfaceError }, { view }] = [state.results, state];
      const aloft = view.mode === "3d" && surface && surface.parameters.length > 2;
      const [whose, advice] = whoseLandscape(state);
      const notes = [whose, ...(surface?.notes ?? []), ...(aloft ? [t("page.paths_aloft")] : [])];
      const text = surfaceError?.message ?? notes.filter(Boolean).join(" ");
      // An exported picture leaves a hint out.
      replace(element, text, advice && h("span", { class: "hint" }, ` ${advice}`));
    },
  );
  return element;
}

/** What is drawn, and how to see the rest. Empty while all the runs have one loss. @param {State} state */
function whoseLandscape(state) {
  const others = shownRuns(state).filter((run) => !isOnLandscape(state, run));
  if (others.length === 0) return ["", ""];
  const dashed =
    state.view.mode === "3d" ? [] : others.filter((run) => landscapeAnswers(state).includes(run.answer));
  const sentences = [
    t("page.landscape_of", { run: selectedRun(state)?.label ?? "" }),
    dashed.length > 0 && t("page.paths_dashed"),
  ];
  return [
    sentences.filter(Boolean).join(" "),
    dashed.length < others.length ? t("page.paths_elsewhere") : "",
  ];
}
