// A step's prediction: a choice or a number, and what the lesson says to it.

import { h, setText, uniqueId } from "../core/dom.js";
import { parseNumber } from "../core/format.js";
import { t } from "../core/i18n.js";
import { icon } from "../core/icons.js";
import { paragraphs, phrase } from "./prose.js";

/** @typedef {import("./place.js").Place} Place */
/** @typedef {import("./place.js").Moves} Moves */

// What may stand around the number. Any other word could change it, as `k` and `만` do, and is refused.
const LEAD = /^(?:.*[=≈]|about|after|약|~)\s*/i;
const UNIT =
  /\s*(?:°|degrees?|steps?|updates?|epochs?|lines?|times|[번회개배도]|번째|스텝|에포크|에폭)?\s*(?:입니다)?\.?$/i;
const TIMES_TEN = /\s*[×x*·]\s*10\^\(?(-?\d+)\)?$/;

/** Also reads 1,000, 0,5, 1/2, 2×10⁻³, `x1 = 0.48` and `20번`, as people write their answers. @param {string} text */
function readAnswer(text) {
  const plain = text
    .replace(/(?<=\d)(?=[¼-¾⅐-⅞])/, " ") // 1½ must not become 11/2.
    .replace(/[⁻⁰¹²³⁴-⁹]+/g, "^$&")
    .normalize("NFKC")
    .trim()
    .replaceAll("−", "-")
    .replace(LEAD, "")
    .replace(UNIT, "")
    .replace(TIMES_TEN, "e$1")
    .replace(/^10\^\(?(-?\d+)\)?$/, "1e$1")
    .replace(/(?<=[1-9]\d{0,2}),(?=\d{3}\b)/g, "")
    .replace(/(?<=\d),(?=\d)/, ".")
    .replace(/%$/, "/100");
  const [above, below = 1, ...more] = plain.split(/[/⁄]/).map(parseNumber);
  return more.length ? Number.NaN : above / below;
}

/** What the lesson has to say to this reply, if it foresaw it. @param {Api["Question"]} question @param {Place} place */
function matchOf(question, { reply }) {
  if (reply === undefined) return undefined;
  const isNear = (/** @type {Api["NumberReply"]} */ { value, within }) => Math.abs(reply - value) <= within;
  return question.choices[reply] ?? question.numbers.find(isNear);
}

/** @param {Api["LessonChoice"][]} choices @param {Place} place @param {Moves} moves @param {string} labelId */
function choiceButtons(choices, { reply, answered }, moves, labelId) {
  const button = (/** @type {Api["LessonChoice"]} */ { text, right }, /** @type {number} */ at) => {
    const mark = answered && (right ? "right" : at === reply && "wrong");
    return h(
      "button",
      {
        type: "button",
        "aria-pressed": String(at === reply),
        "data-mark": mark,
        onclick: () => moves.answer(at),
      },
      h("span", { class: "bullet" }, mark && icon(right ? "check" : "close")),
      phrase(text),
    );
  };
  return h("div", { class: "choices", role: "group", "aria-labelledby": labelId }, ...choices.map(button));
}

/** @param {Place} place @param {Moves} moves @param {string} labelId */
function numberForm({ reply, answered }, moves, labelId) {
  const input = h("input", {
    type: "text",
    "aria-labelledby": labelId,
    autocomplete: "off",
    spellcheck: "false",
  });
  const fault = h("p", { class: "error", role: "alert" });
  input.value = reply === undefined ? "" : String(Number(reply.toPrecision(10)));
  /** @param {SubmitEvent} event */
  function onsubmit(event) {
    event.preventDefault();
    const number = readAnswer(input.value);
    if (Number.isFinite(number)) return moves.answer(number);
    input.ariaInvalid = "true";
    setText(fault, t("page_lessons.type_a_number"));
  }
  const giveUp = h(
    "button",
    { type: "button", class: "quiet link", onclick: () => moves.answer() },
    t("page_lessons.show_me"),
  );
  const check = h("button", { type: "submit", class: answered ? null : "primary" }, t("page_lessons.check"));
  return h(
    "form",
    { class: "stack", onsubmit },
    h("div", { class: "row" }, input, check, !answered && giveUp),
    fault,
  );
}

/** @param {Api["Question"]} question @param {Place} place */
function judgement(question, place) {
  const { solution } = question;
  const match = matchOf(question, place);
  const outcome = place.reply === undefined ? "shown" : match?.right ? "right" : "wrong";
  const heading = outcome !== "shown" && h("strong", {}, t(`page_lessons.${outcome}`));
  const said = match?.feedback && phrase(match.feedback);
  const value =
    solution &&
    outcome !== "right" &&
    h("span", { class: "unbroken" }, t("page_lessons.answer_is"), " ", h("b", {}, phrase(solution)));
  const parts = [heading, said, value].filter(Boolean).flatMap((part) => [part, " "]);
  return h("p", { class: "judgement", "data-outcome": outcome, tabindex: -1 }, ...parts);
}

/** @param {Api["Question"]} question @param {Place} place @param {Moves} moves */
export function questionCard(question, place, moves) {
  const labelId = uniqueId();
  return h(
    "section",
    { class: "question" },
    h("h4", {}, t("page_lessons.predict")),
    h("div", { class: "asked", id: labelId }, ...paragraphs(question.text)),
    question.choices.length
      ? choiceButtons(question.choices, place, moves, labelId)
      : numberForm(place, moves, labelId),
    place.answered && judgement(question, place),
  );
}
