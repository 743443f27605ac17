//! Online mirror descent with Tsallis entropy, which suits both random rewards and an adversary's.

use super::prelude::*;
use crate::environment::Arrival;
use crate::simd::{Row, Score, VECTOR};
use crate::strategy::Fallback::Word;
use crate::strategy::agent::Weights;
use fearless_simd::f32x16;
use fearless_simd::prelude::*;

const REDUCED_VARIANCE: &str = "reduced-variance";

pub static KIND: Kind = Kind {
    rule: "arm i with probability p_i = 4 / (η (L_i − x))², where x makes these add up to 1 and η = 2 / sqrt(t + 1). \
        A reward r adds (1 − r) / p_i to L_i, with p_i as it was at the pull",
    source: "Zimmert and Seldin (2021), Tsallis-INF: an optimal algorithm for stochastic and adversarial bandits",
    parameters: &[Parameter::new(
        "estimator",
        Domain::Word(|| vec!["importance-weighted", REDUCED_VARIANCE]),
        Word("importance-weighted"),
        "With `reduced-variance`, η is doubled. Each arm with p_i ≥ η² then adds 1/2 to its L_i in every round, and \
        (1/2 − r) / p_i if it was pulled. It needs each reward at once.",
    )],
    warm_up: 0.0,
    unit_rewards: true,
    reads: Reads::Rewards,
    complete,
    ..Kind::new("tsallis-inf", build)
};

/// Newton's method needs two or three steps, but rounding can keep a sum over many arms from settling.
const MOST_STEPS: usize = 20;
const TOLERANCE: f32 = 1e-6;

fn complete(strategy: &mut Strategy, problem: &Problem) -> Result<(), SettingError> {
    let is_late = (problem.batch, problem.delay, problem.arrival) != (1, 0, Arrival::InOrder);
    if is_late && strategy.text("estimator") == REDUCED_VARIANCE {
        return SettingError::at(
            "estimator",
            "this estimator needs each reward at once, with no `batch` or `delay`",
        );
    }
    Ok(())
}

/// With gaps of η (L - the least L) / 2, each probability is 1 / (gap + offset)², for an offset of at least 1.
struct TsallisInf {
    set: InstructionSet,
    reduces_variance: bool,
    rate: f64,
    losses: Grid<f64>,
    /// Each lane's last offset, from which the next is sought.
    offsets: Row<f32>,
    /// For one vector of lanes, and the arms that are present.
    gaps: Vec<[f32; VECTOR]>,
    shares: Vec<[f32; VECTOR]>,
    weights: Weights,
    is_stale: bool,
}

fn build(&Setup { strategy, lanes, .. }: &Setup) -> Box<dyn Rule> {
    let reduces_variance = strategy.text("estimator") == REDUCED_VARIANCE;
    Box::new(TsallisInf {
        set: lanes.set,
        reduces_variance,
        rate: rate(reduces_variance, 0),
        losses: lanes.grid(0.0),
        offsets: Row::of(1.0),
        gaps: vec![[0.0; VECTOR]; lanes.arms],
        shares: vec![[0.0; VECTOR]; lanes.arms],
        weights: Weights::new(lanes),
        is_stale: false,
    })
}

fn rate(reduces_variance: bool, learnt: u64) -> f64 {
    (if reduces_variance { 4.0 } else { 2.0 }) / ((learnt + 1) as f64).sqrt()
}

