// Builds the store, mounts every panel on it, and starts the first request.

import { createActions } from "./core/actions.js";
import { byId } from "./core/dom.js";
import { call } from "./core/http.js";
import { setMessages, t } from "./core/i18n.js";
import { createMenu } from "./core/popups.js";
import { createStore } from "./core/store.js";
import { mountCurves } from "./curves/index.js";
import { mountLandscape } from "./landscape/index.js";
import { mountPlayback } from "./playback/index.js";
import { mountFunctionPane } from "./problem/index.js";
import { followGhosts } from "./runs/ghosts.js";
import { mountRuns } from "./runs/index.js";
import { mountSummary } from "./runs/summary.js";
import { mountVerdicts } from "./runs/verdicts.js";
import { mountPictures } from "./sharing/pictures.js";
import { enterClass } from "./shell/classroom.js";
import { followRequest } from "./shell/comparison.js";
import { mountDrawer } from "./shell/drawer.js";
import { followHistory, stateInLink } from "./shell/history.js";
import { mountMasthead } from "./shell/masthead.js";
import { watchServer } from "./shell/notices.js";
import { keepPrefs, loadPrefs } from "./shell/prefs.js";

const FEATURES = ["data", "step", "explore", "lessons"];

/** @param {Actions} actions */
function trackDragging(actions) {
  /** @param {boolean} dragging */
  const set = (dragging) => actions.setResults({ dragging });
  // A select's own popup swallows the release.
  addEventListener("pointerdown", (event) => set(!(event.target instanceof HTMLSelectElement)), true);
  for (const end of ["pointerup", "pointercancel", "contextmenu"])
    addEventListener(end, () => set(false), true);
}

/** @returns {Promise<App>} */
async function createApp() {
  const prefs = loadPrefs();
  const embedded = location.pathname.endsWith("/embed");
  document.documentElement.toggleAttribute("data-embedded", embedded);
  const messages = call("messages").then(setMessages);
  enterClass(messages);
  const [catalog] = await Promise.all([call("catalog"), messages]);

  const store = createStore({ ...(await stateInLink(catalog)), results: { catalog }, prefs });
  const actions = createActions(store);
  const { landscape, landscapeNote } = mountLandscape(store, actions);
  return {
    store,
    actions,
    embedded,
    landscape,
    drawer: mountDrawer(store, actions),
    exportMenu: createMenu(t("page.export"), store),
    slots: {
      dataPane: byId("data-pane"),
      lessonsPane: byId("lessons-pane"),
      fit: byId("fit"),
      step: byId("step"),
      landscapeNote,
    },
  };
}

const app = await createApp();
trackDragging(app.actions);
for (const follow of [followRequest, followGhosts, followHistory, keepPrefs, watchServer]) follow(app);
for (const mount of [mountMasthead, mountFunctionPane, mountRuns, mountVerdicts, mountSummary]) mount(app);
for (const mount of [mountCurves, mountPlayback, mountPictures]) mount(app);

// Features load side by side, and mount in order so that their menu entries keep their places.
for (const loading of FEATURES.map((name) => import(`./${name}/index.js`))) {
  await loading.then((feature) => void feature.mount(app)).catch(reportError);
}
