// A drawing as a figure to save or print: on white, whole, with its legend and the reader's highlight.

const PAPER_WIDTH = 900; // a longer sentence makes a wider figure
const PAPER_MARGIN = 8;
const SAVED_STYLES = [
  "fill", "fill-opacity", "opacity",
  "stroke", "stroke-width", "stroke-opacity", "stroke-dasharray", "stroke-linecap",
];
const SAVED_TEXT_STYLES = ["fill", "font-family", "font-size", "font-style", "font-weight"];
const DRAWERS = { lines: drawLines, heatmap: drawHeatmap };

function saveFigure(picture, view, place, note, name) {
  // It is drawn anew, since the screen's colours and width are not the paper's.
  const workshop = add(document.body, "div", { className: "for-paper" });
  const figure = drawWhole(workshop, picture, view, place, note);
  freezeStyles(figure);
  const forbiddenInXml = /[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]/g;
  const xml = new XMLSerializer().serializeToString(figure).replace(forbiddenInXml, "\ufffd");
  const href = URL.createObjectURL(new Blob([xml], { type: "image/svg+xml" }));
  add(workshop, "a", { href, download: name }).click();
  URL.revokeObjectURL(href);
  workshop.remove();
}

/** The sheets of a drawing share their coordinates, so their parts only have to move into one SVG. */
function drawWhole(workshop, picture, view, place, note) {
  DRAWERS[view](workshop, picture, PAPER_WIDTH, Infinity)(place);
  const sheets = [...workshop.querySelectorAll("svg")];
  const boxes = sheets.map((sheet) => sheet.viewBox.baseVal);
  const right = Math.max(...boxes.map(({ x, width }) => x + width));
  const bottom = Math.max(...boxes.map(({ y, height }) => y + height));
  const legend = drawLegend(workshop, picture, view, right, note);
  const width = Math.max(right, legend.viewBox.baseVal.width) + 2 * PAPER_MARGIN;
  const height = bottom + legend.viewBox.baseVal.height + 2 * PAPER_MARGIN;

  const figure = drawSheet(workshop, width, height, -PAPER_MARGIN, -PAPER_MARGIN);
  draw(figure, "rect", { class: "paper", x: -PAPER_MARGIN, y: -PAPER_MARGIN, width, height });
  for (const sheet of sheets) figure.append(...sheet.children);
  draw(figure, "g", { transform: `translate(0 ${bottom})` }).append(...legend.children);
  workshop.replaceChildren(figure);
  return figure;
}

/** A file has no style sheet, so each element takes its looks along. */
function freezeStyles(figure) {
  const looks = [...figure.querySelectorAll("text, rect, path, circle")].map((element) => {
    const style = getComputedStyle(element);
    const properties = element.tagName === "text" ? SAVED_TEXT_STYLES : SAVED_STYLES;
    return [element, properties.map((property) => [property, style.getPropertyValue(property)])];
  });
  for (const [element, values] of looks) for (const value of values) element.setAttribute(...value);
  for (const element of figure.querySelectorAll("[tabindex]")) element.removeAttribute("tabindex");
  // Many converters to PDF ignore `dominant-baseline`, and all know `dy`.
  for (const text of figure.querySelectorAll("text")) text.setAttribute("dy", "0.35em");
}
