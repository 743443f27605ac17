//! Thompson sampling with Beta posteriors. The other files have its fast paths, and its other families.

mod gamma;
mod leap;
mod pool;
mod revenue;
mod student;
mod threshold;

use super::gaussian_thompson;
use super::prelude::*;
use crate::environment::Model;
use crate::probability::{LogitBeta, chances_of_being_best};
use crate::random::{Betas, Lanes, Proposal, SmallShapes};
use crate::simd::{MAX_WIDTH, Score, gather};

pub(super) const PRIOR_ALPHA: Parameter =
    Parameter::number("prior_alpha", Bounds::SHAPE, Number(1.0), "The prior's successes.")
        .keeping(FastPath::ALL);
pub(super) const PRIOR_BETA: Parameter =
    Parameter::number("prior_beta", Bounds::SHAPE, Number(1.0), "The prior's failures.")
        .keeping(FastPath::ALL);

pub(super) const PRIORS: Parameter = Parameter::new(
    "priors",
    Domain::Pairs(Bounds::SHAPE),
    Unset("none"),
    "A pair [alpha, beta] for each arm, in place of the two above.",
)
.keeping(FastPath::ALL);

pub static KIND: Kind = Kind {
    rule: "the largest draw from Beta({prior_alpha} + successes, {prior_beta} + failures)",
    source: "Thompson (1933), On the likelihood that one unknown probability exceeds another",
    parameters: &[FAMILY, PRIOR_ALPHA, PRIOR_BETA, PRIORS, SOFTEN],
    warm_up: 0.0,
    unit_rewards: true,
    reads: Reads::Successes,
    complete: check_priors,
    leap: Some(leap::LEAP),
    fast_paths: &[
        Offer::always(FastPath::F32),
        Offer::always(FastPath::UnevenLanes),
        Offer { path: FastPath::Threshold, least_arms: 257 },
    ],
    families: &[
        (Model::Gaussian, &GAUSSIAN),
        (Model::Poisson, &gamma::POISSON),
        (Model::Exponential, &gamma::EXPONENTIAL),
        (Model::Revenue, &revenue::KIND),
        (Model::Student, &student::KIND),
    ],
    ..Kind::with_probabilities("thompson", build)
};

static GAUSSIAN: Kind = Kind {
    rule: "the largest draw from Normal(mean, {sd} / sqrt(n))",
    parameters: &[FAMILY, SD, SOFTEN],
    fast_paths: Offer::UNEVEN_LANES,
    ..Kind::with_probabilities("thompson", gaussian_thompson::build)
};

impl Betas {
    /// Gives the changed arms these shapes, which are at least 1.
    #[inline(always)]
    pub(super) fn reshape(&mut self, changed: &ChangedArms, shapes: impl Fn(ArmStats) -> (f64, f64)) {
        changed.update(
            [&mut self.alpha, &mut self.beta],
            #[inline(always)]
            |stats, _| {
                let (a, b) = shapes(stats);
                let Proposal { alpha, beta } = Proposal::new(a, b);
                [alpha, beta]
            },
        );
    }
}

/// Up to this count, the rounding of `f32` is small beside the spread of a posterior.
const MOST_COUNT_IN_F32: f64 = (1 << 24) as f64;

