//! The number, mean and spread of some rewards.

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Moments {
    pub n: f64,
    pub mean: f64,
    /// The sum of the squared distances from the mean.
    pub squares: f64,
    /// How many of the rewards are not 0.
    pub nonzero: f64,
}

impl Moments {
    /// Of `n` rewards that all have this value.
    #[inline]
    pub fn repeated(n: f64, value: f64, is_zero: bool) -> Self {
        Self { n, mean: value, squares: 0.0, nonzero: if is_zero { 0.0 } else { n } }
    }

    /// Chan's update, which keeps its precision however far the mean is from 0.
    #[inline]
    pub fn merge(&mut self, other: Self) {
        let (n, distance) = (self.n + other.n, other.mean - self.mean);
        if other.n > 0.0 {
            let rise = distance * (other.n / n);
            self.squares += other.squares + self.n * distance * rise;
            (self.n, self.mean, self.nonzero) = (n, self.mean + rise, self.nonzero + other.nonzero);
        }
    }
}
