// How each run ended, in one sentence, with a button for the cure. Refusals and progress show here too.

import { named } from "../core/catalog.js";
import { withChanges, withOwn } from "../core/changes.js";
import { byId, h, setText } from "../core/dom.js";
import { formatSentence } from "../core/format.js";
import { t } from "../core/i18n.js";
import { mergePatch } from "../core/merge.js";
import { hasData, selectedRun, shownRuns } from "../core/selectors.js";
import { createRefusal } from "./refusal.js";

/** @param {ShownRun["answer"]} answer */
function curesOf({ diagnosis: { cure, alternatives = [] } }) {
  return cure ? [cure, ...alternatives] : [];
}

/**
 * A line search or a variant that nobody chose must go on following the optimizer and the problem.
 * @param {Json} method Filled in. @param {Json} entry As it was asked for. @param {Api["Catalog"]} catalog
 */
function withoutUsual(method, entry, { optimizers, variants }) {
  const optimizer = named(optimizers, method.optimizer.name);
  const isUsualSearch = !entry.line_search && method.line_search === optimizer?.line_search;
  const isUsualVariant = !entry.variant && method.variant === (optimizer?.variant ?? variants[0].name);
  return mergePatch(method, {
    ...(isUsualSearch && { line_search: null }),
    ...(isUsualVariant && { variant: null, batch_size: null }),
  });
}

/** Those of the fields that a patch names. @param {Json} fields @param {Json} patch */
const touched = (fields, patch) => Object.fromEntries(Object.keys(patch).map((name) => [name, fields[name]]));

/** The patch is for the request as the server filled it in, so what it touches is taken from there. @param {App} app @param {ShownRun} run @param {Json} patch */
function applyCure({ store, actions }, { index, answer }, patch) {
  const cured = mergePatch(answer.request, patch);
  const { request, results } = store.get();
  const entry = request.methods[index];
  // A default rate depends on the length, and a shortened run must be the beginning of this very one.
  const isForHoldout = answer.diagnosis.overfits || answer.stopped_by === "patience";
  const methods = request.methods.with(
    index,
    patch.method || isForHoldout
      ? { ...entry, ...withoutUsual(cured.method, entry, results.catalog) }
      : entry,
  );
  const { method, problem, ...rest } = patch;
  const parts = touched(cured, rest);
  const isOwn =
    methods.some((/** @type {Json} */ each) => each.changes) || (isForHoldout && methods.length > 1);
  if (isOwn) {
    const changed = problem && { problem: mergePatch(entry.changes?.problem, problem) };
    actions.load({ request: withChanges(withOwn({ ...request, methods }, index, parts), index, changed) });
  } else {
    const changed = problem && { problem: { ...request.problem, ...touched(cured.problem, problem) } };
    actions.load({ request: { ...request, ...parts, ...changed, methods } });
  }
  actions.patchView({ cursor: null, ...(problem && { window: null }) });
}

/**
 * Whoever set the length knows that the run could go on, or that another method is quicker.
 * @param {State} state @param {ShownRun["answer"]} answer
 */
function isSimplyOnItsWay({ request }, { diagnosis: { code, evidence, cure, overfits }, stopped_by }) {
  /** @type {Json} */
  const { problem, method } = cure?.patch ?? {};
  const hasCause = overfits || problem || evidence.condition_number || (method && !method.optimizer?.name);
  return code === "still_descending" && stopped_by.startsWith("max_") && Boolean(request.stop) && !hasCause;
}

/** @param {App} app @param {number} index */
function createVerdict(app, index) {
  const [name, sentence] = [h("b"), h("span")];
  const cures = h("span", { class: "cures" });
  /** @param {number} at */
  function createButton(at) {
    function onclick() {
      const run = shownRuns(app.store.get())[index];
      applyCure(app, run, curesOf(run.answer)[at].patch);
    }
    return h("button", { type: "button", class: "cure", onclick });
  }
  const buttons = [createButton(0)];
  cures.append(buttons[0]);
  const unfold = () =>
    element.closest(".folded, [data-stage]") && app.actions.patchView({ selected: index || null });
  /** @type {HTMLElement} */
  const element = h(
    "li",
    { onclick: unfold },
    h("span", { class: "swatch" }),
    h("p", {}, name, " ", sentence, " ", cures),
  );
  return {
    element,
    /** @param {ShownRun} run */
    render({ label, colour, answer }) {
      const { diagnosis } = answer;
      element.style.setProperty("--colour", colour);
      element.dataset.code = diagnosis.code;
      setText(name, label);
      setText(sentence, formatSentence(diagnosis.message));
      const offered = curesOf(answer);
      while (buttons.length < offered.length) buttons.push(cures.appendChild(createButton(buttons.length)));
      for (const spare of buttons.splice(Math.max(1, offered.length))) spare.remove();
      for (const [at, button] of buttons.entries()) {
        setText(button, formatSentence(offered[at]?.message));
        button.hidden = !offered[at] || isSimplyOnItsWay(app.store.get(), answer);
      }
    },
  };
}

