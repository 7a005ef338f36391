// The two menus of languages, which together always name a direction that the server has.

const AUTO = "auto";

/** `fr-FR` and `FR` mean `fr`, unless a code has that very region. Another script is another language. */
function closestTo(label, codes) {
  const partsOf = (code) => {
    try {
      const { language, script, region } = new Intl.Locale(code.replaceAll("_", "-")).maximize();
      return [language, script, region];
    } catch {
      return [code]; // such as `auto`, or a name of the user's own
    }
  };
  const wanted = partsOf(label);
  const sharing = (count) => (code) => partsOf(code).slice(0, count).every((part, n) => part === wanted[n]);
  return codes.includes(label) ? label : (codes.find(sharing(3)) ?? codes.find(sharing(2)));
}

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

  /** What is not named or not offered gives way to the first that is. Says whether all named is offered. */
  choose({ source, target }) {
    const { source: from, target: to } = this.menus;
    const sources = [...from.options].map(({ value }) => value);
    const named = closestTo(source, sources);
    from.value = named ?? sources.find((code) => closestTo(target, this.targetsOf(code))) ?? sources[0];
    const targets = this.targetsOf(from.value);
    const chosen = closestTo(target, targets);
    to.replaceChildren(...targets.map((code) => new Option(this.nameOf(code), code, false, code === chosen)));
    byId("swap").hidden = !this.targetsOf(to.value).includes(from.value);
    byId("typed").lang = from.value === AUTO ? "" : from.value;
    byId("translation").lang = byId("alternatives").lang = to.value;
    return Boolean((named || !source || source === AUTO) && (chosen || !target));
  }

  targetsOf(source) {
    const sources = this.languages.filter(({ code }) => source === AUTO || source === code);
    return [...new Set(sources.flatMap(({ targets }) => targets))];
  }

  nameOf(wanted) {
    return this.languages.find(({ code }) => code === wanted).name;
  }
}
