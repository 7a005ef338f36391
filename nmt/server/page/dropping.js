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
      if (type === "drop") for (const file of event.dataTransfer.files) translateFile(file, menus.direction);
    });
  }
}

async function translateFile(file, direction) {
  const item = add(byId("translated-files"), "li", { textContent: `Translating ${file.name}…` });
  const form = new FormData();
  for (const [name, value] of Object.entries({ ...direction, file })) form.set(name, value);
  try {
    const { translatedFileUrl, warnings } = await ask("translate_file", form);
    // The page keeps a copy, so that its link outlasts the server's.
    const response = await fetch(translatedFileUrl.split("/").slice(-2).join("/"));
    const download = decodeURIComponent(response.headers.get("Content-Disposition").split("''").pop());
    const href = URL.createObjectURL(await response.blob());
    item.replaceChildren();
    add(item, "a", { href, download, textContent: download }).click();
    listWarnings(add(item, "ul", { className: "warnings" }), warnings);
  } catch ({ message }) {
    const textContent = message.includes(file.name) ? message : `${file.name}: ${message}`;
    Object.assign(item, { className: "failed", textContent });
  }
}
