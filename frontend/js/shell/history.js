// The address always holds the state. A change of request is a step that Back undoes; a change of view is not.

import { t } from "../core/i18n.js";
import { decodeLink, encodeLink, LinkError } from "../core/link.js";
import { withFormulasAsMade } from "../core/link-formulas.js";
import { sameJson } from "../core/merge.js";
import { showNotice } from "./notices.js";

/** Changes closer together than this are one step. */
const SETTLE_MILLISECONDS = 250;

/** The state that the address holds, or the opening one. @param {Api["Catalog"]} catalog */
export async function stateInLink(catalog) {
  const opening = { request: catalog.playground, view: {} };
  try {
    showNotice("link", null);
    const linked = await decodeLink(location.hash);
    if (!linked) return opening;
    const state = await withFormulasAsMade(linked);
    if (state !== linked) showNotice("link", t("page.link_respelt"), { closable: true });
    return state;
  } catch (error) {
    if (!(error instanceof LinkError)) throw error;
    showNotice("link", t(error.message), { closable: true });
    return opening;
  }
}

/** Which spell of typing made this request, if one did. A spell is one step. @param {{request: Json, results?: Results}} state */
function spellOf({ request, results }) {
  return results?.typing?.request === request ? results.typing.spell : undefined;
}

/** @param {App} app */
export function followHistory({ store, actions, embedded }) {
  /** @type {{request: Json, view: View, results?: Results}} What the address holds. */
  let saved = store.get();
  let timer = 0;

  async function save() {
    const state = store.get();
    const before = saved;
    if (state.request === before.request && state.view === before.view) return;
    saved = state;
    const fragment = await encodeLink(state);
    if (saved !== state) return;
    // Neither an embedded figure nor a talk may fill the history.
    const typingOn = spellOf(state) !== undefined && spellOf(state) === spellOf(before);
    if (embedded || state.results.stage || typingOn || sameJson(state.request, before.request))
      history.replaceState(null, "", fragment);
    else history.pushState(null, "", fragment);
  }

  store.watch(
    ({ request, view, results }) => [request, view, results.dragging, results.playing],
    ({ results }) => {
      clearTimeout(timer);
      if (!results.dragging && !results.playing) timer = setTimeout(save, SETTLE_MILLISECONDS);
    },
  );

  addEventListener("hashchange", async () => {
    clearTimeout(timer);
    const { hash } = location;
    if (hash.startsWith("#talk")) return;
    const linked = await stateInLink(store.get().results.catalog);
    if (hash !== location.hash) return;
    saved = linked;
    actions.setResults({ playing: false });
    actions.load(linked);
  });
}
