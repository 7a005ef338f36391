// Starts the live page. What it shows is kept after the address's #, which a browser never sends to a server.

const LONGEST_LINK = 32_000; // characters; every browser opens that many
const TOO_LONG = "The text is too long for a link, so the page's address does not hold it.";
const FIRST_VIEW = { show: "attention", unit: "words" };

function start(settings, languages) {
  const [typed, key, wanted] = [byId("typed"), byId("key"), { ...FIRST_VIEW }];
  const menus = new LanguageMenus(languages, (areSwapped) => {
    if (areSwapped) typed.value = byId("translation").value || typed.value;
    live.followText(0);
  });
  const live = new LiveTranslation(menus, new Viewer(byId("sentence"), wanted), writeAddress);

  /** Returns the link. The tab's history keeps a text that is too long for it, so Reload loses nothing. */
  function writeAddress() {
    const fields = Object.entries({ ...menus.direction, ...wanted, q: typed.value, translation: live.edit })
      .filter(([name, value]) => value !== FIRST_VIEW[name]);
    const linkOf = (entries) => new URL(`#${new URLSearchParams(entries)}`, location).href;
    const fits = linkOf(fields).length <= LONGEST_LINK;
    const link = linkOf(fits ? fields : menus.direction);
    byId("notice").textContent = fits ? "" : TOO_LONG;
    byId("copy-link").disabled = !fits;
    try {
      history.replaceState(fields, "", link);
    } catch {
      // Safari refuses when it is asked too often, and a later key makes up for it.
    }
    return link;
  }

  function readAddress() {
    const given = Object.fromEntries(history.state ?? new URLSearchParams(location.hash.slice(1)));
    const isOffered = menus.choose(given);
    for (const name in FIRST_VIEW) wanted[name] = given[name] ?? FIRST_VIEW[name];
    typed.value = given.q ?? typed.value;
    live.followText(0, isOffered ? given.translation : undefined);
    if (isOffered) return;
    const asked = [given.source && `from ${given.source}`, given.target && `into ${given.target}`];
    const [from, to] = SIDES.map((side) => menus.menus[side].selectedOptions[0].text);
    byId("notice").textContent = `The link asks for a translation ${asked.filter(Boolean).join(" ")}, `
      + `which this server does not have. The page shows ${from} → ${to}.`;
  }

  typed.addEventListener("input", () => live.followText());
  key.addEventListener("input", () => live.refresh());
  keepForTheTab(key);
  byId("key-field").hidden = !settings.keyRequired;
  byId("switches").addEventListener("change", writeAddress);
  copyOnClick(byId("copy-translation"), () => byId("translation").value);
  copyOnClick(byId("copy-link"), writeAddress);
  byId("help").prepend(byId("more-help").content);
  byId("explain").addEventListener("click", () => byId("help").scrollIntoView());
  window.addEventListener("hashchange", readAddress);
  acceptFiles(menus, settings.supportedFilesFormat);
  readAddress();
}

function keepForTheTab(input) {
  try {
    input.value = sessionStorage.getItem(input.id) ?? "";
    input.addEventListener("input", () => sessionStorage.setItem(input.id, input.value));
  } catch {
    // A browser that blocks all cookies has no storage either.
  }
}

/** `navigator.clipboard` is missing under plain HTTP, which is how other machines reach the server. */
function copyOnClick(button, textOf) {
  const label = button.textContent;
  button.addEventListener("click", () => {
    const holder = add(document.body, "textarea", { value: textOf(), readOnly: true, id: "copied" });
    holder.select();
    button.textContent = document.execCommand("copy") ? "Copied" : "Cannot copy";
    holder.remove();
    button.focus();
    setTimeout(() => (button.textContent = label), 1500);
  });
}

function connect() {
  Promise.all([ask("frontend/settings"), ask("languages")]).then((answers) => start(...answers), (error) => {
    showProblem(error.message);
    if (error.isPassing) setTimeout(connect, RETRY_PAUSE);
  });
}

byId("desk").addEventListener("submit", (event) => event.preventDefault());
connect();
