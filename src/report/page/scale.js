// An axis's range and ticks, by the rules of `chart/scale.rs`.

const MOST_STEPS = 6;
const SLACK = 1e-6;
const DIGIT_WIDTH = 7.7;

function roundStep(span) {
  const least = (span / MOST_STEPS) * (1 - SLACK);
  const power = 10 ** Math.floor(Math.log10(least));
  return power * ([1, 2, 5].find((times) => times * power >= least) ?? 10);
}

function multiples(step, low, high) {
  const [first, last] = [Math.ceil(low / step - SLACK), Math.floor(high / step + SLACK)];
  return Array.from({ length: last - first + 1 }, (_, place) => (first + place) * step);
}

function tickLabel(exact) {
  const value = +exact.toPrecision(12);
  const size = Math.abs(value);
  const [unit, suffix] = [[1e12, "T"], [1e9, "B"], [1e6, "M"], [1e3, "k"]].find(([unit]) => size >= unit) ?? [];
  if (value !== 0 && (size < 1e-3 || size >= 1e15)) return value.toExponential().replace("+", "");
  return unit && value % (unit / 100) === 0 ? `${value / unit}${suffix}` : `${value}`;
}

class Scale {
  // The range that just holds the values, and is never empty.
  constructor(axis, values) {
    const shown = [...values, ...axis.includes].filter((value) => value !== null && (!axis.log || value > 0));
    let [low, high] = shown.length ? [Math.min(...shown), Math.max(...shown)] : [1, 1];
    if (high - low <= 1e-9 * Math.abs(high)) {
      if (axis.log) [low, high] = [low / 2, high * 2];
      else [low, high] = high === 0 ? [0, 1] : [low - 0.1 * Math.abs(low), high + 0.1 * Math.abs(high)];
    }
    const step = axis.log ? Math.max(1, Math.ceil(Math.log10(high / low) / MOST_STEPS - SLACK)) : roundStep(high - low);
    Object.assign(this, { axis, low, high, step });
  }

  rounded() {
    const unit = this.axis.log ? 1 : this.step;
    const low = Math.floor(this.transformed(this.low) / unit + SLACK) * unit;
    const high = Math.max(low + unit, Math.ceil(this.transformed(this.high) / unit - SLACK) * unit);
    [this.low, this.high] = this.axis.log ? [10 ** low, 10 ** high] : [low, high];
    return this;
  }

  fraction(value) {
    const low = this.transformed(this.low);
    return (this.transformed(value) - low) / (this.transformed(this.high) - low);
  }

  shows(value) {
    return value !== null && Math.abs(this.fraction(value) - 0.5) <= 0.5 + SLACK;
  }

  ticks() {
    const { axis, low, high, step } = this;
    const powers = axis.log ? multiples(step, Math.log10(low), Math.log10(high)).map((power) => 10 ** power) : [];
    const values = powers.length > 1 ? powers : multiples(axis.log ? roundStep(high - low) : step, low, high);
    const label = (value) => (axis.percent ? `${tickLabel(100 * value)}%` : tickLabel(value));
    return values.filter((value) => this.shows(value)).map((value) => [value, label(value)]);
  }

  ticksAcross(length) {
    const ticks = this.ticks();
    const widest = Math.max(...ticks.map(([, label]) => label.length));
    const gaps = ticks.slice(1).map(([value], before) => this.fraction(value) - this.fraction(ticks[before][0]));
    const stride = Math.ceil(((widest + 1) * DIGIT_WIDTH) / (length * Math.min(1, ...gaps)));
    return ticks.filter((_, place) => place % stride === 0);
  }

  transformed(value) {
    return this.axis.log ? Math.log10(Math.max(0, value)) : value;
  }
}
