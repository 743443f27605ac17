//! What personalising would gain where there are segments, and what it costs to learn.

use crate::environment::Segments;
use crate::random::StreamKey;
use crate::report::arm_name;
use crate::report::cell::CellResult;
use crate::report::ranking::Ranking;
use crate::report::statistics::Estimate;
use crate::report::text::{number, percent, plus_minus, significant};
use itertools::{Itertools, chain};

/// Where means are drawn, the gain is averaged over the study's trials, as far as so many means.
const MOST_MEANS_DRAWN: u64 = 10_000_000;

/// Over the horizon, of pulling each segment's best arm in place of the best single arm.
fn possible_gain(result: &CellResult) -> Option<f64> {
    let (segments, study) = (result.cell.environment.segments()?, result.run.study());
    let trials = match segments.pairs.fixed_means() {
        Some(_) => 1,
        None => study.trials.min(MOST_MEANS_DRAWN / segments.pairs.arm_count() as u64),
    };
    let total: f64 = (0..trials).map(|trial| segments.gain_in(StreamKey::of_trial(study.seed, trial))).sum();
    Some(total / trials as f64 * result.cell.horizon() as f64)
}

/// A strategy's gain over the best single arm, where that is the same arm in every trial.
pub fn net_gain(result: &CellResult) -> Option<Estimate> {
    result.cell.environment.segments()?.pairs.fixed_means()?;
    let regret = result.regret.estimate();
    Some(Estimate { value: possible_gain(result)? - regret.value, ..regret })
}

/// That arm and its mean.
pub fn best_single_arm(segments: &Segments) -> Option<(usize, f64)> {
    let (averages, sign) = (segments.averages(&segments.pairs.fixed_means()?), segments.pairs.mirror().sign);
    averages.into_iter().enumerate().min_by(|a, b| (sign * b.1).total_cmp(&(sign * a.1)))
}

pub fn personalising(ranking: &Ranking) -> Option<String> {
    let (segments, gain) = (ranking.environment.segments()?, possible_gain(ranking.leader())?);
    let single = best_single_arm(segments);
    let name = single.map(|(arm, _)| arm_name(ranking.leader().cell, arm));
    let share = single
        .map(|(_, mean)| gain / (mean * ranking.environment.horizon as f64))
        .filter(|share| share.is_finite() && *share > 0.0);
    let potential = match &name {
        Some(name) if gain == 0.0 => {
            format!("One arm, {name}, is best in every segment, so personalising has nothing to gain.")
        }
        _ => format!(
            "Giving each segment its best arm would gain {}{} over the best single arm{}, if both were known from the start.",
            number(gain),
            share.map_or(String::new(), |share| format!(" ({})", percent(share))),
            name.map_or(" on average".into(), |name| format!(", {name}")),
        ),
    };
    let least = |sees: bool| {
        let results = ranking.results.iter().filter(|result| result.cell.strategy.sees_contexts() == sees);
        results.min_by(|a, b| a.regret.mean.total_cmp(&b.regret.mean))
    };
    let learning = least(true).map(|result| {
        let outcome = match gain - result.regret.mean {
            left if left > 0.0 => format!("leaves a gain of {}", number(left)),
            left => format!("leaves it {} behind that arm", number(-left)),
        };
        format!(
            "The cost of learning was {} for {}, which {outcome}.",
            plus_minus(result.regret.estimate()),
            result.name()
        )
    });
    let blind = least(false)
        .filter(|result| learning.is_some() && result.regret.mean > gain * (1.0 + 1e-9))
        .map(|result| {
            format!(
                "Ignoring the segments, {} ended {} behind that arm.",
                result.name(),
                number(result.regret.mean - gain)
            )
        });
    let p_value = ranking
        .environment
        .shrinkage()
        .and_then(|shrinkage| shrinkage.segments)
        .map(|facts| facts.interaction_p_value);
    let doubt = p_value.filter(|&p| p > 0.05).map(|p| {
        format!("The log does not show that the arms compare differently between segments (p = {}), so the true gain may be 0, or larger.", significant(p, 2))
    });
    Some(chain!([potential], learning, blind, doubt).join(" "))
}
