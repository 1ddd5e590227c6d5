// The server's typeset prose, as elements.

import { h, math } from "../core/dom.js";

/** Punctuation and Korean particles stay on the line of the mathematics that they follow. */
const CLINGING = /^[^\s]*/;

/** @param {Api["Span"][]} spans @returns {Child[]} */
function line(spans) {
  return spans.map(({ kind, content }, at) => {
    if (kind === "term") return h("strong", {}, content);
    if (kind === "text") return spans[at - 1]?.kind === "math" ? content.replace(CLINGING, "") : content;
    const tail = spans[at + 1]?.kind === "text" && CLINGING.exec(spans[at + 1].content)?.[0];
    const formula = math(content);
    return h(
      "span",
      { class: formula.getAttribute("display") === "block" ? "displayed" : "unbroken" },
      formula,
      tail,
    );
  });
}

/** @param {Api["Span"][][] | null | undefined} prose */
export function paragraphs(prose) {
  return (prose ?? []).map((spans) => h("p", {}, ...line(spans)));
}

/** For a heading or a button. @param {Api["Span"][][]} prose */
export function phrase(prose) {
  return h("span", {}, ...prose.flatMap((spans, at) => [at > 0 && " ", ...line(spans)]));
}
