// The heatmap: the source across the top, a row for each target word, and its probability on the right.
// The two rows of labels and the cells are three sheets of one drawing, so the labels can stay in view.

const LARGEST_CELL = 28;
const SMALLEST_CELL = 15;
const PROBABILITY_WIDTH = 72;
const SCALE_HEIGHT = 34;
const SCALE_WIDTH = 220;

// The labels never leave the screen, so on a small one they must leave room for the cells.
const widestLabelIn = (room) => Math.min(WIDEST_LABEL, Math.max(80, Math.min(room / 3, screen.height / 4)));

/** `room` is the width to fit, and `widest` the most for a label. Returns a function that marks a place. */
function drawHeatmap(container, picture, room, widest = widestLabelIn(room)) {
  const grid = layOutGrid(picture, room, widest);
  const { cell, left, top, right, bottom, x, y } = grid;
  const width = Math.max(right - left + PROBABILITY_WIDTH, SCALE_WIDTH);
  const height = bottom - top + SCALE_HEIGHT;
  container.style.setProperty("--label-size", `${grid.fontSize}px`);
  const [columns, rows, body] = ["columns", "rows", "cells"].map((className) => (
    add(container, "div", { className, tabIndex: -1 })
  ));
  drawColumnLabels(drawSheet(columns, width, top, left, 0), picture, grid);
  drawRowLabels(drawSheet(rows, left, height, 0, top), picture, grid);
  const svg = drawSheet(body, width, height, left, top);
  scrollTogether(columns, body);
  if (picture.direction.source === "rtl") columns.scrollLeft = body.scrollLeft = width;

  const boxOf = ({ source, target }, inset = 0) => ({
    x: (source === undefined ? left : x(source)) + inset,
    y: (target === undefined ? top : y(target)) + inset,
    width: Math.max(0, (source === undefined ? right - left : cell) - 2 * inset),
    height: Math.max(0, (target === undefined ? bottom - top : cell) - 2 * inset),
  });
  const cells = draw(svg, "g", { "shape-rendering": "crispEdges" });
  picture.cells.forEach((each, position) => {
    const place = { "data-source": each.source, "data-target": each.target, tabindex: position ? -1 : 0 };
    const shade = each.strength.toFixed(3);
    draw(cells, "rect", { class: "cell", ...boxOf(each), "fill-opacity": shade, ...place });
  });
  for (const side of SIDES) {
    for (const index of picture.unseen[side]) {
      draw(cells, "rect", { class: "void", ...boxOf({ [side]: index }) });
    }
  }
  draw(svg, "rect", { class: "frame", ...boxOf({}, 0.5) });
  for (const link of picture.links) draw(svg, "rect", { class: "link", ...boxOf(link, 2) });
  for (const { source, target, sure } of picture.gold) {
    const centre = { cx: x(source) + cell / 2, cy: y(target) + cell / 2 };
    draw(svg, "circle", { class: sure ? "gold sure" : "gold", ...centre, r: cell / (sure ? 5 : 7) });
  }
  for (const [row, probability] of writtenOf(picture)) {
    drawProbabilityBar(svg, right + 8, y(row) + cell / 2 - 2, 28, probability);
    draw(svg, "text", { class: "number", x: right + 41, y: y(row) + cell / 2 }, probability.toFixed(2));
  }
  drawScale(svg, picture.scale, left, bottom + 12);

  const bands = draw(svg, "g");
  return (place) => {
    markWords(container, picture, place);
    bands.replaceChildren();
    const sides = sidesOf(place);
    for (const side of sides) draw(bands, "rect", { class: "band", ...boxOf({ [side]: place[side] }, 0.5) });
    if (sides.length === 2) draw(bands, "rect", { class: "band cursor", ...boxOf(place, 1) });
  };
}

function layOutGrid({ labels, direction }, room, widest) {
  const columns = labels.source.length;
  const margin = (texts) => Math.max(0, ...texts.map(({ width }) => width)) + 12;
  const roomForCells = room - PROBABILITY_WIDTH - margin(fitted(labels.target, 14, widest));
  const cell = Math.max(SMALLEST_CELL, Math.min(LARGEST_CELL, Math.floor(roomForCells / columns)));
  const fontSize = Math.min(14, cell - 3);
  const texts = bySide((side) => fitted(labels[side], fontSize, widest));
  const [left, top] = [margin(texts.target), margin(texts.source)];
  return {
    cell, fontSize, texts, left, top,
    right: left + columns * cell,
    bottom: top + labels.target.length * cell,
    x: (column) => left + cell * (direction.source === "rtl" ? columns - 1 - column : column),
    y: (row) => top + cell * row,
  };
}

function drawColumnLabels(svg, picture, { cell, texts, top, right, x }) {
  texts.source.forEach(({ text }, index) => {
    const transform = `translate(${x(index) + cell / 2} ${top - 2}) rotate(-90)`;
    const box = { transform, width: top - 3, height: cell };
    drawWord(svg, picture, "source", index, { ...box, text, anchor: "start" });
  });
  if (picture.probabilities.length) {
    draw(svg, "text", { class: "number", x: right + 8, y: top - 9 }, "probability");
  }
}

function drawRowLabels(svg, picture, { cell, texts, left, y }) {
  texts.target.forEach(({ text }, index) => {
    const transform = `translate(1 ${y(index) + cell / 2})`;
    const box = { transform, width: left - 3, height: cell };
    drawWord(svg, picture, "target", index, { ...box, text, anchor: "end" });
  });
}

function drawScale(svg, { low, high, name }, x, y) {
  const digits = name === "score" ? 1 : 0;
  const start = x + widthOf(low.toFixed(digits), 11) + 5;
  draw(svg, "text", { class: "number", x, y: y + 5 }, low.toFixed(digits));
  const steps = draw(svg, "g", { class: "scale", "shape-rendering": "crispEdges" });
  for (let step = 0; step <= 10; step++) {
    draw(steps, "rect", { x: start + 7 * step, y, width: 7, height: 10, "fill-opacity": step / 10 });
  }
  draw(svg, "rect", { class: "frame", x: start, y, width: 77, height: 10 });
  draw(svg, "text", { class: "number", x: start + 82, y: y + 5 }, `${high.toFixed(digits)} ${name}`);
}

function scrollTogether(...pair) {
  // The follower's own scroll event comes late, and must not pull back a leader that is still gliding.
  const movedTo = new Map();
  for (const [leader, follower] of [pair, [...pair].reverse()]) {
    leader.addEventListener("scroll", () => {
      const isEcho = movedTo.get(leader) === leader.scrollLeft;
      movedTo.delete(leader);
      if (isEcho || follower.scrollLeft === leader.scrollLeft) return;
      follower.scrollLeft = leader.scrollLeft;
      movedTo.set(follower, follower.scrollLeft);
    });
  }
}
