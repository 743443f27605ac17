//! What the evidence says of the arms' true means: a Beta posterior for each rate, and a normal one for other means.

use super::evidence::{Evidence, variances_of_means};
use crate::environment::{Mirror, Rewards};
use crate::probability::{
    Beta, Gaussian, LogitBeta, Moments, chance_unbeaten, chance_within, chances_of_being_best,
    expected_excess,
};
use crate::simd::InstructionSet;
use crate::strategy::agent::Setup;
use itertools::izip;

/// The strategy's own prior where it has one, and otherwise a flat one.
pub struct Prior {
    set: InstructionSet,
    mirror: Mirror,
    /// For each of the problem's arms, where rewards are 0 or 1.
    shapes: Option<Vec<[f64; 2]>>,
    mean: f64,
    precision: f64,
}

impl Prior {
    pub fn new(setup @ Setup { strategy, problem, lanes, .. }: &Setup) -> Self {
        Self {
            set: lanes.set,
            mirror: problem.mirror,
            shapes: (problem.rewards == Rewards::Binary).then(|| setup.priors()),
            mean: problem.mirror.of(strategy.number("prior_mean").unwrap_or(0.0)),
            precision: strategy.number("prior_sd").map_or(0.0, |sd| 1.0 / (sd * sd)),
        }
    }

    #[inline]
    pub fn is_binary(&self) -> bool {
        self.shapes.is_some()
    }
}

/// Evaluates `$body` with the arms' posteriors on the rewards' own scale, whichever kind they are.
macro_rules! with_posteriors {
    ($evidence:expr, $margin:expr, |$posteriors:ident| $body:expr) => {
        match $evidence.betas() {
            Some(betas) => {
                let $posteriors = &Vec::from_iter(betas.into_iter().map(Beta));
                $body
            }
            None => {
                let $posteriors = &$evidence.normals($margin).1;
                $body
            }
        }
    };
}

impl Evidence<'_> {
    pub fn betas(&self) -> Option<Vec<LogitBeta>> {
        let shapes = self.prior.shapes.as_ref()?;
        let posterior = |(&Moments { n, nonzero, .. }, &arm): (&Moments, &u32)| {
            let [a, b] = shapes[arm as usize];
            LogitBeta::new(a + nonzero, b + (n - nonzero))
        };
        Some(izip!(self.remembered.unwrap_or(self.arms), self.numbers).map(posterior).collect())
    }

    /// The highest mean, and the posteriors as distances from it.
    pub fn normals(&self, margin: f64) -> (f64, Vec<Gaussian>) {
        let posterior = |(arm, variance): (&Moments, f64)| {
            let weight = self.prior.precision * variance;
            Gaussian {
                mean: arm.mean + (self.prior.mean - arm.mean) * weight / (1.0 + weight),
                sd: (variance / (1.0 + weight)).sqrt(),
            }
        };
        let posteriors = Vec::from_iter(izip!(self.arms, variances_of_means(self.arms)).map(posterior));
        let top = posteriors.iter().map(|posterior| posterior.mean).fold(f64::MIN, f64::max);
        // A narrower posterior would fall between the `f64` values at its distance from the top.
        let centred =
            |Gaussian { mean, sd }| Gaussian { mean: mean - top, sd: sd.max(1e-9 * (top - mean + margin)) };
        (top, posteriors.into_iter().map(centred).collect())
    }

    /// Each arm's chance of being best.
    pub fn chances(&self) -> &[f64] {
        self.chances.get_or_init(|| match self.betas() {
            Some(betas) => chances_of_being_best(self.prior.set, &betas),
            None => chances_of_being_best(self.prior.set, &self.normals(0.0).1),
        })
    }

    /// The place of the highest posterior mean, and what shipping it is expected to lose as a share of that mean.
    pub fn leader_and_loss(&self) -> (usize, f64) {
        let (offset, means) = match self.betas() {
            Some(betas) => (0.0, Vec::from_iter(betas.iter().map(|beta| beta.a / (beta.a + beta.b)))),
            None => {
                let (top, normals) = self.normals(0.0);
                (top, normals.iter().map(|normal| normal.mean).collect())
            }
        };
        let leader = self.highest(means.iter().copied());
        let loss = with_posteriors!(self, 0.0, |posteriors| expected_excess(
            self.prior.set,
            posteriors,
            means[leader]
        ));
        (leader, loss.max(0.0) / self.prior.mirror.of(offset + means[leader]).abs())
    }

    /// The chance that all the arms are within `margin` of each other.
    pub fn chance_of_equivalence(&self, margin: f64) -> f64 {
        with_posteriors!(self, margin, |posteriors| chance_within(self.prior.set, posteriors, margin))
    }

    /// The chance that no arm beats the one at `place` by `margin`.
    pub fn chance_unbeaten(&self, place: usize, margin: f64) -> f64 {
        with_posteriors!(self, margin, |posteriors| chance_unbeaten(
            self.prior.set,
            posteriors,
            place,
            margin
        ))
    }
}
