// The weights and the losses of the best fit, over the strength of a penalty. A click applies a strength.

import { owns, withChanges } from "../core/changes.js";
import { segmented } from "../core/controls.js";
import { h, replace, setText, svg, swatch } from "../core/dom.js";
import { formatName, formatNumber } from "../core/format.js";
import { pixelOf } from "../core/geometry.js";
import { t } from "../core/i18n.js";
import { hasData, selectedRun } from "../core/selectors.js";
import { theme } from "../core/theme.js";
import { follow, inquiry, isDragging } from "./asking.js";
import { chartMargin, pickableChart, runPicker, status } from "./parts.js";

/** @typedef {Api["PenaltyPathAnswer"]} Path */

const PAGE = "penalty";
const PENALTIES = /** @type {const} */ (["l2", "l1"]);
const [MOST_NAMED, MOST_LINES] = [6, 60];
/** A chart ends this many times above what is telling: the loss without weights, or the weights midway. */
const HIGHEST = 3;

/** @param {State} state */
function penaltyOf(state) {
  const usual = selectedRun(state)?.answer.request.problem.l1 ? "l1" : "l2";
  return PENALTIES.find((name) => name === state.view.explore?.penalty) ?? usual;
}

/** The strength itself is left out, so that choosing one doesn't ask for the path again. @param {State} state */
function bodyOf(state) {
  const request = state.view.drawer === PAGE && selectedRun(state)?.answer.request;
  if (!request) return undefined;
  const penalty = penaltyOf(state);
  return { problem: { ...request.problem, [penalty]: undefined }, seed: request.seed, penalty };
}

/** @param {Path} path @param {string} title */
function strengthAxis({ strengths }, title) {
  const range = [strengths[0], strengths[strengths.length - 1]].map(Math.log10);
  return { type: "log", range, showline: true, showticklabels: Boolean(title), title: { text: title } };
}

/** With room for weights in the table's own units. @param {Theme} theme @param {boolean} titled */
const marginOf = (theme, titled) => ({ ...chartMargin(theme, titled), l: 74 * theme.scale });

/** Without a penalty the weights of an ill-conditioned fit are huge, and would flatten the rest. @param {Path} path */
function weightRange({ strengths, weights, best }) {
  const known = (/** @type {Values} */ values) => values.map((value) => value ?? 0);
  const telling = [strengths.length >> 1, strengths.indexOf(best ?? strengths[strengths.length - 1])];
  const drawn = weights.slice(0, MOST_LINES);
  const limit =
    HIGHEST * Math.max(...drawn.flatMap((each) => telling.map((at) => Math.abs(known(each)[at]))));
  const all = [0, ...drawn.flatMap(known)];
  const [low, high] = [Math.max(Math.min(...all), -limit), Math.min(Math.max(...all), limit)];
  const room = 0.05 * (high - low) || 1;
  return [low - room, high + room];
}

/** The largest weights have names and colours. @param {Path} path @param {Theme} theme @param {boolean} alone */
function weightsFigure(path, theme, alone) {
  const data = path.weights.slice(0, MOST_LINES).map((y, at) => ({
    x: path.strengths,
    y,
    mode: "lines",
    meta: "weight",
    line:
      at < MOST_NAMED
        ? { color: theme.runs[at], width: 2 * theme.scale }
        : { color: theme.ghost, width: theme.scale },
  }));
  const layout = {
    margin: marginOf(theme, alone),
    xaxis: strengthAxis(path, alone ? t("page_explore.penalty_axis") : ""),
    yaxis: { title: { text: t("page_explore.weight") }, range: weightRange(path), nticks: 6 },
  };
  return { data: data.reverse(), layout };
}

/** @param {Path} path @param {string} colour @param {Theme} theme */
function lossesFigure(path, colour, theme) {
  const losses = [path.training_loss, path.holdout_loss ?? []];
  const data = losses.map((y, held) => ({
    x: path.strengths,
    y,
    mode: "lines",
    meta: held ? "holdout" : "training",
    line: { color: colour, width: 2 * theme.scale, dash: held ? "6px,3px" : "solid" },
  }));
  const known = /** @type {number[]} */ (losses.flat().filter((loss) => loss && loss > 0));
  const crushed = Math.max(...losses.map((each) => each.at(-1) ?? 0));
  const top = Math.min(Math.max(...known), HIGHEST * crushed || Number.POSITIVE_INFINITY);
  const [low, high] = [Math.min(...known), top].map(Math.log10);
  const room = 0.05 * (high - low) || 0.5;
  const layout = {
    margin: marginOf(theme, true),
    xaxis: strengthAxis(path, t("page_explore.penalty_axis")),
    yaxis: {
      title: { text: t("page_explore.loss") },
      type: "log",
      range: [low - room, high + room],
      nticks: 5,
    },
  };
  return { data, layout };
}

/** On the selected run alone, where there are others to compare it with. @param {App} app @param {Path} path @param {number} strength */
function apply({ store, actions }, { penalty }, strength) {
  const { request } = store.get();
  const index = selectedRun(store.get())?.index ?? 0;
  const problem = { ...request.methods[index].changes?.problem, [penalty]: strength };
  if (request.methods.length > 1 || owns(request, index, "problem"))
    actions.load({ request: withChanges(request, index, { problem }) });
  else actions.patchRequest({ problem });
}

/** The place of the strength nearest to a value. @param {Path} path @param {number} value */
function nearest({ strengths }, value) {
  const gaps = strengths.map((strength) => Math.abs(Math.log(strength / value)));
  return Math.max(0, gaps.indexOf(Math.min(...gaps)));
}

