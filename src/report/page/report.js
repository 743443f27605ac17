// Hides and shows a strategy throughout the page, and readies the page for printing.

const hiddenStrategies = new Set();
const figures = [...document.querySelectorAll("figure")].map((element) => new Figure(element, hiddenStrategies));
const notice = document.getElementById("hidden");

function update() {
  for (const element of document.querySelectorAll("[data-strategy]")) element.hidden = hiddenStrategies.has(+element.dataset.strategy);
  for (const figure of figures) figure.redraw();
  notice.hidden = hiddenStrategies.size === 0;
  notice.firstChild.textContent = hiddenStrategies.size === 1 ? "1 strategy is hidden." : `${hiddenStrategies.size} strategies are hidden.`;
}

function toggle(figure, series) {
  const [hidden, items] = series.strategies.length ? [hiddenStrategies, series.strategies] : [figure.hiddenSeries, [series]];
  for (const item of items) series.shown.length ? hidden.add(item) : hidden.delete(item);
  update();
}

for (const figure of figures) {
  figure.buttons.forEach((button, index) => button.addEventListener("click", () => toggle(figure, figure.series[index])));
  addTooltip(figure);
  addSaveButtons(figure);
}

notice.lastChild.addEventListener("click", () => {
  hiddenStrategies.clear();
  update();
});
document.getElementById("hint").hidden = false;

// A closed section is left off the paper, unless it holds tables or rules, which take little room.
addEventListener("beforeprint", () => {
  const closed = document.querySelectorAll("details.prints:not([open])");
  for (const section of closed) section.open = true;
  addEventListener("afterprint", () => closed.forEach((section) => (section.open = false)), { once: true });
});
