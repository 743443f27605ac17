// A figure that can be drawn again with fewer series, by the rules of `chart/plot.rs` and `chart/marks.rs`.

const pathData = (paths) =>
  paths.map((path) => `M${path.map((at) => at.map((pixels) => pixels.toFixed(1)).join(" ")).join("L")}${path.length === 1 ? "h0.01" : ""}`).join("");

class Figure {
  // The series that are no strategy's, and are hidden in this figure alone.
  hiddenSeries = new Set();

  constructor(element, hiddenStrategies) {
    Object.assign(this, JSON.parse(element.dataset.chart), { element, hiddenStrategies });
    this.plot = element.querySelector(".plot");
    this.buttons = [...element.querySelectorAll(".legend button")];
    this.fit();
  }

  // Finds each series' points that are shown, and the scales that hold them.
  fit() {
    for (const series of this.series) {
      const { points, strategies } = series;
      const isShown = (_, place) => !this.hiddenStrategies.has(strategies[place] ?? strategies[0]);
      series.shown = this.hiddenSeries.has(series) ? [] : points.filter(isShown);
    }
    const points = this.series.filter(({ mark }) => mark !== "guide").flatMap(({ shown }) => shown);
    if (points.length === 0) return;
    this.xScale = new Scale(this.x, points.map(([x]) => x));
    this.yScale = new Scale(this.y, points.flatMap(([, y, ...band]) => (this.y.log ? y : [y, ...band]))).rounded();
  }

  place(x, y) {
    const { left, right, top, bottom } = this.frame;
    const [across, up] = [this.xScale.fraction(x), this.yScale.fraction(y)].map((part) => Math.min(1, Math.max(0, part)));
    return [left + across * (right - left), bottom - up * (bottom - top)];
  }

  redraw() {
    this.fit();
    const { left, right, top, bottom } = this.frame;
    this.drawTicks(".x-ticks", this.xScale.ticksAcross(right - left), (value) => {
      const [x] = this.place(value, this.yScale.low);
      return { line: [[x, top], [x, bottom]], x };
    });
    this.drawTicks(".y-ticks", this.yScale.ticks(), (value) => {
      const [, y] = this.place(this.xScale.low, value);
      return { line: [[left, y], [right, y]], y: y + 4 };
    });
    this.plot.querySelectorAll(".series").forEach((group, index) => {
      const series = this.series[index];
      this.buttons[index].ariaPressed = series.shown.length > 0;
      group.setAttribute("display", series.shown.length > 0 ? "inline" : "none");
      // A layer of a stack keeps its place.
      if (!series.mark.band) this.marks(series).forEach((paths, part) => group.children[part].setAttribute("d", pathData(paths)));
      else if (series.points[0].length > 2) group.children[0].setAttribute("d", pathData(this.marks(series)[0]));
    });
  }

  drawTicks(selector, ticks, locate) {
    const group = this.plot.querySelector(selector);
    const [grid, model] = group.children;
    const label = ([value, textContent]) => {
      const text = Object.assign(model.cloneNode(), { textContent });
      const { line, ...position } = locate(value);
      for (const [name, pixels] of Object.entries(position)) text.setAttribute(name, pixels.toFixed(1));
      return text;
    };
    grid.setAttribute("d", pathData(ticks.map(([value]) => locate(value).line)));
    group.replaceChildren(grid, ...ticks.map(label));
  }

  // The outlines of its band, its lines and its dots.
  marks({ mark, shown }) {
    const mayBreak = mark !== "steps" && !mark.band;
    const runs = [[]];
    for (const point of shown) {
      if (this.xScale.shows(point[0]) && (!mayBreak || this.yScale.shows(point[1]))) runs.at(-1).push(point);
      else runs.push([]);
    }
    const edge = (run, column) => run.filter((point) => column < point.length).map((point) => this.place(point[0], point[column]));
    const outlines = runs.map((run) => [...edge(run, 2), ...edge(run, 3).reverse()]);
    const lines = runs.map((run) => edge(run, 1));
    const dots = lines.filter((line) => mark === "dots" || (mark === "line" && line.length === 1)).flat();
    const stepped = (line) => line.flatMap((at, place) => (place > 0 ? [[at[0], line[place - 1][1]], at] : [at]));
    const parts = [outlines, mark === "steps" ? lines.map(stepped) : lines, dots.map((at) => [at])];
    return parts.map((paths) => paths.filter((path) => path.length > 0));
  }
}