impl TsallisInf {
    #[inline(always)]
    fn weigh<S: Simd>(&mut self, simd: S, first: usize, width: usize) {
        let Self { losses, gaps, shares, weights: Weights { probabilities, present, .. }, .. } = self;
        let (half_rate, gaps) = (0.5 * self.rate, &mut gaps[..present.len()]);
        let (losses, probabilities) =
            (losses.as_chunks::<VECTOR>().0, probabilities.as_chunks_mut::<VECTOR>().0);
        let vector = |arm: u32| (arm as usize * width + first) / VECTOR;
        let mut least = <f64 as Score>::load(simd, &[f64::INFINITY; VECTOR]);
        for &arm in &*present {
            let losses = <f64 as Score>::load(simd, &losses[vector(arm)]);
            least = [least[0].min(losses[0]), least[1].min(losses[1])];
        }
        for (gaps, &arm) in izip!(&mut *gaps, &*present) {
            let [low, high] = <f64 as Score>::load(simd, &losses[vector(arm)]);
            simd.narrow_f64x8((low - least[0]) * half_rate, (high - least[1]) * half_rate).store_array(gaps);
        }
        let scale = 1.0 / normalize(simd, gaps, shares, &mut self.offsets.as_chunks_mut().0[first / VECTOR]);
        for (shares, &arm) in izip!(&*shares, &*present) {
            let (low, high) = simd.widen_f32x16(f32x16::load_array_ref(simd, shares) * scale);
            low.store_slice(&mut probabilities[vector(arm)][..VECTOR / 2]);
            high.store_slice(&mut probabilities[vector(arm)][VECTOR / 2..]);
        }
    }
}

/// Moves each offset until its lane's shares add up to 1, and gives their totals. A lane that has settled stays
/// as it is, so the others have no bearing on it.
#[inline(always)]
fn normalize<S: Simd>(
    simd: S,
    gaps: &[[f32; VECTOR]],
    shares: &mut [[f32; VECTOR]],
    offsets: &mut [f32; VECTOR],
) -> f32x16<S> {
    let (mut offset, zero, mut steps) = (f32x16::load_array_ref(simd, offsets), f32x16::splat(simd, 0.0), 0);
    loop {
        let (mut total, mut cubes) = (zero, zero);
        for (gap, share) in izip!(gaps, &mut *shares) {
            let root = 1.0 / (f32x16::load_array_ref(simd, gap) + offset);
            (root * root).store_array(share);
            (total, cubes) = (total + root * root, cubes + root * root * root);
        }
        let is_unsettled = (total - 1.0).abs().simd_gt(TOLERANCE);
        steps += 1;
        if steps == MOST_STEPS || !is_unsettled.any_true() {
            offset.store_array(offsets);
            return total;
        }
        // Newton's method on 1 / sqrt(total), which is nearly linear in the offset.
        offset = is_unsettled.select((offset + total * (total.sqrt() - 1.0) / cubes).max(1.0), offset);
    }
}

impl Rule for TsallisInf {
    fn learn(&mut self, feedback: &Feedback) {
        let least_with_baseline = if self.reduces_variance { self.rate * self.rate } else { f64::INFINITY };
        let baseline = |chance: f64| if chance >= least_with_baseline { 0.5 } else { 0.0 };
        if self.reduces_variance {
            vectorized!(self.set, {
                izip!(&mut *self.losses, &*self.weights.probabilities)
                    .for_each(|(loss, &chance)| *loss += baseline(chance));
            });
        }
        // An arm that was absent has no chance to divide by.
        for (&slot, reward, &chance) in
            izip!(feedback.slots, feedback.rewards, feedback.propensities).filter(|pull| *pull.2 > 0.0)
        {
            self.losses[slot as usize] += (1.0 - reward - baseline(chance)) / chance;
        }
        (self.rate, self.is_stale) = (rate(self.reduces_variance, feedback.learnt), true);
    }

    /// An arm that joins starts level with the best of the others.
    fn set_present(&mut self, present: &[u32]) {
        let (before, width) = (&self.weights.present, self.weights.width());
        for lane in 0..width {
            let least =
                before.iter().map(|&arm| self.losses[arm as usize * width + lane]).fold(f64::INFINITY, min);
            let joiners = present.iter().filter(|arm| before.binary_search(arm).is_err());
            joiners.for_each(|&arm| self.losses[arm as usize * width + lane] = least);
        }
        self.weights.set_present(present);
        self.is_stale = true;
    }

    fn choose(&mut self, _: &RoundState, arms: &mut [u32]) {
        if std::mem::take(&mut self.is_stale) {
            let (set, width) = (self.set, arms.len());
            vectorized!(set, |simd| for first in (0..width).step_by(VECTOR) {
                self.weigh(simd, first, width)
            });
        }
        self.weights.pick(arms);
    }

    fn propensities(&self) -> Option<&[f64]> {
        Some(&self.weights.probabilities)
    }
}
