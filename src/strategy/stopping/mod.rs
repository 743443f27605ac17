//! Ending a trial with a decision. Each file of `rules` has stopping rules, which only score the evidence. `looks`
//! holds those scores against a threshold at the rounds of the `schedule`.

mod decision;
mod evidence;
mod keys;
mod looks;
mod outline;
mod posteriors;
mod rules;
mod schedule;

pub use decision::{Decision, Verdict};
pub use evidence::Observation;
pub(super) use keys::{complete, keys};
pub use looks::{LookScore, Looks};
pub use schedule::Schedule;

use super::agent::Setup;
use super::{Problem, Strategy};
use evidence::Evidence;
use outline::Outline;
use std::sync::OnceLock;

/// One way to declare a winner. The spec's checks, `regret strategies` and the docs all read this record.
pub struct StoppingRule {
    /// Its value of `stop_rule`.
    pub name: &'static str,
    /// The key that holds its threshold.
    threshold_key: &'static str,
    /// The strictest and the loosest threshold.
    pub thresholds: [f64; 2],
    /// Whether it compares each variant with the control.
    pub is_test: bool,
    /// Whether it is for the problem of identifying a single best arm, and not for an experiment.
    pub seeks_best_arm: bool,
    timing: Timing,
    /// When it declares a winner, given the threshold, as the words that follow "once".
    pub condition: fn(f64) -> String,
    /// What a reader of the report must know about it.
    pub method: &'static str,
    /// The score that each look must reach, for a threshold. The last one holds for all later looks.
    boundaries: fn(f64, &Strategy, &Problem) -> Vec<f64>,
    build: fn(&Setup) -> Box<dyn Criterion>,
}

/// When a rule looks.
#[derive(Clone, Copy, PartialEq)]
enum Timing {
    /// After each batch, unless `stop_every` says otherwise.
    Freely,
    /// The same, but a look costs so much that without batches the spec must say.
    AsTold,
    /// The same, and each look has a boundary of its own.
    Planned,
    /// Any earlier looks are only for dropping arms, equivalence and futility.
    AtTheEnd,
}

/// A stopping rule at work on a group of trials.
trait Criterion {
    /// The arm that would be declared in one lane, and the strength of the evidence for it. It may be `None` where
    /// the strength is below `floor`.
    fn score(&mut self, lane: usize, evidence: &Evidence, floor: f64) -> Option<Score>;
}

#[derive(Clone, Copy)]
struct Score {
    /// Among the arms of the evidence.
    place: usize,
    value: f64,
}

/// What a run works out about a strategy's threshold. It is not stored.
#[derive(Clone, Default)]
pub struct Threshold {
    calibrated: Option<f64>,
    boundaries: OnceLock<Vec<f64>>,
}

impl<F: FnMut(&Evidence, f64) -> Option<Score>> Criterion for F {
    fn score(&mut self, _: usize, evidence: &Evidence, floor: f64) -> Option<Score> {
        self(evidence, floor)
    }
}

impl StoppingRule {
    /// The boundary at each look, counted from 0.
    pub fn boundaries(
        &self,
        threshold: f64,
        strategy: &Strategy,
        problem: &Problem,
    ) -> impl Fn(usize) -> f64 + Sync + use<> {
        let boundaries = (self.boundaries)(threshold, strategy, problem);
        move |look| at_look(&boundaries, look)
    }
}

fn at_look(boundaries: &[f64], look: usize) -> f64 {
    boundaries[look.min(boundaries.len() - 1)]
}

impl Strategy {
    pub fn stops(&self) -> bool {
        self.stopping_rule().is_some()
    }

    /// The rule that `stop_rule` names, or else the first if there is a threshold.
    pub fn stopping_rule(&self) -> Option<&'static StoppingRule> {
        let named = rules::ALL.iter().find(|rule| rule.name == self.text(keys::STOP_RULE.name));
        let has_threshold = [&keys::STOP_AT, &keys::FALSE_POSITIVES].iter().any(|key| self.has(key.name));
        named.or(rules::ALL.first().filter(|_| has_threshold)).copied()
    }

    /// The rate of false positives to which the threshold must be calibrated.
    pub fn false_positives(&self) -> Option<f64> {
        self.number(keys::FALSE_POSITIVES.name)
    }

    /// `None` without a stopping rule, and until a threshold is calibrated.
    pub fn threshold(&self) -> Option<f64> {
        self.number(self.stopping_rule()?.threshold_key).or(self.threshold.calibrated)
    }

    pub fn calibrate(&mut self, threshold: f64) {
        self.threshold = Threshold { calibrated: Some(threshold), boundaries: OnceLock::new() };
    }

    /// Those of the threshold, or until it is calibrated those of the loosest.
    fn boundaries(&self, problem: &Problem) -> &[f64] {
        self.threshold.boundaries.get_or_init(|| {
            let rule = self.stopping_rule().expect("it has looks");
            (rule.boundaries)(self.threshold().unwrap_or(rule.thresholds[1]), self, problem)
        })
    }

    pub fn drops_arms(&self) -> bool {
        self.has(keys::DROP_BELOW.name)
    }

    /// Whether the key is one of those that say when and how a trial stops.
    pub fn is_stopping_key(name: &str) -> bool {
        keys().any(|key| key.name == name)
    }
}
