// The rate finder: how the selected run fares at each rate, and at each rate and momentum.

import { h, replace, setText, svg } from "../core/dom.js";
import { formatSentence } from "../core/format.js";
import { t } from "../core/i18n.js";
import { selectedRun } from "../core/selectors.js";
import { theme } from "../core/theme.js";
import { adoptStop, countInView, follow, inquiry, isDragging, selectedRequest } from "./asking.js";
import { countBox, pickableChart, runPicker, status } from "./parts.js";
import {
  CONVERGED,
  describeCell,
  finalLossFigure,
  MAP_COLOURS,
  mapFigure,
  PROGRESS_COLOURS,
  progressOf,
  stepsFigure,
  UNFINISHED,
} from "./rate-figures.js";

/** @typedef {Answers["rate-scans" | "rate-maps"] & Partial<Pick<Api["RateMapAnswer"], "momenta" | "setting" | "replaced">>} ScanOrMap */

const PAGE = "rates";
/** @type {Record<string, Point>} Columns and rows. */
const ARROW_KEYS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };

/** Without the rate, so that applying one asks nothing anew. @param {State} state */
function bodyOf(state) {
  const request = state.view.drawer === PAGE && selectedRequest(state);
  if (!request) return undefined;
  const steps = countInView(state, "steps");
  const { max_steps, max_epochs } = steps === undefined ? (request.stop ?? {}) : { max_steps: steps };
  const stop = { max_steps, max_epochs };
  return { ...request, stop, method: { ...request.method, learning_rate: undefined } };
}

/** @param {number[]} values @param {number} value @param {(value: number) => number} [warp] */
function nearest(values, value, warp = (plain) => plain) {
  const gaps = values.map((each) => Math.abs(warp(each) - warp(value)));
  return Math.max(0, gaps.indexOf(Math.min(...gaps)));
}

/** The column and row nearest to a rate and a momentum. @param {ScanOrMap} answer @param {number[]} point @returns {Point} */
function cellAt({ rates, momenta = [0] }, [rate, momentum]) {
  return [nearest(rates, rate, Math.log), nearest(momenta, momentum)];
}

/** The selected run's rate and momentum, which may be ahead of its answer. @param {State} state @param {ScanOrMap} answer @returns {Point} */
function currentSetting(state, { setting = "", replaced }) {
  const run = selectedRun(state);
  /** @type {(Json | undefined)[]} */
  const [asked, filled] = [state.request.methods[run?.index ?? 0], run?.answer.request.method];
  const momentum = replaced ? 0 : (asked?.optimizer?.[setting] ?? filled?.optimizer[setting]);
  return [asked?.learning_rate ?? filled?.learning_rate, momentum ?? 0];
}

/** Makes the selected run the one that a cell reports. @param {App} app @param {ScanOrMap} answer @param {number[]} cell */
function apply(app, answer, [column, row]) {
  const { store, actions } = app;
  const { setting, replaced, request, rates, momenta, outcome } = answer;
  if (!(column in rates && row in (momenta ?? [0]))) return;
  const [rate, momentum] = [rates[column], momenta?.[row]];
  // A run that converged at a constant rate is the same without a limit, and the other chart keeps its own.
  const converged = outcome.flat()[row * rates.length + column] === CONVERGED;
  if (store.get().request.stop || !converged || request.method.schedule.name !== "constant")
    adoptStop(app, request);
  const index = selectedRun(store.get())?.index ?? 0;
  if (replaced) actions.patchMethod(index, { optimizer: null });
  const optimizer = setting && { optimizer: { name: request.method.optimizer.name, [setting]: momentum } };
  actions.patchMethod(index, { learning_rate: rate, ...optimizer });
}

/**
 * A chart over the rate, on which a click or an arrow key applies a setting.
 * @param {App} app @param {"scan" | "map"} name Of its inquiry. @param {string} id
 * @param {(answer: any, colour: string, theme: Theme, alone: boolean) => {data: any[], layout: Json}} build
 */
