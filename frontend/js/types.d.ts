// The shapes that the page's modules share. Those of the API are in api.d.ts.

/** For what may hold anything: a link's request and view, a patch, a figure's description. */
type Json = Record<string, any>;
type Point = [number, number];
/** Null stands for a value that isn't finite. */
type Values = (number | null)[];
type Child = Node | string | null | undefined | false;

interface State {
  /** The body of POST /comparisons, holding only what the user chose. */
  request: Json;
  view: View;
  results: Results;
  /** This browser's own. The link doesn't carry them. */
  prefs: { theme: "light" | "dark"; projector: boolean };
}

/** Every field is optional, and may come from a link. A feature keeps its own under its name. */
interface View {
  tab?: string;
  /** The id of the drawer's open page. */
  drawer?: string;
  /** The index of the selected run. */
  selected?: number;
  /** Each run's place in the palette, where that isn't its index. */
  colours?: number[];
  /** The step that playback shows. Absent for the whole run. */
  cursor?: number;
  mode?: string;
  window?: { x: number[]; y?: number[] | null; stretched?: boolean };
  axes?: string[] | "principal";
  arrows?: boolean;
  /** A function's constraint and L1 penalty have their controls on show. */
  terms?: boolean;
  /** The methods and the stop of the last one-click comparison. */
  lineup?: Json;
  /** Requests of single runs, drawn as ghosts. */
  pinned?: Json[];
  [feature: string]: any;
}

interface Results {
  catalog: Api["Catalog"];
  /** The last good answer, beside the request that it answers. */
  comparison?: Answers["comparisons"] & { request: Json };
  /** During a drag: the lines of a later request than `comparison` answers. */
  preview?: { request: Json; runs: RoughAnswer[] };
  /** Why the current request was refused. */
  error?: import("./core/http.js").ApiError;
  /** The share done of a long comparison. */
  progress?: number;
  /** The last good answer of POST /surfaces. */
  surface?: Surface;
  /** With the runs that it was asked for. */
  convergence?: { runs: Api["RunConvergence"][]; of: DrawnRun[]; error?: Error };
  ghosts?: RunAnswer[];
  thumbnails?: Api["Thumbnail"][];
  step?: { request: FilledRequest & { step: number }; answer?: Api["StepAnswer"]; error?: Error };
  iterations?: { answer?: Api["IterationsAnswer"]; error?: Error };
  check?: { answer?: Api["CheckAnswer"]; [state: string]: any };
  review?: { request: Json; answer?: Answers["reviews"]; error?: Error };
  /** The stopping rules before a path gave the runs its length, and after. */
  reviewStop?: { before?: Json; aligned: Json };
  reviewedStep?: Api["StepAnswer"];
  /** A path under review that is too long for the link. */
  longPath?: string;
  /** What leads up to the working of the checked step. */
  lead?: { of: Json; derivatives: string[]; steps: Api["StepAnswer"][] };
  practice?: Answers["practice"];
  lesson?: (Api["Lesson"] & { error?: undefined }) | { id: string; steps?: undefined; error: Error };
  lessonList?: Api["LessonList"];
  frame?: Frame;
  /** The plotting area of the flat landscape. */
  box?: Frame["box"];
  /** The request that typing a formula last made, and in which spell of typing. */
  typing?: { request: Json; spell: number };
  /** By run: steps around the cursor, of which its thinned trajectory may have none. */
  between?: Record<number, { of?: RunAnswer; iterations: Api["Iteration"][] }>;
  /** Set while the pictures have the screen: in a talk, at /embed and in a saved page. */
  stage?: Stage;
  /** The talk of a saved page. */
  recorded?: Talk;
  /** In a saved page, the steps at which playback can stop. */
  heldSteps?: number[];
  playing?: boolean;
  /** A mouse button or a finger is down, anywhere on the page. */
  dragging?: boolean;
  [feature: string]: any;
}

interface Stage {
  title?: string;
  note?: string;
  /** The pictures and the controls. Left out, the usual ones. */
  show?: string[];
  slider?: Api["Slider"];
  /** In large type, and with the arrow keys for the clicker. */
  presenting?: boolean;
}

type Scene = Omit<Stage, "presenting"> & { request: Json; view: View };

interface Talk {
  version: number;
  title: string;
  scenes: Scene[];
}

/** With the request that it answers, and the runs and the window that it was asked for. */
type Surface = Api["SurfaceAnswer"] & { request: Json; runs: RunAnswer[]; window: View["window"] };

