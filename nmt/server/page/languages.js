// The two menus of languages, which together always name a direction that the server has.

const AUTO = "auto";

class LanguageMenus {
  /** `languages` is what /languages gives. `onChange` is told whether the two were swapped. */
  constructor(languages, onChange) {
    this.languages = languages;
    this.menus = bySide((side) => byId(`${side}-language`));
    const sources = languages.filter(({ targets }) => targets.length);
    if (sources.length > 1) sources.push({ code: AUTO, name: "Detect the language" });
    this.menus.source.append(...sources.map(({ code, name }) => new Option(name, code)));

    for (const side of SIDES) {
      this.menus[side].addEventListener("change", () => {
        this.choose(this.direction);
        onChange(false);
      });
    }
    byId("swap").addEventListener("click", () => {
      this.choose({ source: this.direction.target, target: this.direction.source });
      onChange(true);
    });
  }

  get direction() {
    return bySide((side) => this.menus[side].value);
  }

  /** A language that is not offered gives way to the first that is. */
  choose({ source, target }) {
    const { source: from, target: to } = this.menus;
    from.value = source;
    from.value ||= from.options[0].value;
    const targets = this.targetsOf(from.value);
    to.replaceChildren(...targets.map((code) => new Option(this.nameOf(code), code, false, code === target)));
    byId("swap").hidden = !this.targetsOf(to.value).includes(from.value);
    byId("typed").lang = from.value === AUTO ? "" : from.value;
    byId("translation").lang = byId("alternatives").lang = to.value;
  }

  targetsOf(source) {
    const sources = this.languages.filter(({ code }) => source === AUTO || source === code);
    return [...new Set(sources.flatMap(({ targets }) => targets))];
  }

  nameOf(wanted) {
    return this.languages.find(({ code }) => code === wanted).name;
  }
}
