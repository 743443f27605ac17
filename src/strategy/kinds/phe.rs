//! Perturbed-history exploration: the best mean, once fair coins have been added to each arm's rewards.

use super::prelude::*;
use crate::random::CoinFlips;

pub static KIND: Kind = Kind {
    rule: "the largest (sum + Binomial(m, 1/2)) / (n + m), where m = ⌈{a} n⌉",
    source: "Kveton, Szepesvári, Ghavamzadeh and Boutilier (2019), Perturbed-history exploration in stochastic \
        multi-armed bandits",
    parameters: &[Parameter::number(
        "a",
        Bounds::real(0.0, 1000.0),
        Number(1.1),
        "The coins added for each reward.",
    )
    .keeping(FastPath::ALL)],
    unit_rewards: true,
    fast_paths: Offer::UNEVEN_LANES,
    ..Kind::new("phe", build)
};

struct Phe {
    set: InstructionSet,
    a: f64,
    flips: CoinFlips,
    coins: Grid<f64>,
    sums: Grid<f64>,
    counts: Grid<f64>,
}

fn build(setup @ &Setup { strategy, lanes, .. }: &Setup) -> Box<dyn Rule> {
    let [coins, sums, counts] = [(); 3].map(|()| lanes.grid(0.0));
    // 1.1 × 50 must not be rounded up to 56.
    let a = strategy.value("a") * (1.0 - 2.0 * f64::EPSILON);
    Highest::rule(setup, Phe { set: lanes.set, a, flips: CoinFlips::new(lanes), coins, sums, counts })
}

impl Index for Phe {
    fn refresh(&mut self, changed: &ChangedArms) {
        let a = self.a;
        changed.update(
            [&mut self.coins, &mut self.sums, &mut self.counts],
            #[inline(always)]
            |ArmStats { n, sum, .. }, _| {
                let coins = (a * n).ceil();
                if n > 0.0 { [coins, sum, n + coins] } else { [0.0, f64::INFINITY, 1.0] }
            },
        );
    }

    fn score(&mut self, _: &RoundState, scores: &mut [f64]) {
        self.flips.draw(&self.coins, scores);
        vectorized!(self.set, {
            izip!(scores, &*self.sums, &*self.counts)
                .for_each(|(score, sum, count)| *score = (*score + sum) / count);
        });
    }
}
