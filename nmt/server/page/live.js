// Starts the live page. The text is kept after the address's #, which a browser never sends to the server.

const LONGEST_IN_ADDRESS = 2000; // characters

function start(settings, languages) {
  const typed = byId("typed");
  const menus = new LanguageMenus(languages, (areSwapped) => {
    if (areSwapped) typed.value = byId("translation").value || typed.value;
    follow(0);
  });
  const live = new LiveTranslation(menus, new Viewer(byId("sentence"), { show: "attention", unit: "words" }));

  function follow(pause) {
    live.followText(pause);
    const q = typed.value.length > LONGEST_IN_ADDRESS ? "" : typed.value;
    try {
      history.replaceState(null, "", `#${new URLSearchParams({ ...menus.direction, q })}`);
    } catch {
      // Safari refuses when it is asked too often, and a later key makes up for it.
    }
  }

  function readAddress() {
    const given = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
    menus.choose({ ...bySide((side) => settings.language[side].code), ...given });
    typed.value = given.q ?? typed.value;
    live.followText(0);
  }

  typed.addEventListener("input", () => follow());
  byId("key").addEventListener("input", () => live.followText());
  byId("key-field").hidden = !settings.keyRequired;
  byId("help").prepend(byId("more-help").content);
  byId("explain").addEventListener("click", () => byId("help").scrollIntoView());
  window.addEventListener("hashchange", readAddress);
  acceptFiles(menus, settings.supportedFilesFormat);
  readAddress();
}

byId("desk").addEventListener("submit", (event) => event.preventDefault());
Promise.all([ask("frontend/settings"), ask("languages")]).then(
  (answers) => start(...answers),
  ({ message }) => (byId("problem").textContent = message),
);
