// A challenge is a link whose view holds one. It takes the stage, with only the controls that it allows.

import { createChannel } from "../core/channel.js";
import { byId, h, replace, setText } from "../core/dom.js";
import { formatCount, formatNumber, formatSentence } from "../core/format.js";
import { t } from "../core/i18n.js";
import { icon } from "../core/icons.js";
import { checkedState } from "../core/link.js";
import { isRecord, sameJson } from "../core/merge.js";
import { allowedControls } from "./controls.js";
import { openChallengeForm } from "./form.js";

const STAGE = { show: ["challenge", "landscape", "curves", "fit", "playback", "verdicts", "tools"] };

/** A link may hold anything, and the server judges all but this shape. @param {State} state @returns {Api["Challenge"] | undefined} */
function challengeOf({ view: { challenge } }) {
  return isRecord(challenge?.request?.problem) && Array.isArray(challenge.allow) ? challenge : undefined;
}

/** Keeps `results.attempt`: the server's judgement of the run on show, or its refusal. @param {App} app */
function followAttempts({ store, actions }) {
  const channel = createChannel("attempts", {
    onAnswer: (answer, { attempt }) => actions.setResults({ attempt: { answer, of: attempt } }),
    onError: (error, { attempt }) => actions.setResults({ attempt: { error, of: attempt } }),
  });
  store.watch(
    (state) => [challengeOf(state), state.results.comparison],
    (state) => {
      const [challenge, attempt] = [challengeOf(state), runOnShow(state)];
      channel.forget();
      if (challenge && attempt) channel.send({ challenge, attempt });
      else channel.cancel();
    },
  );
}

/** Its request, once the answer is to the present settings. @param {State} state */
function runOnShow({ request, results: { comparison } }) {
  return comparison && sameJson(comparison.request, request) ? comparison.runs[0].request : undefined;
}

/** The attempt, the goal and the best, side by side. @param {Api["Challenge"]} challenge @param {Api["AttemptAnswer"]} answer */
function scores({ steps, target_loss }, answer) {
  /** @param {{steps?: number | null, loss?: number | null} | null} score */
  const shown = (score) =>
    target_loss == null
      ? score?.steps == null
        ? "–"
        : formatCount(score.steps)
      : formatNumber(score?.loss, 4);
  const columns = { yours: answer, goal: { steps, loss: target_loss }, best: answer.best };
  return Object.entries(columns).map(([name, score]) =>
    h("div", {}, h("dt", {}, t(`page_challenge.${name}`)), h("dd", {}, shown(score))),
  );
}

/** @param {App} app */
function createJudgement({ store }) {
  const [task, heading, sentence, board] = [h("p", { class: "task" }), h("h3"), h("p"), h("dl")];
  const error = h("p", { class: "error", role: "alert" });
  const element = h("div", { id: "judgement" }, board, h("div", { role: "status" }, heading, sentence));
  store.watch(
    (state) => [challengeOf(state), state.results.attempt, runOnShow(state)],
    (state) => {
      const [challenge, { answer, error: refusal, of } = {}] = [challengeOf(state), state.results.attempt];
      setText(error, refusal?.message ?? "");
      element.hidden = !challenge || !answer;
      if (!challenge || !answer) return;
      element.toggleAttribute("data-behind", of !== runOnShow(state));
      element.toggleAttribute("data-met", answer.met && of === runOnShow(state));
      setText(task, formatSentence(answer.task));
      replace(
        heading,
        answer.met && icon("check"),
        t(answer.met ? "page_challenge.met" : "page_challenge.not_yet"),
      );
      setText(sentence, formatSentence(`${answer.message} ${answer.comparison}`));
      replace(board, ...scores(challenge, answer));
    },
  );
  return { task, element, error };
}

/** @param {App} app */
export function mountChallenge(app) {
  const { store, actions } = app;
  const [judgement, controls] = [createJudgement(app), h("div")];
  const restart = () => actions.load({ request: checkedState(challengeOf(store.get())).request });
  const leave = () => actions.patchView({ challenge: null });
  const panel = h(
    "section",
    { id: "challenge", hidden: true },
    h("h2", {}, t("page_challenge.title")),
    judgement.task,
    controls,
    judgement.element,
    judgement.error,
    h(
      "div",
      { class: "row" },
      h("button", { type: "button", onclick: restart }, t("page_challenge.restart")),
      !app.embedded &&
        h("button", { type: "button", class: "quiet link", onclick: leave }, t("page_challenge.leave")),
    ),
  );
  byId("sidebar").prepend(panel);

  /** @type {ReturnType<typeof allowedControls> | undefined} */
  let shown;
  store.watch(challengeOf, (state) => {
    const challenge = challengeOf(state);
    if (!challenge && !shown) return;
    shown = challenge && allowedControls(app, challenge.allow ?? []);
    panel.hidden = !challenge;
    replace(controls, shown?.element);
    setText(judgement.task, "");
    actions.setResults({ attempt: undefined });
    if (challenge) actions.setResults({ stage: STAGE });
    else if (state.results.stage === STAGE) actions.setResults({ stage: undefined });
  });
  store.watch(
    ({ request, results }) => shown && [shown, request, results.comparison, results.preview],
    (state) => shown?.render(state),
  );
  followAttempts(app);

  app.shareSections.push((close) => {
    function onclick() {
      close();
      openChallengeForm(store.get());
    }
    const disabled = !store.get().results.comparison;
    return h(
      "section",
      { class: "stack" },
      h("h3", {}, t("page_challenge.title")),
      h(
        "div",
        { class: "row" },
        h("button", { type: "button", disabled, onclick }, t("page_challenge.make")),
      ),
      h("p", { class: "note" }, t("page_challenge.help")),
    );
  });
}
