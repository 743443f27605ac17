//! What the highest of some independent draws is like. Each result is within about 1e-9.

use super::density::{Density, Shifted};
use super::quadrature::{Nodes, Part, sweep, total};
use crate::simd::{InstructionSet, vectorized};
use itertools::Itertools;
use std::array::from_fn;

/// The chance that each density gives the highest draw.
pub fn chances_of_being_best(set: InstructionSet, densities: &[impl Density]) -> Vec<f64> {
    let mut chances = vec![0.0; densities.len()];
    sweep(set, densities, densities.len(), |_, parts| {
        each_as_highest(parts, |place, masses| chances[place] += total(&masses));
    });
    let total: f64 = chances.iter().sum();
    chances.into_iter().map(|chance| chance / total).collect()
}

/// Those chances, and a square matrix of overlaps. That of a and b is the integral of the product of their
/// densities, times the chance that every other draw is below. The diagonal is 0.
pub fn chances_and_overlaps(set: InstructionSet, densities: &[impl Density]) -> (Vec<f64>, Vec<f64>) {
    let count = densities.len();
    let (mut chances, mut overlaps, mut hazards) =
        (vec![0.0; count], vec![0.0; count * count], Vec::<(usize, Nodes)>::new());
    sweep(set, densities, count, |_, parts| {
        hazards.clear();
        hazards.extend(parts.iter().map(|part| {
            let densities = part.densities();
            (part.place, from_fn(|node| densities[node] / part.below[node]))
        }));
        each_as_highest(parts, |a, masses| {
            chances[a] += total(&masses);
            vectorized!(set, {
                for (b, hazards) in hazards.iter().take_while(|(b, _)| *b < a) {
                    overlaps[a * count + b] += total(&from_fn(
                        #[inline(always)]
                        |node| masses[node] * hazards[node],
                    ));
                }
            });
        });
    });
    for (a, b) in (0..count).tuple_combinations() {
        overlaps[a * count + b] = overlaps[b * count + a];
    }
    (chances, overlaps)
}

/// The expected highest draw, minus `level`.
pub fn expected_excess(set: InstructionSet, densities: &[impl Density], level: f64) -> f64 {
    let mut excess = 0.0;
    sweep(set, densities, densities.len(), |points, parts| {
        each_as_highest(parts, |_, masses| {
            excess += total(&from_fn(|node| masses[node] * (points[node] - level)))
        });
    });
    excess
}

/// The chance that no other draw exceeds that of the density at `place` by `margin`.
pub fn chance_unbeaten<D: Density + Copy>(
    set: InstructionSet,
    densities: &[D],
    place: usize,
    margin: f64,
) -> f64 {
    let favoured = |(other, &density)| Shifted(density, if other == place { margin } else { 0.0 });
    chances_of_being_best(set, &Vec::from_iter(densities.iter().enumerate().map(favoured)))[place]
}

/// The chance that all the draws are within `margin` of each other.
pub fn chance_within<D: Density + Copy>(set: InstructionSet, densities: &[D], margin: f64) -> f64 {
    let shifted = |by| densities.iter().map(move |&density| Shifted(density, by));
    let (count, mut chance) = (densities.len(), 0.0);
    sweep(set, &Vec::from_iter(shifted(0.0).chain(shifted(margin))), count, |_, parts| {
        let (plain, raised) = parts.split_at(parts.partition_point(|part| part.place < count));
        // A draw is within the margin below x if it is below x, and its raised copy is not.
        if raised.len() == count {
            let window = |raised: &Part| {
                let own = plain
                    .binary_search_by_key(&(raised.place - count), |part| part.place)
                    .ok()
                    .map(|at| &plain[at]);
                Part {
                    place: raised.place,
                    half: raised.half,
                    masses: from_fn(|node| own.map_or(0.0, |own| own.masses[node])),
                    below: from_fn(|node| {
                        (own.map_or(1.0, |own| own.below[node]) - raised.below[node]).max(1e-30)
                    }),
                }
            };
            each_as_highest(&Vec::from_iter(raised.iter().map(window)), |_, masses| chance += total(&masses));
        }
    });
    chance
}

