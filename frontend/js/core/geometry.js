// Pixels within a figure.

/** @param {Element} element @param {{clientX: number, clientY: number}} event @returns {Point} */
export function pixelOf(element, { clientX, clientY }) {
  const { left, top } = element.getBoundingClientRect();
  return [clientX - left, clientY - top];
}

/** @param {number[]} pixel @param {Frame["box"]} box @param {number} [slack] */
export function within([x, y], { left, top, width, height }, slack = 0.5) {
  return x >= left - slack && x <= left + width + slack && y >= top - slack && y <= top + height + slack;
}

/** The point at a pixel, with no more digits than a pixel can tell apart. @param {Pick<Frame, "x" | "y" | "box" | "toData">} frame @param {number[]} pixel @returns {Point} */
export function roundPointAt(frame, pixel) {
  const [x, y] = frame.toData(pixel);
  /** @param {number} value @param {Point} range @param {number} pixels */
  function round(value, [low, high], pixels) {
    const unit = 10 ** Math.floor(Math.log10((1.5 * (high - low)) / pixels));
    return Number((Math.round(value / unit) * unit).toPrecision(15));
  }
  return [round(x, frame.x, frame.box.width), round(y, frame.y, frame.box.height)];
}
