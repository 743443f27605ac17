//! Choices in proportion to a weight, or to the exponential of a preference.

use crate::random::{Lanes, Purpose, RandomBits};
use crate::simd::math::{exp_f32, max, uniform};
use crate::simd::{Grid, InstructionSet, vectorized};
use itertools::izip;

pub struct Weights {
    set: InstructionSet,
    bits: RandomBits,
    pub probabilities: Grid<f64>,
    row: Grid<f64>,
    sums: Grid<f64>,
    /// The arms that can be pulled. The others have a probability of 0.
    pub present: Vec<u32>,
}

impl Weights {
    pub fn new(lanes: &Lanes) -> Self {
        let (bits, probabilities) =
            (RandomBits::new(lanes, Purpose::Draws, 1), lanes.grid(1.0 / lanes.arms as f64));
        Self {
            set: lanes.set,
            bits,
            probabilities,
            row: lanes.row(0.0),
            sums: lanes.row(0.0),
            present: (0..lanes.arms as u32).collect(),
        }
    }

    /// Comes before a new [`Self::weigh`].
    pub fn set_present(&mut self, present: &[u32]) {
        self.present = present.into();
        self.probabilities.fill(0.0);
    }

    /// Sets the probabilities in proportion to exp(`scale` × preference), with a share `spread` evenly.
    pub fn weigh(&mut self, preferences: &[f64], scale: f64, spread: f64) {
        self.weigh_by(
            preferences,
            spread,
            #[inline(always)]
            move |preference, top| f64::from(exp_f32(((preference - top) * scale) as f32)),
        );
    }

    /// Infinite weights share everything equally. Says whether each lane has a weight above 0.
    pub fn weigh_in_proportion(&mut self, weights: &[f64]) -> bool {
        self.weigh_by(
            weights,
            0.0,
            #[inline(always)]
            |weight, top| if weight == top { 1.0 } else { weight / top },
        );
        self.row.iter().all(|&top| top > 0.0)
    }

    /// `relative` gives a weight from a value and its lane's highest, so that none overflows.
    #[inline(always)]
    fn weigh_by(&mut self, values: &[f64], spread: f64, relative: impl Fn(f64, f64) -> f64 + Copy) {
        let (width, floor) = (self.row.len(), spread / self.present.len() as f64);
        let rows = || self.present.iter().map(|&arm| arm as usize * width..(arm as usize + 1) * width);
        vectorized!(self.set, {
            let (tops, sums, probabilities) = (&mut *self.row, &mut *self.sums, &mut *self.probabilities);
            tops.fill(f64::NEG_INFINITY);
            for row in rows() {
                izip!(&mut *tops, &values[row]).for_each(|(top, &value)| *top = max(*top, value));
            }
            sums.fill(0.0);
            for row in rows() {
                for (weight, &value, &top, sum) in
                    izip!(&mut probabilities[row.clone()], &values[row], &*tops, &mut *sums)
                {
                    *weight = relative(value, top);
                    *sum += *weight;
                }
            }
            sums.iter_mut().for_each(|sum| *sum = (1.0 - spread) / *sum);
            for row in rows() {
                izip!(&mut probabilities[row], &*sums)
                    .for_each(|(weight, share)| *weight = weight.mul_add(*share, floor));
            }
        });
    }

    pub fn pick(&mut self, arms: &mut [u32]) {
        // The last arm takes what the others leave.
        let (bits, last) = (self.bits.draw(), self.present[self.present.len() - 1] as usize);
        vectorized!(self.set, {
            izip!(&mut *self.row, bits).for_each(|(left, &bits)| *left = uniform(bits));
            arms.fill(0);
            for probabilities in self.probabilities.chunks_exact(arms.len()).take(last) {
                for (arm, left, chance) in izip!(&mut *arms, &mut *self.row, probabilities) {
                    *left -= chance;
                    *arm += u32::from(*left > 0.0);
                }
            }
        });
    }

    pub fn width(&self) -> usize {
        self.row.len()
    }

    pub fn of_lane(&self, lane: usize) -> Vec<f64> {
        self.probabilities.lane(lane, self.row.len()).collect()
    }
}
