//! Thompson sampling with Beta posteriors.

use super::prelude::*;
use crate::probability::{LogitBeta, chances_of_being_best};
use crate::random::{Betas, Lanes, Proposal, SmallShapes};
use crate::simd::{MAX_WIDTH, Score, gather};
use crate::strategy::leap;

pub(super) const PRIOR_ALPHA: Parameter =
    Parameter::number("prior_alpha", Bounds::SHAPE, Number(1.0), "The prior's successes.");
pub(super) const PRIOR_BETA: Parameter =
    Parameter::number("prior_beta", Bounds::SHAPE, Number(1.0), "The prior's failures.");

pub static KIND: Kind = Kind {
    rule: "the largest draw from Beta({prior_alpha} + successes, {prior_beta} + failures)",
    source: "Thompson (1933), On the likelihood that one unknown probability exceeds another",
    parameters: &[
        PRIOR_ALPHA,
        PRIOR_BETA,
        Parameter {
            name: "priors",
            help: "A pair [alpha, beta] for each arm, in place of the two above.",
            domain: Domain::Pairs(Bounds::SHAPE),
            default: Unset("none"),
        },
    ],
    warm_up: 0.0,
    unit_rewards: true,
    reads: Reads::Successes,
    complete,
    leaping: Some(leap::THOMPSON),
    ..Kind::new("thompson", build)
};

/// Up to this count, the steps of a single are small beside the spread of a posterior.
const SINGLE_PRECISION: f64 = (1 << 24) as f64;

fn complete(strategy: &mut Strategy, stage: &Stage) -> Result<(), Objection> {
    let (pairs, arms) = (strategy.priors(stage.arms).len(), stage.arms);
    if strategy.has_any(&["priors"]) && strategy.has_any(&["prior_alpha", "prior_beta"]) {
        Objection::at("priors", "give either `priors`, or `prior_alpha` and `prior_beta`")
    } else if pairs != arms {
        Objection::at("priors", format!("`priors` needs a pair for each of the {arms} arms, not {pairs}"))
    } else {
        Ok(())
    }
}

/// Arms are ranked by y = sqrt(θ / (1 - θ)), which [`Betas`] draws as a ratio to its centre.
struct Thompson {
    set: InstructionSet,
    priors: Priors,
    betas: Betas,
    /// Only with a prior below 1. The scores are then ln y.
    small_shapes: Option<SmallShapes>,
    good_until: f64,
    /// The centres and the draws, once singles are too coarse for them.
    doubles: Option<[Grid<f64>; 2]>,
    chooser: Chooser,
}

struct Priors {
    width: usize,
    /// Each slot's shapes, where arms differ.
    grids: Option<[Grid<f64>; 2]>,
    /// The shapes of the arms last changed.
    rows: [[f64; MAX_WIDTH]; 2],
}

fn build(setup @ &Setup { strategy, lanes, t, .. }: &Setup) -> Box<dyn Rule> {
    let pairs = strategy.priors(lanes.arms);
    let last_in_singles = SINGLE_PRECISION - pairs.iter().map(|[a, b]| a + b).fold(0.0, max);
    Box::new(Thompson {
        set: lanes.set,
        priors: Priors::new(&pairs, lanes),
        betas: Betas::new(lanes),
        small_shapes: pairs.iter().flatten().any(|&shape| shape < 1.0).then(|| SmallShapes::new(lanes)),
        good_until: if t <= last_in_singles { last_in_singles } else { f64::INFINITY },
        doubles: (t > last_in_singles).then(|| [lanes.grid(0.0), lanes.grid(0.0)]),
        chooser: Chooser::new(setup, Purpose::Ties),
    })
}

/// The shapes after adding what was learnt.
#[inline(always)]
pub(super) fn posterior(stat: Stat, a: f64, b: f64) -> (f64, f64) {
    (a + stat.sum, b + max(stat.n - stat.sum, 0.0))
}

