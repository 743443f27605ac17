//! Rewards of 0 or 1, from 32 random bits each.

use super::{Family, Spread};
use crate::environment::sampler::{Pulls, RewardSampler};
use crate::environment::{Model, Rewards, Support};
use crate::probability::kl;
use crate::random::{Lanes, Purpose, RandomBits, StreamKey, binomial, hypergeometric};
use crate::simd::math::{ROUNDER, UNIFORM_STEP};
use crate::simd::{Grid, InstructionSet, vectorized};
use itertools::izip;
use rand::Rng;

pub static BERNOULLI: Family = Family {
    name: "bernoulli",
    rewards: Rewards::Binary,
    support: Support::COUNTS,
    model: Model::Bernoulli,
    range: [0.0, 1.0],
    default_sd: None,
    largest_sd: |[low, high], _| if low == high { (low * (1.0 - low)).sqrt() } else { 0.5 },
    kl: |rate, best, _| kl(rate, best),
    reflect,
    sampler: |lanes| Box::new(BernoulliSampler::new(lanes)),
    total: |stream, pulls, rate, _| binomial(stream, pulls, rate) as f64,
    total_and_spread: |stream, pulls, rate, _| {
        let successes = binomial(stream, pulls, rate) as f64;
        (successes, Spread { squares: successes * (1.0 - successes / pulls as f64), nonzero: successes })
    },
    first_half: |stream, pulls, successes, _| {
        (pulls / 2 - hypergeometric(stream, pulls, pulls - successes as u64, pulls / 2)) as f64
    },
    amounts: None,
};

/// Reflecting at 0 and at 1 leaves a number's distance from the nearest even number.
fn reflect(set: InstructionSet, rates: &mut [f64]) {
    vectorized!(set, {
        for rate in &mut *rates {
            let nearest_even = (*rate + 2.0 * ROUNDER) - 2.0 * ROUNDER;
            *rate = (*rate - nearest_even).abs();
        }
    });
}

pub struct BernoulliSampler {
    set: InstructionSet,
    pub bits: RandomBits,
    /// 32 bits give uniforms in steps of 2⁻³², which would round a rate of 1e-10 to 0. So each trial's
    /// uniforms are shifted by its own random part of a step, which makes every rate right on average.
    shifts: Grid<f64>,
}

impl BernoulliSampler {
    /// The uniforms rise with the bits read as a signed integer. Flipping this bit makes that an unsigned one.
    pub const SIGN: u32 = 1 << 31;

    pub fn new(lanes: &Lanes) -> Self {
        // An `f64` has room for twenty bits below a uniform's 32.
        let shift = |key: StreamKey| f64::from(key.stream().next_u32() >> 12) * f64::EPSILON;
        let mut shifts = lanes.row(0.0);
        shifts.set_lane(0, 1, lanes.keys(Purpose::Dither).map(shift));
        Self { set: lanes.set, bits: RandomBits::new(lanes, Purpose::Rewards, 1), shifts }
    }

    /// How many of a lane's 2³² possible uniforms are below this rate, and so pay.
    #[inline(always)]
    pub fn threshold(&self, lane: usize, rate: f64) -> u64 {
        let whole = (rate / UNIFORM_STEP) as i64;
        whole as u64 + u64::from(whole as f64 * UNIFORM_STEP + self.shifts[lane] < rate)
    }
}

impl RewardSampler for BernoulliSampler {
    fn draw(&mut self, pulls: &Pulls, rewards: &mut [f64]) {
        let (bits, rates) = (self.bits.draw(), pulls.means);
        vectorized!(self.set, {
            for (reward, &bits, &shift, &rate) in izip!(&mut *rewards, bits, &*self.shifts, rates) {
                *reward = f64::from(pays(bits, shift, rate));
            }
        });
    }

    fn as_bernoulli(&mut self) -> Option<&mut Self> {
        Some(self)
    }
}

#[inline(always)]
fn pays(bits: u32, shift: f64, rate: f64) -> bool {
    // A signed integer converts to a float in one instruction.
    f64::from(bits.cast_signed()).mul_add(UNIFORM_STEP, 0.5 + shift) < rate
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sampler(trials: u64) -> BernoulliSampler {
        BernoulliSampler::new(&Lanes::new(InstructionSet::available()[0], 1, 0, &Vec::from_iter(0..trials)))
    }

    #[test]
    fn the_threshold_is_where_the_uniforms_stop_paying() {
        let sampler = sampler(64);
        for lane in 0..64 {
            for rate in [0.0, 1e-10, sampler.shifts[lane], 0.3, 0.5, 1.0 - 1e-10, 1.0] {
                let count = sampler.threshold(lane, rate);
                for place in [count.wrapping_sub(1), count].into_iter().flat_map(u32::try_from) {
                    let bits = place ^ BernoulliSampler::SIGN;
                    assert_eq!(pays(bits, sampler.shifts[lane], rate), u64::from(place) < count);
                }
            }
        }
    }

    /// Such rates pay too seldom to be sampled, so this counts the uniforms that would pay.
    #[test]
    fn a_rate_below_one_step_is_right_on_average() {
        const TRIALS: u64 = 20_000;
        let shifts = sampler(TRIALS).shifts;
        for rate in [2e-11, 1e-10, 2e-10, 3e-10] {
            let paying = |&shift: &f64| {
                (0..4).filter(|place| pays(place ^ BernoulliSampler::SIGN, shift, rate)).count()
            };
            let ours = shifts.iter().map(paying).sum::<usize>() as f64 / TRIALS as f64;
            assert!(
                (ours - rate / UNIFORM_STEP).abs() < 4.5 * 0.5 / (TRIALS as f64).sqrt(),
                "{rate}: {ours}"
            );
        }
    }
}
