// Language, theme and projector mode: from the address, else as last chosen, else the browser's own.

import { behindBar } from "../core/activity.js";
import { recall, remember } from "../core/storage.js";
import { applyTheme } from "../core/theme.js";

const prefersDark = matchMedia("(prefers-color-scheme: dark)");

/** @template {string} T @param {string} key @param {T[]} allowed @returns {T | undefined} */
function chosen(key, allowed) {
  const value = new URLSearchParams(location.search).get(key) ?? recall(key);
  return allowed.find((option) => option === value);
}

function chosenTheme() {
  return chosen("theme", ["light", "dark"]) ?? (prefersDark.matches ? "dark" : "light");
}

/** @param {boolean} hasLanguage A saved page has its own. @returns {State["prefs"]} */
export function loadPrefs(hasLanguage) {
  if (!hasLanguage)
    document.documentElement.lang =
      chosen("lang", ["en", "ko"]) ?? (/^ko\b/.test(navigator.language) ? "ko" : "en");
  const prefs = { theme: chosenTheme(), projector: chosen("projector", ["true"]) !== undefined };
  applyTheme(prefs);
  return prefs;
}

/** @param {Actions} actions @param {State["prefs"]} prefs */
function show(actions, prefs) {
  applyTheme(prefs); // First, so that watchers read the new colours.
  actions.setPrefs(prefs);
}

/** @param {App} app */
export function keepPrefs({ store, actions }) {
  prefersDark.addEventListener("change", () => show(actions, { ...store.get().prefs, theme: chosenTheme() }));
}

/** @template {keyof State["prefs"]} K @param {App} app @param {K} key @param {State["prefs"][K]} value */
export function choosePref({ store, actions }, key, value) {
  remember(key, String(value));
  // The page and its figures then change in the same frame.
  behindBar(() => show(actions, { ...store.get().prefs, [key]: value }));
}
