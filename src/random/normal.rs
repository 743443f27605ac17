//! Standard normal draws across lanes, by Box and Muller's method.

use super::buffer::Buffer;
use super::{Lanes, Purpose, RandomBits};
use crate::simd::math::{UNIFORM_STEP, ln_uniform, sin_cos_pi_f32};
use crate::simd::{InstructionSet, vectorized};
use itertools::izip;

pub struct Normals {
    set: InstructionSet,
    bits: RandomBits,
    draws: Buffer<f32>,
}

impl Normals {
    pub fn new(lanes: &Lanes, purpose: Purpose, rows: usize) -> Self {
        // Draws come in pairs, so an odd number of rows is made for two rounds at once.
        let rounds = 1 + rows % 2;
        let (bits, draws) =
            (RandomBits::new(lanes, purpose, rows * rounds), Buffer::new(rows * lanes.width, rounds));
        Self { set: lanes.set, bits, draws }
    }

    /// Each lane's next draws, row by row.
    pub fn draw(&mut self) -> &[f32] {
        self.draws.next(|draws| fill(self.set, self.bits.draw(), draws))
    }
}

fn fill(set: InstructionSet, bits: &[u32], draws: &mut [f32]) {
    vectorized!(set, {
        let ((radii, angles), (first, second)) =
            (bits.split_at(bits.len() / 2), draws.split_at_mut(bits.len() / 2));
        // Two short loops overlap better in the processor than one long one.
        for (radius, &bits) in izip!(&mut *first, radii) {
            *radius = (-2.0 * ln_uniform(bits)).sqrt();
        }
        for (first, second, &bits) in izip!(first, second, angles) {
            // The top bit picks a half of the circle, and the rest an angle within it.
            let radius = f32::from_bits(first.to_bits() ^ (bits & 1 << 31));
            let (sin, cos) = sin_cos_pi_f32((bits << 1).cast_signed() as f32 * UNIFORM_STEP as f32);
            (*first, *second) = (radius * cos, radius * sin);
        }
    });
}
