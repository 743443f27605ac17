//! A group of trials, one to a lane.

use super::{Purpose, StreamKey};
use crate::simd::{Grid, InstructionSet, Ring, VECTOR};
use std::sync::Arc;

/// The shape of a group of trials, and the source of its streams.
#[derive(Clone)]
pub struct Lanes {
    pub set: InstructionSet,
    pub arms: usize,
    /// Lanes in a row. Those past `used` repeat the last trial, to fill a vector.
    pub width: usize,
    pub used: usize,
    /// The number of the trial in each lane that is used.
    pub trials: Arc<[u64]>,
    keys: Vec<StreamKey>,
}

impl Lanes {
    pub fn new(set: InstructionSet, arms: usize, seed: u64, trials: &[u64]) -> Self {
        let (used, width) = (trials.len(), trials.len().next_multiple_of(VECTOR));
        let keys = (0..width).map(|lane| StreamKey::of_trial(seed, trials[lane.min(used - 1)])).collect();
        Self { set, arms, width, used, trials: trials.into(), keys }
    }

    /// The same trials with streams of their own, one set for each `index`.
    pub fn branch(&self, index: u64) -> Self {
        // Complementing the index keeps branches apart from purposes.
        Self {
            keys: self.keys.iter().map(|key| key.child(!index)).collect(),
            trials: self.trials.clone(),
            ..*self
        }
    }

    /// The same trials with streams of their own, for a sampler that needs several.
    pub fn branch_for(&self, purpose: Purpose) -> Self {
        Self { keys: self.keys(purpose).collect(), trials: self.trials.clone(), ..*self }
    }

    /// The same trials with so many arms.
    pub fn with_arms(&self, arms: usize) -> Self {
        Self { arms, ..self.clone() }
    }

    pub fn key(&self, lane: usize) -> StreamKey {
        self.keys[lane]
    }

    pub fn keys(&self, purpose: Purpose) -> impl Iterator<Item = StreamKey> {
        self.keys.iter().map(move |key| key.purpose(purpose))
    }

    /// A value for each lane.
    pub fn row<T: Copy>(&self, value: T) -> Grid<T> {
        Grid::new(self.width, value)
    }

    /// A value for each arm of each lane.
    pub fn grid<T: Copy>(&self, value: T) -> Grid<T> {
        Grid::new(self.arms * self.width, value)
    }

    /// Room for the slots pulled in so many rounds. Lanes past `used` read back as the last trial's arm.
    pub fn ring_of_slots(&self, rounds: u64) -> Ring<u32> {
        Ring::new(rounds, self.used, self.width, 1)
    }

    /// Room for a number for each lane in so many rounds.
    pub fn ring(&self, rounds: u64) -> Ring<f64> {
        Ring::new(rounds, self.used, self.width, 0.0)
    }

    /// Each arm's value, the same in every lane.
    pub fn grid_of<T: Copy + Default>(&self, values: impl IntoIterator<Item = T>) -> Grid<T> {
        let mut grid = self.grid(T::default());
        grid.chunks_exact_mut(self.width).zip(values).for_each(|(row, value)| row.fill(value));
        grid
    }
}
