// The "data and fit" panel.

import { segmented } from "../core/controls.js";
import { h, replace } from "../core/dom.js";
import { t } from "../core/i18n.js";
import { iconButton } from "../core/icons.js";
import { createLiveFigure } from "../core/live.js";
import { createFigure } from "../core/plot.js";
import { hasData, selectedRun, shownRuns, showsMinima } from "../core/selectors.js";
import { derived } from "../core/store.js";
import { confusionTables } from "./classes.js";
import { dataFigure, fitsFigure, scatterFigure, sketchFigure } from "./figures.js";
import { followPicture, isDrawn, withPreview } from "./picture.js";
import { coefficientTable, equationLine, keyLine, scoreText, termsOf } from "./readings.js";
import { createSketchPad, sketchOf } from "./sketch.js";

const VIEWS = ["fit", "residuals", "confusion", "coefficients"];

/** @type {(state: State) => Json | undefined} */
const shownPicture = derived(
  (state) => [state.results.picture, state.results.preview, showsMinima(state)],
  (state) => {
    const { picture: full, preview } = state.results;
    const picture = full && preview ? withPreview(full, preview.runs) : full;
    return showsMinima(state) ? picture : picture && { ...picture, exact: null };
  },
);

/** The picture, unless the runs have moved on to where it can't be drawn with them. @param {State} state @returns {Json | undefined} */
function usablePicture(state) {
  const [picture, { error }] = [shownPicture(state), state.results];
  const fits =
    hasData(state) &&
    picture?.fits.length === shownRuns(state).length &&
    isDrawn(picture.fits[castOf(state).selected]);
  return fits && !(error && sketchOf(state)) ? picture : undefined;
}

/** Those that apply to the selected run. @param {State} state @returns {string[]} */
function offeredViews(state) {
  const fit = selectedRun(state)?.answer.fit;
  const classes = fit?.confusion?.length ?? 0;
  /** @type {Json} */
  const applies = {
    fit: state.results.picture?.kind !== "confusion",
    // A classifier has its confusions in their place, unless a link or a lesson asks for them.
    residuals: !classes || (classes === 2 && state.view.data?.show === "residuals"),
    confusion: fit?.confusion || state.results.picture?.kind === "confusion",
    coefficients: termsOf(fit ?? {}).size > 0,
  };
  return VIEWS.filter((name) => applies[name]);
}

/** @param {State} state @returns {string} */
function shownView(state) {
  const [offered, { show }] = [offeredViews(state), state.view.data ?? {}];
  return offered.includes(show) ? show : offered[0];
}

/** @param {State} state */
function showsTable(state) {
  return ["confusion", "coefficients"].includes(shownView(state));
}

/** @param {State} state */
function castOf(state) {
  return { runs: shownRuns(state), selected: selectedRun(state)?.index ?? 0 };
}

/** @param {App} app */
function createHeader({ store, actions, slots }) {
  const views = segmented({
    label: t("page_data.fit_view"),
    options: VIEWS.map((name) => ({ name, label: t(`page_data.show_${name}`) })),
    onChange: (name) => actions.patchView({ data: { show: name === "fit" ? null : name } }),
  });
  const enlarge = iconButton("fit", t("page_data.enlarge"), () =>
    actions.patchView({ data: { large: !store.get().view.data?.large || null } }),
  );
  enlarge.classList.add("enlarge");
  const trail = iconButton("trail", t("page_data.trail"), () =>
    actions.patchView({ data: { trail: !store.get().view.data?.trail || null } }),
  );
  store.watch(
    (state) => [shownView(state), state.results.picture?.kind, state.view.data?.trail],
    (state) => {
      trail.disabled = shownView(state) !== "fit" || state.results.picture?.kind === "residuals";
      trail.ariaPressed = String(Boolean(state.view.data?.trail));
    },
  );
  store.watch(
    (state) => [
      shownView(state),
      offeredViews(state).join(),
      state.view.data?.large,
      Boolean(sketchOf(state)),
    ],
    (state) => {
      const large = Boolean(state.view.data?.large);
      views.set(shownView(state), (name) => offeredViews(state).includes(name));
      enlarge.ariaPressed = String(large);
      slots.fit.toggleAttribute("data-large", large);
      slots.fit.toggleAttribute("data-drawing", Boolean(sketchOf(state)));
    },
  );
  return h("header", {}, h("h2", {}, t("page_data.fit_title")), views.element, trail, enlarge);
}

