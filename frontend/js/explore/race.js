// The fair race: every run at its best rate, on the same budget.

import { h, replace, setText, swatch } from "../core/dom.js";
import { formatCount, formatNumber } from "../core/format.js";
import { t } from "../core/i18n.js";
import { sameJson } from "../core/merge.js";
import { createFigure, plainText } from "../core/plot.js";
import { shownRuns } from "../core/selectors.js";
import { countInView, follow, inquiry, isDragging, selectedRequest } from "./asking.js";
import { chartMargin, countBox, digitsToTellApart, lossAxis, status, table } from "./parts.js";

const PAGE = "race";

/** @param {State} state */
function bodyOf(state) {
  const request = state.view.drawer === PAGE && selectedRequest(state);
  if (!request) return undefined;
  const { problem, seed, start } = request;
  return {
    problem,
    seed,
    start,
    methods: state.results.comparison?.request.methods,
    budget: countInView(state, "budget"),
  };
}

/** The race, unless runs have been added or removed since. @param {State} state */
function raceOf(state) {
  const { answer } = inquiry(state, PAGE);
  return answer?.entrants.length === shownRuns(state).length ? answer : undefined;
}

/** The race's budget as a stopping rule. @param {Api["RaceAnswer"]} race */
function stopOf({ budget, rows_seen }) {
  return { [rows_seen ? "max_epochs" : "max_steps"]: budget, converged: true };
}

/** @param {Api["RaceAnswer"]} race @param {ShownRun[]} runs @param {Theme} theme */
function raceFigure({ entrants, budget, rows_seen, loss_axis }, runs, theme) {
  const data = runs.map(({ index, label, colour }) => {
    const { cost, drawn, curve } = entrants[index];
    return {
      x: cost,
      y: drawn,
      customdata: curve,
      meta: "entrant",
      mode: "lines+markers",
      line: { color: colour, width: 2 * theme.scale },
      marker: {
        size: cost.map((/** @type {number} */ _, /** @type {number} */ at) =>
          at === cost.length - 1 ? 8 * theme.scale : 0,
        ),
        opacity: 1,
        line: { width: 0 },
      },
      hovertemplate: `${plainText(label)}<br>%{x:,.4~g}: %{customdata:.5~g}<extra></extra>`,
    };
  });
  const title = { text: t(rows_seen ? "page_explore.passes" : "page_explore.evaluations") };
  return {
    data,
    layout: {
      margin: chartMargin(theme),
      hovermode: "closest",
      xaxis: { range: [0, 1.015 * budget], title, showline: true, showgrid: false },
      yaxis: lossAxis(loss_axis, t("page_explore.loss")),
    },
  };
}

/** @param {Api["Entrant"]} entrant @param {ShownRun} run @param {number} digits */
function entrantRow(
  { rank, method, loss, converged, spent, untuned_rate, untuned_loss },
  { label, colour },
  digits,
) {
  const lossText = (/** @type {number | null} */ value) =>
    value === null ? t("page_explore.diverged") : formatNumber(value, digits);
  const cell = (/** @type {string} */ now, /** @type {string} */ before) =>
    h(
      "td",
      {},
      now,
      before !== now && h("div", { class: "note" }, t("page_explore.untuned", { value: before })),
    );
  return h(
    "tr",
    { class: rank === 1 && loss !== null && "winner" },
    h("th", { scope: "row" }, h("span", { class: "row" }, h("b", {}, String(rank)), swatch(colour), label)),
    cell(formatNumber(method.learning_rate, 3), formatNumber(untuned_rate, 3)),
    cell(lossText(loss), lossText(untuned_loss)),
    h("td", {}, converged ? formatNumber(spent, 6) : "–"),
  );
}

/** @param {App} app */
export function mountRace(app) {
  const { store, actions, drawer } = app;
  follow(app, PAGE, bodyOf, { waits: isDragging });

  /** The user's methods, each with its tuned rate. @param {State} state @returns {Json[]} */
  const tuned = (state) =>
    state.request.methods.map((/** @type {Json} */ method, /** @type {number} */ at) => ({
      ...method,
      learning_rate: raceOf(state)?.entrants[at]?.method.learning_rate ?? method.learning_rate,
    }));
  function onclick() {
    const [state, race] = [store.get(), raceOf(store.get())];
    if (race) actions.load({ request: { ...state.request, methods: tuned(state), stop: stopOf(race) } });
  }
  const button = h("button", { type: "button", class: "cure", onclick });
  const [plot, rows, rules] = [h("div", { id: "race-chart" }), h("tbody"), h("p", { class: "note" })];
  const further = h("p", { class: "note" });
  const figure = createFigure(plot, { lazy: true });
  const headings = ["run", "tuned_rate", "final_loss", "converged_at"].map((key) => t(`page_explore.${key}`));
  const budget = countBox(app, "budget", t("page_explore.budget"), (state) => raceOf(state)?.budget);
  const element = h(
    "div",
    { id: "explore-race" },
    h("div", { class: "explore-tools" }, h("p", {}, t("page_explore.race_intro")), budget),
    status(app, PAGE),
    plot,
    h(
      "div",
      { class: "listing", tabindex: 0, role: "group", "aria-label": t("page_explore.race") },
      table(headings, rows),
    ),
    h("div", { class: "finding" }, rules, button),
    further,
  );
  drawer.add({ id: PAGE, label: t("page_explore.race"), element });

  store.watch(
    (state) => [inquiry(state, PAGE), raceOf(state), state.request, shownRuns(state)],
    (state) => {
      const [race, { request }] = [raceOf(state), state];
      const applied =
        race !== undefined &&
        sameJson(request.stop, stopOf(race)) &&
        tuned(state).every((method, at) => method.learning_rate === request.methods[at].learning_rate);
      // The budget counts evaluations, and the runs' stopping rule can only count steps.
      const longer = shownRuns(state).filter(({ index, answer }) => {
        const entrant = race?.entrants[index];
        return entrant && entrant.spent > entrant.steps && answer.steps > entrant.steps;
      });
      const runs = longer.map((run) => run.label).join(", ");
      setText(further, applied && runs ? t("page_explore.race_further", { runs }) : "");
      button.hidden = !raceOf(state) || inquiry(state, PAGE).progress !== undefined;
      button.ariaDisabled = String(applied);
      setText(button, t(applied ? "page_explore.race_applied" : "page_explore.race_apply"));
    },
  );
  store.watch(
    (state) => [raceOf(state), state.prefs.theme],
    (state) => {
      const [race, runs] = [raceOf(state), shownRuns(state)];
      plot.classList.toggle("blank", !race);
      if (!race) return [rows, rules].forEach((part) => void replace(part));
      const { entrants, trials, rows_seen } = race;
      const digits = digitsToTellApart(runs.map((run) => entrants[run.index].loss));
      const ranked = runs.toSorted((one, other) => entrants[one.index].rank - entrants[other.index].rank);
      replace(rows, ...ranked.map((run) => entrantRow(entrants[run.index], run, digits)));
      const values = { trials, budget: formatCount(race.budget), rows: formatCount(rows_seen ?? 0) };
      setText(rules, t(rows_seen ? "page_explore.race_rules_data" : "page_explore.race_rules", values));
      figure.draw((theme) => raceFigure(race, runs, theme));
    },
  );
}
