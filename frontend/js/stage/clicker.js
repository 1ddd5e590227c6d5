// A presenter's remote sends Page Up and Page Down, or the arrows, which are playback's unless a talk is on.

/** @type {Record<string, number>} */
const PAGES = { PageDown: 1, PageUp: -1 };
/** @type {Record<string, number>} */
const ARROWS = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 };
const PAGING = 'textarea, dialog, [role="menu"]';
const TYPING = `${PAGING}, select, input[type="text"]`;

/** Whether the key is free for the page as a whole. @param {KeyboardEvent} event @param {string} [takers] */
export function isFreeKey({ target, defaultPrevented, altKey, ctrlKey, metaKey }, takers = TYPING) {
  return !(
    defaultPrevented ||
    altKey ||
    ctrlKey ||
    metaKey ||
    /** @type {Element} */ (target).closest(takers)
  );
}

/** @param {Store} store */
export function createClicker(store) {
  /** @type {((by: number) => boolean)[]} */
  const turners = [];
  const isPresenting = () => store.get().results.stage?.presenting;
  addEventListener("keydown", (event) => {
    const arrowsTurn = isPresenting() && !event.shiftKey && !(event.target instanceof HTMLInputElement);
    const by = PAGES[event.key] ?? (arrowsTurn && ARROWS[event.key]);
    const isClickers = isPresenting() && event.key in PAGES;
    if (!by || !isFreeKey(event, isClickers ? PAGING : TYPING)) return;
    // What was typed and not yet entered belongs to this scene, and not to the next.
    if (!isFreeKey(event)) /** @type {HTMLElement} */ (event.target).blur();
    if (turners.some((turn) => turn(by)) || isPresenting()) event.preventDefault();
  });
  // A menu would keep the arrows after its choice is made.
  addEventListener("change", ({ target }) => {
    if (isPresenting() && target instanceof HTMLSelectElement) target.blur();
  });
  // Or the clicker's next press would go to whatever the mouse last moved.
  addEventListener("pointerup", () => {
    const focused = /** @type {HTMLElement | null} */ (document.activeElement);
    if (isPresenting() && !focused?.closest(TYPING)) focused?.blur();
  });
  return {
    /** `turn` goes one on or one back, and says whether it could. The last that was added is asked first. @param {(by: number) => boolean} turn */
    add: (turn) => void turners.unshift(turn),
  };
}
