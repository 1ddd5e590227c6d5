// Colours live in css/tokens.css. Figures can't read CSS variables, so they get them from here.

const RUN_COLOURS = 8;

function read() {
  const style = getComputedStyle(document.documentElement);
  const token = (/** @type {string} */ name) => style.getPropertyValue(`--${name}`).trim();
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
    low: token("ground-low"),
    middle: token("ground-middle"),
    high: token("ground-high"),
    contour: token("contour"),
    runs: Array.from({ length: RUN_COLOURS }, (_, index) => token(`run-${index}`)),
    font: token("font"),
    /** Multiplies type sizes and line widths. Above 1 in projector mode. */
    scale: Number(token("scale")),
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
