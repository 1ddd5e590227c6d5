// Pieces that several of the views are made of.

import { numberBox, select } from "../core/controls.js";
import { h, setText, svg, swatch } from "../core/dom.js";
import { formatNumber } from "../core/format.js";
import { t } from "../core/i18n.js";
import { createFigure } from "../core/plot.js";
import { inPagesWords } from "../core/refusals.js";
import { selectedRun, shownRuns } from "../core/selectors.js";
import { countInView, inquiry, keep } from "./asking.js";

/**
 * A refusal, the progress of long work with a way to cancel it, or word that time ran out.
 * @param {App} app @param {import("./asking.js").InquiryName} name
 */
export function status(app, name) {
  const { store } = app;
  function onclick() {
    const asked = inquiry(store.get(), name);
    keep(app, name, { ...asked, progress: undefined, cancelled: !asked.cancelled });
  }
  const button = h("button", { type: "button", class: "small", onclick });
  const error = h("p", { class: "error", role: "alert" });
  const progress = h("progress", { "aria-label": t("page_explore.working") });
  const late = h("p", { class: "note" });
  const element = h("div", { class: "explore-status" }, progress, button, error, late);
  store.watch(
    (state) => inquiry(state, name),
    (state) => {
      const asked = inquiry(state, name);
      setText(
        error,
        asked.error
          ? inPagesWords(asked.error, element.parentElement ?? undefined, state.results.catalog)
          : "",
      );
      // The stationary points' own message says so.
      const unfinished = asked.answer && "complete" in asked.answer && !asked.answer.complete;
      setText(late, unfinished && name !== "stationary" ? t("page_explore.out_of_time") : "");
      progress.hidden = asked.progress === undefined;
      progress.value = asked.progress ?? 0;
      button.hidden = progress.hidden && !asked.cancelled;
      setText(button, t(asked.cancelled ? "page.run_again" : "page.cancel"));
      element.toggleAttribute("data-behind", !progress.hidden || Boolean(asked.cancelled));
    },
  );
  return element;
}

/** Chooses the run that a view is about. @param {App} app */
export function runPicker({ store, actions }) {
  const picker = select({
    label: t("page_explore.run"),
    options: [],
    onChange: (index) => actions.patchView({ selected: Number(index) || null }),
  });
  picker.element.className = "quiet";
  const dot = swatch("transparent");
  store.watch(selectedRun, (state) => {
    picker.setOptions(shownRuns(state).map(({ index, label }) => ({ name: String(index), label })));
    picker.set(String(selectedRun(state)?.index));
    dot.style.setProperty("--colour", selectedRun(state)?.colour ?? "");
  });
  return h("span", { class: "run-picker" }, dot, picker.element);
}

/** The request's field for each count of the view. */
const COUNTED = { budget: "budget", steps: "max_steps", seeds: "count" };

/**
 * A labelled box for a whole number of `view.explore`. Empty, it shows the server's own choice.
 * @param {App} app @param {keyof typeof COUNTED} name @param {string} label @param {(state: State) => number | undefined} chosen
 */
export function countBox({ store, actions }, name, label, chosen) {
  const onChange = (/** @type {number | null} */ value) => actions.patchView({ explore: { [name]: value } });
  const box = numberBox({ label, name: COUNTED[name], integer: true, onChange });
  store.watch(
    (state) => [countInView(state, name), chosen(state)],
    (state) => box.set(countInView(state, name), chosen(state)),
  );
  return h("label", { class: "row count" }, label, box.element);
}

/** @template Item, Key @param {Item[]} items @param {(item: Item) => Key} keyOf */
export function grouped(items, keyOf) {
  const groups = new Map(items.map((item) => [keyOf(item), /** @type {Item[]} */ ([])]));
  for (const item of items) groups.get(keyOf(item))?.push(item);
  return groups;
}

/** As few digits as tell these numbers apart, within reason. @param {Values} values */
export function digitsToTellApart(values) {
  const distinct = (/** @type {number} */ digits) =>
    new Set(values.map((value) => formatNumber(value, digits))).size;
  return [4, 6, 8].find((digits) => distinct(digits) === distinct(10)) ?? 10;
}

/** @param {number} share */
export function percent(share) {
  if (share > 0 && share < 0.0005) return "<0.1%";
  return `${Number((100 * share).toFixed(share < 0.01 || share > 0.99 ? 1 : 0))}%`;
}

/** What a stationary point or an attractor is called. @param {{kind: string, isolated: boolean, copies?: number}} point */
export function kindName({ kind, isolated, copies = 1 }) {
  const name = t(`page_explore.kind_${isolated ? kind : kind === "minimum" ? "valley" : "line"}`);
  return copies > 1 ? t("page_explore.copies", { name, count: copies }) : name;
}

/** @param {string[]} headings @param {HTMLElement} body */
export function table(headings, body) {
  const head = h("thead", {}, h("tr", {}, ...headings.map((heading) => h("th", { scope: "col" }, heading))));
  return h("table", {}, head, body);
}

/** Plotly's axis for an answer's `loss_axis`. @param {Api["LossAxis"]} axis @param {string} title */
export function lossAxis({ log, range, offset }, title) {
  const [low, high] = log ? range.map(Math.log10) : range;
  const margin = 0.04 * (high - low);
  const above = log && offset !== 0 && `${offset < 0 ? "+" : "−"} ${formatNumber(Math.abs(offset))}`;
  // With the offset, a longer word wouldn't fit a low chart.
  const text = above ? `f ${above}` : title;
  return { type: log ? "log" : "linear", range: [low - margin, high + margin], nticks: 6, title: { text } };
}

/** Margins that line up from one chart to the next. @param {Theme} theme @param {boolean} [titled] Along the bottom. */
export function chartMargin({ scale }, titled = true) {
  return { l: 58 * scale, r: 10, t: 4, b: (titled ? 36 : 6) * scale, autoexpand: false };
}

/** A chart on which a setting is picked, with a layer for marks and a readout. @param {Json} attributes @param {() => void} onDrawn */
export function pickableChart(attributes, onDrawn) {
  const marks = svg("svg", { class: "overlay", "aria-hidden": "true" });
  const readout = h("div", { class: "readout note", "aria-hidden": "true" });
  const element = h("div", { class: "rate-chart", tabindex: 0, role: "group", ...attributes });
  const figure = createFigure(element, { lazy: true, config: { staticPlot: true }, onDrawn });
  element.append(marks, readout);
  return { element, figure, marks, readout };
}
