// One chart of the runs against time, with playback's cursor over it.

import { withRoomForTicks } from "../core/axes.js";
import { select } from "../core/controls.js";
import { h, replace, setText, svg } from "../core/dom.js";
import { formatNumber } from "../core/format.js";
import { pixelOf } from "../core/geometry.js";
import { t } from "../core/i18n.js";
import { iconButton } from "../core/icons.js";
import { createLiveFigure } from "../core/live.js";
import { drawnRuns, pointAt, selectedDrawn, shownGhosts } from "../core/selectors.js";
import { derived } from "../core/store.js";
import { theme } from "../core/theme.js";
import {
  ALWAYS_LINEAR,
  bestLoss,
  bestOf,
  chartFigure,
  clockOf,
  describeChart,
  hasGap,
  hasTerms,
  lookOf,
  quantitiesOf,
  SAMPLE_PIXELS,
  shortTag,
} from "./figure.js";
import { CLOCKS, drawnFor } from "./series.js";
import { THEORY_QUANTITIES } from "./theory.js";

const TAG_PIXELS = 14;

/**
 * @param {App} app
 * @param {HTMLElement} panel
 * @param {string} name Its place in `view.curves`.
 * @param {(state: State) => string} usualQuantity
 * @param {HTMLElement} [tool] Goes in its header.
 */
