// The talks that this browser keeps, in `results.talks`. The first is the one in hand.

import { t } from "../core/i18n.js";
import { sameJson } from "../core/merge.js";
import { toast } from "../core/popups.js";
import { recall, remember } from "../core/storage.js";
import { emptyTalk } from "./format.js";

const KEY = "talks";

/** @param {State} state @returns {Talk} */
export function talkInHand({ results }) {
  return results.recorded ?? results.talks?.[0] ?? emptyTalk();
}

/** @param {App} app */
export function createShelf({ store, actions }) {
  const read = () => actions.setResults({ talks: JSON.parse(recall(KEY) ?? "[]") });
  /** @returns {Talk[]} */
  const all = () => store.get().results.talks;

  /** @param {Talk[]} talks */
  function keep(talks) {
    const text = JSON.stringify(talks);
    remember(KEY, text);
    if (recall(KEY) !== text) toast(t("page_talk.not_kept"));
    actions.setResults({ talks });
  }

  read();
  addEventListener("storage", ({ key }) => key?.endsWith(KEY) && read()); // Another tab's change.
  return {
    all,
    /** @param {Partial<Talk>} fields */
    change: (fields) => keep([{ ...talkInHand(store.get()), ...fields }, ...all().slice(1)]),
    /** The others stay on the shelf, unless they are empty. @param {Talk} talk */
    takeUp: (talk) =>
      keep([talk, ...all().filter((other) => other.scenes.length > 0 && !sameJson(other, talk))]),
    discard: () => keep(all().slice(1)),
  };
}

/** @typedef {ReturnType<typeof createShelf>} Shelf */
