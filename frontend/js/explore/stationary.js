// The stationary points in view, on the landscape and in a list.

import { h, replace, setText, svg } from "../core/dom.js";
import { formatNumber, formatVector } from "../core/format.js";
import { t } from "../core/i18n.js";
import { sameJson } from "../core/merge.js";
import { theme } from "../core/theme.js";
import { follow, inquiry, regionInView } from "./asking.js";
import { caption, dots, inlineGlyph, isInSight, pin, pixelOf } from "./glyphs.js";
import { grouped, kindName, status, table } from "./parts.js";

const PAGE = "stationary";
const KINDS = ["minimum", "saddle", "maximum", "degenerate"];
/** With more points than this, only the chosen one shows its axes. */
const FEW_POINTS = 20;
const MOST_ROWS = 100;
const MOST_NUMBERS = 4;

/** @param {State} state */
function isMarked(state) {
  return state.view.explore?.stationary === true;
}

/** @param {State} state */
function pointsOf(state) {
  return inquiry(state, PAGE).answer?.points ?? [];
}

/** Its first few coordinates, which also name it in the link. @param {{params: number[]}} point */
function placeOf({ params }) {
  return params.length > MOST_NUMBERS
    ? formatVector(params.slice(0, MOST_NUMBERS), 3).replace(")", ", …)")
    : formatVector(params, 4);
}

/** @param {State} state @returns {Api["StationaryPoint"] | undefined} */
function chosenPoint(state) {
  const points = state.view.drawer === PAGE ? pointsOf(state) : [];
  return points.find((point) => placeOf(point) === state.view.explore?.point) ?? points[0];
}

/** Eigenvalues beside their axes: all of a few, or the two extremes. @param {Api["StationaryPoint"]} point @returns {[number, number[]][]} */
function principalAxes({ eigenvalues, eigenvectors }) {
  const kept = eigenvalues.length > MOST_NUMBERS ? [0, eigenvalues.length - 1] : [...eigenvalues.keys()];
  return kept.map((at) => [eigenvalues[at], eigenvectors[at]]);
}

/** @param {number} value */
function bend(value) {
  return value > 0 ? "up" : value < 0 ? "down" : "level";
}

/** @param {Api["StationaryPoint"]} point @param {Frame} frame @param {boolean} chosen */
function axisLines(point, frame, chosen) {
  const [x, y] = pixelOf(frame, point.params, point.loss);
  const reach = (chosen ? 38 : 22) * theme().scale;
  const nudge = 1e-3 * Math.min(frame.x[1] - frame.x[0], frame.y[1] - frame.y[0]);
  return principalAxes(point).map(([value, axis]) => {
    const along = axis.map((share, at) => point.params[at] + nudge * share);
    const [toX, toY] = pixelOf(frame, along, point.loss);
    const length = Math.hypot(toX - x, toY - y);
    const [dx, dy] = [toX - x, toY - y].map((part) => (part * reach) / length);
    return (
      length > 1e-6 &&
      svg("line", { class: `axis ${bend(value)}`, x1: x - dx, y1: y - dy, x2: x + dx, y2: y + dy })
    );
  });
}

/** @param {State} state @param {Frame} frame */
function landscapeMarks(state, frame) {
  if (!sameJson(inquiry(state, PAGE).answer?.parameters, frame.parameters)) return [];
  const [points, chosen] = [pointsOf(state), chosenPoint(state)];
  const few = points.length <= FEW_POINTS;
  return points.flatMap((point) => {
    const members = point.members.map((/** @type {number[]} */ params) => pixelOf(frame, params, point.loss));
    if (!point.isolated) return [dots(members, { class: "stationary-line" })];
    const pixel = pixelOf(frame, point.params, point.loss);
    if (!isInSight(pixel, frame)) return [];
    const picked = point === chosen;
    return [
      ...(frame.kind === "plane" && (few || picked) ? axisLines(point, frame, picked) : []),
      pin(point.kind, pixel, picked ? 1.25 : few ? 1 : 0.6),
      picked && frame.kind === "curve" && caption(pixel, kindName(point), frame),
    ];
  });
}

/** @param {Api["StationaryPoint"]} point */
function eigenvaluesOf(point) {
  const values = principalAxes(point).map(([value]) => formatNumber(value, 3));
  return values.join(values.length < point.eigenvalues.length ? " … " : ", ");
}

