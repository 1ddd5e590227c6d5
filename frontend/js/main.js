// Builds the store, mounts every panel on it, and starts the first request.

import { createActions } from "./core/actions.js";
import { byId } from "./core/dom.js";
import { call } from "./core/http.js";
import { setMessages, t } from "./core/i18n.js";
import { createMenu } from "./core/popups.js";
import { createStore } from "./core/store.js";
import { mountLandscape } from "./landscape/index.js";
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
  addEventListener("pointerdown", () => actions.setResults({ dragging: true }), true);
  for (const end of ["pointerup", "pointercancel", "contextmenu", "change"]) {
    addEventListener(end, () => actions.setResults({ dragging: false }), true);
  }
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
for (const mount of [followRequest, followHistory, keepPrefs, watchServer, mountMasthead]) mount(app);

// Features load side by side, and mount in order so that their menu entries keep their places.
for (const loading of FEATURES.map((name) => import(`./${name}/index.js`))) {
  await loading.then((feature) => void feature.mount(app)).catch(reportError);
}