/** @param {State} state */
const pathOf = (state) => inquiry(state, PAGE).answer;
/** @param {State} state @param {Path} path */
const strengthOf = (state, path) => selectedRun(state)?.answer.request.problem[path.penalty] ?? 0;

/** With both, the path is an elastic net's, and would pass for the lasso's or ridge's. @param {State} state @param {Path} path */
function otherPenalty(state, { penalty }) {
  const other = penalty === "l1" ? "l2" : "l1";
  const strength = selectedRun(state)?.answer.request.problem[other];
  const values = { name: other.toUpperCase(), strength: formatNumber(strength) };
  return strength ? ` ${t("page_explore.penalty_other", values)}` : "";
}

/** @param {App} app @param {string} id @param {(path: Path, colour: string, theme: Theme, alone: boolean) => {data: any[], layout: Json}} build */
function createChart(app, id, build) {
  const { store } = app;
  const { element, figure, marks, readout } = pickableChart(
    { id, "aria-label": t("page_explore.penalty_keys"), "aria-describedby": `${id}-key` },
    () => mark(store.get()),
  );

  /** @param {State} state */
  function mark(state) {
    const [path, geometry] = [pathOf(state), figure.geometry()];
    if (!path || !geometry || !strengthOf(state, path)) return replace(marks);
    const { left, top, width, height } = geometry.box;
    const [x] = geometry.toPixel([strengthOf(state, path), 0]);
    replace(
      marks,
      x >= left - 1 &&
        x <= left + width + 1 &&
        svg("line", { class: "current", x1: x, x2: x, y1: top, y2: top + height }),
    );
  }

  /** @param {MouseEvent} event */
  function under(event) {
    const [path, geometry] = [pathOf(store.get()), figure.geometry()];
    return path && geometry && { path, at: nearest(path, geometry.toData(pixelOf(element, event))[0]) };
  }

  element.addEventListener("click", (event) => {
    const { path, at = 0 } = under(event) ?? {};
    if (path) apply(app, path, path.strengths[at]);
  });
  element.addEventListener("pointermove", (event) => {
    const { path, at = 0 } = under(event) ?? {};
    const values = path && {
      strength: formatNumber(path.strengths[at]),
      count: formatNumber(path.nonzero[at]),
      all: path.parameters.length,
    };
    setText(readout, values ? t("page_explore.penalty_readout", values) : "");
  });
  element.addEventListener("pointerleave", () => setText(readout, ""));
  element.addEventListener("keydown", (event) => {
    const [path, move] = [pathOf(store.get()), { ArrowLeft: -1, ArrowRight: 1 }[event.key]];
    const next = path && move && path.strengths[nearest(path, strengthOf(store.get(), path)) + move];
    if (!next) return;
    event.preventDefault();
    apply(app, path, next);
  });
  store.watch(selectedRun, mark);
  store.watch(
    (state) => [pathOf(state), selectedRun(state)?.colour],
    (state) => {
      const path = pathOf(state);
      element.classList.toggle("blank", !path);
      if (path)
        figure.draw((theme, alone) => build(path, selectedRun(state)?.colour ?? theme.ink, theme, alone));
    },
  );
  return element;
}

/** @param {App} app */
export function mountPenalty(app) {
  const { store, actions, drawer } = app;
  follow(app, PAGE, bodyOf, { waits: isDragging });
  const kinds = segmented({
    label: t("page_explore.penalty"),
    options: PENALTIES.map((name) => ({ name, label: t(`page_explore.penalty_${name}`) })),
    onChange: (penalty) => actions.patchView({ explore: { penalty } }),
  });
  function onclick() {
    const path = pathOf(store.get());
    if (path?.best) apply(app, path, path.best);
  }
  const [finding, button] = [
    h("p", { id: "penalty-losses-key", class: "note" }),
    h("button", { type: "button", class: "cure", onclick }),
  ];
  const key = h("p", { id: "penalty-weights-key", class: "note weight-key" });
  const element = h(
    "div",
    { id: "explore-penalty" },
    h("div", { class: "explore-tools" }, runPicker(app), kinds.element),
    status(app, PAGE),
    key,
    createChart(app, "penalty-weights", (path, _, theme, alone) => weightsFigure(path, theme, alone)),
    createChart(app, "penalty-losses", lossesFigure),
    h("div", { class: "finding" }, finding, button),
  );
  drawer.add({ id: PAGE, label: t("page_explore.penalty"), element, available: hasData });

  store.watch(penaltyOf, (state) => kinds.set(penaltyOf(state)));
  store.watch(
    (state) => [pathOf(state), state.prefs.theme],
    (state) => {
      const path = pathOf(state);
      const names = path?.parameters.slice(0, MOST_NAMED) ?? [];
      replace(
        key,
        ...names.map((name, at) => h("span", {}, swatch(theme().runs[at]), " ", formatName(name))),
      );
      const kind = path?.holdout_loss ? "held" : "unheld";
      const hint = h("span", { class: "hint" }, ` ${t(`page_explore.penalty_${kind}_hint`)}`);
      replace(finding, path && t(`page_explore.penalty_${kind}`), path && hint);
      if (path) finding.append(otherPenalty(state, path));
      if (path?.complete && path.nonzero.includes(null)) finding.append(` ${t("page_explore.penalty_gaps")}`);
      button.hidden = !path?.best;
      setText(button, t("page_explore.penalty_best", { strength: formatNumber(path?.best ?? 0) }));
    },
  );
}
