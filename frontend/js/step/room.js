// Finds room for the working: from the charts first, and then by smaller type.

import { byId } from "../core/dom.js";
import { t } from "../core/i18n.js";
import { iconButton } from "../core/icons.js";
import { hasData } from "../core/selectors.js";

/** A panel that needs more of the column than this leaves too little for two charts. */
const SHARE_BESIDE_TWO_CHARTS = 0.55;
const ZOOMS = [1, 0.95, 0.9, 0.85, 0.8];

/** @param {State} state */
function isLarge({ view }) {
  return view.step?.large === true;
}

/** @param {Element} box */
function scrolls({ scrollWidth, clientWidth, scrollHeight, clientHeight }) {
  return scrollWidth > clientWidth || scrollHeight > clientHeight;
}

/**
 * Within one run the panel only grows and the type only shrinks, so that playback doesn't shake the column.
 * @param {App} app
 */
export function makeRoom({ store, slots: { step: panel } }) {
  const column = /** @type {HTMLElement} */ (panel.parentElement);
  const workings = [...panel.querySelectorAll(".step-working, .step-search")];
  let [subject, tallest, size] = ["", 0, 0];

  /** @param {Element} working */
  function resize(working) {
    const content = /** @type {HTMLElement} */ (working.firstElementChild);
    content.style.zoom = String(ZOOMS[size]);
    const bottom = content.getBoundingClientRect().bottom + working.scrollTop + panel.scrollTop;
    tallest = Math.max(tallest, Math.ceil(bottom - panel.getBoundingClientRect().top));
    panel.style.setProperty("--working", `${tallest}px`);
    column.toggleAttribute("data-long-step", tallest > SHARE_BESIDE_TWO_CHARTS * column.clientHeight);
  }

  function fit() {
    const state = store.get();
    const { lines, parameters = [] } = state.results.step?.answer ?? {};
    const working = workings.find((each) => each.checkVisibility());
    if (!lines || !working) return;
    const screen = [
      workings.indexOf(working),
      state.prefs.projector,
      isLarge(state),
      hasData(state),
      panel.offsetWidth,
      column.offsetHeight,
    ];
    const now = String([lines.map((line) => line.name), parameters.length, screen]);
    if (now !== subject) [subject, tallest, size] = [now, 0, 0];
    resize(working);
    while ([working, panel].some(scrolls) && size < ZOOMS.length - 1) {
      [tallest, size] = [0, size + 1];
      resize(working);
    }
  }

  store.watchText(
    (state) => [
      state.results.step,
      state.prefs.projector,
      state.view.step,
      state.results.check,
      state.results.lead,
    ],
    fit,
  );
  // A frame later, since resizing the charts from within an observer is reported as a loop.
  new ResizeObserver(() => requestAnimationFrame(fit)).observe(panel);
}

/** @param {App} app */
export function enlargeButton({ store, actions }) {
  const button = iconButton("fit", t("page_step.enlarge"), () =>
    actions.patchView({ step: { large: !isLarge(store.get()) || null } }),
  );
  button.classList.add("enlarge");
  store.watch(isLarge, (state) => {
    button.ariaPressed = String(isLarge(state));
    byId("playground").toggleAttribute("data-large-step", isLarge(state));
  });
  return button;
}