/// Gives `take` each density's masses, times the chance that all the other draws are below.
fn each_as_highest(parts: &[Part], mut take: impl FnMut(usize, Nodes)) {
    let all_below: Nodes =
        parts.iter().fold(from_fn(|_| 1.0), |all, part| from_fn(|node| all[node] * part.below[node]));
    for Part { place, masses, below, .. } in parts {
        take(*place, from_fn(|node| masses[node] / below[node] * all_below[node]));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::probability::{Beta, Gaussian, LogitBeta};
    use itertools::Itertools;
    use statrs::distribution::{Continuous, ContinuousCDF, Normal};

    fn set() -> InstructionSet {
        InstructionSet::from_env().unwrap()
    }

    fn assert_close(ours: &[f64], exact: &[f64], what: &str) {
        assert!(
            ours.iter().zip_eq(exact).all(|(ours, exact)| (ours - exact).abs() < 1e-9),
            "{what}: {ours:?} for {exact:?}"
        );
    }

    /// Each line of the table has shapes a/b, and then the chances that `best.py` beside it integrated.
    #[test]
    fn betas_agree_with_an_independent_integral() {
        let numbers =
            |text: &str| text.split([' ', '/']).map(|word| word.parse().unwrap()).collect::<Vec<f64>>();
        for (shapes, chances) in
            include_str!("../../tests/reference/best.txt").lines().map(|line| line.split_once(": ").unwrap())
        {
            let densities =
                numbers(shapes).chunks(2).map(|pair| LogitBeta::new(pair[0], pair[1])).collect_vec();
            assert_close(&chances_of_being_best(set(), &densities), &numbers(chances), shapes);
        }
    }

    #[test]
    fn two_normals_agree_with_their_difference() {
        for (mean, sd) in itertools::iproduct!([0.0, 0.3, -2.0, 9.0], [1e-6, 0.2, 1.0, 300.0]) {
            let first = Normal::new(mean, f64::hypot(sd, 1.0)).unwrap().cdf(0.0);
            let ours =
                chances_of_being_best(set(), &[Gaussian { mean: 0.0, sd: 1.0 }, Gaussian { mean, sd }]);
            assert_close(&ours, &[first, 1.0 - first], "normals");
        }
    }

    #[test]
    fn margins_and_losses_of_two_normals_agree_with_their_difference() {
        for (mean, sd, margin) in itertools::iproduct!([0.0, 0.3, -2.0], [1e-3, 1.0, 40.0], [0.0, 0.5, 30.0])
        {
            let (arms, spread) =
                ([Gaussian { mean: 0.0, sd: 1.0 }, Gaussian { mean, sd }], f64::hypot(sd, 1.0));
            let lead = Normal::new(mean, spread).unwrap();
            let loss = mean * lead.sf(0.0) + spread * spread * lead.pdf(0.0);
            assert_close(
                &[
                    chance_within(set(), &arms, margin),
                    chance_unbeaten(set(), &arms, 0, margin),
                    expected_excess(set(), &arms, 0.0) / spread,
                ],
                &[lead.cdf(margin) - lead.cdf(-margin), lead.cdf(margin), loss / spread],
                &format!("{mean} {sd} {margin}"),
            );
        }
    }

    /// The plain integrals are sums over the middles of many equal shares of one arm's distribution.
    #[test]
    fn margins_and_losses_of_betas_agree_with_plain_integrals() {
        const STEPS: u32 = 4000;
        let cases = [
            [[1.0, 1.0]; 3],
            [[0.5, 9.5], [3.5, 0.5], [20.0, 30.0]],
            [[150.0, 450.0], [16.0, 50.0], [1600.0, 4400.0]],
        ];
        for (shapes, margin) in itertools::iproduct!(cases, [0.05, 0.6]) {
            let ours = shapes.map(|[a, b]| Beta(LogitBeta::new(a, b)));
            let exact = shapes.map(|[a, b]| statrs::distribution::Beta::new(a, b).unwrap());
            let average = |arm: usize, of_draw: &dyn Fn(f64, usize) -> f64, factor: &dyn Fn(f64) -> f64| {
                let draws =
                    (0..STEPS).map(|step| exact[arm].inverse_cdf((f64::from(step) + 0.5) / f64::from(STEPS)));
                let others =
                    |x| (0..3).filter(|&other| other != arm).map(|other| of_draw(x, other)).product::<f64>();
                draws.map(|x| factor(x) * others(x)).sum::<f64>() / f64::from(STEPS)
            };
            let below = |x: f64, arm: usize| exact[arm].cdf(x);
            let pairs = [
                (
                    chance_within(set(), &ours, margin),
                    (0..3)
                        .map(|arm| {
                            average(arm, &|x, other| below(x, other) - below(x - margin, other), &|_| 1.0)
                        })
                        .sum(),
                ),
                (
                    chance_unbeaten(set(), &ours, 1, margin),
                    average(1, &|x, other| below(x + margin, other), &|_| 1.0),
                ),
                (expected_excess(set(), &ours, 0.0), (0..3).map(|arm| average(arm, &below, &|x| x)).sum()),
            ];
            assert!(
                pairs.iter().all(|(ours, exact)| (ours - exact).abs() < 2e-5),
                "{shapes:?} {margin}: {pairs:?}"
            );
        }
    }
}
