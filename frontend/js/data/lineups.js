// One click compares the three variants, or the schedules, on the table in hand. The server sets the runs up.

import { createChannel } from "../core/channel.js";
import { h } from "../core/dom.js";
import { t } from "../core/i18n.js";
import { toast } from "../core/popups.js";

/** @param {App} app */
export function createLineups({ store, actions }) {
  const channel = createChannel("lineups", {
    // The constant rate comes first, and its tangle would hide the other schedules' paths.
    onAnswer: (lineup, { compare }) =>
      actions.lineUp(lineup, compare === "schedules" ? lineup.methods.length - 1 : undefined),
    onError: (error) => toast(error.message),
  });
  // An answer mustn't undo what was changed while it was on its way.
  store.watch((state) => state.request, channel.cancel);

  const buttons = ["variants", "schedules"].map((compare) => {
    function onclick() {
      const { problem, start, seed } = store.get().request;
      channel.send({ problem, start, seed, compare });
    }
    const title = t(`page_data.compare_${compare}_help`);
    return h("button", { type: "button", title, onclick }, t(`page_data.compare_${compare}`));
  });
  const label = t("page_data.compare");
  return h(
    "div",
    { class: "field", role: "group", "aria-label": label },
    h("span", { class: "caption" }, label),
    h("div", { class: "sources" }, ...buttons),
  );
}
