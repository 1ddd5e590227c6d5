// The data workspace: the sidebar's Data pane, and the "data and fit" panel.

import { mountFitPanel } from "./fit-panel.js";
import { createIntake } from "./intake.js";
import { createPickers } from "./pickers.js";
import { createSources } from "./sources.js";
import { followTable } from "./table.js";
import { createTableCard } from "./table-card.js";

/** @param {App} app */
export function mountData(app) {
  const isLeftOut = (/** @type {string} */ part) => app.embedded && !app.stage.mayShow(part);
  if (!isLeftOut("problem")) {
    followTable(app);
    const intake = createIntake(app);
    app.slots.dataPane.append(
      ...createSources(app, intake),
      createTableCard(app, intake),
      createPickers(app),
    );
  }
  if (!isLeftOut("fit")) mountFitPanel(app);
}
