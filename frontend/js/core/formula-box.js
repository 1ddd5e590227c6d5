// A box for a formula, with the place of a fault marked in it and the formula typeset under it.

import { createChannel } from "./channel.js";
import { h, replace, setText, wrappingMath } from "./dom.js";
import { t } from "./i18n.js";

/** The text with the fault marked, to lie behind the box. @param {string} text @param {Json | undefined} place */
function marked(text, place) {
  if (typeof place?.position !== "number") return [text];
  const characters = [...text]; // The server counts code points.
  const end = place.position + Math.max(1, place.length ?? 1);
  const fault = characters.slice(place.position, end).join("") || "\u00a0";
  return [characters.slice(0, place.position).join(""), h("mark", {}, fault), characters.slice(end).join("")];
}

/**
 * @template {"formulas" | "rules"} Path
 * @param {object} options
 * @param {string} options.id
 * @param {string} options.label
 * @param {string} options.placeholder
 * @param {Path} options.path The endpoint that reads the text.
 * @param {string} options.field The field of its request that holds the text.
 * @param {boolean} [options.multiline]
 * @param {(text: string) => Json} options.body
 * @param {(text: string, answer: Answers[Path]) => void} options.onRead Only for text that the server could read.
 */
export function createMarkedBox({ id, label, placeholder, path, field, multiline, body, onRead }) {
  const error = h("p", { class: "error", id: `${id}-error`, role: "status" });
  const input = h("textarea", {
    id,
    rows: 1,
    placeholder,
    "aria-label": label,
    "aria-describedby": error.id,
    autocapitalize: "off",
    autocomplete: "off",
    spellcheck: "false",
  });
  const backdrop = h("div", { class: "backdrop", "aria-hidden": "true" });
  const echo = h("div", { class: "echo", tabindex: 0, role: "group", "aria-label": t("page.echo") });
  let held = "";
  const followScroll = () => backdrop.scrollTo(0, input.scrollTop);

  /** @param {import("./http.js").ApiError} [fault] */
  function showFault(fault) {
    setText(error, fault?.message ?? "");
    replace(backdrop, ...marked(input.value, fault?.detail[0].ctx));
    followScroll();
    input.ariaInvalid = String(Boolean(fault));
    echo.classList.toggle("stale", Boolean(fault));
  }

  const channel = createChannel(path, {
    onAnswer(answer, sent) {
      if (sent[field] !== input.value) return;
      showFault();
      onRead(sent[field], answer);
    },
    onError: (fault, sent) => sent[field] === input.value && showFault(fault),
  });

  function check() {
    channel.cancel(); // The same text may have been sent before, and its answer passed over.
    channel.send(body(input.value));
  }

  input.addEventListener("input", () => {
    replace(backdrop, input.value);
    check();
  });
  input.addEventListener("scroll", followScroll);
  input.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && !multiline) event.preventDefault();
  });

  return {
    box: h("div", { class: "formula-box" }, backdrop, input),
    error,
    echo,
    check,
    /** @param {string} text @param {string[]} [constants] Their names, which decide how it is read. */
    set(text, constants = []) {
      if (text === input.value && String(constants) === held) return;
      held = String(constants);
      input.value = text;
      replace(backdrop, text);
      if (text) check();
    },
  };
}

/**
 * @param {object} options
 * @param {string} options.id
 * @param {string} options.label
 * @param {string} options.placeholder
 * @param {(text: string) => Json} options.body The request for POST /formulas.
 * @param {(text: string, answer: Api["FormulaAnswer"]) => void} options.onRead
 */
export function createFormulaBox(options) {
  const box = createMarkedBox({
    ...options,
    path: "formulas",
    field: "formula",
    onRead(formula, answer) {
      replace(box.echo, ...[answer.mathml, ...answer.gradient_mathml].map(wrappingMath));
      options.onRead(formula, answer);
    },
  });
  return box;
}
