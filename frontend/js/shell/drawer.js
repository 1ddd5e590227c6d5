// The drawer takes the place of the charts, and leaves the runs and the landscape in sight.

import { segmented } from "../core/controls.js";
import { byId, h } from "../core/dom.js";
import { t } from "../core/i18n.js";
import { iconButton } from "../core/icons.js";

/** @param {Store} store @param {Actions} actions */
export function mountDrawer(store, actions) {
  /** @type {DrawerPage[]} */
  const pages = [];
  const drawer = byId("drawer");
  const open = (/** @type {string | null} */ id) => actions.patchView({ drawer: id });
  const tabs = segmented({ label: t("page.explore"), options: [], onChange: open });
  drawer.ariaLabel = t("page.explore");
  drawer.append(
    h(
      "header",
      {},
      tabs.element,
      iconButton("close", t("page.close"), () => open(null)),
    ),
  );

  /** @param {State} state */
  const offered = (state) => pages.filter((page) => page.available?.(state) ?? true).map((page) => page.id);

  function render() {
    const shown = pages.find((page) => page.id === store.get().view.drawer);
    tabs.set(shown?.id, (id) => id === shown?.id || offered(store.get()).includes(id));
    for (const page of pages) page.element.hidden = page !== shown;
    drawer.hidden = !shown;
    byId("charts").hidden = Boolean(shown);
    if (shown) byId("playground").dataset.drawer = shown.id;
    else delete byId("playground").dataset.drawer;
  }

  store.watch((state) => [state.view.drawer, ...offered(state)], render);
  return {
    /** @param {DrawerPage} page */
    add(page) {
      pages.push(page);
      page.element.classList.add("drawer-page");
      drawer.append(page.element);
      tabs.add({ name: page.id, label: page.label });
      render();
    },
  };
}