export function mountChart({ store, actions, previews }, panel, name, usualQuantity, tool) {
  const choose = (/** @type {Json} */ patch) => actions.patchView({ curves: { [name]: patch } });
  /** @param {State} state */
  function quantityOf(state) {
    const isOffered = (/** @type {string} */ quantity) =>
      quantitiesOf(state).includes(quantity) && (quantity !== "excess" || bestLoss(state) !== undefined);
    return [state.view.curves?.[name]?.quantity, usualQuantity(state)].find(isOffered) ?? "loss";
  }
  const chartOf = derived(
    (state) => [
      drawnRuns(state),
      shownGhosts(state),
      state.view.curves,
      state.view.lineup,
      ["params", "excess", ...THEORY_QUANTITIES].includes(quantityOf(state)) && selectedDrawn(state),
      state.results.convergence,
      quantityOf(state) === "excess" && bestLoss(state),
    ],
    (state) => describeChart(state, quantityOf(state), state.view.curves?.[name] ?? {}),
  );

  const picker = select({
    label: t(`page.${name}_chart`),
    options: [],
    onChange: (quantity) => choose({ quantity, scale: null }),
  });
  const toggleScale = () => choose({ scale: chartOf(store.get()).wantsLog ? "linear" : "log" });
  const logButton = h(
    "button",
    { type: "button", class: "quiet small", title: t("page.log_help"), onclick: toggleScale },
    t("page.log"),
  );
  const toggleSmooth = () => choose({ smooth: !chartOf(store.get()).smooth });
  const smoothButton = iconButton("smooth", t("page.smooth"), toggleSmooth);
  const offer = h(
    "button",
    { type: "button", class: "quiet link small", onclick: () => choose({ quantity: "excess", scale: null }) },
    t("page.offer_excess"),
  );
  const note = h("span");
  const [plot, marks] = [h("div"), svg("svg", { class: "overlay", "aria-hidden": "true" })];
  const figure = createLiveFigure(plot, () => drawCursor(store.get()));
  const readout = h("div", { class: "readout note", "aria-hidden": "true" });
  const footer = h("p", { class: "note" }, note, offer);
  picker.element.className = "quiet title";
  plot.append(marks, readout);
  panel.ariaLabel = t(`page.${name}_chart`);
  panel.append(h("header", {}, picker.element, smoothButton, logButton, tool ?? ""), plot, footer);

  /** @param {State} state */
  function drawCursor(state) {
    const geometry = figure.geometry();
    if (!geometry) return;
    const { lines, clock } = chartOf(state);
    const { cursor } = state.view;
    const { top, height, left, width } = geometry.box;
    /** @param {import("./series.js").Line} line @param {number | undefined} step */
    function pixelAt({ run, values }, step) {
      const [{ trajectory }, times] = [run.answer, CLOCKS[clock](run.answer)];
      const at = pointAt(trajectory, step);
      const pixel = (/** @type {number} */ point) =>
        geometry?.toPixel([times[point], values[point]]) ?? [0, 0];
      // A long run is thinned, and the dot then lies on the line between two of its points.
      const share = ((step ?? 0) - trajectory.step[at]) / (trajectory.step[at + 1] - trajectory.step[at]);
      const [x, y] = pixel(at).map((from, axis) =>
        share > 0 ? from + share * (pixel(at + 1)[axis] - from) : from,
      );
      return { x: Math.min(left + width, Math.max(left, x || 0)), y, visible: y >= top && y <= top + height };
    }
    const live = lines.filter((line) => !["ghost", "raw", "theory"].includes(line.role));
    const dots = live.map((line) => {
      const { x, y, visible } = pixelAt(line, cursor);
      return (
        visible && svg("circle", { class: "tip", cx: x, cy: y, r: 3.5, style: `color:${line.run.colour}` })
      );
    });
    const ends = live
      .map((line, at) => ({
        tag: line.tag,
        colour: line.run.colour,
        ...lookOf(line, at),
        isAxis: line.role === "axis",
        ...pixelAt(line, undefined),
      }))
      .filter((end) => end.tag && (end.visible || end.isAxis))
      .map((end) => ({ ...end, y: Number.isNaN(end.y) ? top + height : end.y }));
    const gap = TAG_PIXELS * theme().scale;
    const named = ends.slice(0, Math.floor(height / gap)).toSorted((a, b) => a.y - b.y);
    let below = top;
    const tags = named.flatMap(({ tag, y, colour, dash, opacity }, at) => {
      below = Math.min(Math.max(y + 4, below + gap), top + height - (named.length - 1 - at) * gap);
      const d = `M${left + width + 6},${below - 4}h${SAMPLE_PIXELS}`;
      return [
        svg("path", { d, opacity, stroke: colour, "stroke-width": 1.75, "stroke-dasharray": dash }),
        svg("text", { class: "label", x: left + width + SAMPLE_PIXELS + 9, y: below }, shortTag(tag)),
      ];
    });
    const now = cursor !== undefined && Math.max(left, ...live.map((line) => pixelAt(line, cursor).x));
    const rule =
      now !== false && svg("line", { class: "cursor", x1: now, x2: now, y1: top, y2: top + height });
    const rings = live.flatMap((line) => {
      const best = bestOf(line);
      if (!best) return [];
      const [{ x }, [, y]] = [pixelAt(line, best.step), geometry.toPixel([1, best.loss])];
      const ring = { class: "best", cx: x, cy: y, r: 4.5 * theme().scale, style: `color:${line.run.colour}` };
      return y >= top && y <= top + height ? [svg("circle", ring)] : [];
    });
    replace(marks, rule, ...rings, ...dots, ...tags);
  }

  /** @param {MouseEvent} event */
  function pointUnder(event) {
    const picked = figure.pick(pixelOf(plot, event));
    const line = picked && chartOf(store.get()).lines[picked[0]];
    return line && { ...line, at: picked[1] };
  }

  plot.addEventListener("click", (event) => {
    const point = pointUnder(event);
    if (!point) return;
    actions.setCursor(point.run.answer.trajectory.step[point.at]);
    if (point.role !== "ghost") actions.patchView({ selected: point.run.index || null });
  });
  plot.addEventListener("pointermove", (event) => {
    const point = pointUnder(event);
    plot.style.cursor = point ? "pointer" : "";
    if (!point) return setText(readout, "");
    const time = formatNumber(CLOCKS[clockOf(store.get())](point.run.answer)[point.at], 6);
    setText(readout, `${point.name}\n${time}: ${formatNumber(point.values[point.at], 5)}`);
  });
  plot.addEventListener("pointerleave", () => setText(readout, ""));
  previews.add((state) => {
    const drawn = drawnFor(chartOf(state), selectedDrawn(state)?.index ?? 0, bestLoss(state) ?? 0);
    return panel.hidden ? undefined : { ...drawn, pixels: figure.geometry()?.box.height };
  });
  store.watch((state) => state.view.cursor, drawCursor);
  store.watch(
    (state) => [chartOf(state), bestLoss(state) === undefined, hasGap(state)],
    (state) => {
      const chart = chartOf(state);
      const known = bestLoss(state) !== undefined;
      picker.setOptions(
        quantitiesOf(state).map((quantity) => ({
          name: quantity,
          label: t(`page.${quantity === "grad_norm" && hasTerms(state) ? "projected_norm" : quantity}`),
          disabled: quantity === "excess" && !known,
        })),
      );
      picker.set(chart.quantity);
      logButton.hidden = ALWAYS_LINEAR.includes(chart.quantity);
      logButton.ariaPressed = String(chart.wantsLog);
      smoothButton.hidden = !chart.canSmooth;
      smoothButton.ariaPressed = String(chart.smooth);
      setText(note, chart.note);
      offer.hidden = !(known && chart.quantity === "loss" && chart.wantsLog && !chart.log);
      footer.hidden = !chart.note;
    },
  );
  store.watch(chartOf, (state) => {
    const chart = chartOf(state);
    plot.classList.toggle("blank", chart.lines.length === 0);
    if (chart.lines.length === 0) return;
    figure.draw((theme, size) => {
      const { data, layout } = chartFigure(chart, theme);
      return { data, layout: withRoomForTicks(layout, size, theme) };
    });
  });
}
