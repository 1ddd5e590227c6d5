// The dialog that saves charts as a picture, or their playback as an animation.

import { showActivity, untilIdle } from "../core/activity.js";
import { checkbox, field, select } from "../core/controls.js";
import { h, setText } from "../core/dom.js";
import { download } from "../core/files.js";
import { ApiError } from "../core/http.js";
import { t } from "../core/i18n.js";
import { openDialog } from "../core/popups.js";
import { lastStep } from "../core/selectors.js";
import { animate, framesOf } from "./animation.js";
import { pose, shownCharts } from "./charts.js";
import { createSheet, pixelsOf, rasterised, SIZES } from "./sheet.js";

/** Pixels in the file for each of the sheet's. A slide is then 2560, 1280 and 1920 wide, and paper has 300 an inch. */
const ZOOMS = { png: 3.2, gif: 1.6, mp4: 2.4 };
const NARROW = ["half", "column"];

/** @typedef {keyof typeof SIZES} SizeName */

/** The choice of charts and size. It opens on Explore's chart, or else on the landscape beside the curves. @param {App} app @param {() => void} onChange */
function createChoices({ store, actions }, onChange) {
  const charts = shownCharts();
  const explored = charts.findIndex((chart) => chart.explores);
  const chosen = { chart: Math.max(0, explored), beside: explored < 0 && charts[1] ? 1 : -1, size: "slide" };
  const named = charts.map(({ name }, at) => ({ name: String(at), label: name }));
  /** @param {"chart" | "beside" | "size"} name @param {(text: string) => unknown} read */
  const picker = (name, read) =>
    select({
      label: t(`page_pictures.${name}`),
      options: [],
      onChange(text) {
        Object.assign(chosen, { [name]: read(text) });
        show();
        onChange();
      },
    });
  const pickers = {
    chart: picker("chart", Number),
    beside: picker("beside", Number),
    size: picker("size", String),
  };
  const values = checkbox({
    label: t("page.contour_values"),
    onChange(on) {
      actions.patchView({ contours: on ? { values: true } : null });
      onChange();
    },
  });
  const picked = () => [charts[chosen.chart], charts[chosen.beside]].filter(Boolean);

  function show() {
    pickers.beside.element.disabled = NARROW.includes(chosen.size);
    if (chosen.beside === chosen.chart || pickers.beside.element.disabled) chosen.beside = -1;
    pickers.chart.setOptions(named);
    pickers.beside.setOptions([
      { name: "-1", label: t("page_pictures.nothing") },
      ...named.toSpliced(chosen.chart, 1),
    ]);
    pickers.size.setOptions(
      Object.keys(SIZES).map((name) => ({ name, label: t(`page_pictures.size_${name}`) })),
    );
    for (const name of /** @type {const} */ (["chart", "beside", "size"]))
      pickers[name].set(String(chosen[name]));
    const { view, results } = store.get();
    const hasLandscape = picked().some(({ element }) => element.closest("#landscape"));
    values.element.hidden = !hasLandscape || !results.surface?.grid || view.mode === "3d";
    values.set(view.contours?.values);
  }

  show();
  const fields = Object.entries(pickers).map(([name, { element }]) =>
    field(t(`page_pictures.${name}`), element),
  );
  return {
    controls: [...fields, values.element],
    picked,
    size: () => SIZES[/** @type {SizeName} */ (chosen.size)],
  };
}

