//! A formula's random draws.

use crate::expression::{Draw, Operand};
use crate::random::{Betas, Lanes, Normals, Proposal, Purpose, RandomBits, SmallShapes};
use crate::simd::math::{exp, max, min, uniform};
use crate::simd::{InstructionSet, vectorized};
use itertools::izip;

/// Beyond this, rounding would decide the draws, so they are NaN instead.
const MOST_SHAPE: f64 = 1e12;

pub enum Sampler {
    Uniform(RandomBits),
    Normal(Normals),
    Beta(Box<Betas>, SmallShapes),
}

impl Sampler {
    pub fn new(draw: Draw, lanes: &Lanes) -> Self {
        match draw {
            Draw::Uniform => Self::Uniform(RandomBits::new(lanes, Purpose::Draws, lanes.arms)),
            Draw::Normal => Self::Normal(Normals::new(lanes, Purpose::Draws, lanes.arms)),
            Draw::Beta => Self::Beta(Box::new(Betas::new(lanes)), SmallShapes::new(lanes)),
        }
    }

    pub fn draw(&mut self, set: InstructionSet, arguments: [Operand; 2], values: &mut [f64]) {
        match (self, arguments) {
            (Self::Uniform(bits), _) => {
                let bits = bits.draw();
                vectorized!(set, izip!(&mut *values, bits).for_each(|(value, &bits)| *value = uniform(bits)));
            }
            (Self::Normal(normals), _) => {
                let normals = normals.draw();
                vectorized!(set, izip!(&mut *values, normals).for_each(|(value, &z)| *value = f64::from(z)));
            }
            (Self::Beta(betas, small), [Operand::Many(a), Operand::Many(b)]) => {
                draw_betas(set, betas, small, a, b, values)
            }
            (Self::Beta(..), _) => unreachable!("a draw's arguments are compiled to a value for each slot"),
        }
    }
}

/// A shape that the sampler can take. A smaller one draws the same to the precision of `f64`.
#[inline(always)]
fn tame(shape: f64) -> f64 {
    min(max(shape, 1e-30), MOST_SHAPE)
}

fn draw_betas(
    set: InstructionSet,
    betas: &mut Betas,
    small: &mut SmallShapes,
    a: &[f64],
    b: &[f64],
    values: &mut [f64],
) {
    vectorized!(set, {
        let [of_a, of_b] = &mut small.powers;
        for (&a, &b, alpha, beta, of_a, of_b) in
            izip!(a, b, &mut *betas.alpha, &mut *betas.beta, &mut **of_a, &mut **of_b)
        {
            let proposal = Proposal::new(tame(a), tame(b));
            (*alpha, *beta) = (proposal.alpha, proposal.beta);
            (*of_a, *of_b) = (SmallShapes::power(tame(a)), SmallShapes::power(tame(b)));
        }
    });
    let (ratios, shifts) = (betas.draw(|slot| (tame(a[slot]), tame(b[slot]))), small.draw());
    vectorized!(set, {
        izip!(&mut *values, &*ratios)
            .for_each(|(value, &ratio)| *value = f64::from(ratio) * f64::from(ratio));
        if shifts.iter().fold(false, |any, &shift| any | (shift != 0.0)) {
            izip!(&mut *values, shifts)
                .for_each(|(value, &shift)| *value *= exp(f64::from(2.0 * min(shift, 200.0))));
        }
        for (value, &a, &b) in izip!(&mut *values, a, b) {
            let [up, down] = Proposal::weights(tame(a), tame(b));
            *value = if a > 0.0 && b > 0.0 && max(a, b) <= MOST_SHAPE {
                up * *value / (up * *value + down)
            } else {
                f64::NAN
            };
        }
    });
}
