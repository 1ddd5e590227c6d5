// The text of a run's own rule, with a slider for each of its constants.

import { named } from "../core/catalog.js";
import { createConstants } from "../core/constants.js";
import { select } from "../core/controls.js";
import { h, replace, uniqueId, wrappingMath } from "../core/dom.js";
import { createMarkedBox } from "../core/formula-box.js";
import { call } from "../core/http.js";
import { t } from "../core/i18n.js";
import { sameEntries } from "../core/merge.js";
import { toast } from "../core/popups.js";
import { shownRuns } from "../core/selectors.js";

/**
 * Turns a built-in optimizer into its text. The rate stays as it was chosen, so the path does too.
 * @param {Store} store @param {number} index @param {(fields: Json) => void} onOpen
 */
export function createEditButton(store, index, onOpen) {
  async function onclick() {
    const state = store.get();
    const method = state.request.methods[index];
    const filled = shownRuns(state)[index]?.answer.request.method;
    const optimizer = method.optimizer ?? state.results.catalog.optimizers[0].name;
    const answer = await call("rules", { optimizer }).catch((error) => void toast(error.message));
    if (!answer || store.get().request.methods[index] !== method) return;
    onOpen({
      optimizer: { name: "custom", rule: answer.rule, constants: answer.constants },
      learning_rate: method.learning_rate ?? filled?.learning_rate ?? null,
    });
  }
  return h("button", { type: "button", class: "quiet link edit-rule", onclick }, t("page.edit_rule"));
}

/**
 * @param {Api["RuleEntry"][]} starters
 * @param {(optimizer: Json, isNew?: boolean) => void} onChange Gets the whole optimizer, and only a readable one.
 */
export function createRuleEditor(starters, onChange) {
  let [rule, constants] = ["", /** @type {Record<string, number>} */ ({})];
  /** A constant keeps its value while its line is retyped. @type {Record<string, number>} */
  let lastValues = {};
  const notes = h("div", { class: "note" });
  const sliders = createConstants({
    onChange: (name, value) => onChange({ name: "custom", rule, constants: { ...constants, [name]: value } }),
  });

  const text = createMarkedBox({
    id: uniqueId(),
    label: t("page.rule"),
    placeholder: "w = w - eta g",
    path: "rules",
    field: "rule",
    multiline: true,
    body: (typed) => ({ rule: typed }),
    onRead(typed, answer) {
      replace(text.echo, ...answer.mathml.map(wrappingMath));
      replace(notes, ...answer.notes.map((note) => h("p", {}, note)));
      const values = Object.entries(answer.constants).map(([name, usual]) => [
        name,
        Object.hasOwn(lastValues, name) ? lastValues[name] : usual,
      ]);
      const next = Object.fromEntries(values);
      if (typed === rule && sameEntries(next, constants)) return;
      rule = typed;
      onChange({ name: "custom", rule, constants: next });
    },
  });

  const start = select({
    label: t("page.rule_start"),
    options: [{ name: "", label: t("page.rule_start"), disabled: true }, ...starters],
    onChange(name) {
      const starter = named(starters, name);
      start.set("");
      if (!starter) return;
      text.set(starter.rule);
      onChange({ name: "custom", rule: starter.rule, constants: starter.constants }, true);
    },
  });
  start.element.className = "quiet";
  start.set("");
  const help = h(
    "details",
    { class: "note" },
    h("summary", {}, t("page.rule_names")),
    ...t("page.rule_help")
      .split("\n")
      .map((line) => h("p", {}, ...line.split("`").map((part, at) => (at % 2 ? h("code", {}, part) : part)))),
  );
  const element = h(
    "div",
    { class: "rule-editor", hidden: true },
    text.box,
    text.error,
    notes,
    sliders.element,
  );
  const aids = h(
    "div",
    { class: "rule-editor", hidden: true },
    text.echo,
    h("div", { class: "rule-aids" }, start.element, help),
  );

  return {
    element,
    /** What can stand below the run's other controls. */
    aids,
    focus: () => text.box.querySelector("textarea")?.focus(),
    /** @param {Json | undefined} chosen What the request holds. @param {Json | undefined} filled What the server filled in. */
    set(chosen, filled) {
      element.hidden = aids.hidden = chosen?.name !== "custom";
      if (!chosen || element.hidden) {
        rule = "";
        return;
      }
      const starter = named(starters, chosen.rule);
      const next = String(starter?.rule ?? chosen.rule ?? filled?.rule ?? "");
      constants = { ...starter?.constants, ...chosen.constants };
      lastValues = { ...lastValues, ...constants };
      // A text that can't be read yet stays in the box, until the rule is changed from elsewhere.
      if (next !== rule) text.set(next);
      rule = next;
      sliders.set(constants);
    },
  };
}
