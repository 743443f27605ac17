//! Numbers with as many digits as they deserve.

use crate::report::statistics::{Estimate, Rate};
use itertools::Itertools;
use std::fmt;

/// A value, and the margin or interval that follows it.
pub struct Formatted {
    pub value: String,
    pub error: Option<String>,
}

impl From<String> for Formatted {
    fn from(value: String) -> Self {
        Self { value, error: None }
    }
}

impl fmt::Display for Formatted {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}", [&self.value].into_iter().chain(&self.error).format(" "))
    }
}

/// A whole number, in groups of three digits.
pub fn count(count: u64) -> String {
    grouped(&count.to_string())
}

/// "1 trial", "2,000 trials".
pub fn counted(how_many: u64, one: &str, many: &str) -> String {
    format!("{} {}", count(how_many), if how_many == 1 { one } else { many })
}

/// Three significant digits, or all those before the point.
pub fn number(value: f64) -> String {
    significant(value, 3)
}

pub fn significant(value: f64, digits: u8) -> String {
    fixed(value, if value.fract() == 0.0 { 0 } else { decimals(value, digits) })
}

pub fn signed(text: String) -> String {
    if text.starts_with('-') || is_zero(&text) { text } else { format!("+{text}") }
}

/// A share, to two digits. Only all of something reads as 100%.
pub fn percent(share: f64) -> String {
    let percent = crate::expression::tidy(100.0 * share);
    let places =
        if share > 0.99 && share < 1.0 { decimals(100.0 - percent, 1) } else { decimals(percent, 2) };
    format!("{}%", fixed(percent, if percent.fract() == 0.0 { 0 } else { places }))
}

/// A percentage and its interval, to two digits of its width.
/// Only all or none of the trials read as 100% or 0%.
pub fn rate(rate: Rate) -> Formatted {
    let [low, high] = rate.interval();
    let text = |share: f64| match 100.0 * share {
        exact @ (0.0 | 100.0) => exact.to_string(),
        percent => fixed(percent, decimals(100.0 * (high - low), 2)),
    };
    Formatted { value: text(rate.share) + "%", error: Some(format!("({} to {})", text(low), text(high))) }
}

/// Exact values, to four digits of the largest and at least three of their range.
pub fn told_apart(values: &[f64]) -> Vec<String> {
    let (low, high) = values.iter().copied().minmax().into_option().unwrap_or_default();
    let size = low.abs().max(high.abs());
    let needed = [(size, 4), (high - low, 3)].into_iter().filter(|(span, _)| *span > 1e-12 * size);
    let most = needed.map(|(span, digits)| decimals(span, digits)).max().unwrap_or(0);
    let is_enough =
        |&places: &usize| values.iter().all(|value| format!("{value:.places$}").parse() == Ok(*value));
    let places = (0..most).find(is_enough).unwrap_or(most);
    values.iter().map(|&value| fixed(value, places)).collect()
}

/// The estimate, to two digits of its margin.
pub fn plus_minus(estimate: Estimate) -> Formatted {
    let text = |number| fixed(number, places(estimate));
    Formatted {
        value: text(estimate.value),
        error: estimate.margin.map(|margin| format!("± {}", text(margin))),
    }
}

/// Each estimate's value and interval. They share their decimal places, as far as each one's margin allows.
pub fn in_columns(estimates: &[Option<Estimate>]) -> (Vec<Option<String>>, Vec<Option<String>>) {
    let places = shared_places(estimates.iter().flatten().copied());
    let texts = |estimate: Estimate| {
        let text = |value| fixed(value, places(estimate));
        (Some(text(estimate.value)), estimate.interval().map(|ends| ends.map(text).join(" to ")))
    };
    estimates.iter().map(|estimate| estimate.map(texts).unwrap_or_default()).unzip()
}

/// Values with their intervals, which share their places in the same way. An even interval is shown as a margin.
pub fn in_a_row(values: &[(f64, Option<[f64; 2]>)], is_even: bool) -> Vec<Formatted> {
    let estimate = |&(value, ends): &(f64, Option<[f64; 2]>)| Estimate {
        value,
        margin: ends.map(|[low, high]| 0.5 * (high - low)),
    };
    let places = shared_places(values.iter().map(estimate));
    let formatted = |entry @ &(value, ends): &(f64, Option<[f64; 2]>)| {
        let text = |value| fixed(value, places(estimate(entry)));
        let error = |[low, high]: [f64; 2]| match is_even {
            true => format!("± {}", text(0.5 * (high - low))),
            false => format!("({} to {})", text(low), text(high)),
        };
        Formatted { value: text(value), error: ends.map(error) }
    };
    values.iter().map(formatted).collect()
}

