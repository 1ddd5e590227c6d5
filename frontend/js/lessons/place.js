// Where the student is in the lessons, and the moves that take the playground along.

import { call } from "../core/http.js";
import { recall, remember } from "../core/storage.js";

/**
 * @typedef {object} Place
 * @property {Api["Lesson"]} lesson
 * @property {number} index
 * @property {Api["LessonStep"]} step
 * @property {number | undefined} reply The index of the choice, or the number typed.
 * @property {boolean} answered True also for a step without a question.
 * @property {unknown} tried The index of the experiment on show.
 */

const FINISHED = "finished-lessons";

/** The link may hold anything, so this is what of it fits the lesson in hand. @param {State} state @returns {Place | undefined} */
export function placeOf({ view, results }) {
  const [saved, lesson] = [view.lessons, results.lesson];
  if (!lesson?.steps || lesson.id !== saved?.id) return undefined;
  const index = Number.isInteger(saved.step) && lesson.steps[saved.step] ? saved.step : 0;
  const step = lesson.steps[index];
  const choices = step.question?.choices ?? [];
  const fits = Number.isFinite(saved.reply) && (choices.length === 0 || saved.reply in choices);
  const answered = !step.question || fits || saved.shown === true;
  return { lesson, index, step, reply: fits ? saved.reply : undefined, answered, tried: saved.tried };
}

/** @returns {string[]} */
export function finishedLessons() {
  return (recall(FINISHED) ?? "").split("/"); // An id is a file's name, so it has no slash.
}

/** How each part of a lesson was answered in this tab. @param {string} id @returns {Record<number, Json>} */
function repliesTo(id) {
  return JSON.parse(recall(`replies/${id}`, "sessionStorage") ?? "{}");
}

/** @param {App} app */
export function createMoves({ store, actions }) {
  /** @param {Api["Scene"]} scene @param {Json} lessons */
  function show({ request, view }, lessons) {
    actions.setResults({ playing: false });
    actions.load({ request, view: { ...view, tab: "lessons", lessons } });
  }

  /** @param {string} id */
  async function fetchLesson(id) {
    const lesson = await call(`lessons/${encodeURIComponent(id)}`).catch((error) => ({
      id,
      steps: undefined,
      error,
    }));
    actions.setResults({ lesson });
    return lesson;
  }

  /** A part that was answered comes back with its answer. @param {Api["Lesson"]} lesson @param {number} step */
  function visit({ id, steps }, step) {
    const reply = repliesTo(id)[step];
    show(reply ? steps[step].revealed : steps[step].scene, { id, step, ...reply });
  }

  const here = () => /** @type {Place} */ (placeOf(store.get()));

  const moves = {
    fetchLesson,

    /** @param {string} id */
    async open(id) {
      const lesson = await fetchLesson(id);
      if (store.get().view.tab !== "lessons") return;
      if (lesson.steps) visit(lesson, 0);
      else actions.patchView({ lessons: { id } });
    },

    close() {
      actions.patchView({ lessons: null });
    },

    /** @param {number} step */
    goTo(step) {
      visit(here().lesson, step);
    },

    /** @param {number} [reply] Left out, the student asks to be shown. */
    answer(reply) {
      const { lesson, index, step } = here();
      show(step.revealed, {
        id: lesson.id,
        step: index,
        ...(reply === undefined ? { shown: true } : { reply }),
      });
    },

    /** @param {number | undefined} tried Undefined puts the step's own set-up back. */
    experiment(tried) {
      const { step, answered } = here();
      const own = answered ? step.revealed : step.scene;
      show((tried !== undefined && step.tries[tried].scene) || own, { ...store.get().view.lessons, tried });
    },

    /**
     * A clicker's move: a question shows its answer before the next part comes.
     * @param {number} by 1 or −1. @returns {boolean} False at either end of the lesson.
     */
    turn(by) {
      const place = placeOf(store.get());
      if (place && by > 0 && !place.answered) moves.answer();
      else if (place?.lesson.steps[place.index + by]) moves.goTo(place.index + by);
      else return false;
      return true;
    },

    /** Notes the part on show once it is answered. A lesson is finished when all its parts are. */
    keepReply() {
      const place = placeOf(store.get());
      if (!place?.answered) return;
      const { lesson, index, reply } = place;
      const replies = { ...repliesTo(lesson.id), [index]: reply === undefined ? { shown: true } : { reply } };
      remember(`replies/${lesson.id}`, JSON.stringify(replies), "sessionStorage");
      if (lesson.steps.every((_, at) => at in replies))
        remember(FINISHED, [...new Set([...finishedLessons(), lesson.id])].join("/"));
    },
  };
  return moves;
}

/** @typedef {ReturnType<typeof createMoves>} Moves */
