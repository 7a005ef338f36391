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
    const [{ units }] = line.sentences;
    byId("note").textContent = line.note ?? "";
    for (const part of this.main.querySelectorAll("[data-for]")) {
      part.hidden = (part.dataset.for === "network") !== ("attention" in units.words);
    }
    const switches = [this.settleSwitch("show", units.words), this.settleSwitch("unit", units)];
    this.main.style.setProperty("--bar-height", `${byId("switches").offsetHeight}px`);
    this.view.show(line, ...switches, line === this.view.line ? undefined : chosen);
  }

  /** Offer only what the line has, and return the choice to draw. */
  settleSwitch(name, has) {
    const inputs = [...document.getElementsByName(name)];
    for (const input of inputs) input.disabled = !has[input.value];
    const offered = inputs.filter((input) => !input.disabled);
    const chosen = offered.find((input) => input.value === this.wanted[name]) ?? offered[0];
    chosen.checked = true;
    return chosen.value;
  }
}
