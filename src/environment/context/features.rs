//! The numbers that describe a round's context to a strategy.

use crate::random::Lanes;
use crate::simd::{Grid, VECTOR, Vector};
use itertools::izip;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct FeatureLayout {
    pub dimension: usize,
    /// The number of arms if each has its own features, and otherwise 1.
    pub rows: usize,
    pub is_per_arm: bool,
    /// Whether they are the same in every round of a trial.
    pub is_fixed: bool,
}

impl FeatureLayout {
    pub const CONSTANT: Self = Self { dimension: 1, rows: 1, is_per_arm: false, is_fixed: true };

    /// The numbers in one trial's context.
    pub fn size(self) -> usize {
        self.rows * self.dimension
    }
}

/// Each lane's features, row by row. All those of one vector of lanes lie together, so that a rule reads them in order.
pub struct Features {
    size: usize,
    values: Grid<f64>,
}

impl Features {
    /// With `size` numbers in each lane.
    pub fn new(size: usize, lanes: &Lanes, value: f64) -> Self {
        Self { size, values: Grid::new(size * lanes.width, value) }
    }

    /// Those of each vector of lanes.
    #[inline(always)]
    pub fn vectors(&self) -> std::slice::ChunksExact<'_, Vector> {
        self.values.as_chunks().0.chunks_exact(self.size)
    }

    #[inline(always)]
    pub fn vectors_mut(&mut self) -> std::slice::ChunksExactMut<'_, Vector> {
        self.values.as_chunks_mut().0.chunks_exact_mut(self.size)
    }

    pub fn lane(&self, lane: usize) -> impl Iterator<Item = f64> {
        let vectors = &self.values.as_chunks::<VECTOR>().0[lane / VECTOR * self.size..][..self.size];
        vectors.iter().map(move |vector| vector[lane % VECTOR])
    }

    #[inline]
    pub fn set_lane(&mut self, lane: usize, values: &[f64]) {
        let vectors = &mut self.values.as_chunks_mut::<VECTOR>().0[lane / VECTOR * self.size..][..self.size];
        izip!(vectors, values).for_each(|(vector, &value)| vector[lane % VECTOR] = value);
    }

    #[inline]
    pub(super) fn set(&mut self, lane: usize, place: usize, value: f64) {
        self.values[(lane / VECTOR * self.size + place) * VECTOR + lane % VECTOR] = value;
    }

    /// Takes the features of each lane's arm from a `context`.
    pub fn choose_from(&mut self, context: &Self, arms: &[u32]) {
        if context.size == self.size {
            return self.values.copy_from_slice(&context.values);
        }
        for (chosen, all, arms) in izip!(self.vectors_mut(), context.vectors(), arms.as_chunks::<VECTOR>().0)
        {
            for (lane, &arm) in arms.iter().enumerate() {
                let row = &all[arm as usize * chosen.len()..];
                izip!(&mut *chosen, row).for_each(|(chosen, feature)| chosen[lane] = feature[lane]);
            }
        }
    }
}

impl Clone for Features {
    fn clone(&self) -> Self {
        let mut values = Grid::new(self.values.len(), 0.0);
        values.copy_from_slice(&self.values);
        Self { size: self.size, values }
    }
}
