// One line of text and its translation: two drawings for each sentence, and the readout under them.
// It needs only an empty element and report.css:  new LineView(element).show(line, "attention", "words")

const HINT = "Point at a word or a cell, or use Tab and the arrow keys. A click, a tap or Enter holds it.";
const VIEW_NAMES = { lines: "Lines", heatmap: "Heatmap" };

class LineView {
  /** `onChoice` is called when the chosen place may have changed. */
  constructor(root, onChoice = () => {}) {
    this.root = root;
    this.body = add(root, "div", { className: "models" });
    this.readout = add(add(root, "div", { className: "readout" }), "p", { role: "status" });
    this.drawings = [];
    const placeAt = ({ target }) => this.placeAt(target);
    this.pointing = new Pointing(this.body, placeAt, (place) => this.lightUp(place));
    for (const type of ["click", "focusin", "keyup"]) root.addEventListener(type, onChoice);
    // The screen's drawings scroll, and paper cannot.
    window.addEventListener("beforeprint", () => this.drawForPrint(true));
    window.addEventListener("afterprint", () => this.drawForPrint(false));
    matchMedia("print").addEventListener("change", ({ matches }) => this.drawForPrint(matches));
    // A long readout must not cover what was tapped.
    this.body.addEventListener("click", ({ target }) => {
      const covered = target.getBoundingClientRect().bottom - this.readout.getBoundingClientRect().top;
      if (placeOf(target) && covered > 0) window.scrollBy(0, covered + 4);
    });
  }

  /** `line` is what `describe_entry` gives. Showing the same one again keeps the reader's place in it. */
  show(line, show, unit, chosen = line === this.line ? this.pointing.chosen : undefined) {
    const returnToPlace = line === this.line ? this.markPlace() : undefined;
    Object.assign(this, { line, unit, drawings: [] });
    this.body.replaceChildren();
    // A drawing fits its column, whose width is known only once all are there.
    const columns = (line.models ?? [line]).map((model) => this.addColumn(model));
    const range = rangeOf(line, show, unit);
    line.sentences.forEach((sentence, number) => {
      this.drawSentence(columns[sentence.model ?? 0], pictureOf(sentence, show, unit, range), number);
    });
    this.pointing.choose(this.holds(chosen) ? chosen : undefined);
    returnToPlace?.();
  }

  addColumn(model) {
    const column = add(this.body, "div", { className: "model" });
    const head = add(column, "header");
    if (model.name) {
      add(head, "h2", { textContent: model.name });
      fillText(add(head, "p", { className: "target" }), model.target);
      add(head, "p", { className: "measures", textContent: `${measuresOf(model)} · ${model.note}` });
      addMarks(head, model);
    }
    return add(column, "div");
  }

  drawSentence(column, picture, number) {
    const sentence = this.line.sentences[number];
    const sentences = this.line.sentences.filter(({ model }) => model === sentence.model);
    const position = sentences.length > 1 && sentences.indexOf(sentence) + 1;
    const model = this.line.models?.[sentence.model] ?? this.line;
    const note = [model.name, model.memory, model.note].filter(Boolean).join(" · ");
    const section = add(column, "section");
    if (position) {
      add(section, "h2", { textContent: `Sentence ${position} of ${sentences.length}` });
      for (const side of SIDES) fillText(add(section, "p", { className: side }), sentence[side]);
    }
    for (const [view, textContent] of Object.entries(VIEW_NAMES)) {
      const ariaLabel = `Save the ${view} as SVG`;
      const save = add(add(section, "h3", { textContent }), "button", { textContent: "Save SVG", ariaLabel });
      const container = add(section, "div", { className: `view ${view}`, tabIndex: -1 });
      const room = container.clientWidth;
      const mark = DRAWERS[view](container, picture, room);
      const drawing = { picture, view, number, name: model.name, container, mark };
      this.drawings.push(drawing);
      drawLegend(add(section, "div", { className: "legend" }), picture, view, room);

      container.addEventListener("keydown", (event) => moveFocus(container, picture, view, event));
      container.addEventListener("focusin", ({ target }) => {
        if (!placeOf(target)) return;
        keepTabStop(container, target);
        if (target.matches(":focus-visible")) reveal(target, ...this.clearPart);
      });
      const name = [this.line.number, model.name, position, picture.show, this.unit, view];
      save.addEventListener("click", () => {
        const place = this.placeIn(drawing, this.pointing.chosen);
        saveFigure(picture, view, place, note, `${name.filter(Boolean).join("-")}.svg`);
      });
    }
  }

