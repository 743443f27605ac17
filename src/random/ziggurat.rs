//! Normal, exponential and gamma draws for one stream, with the same last digit on every platform.
//!
//! `rand_distr` has these samplers, but calls the platform's own `ln` and `exp` in them. The methods are from
//! Marsaglia and Tsang (2000), The ziggurat method for generating random variables, and A simple method for
//! generating gamma variables.

use super::{Stream, open_uniform};
use libm::{exp, log};
use rand::{Rng, RngExt};
use std::sync::LazyLock;

const LAYERS: usize = 256;

/// Rectangles of equal area that cover a falling density. The lowest also stands for the tail.
struct Ziggurat {
    density: fn(f64) -> f64,
    /// Each layer's width, from the lowest up, and then 0.
    widths: [f64; LAYERS + 1],
    /// The density at each of those.
    heights: [f64; LAYERS + 1],
}

static HALF_NORMAL: LazyLock<Ziggurat> = LazyLock::new(|| {
    Ziggurat::new(
        3.654_152_885_361_009,
        0.004_928_673_233_99,
        |x| exp(-x * x / 2.0),
        |y| (-2.0 * log(y)).sqrt(),
    )
});

static EXPONENTIAL: LazyLock<Ziggurat> = LazyLock::new(|| {
    Ziggurat::new(7.697_117_470_131_05, 0.003_949_659_822_581_557, |x| exp(-x), |y| -log(y))
});

impl Ziggurat {
    fn new(tail_start: f64, area: f64, density: fn(f64) -> f64, inverse: fn(f64) -> f64) -> Self {
        let mut widths = [0.0; LAYERS + 1];
        (widths[0], widths[1]) = (area / density(tail_start), tail_start);
        for layer in 2..LAYERS {
            widths[layer] = inverse(area / widths[layer - 1] + density(widths[layer - 1]));
        }
        Self { density, widths, heights: widths.map(density) }
    }

    /// `across` turns a uniform in [0, 1) into a signed share of a layer's width. `tail` draws past a given point.
    #[inline]
    fn draw(
        &self,
        stream: &mut Stream,
        across: impl Fn(f64) -> f64,
        tail: impl Fn(&mut Stream, f64) -> f64,
    ) -> f64 {
        loop {
            let bits = stream.next_u64();
            let layer = bits as usize % LAYERS;
            let x = across((bits >> 12) as i64 as f64 * f64::EPSILON) * self.widths[layer];
            if x.abs() < self.widths[layer + 1] {
                return x;
            }
            if layer == 0 {
                return tail(stream, self.widths[1]).copysign(x);
            }
            let (bottom, top) = (self.heights[layer], self.heights[layer + 1]);
            if top + (bottom - top) * stream.random::<f64>() < (self.density)(x) {
                return x;
            }
        }
    }
}

/// A standard normal.
#[inline]
pub fn normal(stream: &mut Stream) -> f64 {
    let tail = |stream: &mut Stream, start: f64| loop {
        let excess = -log(open_uniform(stream)) / start;
        if -2.0 * log(open_uniform(stream)) >= excess * excess {
            return start + excess;
        }
    };
    HALF_NORMAL.draw(stream, |uniform| 2.0 * uniform - 1.0, tail)
}

/// A standard exponential. It is quicker than [`super::exponential`], which takes a logarithm for every draw.
#[inline]
pub fn quick_exponential(stream: &mut Stream) -> f64 {
    let tail = |stream: &mut Stream, start: f64| start - log(stream.random::<f64>().max(f64::MIN_POSITIVE));
    EXPONENTIAL.draw(stream, |uniform| uniform + f64::EPSILON / 2.0, tail)
}

/// A gamma of scale 1, for a shape of at least 1.
pub fn gamma(stream: &mut Stream, shape: f64) -> f64 {
    if shape == 1.0 {
        return quick_exponential(stream);
    }
    let centre = shape - 1.0 / 3.0;
    let step = 1.0 / (9.0 * centre).sqrt();
    loop {
        let z = normal(stream);
        let root = 1.0 + step * z;
        if root > 0.0 {
            let (ratio, uniform, square) = (root * root * root, open_uniform(stream), z * z);
            // The first bound is cheap, and settles most draws.
            if uniform < 1.0 - 0.0331 * square * square
                || log(uniform) < 0.5 * square + centre * (1.0 - ratio + log(ratio))
            {
                return ratio * centre;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::StreamKey;
    use rand_distr::{Distribution, Exp1, Gamma, StandardNormal};

    /// A million draws reach the tails some hundreds of times.
    fn assert_same_draws(ours: impl Fn(&mut Stream) -> f64, theirs: impl Distribution<f64>) {
        let [mut our_stream, mut their_stream] =
            [StreamKey::of_trial(0, 0).stream(), StreamKey::of_trial(0, 0).stream()];
        for _ in 0..1_000_000 {
            let (ours, theirs) = (ours(&mut our_stream), theirs.sample(&mut their_stream));
            assert!((ours - theirs).abs() <= 1e-11 * theirs.abs().max(1.0), "{ours} for {theirs}");
        }
    }

    #[test]
    fn each_sampler_gives_the_draws_of_rand_distr_but_for_rounding() {
        assert_same_draws(normal, StandardNormal);
        assert_same_draws(quick_exponential, Exp1);
        for shape in [1.0, 1.001, 2.5, 60.0, 1e9] {
            assert_same_draws(|stream| gamma(stream, shape), Gamma::new(shape, 1.0).unwrap());
        }
    }
}
