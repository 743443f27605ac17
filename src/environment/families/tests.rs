//! Each family's rewards against their exact distribution function, whether stepped or read from a total.

use super::*;
use crate::environment::sampler::Pulls;
use crate::environment::{Arms, Environment, Mean, Source, TotalSampler};
use crate::random::{StreamKey, assert_follows};
use crate::simd::InstructionSet;
use statrs::distribution::{ContinuousCDF, LogNormal, Normal};
use statrs::function::gamma::gamma_lr;

fn check(name: &str, mean: f64, shape: Shape, cdf: impl Fn(f64) -> f64) {
    let (family, what) = (Family::named(name).unwrap(), format!("{name} {mean} {shape:?}"));
    let lanes = Lanes::new(InstructionSet::from_env().unwrap(), 1, 5, &Vec::from_iter(0..64));
    let (mut sampler, mut stepped) = ((family.sampler)(&lanes), vec![0.0; 64 * 4000]);
    let pulls = Pulls { round: 1, arms: &[0; 64], means: &[mean; 64], shapes: &[shape] };
    stepped.chunks_exact_mut(64).for_each(|rewards| sampler.draw(&pulls, rewards));
    assert_follows(stepped, &cdf, &what);

    let arms = vec![Arms { count: 1, mean: Mean::Fixed(mean), sd: 0.0, value: None, joins: 0, leaves: None }];
    let environment = Environment::new(Source::Arms { family, arms, changes: Vec::new(), drift: 0.0 }, 1);
    let totals = TotalSampler::new(&environment, InstructionSet::from_env().unwrap()).unwrap();
    let read = |trial| {
        let key = StreamKey::of_trial(1, trial);
        let total = totals.draw(&mut key.child(9).stream(), totals.amounts(|| key).as_mut(), 11, mean, shape);
        let mut reader = totals.reader(11, total, shape, key);
        let [(third, _), (last, sum)] = [3, 11].map(|position| reader.advance(position));
        assert!((sum - total.sum).abs() <= 1e-12 * (total.sum.abs() + shape.sd), "{what}");
        [third, last]
    };
    assert_follows((0..25_000).flat_map(read).collect(), &cdf, &what);
}

#[test]
fn gaussian_rewards() {
    for (mean, sd) in [(0.0, 1.0), (-1e9, 3.0), (1e-9, 1e-12)] {
        check("gaussian", mean, Shape { sd, value: 1.0 }, |x| Normal::new(mean, sd).unwrap().cdf(x));
    }
}

#[test]
fn poisson_rewards() {
    for mean in [1e-3, 0.8, 12.0, 40.0, 40.5, 5e4] {
        check("poisson", mean, Shape::PLAIN, |count| 1.0 - gamma_lr(count + 1.0, mean));
    }
    check("poisson", 1e13, Shape::PLAIN, |count| Normal::new(1e13, 1e13f64.sqrt()).unwrap().cdf(count));
}

#[test]
fn exponential_rewards() {
    for mean in [1e-12, 1.0, 1e15] {
        check("exponential", mean, Shape::PLAIN, |x| -(-x / mean).exp_m1());
    }
}

#[test]
fn revenue() {
    for (rate, value, sd) in [(0.03, 40.0, 60.0), (1.0, 1e-6, 1e-9), (0.6, 1e9, 1e12)] {
        let log_variance = (1.0 + f64::powi(sd / value, 2)).ln();
        let amount = LogNormal::new(f64::ln(value) - log_variance / 2.0, log_variance.sqrt()).unwrap();
        check("revenue", rate * value, Shape { sd, value }, |x| 1.0 - rate + rate * amount.cdf(x));
    }
    check("revenue", 9.0, Shape { sd: 0.0, value: 30.0 }, |x| if x == 30.0 { 1.0 } else { 0.7 });
}
