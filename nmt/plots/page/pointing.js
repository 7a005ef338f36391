// Which place the reader means. A click, a tap or the focus chooses one, and it stays until the next.
// A moving mouse shows another for the moment, but a resting one never wins over the keyboard.

class Pointing {
  /** `placeAt` gives an event's place, if it has one. `onChange` gets the place to light up. */
  constructor(root, placeAt, onChange) {
    this.onChange = onChange;
    root.addEventListener("pointermove", (event) => {
      if (event.pointerType !== "touch") this.light(placeAt(event));
    });
    root.addEventListener("pointerleave", () => this.light());
    root.addEventListener("focusin", (event) => {
      if (placeAt(event) !== undefined) this.choose(placeAt(event));
    });
    root.addEventListener("click", (event) => {
      // A click on an empty part of a drawing lets go, and one on a button does not.
      const place = placeAt(event);
      if (place !== undefined || event.target.closest("svg, canvas")) this.choose(place);
    });
    document.addEventListener("keydown", ({ key, target }) => {
      if (key === "Escape" && target.type !== "search") this.choose(undefined);
    });
  }

  choose(place) {
    this.chosen = place;
    this.lit = null; // so that new drawings are lit too
    this.light();
  }

  light(place = this.chosen) {
    const lit = JSON.stringify(place);
    if (lit !== this.lit) this.onChange(place);
    this.lit = lit;
  }
}

/** A text as a row of buttons, whose places are their indices. */
function addWordButtons(parent, words) {
  return words.map((textContent, value) => add(parent, "button", { textContent, value }));
}

function wordButtonAt({ target }) {
  return target.matches("#words button") ? Number(target.value) : undefined;
}

function markWordButton(index) {
  for (const button of document.querySelectorAll("#words button")) {
    button.classList.toggle("active", Number(button.value) === index);
  }
}
