// A scene's slider. The server says where it stops, and where in the request its value goes.

import { createChannel } from "../core/channel.js";
import { h, math, setText } from "../core/dom.js";
import { formatName, formatNumber } from "../core/format.js";
import { nameOf, t } from "../core/i18n.js";
import { shownRuns } from "../core/selectors.js";

/** @typedef {(string | number)[]} Place */

/** @param {any} request @param {Place} place */
export function valueAt(request, place) {
  return place.reduce((owner, key) => owner?.[key], request);
}

/** @param {any} owner @param {Place} place @param {number} value @returns {any} */
function withValue(owner, [key, ...rest], value) {
  const inner = rest.length ? withValue(owner[key], rest, value) : value;
  return Array.isArray(owner) ? owner.with(Number(key), inner) : { ...owner, [key]: inner };
}

/** With its symbol, where an optimizer has two of one name, as Adam's decays. @param {State} state @param {string} name */
function settingName({ results: { catalog } }, name) {
  const label = nameOf("page.parameter", name);
  const namesakes = catalog.optimizers
    .map(({ parameters }) => parameters.filter((each) => nameOf("page.parameter", each.name) === label))
    .filter((alike) => alike.length > 1);
  const symbol = namesakes.flat().find((each) => each.name === name)?.symbol;
  return symbol ? `${label} ${math(symbol).textContent}` : label;
}

/** @param {State} state @param {{vary: string, run?: number | null}} slider */
export function sliderName(state, { vary, run }) {
  const name = vary.split(".").pop() ?? "";
  const setting = vary.includes("constants.") ? formatName(name) : settingName(state, name);
  const owner = shownRuns(state).length > 1 && shownRuns(state)[run ?? -1]?.label.split(" · η")[0];
  return [owner, vary === "learning_rate" ? t("page.learning_rate") : setting].filter(Boolean).join(": ");
}

/** @param {Store} store @param {Actions} actions */
export function createSlider(store, actions) {
  const [name, value, fault] = [h("span"), h("output"), h("span", { class: "error", role: "alert" })];
  const range = h("input", {
    type: "range",
    min: 0,
    oninput: () => move(store.get().request, range.valueAsNumber),
  });
  const control = h("label", {}, name, h("span", { class: "track" }, range), value);

  /** @param {Json} request @param {number} stop */
  function move(request, stop) {
    /** @type {Api["FilledSlider"]} */
    const { places, values } = store.get().results.slider;
    actions.load({
      request: places.reduce((changed, place) => withValue(changed, place, values[stop]), request),
    });
  }

  const channel = createChannel("sliders", {
    onAnswer({ request, sliders: [slider] }) {
      actions.setResults({ slider });
      move(request, slider.at);
    },
    onError: (error) => setText(fault, error.message),
  });
  store.watch(
    (state) => state.results.stage,
    ({ request, results: { stage, slider } }) => {
      channel.cancel();
      setText(fault, "");
      if (slider) actions.setResults({ slider: undefined });
      if (stage?.slider) channel.send({ request, slider: stage.slider });
    },
  );
  store.watch(
    (state) => state.results.slider && [state.results.slider, state.request, shownRuns(state)],
    (state) => {
      /** @type {Api["FilledSlider"] | undefined} */
      const slider = state.results.slider;
      const present = slider && valueAt(state.request, slider.places[0]);
      control.hidden = !slider?.places.every((place) => typeof valueAt(state.request, place) === "number");
      if (!slider || control.hidden) return;
      range.max = String(slider.values.length - 1);
      range.valueAsNumber = slider.values.findLastIndex((each) => each <= present);
      range.ariaValueText = formatNumber(present, 6);
      range.ariaLabel = sliderName(state, slider);
      control.style.setProperty("--colour", shownRuns(state)[slider.run ?? -1]?.colour ?? null);
      setText(name, range.ariaLabel);
      setText(value, range.ariaValueText);
    },
  );
  return h("section", { id: "stage-slider" }, control, fault);
}
