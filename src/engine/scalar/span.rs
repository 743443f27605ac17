//! Many rounds whose totals are drawn first, and whose order is worked out only where it is read.

use crate::random::{StreamKey, Urn};
use rand::seq::SliceRandom;

/// How a span's pulls are ordered.
#[derive(Clone, Copy)]
pub enum Order<'a> {
    /// Uniformly at random.
    Random,
    /// In cycles over these arms, each cycle `shuffled` or not.
    RoundRobin { arms: &'a [usize], shuffled: bool },
}

/// The arms of one cycle of a round-robin span, in order.
pub fn cycle(arms: &[usize], shuffled: bool, key: StreamKey, number: u64) -> Vec<usize> {
    let mut arms = arms.to_vec();
    if shuffled {
        arms.shuffle(&mut key.child(u64::MAX).child(number).stream());
    }
    arms
}

/// A reader that moves forward through a span. What it finds does not depend on where it stops.
pub struct Span<'a> {
    order: Order<'a>,
    key: StreamKey,
    /// Each arm's pulls in the whole span.
    totals: &'a [u64],
    pull_order: Option<Urn>,
    /// Each arm's pulls up to the place reached.
    pub pulls: Vec<u64>,
}

impl<'a> Span<'a> {
    pub fn new(order: Order<'a>, key: StreamKey, totals: &'a [u64]) -> Self {
        Self { order, key, totals, pull_order: None, pulls: vec![0; totals.len()] }
    }

    /// Moves on until `position` rounds are played, and gives the arm of the last.
    pub fn advance(&mut self, position: u64) -> usize {
        match self.order {
            Order::Random => {
                let urn =
                    self.pull_order.get_or_insert_with(|| Urn::new(self.totals, self.key.child(u64::MAX)));
                let arm = urn.advance(position);
                self.pulls.copy_from_slice(urn.drawn());
                arm
            }
            Order::RoundRobin { arms, shuffled } => {
                let (cycles, place) =
                    ((position - 1) / arms.len() as u64, ((position - 1) % arms.len() as u64) as usize);
                let cycle = cycle(arms, shuffled, self.key, cycles);
                cycle
                    .iter()
                    .enumerate()
                    .for_each(|(turn, &arm)| self.pulls[arm] = cycles + u64::from(turn <= place));
                cycle[place]
            }
        }
    }
}
