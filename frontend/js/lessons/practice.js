// Practice problems: pick a kind and a number, solve it with "Check my step", and hand it on as a link.

import { field, numberBox, select } from "../core/controls.js";
import { h, setText } from "../core/dom.js";
import { copyText } from "../core/files.js";
import { call } from "../core/http.js";
import { t } from "../core/i18n.js";
import { icon } from "../core/icons.js";
import { linkTo } from "../core/link.js";
import { isPractising } from "../core/selectors.js";
import { namedPractice, practiceOf } from "../step/asking.js";

const FIRST_SEED = 1;

/** @param {Json} practice Its kind, seed and edition. @param {Answers["practice"]["window"]} [window] */
function viewOf(practice, window) {
  return {
    ...(window && { window: { x: window.x } }),
    tab: "lessons",
    lessons: { practice: true },
    cursor: 0,
    step: { mode: "check", practice },
  };
}

/** The playground as a problem sets it up. @param {Answers["practice"]} problem @param {Json} practice */
function sceneOf({ request: { method, ...rest }, window }, practice) {
  return { request: { ...rest, methods: [method] }, view: viewOf(practice, window) };
}

/** @param {App} app */
export function createPractice({ store, actions }) {
  /** @returns {Json} */
  const chosen = () => namedPractice(store.get().view) ?? {};
  const fault = h("p", { class: "error", role: "alert" });
  let newest = 0;
  /** @type {Promise<unknown>} */
  let opening = Promise.resolve();

  /** @param {Json} change */
  async function fetchProblem(change) {
    const ticket = ++newest;
    const { kind: named, seed = FIRST_SEED, edition } = { ...chosen(), ...change };
    try {
      /** @type {string} */
      const kind = named ?? (await call("practice", {})).kinds[0].name;
      const problem = await call("practice", { kind, seed, edition });
      if (ticket !== newest) return;
      setText(fault, "");
      actions.setResults({ playing: false });
      actions.load(sceneOf(problem, { kind, seed, edition: problem.edition }));
    } catch (error) {
      setText(fault, /** @type {Error} */ (error).message);
    }
  }

  /** @param {Json} change */
  function open(change) {
    opening = fetchProblem(change);
  }

  /** Leaving the number's box opens that problem, so the click that did so waits for it. */
  async function copyLink() {
    await opening;
    if (fault.textContent || seeds.element.ariaInvalid === "true") return seeds.element.focus();
    const { request, results } = store.get();
    copyText(await linkTo({ request, view: viewOf(chosen(), results.practice?.window) }));
  }

  const kinds = select({
    label: t("page_lessons.kind"),
    options: [],
    onChange: (kind) => open({ kind, edition: undefined }),
  });
  const seeds = numberBox({
    label: t("page_lessons.number"),
    integer: true,
    onChange: (seed) => open({ seed: seed ?? FIRST_SEED }),
  });
  const summary = h("p", { class: "note" });
  const progress = h("p", { class: "asked question" });
  /** @param {string} label @param {() => unknown} onclick @param {Child} [mark] */
  const button = (label, onclick, mark) => h("button", { type: "button", onclick }, label, mark);
  const copy = button(t("page_lessons.copy_link"), copyLink);
  const next = button(
    t("page_lessons.next_problem"),
    () => opening.then(() => open({ seed: (Number(chosen().seed) || 0) + 1 })),
    icon("forward"),
  );
  const element = h(
    "div",
    { class: "lesson", id: "practice" },
    h(
      "div",
      { class: "stack" },
      field(t("page_lessons.kind"), kinds.element),
      summary,
      field(t("page_lessons.number"), seeds.element),
    ),
    progress,
    h("footer", { class: "row" }, copy, next),
    h("p", { class: "note" }, t("page_lessons.same_for_all")),
  );

  store.watch(
    ({ view, results }) => [view.step?.practice, results.practice, results.check],
    ({ results: { practice, check } }) => {
      const isRight = check?.answer?.verdict === "right";
      seeds.set(Number(chosen().seed) || 0);
      setText(progress, t(isRight ? "page_lessons.solved" : "page_lessons.to_answer"));
      progress.toggleAttribute("data-solved", isRight);
      next.classList.toggle("primary", isRight);
      if (!practice) return;
      kinds.setOptions(practice.kinds);
      kinds.set(chosen().kind);
      setText(summary, practice.kinds.find(({ name }) => name === chosen().kind)?.summary ?? "");
    },
  );
  // Another tab may have changed the run in the meantime.
  store.watch(isPractising, (state) => {
    const { practice } = state.results;
    if (practice && isPractising(state) && !practiceOf(state)) actions.load(sceneOf(practice, chosen()));
  });
  return { element, fault, open: () => open({}) };
}
