// Drag, zoom and click on the landscape.

import { pixelOf } from "../core/geometry.js";

/** A press that moves less than this is a click. */
const CLICK_PIXELS = 4;
const ZOOM_PER_WHEEL_PIXEL = 0.0015;

/** Floats can't tell apart the grid points of a narrower range, nor hold a wider one. @param {number[]} range */
function isDrawable([low, high]) {
  return high - low > 1e-11 * Math.max(Math.abs(low), Math.abs(high), 1e-100) && high - low < 1e100;
}

/**
 * Moves the picture so that what is at pixel `from` comes to pixel `to`, magnified by `factor`.
 * @param {Actions} actions @param {Frame} frame @param {number[]} from @param {number[]} to @param {number} factor
 */
export function moveWindow(actions, frame, from, to, factor) {
  const { left, top, width, height } = frame.box;
  const source = (/** @type {Point} */ pixel) =>
    frame.toData(pixel.map((value, axis) => from[axis] + (value - to[axis]) / factor));
  const [low, high] = [source([left, top + height]), source([left + width, top])];
  const [x, y] = [0, 1].map((axis) => [low[axis], high[axis]]);
  const window = frame.kind === "curve" ? { x } : { x, y, stretched: frame.stretched || null };
  if (isDrawable(x) && isDrawable(y)) actions.patchView({ window });
}

/** The middle of one or two pointers, and how far apart they are. @param {Map<number, Point>} pointers */
function grasp(pointers) {
  const [first, second = first] = pointers.values();
  const spread = Math.hypot(first[0] - second[0], first[1] - second[1]) || 1;
  return { middle: [(first[0] + second[0]) / 2, (first[1] + second[1]) / 2], spread };
}

/**
 * @param {HTMLElement} element
 * @param {(from: number[], to: number[], factor: number) => void} onMove A drag, and a magnification.
 * @param {(pixel: Point) => void} [onClick]
 */
export function listenForGestures(element, onMove, onClick) {
  /** @type {Map<number, Point>} */
  const pointers = new Map();
  let moved = false;

  element.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    element.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, pixelOf(element, event));
    moved = pointers.size > 1;
  });

  element.addEventListener("pointermove", (event) => {
    const was = pointers.get(event.pointerId);
    if (!was) return;
    const pixel = pixelOf(element, event);
    moved ||= Math.hypot(pixel[0] - was[0], pixel[1] - was[1]) > CLICK_PIXELS;
    if (!moved) return;
    const before = grasp(pointers);
    const after = grasp(pointers.set(event.pointerId, pixel));
    onMove(before.middle, after.middle, after.spread / before.spread);
  });

  element.addEventListener("pointerup", (event) => {
    const pixel = pointers.get(event.pointerId);
    if (pixel && !moved) onClick?.(pixel);
  });
  element.addEventListener("lostpointercapture", (event) => pointers.delete(event.pointerId));

  element.addEventListener(
    "wheel",
    (event) => {
      // Where there is a page to scroll, the plain wheel scrolls it.
      const scrolls = self !== top || document.documentElement.scrollHeight > innerHeight;
      if (scrolls && !event.ctrlKey) return;
      event.preventDefault();
      const pixel = pixelOf(element, event);
      const pinching = event.ctrlKey && Math.abs(event.deltaY) < 50;
      onMove(pixel, pixel, Math.exp(-event.deltaY * ZOOM_PER_WHEEL_PIXEL * (pinching ? 6 : 1)));
    },
    { passive: false },
  );
}
