// Points clicked onto the plot. They are the request's inline `data`, so links carry them and Back undoes them.

import { segmented } from "../core/controls.js";
import { h, replace } from "../core/dom.js";
import { formatVector } from "../core/format.js";
import { pixelOf, roundPointAt } from "../core/geometry.js";
import { t } from "../core/i18n.js";
import { iconButton } from "../core/icons.js";
import { sameJson } from "../core/merge.js";
import { toast } from "../core/popups.js";
import { derived } from "../core/store.js";

/** @typedef {{kind: string, names: string[], points: number[][]}} Sketch */

/** @type {Point} Of both axes. */
export const SKETCH_RANGE = [0, 10];
const MOST_POINTS = 300;
const BRUSHES = [0, 1, 2];
const KEY_STRIDE = 0.1;
/** How far outside the plot a point must be let go to be removed. */
const REMOVAL_PIXELS = 14;
/** @type {Record<string, Point>} */
const KEY_MOVES = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowDown: [0, -1], ArrowUp: [0, 1] };

/** @type {Record<string, {data: Record<string, number[]>, model?: Json}>} What a drawing opens with. */
const OPENINGS = {
  curve: { data: { x: [1.5, 4, 6, 8.5], y: [2.5, 5, 4.5, 7.5] } },
  classes: {
    data: { x1: [2, 3, 6.5, 4, 7, 8], x2: [4, 1.5, 6.5, 5, 8.5, 4.5], class: [0, 0, 0, 1, 1, 1] },
    model: { name: "logistic" },
  },
};

/** @type {(state: State) => Sketch | undefined} */
export const sketchOf = derived(
  ({ request, view }) => [request.problem.data, view.data?.drawing],
  ({ request: { problem }, view }) => {
    if (!view.data?.drawing || !problem.data) return undefined;
    const [names, columns] = [Object.keys(problem.data), Object.values(problem.data)];
    const kind = Object.keys(OPENINGS).find((name) => sameJson(names, Object.keys(OPENINGS[name].data)));
    const sound = (/** @type {unknown} */ column) =>
      Array.isArray(column) && column.length === columns[0].length && column.every(Number.isFinite);
    if (!kind || !columns.every(sound) || columns[0].length > MOST_POINTS) return undefined;
    const points = columns[0].map((/** @type {number} */ _, /** @type {number} */ row) =>
      columns.map((column) => column[row]),
    );
    return { kind, names, points };
  },
);

/** @param {App} app @param {string} kind */
export function startSketch({ actions }, kind) {
  const names = Object.keys(OPENINGS[kind].data);
  actions.setProblem({
    kind: "regression",
    ...OPENINGS[kind],
    target: names.at(-1),
    features: names.slice(0, -1),
  });
  actions.patchView({ drawer: null, data: { drawing: true, file: null, show: null } });
  requestAnimationFrame(() => document.getElementById("fit")?.scrollIntoView({ block: "nearest" }));
}

/** @param {number} value */
function inRange(value) {
  return Math.min(SKETCH_RANGE[1], Math.max(SKETCH_RANGE[0], Number(value.toFixed(6))));
}

/** How many classes a classifier would have parameters for. @param {number[][]} points */
function classesOf(points) {
  return Math.max(2, new Set(points.map((point) => point[2])).size);
}

/** @param {State} state */
function brushOf(state) {
  return BRUSHES.find((brush) => brush === state.view.data?.brush) ?? 0;
}

/** @param {App} app */
function createEdits({ store, actions }) {
  /** @param {(points: number[][]) => number[][]} change */
  function edit(change) {
    const sketch = sketchOf(store.get());
    if (!sketch) return;
    const points = change(sketch.points).map((point) => point.slice(0, sketch.names.length));
    if (points.length > MOST_POINTS) return toast(t("page_data.draw_full", { count: MOST_POINTS }));
    const data = Object.fromEntries(sketch.names.map((name, at) => [name, points.map((point) => point[at])]));
    const { problem } = store.get().request;
    // Softmax has other parameters than a fit of two classes, so its start and its rates are new.
    if (classesOf(points) === classesOf(sketch.points)) actions.patchRequest({ problem: { data } });
    else actions.setProblem({ ...problem, data });
  }
  return {
    /** @param {number[]} place */
    add: (place) => edit((points) => [...points, [...place.map(inRange), brushOf(store.get())]]),
    /** @param {number} row @param {number[]} place */
    move: (row, place) => edit((points) => points.with(row, [...place.map(inRange), points[row][2]])),
    /** @param {number} row */
    remove: (row) => edit((points) => points.toSpliced(row, 1)),
    clear: () => edit(() => []),
  };
}

