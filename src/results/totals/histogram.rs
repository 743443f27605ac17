//! Counts of values by their leading bits, from which the curves' quantiles are read.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

/// A bucket is an exponent and 7 bits of mantissa, so its middle is within 0.4% of all that it holds.
const DROPPED_BITS: u32 = 45;
/// Values wait to be counted together, which keeps the hot path to one flat loop.
const MOST_WAITING: usize = 2048;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Histogram {
    not_negative: Magnitudes,
    /// Regret can be negative only on a table that is not shuffled.
    negative: Option<Box<Magnitudes>>,
}

impl Histogram {
    #[inline(always)]
    pub fn add(&mut self, values: &[f64]) {
        if values.iter().fold(false, |any, &value| any | (value < 0.0)) {
            let (negative, rest): (Vec<f64>, Vec<f64>) = values.iter().partition(|&&value| value < 0.0);
            self.negative.get_or_insert_default().add(&negative);
            self.not_negative.add(&rest);
        } else {
            self.not_negative.add(values);
        }
    }

    /// Counts the last values. This comes before merging, saving or reading.
    pub fn finish(&mut self) {
        self.not_negative.finish();
        self.negative.iter_mut().for_each(|negative| negative.finish());
    }

    pub fn merge(&mut self, other: &Self) {
        self.not_negative.merge(&other.not_negative);
        if let Some(negative) = &other.negative {
            self.negative.get_or_insert_default().merge(negative);
        }
    }

    pub fn bytes(&self) -> usize {
        self.not_negative.bytes() + self.negative.as_deref().map_or(0, Magnitudes::bytes)
    }

    pub fn least(&self) -> f64 {
        self.negative.as_ref().map_or(self.not_negative.least(), |negative| -negative.greatest())
    }

    pub fn greatest(&self) -> f64 {
        let only_negative = self.negative.as_ref().filter(|_| self.not_negative.counts.is_empty());
        only_negative.map_or(self.not_negative.greatest(), |negative| -negative.least())
    }

    /// Interpolates between ranks as numpy does, among `count` values.
    pub fn quantile(&self, share: f64, count: u64) -> f64 {
        let rank = share * (count - 1) as f64;
        let (below, above) = (self.at_rank(rank as u64), self.at_rank(rank.ceil() as u64));
        below + (above - below) * rank.fract()
    }

    fn at_rank(&self, rank: u64) -> f64 {
        let Some(negative) = &self.negative else { return self.not_negative.at_rank(rank) };
        let count: u64 = negative.counts.iter().map(|&(_, count)| u64::from(count)).sum();
        if rank < count {
            -negative.at_rank(count - 1 - rank)
        } else {
            self.not_negative.at_rank(rank - count)
        }
    }
}

/// The distribution of some values' absolute sizes.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Magnitudes {
    /// The buckets in use, in order, with counts of at most a cell's 1e9 trials. Bucket 0 holds the zeros.
    counts: Vec<(u32, u32)>,
    #[serde(skip)]
    waiting: Vec<u32>,
    /// The bits of the least and the greatest size: non-negative floats sort as their bits do. The least has
    /// its bits inverted, so that both fields start at 0 and are updated with `max`.
    inverted_least: u64,
    greatest: u64,
}

impl Magnitudes {
    #[inline(always)]
    fn add(&mut self, values: &[f64]) {
        let start = self.waiting.len();
        self.waiting.resize(start + values.len(), 0);
        let (mut inverted_least, mut greatest) = (self.inverted_least, self.greatest);
        for (bucket, value) in self.waiting[start..].iter_mut().zip(values) {
            let bits = value.abs().to_bits();
            *bucket = (bits >> DROPPED_BITS) as u32;
            (inverted_least, greatest) = (inverted_least.max(!bits), greatest.max(bits));
        }
        (self.inverted_least, self.greatest) = (inverted_least, greatest);
        if self.waiting.len() >= MOST_WAITING {
            self.count_waiting();
        }
    }

    fn finish(&mut self) {
        self.count_waiting();
        self.waiting = Vec::new();
    }

