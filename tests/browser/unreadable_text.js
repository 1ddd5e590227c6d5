// Lists the text on the page that is cut off with no sign of it, and the labels of figures that lie on each other.
() => {
  const SLACK = 1.5;
  const findings = [];
  const named = (element) => `${element.closest("[id]").id}: ${element.value || element.textContent}`.slice(0, 80);
  const isShown = (element) =>
    element.checkVisibility({ visibilityProperty: true }) && !element.closest(".unseen, .backdrop, #js-plotly-tester");

  /** Whether an ancestor hides a part of this box, other than by scrolling or behind an ellipsis. */
  function isCut(element, box) {
    const open = { x: true, y: true };
    for (let outer = element; outer; outer = outer.parentElement) {
      const style = getComputedStyle(outer);
      if (style.textOverflow === "ellipsis") return false;
      const edge = outer.getBoundingClientRect();
      const beyond = {
        x: box.left < edge.left - SLACK || box.right > edge.right + SLACK,
        // A line's box is taller than its letters.
        y: box.top < edge.top - box.height / 5 - SLACK || box.bottom > edge.bottom + box.height / 5 + SLACK,
      };
      for (const [axis, overflow] of Object.entries({ x: style.overflowX, y: style.overflowY })) {
        if (["auto", "scroll"].includes(overflow)) open[axis] = false;
        const hides = overflow !== "visible" || /paint|strict|content/.test(style.contain);
        if (open[axis] && hides && beyond[axis]) return true;
      }
    }
    return open.x && box.right > document.documentElement.clientWidth + SLACK;
  }

  const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  for (let node = texts.nextNode(); node; node = texts.nextNode()) {
    const element = node.parentElement;
    if (!node.data.trim() || !isShown(element) || element.closest("select, textarea")) continue;
    const range = new Range();
    range.selectNode(node);
    // A stretched operator's text isn't where it is drawn.
    const boxes = (element.localName === "mo" ? element : range).getClientRects();
    if ([...boxes].some((box) => isCut(element, box))) findings.push(`cut, ${named(element)}`);
  }

  const ruler = new OffscreenCanvas(1, 1).getContext("2d");
  for (const input of [...document.querySelectorAll("input.number")].filter(isShown)) {
    const { fontSize, fontFamily, paddingLeft } = getComputedStyle(input);
    ruler.font = `${fontSize} ${fontFamily}`;
    const room = input.clientWidth - 2 * Number.parseFloat(paddingLeft);
    if (ruler.measureText(input.value || input.placeholder).width > room + 0.5)
      findings.push(`cut, ${input.ariaLabel}: ${input.value || input.placeholder}`);
  }

  for (const select of [...document.querySelectorAll(".run select, .step-chooser select")].filter(isShown)) {
    const { fontWeight, fontSize, fontFamily, paddingLeft, paddingRight } = getComputedStyle(select);
    ruler.font = `${fontWeight} ${fontSize} ${fontFamily}`;
    const room = select.clientWidth - Number.parseFloat(paddingLeft) - Number.parseFloat(paddingRight);
    const { text } = select.selectedOptions[0];
    if (ruler.measureText(text).width > room + SLACK) findings.push(`cut, ${select.ariaLabel}: ${text}`);
  }

  for (const panel of document.querySelectorAll(".panel")) {
    const labels = [...panel.querySelectorAll("svg text")].filter((text) => isShown(text) && text.textContent.trim());
    const boxes = labels.map((label) => label.getBoundingClientRect());
    boxes.forEach((one, at) => {
      boxes.slice(0, at).forEach((other, before) => {
        const across = Math.min(one.right, other.right) - Math.max(one.left, other.left);
        const down = Math.min(one.bottom, other.bottom) - Math.max(one.top, other.top);
        if (Math.min(across, down) > 3) findings.push(`overlap, ${named(labels[at])} / ${labels[before].textContent}`);
      });
    });
  }
  return findings;
}
