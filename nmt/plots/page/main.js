// Starts the report, and joins its list to the line on show.

// In a notebook, a taller page scrolls within its frame, so that its labels and readout stay in view.
const TALLEST_FRAME = 900;

const main = byId("sentence");
const wanted = { ...main.dataset, ...history.state?.wanted };
const choices = { ...history.state?.choices }; // the place that was last chosen in each line
const viewer = new Viewer(main, wanted, () => {
  choices[viewer.view.line.number] = viewer.view.pointing.chosen;
  remember({ wanted, choices });
  fitFrame();
});

function fitFrame() {
  if (!window.frameElement) return;
  window.frameElement.style.height = `${Math.min(TALLEST_FRAME, document.body.offsetHeight + 1)}px`;
}

function showLine(line) {
  for (const side of SIDES) fillText(byId(side), line[side]);
  byId("target").hidden = Boolean(line.models); // each has its own
  byId("measures").textContent = line.models ? `#${line.number}` : measuresOf(line);
  viewer.show(line, choices[line.number]);
  fitFrame();
}

window.addEventListener("resize", fitFrame);
new InputList(showLine, "sentences");
