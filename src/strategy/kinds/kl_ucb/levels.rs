//! What n kl(mean, q) may reach, in each lane.

use crate::simd::Row;
use crate::simd::math::ln;
use crate::strategy::agent::{Linearization, ln_t};
use crate::strategy::kinds::prelude::*;

pub struct Levels {
    set: InstructionSet,
    c: f64,
    linearization: Linearization,
    /// The levels at which the bounds are solved for.
    pub solved: Row<f64>,
}

impl Levels {
    pub fn new(&Setup { strategy, lanes, .. }: &Setup) -> Self {
        Self {
            set: lanes.set,
            c: strategy.value("c"),
            linearization: Linearization::default(),
            solved: Row::of(0.0),
        }
    }

    /// How far the true level is from the one solved for.
    pub fn offset(&self) -> f64 {
        self.linearization.offset
    }

    /// Says whether the bounds must be solved for again. With uneven lanes they always must, at the true levels.
    pub fn move_for(&mut self, state: &RoundState) -> bool {
        let c = self.c;
        if let Some(times) = state.lane_t {
            vectorized!(self.set, {
                for (level, &t) in izip!(&mut *self.solved, times) {
                    let log = ln(max(t, 1.0));
                    *level = log + c * ln(max(log, 1.0));
                }
            });
            return true;
        }
        let log = ln_t(state.t);
        let moves = self.linearization.moves_for(if c > 0.0 { log + c * ln_t(log) } else { log });
        if moves {
            self.solved = Row::of(self.linearization.level);
        }
        moves
    }
}
