// The photo on show. Pointing at a word of its caption darkens all but the places that the word attended to.

const [DARKEST, HAZE] = [0.15, 0.2]; // as in overlays.py

const [picture, veil] = byId("photo").children;

/** The canvas has a pixel for each cell, and the browser smooths it as it stretches it over the photo. */
function drawVeil(side, weights) {
  [veil.width, veil.height] = [side, side]; // which also clears it
  const highest = Math.max(...weights);
  const pixels = new ImageData(side, side);
  weights.forEach((weight, cell) => {
    const light = DARKEST + ((1 - DARKEST) * weight) / highest;
    const opacity = 1 - (1 - HAZE) * light;
    const grey = (255 * HAZE * light) / opacity;
    pixels.data.set([grey, grey, grey, 255 * opacity], 4 * cell);
  });
  veil.getContext("2d").putImageData(pixels, 0, 0);
}

let grids = []; // the weights of each word of the caption on show

const pointing = new Pointing(byId("sentence"), wordButtonAt, (index) => {
  markWordButton(index);
  drawVeil(Math.sqrt(grids[0]?.length ?? 1), grids[index] ?? []);
});

function showPhoto(photo) {
  fillText(byId("source"), photo.source);
  byId("measures").textContent = measuresOf(photo);
  Object.assign(picture, { src: photo.picture, alt: photo.target.text });
  const cells = unpack(photo.attention, photo.side ** 2);
  const gridOf = (word) => cells.filter((cell) => cell.target === word).map((cell) => cell.value);
  grids = [...photo.words.keys()].map(gridOf);
  byId("words").dir = photo.target.direction;
  byId("words").replaceChildren();
  addWordButtons(byId("words"), photo.words);
  pointing.choose(undefined);
}

new InputList(showPhoto, "photos");
