//! Comparisons of samples. Each raises a false alarm about once in 100,000 times.

/// The standard errors by which two figures may differ.
pub const ALLOWED: f64 = 4.5;

pub struct Moments {
    pub mean: f64,
    pub mean_se: f64,
    pub sd: f64,
    pub sd_se: f64,
}

impl Moments {
    pub fn of(sample: &[f64]) -> Self {
        let count = sample.len() as f64;
        let mean = sample.iter().sum::<f64>() / count;
        let [second, fourth] =
            [2, 4].map(|power| sample.iter().map(|x| (x - mean).powi(power)).sum::<f64>() / count);
        let sd_se = ((fourth - second * second) / (4.0 * second * count)).max(0.0).sqrt();
        Self { mean, mean_se: (second / count).sqrt(), sd: second.sqrt(), sd_se }
    }
}

/// Whether a share of so many trials agrees with a probability.
pub fn is_share(share: f64, trials: f64, probability: f64) -> bool {
    (share - probability).abs() <= ALLOWED * (probability * (1.0 - probability) / trials).sqrt()
}

/// Compares the means, and the whole distributions by Kolmogorov and Smirnov's test.
#[track_caller]
pub fn assert_same_distribution(these: &[f64], those: &[f64], what: &str) {
    let [this, that] = [these, those].map(Moments::of);
    let allowed = ALLOWED * this.mean_se.hypot(that.mean_se) + 1e-9 * this.mean.abs();
    assert!(
        (this.mean - that.mean).abs() <= allowed,
        "{what}: means {} and {} ± {allowed}",
        this.mean,
        that.mean
    );
    // Rounding keeps a value that was summed in two ways from counting as two.
    let marked =
        |sample: &[f64], step: f64| sample.iter().map(|x| ((x * 1e5).round(), step)).collect::<Vec<_>>();
    let (up, down) = (1.0 / these.len() as f64, 1.0 / those.len() as f64);
    let mut steps = [marked(these, up), marked(those, -down)].concat();
    steps.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (mut lead, mut distance) = (0.0, 0f64);
    for equal in steps.chunk_by(|a, b| a.0 == b.0) {
        lead += equal.iter().map(|step| step.1).sum::<f64>();
        distance = distance.max(lead.abs());
    }
    assert!(distance < 2.47 * (up + down).sqrt(), "{what}: the distributions are {distance} apart");
}