/** @param {App} app */
function openPictures(app) {
  const { store, actions } = app;
  const leaving = new AbortController();
  const { signal } = leaving;
  const choices = createChoices(app, () => work(preview));
  const image = h("img", { alt: t("page_pictures.preview") });
  const [said, error] = [
    h("span", { class: "note", role: "status" }),
    h("p", { class: "error", role: "alert" }),
  ];
  const progress = h("progress", { max: 2, hidden: true, "aria-label": t("page_pictures.moving") });
  /** @type {import("./sheet.js").Sheet} */
  let sheet;
  let queue = Promise.resolve();
  let waiting = 0;

  /** One piece at a time, since all of it moves the same charts. @param {() => Promise<void>} task */
  function work(task) {
    waiting++;
    saving.disabled = true;
    queue = queue.then(async () => {
      setText(error, "");
      try {
        if (!signal.aborted) await task();
      } catch (failure) {
        if (failure instanceof ApiError) setText(error, failure.message);
        else if (!signal.aborted) reportError(failure);
      }
      saving.disabled = --waiting > 0;
    });
  }

  const still = async () => sheet.fileOf(await sheet.layers(store.get().view.cursor));

  async function preview() {
    await untilIdle();
    const elements = choices.picked().map(({ element }) => element);
    sheet = await createSheet(store, elements, choices.size(), signal);
    URL.revokeObjectURL(image.src);
    image.src = URL.createObjectURL(await still());
    moving.hidden = !lastStep(store.get()) || choices.picked().every((chart) => chart.explores);
    const seconds = framesOf(store.get()).reduce((sum, frame) => sum + frame.seconds, 0);
    setText(length, t("page_pictures.seconds", { seconds: Math.round(seconds) }));
    setText(pixels, t("page_pictures.pixels", pixelsOf(sheet, ZOOMS.png)));
  }

  /** @param {"gif" | "mp4"} format */
  async function film(format) {
    /** @param {number} share */
    function onProgress(share) {
      progress.value = share;
      setText(said, t(share < 1 ? "page_pictures.drawing" : "page_pictures.encoding"));
    }
    [choosing.disabled, progress.hidden] = [true, false];
    onProgress(0);
    try {
      return await animate(app, sheet, { format, zoom: ZOOMS[format], signal, onProgress });
    } finally {
      [choosing.disabled, progress.hidden, said.textContent] = [false, true, ""];
    }
  }

  async function png() {
    const canvas = await showActivity(rasterised(await still(), pixelsOf(sheet, ZOOMS.png)));
    return /** @type {Blob} */ (
      await new Promise((done) => canvas.toBlob((file) => done(/** @type {Blob} */ (file))))
    );
  }

  /** @param {string} format @param {string} label @param {() => Promise<Blob>} make */
  function button(format, label, make) {
    const name = () =>
      choices.picked().map((chart) =>
        chart.name
          .toLowerCase()
          .match(/\p{L}+/gu)
          ?.join("-"),
      );
    const save = async () => download(`descentlab-${name().join("-")}.${format}`, await make());
    return h("button", { type: "button", onclick: () => work(save) }, label);
  }

  const [pixels, length] = [h("span", { class: "note" }), h("span", { class: "note" })];
  /** @param {string} title @param {...Child} content */
  const group = (title, ...content) =>
    h("div", { class: "stack" }, h("h3", {}, title), h("div", { class: "row" }, ...content));
  const moving = group(
    t("page_pictures.moving"),
    button("gif", "GIF", () => film("gif")),
    button("mp4", t("page_pictures.mp4"), () => film("mp4")),
    length,
  );
  const choosing = h("fieldset", { class: "stack" }, ...choices.controls);
  const saving = h(
    "fieldset",
    { class: "stack" },
    group(t("page_pictures.still"), button("png", "PNG", png), button("svg", "SVG", still), pixels),
    moving,
  );
  const more = !store.get().view.drawer && h("p", { class: "note" }, t("page_pictures.more"));
  const dialog = openDialog(
    t("page_pictures.title"),
    h("div", { class: "sheet" }, image),
    h("div", { class: "stack" }, choosing, more, saving, progress, said, error),
  );
  dialog.id = "pictures";
  dialog.addEventListener("close", () => {
    leaving.abort();
    URL.revokeObjectURL(image.src);
    pose([]);
  });
  actions.setResults({ playing: false });
  work(preview);
}

/** @param {App} app */
export function mountPictures(app) {
  app.exportMenu.add({
    label: t("page_pictures.entry"),
    available: () => shownCharts().length > 0,
    run: () => openPictures(app),
  });
}
