// The table that the request names, and what is known of it.

import { named } from "../core/catalog.js";
import { createChannel } from "../core/channel.js";
import { language, t } from "../core/i18n.js";
import { recall, remember } from "../core/storage.js";
import { derived } from "../core/store.js";

/** @param {Json} problem @returns {string | Json | undefined} A dataset's id, or inline data. */
export function sourceOf(problem) {
  return problem.kind === "regression" ? (problem.dataset ?? problem.data) : undefined;
}

/** The server tells only an upload's sender how it was read, so the tab keeps that for a reload. @param {Json} summary */
export function rememberReading({ id, notes_by_language, reading }) {
  remember(`reading.${id}`, JSON.stringify({ notes_by_language, reading }), "sessionStorage");
}

/** @param {Json} summary @param {State} state */
function withOwnReading(summary, state) {
  const own = JSON.parse(recall(`reading.${shownFile(state)?.id}`, "sessionStorage") ?? "null");
  return own ? { ...summary, ...own, notes: own.notes_by_language[language()] } : summary;
}

/** The id and name of the file or pasted cells that the request's table came from. @param {State} state @returns {Json | undefined} */
export function shownFile({ request: { problem }, view }) {
  const file = view.data?.file;
  return file && (problem.data || problem.dataset === file.id) ? file : undefined;
}

/** Keeps `results.table`: a summary or an error, beside the source that it is about. @param {App} app */
export function followTable({ store, actions }) {
  const channel = createChannel("tables", {
    onAnswer: (summary, body) =>
      actions.setResults({
        table: { source: body.dataset ?? body.data, summary: withOwnReading(summary, store.get()) },
      }),
    onError: (error, body) => actions.setResults({ table: { source: body.dataset ?? body.data, error } }),
  });
  store.watch(
    ({ request, results }) => [sourceOf(request.problem), results.dragging, results.table],
    ({ request, results }) => {
      const source = sourceOf(request.problem);
      if (!source || source === results.table?.source) return channel.cancel();
      if (!results.dragging)
        channel.send(typeof source === "string" ? { dataset: source } : { data: source });
    },
  );
}

/** @param {State} state @returns {Json | undefined} Inline data keeps its last summary while it is edited. */
export function tableSummary({ request, results: { table } }) {
  const source = sourceOf(request.problem);
  const edited = typeof source === "object" && typeof table?.source === "object";
  return source === table?.source || edited ? table?.summary : undefined;
}

/** Whether the request names a dataset that the server lacks. @param {State} state */
export function tableIsAbsent({ request, results: { table } }) {
  return table?.error?.status === 404 && table.source === sourceOf(request.problem);
}

/** @param {State} state @returns {Json | undefined} */
export function currentSample({ request, results }) {
  return results.catalog.datasets.find((/** @type {Json} */ sample) => sample.id === request.problem.dataset);
}

/** @param {State} state */
export function tableName(state) {
  if (state.view.data?.drawing && state.request.problem.data) return t("page_data.drawn");
  return currentSample(state)?.label ?? String(shownFile(state)?.name ?? t("page_data.unnamed"));
}

/** @type {(state: State) => Json} The problem as the server filled it in, or as far as that can be told yet. */
export const settledProblem = derived(
  (state) => [state.request.problem, state.results.comparison, tableSummary(state)],
  (state) => {
    const { problem } = state.request;
    const { comparison } = state.results;
    /** @type {Partial<FilledProblem>} */
    const answered = comparison?.runs[0].request.problem ?? {};
    // What the first run changes for itself isn't the shared problem's.
    const own = Object.keys(comparison?.request.methods[0].changes?.problem ?? {});
    if (comparison?.request.problem === problem && own.length === 0) return answered;
    const known = sourceOf(comparison?.request.problem ?? {}) === sourceOf(problem);
    const model = typeof problem.model === "string" ? { name: problem.model } : problem.model;
    const { target, features } = known ? answered : (tableSummary(state)?.suggested ?? {});
    const shared = Object.entries({ loss: answered.loss, scaling: answered.scaling }).filter(
      ([name]) => !own.includes(name),
    );
    return { target, features, ...Object.fromEntries(shared), ...problem, model };
  },
);

/** The catalog's entry for the problem's model. @param {State} state @returns {Json} */
export function currentModel(state) {
  const { models } = state.results.catalog;
  return named(models, settledProblem(state).model?.name) ?? models[0];
}

/** The model that suits a target: a classifier for a category. @param {Json} summary @param {string} target */
export function modelFor(summary, target) {
  /** @type {Api["ColumnSummary"][]} */
  const columns = summary.columns;
  return named(columns, target)?.kind === "category" ? { name: "logistic" } : undefined;
}

/** Whether the column holds classes: labels, or two numbers such as 0 and 1. @param {State} state @param {string} name */
export function holdsClasses(state, name) {
  /** @type {Api["ColumnSummary"][]} */
  const columns = tableSummary(state)?.columns ?? [];
  const column = named(columns, name);
  return Boolean(column?.two_valued || (column?.levels && column.classes));
}

/** @param {Json} column From a summary. */
export function describeColumn({ kind, missing }) {
  const count = missing > 0 && t("page_data.missing", { count: missing.toLocaleString("en-US") });
  return [t(`page_data.kind_${kind}`), count].filter(Boolean).join(", ");
}
