// The text or clip on show: its weights over the words or the spectrogram, and each class's probability.

const CLIP = { widest: 800, margin: 16, curve: 90, picture: 180, axis: 40 };

const highestOf = (weights) => weights.reduce((a, b) => Math.max(a, b), 0);

let decision; // the one on show; a place in it is the index of a weight

function showWords({ words, weights, source }) {
  const highest = highestOf(weights);
  const line = add(byId("weights"), "p", { id: "words", className: "text", dir: source.direction });
  addWordButtons(line, words).forEach((button, index) => {
    button.style.setProperty("--strength", weights[index] / highest);
  });
}

function showClip({ picture, seconds, weights }) {
  const { margin, curve, axis } = CLIP;
  const width = Math.min(CLIP.widest, byId("weights").clientWidth - 2 * margin);
  const [highest, step, bottom] = [highestOf(weights), width / weights.length, curve + CLIP.picture];
  const svg = drawSheet(byId("weights"), width + 2 * margin, bottom + axis);
  svg.tabIndex = 0;
  const plot = draw(svg, "g", { transform: `translate(${margin})` });
  const stairs = weights.map((weight, index) => `V${curve * (1 - weight / highest)}H${(index + 1) * step}`);
  draw(plot, "path", { class: "curve", d: `M0 ${curve}${stairs.join("")}V${curve}Z` });
  draw(plot, "image", { href: picture, y: curve, width, height: CLIP.picture, preserveAspectRatio: "none" });

  const power = 10 ** Math.floor(Math.log10((seconds || 1) / 4));
  const tick = power * [1, 2, 5].find((factor) => seconds / (power * factor) <= 10);
  for (let count = 0; count * tick <= seconds && seconds; count++) {
    const x = (width * count * tick) / seconds;
    draw(plot, "path", { class: "line", d: `M${x} ${bottom}v5` });
    const label = Number((count * tick).toPrecision(3));
    draw(plot, "text", { class: "number", x, y: bottom + 14, "text-anchor": "middle" }, label);
  }
  draw(plot, "text", { class: "number", x: width / 2, y: bottom + 30, "text-anchor": "middle" }, "seconds");

  draw(plot, "rect", { id: "moment", class: "band", width: step, height: bottom });

  svg.addEventListener("keydown", (event) => {
    const move = { ArrowRight: 1, ArrowLeft: -1, Home: -Infinity, End: Infinity }[event.key];
    if (!move || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    pointing.choose(Math.max(0, Math.min(weights.length - 1, (pointing.chosen ?? -1) + move)));
  });
}

function momentAt({ target, clientX }) {
  const box = target.closest("svg")?.querySelector("image").getBoundingClientRect();
  const index = box && Math.floor(((clientX - box.left) / box.width) * decision.weights.length);
  return decision.weights[index] === undefined ? undefined : index;
}

function lightUp(index) {
  const { words, weights, seconds } = decision;
  const moment = byId("moment");
  markWordButton(index);
  moment?.setAttribute("visibility", index === undefined ? "hidden" : "visible");
  if (index === undefined) {
    byId("readout").textContent = `Point at a ${words ? "word" : "moment"} or tap it, to read its weight.`;
    return;
  }
  moment?.setAttribute("x", index * moment.getAttribute("width"));
  const share = (index + 0.5) / weights.length;
  const name = words ? isolated(words[index]) : `${(share * seconds).toFixed(2)} s`;
  byId("readout").replaceChildren(name, `: weight ${weights[index]}`);
}

const pointing = new Pointing(byId("weights"), (event) => wordButtonAt(event) ?? momentAt(event), lightUp);

function showDecision(selected) {
  decision = selected;
  for (const side of SIDES) fillText(byId(side), decision[side]);
  byId("measures").textContent = measuresOf(decision);
  byId("weights").replaceChildren();
  (decision.words ? showWords : showClip)(decision);
  pointing.choose(undefined);
  byId("classes").replaceChildren();
  for (const [label, value] of decision.classes) {
    const item = add(byId("classes"), "li");
    add(item, "meter", { value }).after(` ${(100 * value).toFixed(1)}% `, isolated(label));
  }
}

new InputList(showDecision, "inputs");
