// "Review my path": the drawer's page for the points that a student's own code printed.

import { h, replace, setText } from "../core/dom.js";
import { formatCount, formatVector } from "../core/format.js";
import { t } from "../core/i18n.js";
import { toast } from "../core/popups.js";
import { selectedRun } from "../core/selectors.js";
import { createRunPicker } from "./chooser.js";
import {
  align,
  clearPath,
  currentReview,
  followReview,
  isAligned,
  isReviewBehind,
  pathText,
  REVIEW,
  setPath,
} from "./review-asking.js";
import { createLossChart, pathLayer } from "./review-figures.js";
import { describeBatch, listNames, stepLines } from "./working.js";

const TYPING_MILLISECONDS = 250;
const DIGITS = 7;

/** PowerShell's `>` writes UTF-16. @param {App} app @param {File} file */
async function takeFile(app, file) {
  if (file.size > app.store.get().results.catalog.limits.max_body_bytes)
    return toast(t("page_review.too_large"));
  const bytes = new Uint8Array(await file.arrayBuffer());
  const text = new TextDecoder(bytes[0] === 0xff ? "utf-16le" : "utf-8").decode(bytes);
  if (text.includes("\0")) toast(t("page_review.not_text"));
  else setPath(app, text.replace(/\r\n?/g, "\n"));
}

/** While the page is open, what is dropped or pasted is a path, and not a table to fit. @param {App} app */
function acceptPaths(app) {
  /** @param {Event} event @param {unknown} offered */
  function claim(event, offered) {
    if (!offered || app.store.get().view.drawer !== REVIEW || document.querySelector("dialog[open]"))
      return false;
    event.preventDefault();
    event.stopImmediatePropagation();
    return true;
  }
  /** @param {DragEvent} event */
  function drop(event) {
    const file = event.dataTransfer?.files[0];
    if (claim(event, file) && file) takeFile(app, file);
  }
  /** @param {ClipboardEvent} event */
  function paste(event) {
    const isInBox = event.target instanceof Element && event.target.matches("textarea, input");
    const text = event.clipboardData?.getData("text/plain") ?? "";
    if (claim(event, !isInBox && text)) setPath(app, text);
  }
  addEventListener("dragover", (event) => claim(event, event.dataTransfer?.types.includes("Files")), true);
  addEventListener("drop", drop, true);
  addEventListener("paste", paste, true);
}

/** @param {App} app */
function createPathBox(app) {
  let timer = 0;
  const box = h("textarea", {
    rows: 3,
    spellcheck: "false",
    "aria-label": t("page_review.your_path"),
    placeholder: "[3. 1.]\n[2.9 0.9]\n[2.8001 0.8004]",
    oninput() {
      clearTimeout(timer);
      timer = setTimeout(() => setPath(app, box.value), TYPING_MILLISECONDS);
    },
  });
  app.store.watch(pathText, (state) => {
    if (box.value !== pathText(state)) box.value = pathText(state);
  });
  return box;
}

/** @param {string} label @param {() => void} onclick */
const link = (label, onclick) => h("button", { type: "button", class: "quiet link", onclick }, label);

/** @param {App} app */
function createTools(app) {
  const picker = h("input", {
    type: "file",
    hidden: true,
    onchange() {
      if (picker.files?.[0]) takeFile(app, picker.files[0]);
      picker.value = "";
    },
  });
  return h(
    "div",
    { class: "step-chooser" },
    h("span", {}, h("span", { class: "review-against" }, t("page_review.against")), createRunPicker(app)),
    h(
      "span",
      {},
      picker,
      link(t("page_review.choose"), () => picker.click()),
      link(t("page_review.clear"), () => clearPath(app)),
    ),
  );
}

/** Makes the selected run the method that gives the path. @param {App} app */
function adoptFit({ store, actions }) {
  const [fits, run] = [currentReview(store.get())?.fits, selectedRun(store.get())];
  if (!fits || !run) return;
  actions.patchMethod(run.index, { optimizer: null, schedule: null });
  actions.patchMethod(run.index, fits);
}

/** The right working of a step, under the point that the path has instead. @param {State} state @returns {Child[]} */
function working(state) {
  const [review, step] = [currentReview(state), state.results.reviewedStep];
  if (!review || !step) return [];
  const { trajectory } = review;
  const own =
    step.step === review.first_difference
      ? review.given
      : trajectory.params[trajectory.step.indexOf(step.step + 1)];
  const point = own && { names: listNames(step.parameters), point: formatVector(own, DIGITS) };
  const heading = t("page_step.from_to", { from: formatCount(step.step), to: formatCount(step.step + 1) });
  return [
    h("p", {}, h("strong", {}, heading), point && ` · ${t("page_review.your_point", point)}`),
    stepLines(step, state.prefs.projector),
    h("p", { class: "note" }, describeBatch(step)),
  ];
}

/** @param {App} app */
export function mountReview(app) {
  const { store, drawer, landscape } = app;
  const [help, notes] = [h("p", { class: "note" }), h("p", { class: "note" })];
  const verdict = h("p", { class: "step-verdict", role: "status" });
  const adopt = link(t("page_review.adopt"), () => adoptFit(app));
  const realign = link(t("page_review.align"), () => align(app));
  const arithmetic = h("div", { class: "review-working" });
  const offers = h("div", { class: "row" }, adopt, realign);
  const findings = h(
    "div",
    { class: "review-findings" },
    verdict,
    notes,
    offers,
    createLossChart(store),
    arithmetic,
  );
  const element = h("div", { id: "review" }, help, createPathBox(app), createTools(app), findings);
  drawer.add({ id: REVIEW, label: t("page_review.title"), element });
  landscape.addLayer(pathLayer);
  followReview(app);
  acceptPaths(app);

  store.watch(
    (state) => [
      state.view.drawer === REVIEW && selectedRun(state),
      state.results.review,
      isReviewBehind(state),
    ],
    (state) => {
      const [review, error] = [currentReview(state), state.results.review?.error];
      setText(help, t("page_review.help", { names: listNames(selectedRun(state)?.answer.parameters ?? []) }));
      help.hidden = Boolean(review);
      verdict.dataset.verdict = review?.agrees ? "right" : review || error ? "wrong" : "";
      setText(verdict, (review ?? error)?.message ?? "");
      setText(notes, review?.notes.join(" ") ?? "");
      adopt.hidden = !review?.fits;
      realign.hidden = !review || isAligned(state);
      offers.hidden = adopt.hidden && realign.hidden;
      findings.ariaBusy = String(isReviewBehind(state));
    },
  );
  store.watchText(
    (state) => [currentReview(state), state.results.reviewedStep, state.prefs.projector],
    (state) => replace(arithmetic, ...working(state)),
  );
}
