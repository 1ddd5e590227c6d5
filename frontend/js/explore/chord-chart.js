// The function along a chord. It is plain SVG, labelled with its own values, so that it keeps up with a drag.

import { h, replace, svg } from "../core/dom.js";
import { formatNumber } from "../core/format.js";
import { theme } from "../core/theme.js";

const TICKS = [0, 0.25, 0.5, 0.75, 1];

/** A line that lifts its pen where there is no value. @param {number[]} xs @param {number[]} ys */
function pathThrough(xs, ys) {
  return ys
    .map((y, at) =>
      Number.isNaN(y) ? "" : `${Number.isFinite(ys[at - 1]) ? "L" : "M"}${xs[at].toFixed(1)},${y.toFixed(1)}`,
    )
    .join("");
}

/** @param {Api["ChordAnswer"]} answer Of POST /chords. @param {{width: number, height: number}} size */
function drawing(answer, { width, height }) {
  const { scale } = theme();
  const [left, right, top, bottom] = [12 * scale, width - 12 * scale, 26 * scale, height - 22 * scale];
  const values = [...answer.function, ...answer.chord].filter((value) => value !== null);
  const [low, high] = [Math.min(...values), Math.max(...values)];
  const floor = bottom - 24 * scale;
  const toX = (/** @type {number} */ t) => left + t * (right - left);
  // Halves, so that the span of values near the largest float doesn't overflow.
  const toY = (/** @type {number | null} */ value) =>
    value === null
      ? Number.NaN
      : floor - (high > low ? (value / 2 - low / 2) / (high / 2 - low / 2) : 0.5) * (floor - top);
  const xs = answer.along.map(toX);
  const [curve, chord] = [answer.function, answer.chord].map((line) => line.map(toY));

  /** The area between the chord and the function, on one side of the chord. @param {string} kind @param {(a: number, b: number) => number} pick */
  function gap(kind, pick) {
    const edge = curve.map((y, at) => pick(y, chord[at]));
    return (
      values.length === 2 * xs.length && svg("path", { class: `gap ${kind}`, d: `${pathThrough(xs, edge)}Z` })
    );
  }

  /** @param {number} t @param {number | null} value @param {string} kind @param {string} text @param {boolean} above */
  function point(t, value, kind, text, above) {
    if (value === null) return [];
    const [x, y] = [toX(t), toY(value)];
    const line = kind === "of-chord" ? chord : curve;
    const at = Math.min(xs.length - 2, Math.floor(t * (xs.length - 1)));
    // The text runs to the side on which its line falls away from it.
    const rightwards = t < 0.15 || (t <= 0.85 && line[at + 1] > line[at] === above);
    const anchor = rightwards ? "start" : "end";
    return [
      svg("circle", { class: `tip ${kind}`, cx: x, cy: y, r: 4.5 * scale }),
      svg(
        "text",
        { class: `label ${kind}`, x, y: y + (above ? -10 : 19) * scale, "text-anchor": anchor },
        text,
      ),
    ];
  }

  /** @param {number} t @param {string} name @param {number | null} value @param {number} inward The index beside it. */
  const end = (t, name, value, inward) =>
    point(
      t,
      value,
      "of-function",
      Math.abs(answer.t - t) < 0.2 ? "" : `f(${name}) = ${formatNumber(value)}`,
      [curve, chord].every((line) => Number(line.at(inward)) >= Number(line.at(-t))),
    );
  const [x, rises] = [toX(answer.t), toY(answer.left) < toY(answer.right)];
  const sides = answer.holds !== null && { x1: x, x2: x, y1: toY(answer.left), y2: toY(answer.right) };
  const tick = (/** @type {number} */ t) =>
    svg(
      "text",
      { class: "tick", x: toX(t), y: bottom + 15 * scale, "text-anchor": ["start", "end"][t] ?? "middle" },
      ["x′ (t = 0)", "x (t = 1)"][t] ?? String(t),
    );
  return [
    svg("path", {
      class: "rule",
      d: `M${left},${bottom}H${right}${TICKS.map((t) => `M${toX(t)},${bottom}v4`).join("")}`,
    }),
    ...TICKS.map(tick),
    gap("under", Math.max),
    answer.breaks_at !== null && gap("over", Math.min),
    svg("path", { class: "line of-function", d: pathThrough(xs, curve) }),
    svg("path", { class: "line of-chord", d: pathThrough(xs, chord) }),
    sides && svg("line", { class: "chord-gap", "data-holds": String(answer.holds), ...sides }),
    ...end(0, "x′", answer.loss_b, 1),
    ...end(1, "x", answer.loss_a, -2),
    ...point(answer.t, answer.right, "of-chord", formatNumber(answer.right), !rises),
    ...point(answer.t, answer.left, "of-function", formatNumber(answer.left), rises),
  ];
}

/** @param {Store} store @param {(state: State) => Api["ChordAnswer"] | undefined} answerOf */
export function chordChart(store, answerOf) {
  const marks = svg("svg", { class: "overlay", "aria-hidden": "true" });
  const element = h("div", { id: "chord-chart", class: "figure" }, marks);
  let size = { width: 0, height: 0 };
  function render() {
    const answer = answerOf(store.get());
    replace(marks, ...(answer && size.width ? drawing(answer, size) : []));
  }
  new ResizeObserver(([{ contentRect }]) => {
    size = contentRect;
    render();
  }).observe(element);
  store.watch((state) => [answerOf(state), state.prefs], render);
  return element;
}
