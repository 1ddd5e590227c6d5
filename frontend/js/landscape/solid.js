// The surface in three dimensions, at its true height. Plotly draws it, and the paths are drawn over it.

import { h } from "../core/dom.js";
import { t } from "../core/i18n.js";
import { createLiveFigure } from "../core/live.js";
import { createFigure } from "../core/plot.js";
import { mixed } from "../core/theme.js";
import { cameraOf, movedCamera, sceneCamera } from "./camera.js";
import { axisTitle, pathInputs } from "./figures.js";
import { matchingFrame } from "./frame.js";
import { listenForGestures } from "./gestures.js";
import { solidPathsFigure } from "./solid-paths.js";

/** @typedef {import("./solid-paths.js").Room} Room */

/** The box's height, as a share of its width. */
const BOX_HEIGHT = 0.6;

/** The share of its height that is left free above a start. */
const HEADROOM = 0.036;

/** How many times the surface's own height the axis may be, to take in a start that lies above it. */
const TALLEST = 2.5;

/** @param {Api["Grid"]} grid @param {RunAnswer[]} runs */
function lossRange({ levels }, runs) {
  const [low, high] = [levels[0], levels[levels.length - 1]];
  if (!(high > low)) return [low - 1, low + 1];
  const start = low + (1 + HEADROOM) * (runs[0].trajectory.loss[0] - low);
  return [
    low,
    runs[0].parameters.length > 2 && start > high ? Math.min(start, low + TALLEST * (high - low)) : high,
  ];
}

/** The surface and the box that it stands in, if it has two axes. @param {State} state @returns {Room | undefined} */
function roomOf({ results: { surface, box } }) {
  if (!surface?.grid || !surface.view.y || !box) return undefined;
  const { grid, view, runs } = surface;
  const ranges = [view.x, surface.view.y, lossRange(grid, runs)];
  return { grid, ranges, sides: [1, box.height / box.width, BOX_HEIGHT] };
}

/** @param {Api["Grid"]} grid @param {Theme} theme */
function surfaceTrace(grid, theme) {
  // Bands of colour stand for the contours.
  const bands = grid.levels.length - 1;
  const colorscale = Array.from({ length: bands }, (_, band) => {
    const colour = `rgb(${mixed(theme.deep, theme.middle, (0.88 * band) / bands + (band % 2 ? 0.12 : 0))})`;
    return [
      [band / bands, colour],
      [(band + 1) / bands, colour],
    ];
  }).flat();
  const unlit = { highlight: false };
  return {
    type: "surface",
    x: grid.x,
    y: grid.y,
    z: grid.loss,
    surfacecolor: grid.height,
    cmin: 0,
    cmax: 1,
    colorscale,
    showscale: false,
    opacity: 0.9,
    lighting: { ambient: 0.9, diffuse: 0.18, specular: 0.03, fresnel: 0 },
    contours: { x: unlit, y: unlit, z: unlit },
    hovertemplate: "%{x:.4~g}, %{y:.4~g}: %{z:.4~g}<extra></extra>",
  };
}

/** @param {Surface} surface @param {Room} room @param {Json} camera @param {Theme} theme */
function surfaceFigure(surface, { grid, ranges, sides: [x, y, z] }, camera, theme) {
  const titles = [axisTitle(surface, 0), axisTitle(surface, 1), t("page.loss")];
  const [xaxis, yaxis, zaxis] = ranges.map((range, axis) => ({
    range,
    // In a scene Plotly obeys a few tags, and prints entities as they are.
    title: { text: titles[axis].replaceAll("<", "＜"), font: { color: theme.ink } },
    gridcolor: theme.rule,
    zeroline: false,
    showspikes: false,
    // Plotly puts a title at a fixed distance, so long ticks would run into it. 2×10⁵ becomes 200k.
    nticks: 5,
    exponentformat: Math.max(...range.map(Math.abs)) > 1e3 ? "B" : "power",
  }));
  return {
    data: [surfaceTrace(grid, theme)],
    layout: {
      margin: { l: 0, r: 0, t: 0, b: 0 },
      scene: { xaxis, yaxis, zaxis, aspectmode: "manual", aspectratio: { x, y, z }, camera, dragmode: false },
    },
  };
}

/** The camera is the view's, so that the paths keep to the surface and a link keeps the angle. @param {HTMLElement} element @param {Store} store @param {Actions} actions */
export function mountSolid(element, store, actions) {
  const [under, over] = [h("div"), h("div", { id: "solid-paths" })];
  const figures = {
    surface: createFigure(under, { config: { scrollZoom: false } }),
    paths: createLiveFigure(over),
  };
  const camera = () => sceneCamera(cameraOf(store.get()));
  element.classList.add("figure");
  element.append(under, over);

  store.watch(
    ({ results }) => [results.surface, results.box],
    (state) => {
      const [{ surface }, room] = [state.results, roomOf(state)];
      if (surface && room) figures.surface.draw((theme) => surfaceFigure(surface, room, camera(), theme));
    },
  );
  store.watch(
    (state) => state.view.camera,
    () => figures.surface.relayout({ "scene.camera": camera() }),
  );
  store.watch(
    (state) => [...pathInputs(state), state.view.camera],
    (state) => {
      const [room, frame] = [roomOf(state), matchingFrame(state)];
      if (frame && room)
        figures.paths.draw((theme, size) => solidPathsFigure(state, frame, room, size, theme));
    },
  );
  listenForGestures(element, (from, to, factor) =>
    actions.patchView({ camera: movedCamera(cameraOf(store.get()), from, to, factor) }),
  );
}