/** @param {App} app */
function createStage(app) {
  const { store } = app;
  const [under, over] = [h("div", { class: "under" }), h("div", { class: "over" })];
  const ground = createFigure(under, { lazy: true, onDrawn: () => sketchPad.render() });
  const fits = createLiveFigure(over);
  const sketchPad = createSketchPad(app, ground.geometry);
  const stage = h("div", { class: "figure" }, under, over, sketchPad.pad);

  /** @param {State} state */
  const drawing = (state) => (shownView(state) === "fit" ? sketchOf(state) : undefined);
  store.watch(
    (state) => {
      const picture = usablePicture(state);
      if (drawing(state)) return [drawing(state)?.kind];
      return picture?.kind === "residuals" ? [picture, state.view.selected] : [picture?.subject];
    },
    (state) => {
      const [picture, sketch] = [usablePicture(state), drawing(state)];
      if (sketch) ground.draw((theme) => sketchFigure(sketch, theme));
      else if (picture?.kind === "residuals") {
        const cast = castOf(state);
        ground.draw((theme) => scatterFigure(picture, cast, theme));
      } else if (picture?.x) ground.draw((theme) => dataFigure(picture, theme));
    },
  );
  store.watch(
    (state) => [
      usablePicture(state),
      state.view.selected,
      state.prefs.theme,
      shownView(state),
      state.results.pictureError,
    ],
    (state) => {
      const [picture, cast] = [usablePicture(state), castOf(state)];
      stage.hidden = showsTable(state);
      under.hidden = Boolean(state.results.pictureError) && !drawing(state);
      over.hidden = !picture?.x;
      if (picture && !over.hidden) fits.draw((theme) => fitsFigure(picture, cast, theme));
    },
  );
  return [sketchPad.tools, stage];
}

/** @param {App} app */
export function mountFitPanel(app) {
  const { store, slots } = app;
  followPicture(app);
  const table = h("div", { class: "preview coefficients", tabindex: 0, role: "group" });
  table.ariaLabel = t("page_data.show_coefficients");
  const confusion = h("div", { class: "confusion", tabindex: 0, role: "group" });
  confusion.ariaLabel = t("page_data.show_confusion");
  const key = h("p", { class: "note keys" });
  const equation = h("div", { class: "row", id: "fit-equation" });
  slots.fit.append(createHeader(app), ...createStage(app), table, confusion, key, equation);

  store.watchText(
    (state) => [usablePicture(state), selectedRun(state), shownView(state), state.results.pictureError],
    (state) => {
      const [picture, run] = [usablePicture(state), selectedRun(state)];
      table.hidden = shownView(state) !== "coefficients";
      confusion.hidden = shownView(state) !== "confusion";
      if (!picture || !run) {
        replace(key, state.results.pictureError?.message);
        return replace(equation);
      }
      const ended = (state.view.cursor ?? run.answer.steps) >= run.answer.steps;
      const scores = scoreText(run.answer.fit ?? {}, picture.fits[run.index], ended);
      replace(equation, ...equationLine(run, picture.fits[run.index]));
      slots.fit.style.setProperty("--colour", run.colour);
      if (!confusion.hidden) {
        const counted = ended ? run.answer.fit : picture.fits[run.index];
        const isCurrent = counted?.confusion?.length === picture.classes?.length;
        if (picture.classes && isCurrent) replace(confusion, ...confusionTables(counted, picture.classes));
        return replace(key, t("page_data.confusion_key"), ...(ended ? [] : picture.notes), scores);
      }
      if (table.hidden) return replace(key, ...keyLine(picture), scores);
      replace(key, t("page_data.original_units"), scores);
      replace(table, coefficientTable(picture, shownRuns(state)));
    },
  );
}
