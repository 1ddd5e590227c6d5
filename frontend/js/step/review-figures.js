// The path under review: on the landscape, and its loss beside the right one's.

import { withRoomForTicks } from "../core/axes.js";
import { h, replace, svg, swatch } from "../core/dom.js";
import { within } from "../core/geometry.js";
import { t } from "../core/i18n.js";
import { createLiveFigure } from "../core/live.js";
import { pointAt, selectedRun } from "../core/selectors.js";
import { theme } from "../core/theme.js";
import { currentReview, isAligned } from "./review-asking.js";

const MOST_DOTS = 51;
const FURTHEST_PIXEL = 1e5; // Browsers drop a line whose end lies much further out.
/** A path that blows up leaves the chart at so many times its first loss. */
const CEILING = 1e4;

/** @param {Point} pixel */
const written = (pixel) =>
  pixel.map((part) => Math.max(-FURTHEST_PIXEL, Math.min(FURTHEST_PIXEL, part)).toFixed(1)).join();

/** @type {Layer} */
export const pathLayer = {
  beneath: true,
  select: (state) => [currentReview(state), state.view.cursor],
  draw(state, frame) {
    const review = currentReview(state);
    if (!review) return [];
    const { params, loss, step } = review.trajectory;
    const all = params.map((point, at) => frame.toPixel(frame.project(point, loss[at])));
    // The later swings of a divergence would only paint stripes across the picture.
    const lastInside = all.findLastIndex((pixel) => within(pixel, frame.box));
    const pixels = all.slice(0, 1 + Math.min(pointAt(review.trajectory, state.view.cursor), lastInside + 1));
    const dots = all.length <= MOST_DOTS ? pixels : [];
    const wrong =
      review.first_difference === null ? undefined : pixels[step.indexOf(review.first_difference + 1)];
    /** @param {Point} pixel @param {number} radius @param {string} kind */
    const circle = ([cx, cy], radius, kind) =>
      within([cx, cy], frame.box) && svg("circle", { class: kind, cx, cy, r: radius * theme().scale });
    return [
      svg(
        "g",
        { class: "reviewed" },
        svg("path", { class: "line", d: `M${pixels.map(written).join("L")}` }),
        ...dots.map((pixel) => circle(pixel, 3.2, "point")),
        circle(pixels[pixels.length - 1], 4.5, "tip"),
        wrong && circle(wrong, 8.5, "wrong"),
      ),
    ];
  },
};

/** @param {State} state @param {Answers["reviews"]} review @param {Theme} colours */
function lossFigure(state, review, colours) {
  const run = isAligned(state) ? selectedRun(state) : undefined;
  const end = Math.max(1, review.trajectory.step.at(-1) ?? 0);
  /** @param {Api["Trajectory"]} trajectory @param {string} meta @param {Json} line */
  function curve(trajectory, meta, line) {
    const count = pointAt(trajectory, end) + 1;
    const [x, y] = [trajectory.step.slice(0, count), trajectory.loss.slice(0, count)];
    return { x, y, meta, mode: "lines", line };
  }
  const curves = [
    ...(run ? [curve(run.answer.trajectory, "run", { color: run.colour, width: 2.5 * colours.scale })] : []),
    curve(review.trajectory, "reviewed", { color: colours.ink, width: 1.5 * colours.scale, dash: "5px,3px" }),
  ];
  const losses = curves.flatMap(({ y }) => y).sort((a, b) => a - b);
  const log = losses[0] > 0;
  const reach = CEILING * (Math.abs(review.trajectory.loss[0]) || 1);
  const [low, high] = [Math.max(losses[0], -reach), Math.min(losses[losses.length - 1], reach)].map((loss) =>
    log ? Math.log10(loss) : loss,
  );
  const margin = 0.06 * (high - low) || 0.5;
  const range = [low - margin, high + margin];
  const marked = state.view.cursor ?? review.first_difference;
  const rule = {
    x: [marked, marked],
    y: range.map((edge) => (log ? 10 ** edge : edge)),
    mode: "lines",
    line: { color: colours.muted, width: 1 },
  };
  return {
    data: marked === null ? curves : [rule, ...curves],
    layout: {
      margin: { l: 46 * colours.scale, r: 12 * colours.scale, t: 4, b: 34 * colours.scale },
      xaxis: {
        range: [-0.012 * end, 1.012 * end],
        title: { text: t("page.clock_steps") },
        showline: true,
        showgrid: false,
        nticks: Math.min(7, end + 1),
      },
      yaxis: { type: log ? "log" : "linear", range, nticks: 4 },
    },
  };
}

/** @param {Store} store */
export function createLossChart(store) {
  const [legend, plot] = [
    h("p", { id: "review-key", class: "review-legend" }),
    h("div", { "aria-describedby": "review-key" }),
  ];
  const element = h("div", { class: "review-chart" }, legend, plot);
  const figure = createLiveFigure(plot);
  store.watch(
    (state) => [currentReview(state), currentReview(state) && selectedRun(state), state.view.cursor],
    (state) => {
      const [review, run] = [currentReview(state), selectedRun(state)];
      element.hidden = !review;
      if (!review || !run) return;
      replace(
        legend,
        h("strong", {}, t("page.loss")),
        h("span", { class: "own" }, t("page_review.your_path")),
        isAligned(state) && h("span", {}, swatch(run.colour), run.label),
      );
      figure.draw((colours, size) => {
        const { data, layout } = lossFigure(state, review, colours);
        return { data, layout: withRoomForTicks(layout, size, colours) };
      });
    },
  );
  return element;
}
