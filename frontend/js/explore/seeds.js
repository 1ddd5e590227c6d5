// Many seeds: the spread of the selected run's loss, and where its repeats end.

import { checkbox, select } from "../core/controls.js";
import { h, replace, setText } from "../core/dom.js";
import { formatNumber, formatSentence, formatVector } from "../core/format.js";
import { t } from "../core/i18n.js";
import { sameJson } from "../core/merge.js";
import { createFigure } from "../core/plot.js";
import { selectedRun } from "../core/selectors.js";
import { faded } from "../core/theme.js";
import { adoptStop, countInView, follow, inquiry, isDragging, selectedRequest } from "./asking.js";
import { attractorMarks, dots, inlineGlyph, pixelOf } from "./glyphs.js";
import { huesOf, solid } from "./palette.js";
import {
  chartMargin,
  countBox,
  grouped,
  kindName,
  lossAxis,
  percent,
  runPicker,
  status,
  table,
} from "./parts.js";

const PAGE = "seeds";
const DIVERGED = 2;

/** Unless the user says otherwise, a run with nothing else random gets random starts. @param {State} state */
function hasRandomStarts(state) {
  const chosen = state.view.explore?.random_starts;
  const run = selectedRun(state)?.answer;
  return typeof chosen === "boolean"
    ? chosen
    : !(run?.request.method.noise || (run?.steps_per_epoch ?? 1) > 1);
}

/** @param {State} state */
function bodyOf(state) {
  const request = state.view.drawer === PAGE && selectedRequest(state);
  if (!request) return undefined;
  const method = {
    ...request.method,
    learning_rate: selectedRun(state)?.answer.request.method.learning_rate,
  };
  const start = hasRandomStarts(state) ? "random" : request.start;
  // Using one of the seeds leaves the list as it is.
  const { first, used } = state.view.explore?.seed ?? {};
  return {
    ...request,
    seed: used === request.seed ? first : request.seed,
    method,
    start,
    count: countInView(state, "seeds"),
  };
}

/** @param {Answers["seeds"]} seeds @param {string} colour @param {Theme} theme */
function bandFigure({ drawn, loss, loss_axis, steps_per_epoch }, colour, theme) {
  const x = drawn.step.map((/** @type {number} */ step) => step / steps_per_epoch);
  // Where too many runs have diverged for a quantile to be finite, the band runs off the top.
  const above = loss_axis.log ? loss_axis.range[1] * 1e3 : 2 * loss_axis.range[1] - loss_axis.range[0];
  const edge = (/** @type {"low" | "high"} */ name) => ({
    x,
    y: drawn[name].map((/** @type {number | null} */ value) => value ?? above),
    meta: name,
    mode: "lines",
    line: { width: 0 },
    hoverinfo: "skip",
  });
  const median = {
    x,
    y: drawn.median,
    customdata: loss.median,
    meta: "median",
    mode: "lines",
    line: { color: colour, width: 2.25 * theme.scale },
    hovertemplate: `${t("page_explore.median")}<br>%{x:,.5~g}: %{customdata:.5~g}<extra></extra>`,
  };
  const title = { text: t(steps_per_epoch > 1 ? "page.clock_epochs" : "page.clock_steps") };
  return {
    data: [edge("low"), { ...edge("high"), fill: "tonexty", fillcolor: faded(colour, 0.2) }, median],
    layout: {
      margin: chartMargin(theme),
      xaxis: { range: [0, x.at(-1) || 1], title, showline: true, showgrid: false },
      yaxis: lossAxis(loss_axis, t("page_explore.loss")),
    },
  };
}

/** @param {Child[]} name @param {string} loss @param {number} share @param {string} colour */
function shareRow(name, loss, share, colour) {
  const bar = h("span", { class: "bar", style: `--share:${share};--colour:${colour}` });
  return h(
    "tr",
    {},
    h("th", { scope: "row" }, h("span", { class: "row" }, ...name)),
    h("td", {}, loss),
    h("td", { class: "share" }, h("span", { class: "row" }, bar, percent(share))),
  );
}

/** @param {Answers["seeds"]} seeds */
function shareRows({ attractors, shares, elsewhere, request }) {
  const hues = huesOf(request.problem, attractors);
  const found = attractors.map((each, /** @type {number} */ at) => {
    const place =
      each.isolated && each.params.length <= 4 && h("span", { class: "place" }, formatVector(each.params, 3));
    const short =
      each.share > each.arrived &&
      t("page_explore.short_of_it", { share: percent(each.share - each.arrived) });
    const name = [
      inlineGlyph(each.kind, solid(hues[at])),
      kindName(each),
      place,
      short && h("span", { class: "note" }, short),
    ];
    return shareRow(name, formatNumber(each.loss), each.share, solid(hues[at]));
  });
  return [
    ...found,
    elsewhere > 0 && shareRow([t("page_explore.elsewhere")], "", elsewhere, solid(undefined)),
    shares.diverged > 0 && shareRow([t("page_explore.diverged")], "", shares.diverged, "var(--danger)"),
  ];
}