/** @param {App} app */
function createProgress({ store, actions }) {
  const bar = h("progress", { max: 1, "aria-label": t("page.running") });
  const text = h("span");
  const button = h("button", {
    type: "button",
    onclick: () => actions.setResults({ cancelled: !store.get().results.cancelled }),
  });
  const element = h("div", { class: "row", id: "progress" }, text, bar, button);
  store.watch(
    ({ results }) => [results.progress, results.cancelled],
    ({ results: { progress, cancelled } }) => {
      element.hidden = progress === undefined && !cancelled;
      bar.hidden = Boolean(cancelled);
      bar.value = progress ?? 0;
      setText(text, t(cancelled ? "page.cancelled" : progress ? "page.running" : "page.waiting"));
      setText(button, t(cancelled ? "page.run_again" : "page.cancel"));
    },
  );
  return element;
}

/**
 * Long sentences make the panel taller, up to a limit beyond which all but the selected run's fold to a line.
 * It doesn't shrink back for shorter ones, or change under a drag, since that resizes the landscape.
 * @param {Store} store @param {HTMLElement} panel @param {HTMLElement} list
 */
function fitSentences(store, panel, list) {
  const overflows = () => list.scrollHeight > list.clientHeight + 1;
  const grow = () => overflows() && panel.style.setProperty("--needed", `${list.scrollHeight + 2}px`);
  function fit() {
    if (store.get().results.dragging) return;
    const before = panel.style.getPropertyValue("--needed");
    list.classList.remove("folded");
    grow();
    if (!overflows()) return;
    list.classList.add("folded");
    panel.style.setProperty("--needed", before);
    grow();
  }
  store.watch(
    (state) => [
      state.request.methods.length,
      hasData(state),
      Boolean(state.view.drawer),
      state.prefs.projector,
      state.results.stage && state.results.comparison?.request.problem,
    ],
    (state) => {
      panel.style.setProperty("--runs", String(state.request.methods.length));
      panel.style.removeProperty("--needed");
    },
  );
  store.watch(
    (state) => [shownRuns(state), state.view.selected, state.results.dragging],
    ({ results }) => results.dragging || requestAnimationFrame(fit),
  );
  new ResizeObserver(() => requestAnimationFrame(fit)).observe(list);
}

/** @param {App} app */
export function mountVerdicts(app) {
  const { store } = app;
  /** @type {ReturnType<typeof createVerdict>[]} */
  const verdicts = [];
  const list = h("ul", { tabindex: 0, "aria-label": t("page.verdicts") });
  const panel = byId("verdicts");
  panel.append(createRefusal(store), createProgress(app), list);
  // A cure's button goes once it has worked, and would take the focus with it.
  panel.tabIndex = -1;
  list.addEventListener(
    "click",
    ({ target }) => target instanceof HTMLButtonElement && panel.focus({ preventScroll: true }),
  );

  store.watchText(shownRuns, (state) => {
    const runs = shownRuns(state);
    for (const verdict of verdicts.splice(runs.length)) verdict.element.remove();
    for (const run of runs) {
      if (!verdicts[run.index]) {
        verdicts.push(createVerdict(app, run.index));
        list.append(verdicts[run.index].element);
      }
      verdicts[run.index].render(run);
    }
  });
  store.watch(
    (state) => [selectedRun(state)?.index, shownRuns(state).length],
    (state) => {
      for (const [at, { element }] of verdicts.entries())
        element.ariaCurrent = String(at === selectedRun(state)?.index);
    },
  );
  fitSentences(store, panel, list);
  // On a phone the height follows the sentences, but mustn't push a slider from under the finger.
  store.watch(
    (state) => state.results.dragging,
    ({ results }) =>
      panel.style.setProperty("height", results.dragging ? getComputedStyle(panel).height : null),
  );
  // A preview has no verdict, and the last one is of another run than is drawn.
  store.watch(
    ({ results }) => Boolean(results.preview),
    ({ results }) => {
      list.inert = Boolean(results.preview);
      byId("playground").toggleAttribute("data-previewing", list.inert);
    },
  );
  store.watch(
    ({ results }) => [results.error, results.progress === undefined, results.cancelled],
    ({ results: { error, progress, cancelled } }) => {
      list.hidden = Boolean(error || cancelled) || progress !== undefined;
      byId("playground").toggleAttribute("data-stale", list.hidden);
    },
  );
}
