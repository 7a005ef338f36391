// What both drawings are made of, and saving one. Text only ever enters the page as a text node.

const LONGEST_LABEL = 28;
const SAVED_STYLES = [
  "fill", "fill-opacity", "stroke", "stroke-width", "stroke-opacity", "stroke-dasharray", "stroke-linecap", "opacity",
];
const SAVED_TEXT_STYLES = ["fill", "font-family", "font-size", "font-style", "font-weight", "dominant-baseline"];

const ruler = document.createElement("canvas").getContext("2d");

function draw(parent, tag, attributes = {}, text = "") {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.textContent = text;
  return parent.appendChild(element);
}

function drawPaper(container, width, height) {
  const svg = draw(container, "svg", { width, height, viewBox: `0 0 ${width} ${height}`, role: "group" });
  draw(svg, "rect", { class: "paper", width, height });
  return svg;
}

function shortened(label) {
  const characters = [...label];
  return characters.length <= LONGEST_LABEL ? label : `${characters.slice(0, LONGEST_LABEL - 1).join("")}…`;
}

function widthsOf(labels, fontSize) {
  ruler.font = `${fontSize}px ${getComputedStyle(document.body).fontFamily}`;
  return labels.map((label) => Math.ceil(ruler.measureText(shortened(label)).width));
}

/** A label that can be pointed at and focused. `place` holds its box, and which end of it the text keeps to. */
function drawWord(svg, picture, { side, index }, { transform, width, height, anchor }) {
  const label = picture.labels[side][index];
  const group = draw(svg, "g", {
    class: "word",
    transform,
    tabindex: index === 0 ? 0 : -1, // Tab reaches a row, and the arrow keys move along it
    role: "img",
    "aria-label": `${side} ${index + 1}: ${label}`,
    "data-side": side,
    "data-index": index,
  });
  const isEnd = label === END_LABEL && index === picture.labels[side].length - 1;
  group.classList.toggle("end", isEnd);
  group.classList.toggle("uncovered", side === "source" && picture.uncovered.includes(index));
  draw(group, "rect", { y: -height / 2, width, height, rx: 3 });
  // The isolate puts punctuation on the side where its sentence has it.
  const text = picture.direction[side] === "rtl" && !isEnd ? `\u2067${shortened(label)}\u2069` : shortened(label);
  const x = { start: 4, middle: width / 2, end: width - 4 }[anchor];
  draw(group, "text", { x, "text-anchor": anchor }, text);
}

function saveSvg(svg, name) {
  // A file has no style sheet, so each element takes its looks along.
  const copy = svg.cloneNode(true);
  const copies = copy.querySelectorAll("*");
  svg.querySelectorAll("*").forEach((element, position) => {
    const style = getComputedStyle(element);
    for (const property of element.tagName === "text" ? SAVED_TEXT_STYLES : SAVED_STYLES) {
      copies[position].setAttribute(property, style.getPropertyValue(property));
    }
  });
  const forbiddenInXml = /[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]/g;
  const xml = new XMLSerializer().serializeToString(copy).replace(forbiddenInXml, "\ufffd");
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([xml], { type: "image/svg+xml" }));
  link.download = name;
  link.click();
  URL.revokeObjectURL(link.href);
}
