//! A user's own strategy, in plain Rust.

mod block;
mod context;

pub use block::Block;
pub use context::{Context, ContextPolicy, ContextPolicyGroup};

use super::prelude::*;
use crate::environment::{Arrival, Features};
use crate::random::Stream;
use crate::simd::Mask;
use crate::strategy::{LaneError, Setting};
use std::sync::Arc;

/// Why a policy failed. It ends the run, as the source of an [`Error::Strategy`](crate::Error::Strategy).
pub type PolicyError = Box<dyn std::error::Error + Send + Sync>;

/// Your own strategy, for one trial.
///
/// It gets the same seeding, threads, shared keys and tables as a built-in one. To stay reproducible,
/// it must take all its randomness from `rng`.
pub trait Policy: Send {
    /// The arm to pull next, counted from 0. A shared key such as `min_share` may overrule it.
    fn choose(&mut self, rng: &mut Stream) -> usize;

    /// Learns the reward of an earlier pull. With `batch` or `delay`, rewards come late, and with a random
    /// delay out of order.
    ///
    /// Higher is always better: with `better = "lower"`, a cost x comes as 1 - x if all costs are from 0 to 1,
    /// and otherwise as -x.
    fn learn(&mut self, arm: usize, reward: f64);

    /// Where arms join or leave, takes those that can be pulled from now on. All can, until this is called.
    fn set_present(&mut self, _arms: &[usize]) {}
}

/// A [`Policy`] that can fail.
pub trait FalliblePolicy: Send {
    /// As [`Policy::choose`].
    fn try_choose(&mut self, rng: &mut Stream) -> Result<usize, PolicyError>;

    /// As [`Policy::learn`].
    fn try_learn(&mut self, arm: usize, reward: f64) -> Result<(), PolicyError>;

    /// As [`Policy::set_present`].
    fn try_set_present(&mut self, _arms: &[usize]) -> Result<(), PolicyError> {
        Ok(())
    }
}

/// Your own strategy, for many trials at once. Each slice has an entry for each trial.
///
/// Which trials share a policy depends on the threads. To stay reproducible, a trial's choices must depend
/// only on its own rewards and its own stream. With the key `block`, they may depend on the others' too.
pub trait VectorPolicy: Send {
    /// Sets the arm that each trial pulls next.
    fn choose(&mut self, arms: &mut [usize]) -> Result<(), PolicyError>;

    /// Learns the reward of an earlier pull in each trial.
    fn learn(&mut self, arms: &[usize], rewards: &[f64]) -> Result<(), PolicyError>;

    /// With the key `context`, this comes before each of those two, with numbers for trial after trial. Before `choose`
    /// they are the round's features, arm by arm where each arm has its own. Before `learn` they are the pulled arm's.
    fn set_features(&mut self, _features: &[f64]) {}

    /// As [`Policy::set_present`]. The same arms are present in every trial.
    fn set_present(&mut self, _arms: &[usize]) -> Result<(), PolicyError> {
        Ok(())
    }
}

/// The trials that a [`VectorPolicy`] is made for.
#[non_exhaustive]
pub struct Trials {
    /// The number of arms.
    pub arms: usize,
    /// The rounds in a trial.
    pub horizon: u64,
    /// Each trial's number.
    pub numbers: Vec<u64>,
    /// Each trial's own random stream.
    pub streams: Vec<Stream>,
    /// The number of features that describe an arm in a round.
    pub dimension: usize,
    /// Whether each arm has features of its own, as in a linear environment.
    pub has_arm_features: bool,
}

impl Trials {
    pub(crate) fn new(problem: &Problem, numbers: Vec<u64>, streams: Vec<Stream>) -> Self {
        let Problem { arms, horizon, features, .. } = *problem;
        Self {
            arms,
            horizon,
            numbers,
            streams,
            dimension: features.dimension,
            has_arm_features: features.is_per_arm,
        }
    }
}

pub type Factory = Arc<dyn Fn(Trials) -> Result<Box<dyn VectorPolicy>, PolicyError> + Send + Sync>;

impl<P: Policy> FalliblePolicy for P {
    fn try_choose(&mut self, rng: &mut Stream) -> Result<usize, PolicyError> {
        Ok(self.choose(rng))
    }

    fn try_learn(&mut self, arm: usize, reward: f64) -> Result<(), PolicyError> {
        self.learn(arm, reward);
        Ok(())
    }

    fn try_set_present(&mut self, arms: &[usize]) -> Result<(), PolicyError> {
        self.set_present(arms);
        Ok(())
    }
}

/// A policy for each trial of a group.
pub struct PolicyGroup<P>(Vec<(P, Stream)>);

/// An error of a [`VectorPolicy`] that is about one of its trials, so that the message can name that trial.
#[derive(Debug, thiserror::Error)]
#[error("{reason}")]
pub struct TrialError {
    /// The trial's place in the policy's slices.
    pub place: usize,
    /// What went wrong.
    pub reason: PolicyError,
}

impl From<PolicyError> for LaneError {
    fn from(error: PolicyError) -> Self {
        match error.downcast::<TrialError>() {
            Ok(error) => Self { lane: Some(error.place), reason: error.reason },
            Err(reason) => Self { lane: None, reason },
        }
    }
}

impl<P> PolicyGroup<P> {
    pub fn new(Trials { arms, horizon, streams, .. }: Trials, make: impl Fn(usize, u64) -> P) -> Self {
        Self(streams.into_iter().map(|stream| (make(arms, horizon), stream)).collect())
    }
}

