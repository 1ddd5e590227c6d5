// The landscape panel: contours, a curve or a surface, with the paths on it and the start to drag.

import { boxOf } from "../core/axes.js";
import { segmented } from "../core/controls.js";
import { byId, h } from "../core/dom.js";
import { roundPointAt, within } from "../core/geometry.js";
import { t } from "../core/i18n.js";
import { createLiveFigure } from "../core/live.js";
import { sameJson } from "../core/merge.js";
import { createMenu } from "../core/popups.js";
import { drawnRuns, isPractising, landscapeAnswers, showsMinima, startPoint } from "../core/selectors.js";
import { onThemeChange, theme } from "../core/theme.js";
import { mountAllowed } from "./allowed.js";
import { groundFigure, pathInputs, pathsFigure } from "./figures.js";
import { createFrame, drawnIn, margins, matchingFrame } from "./frame.js";
import { listenForGestures, moveWindow } from "./gestures.js";
import { MARKS, startPosition } from "./marks.js";
import { createOverlay } from "./overlay.js";
import { mountSolid } from "./solid.js";
import { followSurface } from "./surface.js";
import { caption, planePicker, readout, zoomButtons } from "./toolbar.js";

/** Keeps `results.box` and `results.frame` true to the stage's size. @param {HTMLElement} stage @param {Store} store @param {Actions} actions */
function followGeometry(stage, store, actions) {
  function measure() {
    const { width, height } = stage.getBoundingClientRect();
    const box = boxOf(margins(theme().scale), { width: Math.round(width), height: Math.round(height) });
    if (box.width > 20 && box.height > 20 && !sameJson(box, store.get().results.box))
      actions.setResults({ box });
  }
  // The first frame, which the observer waits for, may be stuck behind Plotly's loading.
  store.watch((state) => state.results.comparison === undefined, measure);
  new ResizeObserver(measure).observe(stage);
  onThemeChange(measure);
  store.watch(
    ({ results, view }) => [results.surface, results.box, view.window],
    ({ results: { surface, box }, view }) =>
      actions.setResults({ frame: surface && box && createFrame(surface, view.window, box) }),
  );
}

/** Whether the surface on show is still that of the problem before. @param {State} state */
function isBehind(state) {
  const { surface } = state.results;
  return Boolean(surface) && !sameJson(surface?.request.problem, landscapeAnswers(state)[0]?.request.problem);
}

