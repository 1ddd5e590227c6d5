// A line search's trials, on the loss along its line.

import { withRoomForTicks } from "../core/axes.js";
import { h, replace, svg } from "../core/dom.js";
import { formatNumber } from "../core/format.js";
import { within } from "../core/geometry.js";
import { t } from "../core/i18n.js";
import { createLiveFigure } from "../core/live.js";
import { selectedRun } from "../core/selectors.js";
import { isChecking } from "./asking.js";
import { hasSearch, isSearching } from "./geometry.js";

const MOST_LISTED = 6;
/** The chart reaches this many times as far above the step's first loss as the line dips below it. */
const HEADROOM = 1.5;

/** @param {Api["Search"]} search @param {string} colour @param {Theme} theme */
function searchFigure({ alphas, losses, armijo, trial_alphas, trial_losses }, colour, { ink, paper, scale }) {
  const finite = /** @type {number[]} */ (losses.filter(Number.isFinite));
  const low = Math.min(...finite);
  const high = Math.min(Math.max(...finite), armijo[0] + HEADROOM * (armijo[0] - low));
  const margin = 0.14 * (high - low) || Math.abs(low) * 1e-12 || 1;
  /** @param {number} from @param {number | undefined} to @param {string} fill @param {string} meta */
  const dots = (from, to, fill, meta) => ({
    x: trial_alphas.slice(from, to),
    y: trial_losses.slice(from, to),
    mode: "markers",
    meta,
    marker: { size: 8 * scale, color: fill, line: { color: colour, width: 1.5 * scale } },
  });
  const data = [
    {
      x: alphas,
      y: armijo,
      mode: "lines",
      meta: "armijo",
      line: { color: ink, width: scale, dash: "5px,3px" },
    },
    { x: alphas, y: losses, mode: "lines", meta: "along", line: { color: colour, width: 1.75 * scale } },
    dots(0, -1, paper, "rejected"),
    dots(-1, undefined, colour, "accepted"),
  ];
  const layout = {
    margin: { l: 46 * scale, r: 12, t: 4, b: 32 * scale },
    xaxis: {
      type: "linear",
      range: [0, alphas.at(-1)],
      title: { text: t("page_step.search_axis") },
      showline: true,
      showgrid: false,
      nticks: 6,
    },
    yaxis: { type: "linear", range: [low - margin, high + margin], nticks: 4 },
  };
  return { data, layout };
}

/** The first trials and the last. @param {Api["Search"]} search */
function listTrials({ trial_alphas, trial_verdicts }) {
  const trials = trial_alphas.map(
    (alpha, at) => `${at + 1}. α = ${formatNumber(alpha, 3)}: ${trial_verdicts[at]}`,
  );
  return (
    trials.length > MOST_LISTED ? [...trials.slice(0, 2), "…", ...trials.slice(3 - MOST_LISTED)] : trials
  ).map((text) => h("span", {}, text));
}

/** The search on show. @param {State} state */
export function searchOf(state) {
  return isSearching(state) && state.results.step?.answer?.geometry.search;
}

/** Offered only for a run that has a line search. @param {App} app */
export function searchButton({ store, actions }) {
  const onclick = () => actions.patchView({ step: { mode: isSearching(store.get()) ? null : "search" } });
  const button = h("button", { type: "button", class: "quiet small", onclick }, t("page_step.search"));
  store.watch(
    (state) => [hasSearch(state), state.view.step?.mode],
    (state) => {
      button.hidden = !hasSearch(state) || isChecking(state);
      button.ariaPressed = String(isSearching(state));
    },
  );
  return button;
}

/** @param {App} app */
export function createSearch({ store }) {
  const [plot, numbers] = [
    h("div", { id: "search-chart", "data-name": t("page_step.search"), "aria-describedby": "search-key" }),
    svg("svg", { class: "overlay", "aria-hidden": "true" }),
  ];
  const trials = h("p", { class: "note step-trials" });
  const figure = createLiveFigure(plot, function numberTrials() {
    const [search, geometry] = [searchOf(store.get()), figure.geometry()];
    if (!search || !geometry) return;
    const labels = search.trial_alphas.map((alpha, at) => {
      const [x, y] = geometry.toPixel([alpha, search.trial_losses[at]]);
      // A trial above the chart is marked at its top.
      const [isIn, top] = [within([x, y], geometry.box), geometry.box.top + 10];
      const text = { x, y: Math.max(top, y - 9 || top), class: "label", "text-anchor": "middle" };
      return within([x, top], geometry.box) && svg("text", text, `${at + 1}${isIn ? "" : "↑"}`);
    });
    replace(numbers, ...labels);
  });
  plot.append(numbers);
  const content = h(
    "div",
    {},
    plot,
    trials,
    h("p", { id: "search-key", class: "note" }, t("page_step.search_help")),
  );
  const region = h(
    "div",
    { class: "step-search", tabindex: 0, role: "group", "aria-label": t("page_step.search") },
    content,
  );
  store.watch(
    (state) => [searchOf(state), selectedRun(state)?.colour],
    (state) => {
      const search = searchOf(state);
      region.hidden = !search;
      if (!search) return;
      replace(trials, ...listTrials(search));
      figure.draw((theme, size) => {
        const { data, layout } = searchFigure(search, selectedRun(state)?.colour ?? theme.ink, theme);
        return { data, layout: withRoomForTicks(layout, size, theme) };
      });
    },
  );
  return region;
}
