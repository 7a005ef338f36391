// A place in words and numbers, as strings and elements.

function describePlace(picture, place) {
  return sidesOf(place).length === 2 ? describeCell(picture, place) : describeWord(picture, place);
}

function describeCell({ labels, cells, links, gold, scale }, place) {
  const [cell, link, judged] = [cells, links, gold].map((list) => list.find((each) => liesAt(each, place)));
  return [
    isolated(labels.target[place.target]), " and ", isolated(labels.source[place.source]),
    `: ${scale.name} ${cell.value.toFixed(2)}`,
    link ? ` · link ${link.value.toFixed(2)}` : "",
    judged ? ` · ${judged.sure ? "sure" : "possible"} gold link` : "",
  ];
}

function describeWord(picture, word) {
  const { labels, probabilities, gold, show, scale } = picture;
  const [side] = sidesOf(word);
  const [index, other] = [word[side], otherSide(side)];
  const parts = [isolated(labels[side][index])];
  if (picture.unseen[side].includes(index)) {
    return [...parts, " · copied without the model, so it has no numbers"];
  }

  const list = (name, cells, note, none = "none") => {
    parts.push(` · ${name}: `, cells.length ? "" : none);
    for (const cell of cells) {
      parts.push(cell === cells[0] ? "" : ", ", isolated(labels[other][cell[other]]), note(cell));
    }
  };
  if (isEnd(picture, side, index)) parts.push(" · end of the sentence");
  if (side === "source" && picture.uncovered.includes(index)) parts.push(" · uncovered");
  if (side === "target" && probabilities.length) {
    parts.push(` · probability ${probabilities[index].toFixed(2)}`);
  }
  const weight = (cell) => `\u00a0${cell.value.toFixed(2)}`;
  if (show === "links") list("links", partnersOf(picture, word), weight);
  else list(scale.name, partnersOf(picture, word), weight, `no attention of ${LEAST_ATTENTION} or more`);
  const certainty = (cell) => (cell.sure ? "" : " (possible)");
  if (gold.length) list("gold", gold.filter((cell) => liesAt(cell, word)), certainty);
  return parts;
}
