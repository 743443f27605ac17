//! Features that are drawn anew in each round.

use super::linear::link;
use super::{ArmFeatures, Features, Linear};
use crate::environment::Mean;
use crate::random::{Lanes, Normals, Purpose, RandomBits};
use crate::simd::math::UNIFORM_STEP;
use crate::simd::{Doubles, InstructionSet, VECTOR, Vector, vectorized};
use fearless_simd::Simd;
use itertools::izip;

/// About so many features of each lane are drawn at once: enough to hide the calls, and few enough for the first cache.
const DRAWN_TOGETHER: usize = 32;

pub struct FreshFeatures {
    set: InstructionSet,
    width: usize,
    dimension: usize,
    is_logistic: bool,
    theta: Features,
    /// Each is for this many arms.
    arms_together: usize,
    draws: Draws,
    /// A feature is its draw times the first of these, plus the second.
    scale: [f64; 2],
}

enum Draws {
    Uniform(RandomBits),
    Normal(Normals),
}

impl FreshFeatures {
    pub fn new(linear @ &Linear { dimension, .. }: &Linear, lanes: &Lanes) -> Option<Self> {
        let arms_together = linear.arms.div_ceil((linear.arms * dimension).div_ceil(DRAWN_TOGETHER));
        let rows = arms_together * dimension;
        let (draws, scale) = match linear.features {
            ArmFeatures::Fresh(Mean::Normal([mean, sd])) => {
                (Draws::Normal(Normals::new(lanes, Purpose::Contexts, rows)), [sd, mean])
            }
            ArmFeatures::Fresh(uniform) => {
                let ([low, high], bits) = (uniform.range(), RandomBits::new(lanes, Purpose::Contexts, rows));
                let step = (high - low) * UNIFORM_STEP;
                (Draws::Uniform(bits), [step, low.midpoint(high) + 0.5 * step])
            }
            _ => return None,
        };
        let mut theta = Features::new(dimension, lanes, 0.0);
        (0..lanes.width).for_each(|lane| theta.set_lane(lane, &linear.theta_of(lanes.key(lane))));
        Some(Self {
            set: lanes.set,
            width: lanes.width,
            dimension,
            is_logistic: linear.sd.is_none(),
            theta,
            arms_together,
            draws,
            scale,
        })
    }

    pub fn draw(&mut self, mut features: Option<&mut Features>, means: &mut [f64]) {
        let Self { set, width, dimension, arms_together, scale, ref theta, .. } = *self;
        for (start, means) in
            izip!((0..).step_by(arms_together * dimension), means.chunks_mut(arms_together * width))
        {
            let row = SomeArms { scale, theta, means, features: features.as_deref_mut(), start };
            match &mut self.draws {
                Draws::Uniform(bits) => {
                    let bits = bits.draw();
                    vectorized!(set, |simd| row.fill(
                        simd,
                        bits,
                        #[inline(always)]
                        |bits| f64::from(bits.cast_signed())
                    ));
                }
                Draws::Normal(normals) => {
                    let normals = normals.draw();
                    vectorized!(set, |simd| row.fill(simd, normals, f64::from));
                }
            }
        }
        if self.is_logistic {
            vectorized!(set, means.iter_mut().for_each(|mean| *mean = link(true, *mean)));
        }
    }
}

/// Where the features of some arms go, from `start` on, and their products with theta.
struct SomeArms<'a> {
    scale: [f64; 2],
    theta: &'a Features,
    means: &'a mut [f64],
    features: Option<&'a mut Features>,
    start: usize,
}

impl SomeArms<'_> {
    #[inline(always)]
    fn fill<S: Simd, T: Copy>(self, simd: S, draws: &[T], number: impl Fn(T) -> f64) {
        let (draws, means, stride) =
            (draws.as_chunks::<VECTOR>().0, self.means.as_chunks_mut().0, self.theta.vectors().len());
        let (scale, shift) = (Doubles::splat(simd, self.scale[0]), Doubles::splat(simd, self.scale[1]));
        let mut features = self.features.map(Features::vectors_mut);
        for (vector, theta) in self.theta.vectors().enumerate() {
            let kept =
                features.as_mut().and_then(Iterator::next).map_or(&mut [][..], |all| &mut all[self.start..]);
            for (arm, mean) in means[vector..].iter_mut().step_by(stride).enumerate() {
                let mut product = Doubles::splat(simd, 0.0);
                for (place, theta) in izip!(arm * theta.len().., theta) {
                    let mut numbers: Vector = [0.0; VECTOR];
                    for (to, &from) in izip!(&mut numbers, &draws[place * stride + vector]) {
                        *to = number(from);
                    }
                    let feature = Doubles::load(simd, &numbers).mul_add(scale, shift);
                    product = feature.mul_add(Doubles::load(simd, theta), product);
                    if let Some(kept) = kept.get_mut(place) {
                        feature.store(kept);
                    }
                }
                product.store(mean);
            }
        }
    }
}
