// Draws one trial as it stood after the slider's round. Names are only ever set as text.

const byId = (id) => document.getElementById(id);
const { from, binary, armCount, arms, steps } = JSON.parse(byId("trial").dataset.trial);
const slider = byId("round");
const whole = new Intl.NumberFormat("en");
const brief = new Intl.NumberFormat("en", { maximumSignificantDigits: 4, maximumFractionDigits: 2, roundingPriority: "morePrecision" });

const rest = { name: `the other ${whole.format(armCount - arms.length)}`, colour: "#999" };
const rows = armCount > arms.length ? [...arms, rest] : arms;
const places = new Map(arms.map(({ arm }, place) => [arm, place]));
const rowOf = (arm) => places.get(arm) ?? arms.length;

// Empties a figure and gives it a row for each name, which wraps, and one for the axis.
// Returns the width beside the names, a way to add to a row, and a way to label the axis.
function layOut(id, rowHeight, shown) {
  const add = (parent, tag, attributes, text = "") => {
    const element = parent.appendChild(document.createElementNS("http://www.w3.org/2000/svg", tag));
    for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
    element.textContent = text;
    return element;
  };
  const addRow = (textContent, height) => {
    byId(id).append(Object.assign(document.createElement("span"), { textContent }));
    return add(byId(id), "svg", { height });
  };
  byId(id).replaceChildren();
  const strips = shown.map(({ name }) => addRow(name, rowHeight));
  const axis = addRow("", 22);
  const { width } = axis.getBoundingClientRect();
  for (const strip of strips) add(strip, "path", { d: `M0 ${rowHeight - 0.5}h${width}`, stroke: "#ddd" });
  const label = (share, text) => add(axis, "text", { x: share * width, y: 16, "text-anchor": { 0: "start", 1: "end" }[share] ?? "middle" }, text);
  return { add: (row, ...element) => add(strips[row], ...element), width, label };
}

function drawChoices(played) {
  const { add, width, label } = layOut("choices", 24, rows);
  const pitch = width / steps.length;
  // Rounds that fall on the same pixel share a mark.
  const marks = rows.map(() => [new Set(), new Set()]);
  played.forEach(([arm, reward], index) => marks[rowOf(arm)][+(reward !== 0)].add(pitch < 1 ? Math.floor(index * pitch) : index * pitch));
  marks.forEach((kinds, row) => {
    kinds.forEach((xs, paid) => {
      const d = [...xs].map((x) => `M${x + pitch / 2} 5v16`).join("");
      add(row, "path", { d, stroke: rows[row].colour, "stroke-width": Math.max(1, Math.min(16, 0.8 * pitch)), opacity: paid ? 1 : 0.3 });
    });
    add(row, "path", { d: `M${played.length * pitch - 0.5} 0v24`, stroke: "#222" });
  });
  label(0, `round ${whole.format(from)}`);
  label(1, whole.format(slider.max));
}

function countPulls(played) {
  const pulls = arms.map((arm) => arm.pulls);
  pulls.push(from - 1 - pulls.reduce((sum, count) => sum + count));
  for (const [arm] of played) pulls[rowOf(arm)] += 1;
  return pulls;
}

const MOST_PULLS = Math.max(...countPulls(steps));

function drawHistogram(played) {
  const { add, width } = layOut("histogram", 44, rows);
  const pulls = countPulls(played);
  rows.forEach(({ colour }, row) => {
    const length = ((width - 12 - 7 * whole.format(MOST_PULLS).length) * pulls[row]) / MOST_PULLS;
    add(row, "rect", { y: 10, width: length, height: 28, fill: colour });
    add(row, "text", { x: length + 6, y: 28, class: "pulls" }, whole.format(pulls[row]));
  });
}

// The number and the sum of an arm's rewards learnt by a round, and their squared distances from their mean.
function learnt({ updates }, round) {
  let [n, sum, squares] = [0, 0, 0];
  for (const update of updates) {
    if (update[0] > round) break;
    [n, sum, squares] = [n + update[1], sum + update[2], squares + update[3]];
  }
  return { n, sum, scatter: n > 0 ? Math.max(0, squares - (sum * sum) / n) : 0 };
}

// The variance within arms, by the last round. NaN if no arm has two rewards.
const POOLED_VARIANCE = (() => {
  const tried = arms.map((arm) => learnt(arm, +slider.max)).filter(({ n }) => n > 0);
  return tried.reduce((total, { scatter }) => total + scatter, 0) / tried.reduce((total, { n }) => total + n - 1, 0);
})();

