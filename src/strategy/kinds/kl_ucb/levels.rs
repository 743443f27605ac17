//! What n kl(mean, q) may reach, in each lane.

use crate::simd::Row;
use crate::simd::math::ln;
use crate::strategy::agent::{Linearization, ln_t};
use crate::strategy::kinds::prelude::*;

#[derive(Clone, Copy)]
pub enum Level {
    /// ln t + c ln ln t, for low regret.
    Regret { c: f64 },
    /// ln((ln t + 1) / delta), for finding the best arm.
    Confidence { delta: f64 },
}

impl Level {
    /// `log` is ln t, and `ln` is never below 0.
    #[inline(always)]
    fn at(self, log: f64, ln: impl Fn(f64) -> f64) -> f64 {
        match self {
            Self::Regret { c } => log + c * ln(log),
            Self::Confidence { delta } => ln((log + 1.0) / delta),
        }
    }
}

pub struct Levels {
    set: InstructionSet,
    level: Level,
    linearization: Linearization,
    /// The levels at which the bounds are solved for.
    pub solved: Row<f64>,
}

impl Levels {
    pub fn new(set: InstructionSet, level: Level) -> Self {
        Self { set, level, linearization: Linearization::default(), solved: Row::of(0.0) }
    }

    /// How far the true level is from the one solved for.
    pub fn offset(&self) -> f64 {
        self.linearization.offset
    }

    /// Says whether the bounds must be solved for again. With uneven lanes they always must, at the true levels.
    pub fn move_for(&mut self, state: &RoundState) -> bool {
        let level = self.level;
        if let Some(times) = state.lane_t {
            vectorized!(self.set, {
                for (solved, &t) in izip!(&mut *self.solved, times) {
                    *solved = level.at(
                        ln(max(t, 1.0)),
                        #[inline(always)]
                        |x| ln(max(x, 1.0)),
                    );
                }
            });
            return true;
        }
        let moves = self.linearization.moves_for(level.at(ln_t(state.t), ln_t));
        if moves {
            self.solved = Row::of(self.linearization.level);
        }
        moves
    }
}
