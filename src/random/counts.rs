//! Binomial, multinomial, Poisson and hypergeometric draws, exact and quick at counts of 1e12.

use super::{Stream, open_uniform};
use crate::probability::ln_poisson;
use rand::{Rng, RngExt};

/// The successes in `n` tries that each have chance `p`.
pub fn binomial(stream: &mut Stream, n: u64, p: f64) -> u64 {
    if n == 0 || p <= 0.0 {
        0
    } else if p > 0.5 {
        n - binomial(stream, n, 1.0 - p)
    } else if n <= 64 {
        bitwise_binomial(stream, n, p)
    } else {
        Margins::binomial(n as i64 as f64, p).draw(stream)
    }
}

/// Compares up to 64 uniforms with `p` at once, a binary digit at a time.
fn bitwise_binomial(stream: &mut Stream, n: u64, mut p: f64) -> u64 {
    let (mut undecided, mut heads) = (u64::MAX >> (64 - n), 0);
    while undecided != 0 && p > 0.0 {
        p *= 256.0;
        let digits = p as i32;
        p -= f64::from(digits);
        for place in (0..8).rev() {
            let differs = undecided & stream.next_u64();
            heads |= differs & u64::from((digits >> place & 1).cast_unsigned()).wrapping_neg();
            undecided ^= differs;
        }
    }
    heads.count_ones().into()
}

/// A Poisson count, for a mean of up to 1e15.
pub fn poisson(stream: &mut Stream, mean: f64) -> f64 {
    if mean < 10.0 {
        // Inversion, with the sum of the probabilities taken off the uniform.
        let (mut count, mut chance, mut left) = (0.0, libm::exp(-mean), open_uniform(stream));
        while left > chance && chance > 0.0 {
            (count, left) = (count + 1.0, left - chance);
            chance *= mean / count;
        }
        // Rounding can leave a uniform near 1 above the whole sum.
        return if chance > 0.0 { count } else { poisson(stream, mean) };
    }
    // Hörmann (1993), The transformed rejection method for generating Poisson random variables.
    let b = 0.931 + 2.53 * mean.sqrt();
    let a = 0.02483 * b - 0.059;
    loop {
        let (u, v) = (open_uniform(stream) - 0.5, open_uniform(stream));
        let edge = 0.5 - u.abs();
        // The whole part of a large mean is added last, so that the sum does not round.
        let count = mean.floor() + ((2.0 * a / edge + b) * u + mean.fract() + 0.43).floor();
        let is_under_the_curve = || {
            let hat = (1.1239 + 1.1328 / (b - 3.4)) / (a / (edge * edge) + b);
            count >= 0.0 && libm::log(v * hat) <= ln_poisson(count, mean, count - mean)
        };
        if (edge >= 0.07 && v <= 0.9277 - 3.6224 / (b - 2.0)) || is_under_the_curve() {
            return count;
        }
    }
}

/// Shares `n` tries among outcomes in proportion to `chances`.
pub fn multinomial(stream: &mut Stream, mut n: u64, chances: &[f64]) -> Vec<u64> {
    // Going from the last outcome back, each running sum is what remains, with nothing cancelled.
    let sums = chances.iter().scan(0.0, |sum, chance| {
        *sum += chance;
        Some(*sum)
    });
    let mut counts = vec![0; chances.len()];
    for (outcome, sum) in sums.collect::<Vec<f64>>().into_iter().enumerate().rev() {
        counts[outcome] = binomial(stream, n, chances[outcome] / sum);
        n -= counts[outcome];
    }
    counts
}

/// How many of the `marked` balls among `total` are in a sample of `taken`.
pub fn hypergeometric(stream: &mut Stream, total: u64, marked: u64, taken: u64) -> u64 {
    if marked > total / 2 {
        return taken - hypergeometric(stream, total, total - marked, taken);
    }
    if taken > total / 2 {
        return marked - hypergeometric(stream, total, marked, total - taken);
    }
    let (few, many) = (marked.min(taken), marked.max(taken));
    if few <= 16 {
        return (0..few)
            .fold(0, |hits, ball| hits + u64::from(stream.random_range(0..total - ball) < many - hits));
    }
    let [total, few, many] = [total, few, many].map(|count| count as i64 as f64);
    Margins::hypergeometric(total, few, many).draw(stream)
}

/// A count that moves with the draw k.
struct Count {
    at_zero: f64,
    mean: f64,
}

/// Both distributions are those of Poisson counts with fixed margins. In each pair, the first cell rises
/// with k and the second falls. The first cell of all is k itself, and has the least mean.
struct Margins<const PAIRS: usize> {
    pairs: [[Count; 2]; PAIRS],
    odds: f64,
    mode: f64,
    most: f64,
    variance: f64,
}

impl Margins<1> {
    #[inline]
    fn binomial(n: f64, p: f64) -> Self {
        let (mean, mode) = (n * p, ((n + 1.0) * p) as i64 as f64);
        let cells = [Count { at_zero: 0.0, mean }, Count { at_zero: n, mean: n - mean }];
        Self { pairs: [cells], odds: p / (1.0 - p), mode, most: n, variance: mean * (1.0 - p) }
    }
}

