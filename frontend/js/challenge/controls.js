// The controls that a challenge allows, for its one run.

import { named } from "../core/catalog.js";
import { field, select } from "../core/controls.js";
import { h, replace } from "../core/dom.js";
import { t } from "../core/i18n.js";
import { parameterControls } from "../core/parameters.js";
import { drawnRuns, runColour, shownRuns } from "../core/selectors.js";
import { createRate } from "../runs/rate.js";

/**
 * The optimizer or the schedule: its menu if that is allowed, and those of its parameters that are.
 * @param {App} app @param {"optimizer" | "schedule"} part @param {string[]} allow
 */
function choiceControls({ store, actions }, part, allow) {
  const { catalog } = store.get().results;
  const hasRows = store.get().request.problem.kind === "regression";
  const entries =
    part === "schedule"
      ? catalog.schedules
      : catalog.optimizers.filter((each) => hasRows || !each.needs_least_squares);
  const isFree = allow.includes(part);

  /** An optimizer brings its own line search. @param {string} name */
  function onChange(name) {
    const rate = allow.includes("learning_rate") && { learning_rate: null };
    actions.patchMethod(0, {
      [part]: null,
      ...(part === "optimizer" && { line_search: null, c2: null, ...rate }),
    });
    actions.patchMethod(0, { [part]: { name } });
  }

  const isTyped = (/** @type {Api["Declared"]} */ { parameters }) =>
    parameters.some(({ kind }) => kind === "text");
  const options = entries.filter(
    (entry) => !isTyped(entry) || entry.name === store.get().request.methods[0][part]?.name,
  );
  const menu = select({ label: t(`page.${part}`), options, onChange });
  const fields = h("div", { class: "fields" });
  /** @type {{name: string, controls: ReturnType<typeof parameterControls>} | undefined} */
  let shown;
  return {
    elements: [isFree && field(t(`page.${part}`), menu.element), fields],
    /** @param {Json} method @param {Json | undefined} filled */
    set(method, filled) {
      const name = method[part]?.name ?? entries[0].name;
      if (!shown || shown.name !== name) {
        const parameters = (named(entries, name)?.parameters ?? []).filter(
          (each) => each.kind !== "text" && (isFree || allow.includes(`${part}.${each.name}`)),
        );
        const change = (/** @type {Json} */ patch) => actions.patchMethod(0, { [part]: { name, ...patch } });
        shown = { name, controls: parameterControls(parameters, change) };
        replace(fields, ...shown.controls.element.children);
      }
      menu.set(name);
      shown.controls.set(method[part], filled?.[part].name === name ? filled?.[part] : {});
    },
  };
}

/** @param {App} app @param {string[]} allow */
export function allowedControls(app, allow) {
  const { store, actions } = app;
  const rate = createRate((learning_rate) => actions.patchMethod(0, { learning_rate }));
  const [optimizer, schedule] = [
    choiceControls(app, "optimizer", allow),
    choiceControls(app, "schedule", allow),
  ];
  const others = parameterControls(
    store.get().results.catalog.method.filter(({ name }) => name !== "learning_rate" && allow.includes(name)),
    (patch) => actions.patchMethod(0, patch),
  );
  const element = h(
    "div",
    { class: "allowed fields" },
    optimizer.elements[0],
    allow.includes("learning_rate") && rate.element,
    optimizer.elements[1],
    ...schedule.elements,
    others.element,
  );
  return {
    element,
    /** @param {State} state */
    render(state) {
      const [method, answer] = [state.request.methods[0], shownRuns(state)[0]?.answer];
      element.style.setProperty("--colour", runColour(state, 0));
      rate.set(method.learning_rate, answer, drawnRuns(state)[0]?.answer);
      for (const choice of [optimizer, schedule]) choice.set(method, answer?.request.method);
      others.set(method);
    },
  };
}
