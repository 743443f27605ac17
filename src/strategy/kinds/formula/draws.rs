//! A formula's random draws. Each is NaN where its arguments are out of range.

use crate::expression::{Draw, Operand};
use crate::random::{
    Betas, CoinFlips, Gammas, Lanes, Normals, Proposal, Purpose, RandomBits, SmallShapes, Stream, binomial,
};
use crate::simd::math::{exp, ln_uniform, max, min, uniform};
use crate::simd::{InstructionSet, Row, vectorized};
use crate::strategy::agent::ChangedArms;
use itertools::izip;

/// Beyond this, rounding would decide the draws.
const MOST_SHAPE: f64 = 1e12;

pub enum Sampler {
    Uniform(RandomBits),
    Exponential(RandomBits),
    Normal(Normals),
    Gamma(Box<Gammas>),
    Beta(Box<BetaSampler>),
    FairBinomial(CoinFlips),
    /// With each lane's stream.
    Binomial(Vec<Stream>),
}

pub struct BetaSampler {
    betas: Betas,
    small_shapes: SmallShapes,
    /// Whether the shapes change only with an arm's statistics, so that their proposals can be kept.
    is_kept: bool,
    has_had_small_shapes: bool,
}

impl Sampler {
    /// `is_fair` says that the second argument is always 1/2.
    pub fn new(draw: Draw, lanes: &Lanes, is_kept: bool, is_fair: bool) -> Self {
        match draw {
            Draw::Uniform => Self::Uniform(RandomBits::new(lanes, Purpose::Draws, lanes.arms)),
            Draw::Exponential => Self::Exponential(RandomBits::new(lanes, Purpose::Draws, lanes.arms)),
            Draw::Normal => Self::Normal(Normals::new(lanes, Purpose::Draws, lanes.arms)),
            Draw::Gamma => Self::Gamma(Box::new(Gammas::new(lanes, true))),
            Draw::Beta => Self::Beta(Box::new(BetaSampler {
                betas: Betas::new(lanes),
                small_shapes: SmallShapes::new(lanes),
                is_kept,
                has_had_small_shapes: !is_kept,
            })),
            Draw::Binomial if is_fair => Self::FairBinomial(CoinFlips::new(lanes)),
            Draw::Binomial => Self::Binomial(lanes.keys(Purpose::Draws).map(|key| key.stream()).collect()),
        }
    }

    /// Takes the new arguments of the changed arms, where both are kept.
    pub fn refresh(&mut self, changed: &ChangedArms, arguments: [Operand; 2]) {
        if let Self::Beta(sampler) = self {
            sampler.refresh(changed, arguments);
        }
    }

    pub fn draw(&mut self, set: InstructionSet, [a, b]: [&[f64]; 2], values: &mut [f64]) {
        match self {
            Self::Uniform(bits) => {
                let bits = bits.draw();
                vectorized!(set, izip!(&mut *values, bits).for_each(|(value, &bits)| *value = uniform(bits)));
            }
            Self::Exponential(bits) => {
                let bits = bits.draw();
                vectorized!(
                    set,
                    izip!(&mut *values, bits)
                        .for_each(|(value, &bits)| *value = f64::from(-ln_uniform(bits)))
                );
            }
            Self::Normal(normals) => {
                let normals = normals.draw();
                vectorized!(set, izip!(&mut *values, normals).for_each(|(value, &z)| *value = f64::from(z)));
            }
            Self::Gamma(gammas) => draw_gammas(set, gammas, a, values),
            Self::Beta(sampler) => sampler.draw(set, a, b, values),
            Self::FairBinomial(flips) => {
                if vectorized!(set, a.iter().fold(true, |all, &n| all & is_count(n))) {
                    return flips.draw(a, values);
                }
                flips.draw(&Vec::from_iter(a.iter().map(|&n| if is_count(n) { n } else { 0.0 })), values);
                izip!(values, a).filter(|(_, n)| !is_count(**n)).for_each(|(value, _)| *value = f64::NAN);
            }
            Self::Binomial(streams) => {
                for (value, &n, &p, lane) in izip!(values, a, b, (0..streams.len()).cycle()) {
                    let is_valid = is_count(n) && (0.0..=1.0).contains(&p);
                    *value =
                        if is_valid { binomial(&mut streams[lane], n as u64, p) as f64 } else { f64::NAN };
                }
            }
        }
    }
}

