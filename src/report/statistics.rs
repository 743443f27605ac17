//! Intervals for a mean, for the difference of two, and for a rate.

use crate::probability::LogitBeta;

/// The chance that an interval, or any of a set of comparisons, misses the truth.
pub const RISK: f64 = 0.05;

/// A value, and half the width of its interval where there are enough trials for one.
#[derive(Debug, Clone, Copy)]
pub struct Estimate {
    pub value: f64,
    pub margin: Option<f64>,
}

impl Estimate {
    pub fn interval(self) -> Option<[f64; 2]> {
        self.margin.map(|margin| [self.value - margin, self.value + margin])
    }

    pub fn excludes_zero(self) -> bool {
        self.margin.is_some_and(|margin| self.value.abs() > margin)
    }
}

/// The mean of some trials, and its standard error.
#[derive(Debug, Clone, Copy)]
pub struct MeanWithError {
    pub trials: u64,
    pub mean: f64,
    pub error: f64,
}

impl MeanWithError {
    pub fn of(values: impl ExactSizeIterator<Item = f64> + Clone) -> Self {
        let count = values.len() as f64;
        let mean = values.clone().sum::<f64>() / count;
        let squares: f64 = values.map(|value| (value - mean) * (value - mean)).sum();
        Self { trials: count as u64, mean, error: (squares / (count - 1.0) / count).sqrt() }
    }

    /// The mean with its 95% interval.
    pub fn estimate(self) -> Estimate {
        Estimate { value: self.mean, margin: self.errors_in_margin().map(|errors| errors * self.error) }
    }

    /// How many standard errors a 95% interval reaches to each side.
    pub fn errors_in_margin(self) -> Option<f64> {
        (self.trials > 1).then(|| critical_t(self.freedom(), RISK))
    }

    /// The same for an interval that misses with this `risk`, if there are enough trials for one.
    pub fn errors_at(self, risk: f64) -> Option<f64> {
        enough(self.trials, risk).then(|| critical_t(self.freedom(), risk))
    }

    fn freedom(self) -> f64 {
        self.trials as f64 - 1.0
    }
}

/// The share of some trials in which something happened.
#[derive(Debug, Clone, Copy)]
pub struct Rate {
    pub share: f64,
    pub trials: u64,
}

impl Rate {
    /// Wilson's 95% interval, which has a width even where all the trials agree.
    pub fn interval(self) -> [f64; 2] {
        const Z: f64 = 1.959_963_984_540_054;
        let pull = Z * Z / self.trials as f64;
        // In this form the end is exactly 0 at a share of 0.
        let low = |share: f64| {
            share * share / (share + pull / 2.0 + (pull * (share * (1.0 - share) + pull / 4.0)).sqrt())
        };
        [low(self.share), 1.0 - low(1.0 - self.share)]
    }
}

/// `ours` minus `theirs`, or 0 where only rounding in their sums can have parted them.
pub fn difference(ours: f64, theirs: f64) -> f64 {
    if (ours - theirs).abs() > 1e-10 * ours.abs() { ours - theirs } else { 0.0 }
}

/// The median of so many `trials`, where those that are not among the `sorted` values lie beyond them all.
pub fn censored_median(sorted: &[f64], trials: u64) -> Option<f64> {
    let trials = trials as usize;
    Some(sorted.get((trials - 1) / 2)?.midpoint(*sorted.get(trials / 2)?))
}

/// The mean of `ours` minus `theirs`, over the trials that both have.
pub fn paired(ours: &[f64], theirs: &[f64], risk: f64) -> Estimate {
    let sample = MeanWithError::of(ours.iter().zip(theirs).map(|(&our, &their)| difference(our, their)));
    let margin = enough(sample.trials, risk).then(|| critical_t(sample.freedom(), risk) * sample.error);
    Estimate { value: sample.mean, margin }
}

/// Welch's interval for the difference of two independent means.
pub fn unpaired(ours: MeanWithError, theirs: MeanWithError, risk: f64) -> Estimate {
    let error = libm::hypot(ours.error, theirs.error);
    let weight = |sample: MeanWithError| (sample.error / error).powi(4) / sample.freedom();
    let margin = enough(ours.trials.min(theirs.trials), risk).then(|| {
        if error > 0.0 { critical_t(1.0 / (weight(ours) + weight(theirs)), risk) * error } else { 0.0 }
    });
    Estimate { value: difference(ours.mean, theirs.mean), margin }
}

/// Regret often takes only a few values, so a handful of trials can agree by luck and give an interval of
/// no width. There must be enough of them that equal strategies seldom fall the same way in every one.
fn enough(trials: u64, risk: f64) -> bool {
    libm::exp2(1.0 - trials as f64) <= risk
}

/// The value that |t| exceeds with chance `risk`. The odds of a Beta(1/2, freedom/2) are t² / freedom.
fn critical_t(freedom: f64, risk: f64) -> f64 {
    let (log_odds, _) = LogitBeta::new(0.5, freedom / 2.0).upper_quantile(-libm::log(risk));
    (freedom * libm::exp(log_odds)).sqrt()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::{StreamKey, exponential};
    use statrs::distribution::{ContinuousCDF, StudentsT};

    #[test]
    fn critical_values_leave_the_stated_tail() {
        for freedom in [1.0, 2.0, 5.5, 30.0, 9999.0] {
            for risk in [0.05, 1e-3, 1e-9] {
                let tail = 2.0 * StudentsT::new(0.0, 1.0, freedom).unwrap().sf(critical_t(freedom, risk));
                assert!((tail / risk - 1.0).abs() < 1e-6, "{freedom} {risk}: {tail}");
            }
        }
        assert!((critical_t(1e9, 0.05) - 1.959_964).abs() < 1e-6);
    }

    #[test]
    fn equal_distributions_seldom_differ_however_lumpy_or_skewed() {
        const REPEATS: usize = 4000;
        let allowed = RISK + 3.0 * (RISK * (1.0 - RISK) / REPEATS as f64).sqrt();
        let distributions: [fn(f64) -> f64; 3] =
            [|e| f64::from(e > 0.7), |e| e, |e| if e > 4.0 { 1e3 } else { e }];
        let mut stream = StreamKey::of_trial(0, 0).stream();
        for (draw, trials) in itertools::iproduct!(distributions, [2, 3, 10, 200]) {
            let mut claims = [0.0; 2];
            for _ in 0..REPEATS {
                let [a, b] =
                    [(); 2].map(|()| Vec::from_iter((0..trials).map(|_| draw(exponential(&mut stream)))));
                let [ours, theirs] = [&a, &b].map(|values| MeanWithError::of(values.iter().copied()));
                claims[0] += f64::from(paired(&a, &b, RISK).excludes_zero()) / REPEATS as f64;
                claims[1] += f64::from(unpaired(ours, theirs, RISK).excludes_zero()) / REPEATS as f64;
            }
            assert!(claims.iter().all(|&rate| rate <= allowed), "{trials} trials: {claims:?}");
        }
    }
}