function createChart(app, name, id, build) {
  const { store } = app;
  /** @type {(state: State) => ScanOrMap | undefined} */
  const answerOf = (state) => inquiry(state, name).answer;
  const attributes = {
    id,
    "aria-label": t(`page_explore.${name}_keys`),
    "aria-describedby": name === "map" && "rate-map-key",
  };
  const { element, figure, marks, readout } = pickableChart(attributes, () => drawMarks(store.get()));

  /** @param {State} state */
  function drawMarks(state) {
    const [answer, geometry] = [answerOf(state), figure.geometry()];
    if (!answer || !geometry) return replace(marks);
    const { left, top, width, height } = geometry.box;
    const [x, y] = geometry.toPixel(currentSetting(state, answer));
    const cx = Math.min(left + width, Math.max(left, x || 0));
    if (!answer.momenta) {
      const label =
        id === "rate-steps" &&
        svg(
          "text",
          {
            class: "label",
            x: Math.max(cx - 4, left + 32 * theme().scale),
            y: top + height - 5,
            "text-anchor": "end",
          },
          t("page_explore.now"),
        );
      return replace(
        marks,
        svg("line", { class: "current", x1: cx, x2: cx, y1: top, y2: top + height }),
        label,
      );
    }
    const best = answer.best && geometry.toPixel([answer.best.learning_rate, answer.best.momentum]);
    replace(
      marks,
      best && svg("path", { class: "best", d: `M${best[0] - 4},${best[1] - 4}l8,8m0,-8l-8,8` }),
      !answer.replaced &&
        svg("circle", { class: "start current", cx, cy: Math.max(top, y || 0), r: 5 * theme().scale }),
    );
  }

  /** @param {MouseEvent} event */
  function cellUnder({ clientX, clientY }) {
    const [answer, geometry] = [answerOf(store.get()), figure.geometry()];
    const { left, top } = element.getBoundingClientRect();
    if (!answer || !geometry || clientX - left < geometry.box.left) return undefined;
    return { answer, cell: cellAt(answer, geometry.toData([clientX - left, clientY - top])) };
  }

  element.addEventListener("click", (event) => {
    const under = cellUnder(event);
    if (under) apply(app, under.answer, under.cell);
  });
  element.addEventListener("pointermove", (event) => {
    const under = cellUnder(event);
    setText(readout, under ? describeCell(under.answer, under.cell) : "");
  });
  element.addEventListener("pointerleave", () => setText(readout, ""));
  element.addEventListener("keydown", (event) => {
    const [answer, move] = [answerOf(store.get()), ARROW_KEYS[event.key]];
    if (!answer || !move || event.altKey || event.metaKey) return;
    event.preventDefault();
    event.stopPropagation();
    const cell = cellAt(answer, currentSetting(store.get(), answer));
    apply(
      app,
      answer,
      cell.map((place, axis) => place + move[axis]),
    );
  });

  store.watch((state) => [state.request, selectedRun(state)], drawMarks);
  store.watch(
    (state) => [answerOf(state), selectedRun(state)?.colour],
    (state) => {
      const [answer, colour] = [answerOf(state), selectedRun(state)?.colour];
      element.classList.toggle("blank", !answer);
      if (answer && colour) figure.draw((colours, alone) => build(answer, colour, colours, alone));
    },
  );
  return element;
}

/** The best setting in words, with a button that applies it. @param {App} app @param {"scan" | "map"} name */
function finding(app, name) {
  const { store } = app;
  const sentence = h("p");
  function onclick() {
    const { answer } = inquiry(store.get(), name);
    if (answer?.best)
      apply(app, answer, cellAt(answer, [answer.best.learning_rate, answer.best.momentum ?? 0]));
  }
  const button = h("button", { type: "button", class: "cure", onclick }, t(`page_explore.${name}_apply`));
  store.watch(
    (state) => inquiry(state, name).answer,
    (state) => {
      const { answer } = inquiry(state, name);
      setText(sentence, formatSentence(answer?.message));
      button.hidden = !answer?.best;
    },
  );
  return h("div", { class: "finding" }, sentence, button);
}

/** @param {State} state */
function firstLoss(state) {
  return selectedRun(state)?.answer.trajectory.loss[0] ?? Number.NaN;
}

/** @param {Store} store */
function mapLegend(store) {
  const element = h("div", { id: "rate-map-key", class: "note entries" });
  store.watch(
    (state) => inquiry(state, "map").answer,
    (state) => {
      const map = inquiry(state, "map").answer;
      if (!map) return replace(element);
      const converges = map.outcome.some((row) => row.includes(CONVERGED));
      const chip = (/** @type {string} */ kind, fill = "") =>
        h("span", { class: `chip ${kind}`, style: fill && `--fill:${fill}` });
      /** @param {string} best @param {string[]} colours @param {string} worst */
      const ramp = (best, colours, worst) =>
        h(
          "span",
          {},
          t(`page_explore.${best}`),
          chip("ramp", `linear-gradient(90deg,${colours})`),
          t(`page_explore.${worst}`),
        );
      const progress = progressOf(map, firstLoss(state)).flat();
      const stuck = map.outcome.flat().some((end, at) => end === UNFINISHED && !progress[at]);
      replace(
        element,
        converges && ramp("fewer_steps", MAP_COLOURS, "more"),
        progress.includes(true) &&
          ramp("unfinished_lower", converges ? PROGRESS_COLOURS : MAP_COLOURS, "higher"),
        stuck && h("span", {}, chip("slow"), t("page_explore.no_progress")),
        h("span", {}, chip("lost"), t("page_explore.diverged")),
        map.replaced && h("span", {}, t("page_explore.map_replaced")),
      );
    },
  );
  return element;
}

/** @param {App} app */
export function mountRates(app) {
  const { store, drawer } = app;
  follow(app, "scan", bodyOf, { waits: isDragging });
  follow(app, "map", bodyOf, { waits: isDragging });
  const stepsUsed = (/** @type {State} */ state) =>
    inquiry(state, "scan").answer?.request.stop.max_steps ?? undefined;
  const element = h(
    "div",
    { id: "explore-rates" },
    h(
      "div",
      { class: "explore-tools" },
      runPicker(app),
      h("span", { class: "note" }, t("page_explore.click_to_apply")),
      countBox(app, "steps", t("page_explore.step_budget"), stepsUsed),
    ),
    status(app, "scan"),
    createChart(app, "scan", "rate-steps", stepsFigure),
    createChart(app, "scan", "rate-loss", finalLossFigure),
    finding(app, "scan"),
    h("hr"),
    mapLegend(store),
    status(app, "map"),
    createChart(app, "map", "rate-map", (map, _, colours) => mapFigure(map, firstLoss(store.get()), colours)),
    finding(app, "map"),
  );
  drawer.add({ id: PAGE, label: t("page_explore.rates"), element });
}
