// The text, its translation and the drawings, each of which follows the one before.

const ALTERNATIVES = 3;
const LONGEST_WITH_ALTERNATIVES = 500; // characters; longer ones would be slow, and nobody would read them
const INVITATION = "Type a sentence, and see which words the model looks at as it writes each word of the "
  + "translation. Then edit the translation, and see how probable the model finds yours.";

class LiveTranslation {
  /** `onChange` is called when the text or its edit has changed. */
  constructor(menus, viewer, onChange) {
    Object.assign(this, { menus, viewer, onChange, typed: byId("typed"), box: byId("translation") });
    this.newest = new Newest();
    this.box.addEventListener("input", () => this.followEdit(this.box.value));
    byId("restore").addEventListener("click", () => {
      this.followEdit(this.own.translatedText, 0);
      this.box.focus();
    });
  }

  /** A link may bring an `edit` of the translation along. */
  followText(pause, edit) {
    this.own = undefined; // the model's answer to this very text
    this.followEdit(edit, pause);
  }

  followEdit(edit, pause) {
    this.edit = edit; // undefined while the translation is the model's
    this.showTranslation();
    this.refresh(pause);
    this.onChange();
  }

  /** Fetches what is missing. While the server is away, it keeps trying. */
  refresh(pause) {
    const request = { ...this.menus.direction, q: this.typed.value };
    if (!request.q.trim()) {
      this.newest.stop();
      this.showAnswer();
      return this.showNothing(INVITATION);
    }
    this.newest.start(async (ask) => {
      const alternatives = request.q.length > LONGEST_WITH_ALTERNATIVES ? 0 : ALTERNATIVES;
      try {
        if (!this.own) this.showAnswer(await ask("translate", { ...request, alternatives }));
        if (!this.box.value.trim()) return this.showNothing("Type a translation for the model to read.");
        this.showDrawing(await ask("frontend/drawing", { ...request, translation: this.edit }));
      } catch ({ message, status, isPassing }) {
        if (this.own && status === 400) return this.showNothing(message); // translated, but not to be drawn
        if (!this.own) this.showAnswer();
        this.showNothing("", isPassing ? `${message} The page keeps trying.` : message);
        if (isPassing) this.refresh(RETRY_PAUSE);
      }
    }, pause);
  }

  /** Until the answer comes, the last text's translation stays. */
  showTranslation() {
    if (this.edit === this.own?.translatedText) this.edit = undefined;
    const text = this.edit ?? this.own?.translatedText ?? this.box.value;
    if (text !== this.box.value) this.box.value = text; // or the caret would jump
    this.box.classList.toggle("edited", this.edit !== undefined);
    byId("restore").hidden = this.edit === undefined || !this.own;
  }

  showAnswer(answer) {
    const { translatedText = "", alternatives = [], warnings, detectedLanguage } = answer ?? {};
    this.own = answer;
    if (this.edit === undefined) this.box.value = "";
    this.showTranslation();
    byId("detected").textContent = detectedLanguage ? this.menus.nameOf(detectedLanguage.language) : "";
    listWarnings(byId("warnings"), warnings);
    byId("others").hidden = alternatives.length === 0;
    byId("alternatives").replaceChildren();
    for (const text of alternatives) {
      const button = add(add(byId("alternatives"), "li"), "button", { type: "button", dir: "auto" });
      markNewWords(button, text, translatedText);
      button.addEventListener("click", () => this.followEdit(text, 0));
    }
  }

  showDrawing(line) {
    const { scrollY } = window;
    showProblem("");
    byId("nothing").hidden = true;
    byId("sentence").hidden = false;
    const own = this.edit !== undefined && line.ownProbability;
    byId("measures").textContent = [
      `Mean probability ${line.probability.toFixed(2)}${own ? ` (the model's own: ${own.toFixed(2)})` : ""}`,
      this.edit === undefined && `confidence ${line.confidence.toFixed(2)}`,
      `${Math.round(100 * line.uncovered)}% uncovered`,
    ].filter(Boolean).join(" · ");
    this.viewer.show(line);
    window.scrollTo(0, scrollY); // the page was short for a moment
  }

  showNothing(reason, problem = "") {
    showProblem(problem);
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
