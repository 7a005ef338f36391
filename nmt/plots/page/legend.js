// What the marks of a picture mean. It is drawn as SVG, so that the page and a saved file share it.

const KEY_WIDTH = 34;
const KEY_HEIGHT = 18;

/** For each mark that the view has: a function that draws a sample of it, and what it means. */
function keysOf({ show, unitName, gold, probabilities, uncovered, unseen }, view) {
  const isHeatmap = view === "heatmap";
  const hasGold = gold.length && (isHeatmap || show === "links");
  const hasScores = !isHeatmap && show === "scores";
  const shape = (tag, attributes, text) => (svg) => draw(svg, tag, attributes, text);
  const line = (name) => shape("path", { class: name, d: "M1 0h26", "stroke-width": 2.5 });
  const square = (name) => shape("rect", { class: name, x: 8, y: -6, width: 12, height: 12 });
  const dot = (name) => shape("circle", { class: name, cx: 14, r: 4 });
  const word = (name, text) => (svg) => draw(draw(svg, "g", { class: `word ${name}` }), "text", {}, text);
  const noun = unitName === "pieces" ? "piece" : "word";
  const bar = (svg) => drawProbabilityBar(svg, 0, -2, 28, 0.7);
  const hasUnseen = unseen.source.length + unseen.target.length;
  return [
    [!isHeatmap && show === "attention", line("line"), `attention of ${LEAST_ATTENTION} or more`],
    [hasScores, shape("text", { class: "number weight" }, "1.25"), "score, before the softmax"],
    [hasScores, line("line"), `score that wins a weight of ${LEAST_ATTENTION} or more`],
    [show === "links", isHeatmap ? square("link") : line("line link"), "word link"],
    [hasGold, (isHeatmap ? dot : line)("gold sure"), "sure gold link"],
    [hasGold, (isHeatmap ? dot : line)("gold"), "possible gold link"],
    [probabilities.length, bar, `probability of the target ${noun}`],
    [uncovered.length, word("uncovered", "abc"), "uncovered source word"],
    [hasUnseen, isHeatmap ? square("void") : word("unseen", "abc"), "copied without the model"],
    [unitName === "pieces", word("", WORD_START), "the space before a word"],
    [probabilities.length, word("end", END_LABEL), "end of the sentence"],
  ].filter(([isNeeded]) => isNeeded).map(([, sample, text]) => ({ sample, text }));
}

/** The keys in as many rows as `room` needs, and under them the note on where the numbers come from. */
function drawLegend(container, picture, view, room, note) {
  const keys = keysOf(picture, view);
  let [x, y, width] = [0, KEY_HEIGHT / 2, note ? widthOf(note, 11) : 0];
  for (const key of keys) {
    const length = KEY_WIDTH + widthOf(key.text, 11);
    if (x && x + length > room) [x, y] = [0, y + KEY_HEIGHT];
    key.transform = `translate(${x} ${y})`;
    width = Math.max(width, x + length);
    x += length + 18;
  }
  const svg = drawSheet(container, width + 2, y + KEY_HEIGHT * (note ? 1.5 : 0.5));
  for (const { sample, text, transform } of keys) {
    const group = draw(svg, "g", { class: "key", transform });
    sample(group);
    draw(group, "text", { class: "number", x: KEY_WIDTH }, text);
  }
  if (note) draw(svg, "text", { class: "number", y: y + KEY_HEIGHT }, note);
  return svg;
}
