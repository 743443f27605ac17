//! Thompson sampling with normal posteriors, for rewards of a known sd.

use super::prelude::*;
use crate::probability::{Gaussian, chances_of_being_best};
use crate::random::Normals;

pub static KIND: Kind = Kind {
    rule: "the largest draw from the normal posterior, which with a flat prior is Normal(mean, {sd} / sqrt(n))",
    source: "Thompson (1933), with normal posteriors. The rule of Agrawal and Goyal (2013), Further optimal regret \
        bounds for Thompson sampling, is `sd = 1`, `prior_sd = 1` and `warm_up = 0`",
    parameters: &[
        Parameter::number("sd", Bounds::POSITIVE, RewardSd, "The sd that rewards are taken to have."),
        Parameter::number("prior_mean", Bounds::ANY, Unset("0"), "The prior's mean."),
        Parameter::number("prior_sd", Bounds::POSITIVE, Unset("a flat prior"), "The prior's sd."),
    ],
    complete,
    ..Kind::new("gaussian-thompson", build)
};

fn complete(strategy: &mut Strategy, _: &Stage) -> Result<(), Objection> {
    if strategy.has_any(&["prior_mean"]) && !strategy.has_any(&["prior_sd"]) {
        return Objection::at("prior_mean", "`prior_mean` means nothing with a flat prior: add `prior_sd`");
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
    chooser: Chooser,
}

fn build(setup @ &Setup { strategy, lanes, .. }: &Setup) -> Box<dyn Rule> {
    let sd = strategy.value("sd");
    Box::new(GaussianThompson {
        set: lanes.set,
        width: lanes.width,
        sd,
        prior_mean: strategy.number("prior_mean").unwrap_or(0.0),
        prior_count: strategy.number("prior_sd").map_or(0.0, |prior_sd| sd * sd / (prior_sd * prior_sd)),
        centres: lanes.grid(0.0),
        spreads: lanes.grid(0.0),
        normals: Normals::new(lanes, Purpose::Draws, lanes.arms),
        draws: lanes.grid(0.0),
        chooser: Chooser::new(setup, Purpose::Ties),
    })
}

impl Rule for GaussianThompson {
    fn refresh(&mut self, changed: &Changed) {
        let Self { sd, prior_mean, prior_count, .. } = *self;
        changed.update(
            [&mut self.centres, &mut self.spreads],
            #[inline(always)]
            |Stat { n, mean, .. }, _| {
                let inverse = 1.0 / (n + prior_count);
                let centre =
                    if n > 0.0 { mean + (prior_mean - mean) * (prior_count * inverse) } else { prior_mean };
                if n + prior_count > 0.0 { [centre, sd * inverse.sqrt()] } else { [f64::INFINITY, 0.0] }
            },
        );
    }

    fn choose(&mut self, _: &Turn, arms: &mut [u32]) {
        let normals = self.normals.draw();
        vectorized!(
            self.set,
            for (draw, centre, spread, &z) in izip!(&mut *self.draws, &*self.centres, &*self.spreads, normals)
            {
                *draw = spread.mul_add(f64::from(z), *centre);
            }
        );
        self.chooser.pick(&*self.draws, arms);
    }

    fn chances(&self, _: &Turn, lane: usize) -> Vec<f64> {
        let centres = self.centres.lane(lane, self.width);
        let top = centres.clone().fold(f64::MIN, max);
        if top.is_infinite() {
            return self.chooser.chances(&*self.centres, lane);
        }
        // A narrower posterior would fall between the doubles at its distance from the top.
        let posterior = |(centre, sd)| Gaussian { mean: centre - top, sd: max(sd, 1e-9 * (top - centre)) };
        chances_of_being_best(
            &centres.zip(self.spreads.lane(lane, self.width)).map(posterior).collect::<Vec<_>>(),
        )
    }
}
