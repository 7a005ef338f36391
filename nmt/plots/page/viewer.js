// Joins the switches of viewer.html to the drawings of the line on show.

class Viewer {
  /** `wanted` says what to show, and in which unit. `onChange` is called when the reader may have chosen. */
  constructor(main, wanted, onChange = () => {}) {
    Object.assign(this, { main, wanted, view: new LineView(byId("drawings"), onChange) });
    byId("switches").addEventListener("change", ({ target }) => {
      wanted[target.name] = target.value;
      this.show(this.view.line);
      onChange();
    });
    // Only the width matters to the drawings. It is 0 at first in a notebook's hidden cell.
    let drawnWidth = window.innerWidth;
    window.addEventListener("resize", () => {
      if (window.innerWidth !== drawnWidth && !main.hidden) this.show(this.view.line);
      drawnWidth = window.innerWidth;
    });
  }

  /** `chosen` is a place to light up in a new line. */
  show(line, chosen) {
    const units = line.sentences.map((sentence) => sentence.units);
    const words = units.map((unit) => unit.words);
    byId("note").textContent = line.note ?? "";
    byId("marks").replaceChildren();
    addMarks(byId("marks"), line);
    for (const part of this.main.querySelectorAll("[data-for]")) {
      part.hidden = (part.dataset.for === "network") !== words.some((one) => one.attention);
    }
    const switches = [this.settleSwitch("show", words), this.settleSwitch("unit", units)];
    this.main.style.setProperty("--bar-height", `${byId("switches").offsetHeight}px`);
    this.view.show(line, ...switches, line === this.view.line ? undefined : chosen);
  }

  /** Offer only what all the `parts` of the line have, and return the choice to draw. */
  settleSwitch(name, parts) {
    const inputs = [...document.getElementsByName(name)];
    for (const input of inputs) input.disabled = !parts.every((part) => part[input.value]);
    const offered = inputs.filter((input) => !input.disabled);
    const chosen = offered.find((input) => input.value === this.wanted[name]) ?? offered[0];
    chosen.checked = true;
    return chosen.value;
  }
}
