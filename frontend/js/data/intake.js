// From a file or pasted cells to a run. `results.intake` follows the newest file: the share sent, then its
// summary or its refusal. A refusal leaves the request as it was.

import { named } from "../core/catalog.js";
import { formatNumber } from "../core/format.js";
import { ApiError, call, upload } from "../core/http.js";
import { t } from "../core/i18n.js";
import { mergePatch, sameJson } from "../core/merge.js";
import { modelFor, rememberReading, settledProblem, sourceOf, tableIsAbsent } from "./table.js";

/** @typedef {{file: File, pasted?: boolean, overrides?: Json}} Offer */
/** @typedef {ReturnType<typeof createIntake>} Intake */

const MEGABYTE = 2 ** 20;

/** @param {string} text @returns {Offer} */
export function pastedCells(text) {
  return { file: new File([text], t("page_data.pasted")), pasted: true };
}

/**
 * The table's summary. Pasted cells that are few enough also come back as `data`, so that links carry them.
 * @param {Offer} offer
 * @param {Parameters<typeof upload>[2]} [options]
 * @returns {Promise<Json>}
 */
async function readTable({ file, pasted, overrides }, options) {
  const form = new FormData();
  for (const [name, value] of Object.entries(overrides ?? {})) form.set(name, value);
  form.set("file", file);
  const summary = await upload("datasets", form, options);
  if (!pasted) return summary;
  const { data } = await call("tables", { dataset: summary.id }, { signal: options?.signal });
  return { ...summary, data };
}

/** @param {Json} problem @param {Json} summary */
function hasColumns({ target, features, missing }, summary) {
  const names = [target, features, Object.keys(missing ?? {})].flat();
  return names.every((name) => name == null || named(summary.columns, name));
}

/** @param {App} app @param {Json} summary @param {string} name @param {boolean} reread */
function adopt({ store, actions }, summary, name, reread) {
  const state = store.get();
  const { dataset: _dataset, data: _data, ...settings } = state.request.problem;
  const source = summary.data ? { data: summary.data } : { dataset: summary.id };
  const { target, features } = summary.suggested;
  if (tableIsAbsent(state) && hasColumns(settings, summary)) {
    actions.load({ request: { ...state.request, problem: { ...settings, ...source } } });
    actions.retry();
  } else if (reread && hasColumns(settledProblem(state), summary)) {
    actions.setProblem({ ...settings, ...source });
  } else {
    // JavaScript reorders keys that are whole numbers, and the suggestions depend on the columns' order.
    const columns = summary.data && target !== null ? { target, features } : {};
    actions.setProblem({ kind: "regression", ...source, ...columns, model: modelFor(summary, target) });
  }
  // The opening number of steps suits the examples. Someone's own table gets as many as it needs.
  const { request, results } = store.get();
  if (!tableIsAbsent(state) && sameJson(request.stop, results.catalog.playground.stop))
    actions.patchRequest({ stop: null });
  actions.patchView({ tab: null, data: { file: { id: summary.id, name }, drawing: null } });
  actions.setResults({ table: { source: sourceOf(store.get().request.problem), summary } });
}

/** @param {App} app */
export function createIntake(app) {
  const { store, actions } = app;
  /** @type {AbortController | undefined} */
  let sending;
  /** @type {Json | undefined} */
  let accepted;

  /** Drops an upload or its refusal, and goes back to the last reading that worked. */
  function cancel() {
    sending?.abort();
    actions.setResults({ intake: accepted });
  }

  /** @param {Offer} offer @param {Json} [before] The same file's last intake, when it is read anew. */
  async function take(offer, before) {
    cancel();
    sending = new AbortController();
    const { signal } = sending;
    /** @param {Json} news */
    const report = (news) => {
      if (!signal.aborted) actions.setResults({ intake: { offer, summary: before?.summary, ...news } });
    };
    const limit = store.get().results.catalog.limits.max_upload_bytes;
    if (offer.file.size > limit) {
      const sizes = { size: formatNumber(offer.file.size / MEGABYTE), limit: formatNumber(limit / MEGABYTE) };
      return report({ error: new ApiError(413, [{ msg: t("page_data.too_large", sizes) }]) });
    }
    report({ sent: 0 });
    try {
      const summary = await readTable(offer, {
        signal,
        onProgress: (sent) => report({ sent }),
        onBusy: () => report({ sent: 0 }),
      });
      if (signal.aborted) return;
      const reread = Boolean(before?.summary) && before?.summary.id === store.get().view.data?.file?.id;
      rememberReading(summary);
      adopt(app, summary, offer.file.name, reread);
      accepted = { offer, summary };
      report(accepted);
    } catch (error) {
      if (error instanceof ApiError) report({ error });
      else if (!signal.aborted) throw error;
    }
  }

  return {
    take,
    cancel,
    /** Reads the newest file again. What was set holds for one sheet. @param {Json} patch Of the overrides. */
    reread(patch) {
      const { intake } = store.get().results;
      const settled = { sheet: intake.summary?.reading.sheet, ...intake.offer.overrides };
      const overrides = mergePatch({}, "sheet" in patch ? patch : { ...settled, ...patch });
      take({ ...intake.offer, overrides }, intake);
    },
  };
}
