// The arithmetic of one step, checks of it, and the exports of a run.

import { segmented } from "../core/controls.js";
import { h } from "../core/dom.js";
import { t } from "../core/i18n.js";
import { selectedRun } from "../core/selectors.js";
import { mountArrows } from "./arrows.js";
import { followPractice, followStep, isChecking } from "./asking.js";
import { createCheck } from "./check.js";
import { createChooser } from "./chooser.js";
import { mountExports } from "./exports.js";
import { mountReview } from "./review.js";
import { enlargeButton, makeRoom } from "./room.js";
import { createSearch, searchButton, searchOf } from "./search.js";
import { mountTable, PAGE } from "./table.js";
import { createWorking } from "./working.js";

/** @param {App} app */
function mountPanel(app) {
  const { store, actions, slots } = app;
  const modes = segmented({
    label: t("page_step.mode"),
    options: [
      { name: "working", label: t("page_step.title") },
      { name: "check", label: t("page_step.check") },
    ],
    onChange: (name) => actions.patchView({ step: { mode: name === "check" ? name : null } }),
  });
  const onclick = () => actions.patchView({ drawer: PAGE });
  const table = h(
    "button",
    { type: "button", class: "quiet link", title: t("page_step.table_help"), onclick },
    t("page_step.table"),
  );
  const arithmetic = createWorking(store, (state) => !isChecking(state) && !searchOf(state));
  const check = createCheck(app);
  slots.step.ariaLabel = t("page_step.title");
  const header = h("header", {}, modes.element, table, enlargeButton(app));
  slots.step.append(header, createChooser(app, searchButton(app)), arithmetic, createSearch(app), check);

  store.watch(
    (state) => selectedRun(state)?.colour,
    (state) => document.body.style.setProperty("--step-colour", selectedRun(state)?.colour ?? null),
  );
  store.watch(isChecking, (state) => {
    modes.set(isChecking(state) ? "check" : "working");
    check.hidden = !isChecking(state);
  });
  makeRoom(app);
}

/** @param {App} app */
export function mountStep(app) {
  for (const part of [
    followPractice,
    followStep,
    mountPanel,
    mountTable,
    mountReview,
    mountArrows,
    mountExports,
  ])
    part(app);
}
