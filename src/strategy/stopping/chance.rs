//! Stopping once one arm's posterior chance of being best reaches a threshold.

use super::{Criterion, StoppingRule};
use crate::environment::Rewards;
use crate::expression::{Bounds, tidy};
use crate::probability::{LogitBeta, chances_of_being_best};
use crate::random::Stream;
use crate::strategy::Fallback::Unset;
use crate::strategy::agent::Setup;
use crate::strategy::shared::WHEN_OVERRULED;
use crate::strategy::{Parameter, Problem, SettingError, Strategy, Tally, best_of};

pub static RULE: StoppingRule = StoppingRule {
    name: "chance",
    parameters: &[Parameter::number(
        "stop_at",
        Bounds::real(0.01, 0.999_999),
        Unset("never"),
        "An arm wins once it is this likely to be best. The chance comes from the rewards that the strategy \
        remembers, and from its own Beta priors, or else Beta(1, 1). Rewards must be 0 or 1.",
    )
    .keeping(WHEN_OVERRULED)],
    condition: |strategy| {
        format!("one arm is at least {}% likely to be best", tidy(100.0 * strategy.value("stop_at")))
    },
    method: "The chance of being best comes from a Beta posterior for each arm, once every arm has a reward. After a \
        stop, the winner gets every remaining round. This is not a significance test: the threshold is no guarantee \
        on the share of false positives.",
    check,
    build,
};

/// How far a chance of being best may be from the true one.
const ACCURACY: f64 = 1e-9;

fn check(strategy: &Strategy, problem: &Problem) -> Result<(), SettingError> {
    if !strategy.has("stop_at") {
        SettingError::at("stop_rule", "this rule needs a threshold: add it, as in `stop_at = 0.95`")
    } else if problem.rewards != Rewards::Binary {
        SettingError::at("stop_at", "stopping needs rewards of 0 or 1, and this environment has others")
    } else {
        Ok(())
    }
}

struct Chance {
    threshold: f64,
    priors: Vec<[f64; 2]>,
    /// For each lane, the posteriors whose chances were last worked out, and the highest of those chances.
    last: Vec<(Vec<LogitBeta>, f64)>,
}

fn build(setup @ &Setup { strategy, lanes, .. }: &Setup) -> Box<dyn Criterion> {
    let (threshold, priors) = (strategy.value("stop_at"), setup.priors());
    Box::new(Chance { threshold, priors, last: vec![(Vec::new(), 1.0); lanes.used] })
}

impl Criterion for Chance {
    fn winner(&mut self, lane: usize, tallies: &[Tally], ties: Option<&mut Stream>) -> Option<usize> {
        let posterior = |(&Tally { n, sum }, [a, b]): (&Tally, &[f64; 2])| {
            let successes = sum.clamp(0.0, n);
            LogitBeta::new(a + successes, b + (n - successes))
        };
        let posteriors: Vec<_> = tallies.iter().zip(&self.priors).map(posterior).collect();
        // The integral is costly, and no chance can have moved further than the posteriors have.
        let (before, highest) = &self.last[lane];
        if highest + LogitBeta::joint_distance(before, &posteriors) < self.threshold - 1e-6 {
            return None;
        }
        let chances = chances_of_being_best(&posteriors);
        let highest = chances.iter().copied().fold(0.0, f64::max);
        self.last[lane] = (posteriors, highest);
        // Small counts reach a threshold such as 0.95 exactly, and can tie exactly.
        let with_ties_level = chances.iter().map(|chance| chance.min(highest - ACCURACY));
        (highest >= self.threshold - ACCURACY).then(|| best_of(with_ties_level, ties))
    }
}
