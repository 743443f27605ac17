//! The posteriors and divergences of the families other than Bernoulli, in the user's own numbers.

use super::{beta, normal};
use rand::RngExt;
use regret::Stream;
use statrs::distribution::{Beta, ContinuousCDF, Gamma, Normal, StudentsT};
use std::cell::RefCell;
use std::collections::BTreeMap;

/// What is known of one arm, and of all the arms present.
#[derive(Clone, Copy)]
pub struct Evidence<'a> {
    pub family: &'a str,
    pub n: f64,
    pub mean: f64,
    pub variance: f64,
    pub payments: f64,
    pub price: Option<f64>,
    pub sd: f64,
    pub pooled_amount: f64,
    pub pooled_variance: f64,
}

fn gamma(rng: &mut Stream, shape: f64) -> f64 {
    rng.sample(rand_distr::Gamma::new(shape, 1.0).unwrap())
}

/// Quantiles are slow, and the same few come up again and again.
fn remembered(key: [f64; 3], quantile: impl FnOnce() -> f64) -> f64 {
    thread_local! {
        static KNOWN: RefCell<BTreeMap<[u32; 3], f64>> = RefCell::default();
    }
    KNOWN.with_borrow_mut(|known| {
        *known.entry(key.map(|part| (part as f32).to_bits())).or_insert_with(quantile)
    })
}

pub fn beta_quantile(a: f64, b: f64, order: f64) -> f64 {
    remembered([a, b, order], || Beta::new(a, b).unwrap().inverse_cdf(order))
}

pub fn kl(family: &str, p: f64, q: f64, sd: f64) -> f64 {
    let term = |p: f64, q: f64| if p > 0.0 { p * (p / q).ln() } else { 0.0 };
    match family {
        "bernoulli" => term(p, q) + term(1.0 - p, 1.0 - q),
        "gaussian" => (p - q).powi(2) / (2.0 * sd * sd),
        "poisson" => q - p + term(p, q),
        "exponential" => p / q - 1.0 - (p / q).ln(),
        _ => panic!("{family} has no kl"),
    }
}

impl Evidence<'_> {
    /// The scale and the degrees of freedom.
    fn student(self) -> (f64, f64) {
        let freedom = 2.0 + (self.n - 1.0).max(0.0);
        let squares = if self.n > 1.0 { self.n * self.variance } else { 0.0 };
        (((2.0 * self.pooled_variance + squares) / (freedom * self.n)).sqrt(), freedom)
    }

    pub fn draw(self, rng: &mut Stream) -> f64 {
        let Self { n, mean, payments, .. } = self;
        match self.family {
            "gaussian" => mean + self.sd / n.sqrt() * normal(rng),
            "poisson" => gamma(rng, 0.5 + n * mean) / n,
            "exponential" => n * mean / gamma(rng, n),
            "student" => {
                mean + self.student().0 * rng.sample(rand_distr::StudentT::new(self.student().1).unwrap())
            }
            _ => {
                let amount = self
                    .price
                    .unwrap_or_else(|| (self.pooled_amount + n * mean) / gamma(rng, 1.0 + payments));
                amount * beta(rng, 1.0 + payments, 1.0 + n - payments)
            }
        }
    }

    pub fn quantile(self, order: f64) -> f64 {
        let Self { n, mean, payments, .. } = self;
        let of_gamma = |shape: f64, order| {
            remembered([shape, 0.0, order], || Gamma::new(shape, 1.0).unwrap().inverse_cdf(order))
        };
        match self.family {
            "gaussian" => mean + self.sd / n.sqrt() * Normal::standard().inverse_cdf(order),
            "poisson" => of_gamma(0.5 + n * mean, order) / n,
            "exponential" => n * mean / of_gamma(n, 1.0 - order),
            "student" => {
                let (scale, freedom) = self.student();
                mean + scale
                    * remembered([0.0, freedom, order], || {
                        StudentsT::new(0.0, 1.0, freedom).unwrap().inverse_cdf(order)
                    })
            }
            _ => self.price.unwrap() * beta_quantile(1.0 + payments, 1.0 + n - payments, order),
        }
    }

    /// The furthest q towards `end` with n kl(mean, q) at most `room`, by bisection.
    pub fn bound(self, room: f64, end: f64) -> f64 {
        let halve = |(near, far): (f64, f64), _| {
            let q = near.midpoint(far);
            if self.n * kl(self.family, self.mean, q, self.sd) > room { (near, q) } else { (q, far) }
        };
        (0..40).fold((self.mean, end), halve).1
    }
}
