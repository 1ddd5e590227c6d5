// Places within a figure or a grid.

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
  /** @param {number} value @param {number[]} range @param {number} pixels */
  function round(value, [low, high], pixels) {
    const unit = 10 ** Math.floor(Math.log10((1.5 * (high - low)) / pixels));
    return Number((Math.round(value / unit) * unit).toPrecision(15));
  }
  return [round(x, frame.x, frame.box.width), round(y, frame.y, frame.box.height)];
}

/** The height between grid points, both from 0 to 1. NaN off the grid, or where it is undefined. @param {(number | null)[][]} rows @param {number} across @param {number} up */
export function heightAt(rows, across, up) {
  const [x, y] = [across * (rows[0].length - 1), up * (rows.length - 1)];
  const [column, row] = [Math.floor(x), Math.floor(y)];
  /** @param {(number | null)[]} line */
  const along = (line) =>
    (line[column] ?? Number.NaN) * (column + 1 - x) + (line[column + 1] ?? Number.NaN) * (x - column);
  return along(rows[row] ?? []) * (row + 1 - y) + along(rows[row + 1] ?? []) * (y - row);
}
