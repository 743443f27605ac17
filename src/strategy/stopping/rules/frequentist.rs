//! One-sided tests of each variant against the control. Each variant has an equal part of `alpha`, by Bonferroni's rule.

use super::percent;
use crate::probability::{Moments, normal_critical_value, normal_tail, spending_boundaries};
use crate::strategy::stopping::evidence::pooled_variance;
use crate::strategy::stopping::keys::MIXTURE_SD;
use crate::strategy::stopping::{Evidence, Schedule, Score, StoppingRule, Timing};
use crate::strategy::{Problem, Strategy};
use std::f64::consts::E;

pub static Z_TEST: StoppingRule = StoppingRule {
    name: "z-test",
    threshold_key: "alpha",
    thresholds: [1e-100, 0.999],
    is_test: true,
    seeks_best_arm: false,
    timing: Timing::AtTheEnd,
    condition: |alpha| {
        format!("a z-test finds a variant better than the control, at a one-sided {}", percent(alpha))
    },
    method: "A test shares its level equally among the variants. The level is promised for traffic that is split in \
        fixed shares, and may not hold where the split adapts.",
    boundaries: |alpha, _, problem| vec![normal_critical_value(per_variant(alpha, problem))],
    build: |_| Box::new(|evidence: &Evidence, _| strongest(evidence, |z, _| z)),
};

pub static POCOCK: StoppingRule = StoppingRule {
    name: "pocock",
    thresholds: [1e-100, 0.5],
    timing: Timing::Planned,
    condition: |alpha| {
        format!(
            "a variant's z against the control crosses Pocock's boundary, for a one-sided {}",
            percent(alpha)
        )
    },
    boundaries: |alpha, strategy, problem| {
        spending(alpha, strategy, problem, |alpha, t| alpha * libm::log1p((E - 1.0) * t))
    },
    ..Z_TEST
};

pub static OBRIEN_FLEMING: StoppingRule = StoppingRule {
    name: "obrien-fleming",
    condition: |alpha| {
        format!(
            "a variant's z against the control crosses O'Brien and Fleming's boundary, for a one-sided {}",
            percent(alpha)
        )
    },
    boundaries: |alpha, strategy, problem| {
        spending(alpha, strategy, problem, |alpha, t| {
            2.0 * normal_tail(normal_critical_value(alpha / 2.0) / t.sqrt())
        })
    },
    ..POCOCK
};

pub static ALWAYS_VALID: StoppingRule = StoppingRule {
    name: "always-valid",
    timing: Timing::Freely,
    condition: |alpha| {
        format!(
            "an always-valid test finds a variant better than the control, at a one-sided {}",
            percent(alpha)
        )
    },
    boundaries: |alpha, _, problem| vec![-libm::log(per_variant(alpha, problem))],
    build: |setup| {
        let mixture_sd = setup.strategy.value(MIXTURE_SD.name);
        Box::new(move |evidence: &Evidence, floor: f64| {
            // The logarithm of the likelihood ratio, averaged over lifts from the upper half of a normal distribution.
            strongest(evidence, |z, precision| {
                let ratio = mixture_sd * mixture_sd * precision;
                let shrunk = z * (ratio / (1.0 + ratio)).sqrt();
                if z <= 0.0 || 0.5 * shrunk * shrunk + 0.7 < floor {
                    return f64::NEG_INFINITY;
                }
                0.5 * (shrunk * shrunk - libm::log1p(ratio)) + libm::log(2.0 * normal_tail(-shrunk))
            })
        })
    },
    ..Z_TEST
};

fn per_variant(alpha: f64, problem: &Problem) -> f64 {
    alpha / (problem.arms - 1) as f64
}

/// Lan and DeMets' boundaries, where `spent` gives the part of a level that is used by an information fraction.
fn spending(alpha: f64, strategy: &Strategy, problem: &Problem, spent: fn(f64, f64) -> f64) -> Vec<f64> {
    let fractions = Schedule::of(strategy, problem).information_fractions();
    spending_boundaries(&fractions, |t| spent(per_variant(alpha, problem), t))
}

/// The variant with the highest `statistic`. That is given the variant's z, and the rewards' variance over that of the lift.
#[inline]
fn strongest(evidence: &Evidence, statistic: impl Fn(f64, f64) -> f64) -> Option<Score> {
    let control = evidence.control?;
    let against = Some(evidence.arms[control]).filter(|control| evidence.is_enough(control))?;
    let value = |(place, &arm): (usize, &Moments)| {
        if place == control || !evidence.is_enough(&arm) {
            return f64::NEG_INFINITY;
        }
        let ([lift, error], rate) =
            (evidence.difference(arm, against), (arm.nonzero + against.nonzero) / (arm.n + against.n));
        let (of_rewards, of_lift) = match evidence.is_binary() {
            true => (rate * (1.0 - rate), rate * (1.0 - rate) * (1.0 / arm.n + 1.0 / against.n)),
            false => (pooled_variance(&[arm, against]).max(error * error), error * error),
        };
        if of_lift > 0.0 { statistic(lift / of_lift.sqrt(), of_rewards / of_lift) } else { f64::NEG_INFINITY }
    };
    let values = evidence.arms.iter().enumerate().map(value);
    let value = values.clone().fold(f64::NEG_INFINITY, f64::max);
    (value > f64::NEG_INFINITY).then(|| Score { place: evidence.highest(values), value })
}

#[cfg(test)]
mod tests {
    use crate::Spec;

    /// Each line of the table has a rule, alpha, the looks and their boundaries, from `boundaries.R` beside it.
    #[test]
    fn boundaries_agree_with_gsdesign() {
        for line in include_str!("../../../../tests/reference/boundaries.txt").lines() {
            let (keys, expected) = line.split_once(": ").unwrap();
            let text = format!(
                "trials = 1\nhorizon = 1000\nenvironment = {{ arms = [0.5, 0.5], control = 0 }}\nstrategy = {{ kind = 'uniform', {keys} }}"
            );
            let study = Spec::parse(&text).unwrap().resolve().unwrap();
            let ours = study.cells[0].strategy.boundaries(&study.cells[0].problem());
            for (ours, expected) in itertools::zip_eq(ours, expected.split(' ')) {
                assert!(
                    (ours - expected.parse::<f64>().unwrap()).abs() < 2e-4,
                    "{keys}: {ours} for {expected}"
                );
            }
        }
    }
}