  drawForPrint(isPrinting) {
    for (const figure of this.body.querySelectorAll(".printed")) figure.remove();
    for (const drawing of isPrinting ? this.drawings : []) {
      const frame = add(this.body, "div", { className: "printed" });
      drawing.container.before(frame);
      drawWhole(frame, drawing.picture, drawing.view, this.placeIn(drawing, this.pointing.chosen));
    }
  }

  /** The top and the bottom of the part of the window that no bar covers. */
  get clearPart() {
    const top = parseFloat(getComputedStyle(this.root).getPropertyValue("--bar-height")) || 0;
    return [top, window.innerHeight - this.readout.offsetHeight];
  }

  /** A place here also knows its sentence, and the unit whose labels it counts. */
  placeAt(element) {
    const place = placeOf(element);
    const drawing = place && this.drawings.find(({ container }) => container.contains(element));
    return drawing && { ...place, sentence: drawing.number, unit: this.unit };
  }

  /** A remembered place may be from an earlier report in the same file. */
  holds(place) {
    const unit = place && this.line.sentences[place.sentence]?.units[place.unit];
    return unit && sidesOf(place).every((side) => place[side] < unit[side].labels.length);
  }

  /** In another model's drawing, a place keeps the sides whose text is the same there. */
  placeIn({ number, picture }, place) {
    const [here, there] = [number, place?.sentence].map((index) => this.line.sentences[index]);
    if (!there || (here !== there && here.model === there.model)) return undefined;
    const [to, from] = [here.units[this.unit], there.units[place.unit]];
    const isSame = (side) => here === there
      || (here[side].text === there[side].text && to[side].spans[0][0] === from[side].spans[0][0]);
    const found = {};
    for (const side of sidesOf(place).filter(isSame)) {
      found[side] = indexIn(to[side], from[side], place[side]);
    }
    if (!sidesOf(found).length) return undefined;
    const isDrawn = sidesOf(found).length === 1 || picture.cells.some((cell) => liesAt(cell, found));
    return isDrawn ? found : undefined;
  }

  lightUp(place) {
    this.readout.replaceChildren();
    for (const drawing of this.drawings) {
      const own = this.placeIn(drawing, place);
      if (own || drawing.isLit) drawing.mark(own);
      drawing.isLit = Boolean(own);
      if (own && drawing.view === "lines") {
        const name = drawing.name ? `${drawing.name}: ` : "";
        add(this.readout, "span").append(name, ...describePlace(drawing.picture, own));
      }
    }
    if (!this.readout.firstChild) this.readout.append(HINT);
  }

  /** Returns a function that scrolls new drawings, whatever their size, to where the old ones are. */
  markPlace() {
    const [top, bottom] = this.clearPart;
    const isInSight = (element) => {
      const [box, frame] = [element, element.closest("div")].map((each) => each.getBoundingClientRect());
      return box.bottom > top && box.top < bottom && box.right > frame.left && box.left < frame.right;
    };
    const chosenElements = () => this.drawings.map((drawing) => {
      const place = this.placeIn(drawing, this.pointing.chosen);
      return place && elementAt(drawing.container, place);
    });
    const scrollers = () => [...this.body.querySelectorAll(".lines, .columns, .cells")];
    const range = (scroller) => scroller.scrollWidth - scroller.clientWidth;
    const boxes = () => this.drawings.map(({ container }) => container.getBoundingClientRect());

    const shares = scrollers().map((each) => (range(each) ? each.scrollLeft / range(each) : null));
    const followed = chosenElements().map((element) => element && isInSight(element));
    const first = boxes().findIndex((box) => box.bottom > top);
    const [old, { scrollY }] = [boxes()[first], window];
    return () => {
      scrollers().forEach((each, index) => {
        if (shares[index] !== null) each.scrollLeft = shares[index] * range(each);
      });
      if (old?.height) {
        const [box, hiddenShare] = [boxes()[first], Math.max(0, top - old.top) / old.height];
        window.scrollBy(0, box.top - old.top + hiddenShare * (box.height - old.height));
      } else window.scrollTo(0, scrollY);
      chosenElements().forEach((element, index) => {
        if (followed[index] && element && !isInSight(element)) reveal(element, ...this.clearPart);
      });
    };
  }
}
