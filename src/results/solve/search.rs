//! Where a noisy measure crosses a level, by bisection. Every run has the same seed, so the noise varies little.

use crate::error::Result;

/// The standard errors on each side of a 95% interval.
const Z: f64 = 1.959_963_984_540_054;
/// About how many runs a search takes.
const USUAL_RUNS: f64 = 10.0;

#[derive(Clone, Copy)]
pub struct Reading {
    pub value: f64,
    pub error: Option<f64>,
}

/// Runs the study at a value. It is also told about how far the search has come, from 0 to 1.
type Measure<'a> = &'a mut dyn FnMut(f64, f64) -> Result<Reading>;

pub struct Search<'a> {
    measure: Measure<'a>,
    is_whole: bool,
    /// In rising order of the variable.
    readings: Vec<(f64, Reading)>,
}

impl<'a> Search<'a> {
    pub fn new([low, high]: [f64; 2], is_whole: bool, measure: Measure<'a>) -> Result<Self> {
        let readings = vec![(low, measure(low, 0.0)?), (high, measure(high, 1.0 / USUAL_RUNS)?)];
        Ok(Self { measure, is_whole, readings })
    }

    /// The measure at the ends of the range.
    pub fn ends(&self) -> [f64; 2] {
        [0, self.readings.len() - 1].map(|place| self.readings[place].1.value)
    }

    /// The value at which the measure meets the target, and the values at which it is a 95% margin to either side.
    pub fn solve(&mut self, target: f64) -> Result<(Option<f64>, Option<[f64; 2]>)> {
        let Some((value, error)) = self.crossing(target)? else { return Ok((None, None)) };
        let Some(margin) = error.map(|error| Z * error) else { return Ok((Some(value), None)) };
        let ([first, last], range) =
            (self.ends(), [self.readings[0].0, self.readings[self.readings.len() - 1].0]);
        let rise = margin.copysign(last - first);
        let low = self.crossing(target - rise)?.map_or(range[0], |(low, _)| low.min(value));
        let high = self.crossing(target + rise)?.map_or(range[1], |(high, _)| high.max(value));
        Ok((Some(value), Some([low, high])))
    }

    /// The first one, with the measure's standard error there.
    fn crossing(&mut self, level: f64) -> Result<Option<(f64, Option<f64>)>> {
        loop {
            let crosses = |pair: &[(f64, Reading)]| {
                let [a, b] = [0, 1].map(|end| pair[end].1.value);
                (a >= level && b < level) || (a < level && b >= level)
            };
            let Some(place) = self.readings.windows(2).position(crosses) else { return Ok(None) };
            let [(low, first), (high, second)] = [self.readings[place], self.readings[place + 1]];
            let error = first.error.zip(second.error).map(|(a, b)| a.max(b));
            // Over a few standard errors, the measure is as good as straight.
            let is_close = error.is_some_and(|error| (second.value - first.value).abs() <= 4.0 * error);
            let middle = if low > 0.0 { (low * high).sqrt() } else { low.midpoint(high) };
            let middle =
                if self.is_whole { middle.round().clamp(low + 1.0, high.max(low + 1.0)) } else { middle };
            let (range, is_rising) =
                (self.readings[self.readings.len() - 1].0 - self.readings[0].0, second.value >= level);
            if is_close || middle >= high || high - low <= (1e-5 * high.abs()).max(1e-12 * range) {
                let value = low + (high - low) * (level - first.value) / (second.value - first.value);
                let whole = if is_rising { value.ceil() } else { value.floor() };
                return Ok(Some((if self.is_whole { whole } else { value }, error)));
            }
            let done = (self.readings.len() as f64 / USUAL_RUNS).min(1.0);
            self.readings.insert(place + 1, (middle, (self.measure)(middle, done)?));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn solve(
        range: [f64; 2],
        is_whole: bool,
        measure: fn(f64) -> f64,
        target: f64,
    ) -> (Option<f64>, Option<[f64; 2]>) {
        let mut read = |value, _| Ok(Reading { value: measure(value), error: Some(0.01) });
        Search::new(range, is_whole, &mut read).unwrap().solve(target).unwrap()
    }

    #[test]
    fn the_interval_is_the_margin_over_the_slope() {
        let (value, interval) = solve([0.1, 100.0], false, |x| 1.0 / x, 0.5);
        let exact = [0.5, 0.5 + Z * 0.01, 0.5 - Z * 0.01].map(f64::recip);
        let found = [value.unwrap(), interval.unwrap()[0], interval.unwrap()[1]];
        assert!(found.iter().zip(exact).all(|(found, exact)| (found - exact).abs() < 0.004), "{found:?}");
    }

    #[test]
    fn a_whole_value_is_on_the_side_that_meets_the_target() {
        assert_eq!(solve([1.0, 60.0], true, |x| x / 10.0, 1.23).0, Some(13.0));
        assert_eq!(solve([1.0, 60.0], true, |x| -x / 10.0, -1.27).0, Some(12.0));
        assert_eq!(solve([1.0, 60.0], true, |x| x / 10.0, 7.0), (None, None));
    }
}
