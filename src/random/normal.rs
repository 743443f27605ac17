//! Standard normal draws across lanes, by Box and Muller's method.

use super::stock::Stock;
use super::{Lanes, Purpose, Words};
use crate::simd::math::{WORD_STEP, ln_uniform, sin_cos_pi_f32};
use crate::simd::{InstructionSet, vectorized};
use itertools::izip;

pub struct Normals {
    set: InstructionSet,
    words: Words,
    draws: Stock<f32>,
}

impl Normals {
    pub fn new(lanes: &Lanes, purpose: Purpose, rows: usize) -> Self {
        // Draws come in pairs, so an odd number of rows is made for two rounds at once.
        let rounds = 1 + rows % 2;
        let (words, draws) =
            (Words::new(lanes, purpose, rows * rounds), Stock::new(rows * lanes.width, rounds));
        Self { set: lanes.set, words, draws }
    }

    /// Each lane's next draws, row by row.
    pub fn draw(&mut self) -> &[f32] {
        self.draws.next(|draws| fill(self.set, self.words.draw(), draws))
    }
}

fn fill(set: InstructionSet, words: &[u32], draws: &mut [f32]) {
    vectorized!(set, {
        let ((radii, angles), (first, second)) =
            (words.split_at(words.len() / 2), draws.split_at_mut(words.len() / 2));
        // Two short loops overlap better in the processor than one long one.
        for (radius, &word) in izip!(&mut *first, radii) {
            *radius = (-2.0 * ln_uniform(word)).sqrt();
        }
        for (first, second, &word) in izip!(first, second, angles) {
            // The top bit picks a half of the circle, and the rest an angle within it.
            let radius = f32::from_bits(first.to_bits() ^ (word & 1 << 31));
            let (sin, cos) = sin_cos_pi_f32((word << 1).cast_signed() as f32 * WORD_STEP as f32);
            (*first, *second) = (radius * cos, radius * sin);
        }
    });
}
