//! Segments need more than the plain round in two cases: a copy of the strategy for each, and batches drawn whole.

mod batches;
mod copies;
mod queue;
mod visits;

pub use batches::play as play_batches;
pub use copies::play as play_copies;

use crate::random::{Lanes, Purpose};

/// The streams of one segment's copy of the strategy.
fn lanes_of_copy(lanes: &Lanes, segment: usize) -> Lanes {
    lanes.branch_for(Purpose::Segments).branch(segment as u64)
}
