//! A gamma sampler for each arm of each lane, by Marsaglia and Tsang's method.
//!
//! A normal z proposes d (1 + w)³, where d = shape - 1/3 and w = z / sqrt(9 d). A cheap bound accepts nearly every
//! proposal in vectors, and the few others are settled one at a time.

use super::ziggurat::gamma;
use super::{Lanes, Normals, Purpose, RandomBits, Stream};
use crate::simd::math::{UNIFORM_STEP, exp, ln_uniform, min};
use crate::simd::{Grid, InstructionSet, VECTOR, vectorized};
use itertools::izip;

pub struct Gammas {
    set: InstructionSet,
    /// Each slot's shape, which is positive, and its [`Self::step`].
    pub shapes: Grid<f64>,
    pub steps: Grid<f64>,
    normals: Normals,
    /// A uniform for each slot, and a second if shapes can be below 1.
    bits: RandomBits,
    retries: Vec<Stream>,
    draws: Grid<f64>,
}

/// Gamma(a) for a below 1 is Gamma(a + 1) times U^(1/a).
#[inline(always)]
fn raised(shape: f64) -> f64 {
    if shape < 1.0 { shape + 1.0 } else { shape }
}

#[inline(always)]
fn proposal(shape: f64, w: f64) -> f64 {
    (raised(shape) - 1.0 / 3.0) * (1.0 + w) * (1.0 + w) * (1.0 + w)
}

impl Gammas {
    pub fn new(lanes: &Lanes, has_small_shapes: bool) -> Self {
        let own = lanes.branch_for(Purpose::Gammas);
        Self {
            set: lanes.set,
            shapes: lanes.grid(1.0),
            steps: lanes.grid(Self::step(1.0)),
            normals: Normals::new(&own, Purpose::Draws, lanes.arms),
            bits: RandomBits::new(
                &own,
                Purpose::SmallShapes,
                lanes.arms * (1 + usize::from(has_small_shapes)),
            ),
            retries: own.keys(Purpose::Retries).map(|key| key.stream()).collect(),
            draws: lanes.grid(0.0),
        }
    }

    /// w for a z of 1.
    #[inline(always)]
    pub fn step(shape: f64) -> f64 {
        f64::from(1.0 / ((9.0 * raised(shape) - 3.0) as f32).sqrt())
    }

    /// A draw of scale 1 for each slot.
    pub fn draw(&mut self) -> &[f64] {
        let (normals, (tests, powers)) = (self.normals.draw(), self.bits.draw().split_at(self.draws.len()));
        let uniform = |bits: u32| (bits as f32 + 0.5) * UNIFORM_STEP as f32;
        vectorized!(self.set, {
            for (draw, &shape, &step, &z, &bits) in
                izip!(&mut *self.draws, &*self.shapes, &*self.steps, normals, tests)
            {
                let w = step as f32 * z;
                // The chance of rejecting is at most z² w² / (12 min(1, 1 + w)).
                let is_accepted = uniform(bits) * 12.0 * min(1.0 + w, 1.0) > (z * w) * (z * w);
                *draw = if is_accepted { proposal(shape, f64::from(w)) } else { f64::NAN };
            }
            for (first, draws) in izip!((0..).step_by(VECTOR), self.draws.as_chunks_mut::<VECTOR>().0) {
                if draws.iter().fold(false, |any, draw| any | draw.is_nan()) {
                    for (slot, draw) in izip!(first.., draws).filter(|(_, draw)| draw.is_nan()) {
                        let (w, lane) = (self.steps[slot] as f32 * normals[slot], slot % self.retries.len());
                        *draw = settle(
                            self.shapes[slot],
                            w.into(),
                            uniform(tests[slot]).into(),
                            &mut self.retries[lane],
                        );
                    }
                }
            }
            let vectors = izip!(
                self.draws.as_chunks_mut::<VECTOR>().0,
                self.shapes.as_chunks::<VECTOR>().0,
                powers.as_chunks::<VECTOR>().0
            );
            for (draws, shapes, bits) in vectors {
                if shapes.iter().fold(false, |any, &shape| any | (shape < 1.0)) {
                    for (draw, &shape, &bits) in izip!(draws, shapes, bits) {
                        *draw *= if shape < 1.0 { exp(f64::from(ln_uniform(bits)) / shape) } else { 1.0 };
                    }
                }
            }
        });
        &self.draws
    }
}

/// Tests a proposal against its true chance of being rejected, and draws anew if it is.
fn settle(shape: f64, w: f64, uniform: f64, stream: &mut Stream) -> f64 {
    let cost = (3.0 * raised(shape) - 1.0) * (w * (1.0 - w * (0.5 - w / 3.0)) - libm::log1p(w));
    if w > -1.0 && uniform > -libm::expm1(-cost) { proposal(shape, w) } else { gamma(stream, raised(shape)) }
}
