// The surface comes packed, as the differences of whole numbers.

/** The place of a loss among evenly spaced rungs, from 0 to 1. @param {number} loss @param {number[]} rungs */
function heightOf(loss, rungs) {
  let [below, above] = [0, rungs.length - 1];
  while (above - below > 1) {
    const middle = (below + above) >> 1;
    if (rungs[middle] <= loss) below = middle;
    else above = middle;
  }
  const share = (loss / 2 - rungs[below] / 2) / (rungs[above] / 2 - rungs[below] / 2) || 0;
  return (below + Math.min(1, Math.max(0, share))) / (rungs.length - 1);
}

/** @param {Api["PackedGrid"]} packed @returns {Api["Grid"]} */
export function unpacked({ x, y, levels, rungs, scale, unit, differences, undefined: gaps }) {
  const [sums, width] = [[...differences], x.length];
  for (let twice = 0; twice < 2; twice++) {
    for (let at = 0; at < sums.length; at++) if (at % width) sums[at] += sums[at - 1];
    for (let at = width; at < sums.length; at++) sums[at] += sums[at - width];
  }
  /** @type {Values} */
  const losses = sums.map((units) => scale * Math.sinh(unit * units));
  let place = 0;
  for (const gap of gaps) {
    place += gap;
    losses[place] = null;
  }
  const loss = y.map((_, row) => losses.slice(row * width, (row + 1) * width));
  const height = loss.map((row) => row.map((value) => (value === null ? null : heightOf(value, rungs))));
  return { x, y, levels, loss, height };
}
