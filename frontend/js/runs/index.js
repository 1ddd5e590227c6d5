// The list of runs.

import { byId, h } from "../core/dom.js";
import { t } from "../core/i18n.js";
import { icon } from "../core/icons.js";
import { createCard } from "./card.js";
import { ghostList } from "./ghosts.js";
import { createSetup } from "./setup.js";

/** @param {App} app */
export function mountRuns(app) {
  const { store, actions } = app;
  const mostRuns = store.get().results.catalog.limits.max_runs;
  /** @type {ReturnType<typeof createCard>[]} */
  const cards = [];
  const list = h("ol", { class: "runs" });

  /** The new run is a copy of the selected one, since a comparison changes one thing at a time. */
  function addRun() {
    const { request, view } = store.get();
    actions.setMethods([...request.methods, request.methods[view.selected ?? 0] ?? request.methods[0]]);
    actions.patchView({ selected: request.methods.length });
  }

  const add = h(
    "button",
    { type: "button", class: "quiet link", onclick: addRun },
    icon("plus"),
    t("page.add_run"),
  );
  store.watchText(
    ({ request, results, view, prefs }) => [
      request.methods,
      request.problem.kind,
      results.comparison,
      results.preview,
      results.error,
      view.selected,
      prefs,
    ],
    (state) => {
      const count = Math.min(state.request.methods.length, 4 * mostRuns);
      for (const card of cards.splice(count)) card.element.remove();
      while (cards.length < count) {
        cards.push(createCard(app, cards.length));
        list.append(cards[cards.length - 1].element);
      }
      for (const card of cards) card.render(state);
      add.disabled = count >= mostRuns;
    },
  );
  const panel = byId("runs");
  panel.ariaLabel = t("page.runs");
  const setup = createSetup(app);
  panel.append(
    setup.inSight,
    h("div", { class: "section-title" }, h("h2", {}, t("page.runs")), add),
    list,
    ghostList(app),
    setup.element,
  );
}