/** @param {App} app @param {ReturnType<typeof createEdits>} edits */
function createTools(app, edits) {
  const kinds = segmented({
    label: t("page_data.draw_kind"),
    options: Object.keys(OPENINGS).map((name) => ({ name, label: t(`page_data.draw_${name}`) })),
    onChange: (kind) => kind !== sketchOf(app.store.get())?.kind && startSketch(app, kind),
  });
  const brush = segmented({
    label: t("page_data.draw_class"),
    options: BRUSHES.map(String).map((name) => ({ name, label: name })),
    onChange: (name) => app.actions.patchView({ data: { brush: Number(name) || null } }),
  });
  brush.element.classList.add("brush");
  const middle = (SKETCH_RANGE[0] + SKETCH_RANGE[1]) / 2;
  const tools = h(
    "div",
    { class: "row sketch-tools" },
    kinds.element,
    brush.element,
    iconButton("plus", t("page_data.draw_add"), () => edits.add([middle, middle])),
    h("button", { type: "button", class: "quiet", onclick: edits.clear }, t("page_data.draw_clear")),
    h("p", { class: "note" }, t("page_data.draw_help")),
  );
  app.store.watch(
    (state) => [sketchOf(state)?.kind, state.view.data?.brush],
    (state) => {
      const kind = sketchOf(state)?.kind;
      tools.hidden = !kind;
      kinds.set(kind);
      brush.set(String(brushOf(state)), () => kind === "classes");
    },
  );
  return tools;
}

/**
 * The tools, and a pad to lay over the figure, with a button for each point. Call `render` when the figure moves.
 * @param {App} app
 * @param {() => Omit<Frame, "kind" | "plane" | "parameters" | "axes" | "x" | "y" | "project" | "lift"> | null} geometry
 */
export function createSketchPad(app, geometry) {
  const { store } = app;
  const edits = createEdits(app);
  const pad = h("div", { class: "sketch-pad" });
  const rowOf = (/** @type {Event} */ event) =>
    [...pad.children].indexOf(/** @type {Element} */ (event.target));
  /** @type {number | undefined} The point that is being dragged. */
  let held;

  /** Where the pointer is, and how many pixels outside the plot. @param {MouseEvent} event */
  function locate(event) {
    const frame = { .../** @type {Frame} */ (geometry()), x: SKETCH_RANGE, y: SKETCH_RANGE };
    const { left, top, width, height } = frame.box;
    const [x, y] = pixelOf(pad, event);
    const outside = Math.max(left - x, x - left - width, top - y, y - top - height);
    return { place: roundPointAt(frame, [x, y]), outside };
  }

  pad.addEventListener("pointerdown", (event) => {
    if (event.button || rowOf(event) < 0) return;
    held = rowOf(event);
    pad.children[held].setPointerCapture(event.pointerId);
  });
  pad.addEventListener("pointermove", (event) => {
    if (held === undefined) return;
    const { place, outside } = locate(event);
    pad.children[held].classList.toggle("leaving", outside > REMOVAL_PIXELS);
    edits.move(held, place);
  });
  pad.addEventListener("lostpointercapture", () => {
    const leaving = pad.querySelector(".leaving");
    leaving?.classList.remove("leaving");
    if (leaving && held !== undefined) edits.remove(held);
    held = undefined;
  });
  pad.addEventListener("click", (event) => {
    if (event.target === pad && geometry() && locate(event).outside <= 0) edits.add(locate(event).place);
  });
  pad.addEventListener("contextmenu", (event) => {
    if (rowOf(event) < 0 || held !== undefined) return;
    event.preventDefault();
    edits.remove(rowOf(event));
  });
  pad.addEventListener("keydown", (event) => {
    const [row, move] = [rowOf(event), KEY_MOVES[event.key]];
    const point = sketchOf(store.get())?.points[row];
    if (!point || event.altKey || event.metaKey) return;
    if (move) edits.move(row, [point[0] + move[0] * KEY_STRIDE, point[1] + move[1] * KEY_STRIDE]);
    else if (event.key === "Delete" || event.key === "Backspace") edits.remove(row);
    else return;
    event.preventDefault();
  });

  function render() {
    const { points = [], kind } = sketchOf(store.get()) ?? {};
    const frame = geometry();
    pad.hidden = !kind || store.get().view.data.show === "residuals";
    if (!frame || pad.hidden) return replace(pad);
    while (pad.children.length > points.length) pad.lastElementChild?.remove();
    for (const [row, [x, y, label]] of points.entries()) {
      const knob = /** @type {HTMLElement} */ (
        pad.children[row] ?? pad.appendChild(h("button", { type: "button" }))
      );
      const [left, top] = frame.toPixel([x, y]);
      knob.style.translate = `${left}px ${top}px`;
      knob.dataset.class = String(label ?? "");
      knob.ariaLabel = t("page_data.point", { number: row + 1, place: formatVector([x, y]) });
    }
  }

  store.watch((state) => [sketchOf(state), state.view.data?.show], render);
  return { tools: createTools(app, edits), pad, render };
}
