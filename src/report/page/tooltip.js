// The values under the pointer. Names are only ever set as text.

const plain = new Intl.NumberFormat("en", { maximumSignificantDigits: 13 });
const create = (tag, properties) => Object.assign(document.createElement(tag), properties);
const tip = create("div", { className: "tip" });
const cursor = document.createElementNS("http://www.w3.org/2000/svg", "path");
cursor.setAttribute("stroke", "#777");

function closeTip() {
  tip.remove();
  cursor.remove();
}

function reading([, y, low, high], percent) {
  const text = (value) => (percent ? `${plain.format(100 * value)}%` : plain.format(value));
  const band = low === undefined ? null : `${text(low)} to ${text(high)}`;
  if (y === null) return band ?? "beyond the horizon";
  return band ? `${text(y)} (${band})` : text(y);
}

function showTip(figure, event) {
  const pointer = new DOMPoint(event.clientX, event.clientY).matrixTransform(figure.plot.getScreenCTM().inverse());
  const pixel = (x) => figure.place(x, figure.yScale.low)[0];
  const xs = figure.series.flatMap(({ shown }) => shown.map(([x]) => x)).filter((x) => figure.xScale.shows(x));
  if (xs.length === 0) return;
  const x = xs.reduce((best, x) => (Math.abs(pixel(x) - pointer.x) < Math.abs(pixel(best) - pointer.x) ? x : best));

  const close = create("button", { type: "button", ariaLabel: "Close", textContent: "×" });
  tip.replaceChildren(close, create("b", { textContent: `${figure.x.label} ${plain.format(x)}` }));
  figure.series.forEach(({ mark, shown }, index) => {
    const point = shown.findLast(([at]) => (mark === "steps" ? at <= x : at === x));
    if (!point) return;
    const row = tip.appendChild(create("div"));
    row.append(...figure.buttons[index].cloneNode(true).childNodes, `: ${reading(point, figure.y.percent)}`);
  });
  cursor.setAttribute("d", `M${pixel(x)} ${figure.frame.top}V${figure.frame.bottom}`);
  figure.plot.append(cursor);
  figure.element.append(tip);

  const bounds = figure.element.getBoundingClientRect();
  const at = event.clientX - bounds.left;
  const beside = at > bounds.width / 2 ? at - 14 - tip.offsetWidth : at + 14;
  tip.style.left = `${Math.max(0, Math.min(beside, bounds.width - tip.offsetWidth))}px`;
  tip.style.top = `${event.clientY - bounds.top + 16}px`;
}

// A mouse closes it by leaving. A finger has left as soon as it lifts, so it closes it by a tap off the plot.
function addTooltip(figure) {
  const isMouse = (event) => event.pointerType === "mouse";
  figure.plot.addEventListener("click", (event) => showTip(figure, event));
  figure.plot.addEventListener("pointermove", (event) => isMouse(event) && showTip(figure, event));
  figure.plot.addEventListener("pointerleave", (event) => isMouse(event) && closeTip());
}

document.querySelector("main").addEventListener("click", (event) => event.target.closest(".plot") || closeTip());
addEventListener("keydown", (event) => event.key === "Escape" && closeTip());
