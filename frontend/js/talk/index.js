// Talks: views collected as scenes, to present and to send home.

import { byId, h, setText } from "../core/dom.js";
import { t } from "../core/i18n.js";
import { toast } from "../core/popups.js";
import { showNotice } from "../shell/notices.js";
import { RECORDED } from "../stage/parts.js";
import { button, openEditor } from "./editor.js";
import { emptyTalk, talkInFragment } from "./format.js";
import { createPresenter } from "./presenting.js";
import { createSaver } from "./saving.js";
import { openSceneForm, sceneOnShow } from "./scene-form.js";
import { createShelf, talkInHand } from "./shelf.js";

/** @param {Store} store @param {import("./shelf.js").Shelf} shelf */
function addView(store, shelf) {
  openSceneForm(store.get(), sceneOnShow(store.get()), {
    heading: t("page_talk.add"),
    action: t("page_talk.add_scene"),
    onDone(scene, dialog) {
      const scenes = [...talkInHand(store.get()).scenes, scene];
      toast(t("page_talk.added", { number: scenes.length }));
      shelf.change({ scenes });
      dialog.close();
    },
  });
}

/** @param {Store} store */
function saveView(store) {
  const saver = createSaver();
  openSceneForm(store.get(), sceneOnShow(store.get()), {
    heading: t("page_talk.save_page"),
    action: t("page_talk.save_page"),
    parts: RECORDED,
    more: saver.status,
    onDone: (scene) => saver.save({ ...emptyTalk(), scenes: [scene] }),
  });
}

/** @param {App} app */
export function mountTalk(app) {
  const { store } = app;
  if (store.get().results.recorded) createPresenter(app);
  if (app.embedded) return;
  const shelf = createShelf(app);
  const presenter = createPresenter(app);
  const add = () => addView(store, shelf);
  const edit = () => openEditor(app, shelf, presenter);

  app.exportMenu.add({ label: t("page_talk.export_view"), run: () => saveView(store) });
  app.shareSections.push((close) => {
    const instead = (/** @type {() => void} */ act) => () => {
      close();
      act();
    };
    const buttons = [
      button(t("page_talk.add"), instead(add)),
      button(t("page_talk.open_talks"), instead(edit)),
    ];
    return h(
      "section",
      { class: "stack" },
      h("h3", {}, t("page_talk.talk")),
      h("div", { class: "row" }, ...buttons),
      h("p", { class: "note" }, t("page_talk.talk_help")),
    );
  });

  // Whoever has begun a talk gets its buttons in the header.
  const editing = button("", edit, { class: "quiet" });
  const tools = h("span", { id: "talk-tools" }, button(t("page_talk.add"), add, { class: "quiet" }), editing);
  byId("tools").prepend(tools);
  store.watch(
    (state) => state.results.talks,
    (state) => {
      tools.hidden = shelf.all().every(({ scenes }) => scenes.length === 0);
      setText(editing, t("page_talk.talk_count", { count: talkInHand(state).scenes.length }));
    },
  );

  function openLink() {
    talkInFragment(location.hash)?.then(
      (talk) => {
        history.replaceState(null, "", "#"); // Or Back would present it again.
        shelf.takeUp(talk);
        presenter.present(0);
      },
      (error) => showNotice("link", t(error.message), { closable: true }),
    );
  }
  addEventListener("hashchange", openLink);
  openLink();
}
