// The list of sentences, searched and sorted. It grows a page at a time, so a long report opens at once.

const PAGE_SIZE = 200;
const ORDERS = {
  number: (a, b) => a.number - b.number,
  confidence: (a, b) => a.confidence - b.confidence,
  uncovered: (a, b) => b.uncovered - a.uncovered || a.confidence - b.confidence,
};

const searchable = (text) => text.normalize("NFKC").toLowerCase();

const byId = (id) => document.getElementById(id);

function fillText(element, { text, direction }) {
  element.textContent = text;
  element.dir = direction;
  return element;
}

class SentenceList {
  constructor(sentences, onSelect, noun = "sentences") {
    this.noun = noun;
    this.sentences = sentences;
    this.onSelect = onSelect;
    this.list = byId("list");
    byId("browser").hidden = sentences.length === 1;
    if (sentences[0]?.uncovered === undefined) byId("sort").querySelector("[value=uncovered]").remove();
    byId("search").addEventListener("input", () => this.refresh());
    byId("sort").addEventListener("change", () => this.refresh());
    byId("more").addEventListener("click", () => this.grow());
    this.list.addEventListener("keydown", (event) => this.moveSelection(event));
  }

  refresh() {
    const terms = searchable(byId("search").value).split(/\s+/);
    this.found = this.sentences.filter(({ source, target }) => {
      const text = searchable(`${source.text}\n${target.text}`);
      return terms.every((term) => text.includes(term));
    });
    this.found.sort(ORDERS[byId("sort").value]);
    byId("count").textContent = `${this.found.length} of ${this.sentences.length} ${this.noun}`;
    this.list.replaceChildren();
    this.list.parentElement.scrollTop = 0;
    this.grow();
    this.select(0);
  }

  grow() {
    const start = this.list.children.length;
    this.found.slice(start, start + PAGE_SIZE).forEach((sentence, offset) => {
      const button = this.list.appendChild(document.createElement("li")).appendChild(document.createElement("button"));
      const measures = Object.assign(document.createElement("span"), { className: "measures" });
      measures.textContent = measuresOf(sentence);
      button.append(measures, ...SIDES.map((side) => fillText(document.createElement("span"), sentence[side])));
      button.tabIndex = -1;
      button.addEventListener("click", () => this.select(start + offset));
    });
    byId("more").hidden = this.list.children.length === this.found.length;
  }

  select(position) {
    this.mark(false);
    this.position = position;
    this.mark(true);
    this.onSelect(this.found[position]);
  }

  get button() {
    return this.list.children[this.position]?.firstChild;
  }

  mark(isCurrent) {
    this.button?.setAttribute("aria-current", isCurrent);
    this.button?.setAttribute("tabindex", isCurrent ? 0 : -1);
  }

  moveSelection(event) {
    const next = this.position + { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!this.found[next]) return;
    event.preventDefault();
    if (next === this.list.children.length) this.grow();
    this.select(next);
    this.button.focus();
  }
}
