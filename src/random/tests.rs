//! Each sampler against an exact distribution function.

use super::counts::hypergeometric;
use super::*;
use crate::probability::logistic;
use crate::simd::InstructionSet;
use itertools::{Itertools, iproduct, izip};
use statrs::distribution::{Binomial, ContinuousCDF, DiscreteCDF, Normal};
use statrs::function::beta::beta_reg;
use statrs::function::gamma::{gamma_lr, ln_gamma};

/// Kolmogorov and Smirnov's test at 200 of the sample's quantiles, with a false alarm once in 100,000.
#[track_caller]
pub fn assert_follows(mut sample: Vec<f64>, cdf: impl Fn(f64) -> f64, what: &str) {
    sample.sort_by(f64::total_cmp);
    let count = sample.len() as f64;
    for &x in sample.iter().step_by(sample.len() / 200) {
        let share = sample.partition_point(|&other| other <= x) as f64 / count;
        assert!((share - cdf(x)).abs() < 2.47 / count.sqrt(), "{what}: {share} for {} at {x}", cdf(x));
    }
}

fn lanes(arms: usize) -> Lanes {
    Lanes::new(InstructionSet::from_env().unwrap(), arms, 5, &Vec::from_iter(0..64))
}

#[test]
fn normals_are_normal_into_the_tails() {
    let mut normals = Normals::new(&lanes(1), Purpose::Draws, 5);
    let sample =
        (0..12_500).flat_map(|_| normals.draw().iter().map(|&z| f64::from(z)).collect_vec()).collect_vec();
    let (far, expected) =
        (sample.iter().filter(|z| z.abs() > 4.0).count() as f64, 8e6 * Normal::standard().cdf(-4.0));
    assert!((far - expected).abs() < 4.5 * expected.sqrt());
    assert_follows(sample, |z| Normal::standard().cdf(z), "normals");
}

/// The distribution function of a Beta's logit, by the form that is accurate for these shapes.
fn logit_cdf(a: f64, b: f64, x: f64) -> f64 {
    if x > 0.0 { 1.0 - logit_cdf_below(b, a, -x) } else { logit_cdf_below(a, b, x) }
}

fn logit_cdf_below(a: f64, b: f64, x: f64) -> f64 {
    if a.min(b) >= 1e6 {
        Normal::new((a / b).ln(), (1.0 / a + 1.0 / b).sqrt()).unwrap().cdf(x)
    } else if x + b.max(1.0).ln() < -30.0 {
        let ln_ratio = if b >= 1e6 { a * b.ln() } else { ln_gamma(a + b) - ln_gamma(b) };
        (a * x + ln_ratio - ln_gamma(a + 1.0)).exp()
    } else if b >= 1e6 {
        gamma_lr(a, b * x.exp())
    } else {
        beta_reg(a, b, logistic(x))
    }
}

const SHAPES: [f64; 9] = [0.001, 0.1, 0.5, 1.0, 1.3, 4.0, 60.0, 3e7, 1e9];

#[test]
fn betas_follow_their_distribution_at_every_shape() {
    for (a, b) in iproduct!(SHAPES, SHAPES) {
        let (mut betas, mut small, proposal) =
            (Betas::new(&lanes(3)), SmallShapes::new(&lanes(3)), Proposal::new(a, b));
        betas.alpha.fill(proposal.alpha);
        betas.beta.fill(proposal.beta);
        izip!(&mut small.powers, [a, b]).for_each(|(powers, shape)| powers.fill(SmallShapes::power(shape)));
        let mut sample = Vec::new();
        for _ in 0..1500 {
            let logit = |(&ratio, &shift)| {
                (Proposal::weights(a, b)[0] / Proposal::weights(a, b)[1]).ln()
                    + 2.0 * (f64::from(ratio).ln() + f64::from(shift))
            };
            sample.extend(izip!(&*betas.draw(|_| (a, b)), small.draw()).map(logit));
        }
        assert_follows(sample, |x| logit_cdf(a, b, x), &format!("Beta({a}, {b}) across lanes"));
        let mut stream = StreamKey::of_trial(1, 1).stream();
        let sample = (0..20_000).map(|_| logit_of_beta(&mut stream, a, b)).collect();
        assert_follows(sample, |x| logit_cdf(a, b, x), &format!("Beta({a}, {b})"));
    }
}

#[test]
fn a_proposals_cost_is_never_negative_and_never_above_its_bound() {
    let shapes = || (0..100).map(|step| 1.004f64.powi(step * step / 2));
    for (a, b) in iproduct!(shapes(), shapes()) {
        let Proposal { alpha, beta } = Proposal::new(a, b);
        for z in (-136..=136).map(|step| step as f32 / 12.0) {
            let (cost, bound) =
                (Proposal::cost(a, b, alpha, beta, z), f64::from(Proposal::propose(alpha, beta, z).1));
            // The constants are `f32`, so the proposal's variance is right to a few parts in 1e7.
            let rounding = 3e-7 * f64::from(z * z + z.abs());
            assert!(
                cost >= -rounding && cost <= bound + rounding,
                "Beta({a}, {b}) at {z}: {cost}, bound {bound}"
            );
        }
    }
}

