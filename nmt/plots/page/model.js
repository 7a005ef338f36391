// From the data that report.py writes to what the views draw.
// A place is a word, as {source} or {target}, or a cell, as {source, target}. Both are indices.

const SIDES = ["source", "target"];
const END_LABEL = "</s>";
const WORD_START = "▁";
const LEAST_ATTENTION = 0.05; // for a line to be drawn

const otherSide = (side) => (side === "source" ? "target" : "source");
const sidesOf = (place) => SIDES.filter((side) => place?.[side] !== undefined);
const bySide = (valueOf) => ({ source: valueOf("source"), target: valueOf("target") });

/** Whether the cell is the place itself, or is in its row or column. */
const liesAt = (cell, place) => sidesOf(place).every((side) => cell[side] === place[side]);

function unpack({ low, high, steps }, columns) {
  const bytes = new DataView(Uint8Array.from(atob(steps), (character) => character.charCodeAt(0)).buffer);
  return Array.from({ length: bytes.byteLength / 2 }, (_, position) => ({
    source: position % columns,
    target: Math.floor(position / columns),
    value: low + ((high - low) * bytes.getUint16(2 * position, true)) / 0xffff,
  }));
}

/** All the drawings of a line have one scale, so that its sentences and its models compare. */
function rangeOf({ sentences }, show, unitName) {
  if (show !== "scores") return [0, 1];
  const ends = sentences.map(({ units }) => units[unitName].scores).flatMap(({ low, high }) => [low, high]);
  return [Math.min(...ends), Math.max(...ends)];
}

/** `cells` fill the heatmap and `partners` are joined by lines. Each has a `strength` from 0 to 1. */
function pictureOf(sentence, show, unitName, [low, high]) {
  const unit = sentence.units[unitName];
  const columns = unit.source.labels.length;
  const unseen = bySide((side) => unit[side].unseen ?? []);
  const links = (show === "links" ? unit.links : []).map(([source, target, value]) => (
    { source, target, value, strength: value }
  ));

  const values = show === "scores" ? unit.scores : (unit.attention ?? unit.linkProbabilities);
  const cells = (values ? unpack(values, columns) : links)
    .filter((cell) => !SIDES.some((side) => unseen[side].includes(cell[side])))
    .map((cell) => ({ ...cell, strength: (cell.value - low) / (high - low || 1) }));
  // A score means little alone, so the attention that it wins decides on its line.
  const attention = unit.attention && unpack(unit.attention, columns);
  const byAttention = (cell) => ({ ...cell, strength: attention[cell.target * columns + cell.source].value });
  const isAttended = (cell) => cell.strength >= LEAST_ATTENTION;

  return {
    labels: bySide((side) => unit[side].labels),
    direction: bySide((side) => sentence[side].direction),
    scale: { low, high, name: show === "scores" ? "score" : attention ? "attention" : "link probability" },
    cells,
    partners: show === "links" ? links : cells.map(byAttention).filter(isAttended),
    links,
    gold: (unit.gold ?? []).map(([source, target, sure]) => ({ source, target, sure })),
    probabilities: unit.probabilities ?? [],
    uncovered: unit.uncovered ?? [],
    unseen,
    show,
    unitName,
  };
}

function partnersOf(picture, word) {
  return picture.partners.filter((cell) => liesAt(cell, word)).sort((a, b) => b.value - a.value);
}

/** Only the model's pictures have end markers, and they are the ones with probabilities. */
function isEnd(picture, side, index) {
  return picture.probabilities.length > 0 && index === picture.labels[side].length - 1;
}

/** Where a label of one unit is in the other: a word's first piece, or a piece's word. */
function indexIn(to, from, index) {
  if (to === from) return index;
  const found = to.spans.findIndex(([, end]) => end > from.spans[index][0]);
  return found < 0 ? to.labels.length - 1 : found;
}

function measuresOf(input) {
  if (input.confidence === undefined) return "";
  const uncovered = input.uncovered === undefined ? "" : ` · ${Math.round(100 * input.uncovered)}% uncovered`;
  const number = input.name ? "" : `#${input.number} · `; // one of several models has a name instead
  return `${number}confidence ${input.confidence.toFixed(2)}${uncovered}`;
}
