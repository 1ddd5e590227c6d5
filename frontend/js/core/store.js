// The page's one state. It is never changed in place, so an unchanged slice keeps its identity.

const READING_MILLISECONDS = 250;

/** @param {unknown} a @param {unknown} b */
function sameSlice(a, b) {
  if (!Array.isArray(a) || !Array.isArray(b)) return Object.is(a, b);
  return a.length === b.length && a.every((item, index) => Object.is(item, b[index]));
}

/** @param {State} initial */
export function createStore(initial) {
  let state = initial;
  let scheduled = false;
  /** @type {Set<() => void>} */
  const watchers = new Set();

  function notify() {
    scheduled = false;
    for (const watcher of watchers) watcher();
  }

  const store = {
    get: () => state,

    /** For actions. Watchers hear once of all that one event changed. @param {Partial<State>} parts */
    set(parts) {
      state = { ...state, ...parts };
      if (!scheduled) queueMicrotask(notify);
      scheduled = true;
    },

    /**
     * Calls `listener` now, and whenever the slice changes. An array is compared item by item.
     * @param {(state: State) => unknown} select
     * @param {(state: State) => void} listener
     */
    watch(select, listener) {
      /** @type {unknown} */
      let seen = Symbol("nothing yet");
      const watcher = () => {
        try {
          const slice = select(state);
          if (sameSlice(slice, seen)) return;
          seen = slice;
          listener(state);
        } catch (error) {
          reportError(error); // One panel's fault mustn't stop the others.
        }
      };
      watchers.add(watcher);
      watcher();
      return () => watchers.delete(watcher);
    },

    /**
     * As `watch`, for words and numbers. During a drag they change a few times a second, which is as fast as
     * they can be read, and leaves the frames to the pictures.
     * @param {(state: State) => unknown} select
     * @param {(state: State) => void} listener
     */
    watchText(select, listener) {
      let timer = 0;
      const catchUp = () => {
        clearTimeout(timer);
        timer = 0;
        listener(state);
      };
      store.watch(select, () => {
        if (state.results.dragging) timer ||= setTimeout(catchUp, READING_MILLISECONDS);
        else catchUp();
      });
      store.watch(
        () => state.results.dragging,
        () => timer && catchUp(),
      );
    },
  };
  return store;
}

/**
 * A selector whose value keeps its identity until one of its inputs changes.
 * @template T
 * @param {(state: State) => unknown} select
 * @param {(state: State) => T} compute
 * @returns {(state: State) => T}
 */
export function derived(select, compute) {
  /** @type {{slice: unknown, value: T} | undefined} */
  let last;
  return (state) => {
    const slice = select(state);
    if (!last || !sameSlice(slice, last.slice)) last = { slice, value: compute(state) };
    return last.value;
  };
}
