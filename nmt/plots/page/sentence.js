// The sentence on show: its two drawings, and what lights up under the pointer or the keyboard.

const HINT = "Point at a word, or reach it with Tab and the arrow keys.";

class SentenceView {
  constructor() {
    this.root = byId("sentence");
    for (const view of this.root.querySelectorAll(".view")) {
      view.addEventListener("pointerover", (event) => this.lightUp(event.target));
      view.addEventListener("pointerleave", () => this.lightUp(document.activeElement));
      view.addEventListener("focusin", (event) => this.lightUp(event.target));
      view.addEventListener("focusout", () => this.lightUp(document.body));
      view.addEventListener("keydown", (event) => this.moveFocus(view, event));
    }
    for (const button of this.root.querySelectorAll("[data-save]")) {
      const view = button.dataset.save;
      button.addEventListener("click", () => saveSvg(byId(view).firstChild, `${this.name}-${view}.svg`));
    }
  }

  show(sentence, show, unit) {
    this.root.hidden = !sentence;
    if (!sentence) return;
    this.name = `${sentence.number}-${show}-${unit}`;
    this.picture = pictureOf(sentence, show, unit);
    for (const side of SIDES) fillText(byId(side), sentence[side]);
    byId("measures").textContent = measuresOf(sentence);
    for (const key of byId("legend").children) key.hidden = this.picture[key.dataset.needs].length === 0;
    for (const view of this.root.querySelectorAll(".view")) view.replaceChildren();
    this.markers = [drawLines(byId("lines"), this.picture), drawHeatmap(byId("heatmap"), this.picture)];
    this.lightUp(document.body);
  }

  /** Light up the word or the cell that `element` is part of, or nothing if it is neither. */
  lightUp(element) {
    const { side, index, cell: position } = element.closest(".word, [data-cell]")?.dataset ?? {};
    const cell = this.picture.cells[position];
    const word = side && { side, index: Number(index) };
    const words = cell ? SIDES.map((each) => ({ side: each, index: cell[each] })) : word ? [word] : [];

    for (const lit of this.root.querySelectorAll(".active, .partner")) {
      lit.classList.remove("active", "partner");
      lit.style.removeProperty("--strength");
    }
    for (const lit of words.flatMap((each) => this.elementsOf(each))) lit.classList.add("active");
    for (const partner of word ? partnersOf(this.picture, word) : []) {
      for (const lit of this.elementsOf({ side: otherSide(side), index: partner[otherSide(side)] })) {
        lit.classList.add("partner");
        lit.style.setProperty("--strength", 0.25 + 0.75 * partner.strength);
      }
    }
    for (const mark of this.markers) mark(words);
    byId("readout").replaceChildren(...(cell ? this.describeCell(cell) : word ? this.describeWord(word) : [HINT]));
  }

  elementsOf({ side, index }, within = this.root) {
    return [...within.querySelectorAll(`.word[data-side="${side}"][data-index="${index}"]`)];
  }

  label(side, index) {
    return Object.assign(document.createElement("bdi"), { textContent: this.picture.labels[side][index] });
  }

  describeCell({ source, target, value }) {
    const weight = `: ${this.picture.scale.name} ${value.toFixed(2)}`;
    return [this.label("target", target), " and ", this.label("source", source), weight];
  }

  describeWord(word) {
    const { probabilities, gold, show, scale } = this.picture;
    const other = otherSide(word.side);
    const parts = [this.label(word.side, word.index)];
    const list = (name, cells, note) => {
      parts.push(` · ${name}: `, cells.length ? "" : "none");
      cells.forEach((cell, place) => parts.push(place ? ", " : "", this.label(other, cell[other]), note(cell)));
    };
    if (word.side === "target" && probabilities.length) {
      parts.push(` · probability ${probabilities[word.index].toFixed(2)}`);
    }
    list(show === "links" ? "links" : scale.name, partnersOf(this.picture, word), (cell) => ` ${cell.value.toFixed(2)}`);
    if (gold.length) {
      list("gold", gold.filter((cell) => cell[word.side] === word.index), (cell) => (cell.sure ? "" : " (possible)"));
    }
    return parts;
  }

  moveFocus(view, event) {
    const { side, index } = event.target.dataset;
    if (!side || event.altKey || event.ctrlKey || event.metaKey) return;
    const right = this.picture.direction[side] === "rtl" ? -1 : 1;
    const steps = { ArrowRight: right, ArrowLeft: -right, ArrowDown: 1, ArrowUp: -1, Home: -Infinity, End: Infinity };
    if (!(event.key in steps)) return;
    event.preventDefault();
    const next = Math.max(0, Math.min(this.picture.labels[side].length - 1, Number(index) + steps[event.key]));
    const [element] = this.elementsOf({ side, index: next }, view);
    event.target.tabIndex = -1;
    element.tabIndex = 0;
    element.focus();
  }
}
