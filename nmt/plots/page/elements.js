// Making HTML and SVG elements. Text only ever enters the page as a text node.

const byId = (id) => document.getElementById(id);

function add(parent, tag, properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

/** A word that keeps its own direction within a sentence of the page's. */
function isolated(textContent) {
  return Object.assign(document.createElement("bdi"), { textContent });
}

function fillText(element, { text, direction }) {
  return Object.assign(element, { textContent: text, dir: direction });
}

function draw(parent, tag, attributes = {}, text = "") {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.textContent = text;
  return parent.appendChild(element);
}

/** An SVG that shows the part of a drawing whose top left corner is at `x` and `y`. */
function drawSheet(container, width, height, x = 0, y = 0) {
  return draw(container, "svg", { width, height, viewBox: `${x} ${y} ${width} ${height}`, role: "group" });
}

const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

/** Marks a translation that came from the memory, or has warnings. `isBrief` only counts those. */
function addMarks(parent, { memory, warnings = [] }, isBrief = false) {
  const mark = (className, textContent) => add(parent, "span", { className, textContent });
  if (memory) mark("mark", memory);
  const texts = isBrief && warnings.length ? [counted(warnings.length, "warning")] : warnings;
  for (const text of texts) mark("mark warned", `⚠\ufe0e ${text}`);
}
