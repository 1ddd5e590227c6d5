// Labels stand beside their points, within the frame, and never on each other.

import { textWidth } from "../core/axes.js";
import { svg } from "../core/dom.js";
import { theme } from "../core/theme.js";

/** As `.label` has it, with room for a bold one. */
const TYPE_SIZE = 12.2;
export const CORNERS = [
  [1, 1],
  [1, -1],
  [-1, 1],
  [-1, -1],
];

/** @type {WeakMap<Element, {pixel: number[], side: number[]}>} */
const wishes = new WeakMap();

/** Text beside a pixel, which `arrangeLabels` puts towards `side` if there is room. @param {number[]} pixel @param {number[]} side A direction on screen. @param {...Child} text */
export function label(pixel, side, ...text) {
  const element = svg("text", { class: "label" }, ...text);
  wishes.set(element, { pixel, side: side.map((part) => (part < 0 ? -1 : 1)) });
  return element;
}

/** @param {Frame["box"]} one @param {Frame["box"]} other */
function overlap(one, other) {
  return (
    one.left < other.left + other.width &&
    other.left < one.left + one.width &&
    one.top < other.top + other.height &&
    other.top < one.top + one.height
  );
}

/** The places that a label would take, best first. One that a layer has placed itself has only that. @param {Element} text */
function placesFor(text) {
  const { scale } = theme();
  const [width, height] = [textWidth(text.textContent ?? "", TYPE_SIZE, theme()), 14 * scale];
  const wish = wishes.get(text);
  if (!wish) {
    const [x, y] = ["x", "y"].map((name) => Number(text.getAttribute(name)));
    return [{ left: x - width / 2, top: y - 0.8 * height, width, height }];
  }
  const [[x, y], [right, down]] = [wish.pixel, wish.side];
  return CORNERS.map(([across, up]) => ({
    left: right * across > 0 ? x + 9 * scale : x - 9 * scale - width,
    top: down * up > 0 ? y + 7 * scale : y - 7 * scale - height,
    width,
    height,
  }));
}

/** Places the labels of all layers, the topmost first, and hides those for which no place is left. @param {Element} layers @param {Frame["box"]} box */
export function arrangeLabels(layers, box) {
  const texts = [...layers.querySelectorAll("text")].reverse();
  const reach = 6 * theme().scale;
  /** The points that are labelled mustn't be covered either. */
  const marks = texts.flatMap((text) => {
    const [x, y] = wishes.get(text)?.pixel ?? [];
    return x === undefined ? [] : [{ left: x - reach, top: y - reach, width: 2 * reach, height: 2 * reach }];
  });
  /** @type {Frame["box"][]} */
  const taken = [];
  for (const text of texts) {
    const wish = wishes.get(text);
    const obstacles = wish ? [...taken, ...marks] : taken;
    const place = placesFor(text).find(
      (each) =>
        each.left >= box.left - 2 &&
        each.top >= box.top &&
        each.left + each.width <= box.left + box.width + 2 &&
        each.top + each.height <= box.top + box.height &&
        !obstacles.some((other) => overlap(each, other)),
    );
    text.style.display = place ? "" : "none";
    if (place) taken.push(place);
    if (!place || !wish) continue;
    const leftwards = place.left < wish.pixel[0];
    text.setAttribute("x", String(leftwards ? place.left + place.width : place.left));
    text.setAttribute("y", String(place.top + 0.8 * place.height));
    text.setAttribute("text-anchor", leftwards ? "end" : "start");
  }
}
