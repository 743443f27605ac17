//! Many rounds whose totals are drawn first, and whose order is worked out only where it is read.

use crate::random::{StreamKey, Urn};
use rand::seq::SliceRandom;

/// How a span's pulls are ordered.
#[derive(Clone, Copy)]
pub enum Order<'a> {
    /// Uniformly at random.
    Random,
    /// In cycles over these arms, each cycle `shuffled` or not. Those that are a pull `behind` first catch up.
    RoundRobin {
        arms: &'a [usize],
        behind: &'a [usize],
        shuffled: bool,
    },
    Nested(&'a Nested),
}

/// Pulls that have a group, and a place in it. The groups come in one order, and each group's places in another.
pub struct Nested {
    pub groups: Ordered,
    pub places: Vec<Ordered>,
    /// How far apart neighbouring groups are among the arms, and neighbouring places.
    pub strides: [usize; 2],
}

/// Pulls in turn, or if no arms take turns, in a random order.
#[derive(Default)]
pub struct Ordered {
    pub totals: Vec<u64>,
    pub arms: Vec<usize>,
    pub behind: Vec<usize>,
    pub shuffled: bool,
}

impl Ordered {
    /// `level` is 0 for the groups, and counts on through each group's places.
    pub fn reader(&self, key: StreamKey, level: usize) -> Span<'_> {
        let Self { totals, arms, behind, shuffled } = self;
        let order = if arms.is_empty() {
            Order::Random
        } else {
            Order::RoundRobin { arms, behind, shuffled: *shuffled }
        };
        Span::new(order, key.child(u64::MAX - 1).child(level as u64), totals)
    }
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
    /// For a nested order, a reader of the groups and one of each group's places.
    levels: Vec<Self>,
    /// Each arm's pulls up to the place reached.
    pub pulls: Vec<u64>,
}

impl<'a> Span<'a> {
    pub fn new(order: Order<'a>, key: StreamKey, totals: &'a [u64]) -> Self {
        Self { order, key, totals, pull_order: None, levels: Vec::new(), pulls: vec![0; totals.len()] }
    }

    fn advance_nested(&mut self, Nested { groups, places, strides }: &'a Nested, position: u64) -> usize {
        if self.levels.is_empty() {
            let all = std::iter::once(groups).chain(places).enumerate();
            self.levels.extend(all.map(|(level, ordered)| ordered.reader(self.key, level)));
        }
        let (groups, places) = self.levels.split_first_mut().expect("the groups come first");
        let (last_group, mut last) = (groups.advance(position), 0);
        for (group, places) in places.iter_mut().enumerate().filter(|(group, _)| groups.pulls[*group] > 0) {
            let (arm, place) =
                (|place| group * strides[0] + place * strides[1], places.advance(groups.pulls[group]));
            places.pulls.iter().enumerate().for_each(|(place, &pulls)| self.pulls[arm(place)] = pulls);
            last = if group == last_group { arm(place) } else { last };
        }
        last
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
            Order::RoundRobin { behind, shuffled, .. } if position <= behind.len() as u64 => {
                let first = &cycle(behind, shuffled, self.key, u64::MAX)[..position as usize];
                first.iter().for_each(|&arm| self.pulls[arm] = 1);
                first[first.len() - 1]
            }
            Order::RoundRobin { arms, behind, shuffled } => {
                let earlier = position - 1 - behind.len() as u64;
                let (cycles, place) = (earlier / arms.len() as u64, (earlier % arms.len() as u64) as usize);
                let cycle = cycle(arms, shuffled, self.key, cycles);
                cycle
                    .iter()
                    .enumerate()
                    .for_each(|(turn, &arm)| self.pulls[arm] = cycles + u64::from(turn <= place));
                behind.iter().for_each(|&arm| self.pulls[arm] += 1);
                cycle[place]
            }
            Order::Nested(nested) => self.advance_nested(nested, position),
        }
    }
}
