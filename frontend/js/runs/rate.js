// A run's learning rate: a logarithmic slider with the stability limit marked on it.

import { slider } from "../core/controls.js";
import { h, math } from "../core/dom.js";
import { formatNumber } from "../core/format.js";
import { t } from "../core/i18n.js";

const DECADES = 4;
/** The slider reaches at least this many times beyond the rate and the limit. */
const HEADROOM = 2;

/** Whole decades around a rate, and around the limit unless that is far away. @param {number} rate @param {number | null} limit */
function endsAround(rate, limit) {
  const nearLimit = limit && Math.abs(Math.log10(limit / rate)) < 2 * DECADES ? limit : 5 * rate;
  const top = Math.ceil(Math.log10(HEADROOM * Math.max(rate, nearLimit)));
  const bottom = Math.min(top - DECADES, Math.floor(Math.log10(Math.min(rate, nearLimit) / HEADROOM)));
  return [10 ** Math.max(bottom, -307), 10 ** Math.min(top, 308)];
}

/** @param {(rate: number | null) => void} onChange Null asks the server to choose. */
export function createRate(onChange) {
  const control = slider({
    label: t("page.learning_rate"),
    name: "learning_rate",
    min: 1e-4,
    max: 1,
    log: true,
    onChange,
  });
  const mark = h("span", { class: "limit", hidden: true });
  /** @type {number | undefined} */
  let used;
  let subject = "";
  const toggle = () => onChange(auto.ariaPressed === "true" && used ? used : null);
  const auto = h(
    "button",
    { type: "button", class: "quiet auto", title: t("page.auto_help"), onclick: toggle },
    t("page.auto"),
  );
  control.track.prepend(mark);

  return {
    element: h(
      "div",
      { class: "rate" },
      h("span", { title: t("page.learning_rate") }, math("<mi>η</mi>")),
      control.element,
      auto,
    ),
    /** @param {unknown} chosen @param {RunAnswer | undefined} answer @param {DrawnAnswer | undefined} drawn */
    set(chosen, answer, drawn) {
      const asked = typeof chosen === "number" ? chosen : null;
      used = drawn?.request.method.learning_rate;
      const rate = asked && asked > 0 ? asked : used;
      const limit = answer?.diagnosis.stability_limit ?? null;
      // The ends stay put for as long as they can: a scale that slid under the thumb would be unusable.
      const now = JSON.stringify([answer?.request.method.optimizer.name, answer?.request.problem]);
      const sliding = control.track.matches(":active");
      if (rate && !sliding && (now !== subject || Math.abs(control.share(rate) - 0.5) > 0.501)) {
        const [low, high] = endsAround(rate, limit);
        control.setEnds(low, high);
        subject = now;
      }
      control.set(asked, used);
      auto.ariaPressed = String(asked === null);
      const place = limit ? control.share(limit) : 1;
      mark.hidden = place >= 1;
      mark.style.setProperty("--at", String(Math.max(0, place)));
      control.track.title = limit ? t("page.stability_limit", { limit: formatNumber(limit, 3) }) : "";
    },
  };
}
