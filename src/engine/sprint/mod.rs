//! A shortcut for the cheapest rules on a few Bernoulli arms, where passing rows from one stage of a
//! round to the next would cost more than the stages do.
//!
//! A sprint draws the words that stepping would, and makes the same choices, so it changes no value.

mod board;
mod packed;

use super::Simulation;
use crate::environment::World;
use crate::random::Lanes;
use crate::simd::{Row, vectorized};
use crate::strategy::{Player, Sheet};
use board::Board;
use std::ops::Range;

pub trait Sprint {
    /// Plays so many rounds. The player gives the cue for each, but learns nothing from them.
    fn run(&mut self, rounds: u64, player: &mut Player, world: &mut World);

    /// Gives the pulls and rewards so far, and sets `arms` to those last pulled.
    fn read(&mut self, arms: &mut Row<u32>) -> &Sheet;
}

/// The rounds played when sprints in singles, and then in doubles, may begin and must end.
pub fn legs(simulation: &Simulation) -> Option<[Range<u64>; 2]> {
    let Simulation { environment, strategy, arms, .. } = *simulation;
    let is_plain = environment.is_stationary_bernoulli() && environment.is_immediate();
    let (first, change) = (strategy.warm_up_rounds(arms), strategy.last_in_singles()? + 1);
    (is_plain && first > 0).then_some([first..change, first.max(change)..u32::MAX.into()])
}

/// Takes up trials with these tallies, if a sprint would be quicker than stepping.
pub fn begin(lanes: &Lanes, in_singles: bool, tallies: &Sheet, world: &mut World) -> Option<Box<dyn Sprint>> {
    vectorized!(lanes.set, |simd| {
        if in_singles {
            Board::<f32, _>::boxed(simd, lanes, tallies, world)
        } else {
            Board::<f64, _>::boxed(simd, lanes, tallies, world)
        }
    })
}
