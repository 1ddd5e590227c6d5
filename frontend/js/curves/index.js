// The charts in the right column.

import { select } from "../core/controls.js";
import { byId } from "../core/dom.js";
import { t } from "../core/i18n.js";
import { hasData, shownRuns } from "../core/selectors.js";
import { mountChart } from "./chart.js";
import { clockOf, comparesFloors, hasGap } from "./figure.js";
import { CLOCKS } from "./series.js";
import { followConvergence, THEORY_QUANTITIES } from "./theory.js";

/** The rate where it changes; else what the landscape can't show. @param {State} state */
function mostTelling(state) {
  const answers = shownRuns(state).map((run) => run.answer);
  const scheduled = answers.some(
    ({ request }) => request.method.schedule.name !== "constant" || request.method.schedule.warmup,
  );
  if (scheduled) return "learning_rate";
  if (hasGap(state)) return "gap";
  return answers[0]?.parameters.length > 2 ? "params" : "grad_norm";
}

/** @param {App} app */
export function mountCurves(app) {
  const { store, actions } = app;
  const clock = select({
    label: t("page.clock"),
    options: [],
    onChange: (name) => actions.patchView({ curves: { clock: name } }),
  });
  clock.element.className = "quiet small";
  store.watch(
    (state) => [clockOf(state), hasData(state)],
    (state) => {
      const offered = Object.keys(CLOCKS).filter((name) => hasData(state) || name.endsWith("steps"));
      clock.setOptions(offered.map((name) => ({ name, label: t(`page.clock_${name}`) })));
      clock.set(clockOf(state));
      byId("fit").hidden = !hasData(state);
      byId("second-curve").hidden = hasData(state);
    },
  );
  const isSpare = (/** @type {State} */ state) =>
    !state.view.curves?.bottom && mostTelling(state) !== "learning_rate";
  store.watch(isSpare, (state) => byId("second-curve").toggleAttribute("data-spare", isSpare(state)));
  store.watch(comparesFloors, (state) => byId("curves").toggleAttribute("data-tall", comparesFloors(state)));
  followConvergence(app, (state) =>
    ["top", ...(hasData(state) ? [] : ["bottom"])].some((name) =>
      THEORY_QUANTITIES.includes(state.view.curves?.[name]?.quantity),
    ),
  );
  mountChart(
    app,
    byId("curves"),
    "top",
    (state) => (comparesFloors(state) ? "excess" : "loss"),
    clock.element,
  );
  mountChart(app, byId("second-curve"), "bottom", mostTelling);
}