pub(super) fn check_priors(strategy: &mut Strategy, problem: &Problem) -> Result<(), SettingError> {
    let (pairs, arms) = (strategy.priors(problem.arms).len(), problem.arms);
    if strategy.has("priors") && (strategy.has("prior_alpha") || strategy.has("prior_beta")) {
        SettingError::at("priors", "give either `priors`, or `prior_alpha` and `prior_beta`")
    } else if pairs != arms {
        SettingError::at("priors", format!("`priors` needs a pair for each of the {arms} arms, not {pairs}"))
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
    valid_until: f64,
    /// The centres and the draws, once `f32` is too coarse for them.
    in_f64: Option<[Grid<f64>; 2]>,
    scan: Scan,
}

struct Priors {
    width: usize,
    /// Each slot's shapes, where arms differ.
    grids: Option<[Grid<f64>; 2]>,
    /// The shapes of the arms last changed.
    rows: [[f64; MAX_WIDTH]; 2],
}

pub(super) fn build(setup @ &Setup { plan, lanes, t, .. }: &Setup) -> Box<dyn Probabilities> {
    if plan.takes(FastPath::Threshold) {
        return Box::new(threshold::ThompsonAboveThreshold::new(setup));
    }
    let pairs = setup.priors();
    let last_t_in_f32 = MOST_COUNT_IN_F32 - pairs.iter().map(|[a, b]| a + b).fold(0.0, max);
    let is_in_f32 = plan.takes(FastPath::F32) && t <= last_t_in_f32;
    Box::new(Thompson {
        set: lanes.set,
        priors: Priors::new(&pairs, lanes),
        betas: Betas::new(lanes),
        small_shapes: pairs.iter().flatten().any(|&shape| shape < 1.0).then(|| SmallShapes::new(lanes)),
        valid_until: if is_in_f32 { last_t_in_f32 } else { f64::INFINITY },
        in_f64: (!is_in_f32).then(|| [lanes.grid(0.0), lanes.grid(0.0)]),
        scan: Scan::new(setup, Purpose::Ties),
    })
}

/// The shapes after adding what was learnt.
#[inline(always)]
pub(super) fn posterior(stats: ArmStats, a: f64, b: f64) -> (f64, f64) {
    (a + stats.sum, b + max(stats.n - stats.sum, 0.0))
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
    fn posterior(&self, state: &RoundState, slot: usize) -> (f64, f64) {
        let [a, b] =
            self.grids.as_ref().map_or([self.rows[0][0], self.rows[1][0]], |[a, b]| [a[slot], b[slot]]);
        posterior(state.stats(slot), a, b)
    }
}

impl Rule for Thompson {
    fn refresh(&mut self, changed: &ChangedArms) {
        for (grid, row) in izip!(self.priors.grids.iter().flatten(), &mut self.priors.rows) {
            gather(grid, &changed.slots[..changed.width], row);
        }
        let ([a, b], Betas { alpha, beta, scales, .. }) = (&self.priors.rows, &mut self.betas);
        let is_in_f32 = self.in_f64.is_none();
        changed.update(
            [alpha, beta, scales],
            #[inline(always)]
            |stats, lane| {
                let shapes = posterior(stats, a[lane], b[lane]);
                let Proposal { alpha, beta } = Proposal::new(shapes.0, shapes.1);
                [alpha, beta, if is_in_f32 { centre(shapes) } else { 1.0 }]
            },
        );
        if let Some([centres, _]) = &mut self.in_f64 {
            changed.update(
                [centres],
                #[inline(always)]
                |stats, lane| [centre(posterior(stats, a[lane], b[lane]))],
            );
        }
        if let Some(SmallShapes { powers: [of_a, of_b], .. }) = &mut self.small_shapes {
            changed.update(
                [of_a, of_b],
                #[inline(always)]
                |stats, lane| {
                    let (a, b) = posterior(stats, a[lane], b[lane]);
                    [SmallShapes::power(a), SmallShapes::power(b)]
                },
            );
        }
    }

    fn fast_paths(&self) -> &'static [FastPath] {
        if self.in_f64.is_none() { &[FastPath::F32] } else { &[] }
    }

    fn valid_until(&self) -> f64 {
        self.valid_until
    }

    fn choose(&mut self, state: &RoundState, arms: &mut [u32]) {
        let ratios = self.betas.draw(|slot| self.priors.posterior(state, slot));
        let shifts = self.small_shapes.as_mut().map_or(&[][..], SmallShapes::draw);
        let Some([centres, draws]) = &mut self.in_f64 else {
            vectorized!(self.set, shift(ratios, shifts));
            return self.scan.pick(&*ratios, arms);
        };
        vectorized!(self.set, {
            for (draw, centre, &ratio) in izip!(&mut **draws, &**centres, &*ratios) {
                *draw = centre * f64::from(ratio);
            }
            shift(draws, shifts);
        });
        self.scan.pick(&**draws, arms);
    }
}

impl Probabilities for Thompson {
    fn probabilities(&self, state: &RoundState, lane: usize) -> Vec<f64> {
        let slots = (lane..self.betas.alpha.len()).step_by(self.priors.width);
        let shapes = slots.map(|slot| self.priors.posterior(state, slot));
        chances_of_being_best(self.set, &shapes.map(|(a, b)| LogitBeta::new(a, b)).collect::<Vec<_>>())
    }
}
