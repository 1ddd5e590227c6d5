// The list of lessons.

import { h } from "../core/dom.js";
import { t } from "../core/i18n.js";
import { icon } from "../core/icons.js";
import { finishedLessons } from "./place.js";

/** @param {Api["LessonList"]} list @param {import("./place.js").Moves} moves */
export function contents({ lessons, note }, moves) {
  const finished = finishedLessons();
  const item = (
    /** @type {Api["LessonEntry"]} */ { id, title, summary, error },
    /** @type {number} */ at,
  ) => {
    const done = finished.includes(id);
    const mark = done
      ? h("span", { role: "img", "aria-label": t("page_lessons.finished") }, icon("check"))
      : String(at + 1);
    const button = h(
      "button",
      { type: "button", value: id, disabled: Boolean(error), onclick: () => moves.open(id) },
      h("span", { class: "number", "data-done": done }, mark),
      h("span", {}, h("b", {}, title), h("span", { class: "note" }, summary)),
    );
    return h("li", {}, button, error && h("p", { class: "error" }, error));
  };
  return h(
    "div",
    { class: "stack" },
    h("ol", { class: "contents" }, ...lessons.map(item)),
    note && h("p", { class: "error" }, note),
  );
}