fn counts(mut draw: impl FnMut(&mut Stream) -> u64) -> Vec<f64> {
    let mut stream = StreamKey::of_trial(2, 0).stream();
    (0..200_000).map(|_| draw(&mut stream) as f64).collect()
}

/// A distribution function on `least..=most`, from the ratios of successive probabilities.
fn cdf_from(least: u64, most: u64, ratio: impl Fn(f64) -> f64) -> impl Fn(f64) -> f64 {
    let logs = (least..=most)
        .scan(0.0, |log, k| Some(std::mem::replace(log, *log + ratio(k as f64).ln())))
        .collect_vec();
    let top = logs.iter().copied().fold(f64::MIN, f64::max);
    let add = |sum: &mut f64, log: &f64| {
        *sum += (log - top).exp();
        Some(*sum)
    };
    let sums = logs.iter().scan(0.0, add).collect_vec();
    move |k| sums[(k as u64 - least) as usize] / sums[sums.len() - 1]
}

/// The counts within 8 sd and 30 more of a mean, but at most `most`.
fn around(mean: f64, sd: f64, most: u64) -> (u64, u64) {
    ((mean - 8.0 * sd - 30.0) as u64, ((mean + 8.0 * sd + 30.0) as u64).min(most))
}

#[test]
fn binomials_follow_their_distribution_up_to_a_trillion() {
    for (n, p) in iproduct!([1, 7, 64, 65, 300, 20_000], [0.001, 0.03, 0.4, 0.5, 0.93]) {
        let exact = Binomial::new(p, n).unwrap();
        assert_follows(
            counts(|stream| binomial(stream, n, p)),
            |k| exact.cdf(k as u64),
            &format!("{n}, {p}"),
        );
    }
    for p in [1e-13, 3e-12, 4e-11, 1e-7, 0.3] {
        let (least, most) = around(1e12 * p, (1e12 * p).sqrt(), u64::MAX);
        let exact = cdf_from(least, most, |k| (1e12 - k) / (k + 1.0) * p / (1.0 - p));
        assert_follows(counts(|stream| binomial(stream, 1_000_000_000_000, p)), exact, &format!("1e12, {p}"));
    }
}

#[test]
fn hypergeometrics_follow_their_distribution_up_to_a_trillion() {
    let cases =
        [(10.0, 3.0, 5.0), (40.0, 20.0, 20.0), (200.0, 150.0, 130.0), (1e4, 17.0, 5e3), (1e5, 900.0, 5e4)];
    for (total, marked, taken) in
        cases.into_iter().chain([(1e12, 30.0, 5e11), (1e12, 2e6, 1e6), (1e12, 1e11, 5e11)])
    {
        let mean: f64 = marked * taken / total;
        let (least, most) = around(mean, mean.sqrt(), f64::min(marked, taken) as u64);
        let ratio = |k: f64| (marked - k) * (taken - k) / ((k + 1.0) * (total - marked - taken + k + 1.0));
        let exact = cdf_from(least.max((marked + taken - total) as u64), most, ratio);
        let sample = counts(|stream| hypergeometric(stream, total as u64, marked as u64, taken as u64));
        assert_follows(sample, exact, &format!("{total}, {marked}, {taken}"));
    }
}

#[test]
fn an_urn_has_every_order_equally_often_however_it_is_read() {
    let order = |trial| {
        let mut urn = Urn::new(&[2, 0, 1, 2], StreamKey::of_trial(3, trial));
        let order = [1, 2, 3, 4, 5].map(|position| urn.advance(position));
        assert_eq!(
            Urn::new(&[2, 0, 1, 2], StreamKey::of_trial(3, trial)).advance(trial % 5 + 1),
            order[trial as usize % 5]
        );
        order
    };
    let counts = (0..60_000).map(order).counts();
    assert!(counts.len() == 30 && counts.values().all(|count| count.abs_diff(2000) < 200), "{counts:?}");
}

#[test]
fn gammas_follow_their_distribution_at_every_shape() {
    for shape in [0.01, 0.5, 1.0, 1.5, 4.0, 60.0, 3e4, 1e12] {
        let mut gammas = Gammas::new(&lanes(3), true);
        gammas.shapes.fill(shape);
        gammas.steps.fill(Gammas::step(shape));
        let sample = (0..5000).flat_map(|_| gammas.draw().to_vec()).collect_vec();
        let large = Normal::new(shape, shape.sqrt()).unwrap();
        let cdf = |x: f64| if shape > 1e6 { large.cdf(x) } else { gamma_lr(shape, x.max(f64::MIN_POSITIVE)) };
        assert_follows(sample, cdf, &format!("Gamma({shape})"));
    }
}

#[test]
fn poisson_counts_follow_their_distribution_at_every_mean() {
    let stream = &mut StreamKey::of_trial(3, 0).stream();
    for mean in [1e-4, 0.7, 9.99, 10.0, 14.5, 300.3, 1e5, 1e15] {
        let sample = (0..500_000).map(|_| poisson(stream, mean)).collect_vec();
        let large = Normal::new(mean, mean.sqrt()).unwrap();
        let cdf = |count: f64| if mean > 1e6 { large.cdf(count) } else { 1.0 - gamma_lr(count + 1.0, mean) };
        assert_follows(sample, cdf, &format!("Poisson({mean})"));
    }
}
