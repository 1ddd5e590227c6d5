// The colours are in palette.json, which the Python library's figures share. Here they become CSS variables.
// The runs' colours are after Okabe and Ito's palette for colour-blind readers, with its yellow left out.

const RUN_COLOURS = 8;

/** @type {{shades: [number, string][], line: {width: number, smoothing: number}, line_opacity: number}} */
let contours;

/** Before anything is shown. */
export async function loadPalette() {
  const palette = await (
    await fetch(/** @type {HTMLLinkElement} */ (document.getElementById("palette")).href)
  ).json();
  contours = palette.contours;
  const sheet = new CSSStyleSheet();
  for (const name of ["light", "dark"]) {
    const variables = Object.entries(palette[name]).map(([token, colour]) => `--${token}:${colour}`);
    sheet.insertRule(`:where([data-theme="${name}"]){${variables.join(";")}}`);
  }
  document.adoptedStyleSheets = [sheet];
}

function read() {
  const style = getComputedStyle(document.documentElement);
  const token = (/** @type {string} */ name) => style.getPropertyValue(`--${name}`).trim();
  const scale = Number(token("scale"));
  return {
    paper: token("paper"),
    ink: token("ink"),
    muted: token("muted"),
    rule: token("rule"),
    grid: token("grid"),
    accent: token("accent"),
    danger: token("danger"),
    ghost: token("ghost"),
    deep: token("ground-deep"),
    middle: token("ground-middle"),
    high: token("ground-high"),
    contour: token("contour"),
    runs: Array.from({ length: RUN_COLOURS }, (_, index) => token(`run-${index}`)),
    font: token("font"),
    /** Multiplies type sizes and line widths. Above 1 in projector mode. */
    scale,
    /** The look of a contour trace. */
    contours: {
      colorscale: contours.shades.map(([height, name]) => [height, token(name)]),
      line: {
        ...contours.line,
        width: contours.line.width * scale,
        color: faded(token("contour"), contours.line_opacity),
      },
    },
  };
}

/** @type {ReturnType<typeof read> | undefined} */
let current;
/** @type {Set<() => void>} */
const listeners = new Set();

export function theme() {
  current ??= read();
  return current;
}

/** @param {State["prefs"]} prefs */
export function applyTheme(prefs) {
  document.documentElement.dataset.theme = prefs.theme;
  document.documentElement.toggleAttribute("data-projector", prefs.projector);
  current = undefined;
  for (const listener of listeners) listener();
}

/** @param {() => void} listener */
export function onThemeChange(listener) {
  listeners.add(listener);
}

/** @param {string} colour As #rrggbb. */
function channels(colour) {
  return [1, 3, 5].map((at) => Number.parseInt(colour.slice(at, at + 2), 16));
}

/** @param {string} colour As #rrggbb. @param {number} opacity */
export function faded(colour, opacity) {
  return `rgba(${channels(colour)},${opacity})`;
}

/** Red, green and blue, `share` of the way between two colours. @param {string} from @param {string} to @param {number} share */
export function mixed(from, to, share) {
  const end = channels(to);
  return channels(from).map((value, at) => Math.round(value + (end[at] - value) * share));
}

/** Any colour of CSS as `rgba()`, which every program that opens SVG reads. @param {string} colour */
export function plainColour(colour) {
  const pen = /** @type {OffscreenCanvasRenderingContext2D} */ (
    new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true })
  );
  pen.fillStyle = colour;
  pen.fillRect(0, 0, 1, 1);
  const [red, green, blue, opacity] = pen.getImageData(0, 0, 1, 1).data;
  return `rgba(${red},${green},${blue},${(opacity / 255).toFixed(3)})`;
}