/** A run of the last full answer. */
interface ShownRun {
  index: number;
  label: string;
  colour: string;
  /** As POST /runs answers. `answer.request` repeats the run. */
  answer: RunAnswer;
}

/** What a preview has of a run: only what is drawn, to half a pixel. Its `request` is exact. */
type RoughAnswer = Pick<RunAnswer, "parameters" | "request" | "steps" | "steps_per_epoch"> &
  Pick<Api["RunPreview"], "escaped" | "slope"> & {
    /** Its `params` are those that are charted, if any. `places` are on the landscape's axes. */
    trajectory: Omit<Api["Trajectory"], "epoch"> & { places: Values[] };
    /** The fit's curve, grid or predictions, as one list. */
    fitted: Values | null;
  };
type DrawnAnswer = RunAnswer | RoughAnswer;
type DrawnRun = Omit<ShownRun, "answer"> & { answer: DrawnAnswer };

/** The landscape's geometry. A point is [x, y] in the picture's units. On a curve, y is the loss. */
interface Frame {
  kind: "curve" | "plane";
  /** The surface's `plane`. */
  plane: Api["Plane"];
  parameters: string[];
  /** The parameters along the axes, or null for the principal plane. */
  axes: string[] | null;
  x: number[];
  y: number[];
  /** The axes have different scales. */
  stretched?: boolean;
  /** The plotting area within the overlay, in pixels. */
  box: { left: number; top: number; width: number; height: number };
  toPixel(point: Values): Point;
  toData(pixel: number[]): Point;
  /** Where a parameter vector is drawn. On a curve, `loss` gives its height. */
  project(params: Values, loss?: number | null): Point;
  /** The parameters drawn at a point. Off the plane they are those of `base`, by default the plane's own. */
  lift(point: number[], base?: number[]): number[];
}

interface Layer {
  /** Lies under the labels and the marks of the runs. */
  beneath?: boolean;
  /** The slices that it depends on, besides the frame and the theme. */
  select(state: State): unknown;
  /** SVG elements in pixels, clipped to the plotting area. */
  draw(state: State, frame: Frame): Child[];
}

interface Handle {
  label: string;
  className?: string;
  select(state: State): unknown;
  /** Null hides it. */
  position(state: State, frame: Frame): number[] | null;
  move(point: Point, frame: Frame): void;
}

/** Another ground for the flat landscape. Paths, layers, handles, pan and zoom stay as they are. */
interface Mode {
  id: string;
  label: string;
  available(state: State): boolean;
  select(state: State): unknown;
  /** The start that a click on a point stands for. */
  snap(state: State, point: Point): Point | undefined;
  /** Plotly traces, drawn under the contour lines. */
  traces(state: State, frame: Frame, theme: Theme): Json[];
}

interface MenuEntry {
  label: string;
  run(): unknown;
  /** Asked when the menu opens. */
  available?(state: State): boolean;
  /** Makes the entry a checkbox. */
  checked?(state: State): boolean;
}

interface DrawerPage {
  id: string;
  label: string;
  element: HTMLElement;
  /** Whether it has a tab. */
  available?(state: State): boolean;
}

type Theme = ReturnType<typeof import("./core/theme.js").theme>;
type Store = ReturnType<typeof import("./core/store.js").createStore>;
type Actions = ReturnType<typeof import("./core/actions.js").createActions>;

interface App {
  store: Store;
  actions: Actions;
  /** The figure alone, at /embed or in a saved page. */
  embedded: boolean;
  stage: ReturnType<typeof import("./stage/index.js").mountStage>;
  clicker: ReturnType<typeof import("./stage/clicker.js").createClicker>;
  /** More for the Share dialog, made each time that it opens. */
  shareSections: ((close: () => void) => Child)[];
  slots: Record<"dataPane" | "lessonsPane" | "fit" | "step" | "landscapeNote", HTMLElement>;
  drawer: { add(page: DrawerPage): void };
  exportMenu: { element: HTMLElement; add(entry: MenuEntry): void };
  previews: ReturnType<typeof import("./shell/previews.js").createPreviews>;
  landscape: {
    addLayer(layer: Layer): void;
    addHandle(handle: Handle): void;
    addMode(mode: Mode): void;
    /** The landscape's "Show" menu. */
    showMenu: { add(entry: MenuEntry): void };
  };
}
