// What lies over the figures: layers of SVG, and handles to drag.

import { h, replace, svg } from "../core/dom.js";
import { roundPointAt, within } from "../core/geometry.js";
import { matchingFrame } from "./frame.js";
import { arrangeLabels } from "./labels.js";

/** @type {Record<string, Point>} */
const ARROW_KEYS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const KEY_PIXELS = 5;
const SHIFT_KEY_PIXELS = 30;

/** @param {Store} store */
export function createOverlay(store) {
  const clip = svg("rect");
  const layers = svg("g", { "clip-path": "url(#landscape-clip)" });
  const drawing = svg(
    "svg",
    { class: "overlay", "aria-hidden": "true" },
    svg("clipPath", { id: "landscape-clip" }, clip),
    layers,
  );
  const element = h("div", { class: "handles" }, drawing);

  store.watch(
    (state) => state.results.box,
    ({ results: { box } }) => {
      if (!box) return;
      const place = { x: box.left, y: box.top, width: box.width, height: box.height };
      for (const [name, value] of Object.entries(place)) clip.setAttribute(name, String(value));
    },
  );

  /** @param {{select(state: State): unknown}} part @param {(state: State, frame?: Frame) => void} render */
  function watchWithFrame(part, render) {
    store.watch(
      (state) => [matchingFrame(state), state.prefs].concat(/** @type {any} */ (part.select(state))),
      (state) => render(state, matchingFrame(state)),
    );
  }

  let arranging = false;
  /** Once all the layers that one change concerns are drawn. */
  function arrange() {
    arranging = false;
    const { box } = store.get().results;
    if (box) arrangeLabels(layers, box);
  }

  /** @param {Layer} layer */
  function addLayer(layer) {
    const group = layers.insertBefore(svg("g"), layer.beneath ? layers.firstChild : null);
    watchWithFrame(layer, (state, frame) => {
      replace(group, ...(frame ? layer.draw(state, frame) : []));
      if (!arranging) queueMicrotask(arrange);
      arranging = true;
    });
  }

  /** @param {Handle} handle */
  function addHandle(handle) {
    const { label, className = "" } = handle;
    const knob = h("button", {
      type: "button",
      class: `handle ${className}`,
      "aria-label": label,
      title: label,
      hidden: true,
    });
    let [x, y] = [0, 0];
    /** @type {Point | undefined} From the pointer to the handle's centre, so that it doesn't jump when taken. */
    let grip;

    /** @param {number} toX @param {number} toY */
    function moveTo(toX, toY) {
      const frame = matchingFrame(store.get());
      if (!frame) return;
      const { left, top, width, height } = frame.box;
      const pixel = [
        Math.min(left + width - 2, Math.max(left + 2, toX)),
        Math.min(top + height - 2, Math.max(top + 2, toY)),
      ];
      handle.move(roundPointAt(frame, pixel), frame);
    }

    knob.addEventListener("pointerdown", (event) => {
      event.stopPropagation();
      knob.setPointerCapture(event.pointerId);
      grip = [x - event.clientX, y - event.clientY];
    });
    knob.addEventListener(
      "pointermove",
      (event) => grip && moveTo(event.clientX + grip[0], event.clientY + grip[1]),
    );
    knob.addEventListener("lostpointercapture", () => {
      grip = undefined;
    });
    knob.addEventListener("keydown", (event) => {
      const direction = ARROW_KEYS[event.key];
      if (!direction || event.altKey || event.metaKey) return;
      event.preventDefault();
      const stride = event.shiftKey ? SHIFT_KEY_PIXELS : KEY_PIXELS;
      moveTo(x + direction[0] * stride, y + direction[1] * stride);
    });

    element.append(knob);
    watchWithFrame(handle, (state, frame) => {
      const point = frame && handle.position(state, frame);
      if (point) [x, y] = frame.toPixel(point);
      // Hiding it would end the drag.
      knob.hidden = !grip && !(point && within([x, y], frame.box));
      knob.style.translate = `${x}px ${y}px`;
    });
  }

  return { element, addLayer, addHandle };
}
