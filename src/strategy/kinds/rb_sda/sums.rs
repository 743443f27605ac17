//! An arm's rewards in order, kept so that the sum of any block of them takes two lookups.

pub trait RunningSums: Clone + 'static {
    fn empty() -> Self;
    /// Adds a reward after `n` others, which brings their sum to `sum`.
    fn push(&mut self, n: u32, reward: f64, sum: f64);
    /// Whether the `n` rewards after the first `start` add up to no more than `limit`.
    fn is_at_most(&self, start: u32, n: u32, limit: f64) -> bool;
}

/// The sum after 0, 1, 2, ... rewards.
impl RunningSums for Vec<f64> {
    fn empty() -> Self {
        vec![0.0]
    }

    fn push(&mut self, _: u32, _: f64, sum: f64) {
        self.push(sum);
    }

    #[inline(always)]
    fn is_at_most(&self, start: u32, n: u32, limit: f64) -> bool {
        let (before, after) = (self[start as usize], self[(start + n) as usize]);
        // Equal sums must tie, although this one is a difference of two.
        after - before <= limit + 1e-13 * after.abs()
    }
}

/// Rewards of 0 or 1 as bits, so that a long trial's stay in the cache. Each word comes with the sum before it.
#[derive(Clone)]
pub struct Bits(Vec<(u32, u32)>);

impl Bits {
    #[inline(always)]
    fn sum(&self, n: u32) -> u32 {
        let (before, word) = self.0[(n / u32::BITS) as usize];
        before + (word & ((1 << (n % u32::BITS)) - 1)).count_ones()
    }
}

impl RunningSums for Bits {
    fn empty() -> Self {
        Self(vec![(0, 0)])
    }

    fn push(&mut self, n: u32, reward: f64, sum: f64) {
        self.0[(n / u32::BITS) as usize].1 |= u32::from(reward > 0.0) << (n % u32::BITS);
        if (n + 1).is_multiple_of(u32::BITS) {
            self.0.push((sum as u32, 0));
        }
    }

    #[inline(always)]
    fn is_at_most(&self, start: u32, n: u32, limit: f64) -> bool {
        f64::from(self.sum(start + n) - self.sum(start)) <= limit
    }
}
