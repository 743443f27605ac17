//! Thompson sampling for Poisson and for exponential rewards, whose posteriors both need a gamma draw.

use crate::environment::{Mirror, Model};
use crate::probability::chances_of_being_best;
use crate::random::Gammas;
use crate::strategy::Forgetting;
use crate::strategy::kinds::prelude::*;
use crate::strategy::posterior::GammaPosterior;

pub static POISSON: Kind = Kind {
    rule: "the largest draw of Gamma(1/2 + sum) / n",
    parameters: &[FAMILY, SOFTEN],
    fast_paths: Offer::UNEVEN_LANES,
    ..Kind::with_probabilities("thompson", build)
};

pub static EXPONENTIAL: Kind = Kind { rule: "the largest draw of sum / Gamma(n)", ..POISSON };

struct GammaThompson {
    set: InstructionSet,
    width: usize,
    is_poisson: bool,
    mirror: Mirror,
    gammas: Gammas,
    /// Negated where lower is better, and infinite for an untried arm.
    scales: Grid<f64>,
    draws: Grid<f64>,
    scan: Scan,
}

fn build(setup @ &Setup { strategy, problem, lanes, .. }: &Setup) -> Box<dyn Probabilities> {
    let is_poisson = strategy.model() == Model::Poisson;
    Box::new(GammaThompson {
        set: lanes.set,
        width: lanes.width,
        is_poisson,
        mirror: problem.mirror,
        gammas: Gammas::new(lanes, is_poisson || matches!(strategy.forgetting(), Forgetting::Discount(_))),
        scales: lanes.grid(0.0),
        draws: lanes.grid(0.0),
        scan: Scan::new(setup, Purpose::Ties),
    })
}

impl Rule for GammaThompson {
    fn refresh(&mut self, changed: &ChangedArms) {
        let Self { is_poisson, mirror, .. } = *self;
        changed.update(
            [&mut self.gammas.shapes, &mut self.gammas.steps, &mut self.scales],
            #[inline(always)]
            |stats, _| {
                let GammaPosterior { shape, scale } = GammaPosterior::new(is_poisson, stats, mirror);
                let (shape, scale) =
                    if stats.n > 0.0 { (shape, mirror.sign * scale) } else { (1.0, f64::INFINITY) };
                [shape, Gammas::step(shape), scale]
            },
        );
    }

    fn choose(&mut self, _: &RoundState, arms: &mut [u32]) {
        let gammas = self.gammas.draw();
        vectorized!(self.set, {
            let slots = izip!(&mut *self.draws, &*self.scales, gammas);
            if self.is_poisson {
                slots.for_each(|(draw, scale, gamma)| *draw = scale * gamma);
            } else {
                slots.for_each(|(draw, scale, gamma)| *draw = scale / gamma);
            }
        });
        self.scan.pick(&*self.draws, arms);
    }
}

impl Probabilities for GammaThompson {
    fn probabilities(&self, state: &RoundState, lane: usize) -> Vec<f64> {
        if self.scales.lane(lane, self.width).any(|scale| scale == f64::INFINITY) {
            return self.scan.probabilities(&*self.scales, lane);
        }
        let posterior = |slot| {
            GammaPosterior::new(self.is_poisson, state.stats(slot), self.mirror)
                .logarithm(self.is_poisson, self.mirror)
        };
        chances_of_being_best(
            self.set,
            &(lane..self.scales.len()).step_by(self.width).map(posterior).collect::<Vec<_>>(),
        )
    }
}
