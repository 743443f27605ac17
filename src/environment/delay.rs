//! When a strategy learns each reward.

use serde::{Deserialize, Serialize};

/// Each reward's own delay in rounds, which is geometric on 0, 1, 2, ...
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct RandomDelay {
    pub mean: f64,
    /// A reward with a longer delay never arrives.
    pub max: Option<u64>,
}

/// What a strategy makes of a pull whose reward has not arrived.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Pending {
    #[default]
    Hidden,
    Zero,
}

/// How rewards reach a strategy.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Arrival {
    /// In the order of their pulls, and at the same times in every trial.
    InOrder,
    /// After random delays, so that trials have learnt different numbers of them.
    AtRandom,
    /// Each pull is learnt in order as a 0, and its reward corrects that later.
    AsCorrections,
}

impl RandomDelay {
    /// The logarithm of the chance that a reward waits one more round.
    pub fn ln_survival(self) -> f64 {
        -libm::log1p(1.0 / self.mean)
    }
    /// The least delay within which 95% of the rewards arrive, or all that ever do.
    pub fn usual_longest(self) -> u64 {
        let rounds = (libm::log(0.05) / self.ln_survival()).ceil() as u64;
        rounds.saturating_sub(1).min(self.max.unwrap_or(u64::MAX))
    }

    /// How many of the rewards of the first `pulls` rounds are expected to have arrived by a `round` no earlier.
    pub fn arrived(self, pulls: u64, round: u64) -> f64 {
        let survival = |rounds: u64| libm::exp(rounds as f64 * self.ln_survival());
        // The rewards of the earliest rounds have had all the time that `max` allows.
        let (settled, lost) =
            self.max.map_or((0, 0.0), |max| (round.saturating_sub(max).min(pulls), survival(max + 1)));
        let waiting =
            -self.mean * survival(round - pulls) * libm::expm1((pulls - settled) as f64 * self.ln_survival());
        pulls as f64 - settled as f64 * lost - waiting
    }
}
