//! What is measured of a trial's decision. A cell with neither a control nor a stopping rule has none of these.

use super::{Kept, Measure, Statistic, TrialColumn};
use crate::engine::Outcome;
use crate::results::totals::Scale;
use crate::strategy::Verdict;

/// The standard errors on each side of a 95% interval.
const Z: f64 = 1.959_963_984_540_054;
const MEAN: Statistic = |sample| sample.mean();
const ERROR: Statistic = |sample| sample.standard_error();
const WHOLE: Kept = Kept::SumAndSquares(|_| Some(Scale::UNIT));
const IN_REWARDS: Kept = Kept::SumAndSquares(|layout| Some(layout.reward));

/// The share of trials with one verdict.
macro_rules! verdict_rate {
    ($name:literal, $verdict:ident) => {
        mean(
            $name,
            WHOLE,
            |trial| f64::from(trial.verdict == Some(Verdict::$verdict)),
            &[(concat!($name, "_rate"), MEAN), (concat!($name, "_rate_se"), ERROR)],
        )
    };
}

pub static MEASURES: &[Measure] = &[
    Measure::column("outcome", TrialColumn::Word(Verdict::NAMES), |trial| {
        trial.verdict.map_or(f64::NAN, |verdict| f64::from(verdict as u8))
    }),
    Measure {
        kept: WHOLE,
        summary: &[("duration_mean", MEAN), ("duration_se", ERROR)],
        ..Measure::column("duration", TrialColumn::Integer, |trial| trial.duration as f64)
    },
    Measure {
        kept: IN_REWARDS,
        summary: &[("true_lift_mean", MEAN), ("true_lift_se", ERROR)],
        ..Measure::column("true_lift", TrialColumn::Float, |trial| trial.lead)
    },
    Measure::column("observed_lift", TrialColumn::Float, |trial| lift(trial, 0.0)),
    Measure::column("observed_lift_low", TrialColumn::Float, |trial| lift(trial, -Z)),
    Measure::column("observed_lift_high", TrialColumn::Float, |trial| lift(trial, Z)),
    mean("power", WHOLE, |trial| f64::from(trial.lead > 0.0), &[("power", MEAN), ("power_se", ERROR)]),
    mean(
        "gain",
        Kept::SumAndSquares(|layout| Some(layout.gap_scale(*layout.rounds.last()?))),
        |trial| trial.gain,
        &[("gain_mean", MEAN), ("gain_se", ERROR)],
    ),
    mean(
        "lift_error",
        IN_REWARDS,
        |trial| lift(trial, 0.0) - trial.lead,
        &[("lift_bias", MEAN), ("lift_bias_se", ERROR)],
    ),
    mean(
        "lift_covered",
        WHOLE,
        |trial| {
            trial.lift.map_or(f64::NAN, |[lift, error]| f64::from((lift - trial.lead).abs() <= Z * error))
        },
        &[("lift_coverage", MEAN), ("lift_coverage_se", ERROR)],
    ),
    verdict_rate!("winner", Winner),
    verdict_rate!("control", Control),
    verdict_rate!("equivalent", Equivalent),
    verdict_rate!("futile", Futile),
    verdict_rate!("undecided", Undecided),
];

/// A measure that only the summary has.
const fn mean(
    name: &'static str,
    kept: Kept,
    of_trial: fn(&Outcome) -> f64,
    summary: &'static [(&'static str, Statistic)],
) -> Measure {
    Measure { name, of_trial, column: None, kept, summary }
}

/// The winner's observed lift, plus so many standard errors.
fn lift(trial: &Outcome, errors: f64) -> f64 {
    trial.lift.map_or(f64::NAN, |[lift, error]| lift + errors * error)
}
