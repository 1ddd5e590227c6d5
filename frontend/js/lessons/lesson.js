// One step of a lesson: its text, its question, things to try, and the way on.

import { h } from "../core/dom.js";
import { t } from "../core/i18n.js";
import { icon } from "../core/icons.js";
import { paragraphs, phrase } from "./prose.js";
import { questionCard } from "./question.js";

/** @typedef {import("./place.js").Place} Place */
/** @typedef {import("./place.js").Moves} Moves */

/** @param {Moves} moves */
export function contentsButton(moves) {
  return h(
    "button",
    { type: "button", class: "quiet link up", onclick: moves.close },
    icon("back"),
    t("page_lessons.all"),
  );
}

/** @param {Place} place @param {Moves} moves */
function stepper({ lesson, index }, moves) {
  const dot = (/** @type {unknown} */ _step, /** @type {number} */ at) =>
    h(
      "button",
      {
        type: "button",
        "aria-label": t("page_lessons.step_of", { step: at + 1, steps: lesson.steps.length }),
        "aria-current": at === index && "step",
        onclick: () => moves.goTo(at),
      },
      String(at + 1),
    );
  return h("nav", { class: "stepper", "aria-label": t("page_lessons.steps") }, ...lesson.steps.map(dot));
}

/** @param {Place} place @param {Moves} moves */
function experiments({ step, tried }, moves) {
  const item = (/** @type {Api["LessonTrial"]} */ { text, scene, note }, /** @type {number} */ at) => {
    if (!scene) return h("div", { class: "task" }, ...paragraphs(text));
    const on = at === tried;
    const onclick = () => moves.experiment(on ? undefined : at);
    const button = h(
      "button",
      { type: "button", "aria-pressed": String(on), onclick },
      icon("play"),
      phrase(text),
    );
    return h("div", { class: "stack" }, button, ...paragraphs(on ? note : null));
  };
  return h("section", { class: "tries" }, h("h4", {}, t("page_lessons.try")), ...step.tries.map(item));
}

/** @param {Place} place @param {Moves} moves @param {Api["LessonEntry"] | undefined} following The next lesson's entry. */
function wayOn({ lesson, index, answered }, moves, following) {
  const isLast = index === lesson.steps.length - 1;
  function onclick() {
    if (!isLast) return moves.goTo(index + 1);
    return following ? moves.open(following.id) : moves.close();
  }
  const label = isLast
    ? t(following ? "page_lessons.next_lesson" : "page_lessons.finish")
    : t("page_lessons.next");
  const reset = () => moves.experiment(undefined);
  return h(
    "footer",
    { class: "row" },
    h(
      "button",
      { type: "button", class: "quiet small", title: t("page_lessons.reset_help"), onclick: reset },
      t("page_lessons.reset"),
    ),
    h(
      "button",
      { type: "button", id: "lesson-next", class: answered ? "primary" : null, onclick },
      label,
      icon("forward"),
    ),
  );
}

/** @param {Place} place @param {Moves} moves @param {Api["LessonEntry"][]} entries All the lessons. */
export function lessonStep(place, moves, entries) {
  const { lesson, step, answered } = place;
  const position = entries.findIndex((entry) => entry.id === lesson.id);
  const following = entries.slice(position + 1).find((entry) => !entry.error);
  return h(
    "article",
    { class: "lesson" },
    h("header", { class: "row" }, contentsButton(moves), stepper(place, moves)),
    h("h2", {}, position >= 0 && `${position + 1}. `, lesson.title),
    h("h3", { tabindex: -1 }, phrase(step.title)),
    h("div", { class: "reading" }, ...paragraphs(step.text)),
    step.question && questionCard(step.question, place, moves),
    answered &&
      step.explanation &&
      h("div", { class: "reading explanation" }, ...paragraphs(step.explanation)),
    answered && step.tries.length > 0 && experiments(place, moves),
    wayOn(place, moves, following),
  );
}
