// A saved page answers its own calls, from what operations/talks/recording.py worked out. It only looks up.

import { byId } from "../core/dom.js";
import { ApiError, answerWith } from "../core/http.js";
import { t } from "../core/i18n.js";
import { checkedState, inflate } from "../core/link.js";
import { mergePatch, sameJson } from "../core/merge.js";
import { selectedRun } from "../core/selectors.js";
import { RECORDED } from "./parts.js";
import { valueAt } from "./slider.js";

/** Each request, and each answer's problem, names its scene, so no panel takes two scenes for one. @param {Json} request @param {number} scene */
const marked = (request, scene) => ({ ...request, problem: { ...request.problem, scene } });

/** Without what needs the server. @param {Json} saved @param {number} index @returns {Scene} */
function sceneOf(saved, index) {
  const { request, view } = checkedState(saved);
  const pinned = view.pinned?.map((/** @type {Json} */ ghost, /** @type {number} */ at) => ({
    ...marked(ghost, index),
    ghost: at,
  }));
  const changes = {
    challenge: null,
    drawer: null,
    tab: null,
    lessons: null,
    step: null,
    pinned,
    data: { drawing: null },
  };
  const show = saved.show?.filter((/** @type {string} */ part) => RECORDED.includes(part));
  return { ...saved, show, request: marked(request, index), view: mergePatch(view, changes) };
}

/** The part of the drawn landscape that has this shape, around what must be in sight. @param {Json} drawn @param {Json} inSight @param {number} aspect */
function cropped(drawn, inSight, aspect) {
  const width = (/** @type {number[]} */ [low, high]) => high - low;
  const widthFor = (/** @type {Json} */ { x, y }) => [width(x), aspect * width(y)];
  const across = Math.min(Math.max(...widthFor(inSight)), ...widthFor(drawn));
  /** @param {number[]} range @param {number} size */
  const around = ([low, high], size) => [(low + high - size) / 2, (low + high + size) / 2];
  return { x: around(inSight.x, across), y: around(inSight.y, across / aspect) };
}

/** A run's fit at one of its points. For a point of the trail, it may be that of one still earlier. @param {RunAnswer} run @param {Json} held @param {number[]} point */
function fitAt({ trajectory: { params } }, { points, fits }, point) {
  const exact = points.findIndex((/** @type {number} */ at) => sameJson(params[at], point));
  if (exact >= 0) return fits[exact];
  const index = params.findIndex((each) => sameJson(each, point));
  return fits[points.findLastIndex((/** @type {number} */ at) => at <= index)] ?? refuse();
}

/** @returns {never} */
function refuse() {
  throw new ApiError(404, [{ msg: t("page_talk.not_recorded") }]);
}

/** Undefined unless this is a saved page. */
export async function openRecording() {
  const held = document.getElementById("recording");
  if (!held) return undefined;
  const recording = JSON.parse(held.textContent ?? "");
  const unpack = (/** @type {string} */ text) => inflate(text, Number.POSITIVE_INFINITY);
  const part = (/** @type {number} */ index) => unpack(recording.parts[index]).json();
  const script = new Blob([await unpack(byId("packed-plotly").textContent ?? "").blob()], {
    type: "text/javascript",
  });
  byId("plotly-script").setAttribute("href", URL.createObjectURL(script));

  /** @type {Store} */
  let store;
  /** @param {Json} run @param {number} scene */
  const ofScene = (run, scene) => ({ ...run, request: marked(run.request, scene) });
  /** @type {WeakMap<object, Json>} The stop of the slider that each answer's runs are of. */
  const stops = new WeakMap();
  const stopOf = (/** @type {State} */ { results }) =>
    results.comparison && stops.get(results.comparison.runs);

  /** The runs on show, and what is held of the selected one's landscape. */
  function onShow() {
    const { runs, landscapes } = store.get().results.comparison ?? refuse();
    const selected = selectedRun(store.get())?.index ?? 0;
    return { runs, selected, ground: stopOf(store.get())?.grounds[landscapes[selected]] };
  }

  /** @type {Record<string, (body: any) => Promise<unknown>>} */
  const answers = {
    catalog: () => part(recording.catalog),
    messages: () => part(recording.messages),
    async sliders({ request: { problem } }) {
      const answer = await part(recording.scenes[problem.scene].slider);
      return ofScene(answer, problem.scene);
    },
    async comparisons(request) {
      const { scene } = request.problem;
      const [slider] = (await part(recording.scenes[scene].slider))?.sliders ?? [];
      const found = slider?.values.indexOf(valueAt(request, slider.places[0])) ?? 0;
      const stop = await part(recording.scenes[scene].stops[found < 0 ? slider.at : found]);
      const [answer, steps] = await Promise.all([part(stop.comparison), part(stop.steps)]);
      const runs = answer.runs.map((/** @type {Json} */ run) => ofScene(run, scene));
      stops.set(runs, { ...stop, steps });
      return { ...answer, runs };
    },
    runs: async ({ problem: { scene }, ghost }) =>
      ofScene((await part(recording.scenes[scene].ghosts))[ghost], scene),
    async surfaces({ aspect }) {
      const { surface, in_sight } = onShow().ground;
      const answer = await part(surface);
      return answer.equal_scale && aspect
        ? { ...answer, view: cropped(answer.view, in_sight, aspect) }
        : answer;
    },
    async "fit-pictures"({ points }) {
      const { runs, selected, ground } = onShow();
      const picture = ground.picture ?? refuse();
      const unpackFits = async (/** @type {Json} */ run) => ({ ...run, fits: await part(run.fits) });
      picture.unpacked ??= Promise.all([part(picture.data), ...picture.runs.map(unpackFits)]);
      const [data, ...held] = await picture.unpacked;
      const fits = points.map((/** @type {number[]} */ point, /** @type {number} */ at) => {
        const owner = at < runs.length ? at : selected; // The rest are the trail.
        return fitAt(runs[owner], held[owner], point);
      });
      return { ...data, fits };
    },
    convergence: () => part(stopOf(store.get())?.convergence ?? refuse()),
    basins: () => part(onShow().ground.basins?.[onShow().selected] ?? refuse()),
  };
  answerWith(async (path, body) => (Object.hasOwn(answers, path) ? answers[path](body) : refuse()));

  const talk = await part(recording.talk);
  return {
    /** @type {Talk} */
    talk: { ...talk, scenes: talk.scenes.map(sceneOf) },
    /** Before any panel asks for anything. @param {Store} pageStore @param {Actions} actions */
    follow(pageStore, actions) {
      store = pageStore;
      store.watch(stopOf, (state) => actions.setResults({ heldSteps: stopOf(state)?.steps }));
    },
  };
}
