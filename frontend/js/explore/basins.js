// The landscape's Basins mode: each start coloured by where the selected run's method would take it.

import { createChannel } from "../core/channel.js";
import { h, replace } from "../core/dom.js";
import { formatCount, formatVector } from "../core/format.js";
import { t } from "../core/i18n.js";
import { sameJson } from "../core/merge.js";
import { isLeavingProblem, selectedDrawn, selectedRun } from "../core/selectors.js";
import { inquiry, isDragging, keep, regionInView, selectedRequest } from "./asking.js";
import { basinTrace } from "./basin-image.js";
import { attractorMarks } from "./glyphs.js";
import { huesOf, solid, tint } from "./palette.js";
import { kindName, percent, runPicker, status } from "./parts.js";

const MODE = "basins";
/** These put marks of their own in the same places. */
const MARKING_PAGES = ["seeds", "stationary", "convexity"];

/** @param {State} state */
function isAvailable(state) {
  return Boolean(state.results.frame?.axes);
}

/** @param {State} state */
function isShown(state) {
  return state.view.mode === MODE && isAvailable(state);
}

/** The newest map, while the mode is on. @param {State} state */
function mapOf(state) {
  return isShown(state) ? inquiry(state, MODE).answer : undefined;
}

/** @param {State} state @returns {Json | undefined} */
function bodyOf(state) {
  if (!isShown(state)) return undefined;
  const [run, request, region] = [selectedDrawn(state), selectedRequest(state), regionInView(state)];
  if (!run || !request || !region || !("axes" in region)) return undefined;
  const { axes, view } = region;
  // The map ignores where the start lies within the plane, and so must the request, or a click would redraw it.
  const offPlane = run.answer.parameters.length > axes.length;
  const method = { ...request.method, learning_rate: run.answer.request.method.learning_rate };
  return { ...request, start: offPlane ? request.start : undefined, method, axes, view };
}

/** Whether two requests give the same map, apart from its view and sharpness. @param {Json} one @param {Json} other */
function sameSubject(one, other) {
  /** @param {Json} body */
  const subject = ({ view, columns, start, ...rest }) =>
    JSON.stringify([rest, Object.entries(start ?? {}).filter(([name]) => !rest.axes.includes(name))]);
  return subject(one) === subject(other);
}

/** @param {Answers["basins"]} map */
function cellWidth({ view, x }) {
  return (view.x[1] - view.x[0]) / x.length;
}

/** The start whose run gave its colour to the cell at a point. @param {Answers["basins"]} map @param {Point} point @returns {Point | undefined} */
function cellCentre({ view, x, y }, point) {
  /** @param {number[]} centres @param {number[]} range @param {number} value */
  const centre = (centres, [low, high], value) =>
    centres[Math.floor((centres.length * (value - low)) / (high - low))];
  const [across, up] = [centre(x, view.x, point[0]), y && view.y ? centre(y, view.y, point[1]) : point[1]];
  return across === undefined || up === undefined ? undefined : [across, up];
}

/** Asks for a coarse map whenever the picture changes, and for sharper ones while it doesn't. @param {App} app */
function followMaps(app) {
  const { store } = app;
  const held = () => inquiry(store.get(), MODE);
  /** @type {Json | undefined} */
  let wanted;
  /** @param {Json | undefined} body */
  const isWanted = (body) => body && wanted && sameSubject(body, wanted) && sameJson(body.view, wanted.view);

  const channel = createChannel("basins", {
    onAnswer(answer, body) {
      const before = held();
      const earlier =
        before.body && sameSubject(before.body, body) ? (before.sharper ?? before.answer) : undefined;
      // After a pan, the sharp map stays on top of the coarse one until its successor is there.
      const sharper =
        answer.sharper && earlier && cellWidth(earlier) < cellWidth(answer) ? earlier : undefined;
      keep(app, MODE, { answer, body, sharper });
    },
    onError: (error) => keep(app, MODE, { error }),
    onProgress: (progress) => keep(app, MODE, { ...held(), progress }),
  });

  store.watch(
    (state) => [
      selectedDrawn(state),
      state.results.frame,
      state.view,
      isDragging(state),
      held().answer,
      held().cancelled,
      isLeavingProblem(state),
    ],
    (state) => {
      const [before, { answer, body, cancelled }] = [wanted, held()];
      wanted = isLeavingProblem(state) ? undefined : bodyOf(state);
      if (isLeavingProblem(state)) return channel.cancel();
      if (!wanted || (body && !sameJson(body.problem, wanted.problem))) {
        channel.cancel();
        if (state.results.explore?.[MODE]) keep(app, MODE, undefined);
        if (wanted) channel.send(wanted);
      } else if (!isWanted(before)) {
        // Work that was cancelled begins again when something changes.
        if (cancelled) keep(app, MODE, { ...held(), cancelled: false });
        channel.send(wanted);
      } else if (cancelled) channel.cancel();
      else if (!isWanted(body)) channel.send(wanted);
      else if (answer?.sharper && !isDragging(state)) channel.send({ ...body, columns: answer.sharper });
    },
  );
}

