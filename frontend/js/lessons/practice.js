// Practice problems: pick a kind and a number, solve it with "Check my step", and hand it on as a link.

import { field, numberBox, select } from "../core/controls.js";
import { h, setText } from "../core/dom.js";
import { copyText } from "../core/files.js";
import { call } from "../core/http.js";
import { t } from "../core/i18n.js";
import { icon } from "../core/icons.js";
import { linkTo } from "../core/link.js";

const FIRST_SEED = 1;

/** @param {State} state */
export function isPractising({ view }) {
  return view.tab === "lessons" && view.lessons?.practice === true && Boolean(view.step?.practice);
}

/** The playground as a problem sets it up. @param {Answers["practice"]} problem @param {Json} practice Its kind and seed. */
function sceneOf({ request: { method, ...rest } }, practice) {
  const view = { tab: "lessons", lessons: { practice: true }, cursor: 0, step: { mode: "check", practice } };
  return { request: { ...rest, methods: [method] }, view };
}

/** @param {App} app */
export function createPractice({ store, actions }) {
  const chosen = () => store.get().view.step?.practice ?? {};
  const fault = h("p", { class: "error", role: "alert" });
  let newest = 0;

  /** @param {Json} change */
  async function open(change) {
    const ticket = ++newest;
    const { kind: named, seed = FIRST_SEED } = { ...chosen(), ...change };
    try {
      /** @type {string} */
      const kind = named ?? (await call("practice", {})).kinds[0].name;
      const problem = await call("practice", { kind, seed });
      if (ticket !== newest) return;
      setText(fault, "");
      actions.setResults({ playing: false });
      actions.load(sceneOf(problem, { kind, seed }));
    } catch (error) {
      setText(fault, /** @type {Error} */ (error).message);
    }
  }

  async function copyLink() {
    const { practice } = store.get().results;
    if (practice) copyText(await linkTo(sceneOf(practice, chosen())));
  }

  const kinds = select({ label: t("page_lessons.kind"), options: [], onChange: (kind) => open({ kind }) });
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
    () => open({ seed: (Number(chosen().seed) || 0) + 1 }),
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
      copy.disabled = !practice;
      setText(progress, t(isRight ? "page_lessons.solved" : "page_lessons.to_answer"));
      progress.toggleAttribute("data-solved", isRight);
      next.classList.toggle("primary", isRight);
      if (!practice) return;
      kinds.setOptions(practice.kinds);
      kinds.set(chosen().kind);
      setText(summary, practice.kinds.find(({ name }) => name === chosen().kind)?.summary ?? "");
    },
  );
  return { element, fault, open: () => open({}) };
}
