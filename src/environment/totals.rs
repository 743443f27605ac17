//! The rewards of many pulls of one arm, drawn as a total. Single rewards are worked out only where they are read.

use super::{Environment, Family, Mirror, Shape};
use crate::random::{Purpose, Stream, StreamKey};
use crate::simd::InstructionSet;

/// How an environment's rewards are drawn many at a time. Its means and sums are mirrored as a [`super::World`]'s.
#[derive(Clone, Copy)]
pub struct TotalSampler {
    family: &'static Family,
    mirror: Mirror,
    set: InstructionSet,
}

/// The total of some rewards.
#[derive(Clone, Copy, Default)]
pub struct Total {
    /// As the family draws it, which for revenue is the number of pulls that pay.
    pub drawn: f64,
    pub sum: f64,
}

/// A reader that moves forward through the rewards behind a total. What it finds does not depend on where it stops.
///
/// The rewards form a tree, each of whose nodes splits its total in two by a draw from a stream of its own. So
/// reading one place costs the logarithm of the number of rewards.
pub struct RewardReader {
    sampler: TotalSampler,
    shape: Shape,
    /// The nodes not yet passed, the next one last, as their size, total and key.
    nodes: Vec<(u64, f64, StreamKey)>,
    amounts: Stream,
    position: u64,
    /// The last reward passed, and the sum of all those passed.
    last: f64,
    sum: f64,
}

impl TotalSampler {
    pub fn new(environment: &Environment, set: InstructionSet) -> Option<Self> {
        Some(Self { family: environment.family()?, mirror: environment.sampler_mirror(), set })
    }

    /// The stream of one arm's amounts of revenue, for a family that has them. A reader draws them again.
    pub fn amounts(&self, key: impl FnOnce() -> StreamKey) -> Option<Stream> {
        self.family.amounts.map(|_| key().purpose(Purpose::Amounts).stream())
    }

    #[inline]
    pub fn draw(
        &self,
        stream: &mut Stream,
        amounts: Option<&mut Stream>,
        pulls: u64,
        mean: f64,
        shape: Shape,
    ) -> Total {
        let drawn =
            if pulls > 0 { (self.family.total)(stream, pulls, self.mirror.of(mean), shape) } else { 0.0 };
        Total { drawn, sum: self.sum(drawn, amounts, shape) }
    }

    pub fn reader(self, pulls: u64, total: Total, shape: Shape, key: StreamKey) -> RewardReader {
        let (nodes, amounts) = (vec![(pulls, total.drawn, key)], key.purpose(Purpose::Amounts).stream());
        RewardReader { sampler: self, shape, nodes, amounts, position: 0, last: 0.0, sum: 0.0 }
    }

    fn sum(&self, drawn: f64, stream: Option<&mut Stream>, shape: Shape) -> f64 {
        self.mirror.of(self
            .family
            .amounts
            .zip(stream)
            .map_or(drawn, |(amounts, stream)| amounts(self.set, stream, drawn as u64, shape)))
    }
}

impl RewardReader {
    /// Reads on until `position` rewards are passed. Gives the last of them, and their sum.
    pub fn advance(&mut self, position: u64) -> (f64, f64) {
        while self.position < position {
            let (size, total, key) = self.nodes.pop().expect("the position is within the rewards");
            if size == 1 || size < position - self.position {
                self.last = self.sampler.sum(total, Some(&mut self.amounts), self.shape);
                (self.position, self.sum) = (self.position + size, self.sum + self.last);
            } else {
                let first = (self.sampler.family.first_half)(&mut key.stream(), size, total, self.shape);
                self.nodes.extend([
                    (size - size / 2, total - first, key.child(1)),
                    (size / 2, first, key.child(0)),
                ]);
            }
        }
        (self.last, self.sum)
    }
}
