// A flat figure's axes: from values to pixels, and ticks that fit. Axes are described in Plotly's words.

import { svg } from "./dom.js";
import { formatNumber, formatPower, rounded } from "./format.js";

/** @typedef {{width: number, height: number}} Size */
/** @typedef {ReturnType<typeof geometryOf>} Geometry */

/** The least distance between the ticks of the horizontal and of the vertical axis. */
const TICK_GAPS = [56, 30];
const TICK_LENGTH = 3;
const TICK_TYPE_SIZE = 11;
const TITLE_TYPE_SIZE = 11.5;

const ruler = /** @type {CanvasRenderingContext2D} */ (document.createElement("canvas").getContext("2d"));
/** Setting a font is slow, and reading it back gives another spelling. */
let rulerFont = "";

/** In pixels. @param {string} text @param {number} size Before the theme's scale. @param {Theme} theme */
export function textWidth(text, size, { font, scale }) {
  const wanted = `${size * scale}px ${font}`;
  if (rulerFont !== wanted) ruler.font = rulerFont = wanted;
  return ruler.measureText(text).width;
}

/** @param {Json} axis @param {number} first The pixel at which its range begins. @param {number} last */
function scaleOf({ type, range }, first, last) {
  const log = type === "log";
  /** @type {(value: any) => number} */
  const number = type === "date" ? (text) => Date.parse(`${text}Z`) : (value) => value ?? Number.NaN;
  const [low, high] = range.map(number); // A logarithmic range is in decades.
  return {
    toPixel: (/** @type {unknown} */ value) =>
      first + (((log ? Math.log10(number(value)) : number(value)) - low) / (high - low)) * (last - first),
    toData(/** @type {number} */ pixel) {
      const along = low + ((pixel - first) / (last - first)) * (high - low);
      return log ? 10 ** along : along;
    },
  };
}

/** The plotting area within a figure. Plotly rounds margins too. @param {Json} margin @param {Size} size */
export function boxOf(margin, { width, height }) {
  const [left, right, top, bottom] = [margin.l, margin.r, margin.t, margin.b].map(Math.round);
  return { left, top, width: width - left - right, height: height - top - bottom };
}

/** Conversions between data and a figure's pixels. @param {Json} layout @param {Size} size */
export function geometryOf({ margin, xaxis, yaxis }, size) {
  return geometryIn(boxOf(margin, size), xaxis, yaxis);
}

/** @param {Frame["box"]} box @param {Json} xaxis @param {Json} yaxis */
export function geometryIn(box, xaxis, yaxis) {
  const x = scaleOf(xaxis, box.left, box.left + box.width);
  const y = scaleOf(yaxis, box.top + box.height, box.top);
  return {
    box,
    x,
    y,
    /** @param {unknown[]} point @returns {Point} */
    toPixel: (point) => [x.toPixel(point[0]), y.toPixel(point[1])],
    /** @param {number[]} pixel @returns {Point} */
    toData: (pixel) => [x.toData(pixel[0]), y.toData(pixel[1])],
  };
}

/** @param {number} value @param {number} largest Of the axis. From five digits on, it counts in thousands. */
function plainTick(value, largest) {
  const text = value && largest >= 1e4 ? `${rounded(value / 1000, 15)}k` : String(value);
  return text.replace("-", "−");
}

/** Multiples of 1, 2 or 5 times a power of ten, each with the digits that tell it from the next. @param {number[]} range @param {number} most */
function roundTicks([low, high], most) {
  const least = (high - low) / Math.max(2, most);
  const power = Math.floor(Math.log10(least));
  const gap = [1, 2, 5, 10].map((times) => times * 10 ** power).find((each) => each >= least);
  if (!gap || !Number.isFinite(gap)) return [];
  const [first, largest] = [Math.ceil(low / gap), Math.max(Math.abs(low), Math.abs(high))];
  const plain = largest >= 1e-3 && largest < 1e6;
  return Array.from({ length: Math.floor(high / gap) - first + 1 }, (_, at) => {
    const value = rounded((first + at) * gap, 15);
    return { value, text: plain ? plainTick(value, largest) : formatNumber(value, 15) };
  });
}

/** A handful of round values on a logarithmic axis. @param {number[]} range In decades. @param {number} most */
function logTicks([low, high], most) {
  const span = high - low;
  if (span < 0.75) return roundTicks([10 ** low, 10 ** high], most);
  const stride =
    [1, 2, 3, 5, 10, 20, 50].find((decades) => span / decades <= Math.min(6, Math.max(3, most))) ?? 100;
  const mantissas = stride > 1 ? [1] : span < 1.7 ? [1, 2, 5] : span < 2.6 ? [1, 3] : [1];
  const ticks = [];
  for (let power = Math.floor(low / stride) * stride; power <= high; power += stride) {
    for (const mantissa of mantissas) {
      const value = Number(`${mantissa}e${power}`);
      const raised = `${mantissa > 1 ? `${mantissa}×` : ""}${formatPower(power)}`;
      ticks.push({ value, text: power === 0 || (low > -4 && high < 5) ? plainTick(value, value) : raised });
    }
  }
  return ticks.filter(({ value }) => Math.log10(value) >= low && Math.log10(value) <= high);
}

/** One tick alone gives no scale, so a short axis gets closer ones. @template Tick @param {(most: number) => Tick[]} make @param {number} most @returns {Tick[]} */
function twoOrMore(make, most) {
  const ticks = make(most);
  return ticks.length > 1 || !(most < 6) ? ticks : twoOrMore(make, Math.max(2, most) + 1);
}

/**
 * An axis's ticks, with as many labels as fit whole. Labels too wide for the left margin are turned upright.
 * @param {Json} layout @param {0 | 1} vertical @param {Size} size @param {Theme} theme
 */
