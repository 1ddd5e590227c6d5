import { h, svg } from "./dom.js";

/** Strokes on a 16 × 16 grid. */
const PATHS = {
  close: "M4 4l8 8M12 4l-8 8",
  plus: "M8 3v10M3 8h10",
  minus: "M3 8h10",
  check: "M3 8.5l3.2 3L13 4.5",
  down: "M4.5 6.5L8 10l3.5-3.5",
  up: "M4.5 9.5L8 6l3.5 3.5",
  edit: "M3 13l.6-3 7.4-7.4L13.4 5 6 12.4z",
  play: "M5 3l8 5-8 5z",
  pause: "M5.5 3.5v9M10.5 3.5v9",
  first: "M4 3.5v9M12 3.5L6.5 8l5.5 4.5",
  last: "M12 3.5v9M4 3.5L9.5 8 4 12.5",
  back: "M10.5 3.5L5 8l5.5 4.5",
  forward: "M5.5 3.5L11 8l-5.5 4.5",
  pin: "M5.5 2h5M6.5 2v4.5L4 9.5h8l-2.5-3V2M8 9.5V14",
  settings: "M2 5h6M11 5h3M2 11h3M8 11h6M9.5 3.2v3.6M6.5 9.2v3.6",
  fit: "M2.5 6V2.5H6M10 2.5h3.5V6M13.5 10v3.5H10M6 13.5H2.5V10",
  theme: "M13.5 9.5A5.7 5.7 0 0 1 6.5 2.5a5.7 5.7 0 1 0 7 7z",
  projector: "M1.5 2.5h13M2.5 2.5v8h11v-8M8 10.5v2M5.5 14.5l2.5-2 2.5 2",
  smooth: "M2 3c2 0 2.5 9 6 9s3.5-2 6-2",
  trail: "M2 13.5h12M2 11.5l12-4M2 9l10-6.5",
  dice: "M2.5 2.5h11v11h-11zM5.5 5.5h.01M10.5 5.5h.01M8 8h.01M5.5 10.5h.01M10.5 10.5h.01",
};

/** @param {keyof typeof PATHS} name */
export function icon(name) {
  return svg(
    "svg",
    { class: `icon icon-${name}`, viewBox: "0 0 16 16", "aria-hidden": "true" },
    svg("path", { d: PATHS[name] }),
  );
}

/** @param {keyof typeof PATHS} name @param {string} label @param {(event: MouseEvent) => void} onclick */
export function iconButton(name, label, onclick) {
  return h(
    "button",
    { type: "button", class: "icon-button", title: label, "aria-label": label, onclick },
    icon(name),
  );
}
