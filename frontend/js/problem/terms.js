// A function's constraint and L1 penalty. They appear once it has one, or the Show menu asks for them.

import { createConstraintFields } from "../core/constraint.js";
import { h } from "../core/dom.js";
import { t } from "../core/i18n.js";
import { parameterControls } from "../core/parameters.js";
import { hasData } from "../core/selectors.js";

/** @param {State} state */
const isShown = ({ request: { problem }, view }) => Boolean(view.terms || problem.l1 || problem.constraint);

/** @param {App} app */
export function createTerms(app) {
  const { store, actions } = app;
  const l1 = parameterControls(
    store.get().results.catalog.regression.filter(({ name }) => name === "l1"),
    (problem) => actions.patchRequest({ problem }),
  );
  const element = h("div", { id: "terms", class: "fields" }, createConstraintFields(app), l1.element);
  // Once it is in use it stays, so that choosing "None" doesn't take the control away.
  element.addEventListener("change", () => actions.patchView({ terms: true }), true);
  store.watch(
    (state) => [isShown(state), state.request.problem.l1],
    (state) => {
      element.hidden = !isShown(state);
      l1.set(state.request.problem);
    },
  );
  app.landscape.showMenu.add({
    label: t("page.constraint_and_penalty"),
    available: (state) => !hasData(state),
    checked: isShown,
    run() {
      const opens = !isShown(store.get());
      actions.patchView({ terms: opens || null });
      if (opens) element.querySelector("select")?.focus();
      else actions.patchRequest({ problem: { l1: null, constraint: null } });
    },
  });
  return element;
}