impl<P: FalliblePolicy> VectorPolicy for PolicyGroup<P> {
    fn choose(&mut self, arms: &mut [usize]) -> Result<(), PolicyError> {
        for (lane, (arm, (policy, stream))) in izip!(arms, &mut self.0).enumerate() {
            *arm = policy.try_choose(stream).map_err(|reason| TrialError { place: lane, reason })?;
        }
        Ok(())
    }

    fn learn(&mut self, arms: &[usize], rewards: &[f64]) -> Result<(), PolicyError> {
        for (lane, ((policy, _), &arm, &reward)) in izip!(&mut self.0, arms, rewards).enumerate() {
            policy.try_learn(arm, reward).map_err(|reason| TrialError { place: lane, reason })?;
        }
        Ok(())
    }

    fn set_present(&mut self, arms: &[usize]) -> Result<(), PolicyError> {
        for (lane, (policy, _)) in self.0.iter_mut().enumerate() {
            policy.try_set_present(arms).map_err(|reason| TrialError { place: lane, reason })?;
        }
        Ok(())
    }
}

const BLOCK: Parameter = Parameter::number(
    "block",
    Bounds::whole(1.0, 65_536.0),
    Unset("none"),
    "Each policy then has this many consecutive trials, from a multiple of it, however the study is run.",
);

const CONTEXT: Parameter = Parameter::new(
    "context",
    Domain::Flag,
    Unset("false"),
    "Whether the policy is given the features of each round.",
);

impl Strategy {
    /// The trials that one policy must play together. It is 1 where trials do not learn, lose arms or restart in step.
    pub fn block(&self, problem: &Problem) -> Option<u64> {
        let is_in_step = problem.arrival != Arrival::AtRandom && !self.drops_arms() && !self.restarts();
        self.number(BLOCK.name).map(|block| if is_in_step { block as u64 } else { 1 })
    }
}

pub static KIND: Kind = Kind {
    parameters: &[BLOCK, CONTEXT],
    reads_features: |strategy| strategy.settings.get(CONTEXT.name) == Some(&Setting::Flag(true)),
    rule: "the arm that the program's own code chooses",
    warm_up: 0.0,
    reads: Reads::Rewards,
    ..Kind::new("custom", build)
};

struct Custom {
    is_present: Vec<bool>,
    /// Once it has failed, it is not called again.
    policy: Option<Box<dyn VectorPolicy>>,
    error: Option<PolicyError>,
    arms: Vec<usize>,
    features: Vec<f64>,
}

fn build(&Setup { strategy, problem, lanes, .. }: &Setup) -> Box<dyn Rule> {
    let factory = strategy.factory.as_ref().expect("the engine refuses a custom strategy with no code");
    let streams = lanes.keys(Purpose::Draws).take(lanes.used).map(|key| key.stream()).collect();
    let (policy, error) = match factory(Trials::new(problem, lanes.trials.to_vec(), streams)) {
        Ok(policy) => (Some(policy), None),
        Err(error) => (None, Some(error)),
    };
    Box::new(Custom {
        is_present: vec![true; problem.arms],
        policy,
        error,
        arms: vec![0; lanes.used],
        features: Vec::new(),
    })
}

impl Custom {
    fn show(&mut self, features: Option<&Features>) {
        if let Some((policy, features)) = self.policy.as_mut().zip(features) {
            self.features.clear();
            self.features.extend((0..self.arms.len()).flat_map(|lane| features.lane(lane)));
            policy.set_features(&self.features);
        }
    }
    fn call(&mut self, method: impl FnOnce(&mut dyn VectorPolicy, &mut [usize]) -> Result<(), PolicyError>) {
        if let Some(Err(error)) = self.policy.as_mut().map(|policy| method(&mut **policy, &mut self.arms)) {
            (self.policy, self.error) = (None, Some(error));
        }
    }
}

impl Rule for Custom {
    fn choose(&mut self, state: &RoundState, arms: &mut [u32]) {
        self.show(state.features);
        self.call(|policy, chosen| policy.choose(chosen));
        if let Some(lane) = self
            .arms
            .iter()
            .position(|&arm| self.is_present.get(arm) != Some(&true))
            .filter(|_| self.policy.is_some())
        {
            let reason = match (self.arms[lane], self.is_present.len() - 1) {
                (arm, last) if arm > last => format!("it chose arm {arm}, but the arms are 0 to {last}"),
                (arm, _) => {
                    format!("it chose arm {arm}, which is absent: `set_present` gives the arms that are not")
                }
            };
            return self.call(|_, _| Err(TrialError { place: lane, reason: reason.into() }.into()));
        }
        izip!(&mut *arms, &self.arms).for_each(|(arm, &chosen)| *arm = chosen as u32);
        repeat_last_trial(arms, self.arms.len());
    }

    fn set_present(&mut self, present: &[u32]) {
        let present = Vec::from_iter(present.iter().map(|&arm| arm as usize));
        self.is_present.fill(false);
        present.iter().for_each(|&arm| self.is_present[arm] = true);
        self.call(|policy, _| policy.set_present(&present));
    }

    fn learn(&mut self, feedback: &Feedback) {
        self.show(feedback.features);
        self.call(|policy, arms| {
            izip!(&mut *arms, feedback.pulls()).for_each(|(arm, (pulled, _))| *arm = pulled as usize);
            policy.learn(arms, &feedback.rewards[..arms.len()])
        });
    }

    fn error(&mut self, _: &RoundState, _: Mask) -> Option<LaneError> {
        let (error, used) = (LaneError::from(self.error.take()?), self.arms.len());
        Some(LaneError { lane: error.lane.filter(|&lane| lane < used), ..error })
    }
}
