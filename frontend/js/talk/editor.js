// The Talk dialog: the scenes in their order, and the ways to keep them.

import { select } from "../core/controls.js";
import { h, replace } from "../core/dom.js";
import { copyText, download } from "../core/files.js";
import { t } from "../core/i18n.js";
import { iconButton } from "../core/icons.js";
import { openDialog } from "../core/popups.js";
import { emptyTalk, readTalk, talkFragment } from "./format.js";
import { createSaver } from "./saving.js";
import { openSceneForm } from "./scene-form.js";
import { talkInHand } from "./shelf.js";

/** @typedef {import("./shelf.js").Shelf} Shelf */
/**
 * @typedef {object} Desk What the dialog's rows and buttons work with.
 * @property {App} app
 * @property {Shelf} shelf
 * @property {(at: number) => void} present
 * @property {() => void} close
 * @property {(title: string, restore: () => void) => void} offerUndo
 */

/** @param {string} label @param {() => unknown} onclick @param {Json} [attributes] */
export const button = (label, onclick, attributes) =>
  h("button", { type: "button", onclick, ...attributes }, label);

/** @param {Desk} desk @param {number} at */
function editScene({ app: { store }, shelf }, at) {
  const { scenes } = talkInHand(store.get());
  const retake = h("input", { type: "checkbox" });
  openSceneForm(store.get(), scenes[at], {
    heading: t("page_talk.edit"),
    action: t("page_talk.keep_scene"),
    more: h("label", { class: "checkbox" }, retake, t("page_talk.retake")),
    onDone(scene, dialog) {
      const { request, view } = retake.checked ? store.get() : scene;
      shelf.change({ scenes: scenes.with(at, { ...scene, request, view }) });
      dialog.close();
    },
  });
}

/** @param {Desk} desk @param {Scene[]} scenes @param {number} at @param {(at: number, label: string) => void} refocus */
function sceneRow(desk, scenes, at, refocus) {
  const { app, shelf, present, close, offerUndo } = desk;
  const scene = scenes[at];
  /** @param {"up" | "down"} icon @param {string} label @param {number} to */
  function mover(icon, label, to) {
    const control = iconButton(icon, label, () => {
      shelf.change({ scenes: scenes.toSpliced(at, 1).toSpliced(to, 0, scene) });
      refocus(to, label);
    });
    control.disabled = !scenes[to];
    return control;
  }
  function open() {
    app.actions.load(scene);
    close();
  }
  function remove() {
    shelf.change({ scenes: scenes.toSpliced(at, 1) });
    offerUndo(scene.title ?? "", () => shelf.change({ scenes }));
  }
  return h(
    "li",
    {},
    h(
      "button",
      { type: "button", class: "quiet", title: t("page_talk.show_scene"), onclick: open },
      h("b", {}, `${at + 1}. ${scene.title}`),
      h("span", { class: "note" }, scene.note),
    ),
    iconButton("play", t("page_talk.present_from"), () => present(at)),
    iconButton("edit", t("page_talk.edit"), () => editScene(desk, at)),
    mover("up", t("page_talk.earlier"), at - 1),
    mover("down", t("page_talk.later"), at + 1),
    iconButton("close", t("page_talk.remove"), remove),
  );
}

/** @param {Desk} desk @param {Talk} talk @param {ReturnType<typeof createSaver>} saver */
function talkButtons({ shelf, present, offerUndo }, talk, saver) {
  const name = `${talk.title.replace(/[^\p{L}\p{N}]+/gu, "-").replace(/^-|-$/g, "") || "descentlab"}.talk.json`;
  const copyLink = async () => copyText(new URL(`./${await talkFragment(talk)}`, location.href).href);
  function discard() {
    shelf.discard();
    offerUndo(talk.title || t("page_talk.untitled"), () => shelf.takeUp(talk));
  }
  return [
    button(t("page_talk.present"), () => present(0), { class: "primary" }),
    button(t("page_talk.save_page"), () => saver.save(talk)),
    button(t("page_talk.save"), () => download(name, JSON.stringify(talk, null, 1))),
    button(t("page_talk.copy_link"), copyLink),
    button(t("page_talk.delete"), discard, { class: "quiet small" }),
  ];
}

/** @param {State} state */
function namesUpload(state) {
  const isUpload = (/** @type {unknown} */ id) =>
    id && !state.results.catalog.datasets.some((each) => each.id === id);
  return talkInHand(state).scenes.some(({ request }) => isUpload(request.problem.dataset));
}

/** @param {App} app @param {Shelf} shelf @param {import("./presenting.js").Presenter} presenter */
export function openEditor(app, shelf, presenter) {
  const saver = createSaver();
  const say = (/** @type {Child[]} */ ...content) => replace(saver.status, ...content);
  const title = h("input", {
    type: "text",
    maxlength: 200,
    "aria-label": t("page_talk.talk_title"),
    placeholder: t("page_talk.talk_title"),
    oninput: () => shelf.change({ title: title.value }),
  });
  const picker = select({
    label: t("page_talk.talks"),
    options: [],
    onChange: (at) => shelf.takeUp(shelf.all()[Number(at)]),
  });
  const file = h("input", { type: "file", accept: ".json", hidden: true });
  file.addEventListener("change", async () => {
    const [chosen] = file.files ?? [];
    const refused = (/** @type {Error} */ error) => say(h("p", { class: "error" }, t(error.message)));
    await readTalk(async () => JSON.parse(await chosen.text())).then(shelf.takeUp, refused);
    file.value = "";
  });
  const [list, footer] = [h("ol", { class: "scenes" }), h("div", { class: "row talk-row" })];
  const caution = h("p", { class: "note" });
  const dialog = openDialog(
    t("page_talk.talk"),
    h(
      "div",
      { class: "row talk-row" },
      title,
      picker.element,
      button(t("page_talk.new"), () => shelf.takeUp(emptyTalk())),
      button(t("page_talk.open"), () => file.click()),
      file,
    ),
    list,
    caution,
    footer,
    saver.status,
  );
  dialog.id = "talk";

  /** @type {Desk} */
  const desk = {
    app,
    shelf,
    close: () => dialog.close(),
    present(at) {
      dialog.close();
      presenter.present(at);
    },
    // After the list is drawn anew, which clears it.
    offerUndo: (title, restore) =>
      queueMicrotask(() => {
        const undo = button(t("page_talk.undo"), restore, { class: "quiet link" });
        say(h("p", {}, t("page_talk.removed", { title }), undo));
        undo.focus();
      }),
  };
  /** @param {number} at @param {string} label */
  const refocus = (at, label) =>
    queueMicrotask(() =>
      [...list.children[at].querySelectorAll("button")].find((each) => each.title === label)?.focus(),
    );

  const unwatch = app.store.watch(
    (state) => state.results.talks,
    (state) => {
      const talk = talkInHand(state);
      const { scenes } = talk;
      if (title.value !== talk.title) title.value = talk.title;
      picker.setOptions(
        shelf.all().map((each, at) => ({ name: String(at), label: each.title || t("page_talk.untitled") })),
      );
      picker.set("0");
      picker.element.hidden = shelf.all().length < 2;
      replace(list, ...scenes.map((_, at) => sceneRow(desk, scenes, at, refocus)));
      replace(
        caution,
        scenes.length === 0 ? t("page_talk.empty") : namesUpload(state) && t("page_talk.needs_dataset"),
      );
      replace(footer, ...(scenes.length ? talkButtons(desk, talk, saver) : []));
      say();
    },
  );
  dialog.addEventListener("close", unwatch);
}
