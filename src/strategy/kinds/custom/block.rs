//! One policy for more trials than a group holds.
//!
//! Each group has a part of it. The groups play one round each in turn. The first to need a choice asks the policy for
//! all of them, and rewards wait until every group has brought its own.

use super::{Factory, PolicyError, Trials, VectorPolicy};
use crate::environment::Features;
use crate::strategy::LaneError;
use std::sync::{Arc, Mutex, MutexGuard};

#[derive(Clone)]
pub struct Block(Arc<Mutex<Shared>>);

struct Shared {
    /// `None` once it has failed, or is no longer needed.
    policy: Option<Box<dyn VectorPolicy>>,
    error: Option<PolicyError>,
    first_trial: u64,
    /// How many times it has been asked to choose, and told which arms are present.
    choices: u64,
    changes: u64,
    chosen: Vec<usize>,
    /// Every trial's features in the next round, for a policy that reads them.
    contexts: Vec<f64>,
    /// The arms, rewards and features to learn at the end of this round, and how many rows of those it has learnt before.
    waiting: Vec<(Vec<usize>, Vec<f64>, Vec<f64>)>,
    learnt: usize,
}

/// Each count is that of the calls to this part.
struct Part {
    block: Block,
    places: Vec<usize>,
    features: Vec<f64>,
    choices: u64,
    changes: u64,
    learnt: usize,
}

impl Block {
    pub fn new(factory: &Factory, trials: Trials) -> Result<Self, LaneError> {
        let (first_trial, chosen) = (trials.numbers[0], vec![0; trials.numbers.len()]);
        let policy = Some(factory(trials)?);
        let shared = Shared {
            policy,
            error: None,
            first_trial,
            choices: 0,
            changes: 0,
            chosen,
            contexts: Vec::new(),
            waiting: Vec::new(),
            learnt: 0,
        };
        Ok(Self(Arc::new(Mutex::new(shared))))
    }

    fn shared(&self) -> MutexGuard<'_, Shared> {
        self.0.lock().expect("a panic ends the block's one thread")
    }

    /// Makes the parts.
    pub fn factory(&self) -> Factory {
        let block = self.clone();
        Arc::new(move |trials| {
            let first = block.shared().first_trial;
            let places = trials.numbers.iter().map(|trial| (trial - first) as usize).collect();
            Ok(Box::new(Part {
                block: block.clone(),
                places,
                features: Vec::new(),
                choices: 0,
                changes: 0,
                learnt: 0,
            }))
        })
    }

    /// Takes these trials' contexts, each of `size` numbers. All of them must come before any group plays the round.
    pub fn show(&self, trials: &[u64], features: &Features, size: usize) {
        let shared = &mut *self.shared();
        shared.contexts.resize(shared.chosen.len() * size, 0.0);
        for (lane, trial) in trials.iter().enumerate() {
            let context = &mut shared.contexts[(trial - shared.first_trial) as usize * size..];
            context.iter_mut().zip(features.lane(lane)).for_each(|(to, from)| *to = from);
        }
    }

    /// Comes after every group has played the round. An error's lane is a place in the block.
    pub fn end_round(&self) -> Result<(), LaneError> {
        let shared = &mut *self.shared();
        for (arms, rewards, features) in std::mem::take(&mut shared.waiting) {
            shared
                .policy
                .iter_mut()
                .filter(|_| !features.is_empty())
                .for_each(|policy| policy.set_features(&features));
            shared.call(|policy, _| policy.learn(&arms, &rewards));
            shared.learnt += 1;
        }
        shared.error.take().map_or(Ok(()), |error| Err(error.into()))
    }

    /// The policy is not called again.
    pub fn close(&self) {
        self.shared().policy = None;
    }
}

impl Shared {
    fn call(&mut self, method: impl FnOnce(&mut dyn VectorPolicy, &mut [usize]) -> Result<(), PolicyError>) {
        if let Some(Err(error)) = self.policy.as_mut().map(|policy| method(&mut **policy, &mut self.chosen)) {
            (self.policy, self.error) = (None, Some(error));
        }
    }
}

impl VectorPolicy for Part {
    fn set_features(&mut self, features: &[f64]) {
        features.clone_into(&mut self.features);
    }
    fn choose(&mut self, arms: &mut [usize]) -> Result<(), PolicyError> {
        let shared = &mut *self.block.shared();
        self.choices += 1;
        if self.choices > shared.choices {
            shared.choices = self.choices;
            let contexts = &shared.contexts;
            shared
                .policy
                .iter_mut()
                .filter(|_| !contexts.is_empty())
                .for_each(|policy| policy.set_features(contexts));
            shared.call(|policy, chosen| policy.choose(chosen));
        }
        arms.iter_mut().zip(&self.places).for_each(|(arm, &place)| *arm = shared.chosen[place]);
        Ok(())
    }

    fn learn(&mut self, arms: &[usize], rewards: &[f64]) -> Result<(), PolicyError> {
        let shared = &mut *self.block.shared();
        if shared.policy.is_none() {
            return Ok(());
        }
        let (row, size) = (self.learnt - shared.learnt, shared.chosen.len());
        let dimension = self.features.len() / self.places.len();
        if row == shared.waiting.len() {
            shared.waiting.push((vec![0; size], vec![0.0; size], vec![0.0; size * dimension]));
        }
        let (all_arms, all_rewards, all_features) = &mut shared.waiting[row];
        for (&place, features) in self.places.iter().zip(self.features.chunks_exact(dimension.max(1))) {
            all_features[place * dimension..][..dimension].copy_from_slice(features);
        }
        for (&place, &arm, &reward) in itertools::izip!(&self.places, arms, rewards) {
            (all_arms[place], all_rewards[place]) = (arm, reward);
        }
        self.learnt += 1;
        Ok(())
    }

    fn set_present(&mut self, arms: &[usize]) -> Result<(), PolicyError> {
        let shared = &mut *self.block.shared();
        self.changes += 1;
        if self.changes > shared.changes {
            shared.changes = self.changes;
            shared.call(|policy, _| policy.set_present(arms));
        }
        Ok(())
    }
}
