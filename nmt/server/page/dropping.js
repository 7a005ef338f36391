// Files that are chosen or dropped anywhere on the page. Each is saved as soon as it is translated.

function acceptFiles(menus, endings) {
  const input = byId("file");
  input.accept = endings.join();
  byId("endings").textContent = endings.join(" ");
  byId("choose").addEventListener("click", () => input.click());
  input.addEventListener("change", () => {
    for (const file of input.files) translateFile(file, menus.direction);
    input.value = ""; // so that the same file can be chosen again
  });
  for (const type of ["dragover", "dragleave", "drop"]) {
    document.addEventListener(type, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      document.body.classList.toggle("dragging", type === "dragover");
      for (const item of type === "drop" ? event.dataTransfer.items : []) {
        if (item.kind !== "file") continue;
        translateFile(item.getAsFile(), menus.direction, item.webkitGetAsEntry()?.isDirectory);
      }
    });
  }
}

async function translateFile(file, direction, isFolder) {
  const item = add(byId("translated-files"), "li", { textContent: `Translating ${file.name}…` });
  reportOn(item);
  try {
    if (isFolder) throw new Error(`${file.name} is a folder. Drop its files, or give it to nmt translate.`);
    const { download, href, warnings } = await translated(file, direction);
    item.replaceChildren();
    add(item, "a", { href, download, textContent: download }).click();
    const list = add(item, "ul", { className: "warnings" });
    listWarnings(list, warnings);
    if (list.children.length) list.before(` · ${counted(list.children.length, "warning")}`);
  } catch ({ message }) {
    const textContent = message.includes(file.name) ? message : `${file.name}: ${message}`;
    Object.assign(item, { className: "failed", textContent });
  }
  reportOn(item);
}

/** The page keeps a copy, so that its link outlasts the server's. */
async function translated(file, direction) {
  const failing = (cause) => (error) => Promise.reject(new Error(`${cause} ${error.message}`));
  // To `fetch`, a file that cannot be read looks like a server that is away.
  await file.slice(0, 1).arrayBuffer().catch(failing("The file cannot be read."));
  const form = new FormData();
  for (const [name, value] of Object.entries({ ...direction, file })) form.set(name, value);
  const { translatedFileUrl, warnings } = await ask("translate_file", form);
  const read = async (response) => ({
    download: decodeURIComponent(response.headers.get("Content-Disposition").split("''").pop()),
    href: URL.createObjectURL(await response.blob()),
    warnings,
  });
  const route = translatedFileUrl.split("/").slice(-2).join("/");
  return ask(route, undefined, undefined, read).catch(failing("It was translated, but the download failed."));
}

/** Brings a file into view, with a count for all of them, since several may not fit. */
function reportOn(item) {
  const count = (selector) => byId("translated-files").querySelectorAll(selector).length;
  byId("tally").textContent = [
    `${counted(count("a"), "file")} translated`,
    count(".failed") && `${count(".failed")} failed`,
    count(".warnings li") && counted(count(".warnings li"), "warning"),
  ].filter(Boolean).join(" · ");
  for (const element of [byId("tally"), item]) element.scrollIntoView({ block: "nearest" });
}
