// Which run, and which of its steps.

import { select } from "../core/controls.js";
import { h, replace, setText, swatch } from "../core/dom.js";
import { formatCount } from "../core/format.js";
import { t } from "../core/i18n.js";
import { iconButton } from "../core/icons.js";
import { selectedRun, shownRuns } from "../core/selectors.js";
import { isChecking, practiceOf, stepRequest } from "./asking.js";

/** @param {Actions} actions @param {number} step */
export function seek(actions, step) {
  actions.setResults({ playing: false });
  actions.setCursor(step);
}

/** @param {App} app */
export function createRunPicker({ store, actions }) {
  const dot = h("span", { class: "step-dot" });
  const run = select({
    label: t("page_step.run"),
    options: [],
    onChange: (index) => actions.patchView({ selected: Number(index) }),
  });
  run.element.className = "quiet";
  store.watch(
    (state) => [...shownRuns(state).flatMap(({ label, colour }) => [label, colour]), state.view.selected],
    (state) => {
      const chosen = selectedRun(state);
      run.setOptions(shownRuns(state).map(({ index, label }) => ({ name: String(index), label })));
      run.set(String(chosen?.index));
      replace(dot, chosen && swatch(chosen.colour));
    },
  );
  return h("span", { class: "step-run" }, dot, run.element);
}

/** @param {App} app @param {HTMLElement} [tool] Stands between the run and the step. */
export function createChooser(app, tool) {
  const { store, actions } = app;
  const shown = () => stepRequest(store.get())?.step ?? 0;
  const previous = iconButton("back", t("page_step.previous"), () => seek(actions, shown() - 1));
  const next = iconButton("forward", t("page_step.next"), () => seek(actions, shown() + 1));
  const place = h("span", { class: "step-place" });
  const element = h(
    "div",
    { class: "step-chooser" },
    createRunPicker(app),
    tool,
    h("span", {}, previous, place, next),
  );

  store.watch(
    (state) => [stepRequest(state), isChecking(state) && practiceOf(state)],
    (state) => {
      const step = shown();
      element.hidden = !selectedRun(state) || Boolean(isChecking(state) && practiceOf(state));
      setText(place, t("page_step.from_to", { from: formatCount(step), to: formatCount(step + 1) }));
      previous.disabled = step === 0;
      next.disabled = step + 1 >= (selectedRun(state)?.answer.steps ?? 0);
    },
  );
  return element;
}
