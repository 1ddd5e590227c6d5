// Goes through a talk's scenes on the stage.

import { h, setText } from "../core/dom.js";
import { t } from "../core/i18n.js";
import { iconButton } from "../core/icons.js";
import { mergePatch } from "../core/merge.js";
import { lastStep } from "../core/selectors.js";
import { recall, remember } from "../core/storage.js";
import { isFreeKey } from "../stage/clicker.js";
import { talkInHand } from "./shelf.js";

/** What a clicker's third button sends. */
const BLANKING_KEYS = ["b", "B", "."];

/** A frame or a phone may refuse, and the talk then fills the window. */
const fillScreen = () => document.documentElement.requestFullscreen?.().catch(() => {});

/** @param {App} app */
export function createPresenter({ store, actions, stage, clicker }) {
  const root = document.documentElement;
  const isSaved = Boolean(store.get().results.recorded);
  const isPresenting = () => Boolean(store.get().results.stage?.presenting);
  const scenes = () => talkInHand(store.get()).scenes;
  let index = 0;
  let isUnplayed = false;

  const previous = iconButton("back", t("page_talk.previous"), () => show(index - 1));
  const next = iconButton("forward", t("page_talk.next"), () => show(index + 1));
  const count = h("span", { role: "status" });
  const enter = iconButton("projector", t("page_talk.present"), () => present(index));
  const exit = iconButton("close", t("page_talk.leave"), leave);
  stage.tools.append(previous, count, next, enter, exit);

  /** @param {number} at @param {boolean} presenting */
  function setStage(at, presenting) {
    const { title, note, show, slider } = scenes()[at];
    index = at;
    actions.setResults({ stage: { title, note, show, slider, presenting }, playing: false });
    setText(count, `${at + 1} / ${scenes().length}`);
    [previous.disabled, next.disabled] = [at === 0, at === scenes().length - 1];
    for (const control of [previous, count, next]) control.hidden = scenes().length === 1;
    [enter.hidden, exit.hidden] = [presenting, !presenting];
    if (!isSaved) remember("scene", String(at), "sessionStorage");
  }

  /** @param {number} at @param {boolean} [presenting] */
  function show(at, presenting = isPresenting()) {
    const { request, view } = scenes()[at];
    actions.load({ request, view: view.data ? mergePatch(view, { data: { drawing: null } }) : view });
    isUnplayed = view.cursor === 0 && !view.lessons;
    setStage(at, presenting);
  }

  /** @param {number} at */
  function present(at) {
    if (!isSaved) history.pushState(null, "", location.href); // Back then returns to what was there.
    fillScreen();
    show(at, true);
  }

  function leave() {
    if (!isPresenting()) return;
    if (document.fullscreenElement) document.exitFullscreen();
    root.toggleAttribute("data-blank", false);
    if (isSaved) return setStage(index, false);
    remember("scene", "", "sessionStorage");
    actions.setResults({ stage: undefined });
  }

  clicker.add((by) => {
    const state = store.get();
    if (!isSaved && !isPresenting()) return false;
    const plays = by > 0 && isUnplayed && state.view.cursor === 0 && lastStep(state) > 0;
    isUnplayed = false;
    if (plays) actions.setResults({ playing: true });
    else if (scenes()[index + by]) show(index + by);
    else return false;
    return true;
  });
  addEventListener(
    "keydown",
    (event) => {
      if (!isPresenting() || !isFreeKey(event)) return;
      if (root.hasAttribute("data-blank") || BLANKING_KEYS.includes(event.key))
        root.toggleAttribute("data-blank");
      else if (event.key === "Escape") leave();
      else if (event.key === "F5") fillScreen();
      else return;
      event.preventDefault();
    },
    true,
  );
  document.addEventListener("fullscreenchange", () => document.fullscreenElement || leave());
  if (!isSaved) addEventListener("hashchange", leave);

  // After a reload, the address has the picture as it was left.
  const resumed = Number.parseInt(recall("scene", "sessionStorage") ?? "", 10);
  const [arrival] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
  if (isSaved) show(0);
  else if (arrival?.type === "reload" && scenes()[resumed]) setStage(resumed, true);
  return { present };
}

/** @typedef {ReturnType<typeof createPresenter>} Presenter */
