// Convexity: a chord to drag, both sides of the inequality, and the server's proof or counterexample.

import { field, readNumber, slider, textBox, typed } from "../core/controls.js";
import { h, replace, setText, svg } from "../core/dom.js";
import { formatNumber, formatVector, rounded } from "../core/format.js";
import { t } from "../core/i18n.js";
import { sameJson } from "../core/merge.js";
import { theme } from "../core/theme.js";
import { follow, inquiry, regionInView } from "./asking.js";
import { chordChart } from "./chord-chart.js";
import { caption, isInSight, pixelOf } from "./glyphs.js";
import { digitsToTellApart, status } from "./parts.js";

const PAGE = "convexity";
/** Each end's name, and where in the frame it lies until it is moved. */
const ENDS = { a: { name: "x", across: 0.78, down: 0.3 }, b: { name: "x′", across: 0.2, down: 0.62 } };
const KEYS = /** @type {const} */ (["a", "b"]);

/** The chord that the user has set, as far as it fits the problem. @param {State} state */
function chordOf({ view, results: { frame } }) {
  if (view.drawer !== PAGE || !frame) return undefined;
  const saved = view.explore?.chord;
  const { left, top, width, height } = frame.box;
  const [a, b] = KEYS.map((key) => {
    const given = saved?.[key];
    if (Array.isArray(given) && given.length === frame.parameters.length && given.every(Number.isFinite))
      return given;
    const point = frame.toData([left + ENDS[key].across * width, top + ENDS[key].down * height]);
    const digits = 2 + Math.max(0, Math.ceil(Math.log10(Math.abs(point[0]) / (frame.x[1] - frame.x[0]))));
    return frame.lift(point.map((value) => rounded(value, Math.min(15, digits))));
  });
  return { a, b, t: saved?.t >= 0 && saved?.t <= 1 ? Number(saved.t) : undefined };
}

/** @param {State} state */
function answerOf(state) {
  return inquiry(state, "chord").answer;
}

/** Both sides with their numbers, each to as many digits as tell them apart. @param {Api["ChordAnswer"]} chord */
function inequality({ t: place, point, loss_a, loss_b, left, right, holds }) {
  const digits = digitsToTellApart([left, right]);
  const factor = (/** @type {number | null} */ value) =>
    value && value < 0 ? `(${formatNumber(value)})` : formatNumber(value);
  const at = point.length > 4 ? "…" : formatVector(point, 3).replace(/^\(|\)$/g, "");
  /** @param {string} kind @param {string} symbols @param {string} numbers @param {number | null} value */
  const side = (kind, symbols, numbers, value) =>
    h(
      "div",
      { class: `side ${kind}` },
      h("span", { class: "note" }, t(`page_explore.side_${kind}`)),
      h("i", {}, symbols),
      h("span", {}, numbers),
      h("b", {}, formatNumber(value, digits)),
    );
  return [
    side("function", "f(tx + (1 − t)x′)", `f(${at})`, left),
    h("div", { class: "relation", "data-holds": String(holds) }, holds === null ? "?" : holds ? "≤" : ">"),
    side(
      "chord",
      "t f(x) + (1 − t) f(x′)",
      `${formatNumber(place)} · ${factor(loss_a)} + ${formatNumber(1 - place)} · ${factor(loss_b)}`,
      right,
    ),
  ];
}

/** Where an end is drawn. On a curve, its height is known once the server has answered. @param {State} state @param {Frame} frame @param {"a" | "b"} key */
function endPoint(state, frame, key) {
  const params = chordOf(state)?.[key];
  if (!params) return null;
  const [low, high] = frame.y;
  return frame.project(params, Math.min(high, Math.max(low, answerOf(state)?.[`loss_${key}`] ?? low)));
}

/** @param {State} state @param {Frame} frame */
function landscapeMarks(state, frame) {
  const [chord, answer] = [chordOf(state), answerOf(state)];
  if (!chord || !answer || answer.a.length !== frame.parameters.length) return [];
  const ends = KEYS.map((key) => pixelOf(frame, chord[key], answer[`loss_${key}`]));
  const [[x1, y1], [x2, y2]] = ends;
  const [cx, cy] = [x2 + answer.t * (x1 - x2), y2 + answer.t * (y1 - y2)];
  const onCurve =
    frame.kind === "curve" && answer.left !== null && pixelOf(frame, answer.point, answer.left)[1];
  const r = 4.5 * theme().scale;
  return [
    svg("line", { class: "chord-line", x1, y1, x2, y2 }),
    onCurve !== false &&
      svg("line", {
        class: "chord-gap",
        "data-holds": String(answer.holds),
        x1: cx,
        x2: cx,
        y1: cy,
        y2: onCurve,
      }),
    onCurve !== false && svg("circle", { class: "tip", cx, cy, r, style: "color:var(--accent)" }),
    svg("circle", {
      class: "tip chord-point",
      cx,
      cy: onCurve === false ? cy : onCurve,
      r,
      style: "color:var(--ink)",
    }),
    ...KEYS.map((key, at) => isInSight(ends[at], frame) && caption(ends[at], ENDS[key].name, frame)),
  ];
}

