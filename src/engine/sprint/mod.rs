//! A shortcut for the cheapest rules on a few Bernoulli arms, where passing rows from one stage of a
//! round to the next would cost more than the stages do.
//!
//! A sprint draws the words that stepping would, and makes the same choices, so it changes no value.

mod board;
mod bound;
mod greedy;
mod heat;
mod packed;

use super::Simulation;
use crate::environment::{Coins, World};
use crate::random::Lanes;
use crate::simd::{Row, vectorized};
use crate::strategy::{Player, Sheet};
use board::Board;

/// The most pulls that a tally packed in 64 bits can count.
const MOST_ROUNDS: u64 = u32::MAX as u64;

pub trait Sprint {
    /// Plays so many rounds, and sets `arms` to those last pulled. The player gives the cue for each
    /// round, but learns nothing.
    fn run(&mut self, rounds: u64, player: &mut Player, coins: &mut Coins, arms: &mut Row<u32>);

    /// For half the cost of the whole tallies.
    fn pulls(&mut self) -> &[f64];

    fn tallies(&mut self) -> &Sheet;
}

/// Rounds that are all played in one way.
pub struct Leg {
    gait: Gait,
    pub end: u64,
}

enum Gait {
    Steps,
    Singles,
    Doubles,
}

impl Leg {
    pub const STEPS: Self = Self { gait: Gait::Steps, end: u64::MAX };

    pub fn after(round: u64, &Simulation { environment, strategy, arms, .. }: &Simulation) -> Self {
        let warm_up = strategy.warm_up_rounds(arms);
        let is_plain = environment.is_stationary_bernoulli() && environment.is_immediate() && warm_up > 0;
        match strategy.last_in_singles().filter(|_| is_plain) {
            Some(_) if round < warm_up => Self { gait: Gait::Steps, end: warm_up },
            Some(last) if round <= last => Self { gait: Gait::Singles, end: last + 1 },
            Some(_) if round < MOST_ROUNDS => Self { gait: Gait::Doubles, end: MOST_ROUNDS },
            _ => Self::STEPS,
        }
    }

    /// Takes up trials with these tallies, unless they are better stepped.
    pub fn sprint(&self, lanes: &Lanes, tallies: &Sheet, world: &mut World) -> Option<Box<dyn Sprint>> {
        vectorized!(lanes.set, |simd| match self.gait {
            Gait::Steps => None,
            Gait::Singles => Board::<f32, _>::boxed(simd, lanes, tallies, world),
            Gait::Doubles => Board::<f64, _>::boxed(simd, lanes, tallies, world),
        })
    }
}
