// Saves a figure as it stands, with its title and legend.

const PNG_WIDTH = 1920;

function standalone(figure) {
  const svg = figure.plot.querySelector("svg").cloneNode(true);
  const keys = [...svg.querySelectorAll(".key")];
  const places = keys.map((key) => ["x", "y"].map((name) => +key.lastChild.getAttribute(name)));
  // The legend closes up over the series that are hidden.
  let free = 0;
  keys.forEach((key, index) => {
    if (figure.series[index].shown.length === 0) return key.remove();
    const [[x, y], [toX, toY]] = [places[index], places[free++]];
    key.setAttribute("transform", `translate(${toX - x} ${toY - y})`);
  });
  return new Blob([new XMLSerializer().serializeToString(svg)], { type: "image/svg+xml" });
}

async function rasterized(svg) {
  const image = Object.assign(new Image(), { src: URL.createObjectURL(svg) });
  await image.decode();
  const canvas = create("canvas", { width: PNG_WIDTH, height: Math.round((PNG_WIDTH * image.height) / image.width) });
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  return new Promise((resolve) => canvas.toBlob(resolve));
}

function addSaveButtons(figure) {
  const buttons = Object.entries({ svg: (svg) => svg, png: rasterized }).map(([extension, convert]) => {
    const format = extension.toUpperCase();
    const onclick = async () => {
      const href = URL.createObjectURL(await convert(standalone(figure)));
      create("a", { href, download: `${figure.element.dataset.name}.${extension}` }).click();
    };
    return create("button", { type: "button", textContent: `↓ ${format}`, ariaLabel: `Save as ${format}`, onclick });
  });
  const holder = create("div", { className: "save" });
  holder.append(...buttons);
  figure.element.querySelector("figcaption").prepend(holder);
}
