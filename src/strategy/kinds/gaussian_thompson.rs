//! Thompson sampling with normal posteriors, for rewards of a known sd.

use super::prelude::*;
use crate::probability::{Gaussian, chances_of_being_best};
use crate::random::Normals;

pub static KIND: Kind = Kind {
    rule: "the largest draw from the normal posterior, which with a flat prior is Normal(mean, {sd} / sqrt(n))",
    source: "Thompson (1933), with normal posteriors. The rule of Agrawal and Goyal (2013), Further optimal regret \
        bounds for Thompson sampling, is `sd = 1`, `prior_sd = 1` and `warm_up = 0`",
    parameters: &[
        SD,
        Parameter::number("prior_mean", Bounds::ANY, Unset("0"), "The prior's mean.").keeping(FastPath::ALL),
        Parameter::number("prior_sd", Bounds::POSITIVE, Unset("a flat prior"), "The prior's sd.")
            .keeping(FastPath::ALL),
        SOFTEN,
    ],
    complete,
    fast_paths: Offer::UNEVEN_LANES,
    ..Kind::with_probabilities("gaussian-thompson", build)
};

fn complete(strategy: &mut Strategy, _: &Problem) -> Result<(), SettingError> {
    if strategy.has("prior_mean") && !strategy.has("prior_sd") {
        return SettingError::at(
            "prior_mean",
            "`prior_mean` means nothing with a flat prior: add `prior_sd`",
        );
    }
    Ok(())
}

struct GaussianThompson {
    set: InstructionSet,
    width: usize,
    sd: f64,
    prior_mean: f64,
    /// The number of rewards that the prior is worth.
    prior_count: f64,
    centres: Grid<f64>,
    spreads: Grid<f64>,
    normals: Normals,
    draws: Grid<f64>,
    scan: Scan,
}

pub(super) fn build(setup @ &Setup { strategy, problem, lanes, .. }: &Setup) -> Box<dyn Probabilities> {
    let sd = strategy.value("sd");
    Box::new(GaussianThompson {
        set: lanes.set,
        width: lanes.width,
        sd,
        prior_mean: problem.mirror.of(strategy.number("prior_mean").unwrap_or(0.0)),
        prior_count: strategy.number("prior_sd").map_or(0.0, |prior_sd| sd * sd / (prior_sd * prior_sd)),
        centres: lanes.grid(0.0),
        spreads: lanes.grid(0.0),
        normals: Normals::new(lanes, Purpose::Draws, lanes.arms),
        draws: lanes.grid(0.0),
        scan: Scan::new(setup, Purpose::Ties),
    })
}

impl Rule for GaussianThompson {
    fn refresh(&mut self, changed: &ChangedArms) {
        let Self { sd, prior_mean, prior_count, .. } = *self;
        changed.update(
            [&mut self.centres, &mut self.spreads],
            #[inline(always)]
            |ArmStats { n, mean, .. }, _| {
                let inverse = 1.0 / (n + prior_count);
                let centre =
                    if n > 0.0 { mean + (prior_mean - mean) * (prior_count * inverse) } else { prior_mean };
                if n + prior_count > 0.0 { [centre, sd * inverse.sqrt()] } else { [f64::INFINITY, 0.0] }
            },
        );
    }

    fn choose(&mut self, _: &RoundState, arms: &mut [u32]) {
        let normals = self.normals.draw();
        vectorized!(
            self.set,
            for (draw, centre, spread, &z) in izip!(&mut *self.draws, &*self.centres, &*self.spreads, normals)
            {
                *draw = spread.mul_add(f64::from(z), *centre);
            }
        );
        self.scan.pick(&*self.draws, arms);
    }
}

impl Probabilities for GaussianThompson {
    fn probabilities(&self, _: &RoundState, lane: usize) -> Vec<f64> {
        let centres = self.centres.lane(lane, self.width);
        let top = centres.clone().fold(f64::MIN, max);
        if top.is_infinite() {
            return self.scan.probabilities(&*self.centres, lane);
        }
        // A narrower posterior would fall between the `f64` values at its distance from the top.
        let posterior = |(centre, sd)| Gaussian { mean: centre - top, sd: max(sd, 1e-9 * (top - centre)) };
        chances_of_being_best(
            self.set,
            &centres.zip(self.spreads.lane(lane, self.width)).map(posterior).collect::<Vec<_>>(),
        )
    }
}
