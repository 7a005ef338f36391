// Which place the reader means. A click, a tap, an arrow key or Enter chooses one, and it stays.
// Tab and a moving mouse show another for the moment, but a resting mouse never wins over the keyboard.

class Pointing {
  /** `placeAt` gives an event's place, if it has one. `onChange` gets the place to light up. */
  constructor(root, placeAt, onChange) {
    this.onChange = onChange;
    root.addEventListener("pointermove", (event) => {
      if (event.pointerType !== "touch") this.light(placeAt(event));
    });
    root.addEventListener("pointerleave", () => this.light());
    root.addEventListener("focusin", (event) => this.light((this.focused = placeAt(event))));
    root.addEventListener("focusout", () => this.light((this.focused = undefined)));
    root.addEventListener("keydown", ({ key, defaultPrevented: hasMoved }) => {
      if (this.focused !== undefined && (hasMoved || key === "Enter")) this.choose(this.focused);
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
    [this.chosen, this.focused] = [place, undefined];
    this.lit = null; // so that new drawings are lit too
    this.light();
  }

  light(place = this.focused ?? this.chosen) {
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
