// The heatmap: the source across the top, a row for each target word, and its probability on the right.

const LARGEST_CELL = 28;
const SMALLEST_CELL = 15;
const PROBABILITY_WIDTH = 72;
const SCALE_HEIGHT = 34;
const SCALE_WIDTH = 190;

/** Returns a function that marks the row or column of each word given. */
function drawHeatmap(container, picture) {
  const grid = layOutGrid(picture, container.clientWidth);
  const { cell, left, top, right, bottom, x, y } = grid;
  const width = Math.max(right + PROBABILITY_WIDTH, left + SCALE_WIDTH);
  const svg = drawPaper(container, width, bottom + SCALE_HEIGHT);
  svg.style.fontSize = `${grid.fontSize}px`;

  const cells = draw(svg, "g", { "shape-rendering": "crispEdges" });
  picture.cells.forEach(({ source, target, strength }, position) => {
    const box = { x: x(source), y: y(target), width: cell, height: cell };
    draw(cells, "rect", { class: "cell", ...box, "fill-opacity": strength.toFixed(3), "data-cell": position });
  });
  draw(svg, "rect", { class: "frame", x: left, y: top, width: right - left, height: bottom - top });
  for (const { source, target } of picture.links) {
    draw(svg, "rect", { class: "link", x: x(source) + 2, y: y(target) + 2, width: cell - 4, height: cell - 4 });
  }
  for (const { source, target, sure } of picture.gold) {
    const centre = { cx: x(source) + cell / 2, cy: y(target) + cell / 2 };
    draw(svg, "circle", { class: sure ? "gold sure" : "gold", ...centre, r: cell / (sure ? 5 : 7) });
  }
  drawAxes(svg, picture, grid);
  drawRowProbabilities(svg, picture, grid);
  drawScale(svg, picture.scale, left, bottom + 12);

  const bands = draw(svg, "g");
  return (words) => {
    bands.replaceChildren();
    for (const { side, index } of words) {
      const column = { x: x(index), y: top, width: cell, height: bottom - top };
      const row = { x: left, y: y(index), width: right - left, height: cell };
      draw(bands, "rect", { class: "band", ...(side === "source" ? column : row) });
    }
  };
}

function layOutGrid({ labels, direction }, room) {
  const columns = labels.source.length;
  const roomForCells = room - PROBABILITY_WIDTH - Math.max(...widthsOf(labels.target, 14)) - 12;
  const cell = Math.max(SMALLEST_CELL, Math.min(LARGEST_CELL, Math.floor(roomForCells / columns)));
  const fontSize = Math.min(14, cell - 3);
  const left = Math.max(0, ...widthsOf(labels.target, fontSize)) + 12;
  const top = Math.max(0, ...widthsOf(labels.source, fontSize)) + 12;
  return {
    cell, fontSize, left, top,
    right: left + columns * cell,
    bottom: top + labels.target.length * cell,
    x: (column) => left + cell * (direction.source === "rtl" ? columns - 1 - column : column),
    y: (row) => top + cell * row,
  };
}

function drawAxes(svg, picture, { cell, left, top, x, y }) {
  picture.labels.source.forEach((_, index) => {
    const transform = `translate(${x(index) + cell / 2} ${top - 2}) rotate(-90)`;
    drawWord(svg, picture, { side: "source", index }, { transform, width: top - 3, height: cell, anchor: "start" });
  });
  picture.labels.target.forEach((_, index) => {
    const transform = `translate(1 ${y(index) + cell / 2})`;
    drawWord(svg, picture, { side: "target", index }, { transform, width: left - 3, height: cell, anchor: "end" });
  });
}

function drawRowProbabilities(svg, picture, { cell, right, y }) {
  picture.probabilities.forEach((probability, row) => {
    const middle = y(row) + cell / 2;
    drawProbabilityBar(svg, right + 8, middle - 2, 28, probability);
    draw(svg, "text", { class: "number", x: right + 41, y: middle }, probability.toFixed(2));
  });
}

function drawProbabilityBar(svg, x, y, width, probability) {
  draw(svg, "rect", { class: "track", x, y, width, height: 4 });
  draw(svg, "rect", { class: "probability", x, y, width: width * probability, height: 4 });
}

function drawScale(svg, { low, high, name }, x, y) {
  const digits = name === "score" ? 1 : 0;
  const start = x + widthsOf([low.toFixed(digits)], 11)[0] + 5;
  draw(svg, "text", { class: "number", x, y: y + 5 }, low.toFixed(digits));
  for (let step = 0; step <= 10; step++) {
    draw(svg, "rect", { class: "cell", x: start + 7 * step, y, width: 7, height: 10, "fill-opacity": step / 10 });
  }
  draw(svg, "rect", { class: "frame", x: start, y, width: 77, height: 10 });
  draw(svg, "text", { class: "number", x: start + 82, y: y + 5 }, `${high.toFixed(digits)} ${name}`);
}
