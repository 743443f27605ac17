//! The two-sided cumulative sum of Liu, Lee and Shroff (2018).

use super::Detector;
use crate::simd::math::max;

pub struct Cusum {
    /// The first rewards, whose mean the later ones are held against.
    pub samples: f64,
    pub drift: f64,
    pub threshold: f64,
}

#[derive(Clone, Default)]
pub struct Sums {
    n: f64,
    first_mean: f64,
    rise: f64,
    fall: f64,
}

impl Detector for Cusum {
    type State = Sums;

    #[inline]
    fn add(&self, sums: &mut Sums, reward: f64) -> bool {
        if sums.n < self.samples {
            (sums.n, sums.first_mean) = (sums.n + 1.0, sums.first_mean + reward / self.samples);
            return false;
        }
        sums.rise = max(sums.rise + (reward - sums.first_mean - self.drift), 0.0);
        sums.fall = max(sums.fall + (sums.first_mean - reward - self.drift), 0.0);
        max(sums.rise, sums.fall) > self.threshold
    }
}
