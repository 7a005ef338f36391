// The text or clip on show: its weights over the words or the spectrogram, and each class's probability.

const CLIP = { width: 800, margin: 16, curve: 90, picture: 180, axis: 40 };

const element = (tag, properties) => Object.assign(document.createElement(tag), properties);
const highestOf = (weights) => weights.reduce((a, b) => Math.max(a, b), 0);

function showWords({ words, weights, source }) {
  const highest = highestOf(weights);
  const line = byId("weights").appendChild(element("p", { id: "words", className: "text", dir: source.direction }));
  words.forEach((word, index) => {
    const button = line.appendChild(element("button", { type: "button", textContent: word }));
    button.style.setProperty("--strength", weights[index] / highest);
    const read = () => byId("readout").replaceChildren(element("bdi", { textContent: word }), `: weight ${weights[index]}`);
    for (const event of ["pointerenter", "focus"]) button.addEventListener(event, read);
  });
}

function showClip({ picture, seconds, weights }) {
  const { width, margin, curve, axis } = CLIP;
  const [highest, step, bottom] = [highestOf(weights), width / weights.length, curve + CLIP.picture];
  const svg = drawPaper(byId("weights"), width + 2 * margin, bottom + axis);
  const plot = draw(svg, "g", { transform: `translate(${margin})` });
  const stairs = weights.map((weight, index) => `V${curve * (1 - weight / highest)}H${(index + 1) * step}`);
  draw(plot, "path", { class: "curve", d: `M0 ${curve}${stairs.join("")}V${curve}Z` });
  const image = draw(plot, "image", { href: picture, y: curve, width, height: CLIP.picture, preserveAspectRatio: "none" });

  const power = 10 ** Math.floor(Math.log10((seconds || 1) / 4));
  const tick = power * [1, 2, 5].find((factor) => seconds / (power * factor) <= 10);
  for (let count = 0; count * tick <= seconds && seconds; count++) {
    const x = (width * count * tick) / seconds;
    draw(plot, "path", { class: "line", d: `M${x} ${bottom}v5` });
    draw(plot, "text", { class: "number", x, y: bottom + 14, "text-anchor": "middle" }, +(count * tick).toPrecision(3));
  }
  draw(plot, "text", { class: "number", x: width / 2, y: bottom + 30, "text-anchor": "middle" }, "seconds");

  svg.addEventListener("pointermove", ({ clientX }) => {
    const box = image.getBoundingClientRect();
    const share = (clientX - box.left) / box.width;
    const weight = weights[Math.floor(share * weights.length)];
    if (weight !== undefined) byId("readout").textContent = `${(share * seconds).toFixed(2)} s: weight ${weight}`;
  });
}

function showDecision(decision) {
  byId("sentence").hidden = !decision;
  if (!decision) return;
  for (const side of SIDES) fillText(byId(side), decision[side]);
  byId("measures").textContent = measuresOf(decision);
  byId("readout").textContent = `Point at a ${decision.words ? "word" : "moment"} to read its weight.`;
  byId("weights").replaceChildren();
  (decision.words ? showWords : showClip)(decision);
  byId("classes").replaceChildren();
  for (const [label, value] of decision.classes) {
    const parts = [element("meter", { value }), ` ${(100 * value).toFixed(1)}% `, element("bdi", { textContent: label })];
    byId("classes").appendChild(element("li")).append(...parts);
  }
}

new SentenceList(JSON.parse(byId("data").textContent), showDecision, "inputs").refresh();
