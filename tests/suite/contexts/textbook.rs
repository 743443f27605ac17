//! Contexts against a plain implementation, whose linear model is solved afresh in each round.

use crate::common::{Sandbox, column};
use crate::statistics::assert_same_distribution;
use itertools::{Itertools, iproduct, izip};
use rand::{RngExt, SeedableRng};
use rand_distr::{Beta, Geometric, StandardNormal};
use rayon::prelude::*;
use regret::{Spec, Stream};

const HORIZON: usize = 48;
const TRIALS: u64 = 3000;
const SEGMENTS: [(f64, [f64; 3]); 3] =
    [(0.55, [0.7, 0.4, 0.2]), (0.35, [0.1, 0.8, 0.5]), (0.1, [0.3, 0.3, 0.9])];
/// A number, whether a text is `b`, and a class.
const ROWS: [(f64, bool, usize); 6] =
    [(1.0, false, 0), (2.0, false, 0), (4.0, true, 1), (3.0, false, 1), (9.0, true, 2), (5.0, true, 0)];

#[derive(Clone, Copy, Debug, PartialEq)]
enum World {
    Segments,
    Linear { is_fresh: bool, is_logistic: bool },
    Classes,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Rule {
    Thompson,
    Ucb1,
    /// With its exploring rounds.
    Commit(usize),
    LinThompson,
    LinUcb,
    LinGreedy,
}

#[derive(Clone, Copy, Debug)]
struct Timing {
    batch: usize,
    delay: usize,
    is_random: bool,
}

const AT_ONCE: Timing = Timing { batch: 1, delay: 0, is_random: false };
const TIMINGS: [Timing; 3] =
    [AT_ONCE, Timing { batch: 7, delay: 3, ..AT_ONCE }, Timing { batch: 5, delay: 6, is_random: true }];

#[derive(Clone)]
struct Pull {
    due: usize,
    copy: usize,
    arm: usize,
    reward: f64,
    features: Vec<f64>,
}

fn normal(rng: &mut Stream) -> f64 {
    rng.sample(StandardNormal)
}

fn dot(these: &[f64], those: &[f64]) -> f64 {
    izip!(these, those).map(|(this, that)| this * that).sum()
}

fn argmax(scores: &[f64], rng: &mut Stream) -> usize {
    let top = scores.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    let tied = scores.iter().positions(|&score| score >= top - 1e-12).collect_vec();
    tied[rng.random_range(0..tied.len())]
}

/// Gives L⁻¹ x as a function, where L Lᵀ is the posterior's precision, and L⁻¹ of the rewards' moment.
fn solve(
    pulls: &[&Pull],
    dimension: usize,
    sd: f64,
    prior_sd: f64,
) -> (impl Fn(&[f64]) -> Vec<f64> + use<>, Vec<f64>) {
    let mut lower = vec![vec![0.0; dimension]; dimension];
    for (i, j) in iproduct!(0..dimension, 0..dimension).filter(|(i, j)| j <= i) {
        let data: f64 = pulls.iter().map(|pull| pull.features[i] * pull.features[j]).sum();
        let left =
            data / (sd * sd) + f64::from(i == j) / (prior_sd * prior_sd) - dot(&lower[i][..j], &lower[j]);
        lower[i][j] = if i == j { left.sqrt() } else { left / lower[j][j] };
    }
    let whiten = move |x: &[f64]| {
        (0..dimension).fold(Vec::new(), |mut so_far, i| {
            so_far.push((x[i] - dot(&so_far, &lower[i])) / lower[i][i]);
            so_far
        })
    };
    let moment = |i: usize| pulls.iter().map(|pull| pull.features[i] * pull.reward / (sd * sd)).sum();
    let whitened = whiten(&(0..dimension).map(moment).collect_vec());
    (whiten, whitened)
}

fn choose(
    world: World,
    rule: Rule,
    pulled: &[&Pull],
    round: usize,
    features: &[Vec<f64>],
    rng: &mut Stream,
) -> usize {
    let learnt = pulled.iter().copied().filter(|pull| pull.due < round).collect_vec();
    let tally = |pulls: &[&Pull], arm| {
        pulls
            .iter()
            .filter(|pull| pull.arm == arm)
            .fold((0.0, 0.0), |(n, sum), pull| (n + 1.0, sum + pull.reward))
    };
    let tallies = [0, 1, 2].map(|arm| tally(&learnt, arm));
    let scores = match rule {
        Rule::Thompson => tallies.map(|(n, sum)| rng.sample(Beta::new(1.0 + sum, 1.0 + n - sum).unwrap())),
        Rule::Ucb1 if tallies.iter().any(|tally| tally.0 == 0.0) => {
            [0, 1, 2].map(|arm| if tallies[arm].0 == 0.0 { -tally(pulled, arm).0 } else { f64::NEG_INFINITY })
        }
        Rule::Ucb1 => tallies.map(|(n, sum)| sum / n + (0.5 * (learnt.len() as f64).ln() / n).sqrt()),
        Rule::Commit(rounds) if learnt.len() < rounds => return pulled.len() % 3,
        Rule::Commit(rounds) => match pulled.last().filter(|last| {
            pulled.iter().filter(|pull| pull.due < round - 1).count() >= rounds && last.copy == 0
        }) {
            Some(last) => return last.arm,
            None => [0, 1, 2].map(|arm| tally(&pulled[..rounds], arm)).map(|(n, sum)| sum / n),
        },
        Rule::LinGreedy if rng.random_bool(0.2) => [0.0; 3],
        Rule::LinThompson | Rule::LinUcb | Rule::LinGreedy => {
            let (dimension, is_shared) = (features[0].len(), matches!(world, World::Linear { .. }));
            let mut draw = Vec::new();
            [0, 1, 2].map(|arm| {
                let own = learnt.iter().copied().filter(|pull| is_shared || pull.arm == arm).collect_vec();
                let (whiten, moment) = solve(&own, dimension, 0.7, 1.5);
                if arm == 0 || !is_shared {
                    draw = (0..dimension).map(|_| normal(rng)).collect();
                }
                let x = whiten(&features[arm]);
                dot(&x, &moment)
                    + match rule {
                        Rule::LinThompson => dot(&x, &draw),
                        Rule::LinUcb => 0.8 * dot(&x, &x).sqrt(),
                        _ => 0.0,
                    }
            })
        }
    };
    argmax(&scores, rng)
}

/// Gives the regret, the reward and the optimal pulls.
fn play(world: World, rule: Rule, per_segment: bool, timing: Timing, rng: &mut Stream) -> [f64; 3] {
    let drawn = |rng: &mut Stream| {
        Vec::from_iter((0..3).map(|_| vec![rng.random_range(-1.0..2.0), rng.random_range(-1.0..2.0)]))
    };
    let (theta, fixed) = ([0.5 + normal(rng), 0.5 + normal(rng)], drawn(rng));
    let (mut pulls, mut totals) = (Vec::<Pull>::new(), [0.0; 3]);
    for round in 1..=HORIZON {
        let (copy, features, means) = match world {
            World::Segments => {
                let share: f64 = rng.random();
                let segment = usize::from(share > SEGMENTS[0].0) + usize::from(share > 1.0 - SEGMENTS[2].0);
                let one_hot = Vec::from_iter((0..3).map(|place| f64::from(place == segment)));
                (segment * usize::from(per_segment), vec![one_hot; 3], SEGMENTS[segment].1)
            }
            World::Linear { is_fresh, is_logistic } => {
                let features = if is_fresh { drawn(rng) } else { fixed.clone() };
                let means = [0, 1, 2].map(|arm| dot(&features[arm], &theta));
                (0, features, means.map(|mean| if is_logistic { 1.0 / (1.0 + (-mean).exp()) } else { mean }))
            }
            World::Classes => {
                let (number, is_b, class) = ROWS[rng.random_range(0..ROWS.len())];
                let row =
                    vec![(number - 4.0) / (40.0f64 / 6.0).sqrt(), f64::from(!is_b), f64::from(is_b), 1.0];
                (0, vec![row; 3], [0, 1, 2].map(|arm| f64::from(arm == class)))
            }
        };
        let arm = choose(
            world,
            rule,
            &pulls.iter().filter(|pull| pull.copy == copy).collect_vec(),
            round,
            &features,
            rng,
        );
        let reward = match world {
            World::Linear { is_logistic: false, .. } => means[arm] + 0.6 * normal(rng),
            _ => f64::from(rng.random_bool(means[arm])),
        };
        let random = rng.sample(Geometric::new(1.0 / (1.0 + timing.delay as f64)).unwrap()) as usize;
        let due =
            (round + if timing.is_random { random } else { timing.delay }).next_multiple_of(timing.batch);
        pulls.push(Pull { due, copy, arm, reward, features: features[arm].clone() });
        let best = means.into_iter().fold(f64::MIN, f64::max);
        totals =
            [totals[0] + best - means[arm], totals[1] + reward, totals[2] + f64::from(best == means[arm])];
    }
    totals
}

fn compare(world: World, rule: Rule, per_segment: bool, timing: Timing) {
    let environment = match world {
        World::Segments => {
            format!(
                "segments = [{}]",
                SEGMENTS
                    .iter()
                    .map(|(share, arms)| format!("{{ share = {share}, arms = {arms:?} }}"))
                    .join(", ")
            )
        }
        World::Linear { is_fresh, is_logistic } => format!(
            "features = {{ count = 3, dimension = 2, uniform = [-1, 2], fresh = {is_fresh} }}, theta.normal = [0.5, 1], {}",
            if is_logistic { "link = 'logistic'" } else { "sd = 0.6" }
        ),
        World::Classes => "kind = 'classes', path = 'rows.csv', label = 'class'".into(),
    };
    let strategy = match rule {
        Rule::Thompson => "kind = 'thompson'".into(),
        Rule::Ucb1 => "kind = 'ucb1', c = 0.5".into(),
        Rule::Commit(rounds) => format!("kind = 'explore-then-commit', explore_rounds = {rounds}"),
        Rule::LinThompson => "kind = 'lin-thompson', sd = 0.7, prior_sd = 1.5".into(),
        Rule::LinUcb => "kind = 'lin-ucb', width = 0.8, sd = 0.7, prior_sd = 1.5".into(),
        Rule::LinGreedy => "kind = 'lin-greedy', epsilon = 0.2, sd = 0.7, prior_sd = 1.5".into(),
    };
    let delay =
        if timing.is_random { format!("{{ mean = {} }}", timing.delay) } else { timing.delay.to_string() };
    let trial = |seed| play(world, rule, per_segment, timing, &mut Stream::seed_from_u64(seed));
    let theirs: Vec<[f64; 3]> = (0..TRIALS).into_par_iter().map(trial).collect();
    let (sandbox, rows) = (
        Sandbox::new(),
        ROWS.iter().map(|(x, is_b, class)| format!("{x},{},{class}\n", if *is_b { "b" } else { "a" })),
    );
    sandbox.write("rows.csv", format!("x,text,class\n{}", String::from_iter(rows)));
    let has_whole_batches = world == World::Segments && timing.batch > 1 && !strategy.contains("lin-");
    for leap in ["false", "'always'"].into_iter().take(1 + usize::from(has_whole_batches)) {
        let spec = format!(
            "trials = {TRIALS}\nhorizon = {HORIZON}\nrecord = 2\nleap = {leap}
            environment = {{ {environment}, batch = {}, delay = {delay} }}
            strategy = {{ {strategy}, per_segment = {per_segment} }}",
            timing.batch
        );
        sandbox.write("study.toml", &spec);
        let results = Spec::read(sandbox.path("study.toml")).and_then(|spec| spec.run()).unwrap();
        assert_eq!(column(&results.summary, "leap_share")[0], f64::from(leap != "false"), "{spec}");
        for (place, name) in ["regret", "reward", "optimal_pulls"].into_iter().enumerate() {
            let theirs = theirs.iter().map(|totals| totals[place]).collect_vec();
            assert_same_distribution(
                &column(&results.trials, name),
                &theirs,
                &format!("{name} of\n{spec}\n"),
            );
        }
    }
}

#[test]
fn segments_with_one_strategy_or_a_copy_for_each() {
    for (rule, per_segment, timing) in iproduct!([Rule::Thompson, Rule::Ucb1], [false, true], TIMINGS) {
        compare(World::Segments, rule, per_segment, timing);
    }
    compare(World::Segments, Rule::Commit(10), false, TIMINGS[1]);
}

#[test]
fn linear_strategies() {
    let linear = |is_fresh, is_logistic| World::Linear { is_fresh, is_logistic };
    let worlds =
        [linear(false, false), linear(true, false), linear(true, true), World::Segments, World::Classes];
    let cases = iproduct!(worlds, [Rule::LinThompson, Rule::LinUcb, Rule::LinGreedy]).enumerate();
    for (place, (world, rule)) in cases {
        compare(world, rule, false, TIMINGS[(place + place / 3) % 3]);
    }
    compare(linear(false, true), Rule::LinUcb, false, AT_ONCE);
}

#[test]
fn strategies_that_ignore_the_features() {
    compare(World::Classes, Rule::Thompson, false, AT_ONCE);
    for is_fresh in [false, true] {
        compare(World::Linear { is_fresh, is_logistic: true }, Rule::Ucb1, false, TIMINGS[1]);
    }
}