/** @param {Store} store @param {Actions} actions @param {App["previews"]} previews */
export function mountLandscape(store, actions, previews) {
  /** @type {Mode[]} */
  const modes = [];
  const [ground, paths, solid] = ["ground", "paths", "solid"].map((name) =>
    h("div", { id: `landscape-${name}` }),
  );
  const overlay = createOverlay(store);
  const flat = h("div", { class: "figure" }, ground, paths, overlay.element, readout(overlay.element, store));
  const stage = h("div", { class: "figure stage" }, flat, solid);
  const figures = { ground: createLiveFigure(ground), paths: createLiveFigure(paths) };

  /** @param {State} state @param {string} id */
  const offers = (state, id) =>
    id === "contour" ||
    (id === "3d"
      ? Boolean(state.results.surface?.grid)
      : modes.some((mode) => mode.id === id && mode.available(state)));
  const modeId = (/** @type {State} */ state) =>
    state.view.mode && offers(state, state.view.mode) ? state.view.mode : "contour";
  const addedMode = (/** @type {State} */ state) => modes.find((mode) => mode.id === modeId(state));
  const picker = segmented({
    label: t("page.landscape_mode"),
    options: ["contour", "3d"].map((name) => ({ name, label: t(`page.mode_${name}`) })),
    onChange: (mode) => actions.patchView({ mode: mode === "contour" ? null : mode }),
  });

  /** @param {Point} point @param {Frame} frame */
  function moveStart(point, frame) {
    if (frame !== matchingFrame(store.get())) return;
    actions.setResults({ startMoved: true });
    const params = frame.lift(point, startPoint(store.get()));
    actions.setStart(Object.fromEntries(frame.parameters.map((name, at) => [name, params[at]])));
  }

  followGeometry(stage, store, actions);
  followSurface(store, actions);
  previews.add(({ results: { frame } }) => frame && drawnIn(frame));
  store.watch(
    (state) => [modeId(state), state.results.frame?.kind, ...modes.map((mode) => mode.available(state))],
    (state) => {
      picker.set(modeId(state), (id) => offers(state, id));
      picker.element.children[0].textContent = t(
        state.results.surface?.curve ? "page.mode_curve" : "page.mode_contour",
      );
      solid.hidden = modeId(state) !== "3d";
      flat.hidden = !solid.hidden || !state.results.frame;
    },
  );
  store.watch(
    (state) =>
      [state.results.frame, modeId(state)].concat(/** @type {any} */ (addedMode(state)?.select(state))),
    (state) => {
      const { surface, frame } = state.results;
      if (!surface || frame?.plane !== surface.plane || !frame) return;
      figures.ground.draw((colours) =>
        groundFigure(surface, frame, addedMode(state)?.traces(state, frame, colours), colours),
      );
    },
  );
  store.watch(pathInputs, (state) => {
    const frame = matchingFrame(state);
    if (frame) figures.paths.draw((colours) => pathsFigure(state, frame, colours));
  });
  store.watch(isBehind, (state) => stage.toggleAttribute("data-behind", isBehind(state)));
  mountSolid(solid, store, actions);
  mountAllowed(overlay, store, actions);
  MARKS.forEach(overlay.addLayer);
  overlay.addHandle({
    label: t("page.start_point"),
    className: "start-handle",
    select: (state) => [state.request, drawnRuns(state), state.view.selected, isPractising(state)],
    position: (state, frame) => (isPractising(state) ? null : startPosition(state, frame)),
    move: moveStart,
  });
  listenForGestures(
    overlay.element,
    (from, to, factor) => {
      const { frame } = store.get().results;
      if (frame) moveWindow(actions, frame, from, to, factor);
    },
    (pixel) => {
      const { frame } = store.get().results;
      if (!frame || !within(pixel, frame.box)) return;
      const mode = addedMode(store.get());
      moveStart(mode?.snap(store.get(), frame.toData(pixel)) ?? roundPointAt(frame, pixel), frame);
    },
  );

  const showMenu = createMenu(t("page.show"), store);
  showMenu.add({
    label: t("page.gradient_arrows"),
    available: (state) => Boolean(state.results.surface?.grid),
    checked: (state) => Boolean(state.view.arrows),
    run: () => actions.patchView({ arrows: store.get().view.arrows ? null : true }),
  });
  showMenu.add({
    label: t("page.contour_values"),
    available: (state) => Boolean(state.results.surface?.grid),
    checked: (state) => Boolean(state.view.contours?.values),
    run: () => actions.patchView({ contours: store.get().view.contours?.values ? null : { values: true } }),
  });
  showMenu.add({
    label: t("page.known_minima"),
    checked: showsMinima,
    run: () => actions.patchView({ minima: showsMinima(store.get()) ? { hidden: true } : null }),
  });
  const note = h("div");
  const tools = h("span", { class: "landscape-tools" }, showMenu.element, ...zoomButtons(store, actions));
  const panel = byId("landscape");
  panel.ariaLabel = t("page.landscape");
  panel.append(
    h("header", {}, picker.element, planePicker(store, actions), tools),
    stage,
    h("footer", {}, caption(store), note),
  );

  /** @param {Mode} mode */
  function addMode(mode) {
    modes.push(mode);
    picker.add({ name: mode.id, label: mode.label });
    store.set({}); // Watchers look again, since the link may have asked for this mode.
  }
  return {
    landscape: { addLayer: overlay.addLayer, addHandle: overlay.addHandle, addMode, showMenu },
    landscapeNote: note,
  };
}
