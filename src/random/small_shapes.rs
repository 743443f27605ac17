//! What shapes below 1 add to a Beta draw: Gamma(a) is Gamma(a + 1) times U^(1/a).
//! It is kept as a logarithm, or a prior of 0.001 would underflow to a tie.

use super::{Lanes, Purpose, RandomBits};
use crate::simd::math::ln_uniform;
use crate::simd::{Grid, InstructionSet, vectorized};
use itertools::izip;

pub struct SmallShapes {
    set: InstructionSet,
    bits: RandomBits,
    /// The [`Self::power`] of each slot's two shapes.
    pub powers: [Grid<f32>; 2],
    shifts: Grid<f32>,
    skipped: u64,
}

impl SmallShapes {
    pub fn new(lanes: &Lanes) -> Self {
        let bits = RandomBits::new(lanes, Purpose::SmallShapes, 2 * lanes.arms);
        Self {
            set: lanes.set,
            bits,
            powers: [lanes.grid(0.0), lanes.grid(0.0)],
            shifts: lanes.grid(0.0),
            skipped: 0,
        }
    }

    /// The power of the uniform by which this shape scales y.
    #[inline(always)]
    pub fn power(shape: f64) -> f32 {
        if shape < 1.0 { 0.5 / shape as f32 } else { 0.0 }
    }

    /// Takes the place of a draw while no shape is below 1.
    pub fn skip(&mut self) {
        self.skipped += 1;
    }

    /// What to add to each slot's ln y.
    pub fn draw(&mut self) -> &[f32] {
        // A lane's bits must not depend on when another lane first needed its own.
        (0..std::mem::take(&mut self.skipped)).for_each(|_| _ = self.bits.draw());
        let bits = self.bits.draw().chunks_exact(self.shifts.len());
        vectorized!(self.set, {
            self.shifts.fill(0.0);
            for (powers, bits, sign) in izip!(&self.powers, bits.clone(), [1.0, -1.0]) {
                if powers.iter().fold(false, |any, &power| any | (power > 0.0)) {
                    for (shift, power, &bits) in izip!(&mut *self.shifts, &**powers, bits) {
                        *shift += sign * power * ln_uniform(bits);
                    }
                }
            }
        });
        &self.shifts
    }
}
