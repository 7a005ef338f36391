// Two rows of words joined by lines: the source above, and the target with its probabilities below.

const WORD_HEIGHT = 24;
const NARROWEST_WORD = 32; // room for a number beside it
const WORD_GAP = 3;
const ROW_Y = { source: 28, target: 148 };
const WEIGHT_Y = { source: 8, target: 190 };
const LINES_HEIGHT = 200;

/** Returns a function that brings out the lines of a place, and writes their weights. */
function drawLines(container, picture, room, widest = WIDEST_LABEL) {
  const { rows, width } = layOutRows(picture, widest);
  const svg = drawSheet(container, width, LINES_HEIGHT);
  const middle = (side, index) => rows[side][index].x + rows[side][index].width / 2;

  const lines = [];
  const drawLine = (cell, attributes) => {
    const [from, to] = SIDES.map((side) => middle(side, cell[side]));
    const [top, bottom] = [ROW_Y.source + WORD_HEIGHT / 2 + 2, ROW_Y.target - WORD_HEIGHT / 2 - 2];
    const d = `M${from} ${top}C${from} ${top + 30} ${to} ${bottom - 30} ${to} ${bottom}`;
    lines.push({ cell, path: draw(svg, "path", { d, ...attributes }) });
  };
  for (const cell of picture.partners) {
    drawLine(cell, {
      class: picture.show === "links" ? "line link" : "line",
      "stroke-width": (1 + 2.5 * cell.strength).toFixed(2),
      "stroke-opacity": (0.15 + 0.85 * cell.strength).toFixed(2),
    });
  }
  // Gold links are drawn beside the links that they judge. Beside the attention they would be a thicket.
  for (const cell of picture.show === "links" ? picture.gold : []) {
    drawLine(cell, { class: cell.sure ? "gold sure" : "gold", transform: "translate(4 0)" });
  }

  for (const side of SIDES) {
    rows[side].forEach((box, index) => {
      const transform = `translate(${box.x} ${ROW_Y[side]})`;
      drawWord(svg, picture, side, index, { ...box, transform, height: WORD_HEIGHT, anchor: "middle" });
    });
  }
  const drawNumber = (parent, kind, x, y, value) =>
    draw(parent, "text", { class: kind, x, y, "text-anchor": "middle" }, value.toFixed(2));
  for (const [index, probability] of writtenOf(picture)) {
    drawProbabilityBar(svg, middle("target", index) - 13, ROW_Y.target + 15, 26, probability);
    drawNumber(svg, "number", middle("target", index), ROW_Y.target + 28, probability);
  }
  container.scrollLeft = picture.direction.source === "rtl" ? width : 0;

  const weights = draw(svg, "g");
  return (place) => {
    markWords(container, picture, place);
    for (const { cell, path } of lines) path.classList.toggle("dimmed", !liesAt(cell, place));
    weights.replaceChildren();
    if (sidesOf(place).length !== 1) return;
    const side = otherSide(sidesOf(place)[0]);
    for (const cell of partnersOf(picture, place)) {
      drawNumber(weights, "number weight", middle(side, cell[side]), WEIGHT_Y[side], cell.value);
    }
  };
}

/** Each row runs in its own text's direction. The shorter is spread out, so that lines stay short. */
function layOutRows({ labels, direction }, widest) {
  const texts = bySide((side) => fitted(labels[side], 14, widest));
  const boxWidths = (side) => texts[side].map(({ width }) => Math.max(width + 10, NARROWEST_WORD));
  const length = (widths) => widths.reduce((sum, width) => sum + width + WORD_GAP, 0);
  const total = Math.max(...SIDES.map((side) => length(boxWidths(side))));

  const layOutRow = (side) => {
    const widths = boxWidths(side);
    const gap = WORD_GAP + (total - length(widths)) / widths.length;
    let next = gap / 2;
    return widths.map((width, index) => {
      const start = next;
      next += width + gap;
      const x = direction[side] === "rtl" ? total - start - width : start;
      return { x, width, text: texts[side][index].text };
    });
  };
  return { rows: bySide(layOutRow), width: total };
}