/** A default rate follows the start. Fixing it makes a click on a cell give the run that the cell shows. @param {App} app */
function holdRate({ store, actions }) {
  let before = store.get().request;
  store.watch(
    (state) => state.request,
    (state) => {
      const { request } = state;
      const [map, run] = [mapOf(state), selectedRun(state)];
      const onlyStartMoved = request.problem === before.problem && request.methods === before.methods;
      const moved = onlyStartMoved && request.start !== before.start;
      before = request;
      if (!moved || !map || !run || request.methods[run.index]?.learning_rate) return;
      actions.patchMethod(run.index, { learning_rate: run.answer.request.method.learning_rate });
    },
  );
}

/** @param {Answers["basins"]} map @param {boolean} dark */
function legendEntries({ attractors, shares, step_range: [fewest, most], request }, dark) {
  const [hue] = huesOf(request.problem, attractors);
  /** @param {string} background @param {string} [kind] */
  const chip = (background, kind = "") => h("span", { class: `chip ${kind}`, style: `--fill:${background}` });
  const ramp = `linear-gradient(90deg,${[0, 0.25, 0.5, 0.75, 1].map((shade) => tint(hue, shade, dark))})`;
  const plain = (/** @type {number} */ shade) => `linear-gradient(${tint(undefined, shade, dark)} 0 0)`;
  const ends =
    fewest < most
      ? [formatCount(fewest), t("page_explore.steps", { count: formatCount(most) })]
      : [t("page_explore.nearer"), t("page_explore.further", { count: formatCount(most) })];
  const chips = {
    unfinished: chip(ramp, "hatched"),
    diverged: chip(plain(dark ? 0.95 : 0.4)),
    undefined: chip("none"),
  };
  return [
    most > 0 && h("span", {}, ends[0], chip(ramp, "ramp"), ends[1]),
    .../** @type {(keyof typeof chips)[]} */ (Object.keys(chips)).map(
      (name) =>
        shares[name] > 0 &&
        h("span", {}, chips[name], `${t(`page_explore.${name}`)} ${percent(shares[name])}`),
    ),
  ];
}

/** What the colours say, for a reader who can't see them. @param {Answers["basins"]} map */
function inWords({ attractors }) {
  const largest = attractors.toSorted((a, b) => b.share - a.share).slice(0, 12);
  const describe = (/** @type {Api["Attractor"]} */ each) =>
    `${kindName(each)} ${formatVector(each.params, 3)}: ${percent(each.share)}`;
  return largest.map(describe).join("; ");
}

/** @param {App} app */
export function mountBasins(app) {
  const { store, landscape, slots } = app;
  const isDark = (/** @type {State} */ state) => state.prefs.theme === "dark";
  /** @param {State} state */
  const mapsOf = (state) => [mapOf(state), inquiry(state, MODE).sharper].filter((map) => map !== undefined);

  followMaps(app);
  holdRate(app);
  landscape.addMode({
    id: MODE,
    label: t("page_explore.basins"),
    available: isAvailable,
    select: mapsOf,
    snap: (state, point) =>
      mapsOf(state)
        .map((map) => cellCentre(map, point))
        .findLast(Boolean),
    traces: (state, frame) => mapsOf(state).map((map) => basinTrace(map, frame, isDark(state))),
  });
  landscape.addLayer({
    select: (state) => [mapOf(state), state.view.drawer],
    draw(state, frame) {
      const map = mapOf(state);
      if (
        !map ||
        MARKING_PAGES.includes(state.view.drawer ?? "") ||
        !sameJson(map.parameters, frame.parameters)
      )
        return [];
      const hues = huesOf(map.request.problem, map.attractors);
      const describe = (/** @type {Api["Attractor"]} */ each) =>
        each.kind === "minimum" ? percent(each.share) : `${kindName(each)} ${percent(each.share)}`;
      return attractorMarks(map.attractors, (index) => solid(hues[index]), frame, describe);
    },
  });

  const entries = h("span", { class: "entries" });
  const words = h("span", { class: "unseen" });
  const legend = h(
    "div",
    { id: "basins-legend", class: "note" },
    runPicker(app),
    entries,
    words,
    status(app, MODE),
  );
  slots.landscapeNote.append(legend);
  store.watch(
    (state) => [isShown(state), mapOf(state), state.prefs.theme],
    (state) => {
      const map = mapOf(state);
      legend.hidden = !isShown(state);
      legend.dataset.cells = String(map?.x.length ?? 0);
      words.textContent = map ? inWords(map) : "";
      replace(entries, ...(map ? legendEntries(map, isDark(state)) : []));
    },
  );
}
