// Watches the page from outside, for benchmarks/page.py. Times are those at which a frame has been painted.

window.probe = (() => {
  /** Longer than any of the page's own pauses before a request or a redraw. */
  const QUIET_MILLISECONDS = 170;
  const PICTURE = ["#landscape-ground .trace-line, #landscape-ground .contour", "#landscape-paths .trace-line", "#curves .trace-line"];
  const now = () => performance.now();
  const all = (selector) => [...document.querySelectorAll(selector)];

  const painted = () =>
    new Promise((done) =>
      requestAnimationFrame(() => scheduler.postTask(() => done(now()), { priority: "user-blocking" })),
    );

  let inFlight = 0;
  let changed = false;
  const [realFetch, realSend, realAddress] = [fetch, XMLHttpRequest.prototype.send, URL.createObjectURL];
  function track(request) {
    inFlight++;
    request.catch(() => {}).then(() => inFlight--);
  }

  /** Only while a click is timed, so that drags and the first picture pay nothing for it. */
  function spy() {
    window.fetch = (...request) => {
      const response = realFetch(...request);
      track(response.then((answer) => answer.clone().arrayBuffer()));
      return response;
    };
    XMLHttpRequest.prototype.send = function (body) {
      track(new Promise((done) => this.addEventListener("loadend", done)));
      realSend.call(this, body);
    };
    URL.createObjectURL = (file) => {
      changed = true;
      return realAddress(file);
    };
    const observer = new MutationObserver((changes) => {
      changed ||= changes.some(({ target }) => !["toasts", "activity"].includes(target.id));
    });
    observer.observe(document, { subtree: true, childList: true, attributes: true, characterData: true });
    return observer;
  }

  /** An animation with a delay shows nothing until then. */
  function delayLeft(bar) {
    const [animation] = bar.getAnimations();
    return animation ? Math.max(0, animation.effect.getTiming().delay - animation.currentTime) : 0;
  }

  let acted = false;
  let timing;

  async function time(until) {
    const observer = spy();
    const began = await new Promise((done) => {
      for (const kind of ["pointerdown", "keydown", "input"])
        addEventListener(kind, (event) => done(event.timeStamp), { capture: true, once: true });
    });
    let [sign, result, lastBusy] = [Infinity, began, began];
    for (let frame = began; !acted || frame - lastBusy < QUIET_MILLISECONDS; ) {
      frame = await painted();
      for (const bar of all("progress, #activity"))
        if (bar.checkVisibility()) sign = Math.min(sign, frame + delayLeft(bar));
      if (changed) result = frame;
      if (changed || inFlight) lastBusy = frame;
      changed = false;
      if (until && document.querySelector(until)) break;
    }
    observer.disconnect();
    window.fetch = realFetch;
    return [Math.min(sign, result) - began, result - began];
  }

  return {
    /** By the wall clock, and since the page was asked for. */
    firstPicture: (async () => {
      while (!PICTURE.every((part) => document.querySelector(part))) await new Promise(requestAnimationFrame);
      const frame = await painted();
      return [performance.timeOrigin + frame, frame];
    })(),

    /** Times the next input, until the page is at rest or `until` matches. */
    arm(until) {
      acted = false;
      timing = time(until);
    },

    /** Milliseconds to the first progress bar, or else the result, and to the result. */
    read() {
      acted = true;
      return timing;
    },

    /** Counts the frames in which every one of these parts has moved. */
    countFresh(parts) {
      const shapes = () => parts.map((part) => all(part).map((mark) => mark.getAttribute("d") ?? mark.outerHTML).join());
      const counter = { frames: 0 };
      let seen = shapes();
      probe.fresh = counter;
      (function look() {
        const shown = shapes();
        if (shown.every((shape, at) => shape !== seen[at])) counter.frames++;
        seen = shown;
        if (probe.fresh === counter) requestAnimationFrame(look);
      })();
    },
  };
})();
