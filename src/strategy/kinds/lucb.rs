//! Finding the best arm by pulling the two that are hardest to tell apart.

use super::kl_ucb::{self, Level, UpperBounds};
use super::prelude::*;
use crate::environment::Model;

const DELTA: Parameter = Parameter::number(
    "delta",
    Bounds::real(1e-100, 0.999),
    Unset("`alpha`, or else 0.025"),
    "The δ of the confidence bounds by which it chooses.",
)
.keeping(FastPath::ALL);

pub static KIND: Kind = Kind {
    families: &[(Model::Gaussian, &GAUSSIAN), (Model::Poisson, &PLAIN), (Model::Exponential, &PLAIN)],
    unit_rewards: true,
    ..PLAIN
};

static GAUSSIAN: Kind = Kind { parameters: &[FAMILY, DELTA, SD], ..PLAIN };

static PLAIN: Kind = Kind {
    rule: "in pairs of rounds the best mean, and then the other arm that had the largest q with \
        n kl(mean, q) ≤ ln((ln t + 1) / {delta})",
    source: "Kaufmann and Kalyanakrishnan (2013), Information complexity in bandit subset selection",
    parameters: &[FAMILY, DELTA],
    stop_rule: Some("lucb"),
    bytes_per_arm: |_| 128,
    complete: |strategy, _| {
        strategy.set_default(DELTA.name, strategy.number("alpha").unwrap_or(0.025));
        Ok(())
    },
    ..Kind::new("lucb", build)
};

struct Lucb {
    set: InstructionSet,
    bounds: Box<dyn UpperBounds>,
    means: Grid<f64>,
    scores: Grid<f64>,
    scan: Scan,
    /// Each lane's second arm of the pair, and the round in which it is due.
    challengers: Grid<u32>,
    challengers_round: u64,
}

fn build(setup @ &Setup { strategy, lanes, .. }: &Setup) -> Box<dyn Rule> {
    Box::new(Lucb {
        set: lanes.set,
        bounds: kl_ucb::upper_bounds(setup, Level::Confidence { delta: strategy.value(DELTA.name) }),
        means: lanes.grid(0.0),
        scores: lanes.grid(0.0),
        scan: Scan::new(setup, Purpose::Challengers),
        challengers: lanes.row(0),
        challengers_round: 0,
    })
}

impl Rule for Lucb {
    fn refresh(&mut self, changed: &ChangedArms) {
        changed.store(&mut self.means, &*changed.mean);
        self.bounds.refresh(changed);
    }

    fn expires(&mut self, state: &RoundState) -> bool {
        self.bounds.expires(state)
    }

    fn choose(&mut self, state: &RoundState, arms: &mut [u32]) {
        if state.round == self.challengers_round {
            return arms.copy_from_slice(&self.challengers);
        }
        self.scan.pick(&*self.means, arms);
        let bounds = self.bounds.scores();
        vectorized!(self.set, {
            for (score, value, slope) in izip!(&mut *self.scores, bounds.values, bounds.slopes) {
                *score = slope.mul_add(bounds.distance, *value);
            }
        });
        for (lane, &leader) in arms.iter().enumerate() {
            self.scores[leader as usize * arms.len() + lane] = f64::NEG_INFINITY;
        }
        self.scan.pick(&*self.scores, &mut self.challengers);
        self.challengers_round = state.round + 1;
    }
}
