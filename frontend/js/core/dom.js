// Elements are built, never parsed from strings, so a user's text stays text.

/** @template {Element} E @param {E} element @param {Json} attributes @param {Child[]} children */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value === null || value === undefined || value === false) continue;
    if (typeof value === "function") element.addEventListener(name.slice(2), value);
    else element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...present(children));
  return element;
}

/** @param {Child[]} children */
function present(children) {
  return /** @type {(Node | string)[]} */ (children.filter(Boolean));
}

/**
 * `h("button", { class: "quiet", onclick: undo }, "Undo")`. Null and false are left out.
 * @template {keyof HTMLElementTagNameMap} T
 * @param {T} tag
 * @param {Json} [attributes]
 * @param {...Child} children
 */
export function h(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

/**
 * As `h`, for SVG.
 * @template {keyof SVGElementTagNameMap} T
 * @param {T} tag
 * @param {Json} [attributes]
 * @param {...Child} children
 */
export function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** @param {Element} element @param {...Child} children */
export function replace(element, ...children) {
  element.replaceChildren(...present(children));
}

/** Leaves the element alone when nothing changes, which spares a layout. @param {Node} node @param {string} text */
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

let idsMade = 0;

export function uniqueId() {
  return `control-${++idsMade}`;
}

/** A `<math>` element from the server's MathML, which may be a whole one or its inside. @param {string} markup */
export function math(markup) {
  const template = document.createElement("template");
  template.innerHTML = markup.startsWith("<math") ? markup : `<math>${markup}</math>`;
  // Some fonts' next size of bracket is three lines tall, and a mere subscript would call for it.
  for (const operator of template.content.querySelectorAll("mo")) {
    if (/^[()]$/.test(operator.textContent ?? "") && !operator.parentElement?.querySelector("mfrac, mtable"))
      operator.setAttribute("stretchy", "false");
  }
  return /** @type {MathMLElement} */ (document.importNode(template.content, true).firstElementChild);
}

/** For an operator that begins a piece of a formula, where it would pass for a sign. @param {Element} operator */
export function spaceAsInfix(operator) {
  const space = operator.textContent === "=" ? "0.28em" : "0.22em";
  for (const side of ["lspace", "rspace"]) operator.setAttribute(side, space);
}

/**
 * An equation as a run of `<math>` pieces, cut before each outermost = + −, so that a long one wraps.
 * Chromium doesn't break lines within MathML.
 * @param {string} markup
 */
export function wrappingMath(markup) {
  const whole = math(markup);
  const rightSide = whole.lastElementChild;
  if (rightSide?.localName === "mrow") rightSide.replaceWith(...rightSide.children);
  const pieces = [math("")];
  for (const part of [...whole.children]) {
    const joins = part.localName === "mo" && !part.hasAttributes() && /^[=+−]$/.test(part.textContent ?? "");
    if (joins && pieces.at(-1)?.lastElementChild?.localName !== "mo") {
      spaceAsInfix(part);
      pieces.push(math(""));
    }
    if (part.localName === "mtext" && /^(if|else)\s/.test(part.textContent ?? "")) pieces.push(math(""));
    pieces.at(-1)?.append(part);
  }
  return h("div", { class: "wrapping-math" }, ...pieces.flatMap((piece) => [piece, h("wbr")]));
}

/** A run's colour, as a dot. @param {string} colour */
export function swatch(colour) {
  return h("span", { class: "swatch", style: `--colour:${colour}`, "aria-hidden": "true" });
}

/** An SVG arrow between two pixels, in `currentColor`. @param {number[]} from @param {number[]} to @param {Json} [attributes] */
export function arrow(from, to, attributes = {}) {
  return svg("path", { d: arrowPath(from, to), class: "arrow", ...attributes });
}

/** @param {number[]} from @param {number[]} to @param {number} [head] The longest that the head may be. */
export function arrowPath([x0, y0], [x1, y1], head = 8) {
  const angle = Math.atan2(y1 - y0, x1 - x0);
  const size = Math.min(head, Math.hypot(x1 - x0, y1 - y0) / 2);
  const barb = (/** @type {number} */ turn) =>
    `${x1 - size * Math.cos(angle + turn)},${y1 - size * Math.sin(angle + turn)}`;
  return `M${x0},${y0}L${x1},${y1}M${barb(0.45)}L${x1},${y1}L${barb(-0.45)}`;
}