#[inline(always)]
fn is_count(n: f64) -> bool {
    (0.0..=MOST_SHAPE).contains(&n) & (n == n.floor())
}

/// A shape that the samplers can take. A smaller one draws the same to the precision of `f64`.
#[inline(always)]
fn tame(shape: f64) -> f64 {
    min(max(shape, 1e-30), MOST_SHAPE)
}

fn draw_gammas(set: InstructionSet, gammas: &mut Gammas, shapes: &[f64], values: &mut [f64]) {
    vectorized!(set, {
        for (&shape, tamed, step) in izip!(shapes, &mut *gammas.shapes, &mut *gammas.steps) {
            (*tamed, *step) = (tame(shape), Gammas::step(tame(shape)));
        }
    });
    let draws = gammas.draw();
    vectorized!(set, {
        for (value, &draw, &shape) in izip!(&mut *values, draws, shapes) {
            *value = if (0.0..=MOST_SHAPE).contains(&shape) { draw } else { f64::NAN };
        }
    });
}

impl BetaSampler {
    fn refresh(&mut self, changed: &ChangedArms, shapes: [Operand; 2]) {
        let [a, b] = shapes.map(|shape| match shape {
            Operand::One(number) => Row::of(number),
            Operand::Many(numbers) => {
                let mut row = Row::of(1.0);
                row[changed.lanes()].copy_from_slice(&numbers[changed.lanes()]);
                row
            }
        });
        changed.update(
            [&mut self.betas.alpha, &mut self.betas.beta],
            #[inline(always)]
            |_, lane| {
                let Proposal { alpha, beta } = Proposal::new(tame(a[lane]), tame(b[lane]));
                [alpha, beta]
            },
        );
        self.has_had_small_shapes |= vectorized!(
            changed.set,
            izip!(&*a, &*b).fold(false, |any, (&a, &b)| any | (a < 1.0) | (b < 1.0))
        );
        if self.has_had_small_shapes {
            let [of_a, of_b] = &mut self.small_shapes.powers;
            changed.update(
                [of_a, of_b],
                #[inline(always)]
                |_, lane| [SmallShapes::power(tame(a[lane])), SmallShapes::power(tame(b[lane]))],
            );
        }
    }

    fn draw(&mut self, set: InstructionSet, a: &[f64], b: &[f64], values: &mut [f64]) {
        let Self { betas, small_shapes, .. } = self;
        if !self.is_kept {
            vectorized!(set, {
                let [of_a, of_b] = &mut small_shapes.powers;
                for (&a, &b, alpha, beta, of_a, of_b) in
                    izip!(a, b, &mut *betas.alpha, &mut *betas.beta, &mut **of_a, &mut **of_b)
                {
                    Proposal { alpha: *alpha, beta: *beta } = Proposal::new(tame(a), tame(b));
                    (*of_a, *of_b) = (SmallShapes::power(tame(a)), SmallShapes::power(tame(b)));
                }
            });
        }
        let ratios = betas.draw(|slot| (tame(a[slot]), tame(b[slot])));
        let shifts =
            if self.has_had_small_shapes { small_shapes.draw() } else { (small_shapes.skip(), &[][..]).1 };
        vectorized!(set, {
            izip!(&mut *values, &*ratios)
                .for_each(|(value, &ratio)| *value = f64::from(ratio) * f64::from(ratio));
            if shifts.iter().fold(false, |any, &shift| any | (shift != 0.0)) {
                izip!(&mut *values, shifts)
                    .for_each(|(value, &shift)| *value *= exp(f64::from(2.0 * min(shift, 200.0))));
            }
            for (value, &a, &b) in izip!(&mut *values, a, b) {
                let [up, down] = Proposal::weights(tame(a), tame(b));
                let is_valid = (a > 0.0) & (b > 0.0) & (max(a, b) <= MOST_SHAPE);
                *value = if is_valid { up * *value / (up * *value + down) } else { f64::NAN };
            }
        });
    }
}
