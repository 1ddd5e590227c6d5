// The stage gives the pictures the screen, and keeps only the controls that `results.stage` names.

import { byId, h, replace, setText, swatch } from "../core/dom.js";
import { comparableGhosts, hasData, shownGhosts, shownRuns } from "../core/selectors.js";
import { applyTheme } from "../core/theme.js";
import { RECORDED, stageInQuery, USUAL } from "./parts.js";
import { createSlider } from "./slider.js";

/** The parts on show, and the columns that they need, for the style sheet. @param {State} state */
function shownParts(state) {
  const { results, view } = state;
  if (!results.stage) return [];
  const lacking = hasData(state) ? "second" : "fit";
  const parts = (results.stage.show ?? USUAL).filter((part) => part !== lacking);
  const hasAny = (/** @type {string[]} */ ...some) => some.some((part) => parts.includes(part));
  const isLesson = view.tab === "lessons" && Boolean(view.lessons) && results.stage.presenting;
  const hasCharts = hasAny("curves", "second", "fit", "step") || (results.stage.presenting && view.drawer);
  return [
    ...parts,
    hasCharts ? "charts" : "landscape",
    isLesson && "problem",
    (isLesson || hasAny("runs", "problem", "challenge")) && "sidebar",
    results.stage.slider && "slider",
  ].filter(Boolean);
}

/** The verdicts name the runs. This names what they don't. @param {State} state @param {Actions} actions */
function legendEntries(state, actions) {
  const runs = shownParts(state).includes("verdicts") ? [] : shownRuns(state);
  /** @param {ShownRun} run */
  function entry(run) {
    const onclick = runs.includes(run) && (() => actions.patchView({ selected: run.index || null }));
    return h("li", { onclick }, swatch(run.colour), run.label);
  }
  return [...runs, ...comparableGhosts(state)].map(entry);
}

/** @param {Store} store @param {Actions} actions @param {boolean} embedded */
export function mountStage(store, actions, embedded) {
  const root = document.documentElement;
  const { recorded } = store.get().results;
  const [title, note, legend] = [h("h2"), h("p"), h("ul")];
  const tools = h("nav", { class: "row" });
  const header = h("header", { id: "stage-title", hidden: true }, h("div", {}, title, note, legend), tools);
  byId("playground").prepend(header);
  byId("playback").after(createSlider(store, actions));
  if (embedded) actions.setResults({ stage: recorded ? {} : stageInQuery(location.search) });

  store.watch(shownParts, (state) => {
    root.toggleAttribute("data-stage", Boolean(state.results.stage));
    root.dataset.show = shownParts(state).join(" ");
  });
  store.watch(
    (state) => Boolean(state.results.stage?.presenting),
    ({ results, prefs }) => {
      if (root.hasAttribute("data-presenting") === Boolean(results.stage?.presenting)) return;
      root.toggleAttribute("data-presenting");
      applyTheme(prefs); // The size of type has changed.
      actions.setPrefs({});
    },
  );
  store.watch(
    (state) => state.results.stage && [state.results.stage, shownRuns(state), shownGhosts(state)],
    (state) => {
      const { stage } = state.results;
      setText(title, stage?.title ?? "");
      setText(note, stage?.note ?? "");
      replace(legend, ...(stage ? legendEntries(state, actions) : []));
      header.hidden = !stage || !(stage.presenting || recorded || legend.firstChild);
    },
  );

  // If a scene is refused, as where its table is on another server, what is drawn is the scene before.
  /** @type {Json} */
  let opening;
  store.watch(
    (state) => state.results.stage,
    (state) => {
      opening = state.request;
    },
  );
  store.watch(
    ({ request, results }) => [request, results.stage, results.error],
    ({ request, results }) =>
      root.toggleAttribute("data-refused", Boolean(results.error) && request === opening),
  );

  return {
    /** At the end of the title's row. */
    tools,
    /** For an embedded figure: whether a part is ever on show. @param {string} part */
    mayShow: (part) => (recorded ? RECORDED : (store.get().results.stage?.show ?? [])).includes(part),
  };
}
