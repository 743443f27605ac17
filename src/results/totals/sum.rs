//! Sums of floats that do not depend on the order of their terms: each term becomes an integer first.

use ethnum::I256;
use serde::{Deserialize, Serialize};
use std::ops::AddAssign;

const LOW_HALF: u64 = u32::MAX as u64;

/// The power of two that turns values up to some bound into 62-bit integers.
#[derive(Clone, Copy)]
pub struct Scale(f64);

impl Scale {
    /// For values that are whole already.
    pub const UNIT: Self = Self(1.0);

    #[inline(always)]
    pub fn covering(bound: f64) -> Self {
        const BIAS: u64 = 1023;
        let exponent = (bound.abs().to_bits() >> 52).clamp(128, 2 * BIAS);
        Self(f64::from_bits((2 * BIAS + 61 - exponent) << 52))
    }

    /// The nearest integer to the scaled value, as `high * 2^32 + low`. Unlike a cast, this vectorizes
    /// on every instruction set.
    #[inline(always)]
    fn halves(self, value: f64) -> (i64, i64) {
        /// Adding this leaves a number's nearest integer in the low bits of the sum.
        const ROUND: f64 = (3u64 << 51) as f64;
        const HALF: f64 = (1u64 << 32) as f64;
        let integer = |rounded: f64| rounded.to_bits().wrapping_sub(ROUND.to_bits()) as i64;
        let scaled = value * self.0;
        let high = scaled * (1.0 / HALF) + ROUND;
        (integer(high), integer(scaled - (high - ROUND) * HALF + ROUND))
    }

    /// The total of values within the bound.
    #[inline(always)]
    pub fn sum(self, values: &[f64]) -> Sum {
        let halves = values.iter().map(|&value| self.halves(value));
        let (high, low) = halves.fold((0, 0), |sum, term| (sum.0 + term.0, sum.1 + term.1));
        Sum::from((i128::from(high) << 32) + i128::from(low))
    }

    /// The total of their squares.
    #[inline(always)]
    pub fn sum_of_squares(self, values: &[f64]) -> Sum {
        // Each term is split into 32-bit halves, and so is each product of halves before it is summed. Every
        // sum then fits in a 64-bit vector lane.
        let mut sums = [[0u64; 2]; 3];
        for &value in values {
            let (high, low) = self.halves(value);
            let term = ((high << 32) + low).unsigned_abs();
            let (high, low) = (term >> 32, term & LOW_HALF);
            for (sum, product) in sums.iter_mut().zip([high * high, high * low, low * low]) {
                *sum = [sum[0] + (product >> 32), sum[1] + (product & LOW_HALF)];
            }
        }
        let [highs, mixed, lows] =
            sums.map(|[high, low]| I256::from((u128::from(high) << 32) + u128::from(low)));
        Sum((highs << 64) + (mixed << 33) + lows)
    }

    /// One value, which may be up to 2^64 times the bound. It is rounded towards zero.
    pub fn truncated(self, value: f64) -> Sum {
        Sum::of_scaled(value * self.0)
    }

    /// The same, rounded as [`Self::sum`] rounds.
    pub fn nearest(self, value: f64) -> Sum {
        Sum::of_scaled((value * self.0).round_ties_even())
    }
}

/// An exact total of scaled values.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
#[serde(from = "(i128, i128)", into = "(i128, i128)")]
pub struct Sum(I256);

impl Sum {
    fn of_scaled(scaled: f64) -> Self {
        // The narrow cast gives the same integer, in one instruction.
        Self::from(if scaled.abs() < i64::MAX as f64 { i128::from(scaled as i64) } else { scaled as i128 })
    }

    /// The square of one term. The term is first clamped to 2^34 times the bound, so that no total overflows.
    pub fn squared(self) -> Self {
        let term = self.0.abs().min(I256::ONE << 96);
        Self(term * term)
    }
    pub fn mean(self, count: u64, scale: Scale) -> f64 {
        // Dividing as integers, with bits to spare, rounds once: the mean of equal values is that value.
        const SPARE: u32 = 64;
        ((self.0 << SPARE) / I256::from(count)).as_f64() / (1u128 << SPARE) as f64 / scale.0
    }

    /// The sample standard deviation, which one value does not have.
    pub fn sd(self, squares: Self, count: u64, scale: Scale) -> Option<f64> {
        let spread = (squares.0 * I256::from(count) - self.0 * self.0).max(I256::ZERO);
        (count > 1).then(|| (spread.as_f64() / (count as f64 * (count - 1) as f64)).sqrt() / scale.0)
    }
}

impl AddAssign for Sum {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        self.0 += other.0;
    }
}

impl From<i128> for Sum {
    #[inline(always)]
    fn from(integer: i128) -> Self {
        Self(I256::new(integer))
    }
}

impl From<(i128, i128)> for Sum {
    fn from((high, low): (i128, i128)) -> Self {
        Self(I256::from_words(high, low))
    }
}

impl From<Sum> for (i128, i128) {
    fn from(sum: Sum) -> Self {
        sum.0.into_words()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn moments(values: &[f64], bound: f64) -> (f64, Option<f64>) {
        let (scale, count) = (Scale::covering(bound), values.len() as u64);
        let sum = scale.sum(values);
        (sum.mean(count, scale), sum.sd(scale.sum_of_squares(values), count, scale))
    }

    #[test]
    fn equal_values_are_their_own_mean_and_have_no_spread() {
        for value in [0.0, 0.1, -0.7, 1e-8, 1e6 + 0.1, 1e200] {
            assert_eq!(moments(&[value; 777], value * 3.0), (value, Some(0.0)));
        }
    }

    #[test]
    fn a_small_spread_survives_a_large_mean() {
        assert_eq!(moments(&[1e15 - 1.0, 1e15, 1e15 + 1.0], 2e15), (1e15, Some(1.0)));
        assert_eq!(moments(&[2.5], 4.0), (2.5, None));
    }

    #[test]
    fn order_and_grouping_change_nothing() {
        let values: Vec<_> = (1..1000).map(|i| libm::sin(f64::from(i)) / f64::from(i * i)).collect();
        let scale = Scale::covering(1.0);
        let mut total = Sum::default();
        values.chunks(7).rev().for_each(|chunk| total += scale.sum(chunk));
        assert_eq!(total.0, scale.sum(&values).0);
        assert!((total.mean(1, scale) - values.iter().rev().sum::<f64>()).abs() < 1e-15);
    }
}