/** The proof or the search's result, with a button that puts the counterexample on the landscape. @param {App} app */
function verdictCard({ store, actions }) {
  const verdictOf = (/** @type {State} */ state) => inquiry(state, PAGE).answer;
  function onclick() {
    const { a, b, t: place } = verdictOf(store.get())?.counterexample ?? {};
    actions.patchView({ explore: { chord: { a, b, t: place } } });
  }
  const sentence = h("p");
  const button = h(
    "button",
    { type: "button", class: "cure", onclick },
    t("page_explore.show_counterexample"),
  );
  const element = h("div", { id: "convexity-verdict", class: "finding card" }, sentence, button);
  store.watch(verdictOf, (state) => {
    const answer = verdictOf(state);
    element.dataset.verdict = answer?.verdict ?? "";
    setText(sentence, answer?.message ?? "");
    button.hidden = !answer?.counterexample;
  });
  return element;
}

/** @param {App} app */
export function mountConvexity(app) {
  const { store, actions, drawer, landscape } = app;
  /** @param {Json | null} change */
  const setChord = (change) =>
    actions.patchView({ explore: { chord: change && { ...chordOf(store.get()), ...change } } });
  follow(app, PAGE, (state) => state.view.drawer === PAGE && regionInView(state));
  follow(app, "chord", (state) => {
    const [chord, region] = [chordOf(state), state.view.drawer === PAGE && regionInView(state)];
    return region && { problem: region.problem, seed: region.seed, ...chord };
  });

  /** @type {Json | undefined} */
  let problem;
  // A chord that was drawn on another function is given up once it is out of sight.
  store.watch(
    (state) => state.results.frame,
    ({ view, results: { frame, surface } }) => {
      if (!frame || frame.plane !== surface?.plane) return;
      const changed = problem && !sameJson(problem, surface.request.problem);
      problem = surface.request.problem;
      const ends = KEYS.map((key) => view.explore?.chord?.[key]).filter(Array.isArray);
      const middle = (frame.y[0] + frame.y[1]) / 2;
      if (changed && !ends.every((end) => isInSight(pixelOf(frame, end, middle), frame))) setChord(null);
    },
  );

  const select = (/** @type {State} */ state) => [
    state.view.drawer,
    state.view.explore?.chord,
    answerOf(state),
  ];
  landscape.addLayer({ select, draw: landscapeMarks });
  for (const key of KEYS) {
    landscape.addHandle({
      label: t("page_explore.chord_end", { name: ENDS[key].name }),
      className: "chord-handle",
      select,
      position: (state, frame) => endPoint(state, frame, key),
      move: (point, frame) => setChord({ [key]: frame.lift(point, chordOf(store.get())?.[key]) }),
    });
  }

  const place = slider({
    label: t("page_explore.place_on_chord"),
    min: 0,
    max: 1,
    onChange: (value) => setChord({ t: value }),
  });
  /** @param {string} text */
  function readEnd(text) {
    const values = text
      .split(/[\s,;()]+/)
      .filter(Boolean)
      .map((part) => readNumber(part));
    const fits = values.length === store.get().results.frame?.parameters.length;
    return fits && values.every((value) => value !== undefined) ? values : undefined;
  }
  const boxes = KEYS.map((key) =>
    textBox({
      label: t("page_explore.chord_end", { name: ENDS[key].name }),
      read: readEnd,
      write: (values) => values.map(typed).join(", "),
      onChange: (end) => setChord({ [key]: end }),
    }),
  );
  const ends = KEYS.map((key, at) =>
    h("label", { class: "row" }, h("i", {}, ENDS[key].name), boxes[at].element),
  );
  store.watchText(
    (state) => [...select(state), state.view.drawer === PAGE && state.results.frame],
    (state) => {
      for (const [at, key] of KEYS.entries()) boxes[at].set(chordOf(state)?.[key]);
    },
  );
  const reset = h(
    "button",
    { type: "button", class: "quiet link", onclick: () => setChord(null) },
    t("page_explore.reset_chord"),
  );
  const [plot, sides, sentence] = [
    chordChart(store, answerOf),
    h("div", { id: "inequality" }),
    h("p", { id: "chord-sentence" }),
  ];
  const element = h(
    "div",
    { id: "explore-convexity" },
    h("div", { class: "explore-tools" }, h("p", {}, t("page_explore.convexity_intro")), reset),
    status(app, "chord"),
    plot,
    h("div", { class: "row chord-ends" }, ...ends),
    field(h("i", {}, "t"), place.element),
    sides,
    sentence,
    status(app, PAGE),
    verdictCard(app),
  );
  drawer.add({ id: PAGE, label: t("page_explore.convexity"), element });

  store.watch(select, (state) => place.set(chordOf(state)?.t, answerOf(state)?.t));
  store.watch(answerOf, (state) => {
    const answer = answerOf(state);
    replace(sides, ...(answer ? inequality(answer) : []));
    setText(sentence, answer?.message ?? "");
  });
}