impl Margins<2> {
    #[inline]
    fn hypergeometric(total: f64, few: f64, many: f64) -> Self {
        let (mean, neither) = (few * many / total, total - few - many);
        let pairs = [
            [Count { at_zero: 0.0, mean }, Count { at_zero: few, mean: few - mean }],
            [Count { at_zero: neither, mean: neither + mean }, Count { at_zero: many, mean: many - mean }],
        ];
        let mode = ((few + 1.0) * (many + 1.0) / (total + 2.0)) as i64 as f64;
        Self { pairs, odds: 1.0, mode, most: few, variance: mean * (neither + mean) / (total - 1.0) }
    }
}

impl<const PAIRS: usize> Margins<PAIRS> {
    /// Stadlober's ratio of uniforms.
    #[inline]
    fn draw(&self, stream: &mut Stream) -> u64 {
        // sqrt(8 / e) and 3 - sqrt(12 / e).
        let span = 1.715_527_769_921_413_5 * (self.variance + 0.5).sqrt() + 0.898_916_162_058_898_8;
        let centre = self.pairs[0][0].mean + 0.5;
        loop {
            let u = open_uniform(stream);
            let x = centre + span * (open_uniform(stream) - 0.5) / u;
            if (0.0..self.most + 1.0).contains(&x) && self.accepts(x as i64 as f64, u) {
                return x as i64 as u64;
            }
        }
    }

    /// Whether u² is at most P(k) / P(mode).
    #[inline]
    fn accepts(&self, k: f64, u: f64) -> bool {
        if let Some((normal, error)) = self.near_normal(k) {
            // 2 ln u lies between these.
            let (low, high) = (u - 1.0 / u, 4.0 * (u - 1.0) / (u + 1.0));
            if high <= normal - error || low > normal + error {
                return high <= normal - error;
            }
            let log = 2.0 * libm::log(u);
            if (log - normal).abs() > error {
                return log < normal;
            }
        }
        if (k - self.mode).abs() > 64.0 {
            return 2.0 * libm::log(u) <= self.ln_weight(k) - self.ln_weight(self.mode);
        }
        let steps = k.min(self.mode) as i64..k.max(self.mode) as i64;
        let rise: f64 = steps.map(|k| self.rise(k as f64)).product();
        if k > self.mode { u * u <= rise } else { u * u * rise <= 1.0 }
    }

    /// A normal's ln(P(k) / P(mode)), and how far the true one may be from it.
    /// This nearly always settles a draw.
    #[inline]
    fn near_normal(&self, k: f64) -> Option<(f64, f64)> {
        let (distance, precision) = ((k - self.pairs[0][0].mean).abs(), 1.0 / self.variance);
        let normal = -0.5 * distance * distance * precision;
        let error = precision * (distance * (0.8 - 0.6 * normal) + 2.0 - normal);
        (distance * precision < 0.4 && precision < 0.1).then_some((normal, error))
    }

    /// P(k + 1) / P(k).
    fn rise(&self, k: f64) -> f64 {
        let falling: f64 = self.pairs.iter().map(|[_, cell]| cell.at_zero - k).product();
        let rising: f64 = self.pairs.iter().map(|[cell, _]| cell.at_zero + k + 1.0).product();
        self.odds * falling / rising
    }

    /// ln P(k), but for a constant.
    fn ln_weight(&self, k: f64) -> f64 {
        let excess = k - self.pairs[0][0].mean;
        let pair = |[up, down]: &[Count; 2]| {
            ln_poisson(up.at_zero + k, up.mean, excess) + ln_poisson(down.at_zero - k, down.mean, -excess)
        };
        self.pairs.iter().map(pair).sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn assert_near_normal<const PAIRS: usize>(table: Margins<PAIRS>) {
        for step in -200..=200 {
            let k = (table.mode
                + f64::from(step) * (table.variance * 0.002).min(table.variance.sqrt() / 20.0))
            .round();
            if let Some((normal, error)) = table.near_normal(k) {
                let exact = table.ln_weight(k) - table.ln_weight(table.mode);
                assert!(
                    (exact - normal).abs() <= error,
                    "{k} of {}: {exact}, {normal} ± {error}",
                    table.most
                );
            }
        }
    }

    #[test]
    fn the_normal_shortcut_is_within_its_error() {
        let shares = [0.5, 0.47, 0.3, 0.11, 0.013, 1e-4, 1e-9];
        for (size, share) in
            itertools::iproduct!((0..230).map(|step| (41.0 * 1.11f64.powi(step)).floor()), shares)
        {
            assert_near_normal(Margins::binomial(size, share));
            for other in shares.into_iter().filter(|&other| other >= share) {
                assert_near_normal(Margins::hypergeometric(
                    size,
                    (size * share).floor(),
                    (size * other).floor(),
                ));
            }
        }
    }
}
