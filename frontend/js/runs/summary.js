// The runs side by side, in numbers.

import { h, replace, swatch } from "../core/dom.js";
import { formatCount, formatName, formatNumber } from "../core/format.js";
import { nameOf, t } from "../core/i18n.js";
import { comparableGhosts, shownGhosts, shownRuns } from "../core/selectors.js";

const MOST_PARAMETERS = 24;

/** @param {number | null} [share] */
const percentage = (share) => (share == null ? undefined : `${formatNumber(100 * share, 3)}%`);

/** @type {Record<string, (answer: RunAnswer) => string | undefined>} A row is left out where no run has it. */
const ROWS = {
  verdict: ({ diagnosis }) => nameOf("page.code", diagnosis.code),
  stopped_by: ({ stopped_by }) => nameOf("page.stopped", stopped_by),
  steps: ({ steps }) => formatCount(steps),
  epochs: ({ fit, steps, steps_per_epoch }) => (fit ? formatNumber(steps / steps_per_epoch, 6) : undefined),
  learning_rate: ({ request }) => formatNumber(request.method.learning_rate),
  limit: ({ diagnosis }) => formatNumber(diagnosis.stability_limit),
  final_loss: ({ final }) => formatNumber(final.loss, 6),
  holdout_loss: ({ trajectory }) =>
    trajectory.holdout_loss ? formatNumber(trajectory.holdout_loss.at(-1), 6) : undefined,
  accuracy: ({ fit }) => percentage(fit?.accuracy),
  holdout_accuracy: ({ fit }) => percentage(fit?.holdout?.accuracy),
  grad_norm: ({ final }) => formatNumber(final.grad_norm, 3),
  function_calls: ({ evaluations }) => formatCount(evaluations.function),
  gradient_calls: ({ evaluations }) => formatCount(evaluations.gradient),
  hessian_calls: ({ evaluations }) => (evaluations.hessian ? formatCount(evaluations.hessian) : undefined),
};

/** @param {string} title @param {(string | undefined)[]} cells */
function row(title, cells) {
  return (
    cells.some(Boolean) &&
    h("tr", {}, h("th", { scope: "row" }, title), ...cells.map((cell) => h("td", {}, cell ?? "–")))
  );
}

/** @param {ShownRun[]} runs */
function table(runs) {
  const answers = runs.map((run) => run.answer);
  /** @type {string[]} */
  const parameters = answers[0].parameters.slice(0, MOST_PARAMETERS);
  const ending = (/** @type {string} */ name) =>
    answers.map((answer) => formatNumber(answer.final.params[answer.parameters.indexOf(name)], 6));
  return h(
    "table",
    { id: "summary" },
    h(
      "thead",
      {},
      h(
        "tr",
        {},
        h("td"),
        ...runs.map((run) => h("th", { scope: "col" }, swatch(run.colour), " ", run.label)),
      ),
    ),
    h("tbody", {}, ...Object.entries(ROWS).map(([name, cell]) => row(t(`page.${name}`), answers.map(cell)))),
    h(
      "tbody",
      {},
      ...parameters.map((name) => row(t("page.final_value", { name: formatName(name) }), ending(name))),
    ),
  );
}

/** @param {App} app */
export function mountSummary({ store, drawer }) {
  const element = h("div", { tabindex: 0, role: "group", "aria-label": t("page.summary") });
  drawer.add({ id: "summary", label: t("page.summary"), element });
  store.watch(
    (state) => [shownRuns(state), shownGhosts(state), state.view.drawer],
    (state) => {
      const runs = shownRuns(state);
      if (state.view.drawer === "summary" && runs.length)
        replace(element, table([...runs, ...comparableGhosts(state)]));
    },
  );
}
