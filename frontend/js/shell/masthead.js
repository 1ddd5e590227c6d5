// The tabs, and the tools that act on the whole page.

import { showActivity } from "../core/activity.js";
import { segmented } from "../core/controls.js";
import { byId, h } from "../core/dom.js";
import { call } from "../core/http.js";
import { language, t } from "../core/i18n.js";
import { iconButton } from "../core/icons.js";
import { encodeLink } from "../core/link.js";
import { currentTab } from "../core/selectors.js";
import { remember } from "../core/storage.js";
import { openShareDialog } from "../sharing/dialog.js";
import { choosePref } from "./prefs.js";

const TABS = ["function", "data", "lessons"];

/** @param {App} app */
function createTabs({ store, actions }) {
  /** @type {Record<string, Json>} The last request of each kind, so that a look at the other tab loses nothing. */
  const shelved = { function: store.get().results.catalog.playground };

  /** @param {string} tab */
  function open(tab) {
    const { request } = store.get();
    const kind = { function: "function", data: "regression" }[tab];
    shelved[request.problem.kind] = request;
    actions.patchView({ tab: tab === "lessons" ? tab : null });
    if (!kind || kind === request.problem.kind) return;
    if (!shelved[kind]) return actions.openWorkspace();
    actions.setProblem(shelved[kind].problem);
    actions.load({ request: shelved[kind] });
  }

  const options = TABS.map((name) => ({ name, label: t(`page.tab_${name}`) }));
  const tabs = segmented({ label: t("page.tabs"), options, onChange: open });
  tabs.element.id = "tabs";
  store.watch(currentTab, (state) => {
    const tab = currentTab(state);
    tabs.set(tab);
    byId("playground").dataset.tab = tab;
    for (const name of TABS) byId(`${name}-pane`).hidden = name !== tab;
  });
  return tabs.element;
}

/** @param {Store} store */
function languageButton(store) {
  const other = language() === "ko" ? "en" : "ko";
  async function onclick() {
    await call("messages"); // Reloading while the server is away would lose the page.
    remember("lang", other);
    const address = new URL(await encodeLink(store.get()), location.href);
    address.searchParams.delete("lang");
    history.replaceState(null, "", address);
    showActivity(new Promise(() => location.reload()));
  }
  return h("button", { type: "button", class: "quiet", lang: other, onclick }, t("page.other_language"));
}

/** @param {App} app */
export function mountMasthead(app) {
  const { store, actions } = app;
  const prefs = () => store.get().prefs;
  const toggleDrawer = () => actions.patchView({ drawer: store.get().view.drawer ? null : "summary" });
  const explore = h("button", { type: "button", class: "quiet", onclick: toggleDrawer }, t("page.explore"));
  const projector = iconButton("projector", t("page.projector"), () =>
    choosePref(app, "projector", !prefs().projector),
  );
  const dark = iconButton("theme", t("page.dark"), () =>
    choosePref(app, "theme", prefs().theme === "dark" ? "light" : "dark"),
  );
  projector.id = "projector";
  store.watch(
    (state) => [state.prefs, state.view.drawer],
    (state) => {
      explore.ariaExpanded = String(Boolean(state.view.drawer));
      projector.ariaPressed = String(state.prefs.projector);
      dark.ariaPressed = String(state.prefs.theme === "dark");
    },
  );
  const share = h(
    "button",
    { type: "button", class: "quiet", onclick: () => openShareDialog(app) },
    t("page.share"),
  );
  const tools = [explore, share, app.exportMenu.element, languageButton(store), projector, dark];
  byId("masthead").append(createTabs(app), h("div", { id: "tools", class: "row" }, ...tools));
}