// An arm's belief after a round: its name, centre and spread, and its log density up to a constant.
function belief(arm, round) {
  const { n, sum, scatter } = learnt(arm, round);
  if (binary) {
    const [a, b] = [arm.prior[0] + sum, arm.prior[1] + n - sum];
    const [centre, text] = [a / (a + b), `Beta(${+a.toPrecision(12)}, ${+b.toPrecision(12)})`];
    const spread = Math.sqrt((centre * (1 - centre)) / (a + b + 1));
    return { text, centre, spread, log: (x) => (a - 1) * Math.log(x) + (b - 1) * Math.log1p(-x) };
  }
  if (n === 0) return { text: "nothing learnt" };
  // The pooled variance counts as one more reward, since a few rewards can agree by chance, and one always does.
  const [centre, spread] = [arm.origin + sum / n, Math.sqrt(scatter + POOLED_VARIANCE) / n];
  const text = `${brief.format(centre)} from ${whole.format(n)} ${n === 1 ? "reward" : "rewards"}`;
  return Number.isNaN(spread) ? { text } : { text, centre, spread, log: (x) => -0.5 * ((x - centre) / spread) ** 2 };
}

// The axis holds the last round's beliefs, and stays put while the slider moves.
const RANGE = (() => {
  const known = arms.map((arm) => belief(arm, +slider.max)).filter(({ log }) => log);
  const ends = known.flatMap(({ centre, spread }) => [centre - 4 * spread, centre + 4 * spread]);
  const [low, high] = known.length ? [Math.min(...ends), Math.max(...ends)] : [0, 1];
  if (binary) return high - low > 0.4 ? [0, 1] : [Math.max(0, low), Math.min(1, high)];
  const margin = 0.1 * (high - low) || 1;
  return [low - margin, high + margin];
})();

function drawBeliefs(round) {
  const { add, width, label } = layOut("beliefs", 44, arms);
  const [low, high] = RANGE;
  const pixel = (x) => (width * (x - low)) / (high - low);
  const grid = (start, end) => Array.from({ length: 120 }, (_, step) => start + ((end - start) * (step + 0.5)) / 120);
  arms.forEach((arm, row) => {
    const { text, centre, spread, log } = belief(arm, round);
    const base = 43;
    let d = log ? `M${pixel(centre)} ${base}v-36` : "";
    if (spread > 0) {
      // A narrow peak needs points of its own.
      const xs = [...grid(low, high), ...grid(centre - 5 * spread, centre + 5 * spread)].filter((x) => x > low && x < high).sort((a, b) => a - b);
      const peak = Math.max(...xs.map(log));
      d = `M0 ${base}${xs.map((x) => `L${pixel(x)} ${base - 36 * Math.exp(log(x) - peak)}`).join("")}L${width} ${base}`;
    }
    add(row, "path", { d, class: "density", stroke: arm.colour, "stroke-width": 1.5, fill: arm.colour, "fill-opacity": 0.25 });
    const onLeft = pixel(centre) > width / 2;
    add(row, "text", { x: onLeft ? 4 : width - 4, y: base - 26, "text-anchor": onLeft ? "start" : "end", class: "belief" }, text);
  });
  const tick = (share) => brief.format(low + share * (high - low));
  const hasRoom = width > 45 * Math.max(tick(0.25).length, 5);
  for (const share of hasRoom ? [0, 0.25, 0.5, 0.75, 1] : [0, 1]) label(share, tick(share));
}

function draw() {
  const round = +slider.value;
  const played = steps.slice(0, round - from + 1);
  const [arm, reward, regret] = played.at(-1);
  const name = arms[rowOf(arm)]?.name ?? `arm ${arm}`;
  byId("status").textContent = `Round ${whole.format(round)}: ${name} paid ${brief.format(reward)}. Regret so far: ${brief.format(regret)}.`;
  drawChoices(played);
  drawHistogram(played);
  drawBeliefs(round);
}

let timer = null;

function setPlaying(playing) {
  clearInterval(timer);
  byId("play").textContent = playing ? "Pause" : "Play";
  timer = playing ? setInterval(advance, 100) : null;
}

function advance() {
  slider.value = slider.value === slider.max ? from : +slider.value + Math.ceil(steps.length / 200);
  if (slider.value === slider.max) setPlaying(false);
  draw();
}

byId("play").addEventListener("click", () => setPlaying(timer === null));
slider.addEventListener("input", draw);
addEventListener("resize", draw);
// Going back to the page may move the slider, with no event of its own.
addEventListener("pageshow", draw);
draw();