/** @param {Api["StationaryPoint"]} point @param {(place: string) => void} choose */
function pointRow(point, choose) {
  const button = h(
    "button",
    { type: "button", class: "quiet", value: placeOf(point) },
    inlineGlyph(point.kind),
    kindName(point),
  );
  const cells = [
    point.isolated ? placeOf(point) : "–",
    formatNumber(point.loss),
    eigenvaluesOf(point),
    formatNumber(point.condition_number, 3),
  ];
  return h(
    "tr",
    { onclick: () => choose(placeOf(point)) },
    h("th", { scope: "row" }, button),
    ...cells.map((text) => h("td", {}, text)),
  );
}

/** @param {Api["StationaryPoint"]} point */
function details(point) {
  const axes = principalAxes(point).map(([value, axis]) => {
    const values = {
      value: formatNumber(value),
      axis: placeOf({ params: axis.map((share) => Number(share.toFixed(3))) }),
    };
    const line = svg("line", { class: `axis ${bend(value)}`, x1: 1, x2: 15, y1: 8, y2: 8 });
    const key = axis.length > 1 ? "along" : "second_derivative";
    return h(
      "li",
      { class: "row" },
      svg("svg", { class: "icon", viewBox: "0 0 16 16", "aria-hidden": "true" }, line),
      `${t(`page_explore.${key}`, values)}: ${t(`page_explore.curves_${bend(value)}`)}`,
    );
  });
  return [
    h(
      "h3",
      { class: "row" },
      inlineGlyph(point.kind),
      `${kindName(point)} ${point.isolated ? placeOf(point) : ""}`,
    ),
    h("p", {}, point.message),
    h("ul", {}, ...axes),
  ];
}

/** @param {App} app */
export function mountStationary(app) {
  const { store, actions, drawer, landscape } = app;
  follow(app, PAGE, (state) => (state.view.drawer === PAGE || isMarked(state)) && regionInView(state));
  landscape.addLayer({
    select: (state) => [pointsOf(state).length && pointsOf(state), chosenPoint(state)],
    draw: landscapeMarks,
  });
  landscape.showMenu.add({
    label: t("page_explore.stationary_points"),
    checked: isMarked,
    run: () => actions.patchView({ explore: { stationary: isMarked(store.get()) ? null : true } }),
  });

  const [counts, note, rows] = [
    h("div", { class: "explore-tools entries" }),
    h("p", { class: "note" }),
    h("tbody"),
  ];
  const card = h("div", { class: "card", "aria-live": "polite" });
  const headings = ["kind", "place", "loss", "eigenvalues", "condition"].map((key) =>
    t(`page_explore.${key}`),
  );
  const listing = h("div", { class: "listing" }, table(headings, rows));
  const element = h("div", { id: "explore-stationary" }, counts, status(app, PAGE), note, card, listing);
  drawer.add({ id: PAGE, label: t("page_explore.stationary"), element });

  const choose = (/** @type {string} */ point) => actions.patchView({ explore: { point } });
  store.watch(
    (state) => [inquiry(state, PAGE).answer, state.view.drawer],
    (state) => {
      const points = state.view.drawer === PAGE ? pointsOf(state) : [];
      const groups = grouped(
        points.toSorted((a, b) => KINDS.indexOf(a.kind) - KINDS.indexOf(b.kind)),
        kindName,
      );
      const tallies = [...groups].map(([name, group]) =>
        h("span", {}, inlineGlyph(group[0].kind), name, h("b", {}, String(group.length))),
      );
      replace(counts, ...tallies);
      const cut = points.length > MOST_ROWS && t("page_explore.lowest_listed", { count: MOST_ROWS });
      setText(note, [inquiry(state, PAGE).answer?.message, cut].filter(Boolean).join(" "));
      listing.hidden = !points.length;
      replace(rows, ...points.slice(0, MOST_ROWS).map((point) => pointRow(point, choose)));
    },
  );
  store.watch(chosenPoint, (state) => {
    const point = chosenPoint(state);
    card.hidden = !point;
    replace(card, ...(point ? details(point) : []));
    for (const button of rows.querySelectorAll("button"))
      button.ariaPressed = String(point !== undefined && button.value === placeOf(point));
  });
}
