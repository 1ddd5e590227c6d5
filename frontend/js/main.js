// Builds the store, mounts every panel on it, and starts the first request.

import { mountChallenge } from "./challenge/index.js";
import { createActions } from "./core/actions.js";
import { setMoving, showActivity } from "./core/activity.js";
import { byId } from "./core/dom.js";
import { call, pause } from "./core/http.js";
import { setMessages, t } from "./core/i18n.js";
import { loadPlotly } from "./core/plot.js";
import { createMenu } from "./core/popups.js";
import { createStore } from "./core/store.js";
import { loadPalette } from "./core/theme.js";
import { mountCurves } from "./curves/index.js";
import { mountData } from "./data/index.js";
import { mountExplore } from "./explore/index.js";
import { mountLandscape } from "./landscape/index.js";
import { mountLessons } from "./lessons/index.js";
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
import { createPreviews } from "./shell/previews.js";
import { createClicker } from "./stage/clicker.js";
import { mountStage } from "./stage/index.js";
import { openRecording } from "./stage/recording.js";
import { mountStep } from "./step/index.js";
import { mountTalk } from "./talk/index.js";

/** In the order of their menu entries. */
const FEATURES = [mountData, mountStep, mountExplore, mountLessons];
/** A saved page does without these. */
const NEEDING_SERVER = [followHistory, watchServer, mountFunctionPane];
/** Features leave the processor to the first picture, but not for longer than this. */
const FEATURES_WAIT_MILLISECONDS = 1500;

/** @param {App} app */
function trackDragging({ store, actions }) {
  const isMoving = (/** @type {State} */ { results }) => Boolean(results.dragging || results.playing);
  store.watch(isMoving, (state) => setMoving(isMoving(state)));
  /** @param {boolean} dragging */
  const set = (dragging) => actions.setResults({ dragging });
  // A select's own popup swallows the release.
  addEventListener("pointerdown", (event) => set(!(event.target instanceof HTMLSelectElement)), true);
  for (const end of ["pointerup", "pointercancel", "contextmenu"])
    addEventListener(end, () => set(false), true);
}

/** @param {Store} store */
async function firstPicture(store) {
  await new Promise((resolve) => {
    const outcome = (/** @type {State} */ { results }) =>
      results.frame ?? results.error ?? results.surfaceError;
    store.watch(outcome, (state) => outcome(state) && resolve(null));
  });
  await new Promise(requestAnimationFrame);
  await pause(0);
}

/** @returns {Promise<App>} */
async function createApp() {
  await loadPalette();
  const recording = await openRecording();
  const embedded = Boolean(recording) || location.pathname.endsWith("/embed");
  document.documentElement.toggleAttribute("data-stage", embedded);
  const prefs = loadPrefs(Boolean(recording));
  const messages = call("messages").then(setMessages);
  if (!recording) enterClass(messages);
  const [catalog] = await Promise.all([call("catalog"), messages]);

  const { request, view } = recording?.talk.scenes[0] ?? (await stateInLink(catalog));
  const store = createStore({ request, view, results: { catalog, recorded: recording?.talk }, prefs });
  const actions = createActions(store);
  recording?.follow(store, actions);
  const stage = mountStage(store, actions, embedded);
  const previews = createPreviews();
  const { landscape, landscapeNote } = mountLandscape(store, actions, previews);
  return {
    store,
    actions,
    embedded,
    stage,
    clicker: createClicker(store),
    shareSections: [],
    previews,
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

const app = await showActivity(createApp());
trackDragging(app);
for (const follow of [followRequest, followGhosts, keepPrefs]) follow(app);
if (!app.store.get().results.recorded) for (const start of NEEDING_SERVER) start(app);
for (const mount of [mountMasthead, mountRuns, mountVerdicts, mountSummary]) mount(app);
for (const mount of [mountCurves, mountPlayback, mountPictures, mountTalk, mountChallenge]) mount(app);

const pictured = firstPicture(app.store);
await Promise.race([pictured, pause(FEATURES_WAIT_MILLISECONDS)]);
for (const mount of FEATURES) await Promise.resolve(app).then(mount).catch(reportError);
await pictured.then(loadPlotly);
document.documentElement.toggleAttribute("data-ready", true);
