//! Choices in proportion to the exponential of a preference.

use crate::random::{Lanes, Purpose, RandomBits};
use crate::simd::math::{exp_f32, uniform};
use crate::simd::{Grid, InstructionSet, lane_max, vectorized};
use itertools::izip;

pub struct Weights {
    set: InstructionSet,
    bits: RandomBits,
    pub probabilities: Grid<f64>,
    row: Grid<f64>,
    sums: Grid<f64>,
}

impl Weights {
    pub fn new(lanes: &Lanes) -> Self {
        let (bits, probabilities) =
            (RandomBits::new(lanes, Purpose::Draws, 1), lanes.grid(1.0 / lanes.arms as f64));
        Self { set: lanes.set, bits, probabilities, row: lanes.row(0.0), sums: lanes.row(0.0) }
    }

    /// Sets the probabilities in proportion to exp(`scale` × preference), with a share `spread` evenly.
    pub fn weigh(&mut self, preferences: &[f64], scale: f64, spread: f64) {
        let width = self.row.len();
        let floor = spread / (preferences.len() / width) as f64;
        // Measured from the top, no weight overflows.
        lane_max(self.set, preferences, &mut self.row);
        vectorized!(self.set, {
            self.sums.fill(0.0);
            for (weights, preferences) in
                izip!(self.probabilities.chunks_exact_mut(width), preferences.chunks_exact(width))
            {
                for (weight, preference, top, sum) in izip!(weights, preferences, &*self.row, &mut *self.sums)
                {
                    *weight = f64::from(exp_f32(((preference - top) * scale) as f32));
                    *sum += *weight;
                }
            }
            self.sums.iter_mut().for_each(|sum| *sum = (1.0 - spread) / *sum);
            for weights in self.probabilities.chunks_exact_mut(width) {
                izip!(weights, &*self.sums)
                    .for_each(|(weight, share)| *weight = weight.mul_add(*share, floor));
            }
        });
    }

    pub fn pick(&mut self, arms: &mut [u32]) {
        let bits = self.bits.draw();
        vectorized!(self.set, {
            izip!(&mut *self.row, bits).for_each(|(left, &bits)| *left = uniform(bits));
            arms.fill(0);
            // The last arm takes what the others leave.
            for probabilities in
                self.probabilities.chunks_exact(arms.len()).take(self.probabilities.len() / arms.len() - 1)
            {
                for (arm, left, chance) in izip!(&mut *arms, &mut *self.row, probabilities) {
                    *left -= chance;
                    *arm += u32::from(*left > 0.0);
                }
            }
        });
    }

    pub fn of_lane(&self, lane: usize) -> Vec<f64> {
        self.probabilities.lane(lane, self.row.len()).collect()
    }
}
