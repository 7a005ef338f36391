// The labels of both drawings, which can be pointed at and focused.

const WIDEST_LABEL = 200;
const KEPT_ENDING = 4; // characters; they tell two addresses apart, and two pieces of one

const ruler = document.createElement("canvas").getContext("2d");

function widthOf(text, fontSize) {
  ruler.font = `${fontSize}px ${getComputedStyle(document.documentElement).getPropertyValue("--font")}`;
  return Math.ceil(ruler.measureText(text).width);
}

/** Each label's `text`, shortened if it must be, and its `width`. The readout has the whole label. */
function fitted(labels, fontSize, widest) {
  return labels.map((label) => {
    const characters = [...label];
    let text = label;
    for (let kept = Math.min(60, characters.length - KEPT_ENDING - 1); kept > 0; kept--) {
      if (widthOf(text, fontSize) <= widest) break;
      text = [...characters.slice(0, kept), "…", ...characters.slice(-KEPT_ENDING)].join("");
    }
    return { text, width: widthOf(text, fontSize) };
  });
}

/** The last argument holds the label's box, and which end of it the text keeps to. */
function drawWord(svg, picture, side, index, { text, transform, width, height, anchor }) {
  const group = draw(svg, "g", {
    class: "word",
    transform,
    tabindex: index === 0 ? 0 : -1, // Tab reaches a row, and the arrow keys move along it
    role: "img",
    "aria-label": `${side} ${index + 1}: ${picture.labels[side][index]}`,
    [`data-${side}`]: index,
  });
  group.classList.toggle("end", isEnd(picture, side, index));
  group.classList.toggle("unseen", picture.unseen[side].includes(index));
  group.classList.toggle("uncovered", side === "source" && picture.uncovered.includes(index));
  draw(group, "rect", { y: -height / 2, width, height, rx: 3 });
  // The isolate puts punctuation on the side where its sentence has it.
  const isRightToLeft = picture.direction[side] === "rtl" && !isEnd(picture, side, index);
  const x = { start: 4, middle: width / 2, end: width - 4 }[anchor];
  draw(group, "text", { x, "text-anchor": anchor }, isRightToLeft ? `\u2067${text}\u2069` : text);
}

/** The label or the cell that stands for a place. */
function elementAt(container, place) {
  const has = (side) => (
    place[side] === undefined ? `:not([data-${side}])` : `[data-${side}="${place[side]}"]`
  );
  return container.querySelector(SIDES.map(has).join(""));
}

function placeOf(element) {
  const data = element.closest("[data-source], [data-target]")?.dataset;
  return data && bySide((side) => data[side] && Number(data[side]));
}

/** Light up the words of a place, and the partners of a single word. */
function markWords(container, picture, place) {
  for (const lit of container.querySelectorAll(".active, .partner")) {
    lit.classList.remove("active", "partner");
    lit.style.removeProperty("--strength");
  }
  const sides = sidesOf(place);
  for (const side of sides) elementAt(container, { [side]: place[side] }).classList.add("active");
  for (const partner of sides.length === 1 ? partnersOf(picture, place) : []) {
    const lit = elementAt(container, { ...partner, [sides[0]]: undefined });
    lit.classList.add("partner");
    lit.style.setProperty("--strength", 0.25 + 0.75 * partner.strength);
  }
}

/** The target labels that the model wrote, each with its probability. */
function writtenOf({ probabilities, unseen }) {
  return [...probabilities.entries()].filter(([index]) => !unseen.target.includes(index));
}

function drawProbabilityBar(svg, x, y, width, probability) {
  draw(svg, "rect", { class: "track", x, y, width, height: 4 });
  draw(svg, "rect", { class: "probability", x, y, width: width * probability, height: 4 });
}
