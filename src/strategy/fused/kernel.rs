//! The loop over fused rounds, and moving a group's tallies into vector registers and out again.

use super::packed::{Floats, Packed};
use super::{FusedRule, Kernel, KernelSetup, PackedArm, TrialVector};
use crate::environment::BernoulliSampler;
use crate::simd::{Row, vectorized};
use crate::strategy::{FastPath, TallyGrid};
use fearless_simd::prelude::*;
use itertools::izip;
use std::ops::Range;

/// A fused round may touch every arm, and a stepped one updates only the arm that was pulled. So stepping is
/// quicker with more arms than this for each lane of a register.
const MOST_ARMS_PER_LANE: usize = 2;

struct RuleKernel<'a, R: FusedRule, T: Packed, S: Simd> {
    simd: S,
    rule: &'a mut R,
    vectors: Vec<R::Vector<T, S>>,
    last_round: u64,
    tallies: TallyGrid,
}

/// A kernel in the precision `T`, which is enough up to `last_t`. There is none where stepping is better.
pub fn kernel<'a, T: Packed, R: FusedRule>(
    rule: &'a mut R,
    setup: &KernelSetup,
    last_t: f64,
) -> Option<Box<dyn Kernel + 'a>> {
    let last_round = (last_t as u64).saturating_add(1).min(T::MOST_PULLS);
    if setup.round >= last_round {
        return None;
    }
    vectorized!(setup.lanes.set, |simd| {
        let (vectors, tallies) = (pack::<R, T, _>(simd, setup)?, TallyGrid::new(setup.lanes));
        Some(Box::new(RuleKernel { simd, rule, vectors, last_round, tallies }) as Box<dyn Kernel>)
    })
}

#[inline(always)]
fn pack<R: FusedRule, T: Packed, S: Simd>(simd: S, setup: &KernelSetup) -> Option<Vec<R::Vector<T, S>>> {
    let (lanes, len) = (setup.lanes, Floats::<T, S>::LEN);
    if lanes.arms > MOST_ARMS_PER_LANE * len && !setup.plan.forces(FastPath::FusedRounds) {
        return None;
    }
    let mut vectors = Vec::with_capacity(lanes.width / len);
    for first_lane in (0..lanes.width).step_by(len) {
        let mut arms = Vec::with_capacity(lanes.arms);
        for first_slot in (first_lane..lanes.arms * lanes.width).step_by(lanes.width) {
            let mut arm = PackedArm::<T, S> { threshold: T::integer(simd, 0), tally: T::integer(simd, 0) };
            for lane in 0..len {
                arm.tally[lane] = T::pack(setup.tallies.get(first_slot + lane));
                arm.threshold[lane] = narrowed((setup.threshold)(first_slot + lane))?.into();
            }
            arms.push(arm);
        }
        vectors.push(R::Vector::new(simd, arms));
    }
    Some(vectors)
}

/// `u32::MAX` stands for a threshold of 2³², so a true threshold of `u32::MAX` cannot be held.
fn narrowed(threshold: u64) -> Option<u32> {
    u32::try_from(threshold).map_or(Some(u32::MAX), |threshold| (threshold < u32::MAX).then_some(threshold))
}

impl<R: FusedRule, T: Packed, S: Simd> RuleKernel<'_, R, T, S> {
    const LEN: usize = Floats::<T, S>::LEN;

    /// Brings the pulls in `tallies` up to date, and the sums if they are wanted.
    fn unpack(&mut self, with_sums: bool) {
        let (simd, width) = (self.simd, self.vectors.len() * Self::LEN);
        simd.vectorize(
            #[inline(always)]
            || {
                let (counts, sums) = (&mut *self.tallies.n, &mut *self.tallies.sum);
                for (first_lane, vector) in izip!((0..).step_by(Self::LEN), &self.vectors) {
                    for (arm, first_slot) in (first_lane..counts.len()).step_by(width).enumerate() {
                        let (n, sum) = T::unpack(simd, vector.tally(arm));
                        T::store::<S>(n, &mut counts[first_slot..]);
                        if with_sums {
                            T::store::<S>(sum, &mut sums[first_slot..]);
                        }
                    }
                }
            },
        );
    }
}

impl<R: FusedRule, T: Packed, S: Simd> Kernel for RuleKernel<'_, R, T, S> {
    fn last_round(&self) -> u64 {
        self.last_round
    }

    fn fast_paths(&self) -> &'static [FastPath] {
        if size_of::<T>() == size_of::<f32>() {
            &[FastPath::FusedRounds, FastPath::F32]
        } else {
            &[FastPath::FusedRounds]
        }
    }

    fn play(&mut self, rounds: Range<u64>, sampler: &mut BernoulliSampler, arms: &mut Row<u32>) {
        self.simd.vectorize(
            #[inline(always)]
            || {
                for played in rounds {
                    self.rule.play_round::<T, S>(played + 1, &mut self.vectors, sampler.bits.draw());
                }
                for (arms, vector) in izip!(arms.chunks_exact_mut(Self::LEN), &self.vectors) {
                    izip!(arms, vector.pulled().as_slice())
                        .for_each(|(arm, &pulled)| *arm = T::to_u32(pulled));
                }
            },
        );
    }

    fn pulls(&mut self) -> &[f64] {
        self.unpack(false);
        &self.tallies.n
    }

    fn into_tallies(mut self: Box<Self>) -> TallyGrid {
        self.unpack(true);
        self.tallies
    }
}
