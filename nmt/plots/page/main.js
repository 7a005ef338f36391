// Starts the page, and joins the list and the switches to the line on show.

// In a notebook, a taller page scrolls within its frame, so that its labels and readout stay in view.
const TALLEST_FRAME = 900;

const main = byId("sentence");
const wanted = { ...main.dataset, ...history.state?.wanted }; // what to show, and in which unit
const choices = { ...history.state?.choices }; // the place that was last chosen in each line
const view = new LineView(byId("drawings"), () => {
  choices[view.line.number] = view.pointing.chosen;
  remember({ choices });
});

/** Offer only what the line has, and return the choice to draw. */
function settleSwitch(name, has) {
  const inputs = [...document.getElementsByName(name)];
  for (const input of inputs) input.disabled = !has[input.value];
  const offered = inputs.filter((input) => !input.disabled);
  const chosen = offered.find((input) => input.value === wanted[name]) ?? offered[0];
  chosen.checked = true;
  return chosen.value;
}

function showLine(line) {
  const [{ units }] = line.sentences;
  for (const side of SIDES) fillText(byId(side), line[side]);
  byId("measures").textContent = measuresOf(line);
  byId("note").textContent = line.note ?? "";
  for (const part of main.querySelectorAll("[data-for]")) {
    part.hidden = (part.dataset.for === "network") !== ("attention" in units.words);
  }
  const switches = [settleSwitch("show", units.words), settleSwitch("unit", units)];
  main.style.setProperty("--bar-height", `${byId("switches").offsetHeight}px`);
  view.show(line, ...switches, line === view.line ? undefined : choices[line.number]);
  if (window.frameElement) {
    window.frameElement.style.height = `${Math.min(TALLEST_FRAME, document.body.offsetHeight + 1)}px`;
  }
}

main.addEventListener("change", ({ target }) => {
  wanted[target.name] = target.value;
  remember({ wanted });
  showLine(view.line);
});

// Only the width matters to the drawings. It is 0 at first in a notebook's hidden cell.
let drawnWidth = window.innerWidth;
window.addEventListener("resize", () => {
  if (window.innerWidth !== drawnWidth && !main.hidden) showLine(view.line);
  drawnWidth = window.innerWidth;
});

new InputList(showLine, "sentences");
