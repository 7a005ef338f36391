// The text, its translation and the drawings, each of which follows the one before.

const ALTERNATIVES = 3;
const LONGEST_WITH_ALTERNATIVES = 500; // characters; longer ones would be slow, and nobody would read them
const INVITATION = "Type a sentence, and see which words the model looks at as it writes each word of the "
  + "translation. Then edit the translation, and see how probable the model finds yours.";

class LiveTranslation {
  constructor(menus, viewer) {
    Object.assign(this, { menus, viewer, typed: byId("typed"), box: byId("translation") });
    this.newest = new Newest();
    this.box.addEventListener("input", () => this.followEdit());
    byId("restore").addEventListener("click", () => {
      this.edit(this.own.translatedText);
      this.box.focus();
    });
  }

  followText(pause) {
    const request = { ...this.menus.direction, q: this.typed.value };
    this.own = undefined; // the model's translation of this very text
    if (!request.q.trim()) {
      this.newest.stop();
      this.showAnswer();
      this.showNothing(INVITATION);
      return;
    }
    this.newest.start(async (ask) => {
      const alternatives = request.q.length > LONGEST_WITH_ALTERNATIVES ? 0 : ALTERNATIVES;
      try {
        this.showAnswer(await ask("translate", { ...request, alternatives }));
      } catch ({ message }) {
        this.showAnswer(undefined, message);
        this.showNothing("");
        return;
      }
      await this.draw(ask);
    }, pause);
  }

  followEdit(pause) {
    this.markEdit();
    if (this.typed.value.trim()) this.newest.start((ask) => this.draw(ask), pause);
  }

  edit(text) {
    this.box.value = text;
    this.followEdit(0);
  }

  get isEdited() {
    return this.box.value !== (this.own?.translatedText ?? "");
  }

  markEdit() {
    this.box.classList.toggle("edited", this.isEdited);
    byId("restore").hidden = !(this.isEdited && this.own);
  }

  showAnswer(answer, problem = "") {
    const { translatedText = "", alternatives = [], warnings, detectedLanguage } = answer ?? {};
    this.own = answer;
    this.box.value = translatedText;
    this.markEdit();
    byId("problem").textContent = problem;
    byId("detected").textContent = detectedLanguage ? this.menus.nameOf(detectedLanguage.language) : "";
    listWarnings(byId("warnings"), warnings);
    byId("others").hidden = alternatives.length === 0;
    byId("alternatives").replaceChildren();
    for (const text of alternatives) {
      const button = add(add(byId("alternatives"), "li"), "button", { type: "button", dir: "auto" });
      markNewWords(button, text, translatedText);
      button.addEventListener("click", () => this.edit(text));
    }
  }

  async draw(ask) {
    const request = { ...this.menus.direction, q: this.typed.value };
    if (this.isEdited) request.translation = this.box.value;
    if (!this.box.value.trim()) return this.showNothing("Type a translation for the model to read.");
    try {
      const line = await ask("frontend/drawing", request);
      if (this.own && !this.isEdited) this.own.probability = line.probability;
      this.showDrawing(line);
    } catch ({ message }) {
      this.showNothing(message);
    }
  }

  showDrawing(line) {
    const { scrollY } = window;
    byId("nothing").hidden = true;
    byId("sentence").hidden = false;
    const own = this.isEdited && this.own?.probability;
    byId("measures").textContent = [
      `Mean probability ${line.probability.toFixed(2)}${own ? ` (the model's own: ${own.toFixed(2)})` : ""}`,
      !this.isEdited && `confidence ${line.confidence.toFixed(2)}`,
      `${Math.round(100 * line.uncovered)}% uncovered`,
    ].filter(Boolean).join(" · ");
    this.viewer.show(line);
    window.scrollTo(0, scrollY); // the page was short for a moment
  }

  showNothing(reason) {
    Object.assign(byId("nothing"), { hidden: false, textContent: reason });
    byId("sentence").hidden = true;
  }
}

/** Alternatives differ in a word or two, which are hard to find unmarked. */
function markNewWords(element, text, best) {
  const wordsOf = (each) => each.split(/([\p{L}\p{M}\p{N}]+)/u);
  const unmatched = wordsOf(best);
  for (const word of wordsOf(text)) {
    const place = unmatched.indexOf(word);
    if (place >= 0) unmatched.splice(place, 1);
    if (place >= 0 || !word.trim()) element.append(word);
    else add(element, "mark", { textContent: word });
  }
}
