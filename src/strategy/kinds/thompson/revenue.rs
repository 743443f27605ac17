//! Thompson sampling for rewards that are mostly 0: a draw of the chance of paying, times a draw of the amount.

use super::pool::Pools;
use crate::environment::Mirror;
use crate::probability::{LogRevenue, chances_of_being_best};
use crate::random::{Betas, Gammas, Proposal};
use crate::strategy::kinds::prelude::*;
use crate::strategy::posterior::{Pool, payment_shapes};

pub static KIND: Kind = Kind {
    rule: "the largest draw of Beta(1 + s, 1 + n − s) times the amount, where s is the number of rewards that are \
        not 0. A fixed price is known. Any other amount is a draw of (m + sum) / Gamma(1 + s), where m is the mean \
        of all arms' rewards that are not 0, or 1 before there is any",
    parameters: &[FAMILY, SOFTEN],
    warm_up: 0.0,
    reads: Reads::Payments,
    bytes_per_arm: |_| 160,
    fast_paths: Offer::UNEVEN_LANES,
    ..Kind::with_probabilities("thompson", build)
};

struct RevenueThompson {
    set: InstructionSet,
    width: usize,
    mirror: Mirror,
    prices: Vec<Option<f64>>,
    betas: Betas,
    /// The odds of paying from which each Beta draw is proposed.
    odds: Grid<f64>,
    gammas: Gammas,
    amounts: Pools,
    draws: Grid<f64>,
    scan: Scan,
}

fn build(setup @ &Setup { problem, lanes, .. }: &Setup) -> Box<dyn Probabilities> {
    Box::new(RevenueThompson {
        set: lanes.set,
        width: lanes.width,
        mirror: problem.mirror,
        prices: setup.prices(),
        betas: Betas::new(lanes),
        odds: lanes.grid(0.0),
        gammas: Gammas::new(lanes, false),
        amounts: Pools::new(lanes),
        draws: lanes.grid(0.0),
        scan: Scan::new(setup, Purpose::Ties),
    })
}

impl Rule for RevenueThompson {
    fn refresh(&mut self, changed: &ChangedArms) {
        let mirror = self.mirror;
        self.betas.reshape(changed, payment_shapes);
        self.amounts.refresh(
            changed,
            #[inline(always)]
            |stats| Pool::of_amounts(stats, mirror),
        );
        changed.update(
            [&mut self.odds, &mut self.gammas.shapes, &mut self.gammas.steps],
            #[inline(always)]
            |stats, _| {
                let (a, b) = payment_shapes(stats);
                let [up, down] = Proposal::weights(a, b);
                [up / down, a, Gammas::step(a)]
            },
        );
    }

    fn choose(&mut self, state: &RoundState, arms: &mut [u32]) {
        let (width, sign, pooled) = (self.width, self.mirror.sign, self.amounts.ratios_or(1.0));
        let ratios = self.betas.draw(|slot| payment_shapes(state.stats(slot)));
        let gammas = if self.prices.contains(&None) { self.gammas.draw() } else { &[] };
        vectorized!(self.set, {
            for (first, draws, price) in
                izip!((0..).step_by(width), self.draws.chunks_exact_mut(width), &self.prices)
            {
                let odds = izip!(&self.odds[first..], &ratios[first..])
                    .map(|(odds, &ratio)| odds * f64::from(ratio) * f64::from(ratio));
                if let Some(price) = price {
                    izip!(draws, odds).for_each(|(draw, odds)| *draw = sign * price * odds / (1.0 + odds));
                } else {
                    for (draw, odds, pooled, sum, gamma) in
                        izip!(draws, odds, &*pooled, &self.amounts.totals[first..], &gammas[first..])
                    {
                        *draw = sign * (pooled + sum) * odds / ((1.0 + odds) * gamma);
                    }
                }
            }
        });
        self.scan.pick(&*self.draws, arms);
    }
}

impl Probabilities for RevenueThompson {
    fn probabilities(&self, state: &RoundState, lane: usize) -> Vec<f64> {
        let pooled = self.amounts.of_lane(lane).ratio_or(1.0);
        let posterior = |(slot, price): (usize, &Option<f64>)| {
            let scale = price.unwrap_or(pooled + self.amounts.totals[slot]);
            LogRevenue::new(
                self.set,
                payment_shapes(state.stats(slot)).into(),
                scale,
                price.is_some(),
                self.mirror.sign,
            )
        };
        chances_of_being_best(
            self.set,
            &izip!((lane..).step_by(self.width), &self.prices).map(posterior).collect::<Vec<_>>(),
        )
    }
}
