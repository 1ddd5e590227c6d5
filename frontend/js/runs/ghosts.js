// A pinned run stays as a ghost while the settings change. The link holds its request, not its points.

import { h, replace, swatch } from "../core/dom.js";
import { ApiError, call } from "../core/http.js";
import { t } from "../core/i18n.js";
import { iconButton } from "../core/icons.js";
import { sameJson } from "../core/merge.js";
import { isHere, shownGhosts, shownRuns } from "../core/selectors.js";

/** @param {App} app @param {number} index */
export function pinRun({ store, actions }, index) {
  const state = store.get();
  const { request } = shownRuns(state)[index].answer;
  const others = (state.view.pinned ?? []).filter((pinned) => !sameJson(pinned, request));
  actions.patchView({ pinned: [...others, request].slice(-state.results.catalog.limits.max_runs) });
}

/** @param {App} app */
export function followGhosts({ store, actions }) {
  /** @type {Map<string, {answer: Promise<RunAnswer | null>, asking: AbortController}>} */
  let ghosts = new Map();

  /** @param {Json} request @param {State} state */
  function ask(request, state) {
    const asking = new AbortController();
    const live = shownRuns(state).find((run) => run.answer.request === request);
    if (live) return { answer: Promise.resolve(live.answer), asking };
    // A ghost from a link may need a dataset that this server lacks. The runs themselves report that.
    const answer = call("runs", request, { signal: asking.signal }).catch((error) =>
      error instanceof ApiError || asking.signal.aborted ? null : Promise.reject(error),
    );
    return { answer, asking };
  }

  store.watch(
    (state) => state.view.pinned,
    async (state) => {
      const pinned = (state.view.pinned ?? []).slice(0, state.results.catalog.limits.max_runs);
      const wanted = new Map(
        pinned.map((request) => [
          JSON.stringify(request),
          ghosts.get(JSON.stringify(request)) ?? ask(request, state),
        ]),
      );
      for (const [key, { asking }] of ghosts) if (!wanted.has(key)) asking.abort();
      ghosts = wanted;
      const answers = await Promise.all([...wanted.values()].map(({ answer }) => answer));
      if (ghosts === wanted) actions.setResults({ ghosts: answers.filter((answer) => answer !== null) });
    },
  );
}

/** @param {App} app */
export function ghostList({ store, actions }) {
  const list = h("ul", { class: "ghosts", "aria-label": t("page.pinned") });
  const shown = (/** @type {State} */ state) =>
    shownGhosts(state).flatMap((ghost) => [ghost, isHere(state, ghost)]);
  store.watch(shown, (state) => {
    const ghosts = shownGhosts(state);
    /** @param {ShownRun} ghost */
    function unpin(ghost) {
      const kept = ghosts.filter((other) => other !== ghost).map((other) => other.answer.request);
      actions.patchView({ pinned: kept.length ? kept : null });
    }
    const item = (/** @type {ShownRun} */ ghost) =>
      h(
        "li",
        {},
        swatch(ghost.colour),
        h("span", {}, ghost.label, !isHere(state, ghost) && h("i", {}, ` ${t("page.ghost_elsewhere")}`)),
        iconButton("close", t("page.unpin"), () => unpin(ghost)),
      );
    replace(list, ...ghosts.map(item));
    list.hidden = ghosts.length === 0;
  });
  return list;
}