/// The y from which a draw is proposed.
#[inline(always)]
fn centre<T: Score>((a, b): (f64, f64)) -> T {
    let [a, b] = Proposal::weights(a, b);
    (T::rounded(a) / T::rounded(b)).sqrt()
}

/// Turns each y into ln y, with what shapes below 1 add to it.
#[inline(always)]
fn shift<T: Score>(draws: &mut [T], shifts: &[f32]) {
    izip!(draws, shifts).for_each(|(draw, &shift)| *draw = draw.ln() + T::from(shift));
}

impl Priors {
    fn new(pairs: &[[f64; 2]], lanes: &Lanes) -> Self {
        let grid = |shape: usize| lanes.grid_of(pairs.iter().map(|pair| pair[shape]));
        Self {
            width: lanes.width,
            grids: pairs.iter().any(|pair| *pair != pairs[0]).then(|| [grid(0), grid(1)]),
            rows: pairs[0].map(|shape| [shape; MAX_WIDTH]),
        }
    }

    #[inline(always)]
    fn posterior(&self, turn: &Turn, slot: usize) -> (f64, f64) {
        let [a, b] =
            self.grids.as_ref().map_or([self.rows[0][0], self.rows[1][0]], |[a, b]| [a[slot], b[slot]]);
        posterior(turn.memory.stat(slot), a, b)
    }
}

impl Rule for Thompson {
    fn refresh(&mut self, changed: &Changed) {
        for (grid, row) in izip!(self.priors.grids.iter().flatten(), &mut self.priors.rows) {
            gather(grid, &changed.slots[..changed.width], row);
        }
        let ([a, b], Betas { alpha, beta, scales, .. }) = (&self.priors.rows, &mut self.betas);
        let in_singles = self.doubles.is_none();
        changed.update(
            [alpha, beta, scales],
            #[inline(always)]
            |stat, lane| {
                let shapes = posterior(stat, a[lane], b[lane]);
                let Proposal { alpha, beta } = Proposal::new(shapes.0, shapes.1);
                [alpha, beta, if in_singles { centre(shapes) } else { 1.0 }]
            },
        );
        if let Some([centres, _]) = &mut self.doubles {
            changed.update(
                [centres],
                #[inline(always)]
                |stat, lane| [centre(posterior(stat, a[lane], b[lane]))],
            );
        }
        if let Some(SmallShapes { powers: [of_a, of_b], .. }) = &mut self.small_shapes {
            changed.update(
                [of_a, of_b],
                #[inline(always)]
                |stat, lane| {
                    let (a, b) = posterior(stat, a[lane], b[lane]);
                    [SmallShapes::power(a), SmallShapes::power(b)]
                },
            );
        }
    }

    fn good_until(&self) -> f64 {
        self.good_until
    }

    fn choose(&mut self, turn: &Turn, arms: &mut [u32]) {
        let singles = self.betas.draw(|slot| self.priors.posterior(turn, slot));
        let shifts = self.small_shapes.as_mut().map_or(&[][..], SmallShapes::draw);
        let Some([centres, draws]) = &mut self.doubles else {
            vectorized!(self.set, shift(singles, shifts));
            return self.chooser.pick(&*singles, arms);
        };
        vectorized!(self.set, {
            for (draw, centre, &ratio) in izip!(&mut **draws, &**centres, &*singles) {
                *draw = centre * f64::from(ratio);
            }
            shift(draws, shifts);
        });
        self.chooser.pick(&**draws, arms);
    }

    fn chances(&self, turn: &Turn, lane: usize) -> Vec<f64> {
        let slots = (lane..self.betas.alpha.len()).step_by(self.priors.width);
        let shapes = slots.map(|slot| self.priors.posterior(turn, slot));
        chances_of_being_best(&shapes.map(|(a, b)| LogitBeta::new(a, b)).collect::<Vec<_>>())
    }
}
