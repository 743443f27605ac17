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
}
