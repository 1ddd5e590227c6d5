// The dialog in which a view gets its title, its note and its controls.

import { named } from "../core/catalog.js";
import { field } from "../core/controls.js";
import { h } from "../core/dom.js";
import { t } from "../core/i18n.js";
import { openDialog } from "../core/popups.js";
import { stageFields } from "../stage/fields.js";

/** The playground as it stands, under its problem's name. @param {State} state @returns {Scene} */
export function sceneOnShow({ request, view, results: { catalog, lesson } }) {
  const { preset, formula, dataset, target } = request.problem;
  const title = [
    view.tab === "lessons" && lesson?.steps && lesson.id === view.lessons?.id && lesson.title,
    named(catalog.functions, preset)?.label,
    formula,
    catalog.datasets.find(({ id }) => id === dataset)?.label,
    target,
  ].find(Boolean);
  return { title: String(title ?? "").slice(0, 200), note: "", request, view };
}

/**
 * @param {State} state
 * @param {Scene} scene
 * @param {object} options
 * @param {string} options.heading
 * @param {string} options.action What its button says.
 * @param {(scene: Scene, dialog: HTMLDialogElement) => void} options.onDone
 * @param {string[]} [options.parts] Those that can be chosen.
 * @param {Child} [options.more]
 */
export function openSceneForm(state, scene, { heading, action, onDone, parts, more }) {
  const title = h("input", { type: "text", maxlength: 200, value: scene.title, autofocus: true });
  const note = h("textarea", { maxlength: 2000, rows: 2, placeholder: t("page_talk.note_help") }, scene.note);
  // The runs on show lend their names only to their own scene.
  const results = scene.request === state.request ? state.results : { catalog: state.results.catalog };
  const stage = { show: scene.show, slider: scene.slider };
  const fields = stageFields(
    { ...state, request: scene.request, results },
    scene,
    (next) => Object.assign(stage, next),
    parts,
  );
  /** @param {SubmitEvent} event */
  function onsubmit(event) {
    event.preventDefault();
    onDone({ ...scene, ...stage, title: title.value.trim(), note: note.value.trim() }, dialog);
  }
  const dialog = openDialog(
    heading,
    h(
      "form",
      { class: "scene-form", onsubmit },
      field(t("page_talk.title"), title),
      h("label", { class: "field" }, h("span", {}, t("page_talk.note")), note),
      fields,
      more,
      h("button", { class: "primary" }, action),
    ),
  );
  title.select();
}
