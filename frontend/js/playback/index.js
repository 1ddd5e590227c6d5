// Playback moves one cursor through every panel.

import { numberBox, select } from "../core/controls.js";
import { byId, h, replace, setText } from "../core/dom.js";
import { formatCount } from "../core/format.js";
import { t } from "../core/i18n.js";
import { icon, iconButton } from "../core/icons.js";
import { SPEEDS, stepsPerSecond } from "../core/pace.js";
import { lastStep } from "../core/selectors.js";
import { followCursor } from "./between.js";

const REDUCED_MOTION_MILLISECONDS = 500;
const reducedMotion = matchMedia("(prefers-reduced-motion: reduce)");

/** A saved page stops only at the steps that it holds. @param {State} state @param {number} step @param {boolean} [onwards] */
function nearestHeld({ results }, step, onwards = false) {
  const held = results.heldSteps;
  return (onwards ? held?.find((each) => each >= step) : held?.findLast((each) => each <= step)) ?? step;
}

/** @param {App} app */
function followPlaying({ store, actions }) {
  let frame = 0;

  /** @param {number} position In steps, with its fraction. @param {number} since */
  function schedule(position, since) {
    frame = requestAnimationFrame((now) => {
      if (reducedMotion.matches && now - since < REDUCED_MOTION_MILLISECONDS)
        return schedule(position, since);
      const state = store.get();
      const cursor = state.view.cursor ?? 0;
      const from = nearestHeld(state, Math.floor(position)) === cursor ? position : cursor; // Someone else may have moved it.
      const seconds = Math.min(Math.max(now - since, 0), REDUCED_MOTION_MILLISECONDS) / 1000;
      const to = from + seconds * stepsPerSecond(state.view.playback?.speed, from);
      const ended = to >= lastStep(state);
      actions.setCursor(ended ? null : nearestHeld(state, Math.floor(to)));
      if (ended) actions.setResults({ playing: false });
      else schedule(to, now);
    });
  }

  store.watch(
    (state) => Boolean(state.results.playing),
    ({ results, view }) => {
      cancelAnimationFrame(frame);
      if (results.playing) schedule(view.cursor ?? 0, performance.now());
    },
  );
}

/** Whether a key belongs to the control that has the focus. @param {KeyboardEvent} event */
function isTaken(event) {
  const owners = `input, select, textarea, dialog, [role="menu"], [contenteditable]${event.key === " " ? ", button, summary, a" : ""}`;
  const modified = event.altKey || event.ctrlKey || event.metaKey;
  const target = /** @type {Element} */ (event.target);
  const scrubbing = event.key === " " && target.matches('input[type="range"], .handle');
  return event.defaultPrevented || modified || (target.closest(owners) !== null && !scrubbing);
}

/** @param {App} app */
export function mountPlayback(app) {
  const { store, actions } = app;
  const position = () => Math.min(store.get().view.cursor ?? Number.POSITIVE_INFINITY, lastStep(store.get()));

  /** @param {number | null} step */
  function seek(step) {
    actions.setResults({ playing: false });
    actions.setCursor(
      step === null || step >= lastStep(store.get()) ? null : nearestHeld(store.get(), Math.max(0, step)),
    );
  }

  function togglePlaying() {
    const playing = !store.get().results.playing;
    if (playing && position() === lastStep(store.get())) actions.setCursor(0);
    actions.setResults({ playing });
  }

  const back = () => seek(position() - 1);
  // From the whole run, the next step is the first.
  const forward = () =>
    seek(store.get().view.cursor === undefined ? 0 : nearestHeld(store.get(), position() + 1, true));
  const play = iconButton("play", t("page.play"), togglePlaying);
  const scrubber = h("input", {
    type: "range",
    min: 0,
    "aria-label": t("page.step"),
    oninput: () => seek(scrubber.valueAsNumber),
  });
  const box = numberBox({ label: t("page.step"), integer: true, onChange: seek });
  const total = h("span", { class: "total" });
  const speeds = SPEEDS.map((speed) => ({ name: String(speed), label: t("page.steps_a_second", { speed }) }));
  const speed = select({
    label: t("page.speed"),
    options: [{ name: "", label: t("page.speed_auto") }, ...speeds],
    onChange: (name) => actions.patchView({ playback: { speed: Number(name) || null } }),
  });
  speed.element.className = "quiet small";
  play.id = "play";

  const buttons = [
    iconButton("first", t("page.to_start"), () => seek(0)),
    iconButton("back", t("page.step_back"), back),
    play,
    iconButton("forward", t("page.step_forward"), forward),
    iconButton("last", t("page.to_end"), () => seek(null)),
  ];
  const panel = byId("playback");
  panel.ariaLabel = t("page.playback");
  panel.append(
    h("span", { class: "transport" }, ...buttons),
    h("span", { class: "track" }, scrubber),
    box.element,
    total,
    speed.element,
  );

  store.watch(
    (state) => [state.view.cursor, lastStep(state), state.view.playback],
    (state) => {
      scrubber.max = String(lastStep(state));
      scrubber.valueAsNumber = position();
      box.set(position());
      setText(total, t("page.of_steps", { steps: formatCount(lastStep(state)) }));
      speed.set(String(SPEEDS.find((offered) => offered === state.view.playback?.speed) ?? ""));
    },
  );
  store.watch(
    (state) => Boolean(state.results.playing),
    ({ results: { playing } }) => {
      replace(play, icon(playing ? "pause" : "play"));
      play.title = t(playing ? "page.pause" : "page.play");
      play.ariaLabel = play.title;
    },
  );
  store.watch(
    (state) => [state.results.heldSteps, state.view.cursor],
    (state) => state.view.cursor && actions.setCursor(nearestHeld(state, state.view.cursor)),
  );
  followPlaying(app);
  if (!store.get().results.recorded) followCursor(app);
  addEventListener("keydown", (event) => {
    const act = { " ": togglePlaying, ArrowLeft: back, ArrowRight: forward }[event.key];
    if (!act || isTaken(event)) return;
    event.preventDefault();
    act();
  });
}
