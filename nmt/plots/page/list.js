// The list of inputs, searched and sorted. It grows a page at a time, so a long report opens at once.

const PAGE_SIZE = 200;
const ORDERS = {
  number: (a, b) => a.number - b.number,
  confidence: (a, b) => a.confidence - b.confidence,
  uncovered: (a, b) => b.uncovered - a.uncovered || a.confidence - b.confidence,
};

const searchable = (text) => text.normalize("NFKC").toLowerCase();

/** What the reader has set is kept in the browser's history, so Back and Reload bring all of it back. */
function remember(state) {
  try {
    history.replaceState({ ...history.state, ...state }, "");
  } catch {
    // Safari refuses when a held key asks too often, and a later call makes up for it.
  }
}

class InputList {
  /** `onSelect` is called with each input that comes on show. */
  constructor(onSelect, noun) {
    Object.assign(this, { onSelect, noun, inputs: JSON.parse(byId("data").textContent), list: byId("list") });
    const leftOut = JSON.parse(byId("left-out-data").textContent);
    for (const textContent of leftOut) add(byId("left-out").lastElementChild, "li", { textContent });
    byId("left-out").firstElementChild.append(` (${leftOut.length})`);
    byId("left-out").hidden = leftOut.length === 0;
    byId("browser").hidden = this.inputs.length === 1 && leftOut.length === 0;
    if (this.inputs[0]?.uncovered === undefined) byId("sort").querySelector("[value=uncovered]").remove();

    byId("search").addEventListener("input", () => this.refresh(this.current, this.picked));
    byId("sort").addEventListener("change", () => this.refresh());
    byId("more").addEventListener("click", () => this.grow());
    byId("help").hidden = window !== window.parent; // a notebook would repeat it under every result
    byId("explain").addEventListener("click", () => {
      byId("help").hidden = false;
      byId("help").scrollIntoView();
    });
    this.list.addEventListener("keydown", (event) => this.moveSelection(event));

    const { search = "", sort, number } = history.state ?? {};
    byId("search").value = byId("browser").hidden ? "" : search;
    byId("sort").value = sort;
    byId("sort").value ||= "number"; // on a first visit, no order has that name
    this.picked = this.inputs.find((input) => input.number === number);
    this.refresh(this.picked);
  }

  /** Show the first of `wanted` that the search finds, or else the first that it finds. */
  refresh(...wanted) {
    const [search, sort] = [byId("search").value, byId("sort").value];
    const terms = searchable(search).split(/\s+/);
    this.found = this.inputs.filter(({ number, source, target }) => {
      const text = searchable(`${source.text}\n${target.text}`);
      return terms.every((term) => text.includes(term) || term === `#${number}`);
    });
    this.found.sort(ORDERS[sort]);
    byId("count").textContent = `${this.found.length} of ${this.inputs.length} ${this.noun}`;
    byId("no-match").textContent = `Nothing in this report${search ? ` matches “${search}”` : ""}.`;
    this.list.replaceChildren();
    this.grow();
    remember({ search, sort });

    // With nothing to show, the page gets short and forgets how far it was scrolled.
    const [main, before] = [byId("sentence"), this.shown];
    if (!main.hidden) this.scrollY = window.scrollY;
    main.hidden = this.found.length === 0;
    byId("no-match").hidden = !main.hidden;
    this.select(wanted.find((input) => this.found.includes(input)) ?? this.found[0]);
    if (before && this.current === before) window.scrollTo(0, this.scrollY);
    if (!wanted.length) this.picked = this.current;
  }

  grow() {
    const start = this.list.children.length;
    for (const input of this.found.slice(start, start + PAGE_SIZE)) {
      const button = add(add(this.list, "li"), "button", { tabIndex: -1 });
      add(button, "span", { className: "measures", textContent: measuresOf(input) });
      for (const side of SIDES) fillText(add(button, "span"), input[side]);
      const models = input.models ?? [input];
      const warnings = models.flatMap((model) => model.warnings ?? []);
      addMarks(button, { memory: models[0].memory, warnings }, true);
      button.addEventListener("click", () => this.select((this.picked = input)));
    }
    byId("more").hidden = this.list.children.length === this.found.length;
  }

  select(input) {
    this.mark(false);
    this.current = input;
    if (!input) return;
    while (!this.button) this.grow();
    this.mark(true);
    // Only the list scrolls: on a narrow screen, the page would otherwise jump up to it.
    const scroller = this.list.parentElement;
    const [box, frame] = [this.button, scroller].map((element) => element.getBoundingClientRect());
    scroller.scrollTop += Math.min(box.top - frame.top, Math.max(0, box.bottom - frame.bottom));
    remember({ number: input.number });
    if (input === this.shown) return;
    if (this.shown) window.scrollBy(0, Math.min(0, byId("sentence").getBoundingClientRect().top));
    this.shown = input;
    this.onSelect(input);
  }

  get button() {
    return this.list.children[this.found.indexOf(this.current)]?.firstChild;
  }

  mark(isCurrent) {
    this.button?.setAttribute("aria-current", isCurrent);
    this.button?.setAttribute("tabindex", isCurrent ? 0 : -1);
  }

  moveSelection(event) {
    const next = this.found[this.found.indexOf(this.current) + { ArrowDown: 1, ArrowUp: -1 }[event.key]];
    if (!next) return;
    event.preventDefault();
    this.select((this.picked = next));
    this.button.focus();
  }
}
