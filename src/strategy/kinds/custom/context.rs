//! A user's own strategy that reads each round's context.

use super::{PolicyError, Trials, VectorPolicy};
use crate::random::Stream;
use itertools::izip;

/// What is known of a round before its arm is chosen.
#[derive(Debug, Clone, Copy)]
pub struct Context<'a> {
    values: &'a [f64],
    dimension: usize,
}

impl<'a> Context<'a> {
    /// An arm's features. Only in a linear environment do they differ between arms. A segment is one-hot, and with no
    /// context there is one feature, which is 1.
    pub fn features(&self, arm: usize) -> &'a [f64] {
        if self.values.len() == self.dimension {
            self.values
        } else {
            &self.values[arm * self.dimension..][..self.dimension]
        }
    }
}

/// A [`Policy`](super::Policy) that is given the context.
pub trait ContextPolicy: Send {
    /// The arm to pull next, counted from 0.
    fn choose(&mut self, context: Context, rng: &mut Stream) -> usize;

    /// Learns the reward of an earlier pull, and the `features` that its arm had then.
    fn learn(&mut self, arm: usize, reward: f64, features: &[f64]);
}

/// One for each trial of a group.
pub struct ContextPolicyGroup<P> {
    policies: Vec<(P, Stream)>,
    dimension: usize,
    features: Vec<f64>,
}

impl<P> ContextPolicyGroup<P> {
    pub fn new(
        Trials { arms, horizon, dimension, streams, .. }: Trials,
        make: impl Fn(usize, u64, usize) -> P,
    ) -> Self {
        let policies = streams.into_iter().map(|stream| (make(arms, horizon, dimension), stream)).collect();
        Self { policies, dimension, features: Vec::new() }
    }
}

impl<P: ContextPolicy> VectorPolicy for ContextPolicyGroup<P> {
    fn set_features(&mut self, features: &[f64]) {
        features.clone_into(&mut self.features);
    }

    fn choose(&mut self, arms: &mut [usize]) -> Result<(), PolicyError> {
        let contexts = self.features.chunks_exact(self.features.len() / arms.len());
        for (arm, (policy, stream), values) in izip!(arms, &mut self.policies, contexts) {
            *arm = policy.choose(Context { values, dimension: self.dimension }, stream);
        }
        Ok(())
    }

    fn learn(&mut self, arms: &[usize], rewards: &[f64]) -> Result<(), PolicyError> {
        let pulls = izip!(&mut self.policies, arms, rewards, self.features.chunks_exact(self.dimension));
        pulls.for_each(|((policy, _), &arm, &reward, features)| policy.learn(arm, reward, features));
        Ok(())
    }
}
