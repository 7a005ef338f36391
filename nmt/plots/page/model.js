// From the data that page_data.py writes to what the views draw.
// A word is {side, index}. A cell is {source, target, value}, where the first two are indices.

const SIDES = ["source", "target"];
const END_LABEL = "</s>";
const LEAST_ATTENTION = 0.05; // for a line to be drawn

const otherSide = (side) => (side === "source" ? "target" : "source");

function unpack({ low, high, steps }, columns) {
  const bytes = new DataView(Uint8Array.from(atob(steps), (character) => character.charCodeAt(0)).buffer);
  return Array.from({ length: bytes.byteLength / 2 }, (_, position) => ({
    source: position % columns,
    target: Math.floor(position / columns),
    value: low + ((high - low) * bytes.getUint16(2 * position, true)) / 0xffff,
  }));
}

/** `cells` fill the heatmap and `partners` are joined by lines. Each has a `strength` from 0 to 1. */
function pictureOf(sentence, show, unitName) {
  const unit = sentence.units[unitName];
  const columns = unit.source.length;
  const attention = unit.attention ? unpack(unit.attention, columns) : [];
  const links = show === "links" ? unit.links.map(([source, target, value]) => ({ source, target, value })) : [];

  const [low, high] = show === "scores" ? [unit.scores.low, unit.scores.high] : [0, 1];
  const withStrength = (cell) => ({ ...cell, strength: (cell.value - low) / (high - low || 1) });
  const values = show === "scores" ? unit.scores : (unit.attention ?? unit.linkProbabilities);
  const shaded = values ? unpack(values, columns) : links;
  const cells = shaded.map(withStrength);
  // A score means little alone, so the attention that it wins decides whether it gets a line.
  const attended = (_, position) => attention[position].value >= LEAST_ATTENTION;

  return {
    labels: { source: unit.source, target: unit.target },
    direction: { source: sentence.source.direction, target: sentence.target.direction },
    scale: { low, high, name: show === "scores" ? "score" : unit.attention ? "attention" : "confidence" },
    cells,
    partners: show === "links" ? links.map(withStrength) : cells.filter(attended),
    links,
    gold: (unit.gold ?? []).map(([source, target, sure]) => ({ source, target, sure })),
    probabilities: unit.probabilities ?? [],
    uncovered: unit.uncovered ?? [],
    show,
  };
}

function partnersOf(picture, word) {
  return picture.partners.filter((cell) => cell[word.side] === word.index).sort((a, b) => b.value - a.value);
}

function measuresOf(sentence) {
  if (sentence.confidence === undefined) return "";
  const uncovered = sentence.uncovered === undefined ? "" : ` · ${Math.round(100 * sentence.uncovered)}% uncovered`;
  return `#${sentence.number} · confidence ${sentence.confidence.toFixed(2)}${uncovered}`;
}