/** Each run's end, and its start if that was random, in the hue of where it ended. @param {Answers["seeds"]} seeds @param {Frame} frame */
function landscapeMarks({ runs, attractors, request, varies }, frame) {
  const hues = huesOf(request.problem, attractors);
  const groups = grouped(runs, (run) => run.attractor);
  const clouds = [...groups].flatMap(([index, group]) => {
    const style = `color:${solid(hues[index])}`;
    const ends = group
      .filter((run) => run.outcome < DIVERGED)
      .map((run) => pixelOf(frame, run.params, run.loss));
    const starts = group
      .map((run) => pixelOf(frame, run.start))
      .map(([x, y]) => [x, frame.kind === "curve" ? y - 6 : y]);
    return [
      varies.includes("start") && dots(starts, { class: "seed-starts", style }),
      dots(ends, { class: "seed-ends", style }),
    ];
  });
  return [
    ...clouds,
    ...attractorMarks(
      attractors,
      (index) => solid(hues[index]),
      frame,
      (each) => percent(each.share),
    ),
  ];
}

/** Makes the selected run one of the repeats. @param {App} app */
function seedPicker(app) {
  const { store, actions } = app;
  const seedsOf = (/** @type {State} */ state) => inquiry(state, PAGE).answer;
  /** @param {string} at */
  function onChange(at) {
    const seeds = seedsOf(store.get());
    const run = at ? seeds?.runs[Number(at)] : undefined;
    if (!seeds || !run) return;
    const { request, parameters, varies } = seeds;
    const seed = varies.some((part) => part !== "start") ? run.seed : request.seed;
    actions.patchView({ explore: { seed: { first: request.seed, used: seed } } });
    actions.patchRequest({ seed });
    actions.setStart(Object.fromEntries(parameters.map((name, place) => [name, run.start[place]])));
    actions.patchMethod(selectedRun(store.get())?.index ?? 0, {
      learning_rate: request.method.learning_rate,
    });
    adoptStop(app, request);
  }
  const picker = select({ label: t("page_explore.use_seed"), options: [], onChange });
  store.watch(seedsOf, (state) => {
    const { runs = [], varies = [], request } = seedsOf(state) ?? {};
    // The repeats all hold out the same rows, which another seed in the request wouldn't.
    const reshuffles = Boolean(request?.problem.holdout) && varies.some((part) => part !== "start");
    picker.element.hidden = varies.length === 0 || reshuffles;
    const options = runs.map(({ seed, loss, outcome }, at) => {
      const ending = t(outcome < DIVERGED ? "page_explore.seed_loss" : "page_explore.diverged", {
        loss: formatNumber(loss),
      });
      return { name: String(at), label: t("page_explore.seed_option", { seed, ending }) };
    });
    picker.setOptions([{ name: "", label: t("page_explore.use_seed") }, ...options]);
  });
  return picker.element;
}

/** @param {App} app */
export function mountSeeds(app) {
  const { store, actions, drawer, landscape } = app;
  const seedsOf = (/** @type {State} */ state) => inquiry(state, PAGE).answer;
  follow(app, PAGE, bodyOf, { waits: isDragging });

  const random = checkbox({
    label: t("page_explore.random_starts"),
    onChange: (on) => actions.patchView({ explore: { random_starts: on } }),
  });
  const count = countBox(app, "seeds", t("page_explore.seed_count"), (state) => seedsOf(state)?.runs.length);
  const [plot, rows, sentence, key] = [
    h("div", { id: "seeds-chart" }),
    h("tbody"),
    h("p"),
    h("p", { class: "note" }),
  ];
  const figure = createFigure(plot, { lazy: true });
  const headings = ["ends_at", "loss", "share"].map((name) => t(`page_explore.${name}`));
  const element = h(
    "div",
    { id: "explore-seeds" },
    h("div", { class: "explore-tools" }, runPicker(app), random.element, count),
    status(app, PAGE),
    plot,
    key,
    h("div", { class: "finding" }, sentence, seedPicker(app)),
    h(
      "div",
      { class: "listing", tabindex: 0, role: "group", "aria-label": headings[0] },
      table(headings, rows),
    ),
  );
  drawer.add({ id: PAGE, label: t("page_explore.seeds"), element });

  store.watch(hasRandomStarts, (state) => random.set(hasRandomStarts(state)));
  store.watch(
    (state) => [seedsOf(state), selectedRun(state)?.colour],
    (state) => {
      const [seeds, colour] = [seedsOf(state), selectedRun(state)?.colour];
      plot.classList.toggle("blank", !seeds);
      setText(sentence, formatSentence(seeds?.message));
      const dotted = seeds?.varies.includes("start") ? "dots_starts" : "dots_ends";
      setText(key, seeds ? `${t("page_explore.band")} ${t(`page_explore.${dotted}`)}` : "");
      replace(rows, ...(seeds ? shareRows(seeds) : []));
      if (seeds && colour) figure.draw((theme) => bandFigure(seeds, colour, theme));
    },
  );
  landscape.addLayer({
    select: seedsOf,
    draw(state, frame) {
      const seeds = seedsOf(state);
      return seeds && sameJson(seeds.parameters, frame.parameters) ? landscapeMarks(seeds, frame) : [];
    },
  });
}
