// Where the arrow keys lead in a drawing, and keeping what they reach in sight.

const KEY_STEPS = {
  ArrowRight: [1, 0], ArrowLeft: [-1, 0], ArrowDown: [0, 1], ArrowUp: [0, -1],
  Home: [-Infinity, 0], End: [Infinity, 0], PageDown: [0, 10], PageUp: [0, -10],
};

const clamp = (value, low, high) => Math.max(low, Math.min(high, value));

function moveFocus(container, picture, view, event) {
  const place = placeOf(event.target);
  if (!place || !KEY_STEPS[event.key] || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  const [across, down] = KEY_STEPS[event.key];
  const next = (view === "lines" ? nextInLines : nextInHeatmap)(container, picture, place, across, down);
  next?.focus({ preventScroll: true });
}

/** Home and End go by the text, and the arrows by the screen. */
function along(picture, side, step) {
  return picture.direction[side] === "rtl" && Number.isFinite(step) ? -step : step;
}

/** Up and down lead to the strongest partner in the other row. */
function nextInLines(container, picture, word, across, down) {
  const side = down ? SIDES[Number(down > 0)] : sidesOf(word)[0];
  const start = word[side] ?? partnersOf(picture, word)[0]?.[side] ?? word[otherSide(side)];
  const index = clamp(start + along(picture, side, across), 0, picture.labels[side].length - 1);
  return elementAt(container, { [side]: index });
}

/** The labels are row and column -1 of the grid, so the same keys lead from them into the cells and back. */
function nextInHeatmap(container, picture, place, across, down) {
  let steps = { source: along(picture, "source", across), target: down };
  if (place.source === undefined) { // beside a row, Home and End run down the labels
    steps = Number.isFinite(across) ? { source: across, target: down } : { source: 0, target: across };
  }
  const side = steps.source ? "source" : "target";
  const [step, last] = [steps[side], picture.labels[side].length - 1];
  const lowest = step === -1 && sidesOf(place).length === 2 ? -1 : 0;
  if (place[side] === undefined && step < 0) return undefined;
  // Text that the model never saw has no cells, and is stepped over.
  let index = clamp((place[side] ?? -1) + step, lowest, last);
  for (const further = step === -1 ? -1 : 1; index >= -1 && index <= last; index += further) {
    const next = elementAt(container, { ...place, [side]: index < 0 ? undefined : index });
    if (next) return next;
  }
}

/** Tab comes back to where the focus last was in each row of labels, and in the cells. */
function keepTabStop(container, element) {
  const kindOf = (each) => sidesOf(placeOf(each)).join();
  for (const stop of container.querySelectorAll("[tabindex='0']")) {
    if (kindOf(stop) === kindOf(element)) stop.tabIndex = -1;
  }
  element.tabIndex = 0;
}

/** The browser's own scrolling knows nothing of the bars and labels that stay on top of a drawing. */
function reveal(element, top, bottom) {
  const distance = (start, end, low, high) => Math.min(start - low, Math.max(0, end - high));
  const box = element.getBoundingClientRect();
  const scroller = element.closest("div");
  const { left, right } = scroller.getBoundingClientRect();
  scroller.scrollLeft += distance(box.left, box.right, left + 20, right - 20);
  const columns = element.closest(".rows, .cells")?.parentElement.firstChild;
  window.scrollBy(0, distance(box.top, box.bottom, top + (columns?.offsetHeight ?? 0), bottom - 4));
}
