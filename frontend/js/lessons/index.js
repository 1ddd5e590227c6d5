// The Lessons tab: the list, or one step of a lesson beside the live playground.

import { segmented } from "../core/controls.js";
import { byId, h, replace } from "../core/dom.js";
import { call } from "../core/http.js";
import { t } from "../core/i18n.js";
import { sameJson } from "../core/merge.js";
import { isPractising } from "../core/selectors.js";
import { isHidden, practiceOf } from "../step/asking.js";
import { contents } from "./contents.js";
import { contentsButton, lessonStep } from "./lesson.js";
import { createMoves, placeOf } from "./place.js";
import { createPractice } from "./practice.js";

/** @typedef {import("./place.js").Moves} Moves */

/** @param {State} state */
function isOpen(state) {
  return state.view.tab === "lessons";
}

/** The lesson that the view names. @param {State} state @returns {string | undefined} */
function wanted({ view }) {
  return typeof view.lessons?.id === "string" && view.lessons.id ? view.lessons.id : undefined;
}

/** @param {Json} request */
function waitsAtStart({ stop }) {
  return (stop?.max_steps ?? stop?.max_epochs) === 0;
}

/** What the style sheet needs in order to put away panels that would distract, or give an answer away. @param {State} state */
function moods(state) {
  const place = isOpen(state) ? placeOf(state) : undefined;
  const predicting = place?.answered === false;
  return {
    practising: isPractising(state),
    untried: isPractising(state) && isHidden(state) && Boolean(practiceOf(state) || !state.results.practice),
    predicting,
    waiting: predicting && waitsAtStart(state.request),
    "no-verdicts":
      predicting || isPractising(state) || (Boolean(place) && state.view.verdicts?.hidden === true),
    "no-arithmetic": Boolean(place) && !state.view.step,
  };
}

/** @param {State} state @param {Moves} moves */
function pageOf(state, moves) {
  const { lesson, lessonList } = state.results;
  const place = placeOf(state);
  if (place) return lessonStep(place, moves, lessonList?.lessons ?? []);
  if (!wanted(state)) return lessonList && contents(lessonList, moves);
  if (lesson?.id !== wanted(state)) return null;
  return h(
    "div",
    { class: "stack" },
    h("div", {}, contentsButton(moves)),
    h("p", { class: "error" }, lesson?.error?.message),
  );
}

/** @param {Element} element */
function isInSight(element) {
  const { top, bottom } = element.getBoundingClientRect();
  return top >= 0 && bottom <= innerHeight + 1;
}

/**
 * Drawing anew drops the focus, so it goes to whatever the student's move has brought.
 * @param {HTMLElement} pane @param {Json | undefined} before @param {Json | undefined} now
 */
function refocus(pane, before, now) {
  const moved = before?.id !== now?.id || before?.step !== now?.step;
  const replied = before?.reply !== now?.reply || before?.shown !== now?.shown;
  const selector = moved ? "h3, .contents button" : replied ? ".judgement" : '.tries [aria-pressed="true"]';
  const target = /** @type {HTMLElement | null} */ (
    pane.querySelector(selector) ?? pane.querySelector("#lesson-next")
  );
  target?.focus({ preventScroll: true });
  // On a phone the picture that an experiment changes is further down.
  if (!moved && !replied && now?.tried !== undefined && !isInSight(byId("landscape")))
    byId("landscape").scrollIntoView({ block: "end" });
  else if (moved) pane.querySelector("header")?.scrollIntoView({ block: "nearest" });
  else
    (replied ? pane.querySelector(".explanation") : target?.parentElement)?.scrollIntoView({
      block: "nearest",
    });
}

/**
 * A lesson's stopping rule suits its own problem alone, so it goes when another tab changes the problem,
 * and at once if it holds the runs at their start.
 * On the way back, the lesson sets up its picture again.
 * @param {App} app @param {Moves} moves
 */
function followDetours({ store, actions }, moves) {
  /** @type {Json | undefined} The request as the Lessons tab last had it. */
  let left;
  let wasOpen = false;
  store.watch(
    (state) => [isOpen(state), state.request],
    (state) => {
      const { request, view } = state;
      const strayed = left && !sameJson(request.problem, left.problem);
      const returned = isOpen(state) && !wasOpen;
      wasOpen = isOpen(state);
      if (!wasOpen) {
        if (!left || request.stop !== left.stop || !(strayed || waitsAtStart(request))) return;
        actions.patchRequest({ stop: null });
        actions.limitSteps();
      } else if (returned && (strayed || (left && waitsAtStart(left))) && placeOf(state))
        moves.experiment(undefined);
      else if (view.lessons) left = request;
    },
  );
}

/** @param {App} app */
export function mountLessons(app) {
  const { store, actions, slots, embedded } = app;
  if (embedded) return;
  const moves = createMoves(app);
  const practice = createPractice(app);
  followDetours(app, moves);
  app.clicker.add((by) => {
    const state = store.get();
    if (!isOpen(state) || !placeOf(state)) return false;
    if (moves.turn(by)) return true;
    // After its last part comes a talk's next scene, or else the next lesson.
    const goesOn = by > 0 && !state.results.stage;
    if (goesOn) byId("lesson-next").click();
    return goesOn;
  });
  store.watch(
    ({ view, results }) => [view.lessons, results.lesson],
    () => moves.keepReply(),
  );
  const pane = h("div");
  const sections = segmented({
    label: t("page.tab_lessons"),
    options: ["lessons", "practice"].map((name) => ({ name, label: t(`page_lessons.${name}`) })),
    onChange: (name) =>
      name === "practice" ? practice.open() : actions.patchView({ lessons: null, step: null }),
  });
  slots.lessonsPane.append(sections.element, practice.fault, practice.element, pane);
  byId("charts").dataset.veil = t("page_lessons.veil");

  store.watch(
    (state) => [wanted(state), ...Object.values(moods(state))],
    (state) => {
      const practising = isPractising(state);
      byId("runs").inert = practising;
      sections.set(practising ? "practice" : "lessons");
      sections.element.hidden = !practising && Boolean(wanted(state));
      [practice.element.hidden, pane.hidden] = [!practising, practising];
      for (const [mood, on] of Object.entries(moods(state)))
        byId("playground").toggleAttribute(`data-${mood}`, on);
    },
  );

  // The list is asked for each time that it is shown, so that a lecturer's edits appear.
  store.watch(
    (state) => [isOpen(state), wanted(state)],
    async (state) => {
      if (!isOpen(state)) return;
      const id = wanted(state);
      if (id && state.results.lesson?.id !== id) moves.fetchLesson(id);
      if (id && state.results.lessonList) return;
      const lessonList = await call("lessons").catch((error) => ({ lessons: [], note: error.message }));
      if (JSON.stringify(lessonList) !== JSON.stringify(store.get().results.lessonList))
        actions.setResults({ lessonList });
    },
  );

  /** @type {Json | undefined} */
  let drawn;
  store.watch(
    ({ view, results }) => [view.lessons, results.lesson, results.lessonList],
    (state) => {
      const hadFocus = pane.contains(document.activeElement);
      replace(pane, pageOf(state, moves));
      if (hadFocus) refocus(pane, drawn, state.view.lessons);
      drawn = state.view.lessons;
    },
  );
}
