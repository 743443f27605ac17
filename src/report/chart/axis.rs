//! An axis: its scale, its range and its labels.

use crate::report::text::tick;
use itertools::Itertools;
use kuva::render::layout::TickFormat;
use kuva::render::render_utils::auto_nice_range;
use std::sync::Arc;

/// kuva's logarithmic axes go no lower.
const LEAST_ON_LOG: f64 = 1e-10;

#[derive(Clone)]
pub struct Axis {
    pub label: String,
    pub log: bool,
    /// Whether the values are shares, to be shown as percentages.
    pub percent: bool,
    /// Values that the range includes, whatever the data.
    pub includes: &'static [f64],
}

impl Axis {
    pub fn linear(label: &str) -> Self {
        Self { label: label.into(), log: false, percent: false, includes: &[] }
    }

    pub fn from_zero(label: &str) -> Self {
        Self { includes: &[0.0], ..Self::linear(label) }
    }

    pub fn log(label: &str) -> Self {
        Self { log: true, ..Self::linear(label) }
    }

    pub fn share(label: &str) -> Self {
        Self { percent: true, includes: &[0.0, 1.0], ..Self::linear(label) }
    }

    pub(super) fn can_show(&self, value: f64) -> bool {
        value.is_finite() && (!self.log || value >= LEAST_ON_LOG)
    }

    /// The range that just holds the values, and is never empty.
    pub(super) fn tight_range(&self, values: impl Iterator<Item = f64>) -> (f64, f64) {
        let values = values.chain(self.includes.iter().copied()).filter(|&value| self.can_show(value));
        let (low, high) = values.minmax().into_option().unwrap_or((1.0, 1.0));
        if high - low > 1e-9 * high.abs() {
            (low, high)
        } else if self.log {
            (low / 2.0, high * 2.0)
        } else if high == 0.0 {
            (0.0, 1.0)
        } else {
            (low - 0.1 * low.abs(), high + 0.1 * high.abs())
        }
    }

    /// That range, widened to round numbers.
    pub(super) fn round_range(&self, values: impl Iterator<Item = f64>) -> (f64, f64) {
        let (low, high) = self.tight_range(values);
        match self.log {
            true => (libm::exp10(libm::log10(low).floor()), libm::exp10(libm::log10(high).ceil())),
            false => auto_nice_range(low, high, 5),
        }
    }

    /// A log axis of many decades is labelled at every third.
    pub(super) fn ticks(&self, (low, high): (f64, f64)) -> TickFormat {
        let (percent, is_crowded) = (self.percent, self.log && high > 2e8 * low);
        TickFormat::Custom(Arc::new(move |value| match percent {
            true => tick(100.0 * value) + "%",
            false if is_crowded && libm::log10(value).round() % 3.0 != 0.0 => String::new(),
            false => tick(value),
        }))
    }
}