export function ticksOf(layout, vertical, size, theme) {
  const { type, range, nticks = 12, tickvals, ticktext, title } = vertical ? layout.yaxis : layout.xaxis;
  const { box, x, y } = geometryOf(layout, size);
  const { scale } = theme;
  const most = Math.min(nticks, (vertical ? box.height : box.width) / (TICK_GAPS[vertical] * scale));
  /** @type {{value: number, text: string}[]} */
  const ticks =
    tickvals?.map((/** @type {number} */ value, /** @type {number} */ at) => ({
      value,
      text: String(ticktext?.[at] ?? value),
    })) ?? twoOrMore((count) => (type === "log" ? logTicks : roundTicks)(range, count), most);
  const widths = ticks.map(({ text }) => textWidth(text, TICK_TYPE_SIZE, theme));
  const titleRoom = title?.text ? 1.35 * (title.font?.size ?? TITLE_TYPE_SIZE * scale) : 0;
  const turned = Boolean(vertical) && Math.max(...widths) > box.left - titleRoom - 2 * TICK_LENGTH;
  const end = turned ? box.top + box.height + 4 : vertical ? size.height : size.width;
  let taken = vertical ? Number.POSITIVE_INFINITY : Number.NEGATIVE_INFINITY;
  const placed = ticks.map(({ value, text }, at) => {
    const pixel = (vertical ? y : x).toPixel(value);
    const half = (vertical && !turned ? TICK_TYPE_SIZE * scale : widths[at]) / 2;
    const clear = vertical ? pixel + half + 3 < taken : pixel - half - 6 > taken;
    const fits = clear && pixel - half >= 0 && pixel + half <= end;
    if (fits) taken = vertical ? pixel - half : pixel + half;
    return { value, pixel, text: fits ? text : "" };
  });
  return { ticks: placed, turned };
}

/** The layout with a left margin that has room for every label, up to two fifths of the figure. @param {Json} layout @param {Size} size @param {Theme} theme */
export function withRoomForTicks(layout, size, theme) {
  const most = { ...layout, margin: { ...layout.margin, l: 0.4 * size.width } };
  const widths = ticksOf(most, 1, size, theme).ticks.map(({ text }) =>
    textWidth(text, TICK_TYPE_SIZE, theme),
  );
  const l = Math.min(most.margin.l, Math.max(layout.margin.l, Math.max(...widths) + 2 * TICK_LENGTH + 1));
  return { ...layout, margin: { ...layout.margin, l } };
}

/** As much of a title as fits. @param {string} text @param {number} room @param {number} size @param {Theme} theme */
export function shortened(text, room, size, theme) {
  const characters = [...text];
  let shown = text;
  while (textWidth(shown, size, theme) > room && characters.pop()) shown = `${characters.join("")}…`;
  return shown;
}

/** One axis, with its grid lines, as SVG. Its title is plain text. @param {Json} layout @param {0 | 1} vertical @param {Size} size @param {Theme} theme */
export function drawAxis(layout, vertical, size, theme) {
  const {
    visible,
    showgrid = true,
    showline,
    mirror,
    ticks: marked,
    title,
  } = layout[vertical ? "yaxis" : "xaxis"];
  if (visible === false) return null;
  const { left, top, width, height } = boxOf(layout.margin, size);
  const { ticks, turned } = ticksOf(layout, vertical, size, theme);
  const [bottom, typeSize] = [top + height, TICK_TYPE_SIZE * theme.scale];
  const across = (/** @type {number} */ length) =>
    ticks.map(({ pixel }) => (vertical ? `M${left},${pixel}h${length}` : `M${pixel},${bottom}v${-length}`));
  const edges = vertical
    ? [`M${left - 0.5},${top}v${height}`, `M${left + width + 0.5},${top}v${height}`]
    : [`M${left},${bottom + 0.5}h${width}`, `M${left},${top - 0.5}h${width}`];
  const rules = [...edges.slice(0, showline ? (mirror ? 2 : 1) : 0), ...(marked ? across(-TICK_LENGTH) : [])];
  /** @param {number} x @param {number} y */
  const upright = (x, y) => ({ transform: `translate(${x},${y}) rotate(-90)` });
  /** @param {number} pixel */
  function place(pixel) {
    if (!vertical) return { x: pixel, y: bottom + TICK_LENGTH + typeSize };
    if (turned) return upright(left - 3 * TICK_LENGTH, pixel);
    return { x: left - TICK_LENGTH - 2, y: pixel + 0.35 * typeSize, "text-anchor": "end" };
  }
  const titleSize = title?.font?.size ?? TITLE_TYPE_SIZE * theme.scale;
  const titleStyle = {
    class: vertical ? "ytitle" : "xtitle",
    fill: title?.font?.color,
    "font-size": titleSize,
    "font-style": title?.font?.style,
    ...(vertical
      ? upright(1.1 * titleSize, top + height / 2)
      : { x: left + width / 2, y: size.height - 0.3 * titleSize }),
  };
  const room = vertical ? height : width;
  return svg(
    "g",
    { fill: theme.muted, "font-size": typeSize, "text-anchor": "middle" },
    showgrid && svg("path", { stroke: theme.grid, d: across(vertical ? width : height).join("") }),
    svg("path", { stroke: theme.rule, d: rules.join("") }),
    ...ticks.map(
      ({ pixel, text }) =>
        text && svg("text", { class: vertical ? "ytick" : "xtick", ...place(pixel) }, text),
    ),
    title?.text && svg("text", titleStyle, shortened(title.text, room, titleSize / theme.scale, theme)),
  );
}
