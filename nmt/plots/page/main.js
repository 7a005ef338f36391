// Starts the page, and joins the list and the switches to the sentence on show.

const view = new SentenceView();
const wanted = { ...byId("sentence").dataset }; // what to show, and in which unit
let current;

/** Offer only what the sentence has, and return the choice to draw. */
function settleSwitch(name, has) {
  const inputs = [...document.getElementsByName(name)];
  for (const input of inputs) input.disabled = !has[input.value];
  const offered = inputs.filter((input) => !input.disabled);
  const chosen = offered.find((input) => input.value === wanted[name]) ?? offered[0];
  chosen.checked = true;
  return chosen.value;
}

function showSentence(sentence) {
  current = sentence;
  if (sentence) view.show(sentence, settleSwitch("show", sentence.units.words), settleSwitch("unit", sentence.units));
  else view.show(null);
  // In a notebook.
  if (window.frameElement) window.frameElement.style.height = `${document.body.offsetHeight + 1}px`;
}

byId("sentence").addEventListener("change", ({ target }) => {
  wanted[target.name] = target.value;
  showSentence(current);
});

// Only the width matters to the drawings. It is 0 at first in a notebook's hidden cell.
let drawnWidth = window.innerWidth;
window.addEventListener("resize", () => {
  if (window.innerWidth !== drawnWidth) showSentence(current);
  drawnWidth = window.innerWidth;
});

new SentenceList(JSON.parse(byId("data").textContent), showSentence).refresh();
