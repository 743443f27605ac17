//! An axis's range and ticks. `page/scale.js` follows the same rules, to rescale a figure in the page.

use super::Axis;
use crate::report::drawing::Font;
use crate::report::text::tick;
use itertools::Itertools;

/// The most steps between the ticks of an axis.
const MOST_STEPS: f64 = 6.0;
/// Rounding must not push a value that is on a tick past it.
const SLACK: f64 = 1e-6;
/// The width of a digit of a tick's label, as a share of the font's size.
const DIGIT_WIDTH: f64 = 7.7 / 12.0;

pub struct AxisScale<'a> {
    axis: &'a Axis,
    pub low: f64,
    pub high: f64,
    /// Between ticks, in decades on a log axis.
    step: f64,
}

impl<'a> AxisScale<'a> {
    /// The range that just holds the values, and is never empty.
    pub fn tight(axis: &'a Axis, values: impl Iterator<Item = f64>) -> Self {
        let values = values.chain(axis.includes.iter().copied());
        let values = values.filter(|&value| value.is_finite() && (!axis.log || value > 0.0));
        let (low, high) = match values.minmax().into_option().unwrap_or((1.0, 1.0)) {
            (low, high) if high - low > 1e-9 * high.abs() => (low, high),
            (low, high) if axis.log => (low / 2.0, high * 2.0),
            (_, 0.0) => (0.0, 1.0),
            (low, high) => (low - 0.1 * low.abs(), high + 0.1 * high.abs()),
        };
        Self::between(axis, [low, high])
    }

    pub fn between(axis: &'a Axis, [low, high]: [f64; 2]) -> Self {
        let step = match axis.log {
            true => (libm::log10(high / low) / MOST_STEPS - SLACK).ceil().max(1.0),
            false => round_step(high - low),
        };
        Self { axis, low, high, step }
    }

    /// Widens the range to round numbers.
    pub fn rounded(self) -> Self {
        let unit = if self.axis.log { 1.0 } else { self.step };
        let low = (self.transformed(self.low) / unit + SLACK).floor() * unit;
        let high = ((self.transformed(self.high) / unit - SLACK).ceil() * unit).max(low + unit);
        let [low, high] = [low, high].map(|end| if self.axis.log { libm::exp10(end) } else { end });
        Self { low, high, ..self }
    }

    /// How far along the axis a value is, from 0 to 1 if it is on the scale.
    pub fn fraction(&self, value: f64) -> f64 {
        let [low, high, value] = [self.low, self.high, value].map(|value| self.transformed(value));
        (value - low) / (high - low)
    }

    /// The value that is this `fraction` along.
    pub fn value(&self, fraction: f64) -> f64 {
        let [low, high] = [self.low, self.high].map(|value| self.transformed(value));
        let transformed = low + fraction * (high - low);
        if self.axis.log { libm::exp10(transformed) } else { transformed }
    }

    pub fn shows(&self, value: f64) -> bool {
        !value.is_nan() && (-SLACK..=1.0 + SLACK).contains(&self.fraction(value))
    }

    /// Each tick's value and label. A log axis with no two powers of ten is labelled as a linear one is.
    pub fn ticks(&self) -> Vec<(f64, String)> {
        let powers = self.axis.log.then(|| {
            multiples(self.step, libm::log10(self.low), libm::log10(self.high)).map(libm::exp10).collect_vec()
        });
        let step = if self.axis.log { round_step(self.high - self.low) } else { self.step };
        let values = powers.filter(|powers| powers.len() > 1);
        let values = values.unwrap_or_else(|| multiples(step, self.low, self.high).collect());
        let label = |value| if self.axis.percent { tick(100.0 * value) + "%" } else { tick(value) };
        values.into_iter().filter(|&value| self.shows(value)).map(|value| (value, label(value))).collect()
    }

    /// As many of the ticks as fit side by side in `length` pixels.
    pub fn ticks_across(&self, length: f64, font: Font) -> Vec<(f64, String)> {
        let ticks = self.ticks();
        let widest = ticks.iter().map(|(_, label)| label.len()).max().unwrap_or(0);
        let gaps = ticks.iter().map(|(value, _)| self.fraction(*value)).tuple_windows().map(|(a, b)| b - a);
        let stride = (widest + 1) as f64 * DIGIT_WIDTH * font.size / (length * gaps.fold(1.0, f64::min));
        ticks.into_iter().step_by(stride.ceil() as usize).collect()
    }

    fn transformed(&self, value: f64) -> f64 {
        if self.axis.log { libm::log10(value.max(0.0)) } else { value }
    }
}

/// 1, 2 or 5 times a power of ten.
fn round_step(span: f64) -> f64 {
    let least = span / MOST_STEPS * (1.0 - SLACK);
    let power = libm::exp10(libm::log10(least).floor());
    power * [1.0, 2.0, 5.0].into_iter().find(|times| times * power >= least).unwrap_or(10.0)
}

fn multiples(step: f64, low: f64, high: f64) -> impl Iterator<Item = f64> {
    let (first, last) = ((low / step - SLACK).ceil() as i64, (high / step + SLACK).floor() as i64);
    (first..=last).map(move |times| times as f64 * step)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(ticks: Vec<(f64, String)>) -> String {
        ticks.into_iter().map(|(_, label)| label).join(" ")
    }

    #[test]
    fn ticks_are_round_numbers_that_hold_the_values() {
        for (axis, values, expected) in [
            (Axis::with_zero(""), [-374.0, -2.0], "-400 -300 -200 -100 0"),
            (Axis::with_zero(""), [0.0, 0.0], "0 0.2 0.4 0.6 0.8 1"),
            (Axis::linear(""), [0.1 + 0.2, 0.6], "0.3 0.35 0.4 0.45 0.5 0.55 0.6"),
            (Axis::share(""), [0.3, 1.0 + 1e-12], "0% 20% 40% 60% 80% 100%"),
            (Axis::log(""), [-1.0, 30.0], "10 100"),
            (Axis::log(""), [1.0, 1e12], "1 100 10k 1M 100M 10B 1T"),
        ] {
            assert_eq!(labels(AxisScale::tight(&axis, values.into_iter()).rounded().ticks()), expected);
        }
    }

    #[test]
    fn a_horizontal_axis_has_labels_that_fit() {
        let across = |axis, values: [f64; 2]| {
            labels(AxisScale::tight(&axis, values.into_iter()).ticks_across(380.0, Font::regular(12.0)))
        };
        assert_eq!(across(Axis::log(""), [20.0, 60.0]), "20 30 40 50 60");
        assert_eq!(across(Axis::linear(""), [1e6, 1e6 + 0.5]), "1M 1000000.2 1000000.4");
    }
}