    #[inline(always)]
    fn count_waiting(&mut self) {
        let top = (self.greatest >> DROPPED_BITS) as u32;
        // Bucket 0, the zeros, uses the slot just below the lowest other bucket, so the empty buckets between
        // the two need no slots.
        let lowest_counted = self.counts.iter().take(2).map(|(bucket, _)| bucket);
        let base = self
            .waiting
            .iter()
            .chain(lowest_counted)
            .fold(top, |base, bucket| base.min(bucket.wrapping_sub(1)));
        let mut slots = vec![0u32; (top - base) as usize + 1];
        let counted = self.counts.len();
        for &(bucket, count) in &self.counts {
            slots[bucket.saturating_sub(base) as usize] = count;
        }
        for bucket in &self.waiting {
            slots[bucket.saturating_sub(base) as usize] += 1;
        }
        // Branchless, since empty slots are unpredictable: each slot is written, and the next slot overwrites
        // it if its count is 0.
        self.counts.resize((counted + self.waiting.len()).min(slots.len()) + 1, (0, 0));
        let mut used = 0;
        for (bucket, count) in std::iter::once(0).chain(base + 1..).zip(slots) {
            self.counts[used] = (bucket, count);
            used += usize::from(count > 0);
        }
        self.counts.truncate(used);
        self.counts.shrink_to_fit();
        self.waiting.clear();
    }

    fn merge(&mut self, other: &Self) {
        let pairs = self.counts.iter().merge_join_by(&other.counts, |ours, theirs| ours.0.cmp(&theirs.0));
        self.counts =
            pairs.map(|pair| pair.map_any(|&a| a, |&b| b).reduce(|a, b| (a.0, a.1 + b.1))).collect();
        self.counts.shrink_to_fit();
        self.inverted_least = self.inverted_least.max(other.inverted_least);
        self.greatest = self.greatest.max(other.greatest);
    }

    fn bytes(&self) -> usize {
        self.counts.capacity() * size_of::<(u32, u32)>()
    }

    fn least(&self) -> f64 {
        f64::from_bits(!self.inverted_least)
    }

    fn greatest(&self) -> f64 {
        f64::from_bits(self.greatest)
    }

    fn at_rank(&self, rank: u64) -> f64 {
        let mut seen = 0;
        let found = self.counts.iter().find(|&&(_, count)| {
            seen += u64::from(count);
            seen > rank
        });
        match found {
            Some(&(0, _)) => self.least(),
            Some(&(bucket, _)) => {
                let middle = f64::from_bits((2 * u64::from(bucket) + 1) << (DROPPED_BITS - 1));
                middle.clamp(self.least(), self.greatest())
            }
            None => self.greatest(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of(values: &[f64]) -> Histogram {
        let mut histogram = Histogram::default();
        values.chunks(64).for_each(|chunk| histogram.add(chunk));
        histogram.finish();
        histogram
    }

    #[test]
    fn quantiles_are_within_half_a_percent_however_the_values_were_split() {
        let values = (0..10_001).map(|i| if i < 600 { 0.0 } else { libm::exp(f64::from(i) / 300.0 - 9.0) });
        let values = values.collect_vec();
        let mut merged = of(&values[4321..]);
        merged.merge(&of(&values[..4321]));
        assert_eq!(merged.not_negative.counts, of(&values).not_negative.counts);
        for percent in 0..=100 {
            let (found, exact) = (merged.quantile(percent as f64 / 100.0, 10_001), values[percent * 100]);
            assert!((found - exact).abs() <= 0.005 * exact, "{percent}%: {found} is not {exact}");
        }
    }

    #[test]
    fn negative_values_keep_their_order() {
        for shift in [300.0, 2000.0] {
            let values = (0..1001).map(|i| f64::from(i) - shift).collect_vec();
            let mut merged = of(&values[700..]);
            merged.merge(&of(&values[..700]));
            assert_eq!([merged.least(), merged.greatest()], [-shift, 1000.0 - shift]);
            for percent in 0..=100 {
                let (found, exact) = (merged.quantile(percent as f64 / 100.0, 1001), values[percent * 10]);
                assert!((found - exact).abs() <= 0.005 * exact.abs() + 1e-9, "{found} is not {exact}");
            }
        }
    }

    #[test]
    fn equal_values_are_exact() {
        assert_eq!(of(&[0.3; 5]).quantile(0.25, 5), 0.3);
        assert_eq!(of(&[0.0; 5]).quantile(0.95, 5), 0.0);
    }
}
