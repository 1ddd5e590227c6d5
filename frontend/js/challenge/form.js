// The dialog in which a lecturer makes a challenge of the selected run.

import { createChannel } from "../core/channel.js";
import { checkbox, field, numberBox, select } from "../core/controls.js";
import { h, replace, setText } from "../core/dom.js";
import { formatSentence } from "../core/format.js";
import { call } from "../core/http.js";
import { t } from "../core/i18n.js";
import { encodeLink } from "../core/link.js";
import { mergePatch } from "../core/merge.js";
import { openDialog } from "../core/popups.js";
import { selectedRun } from "../core/selectors.js";
import { linkSection } from "../sharing/dialog.js";

/** How the pictures look goes to the students. What else the lecturer has open doesn't. */
const KEPT_VIEW = ["window", "axes", "mode", "camera", "arrows", "minima", "contours", "curves"];

/** @param {State} state */
export function openChallengeForm(state) {
  const run = selectedRun(state);
  if (!run) return;
  /** @type {Json} What the lecturer has chosen. The server fills in the rest. */
  let chosen = { request: run.answer.request };
  const room = call("classroom").catch(() => undefined);

  /** @param {Json} patch */
  function change(patch) {
    chosen = mergePatch(chosen, patch);
    outcome.inert = true;
    channel.forget();
    channel.send(chosen);
  }

  const goal = select({
    label: t("page_challenge.goal"),
    options: ["minimum", "loss"].map((name) => ({ name, label: t(`page_challenge.goal_${name}`) })),
    onChange: (name) => change({ goal: name, target_loss: null }),
  });
  const steps = numberBox({
    label: t("page_challenge.steps"),
    integer: true,
    onChange: (value) => change({ steps: value }),
  });
  const loss = numberBox({
    label: t("page_challenge.loss"),
    onChange: (value) => change({ target_loss: value }),
  });
  const lossRow = field(t("page_challenge.loss"), loss.element);
  const boxes = h("div", { class: "boxes", role: "group", "aria-label": t("page_challenge.allow") });
  const [outcome, error] = [
    h("div", { class: "stack", role: "status" }),
    h("p", { class: "error", role: "alert" }),
  ];

  /** @param {Api["Control"]} control @param {string[]} allow */
  function box({ name, label }, allow) {
    const control = checkbox({
      label,
      onChange(on) {
        const others = (chosen.allow ?? allow).filter((/** @type {string} */ each) => each !== name);
        change({ allow: on ? [...others, name] : others });
      },
    });
    control.set(allow.includes(name));
    return control.element;
  }

  /** @param {Api["ChallengeAnswer"]} answer @param {Json} body */
  async function onAnswer({ challenge, task, controls, notes }, body) {
    const filled = mergePatch({}, challenge);
    const view = {
      ...Object.fromEntries(KEPT_VIEW.map((name) => [name, state.view[name]])),
      challenge: filled,
    };
    const [fragment, classroom] = await Promise.all([encodeLink({ request: filled.request, view }), room]);
    if (body !== chosen) return;
    if (!boxes.firstChild) replace(boxes, ...controls.map((control) => box(control, filled.allow)));
    steps.set(chosen.steps, filled.steps);
    loss.set(chosen.target_loss, filled.target_loss);
    lossRow.hidden = filled.goal !== "loss";
    setText(error, "");
    replace(
      outcome,
      h("p", { class: "task" }, formatSentence(task)),
      ...notes.map((note) => h("p", {}, formatSentence(note))),
      linkSection(state, fragment, classroom),
      h("a", { href: fragment, target: "_blank" }, t("page_challenge.try")),
    );
    outcome.inert = false;
  }

  const channel = createChannel("challenges", {
    onAnswer,
    onError(refusal) {
      replace(outcome);
      setText(error, chosen.allow?.length === 0 ? t("page_challenge.allow_one") : refusal.message);
    },
  });
  lossRow.hidden = true;
  const dialog = openDialog(
    t("page_challenge.make_title"),
    h("p", { class: "note" }, t("page_challenge.begins", { run: run.label })),
    field(t("page_challenge.goal"), goal.element),
    lossRow,
    field(t("page_challenge.steps"), steps.element),
    h("div", { class: "field" }, h("label", {}, t("page_challenge.allow")), boxes),
    outcome,
    error,
  );
  dialog.id = "challenge-form";
  dialog.addEventListener("close", channel.cancel);
  change({});
}
