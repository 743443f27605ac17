//! Features that are drawn anew in each round.

use super::linear::link;
use super::{ArmFeatures, Features, Linear};
use crate::environment::Mean;
use crate::random::{Lanes, Normals, Purpose, RandomBits};
use crate::simd::math::UNIFORM_STEP;
use crate::simd::{Doubles, InstructionSet, VECTOR, Vector, vectorized};
use fearless_simd::Simd;
use itertools::izip;

pub struct FreshFeatures {
    set: InstructionSet,
    width: usize,
    dimension: usize,
    is_logistic: bool,
    theta: Features,
    /// One arm's at a time.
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
        let (draws, scale) = match linear.features {
            ArmFeatures::Fresh(Mean::Normal([mean, sd])) => {
                (Draws::Normal(Normals::new(lanes, Purpose::Contexts, dimension)), [sd, mean])
            }
            ArmFeatures::Fresh(uniform) => {
                let ([low, high], bits) =
                    (uniform.range(), RandomBits::new(lanes, Purpose::Contexts, dimension));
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
            draws,
            scale,
        })
    }

    pub fn draw(&mut self, mut features: Option<&mut Features>, means: &mut [f64]) {
        let Self { set, width, dimension, scale, ref theta, .. } = *self;
        for (arm, means) in means.chunks_exact_mut(width).enumerate() {
            let row =
                ArmRow { scale, theta, means, features: features.as_deref_mut(), start: arm * dimension };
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

/// Where one arm's features and their product with theta go.
struct ArmRow<'a> {
    scale: [f64; 2],
    theta: &'a Features,
    means: &'a mut [f64],
    features: Option<&'a mut Features>,
    start: usize,
}

impl ArmRow<'_> {
    #[inline(always)]
    fn fill<S: Simd, T: Copy>(self, simd: S, draws: &[T], number: impl Fn(T) -> f64) {
        let (draws, stride) = (draws.as_chunks::<VECTOR>().0, self.means.len() / VECTOR);
        let (scale, shift) = (Doubles::splat(simd, self.scale[0]), Doubles::splat(simd, self.scale[1]));
        let mut features = self.features.map(Features::vectors_mut);
        for (vector, (mean, theta)) in izip!(self.means.as_chunks_mut().0, self.theta.vectors()).enumerate() {
            let kept =
                features.as_mut().and_then(Iterator::next).map_or(&mut [][..], |all| &mut all[self.start..]);
            let mut product = Doubles::splat(simd, 0.0);
            for (place, theta) in theta.iter().enumerate() {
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