fn shared_places(estimates: impl Iterator<Item = Estimate>) -> impl Fn(Estimate) -> usize {
    let all = estimates.map(places).sorted().collect_vec();
    move |estimate| all[all.len() / 2].clamp(places(estimate).saturating_sub(1), places(estimate) + 2)
}

/// A short label for an axis: 0.25, 500, 20k, 1.5M, 1e-8.
pub fn tick(value: f64) -> String {
    let value = format!("{value:.11e}").parse().unwrap_or(value);
    let units = [(1e12, "T"), (1e9, "B"), (1e6, "M"), (1e3, "k")];
    match units.iter().find(|(unit, _)| value.abs() >= *unit) {
        Some((unit, suffix)) if value % (unit / 100.0) == 0.0 && value.abs() < 1e15 => {
            format!("{}{suffix}", value / unit)
        }
        _ if value != 0.0 && !(1e-3..1e15).contains(&value.abs()) => format!("{value:e}"),
        _ => (value + 0.0).to_string(),
    }
}

fn places(Estimate { value, margin }: Estimate) -> usize {
    match margin {
        // A margin far smaller than the value is rounding in the sums, and not noise.
        Some(margin) if margin > 1e-12 * value.abs() => decimals(margin, 2),
        _ if value.fract() == 0.0 => 0,
        _ => decimals(value, 3),
    }
}

/// The decimal places that show so many significant digits.
fn decimals(value: f64, digits: u8) -> usize {
    (f64::from(digits) - 1.0 - libm::log10(value.abs()).floor()).max(0.0) as usize
}

fn fixed(value: f64, decimals: usize) -> String {
    let exponent = libm::log10(value.abs()).floor();
    if exponent >= 15.0 || (decimals > 7 && exponent < -4.0) {
        let digits = (decimals as f64 + exponent).clamp(0.0, 6.0) as usize;
        return if value == 0.0 { "0".into() } else { format!("{value:.digits$e}") };
    }
    let digits = format!("{:.decimals$}", value.abs());
    let (whole, fraction) = digits.split_at(digits.find('.').unwrap_or(digits.len()));
    format!("{}{}{fraction}", if value < 0.0 && !is_zero(&digits) { "-" } else { "" }, grouped(whole))
}

fn is_zero(digits: &str) -> bool {
    digits.trim_matches(['0', '.']).is_empty()
}

fn grouped(digits: &str) -> String {
    digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).join(",")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn digits_follow_the_size_and_the_margin() {
        assert_eq!(
            [0.0, 0.012_34, -1_234_567.8, 1e-12].map(number),
            ["0", "0.0123", "-1,234,568", "1.00e-12"]
        );
        assert_eq!(
            plus_minus(Estimate { value: 1234.567, margin: Some(0.234) }).to_string(),
            "1,234.57 ± 0.23"
        );
        let estimates = [(40.0, 1e-15), (48.24, 0.62), (237.1, 2.4)];
        let (values, intervals) =
            in_columns(&estimates.map(|(value, margin)| Some(Estimate { value, margin: Some(margin) })));
        assert_eq!(values.iter().flatten().join(" "), "40.0 48.2 237.1");
        assert_eq!(intervals[2].as_deref(), Some("234.7 to 239.5"));
        assert_eq!(
            plus_minus(Estimate { value: 1.234_567e-6, margin: Some(2.3e-10) }).to_string(),
            "1.23457e-6 ± 2.3e-10"
        );
        assert_eq!(told_apart(&[0.02, 0.0204]), ["0.0200", "0.0204"]);
        assert_eq!(told_apart(&[1e6, 1e6 + 1.0 / 3.0]), ["1,000,000.000", "1,000,000.333"]);
        assert_eq!(
            [0.1 + 0.2, 2500.0, 1e12, 1e6 + 0.5, 1e-8].map(tick),
            ["0.3", "2.5k", "1T", "1000000.5", "1e-8"]
        );
    }

    #[test]
    fn a_rate_has_the_digits_that_its_trials_allow() {
        let text = |(count, trials): (u32, u32)| {
            rate(Rate { share: f64::from(count) / f64::from(trials), trials: trials.into() }).to_string()
        };
        assert_eq!(
            [(81, 263), (0, 20), (1, 1), (99_999, 100_000)].map(text),
            ["31% (26 to 37)", "0% (0 to 16)", "100% (21 to 100)", "99.9990% (99.9943 to 99.9998)"]
        );
    }
}
