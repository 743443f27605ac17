//! The rewards of many pulls of one arm, drawn as a total. Single rewards are worked out only where they are read.

use super::{Environment, Family, Mirror, Shape};
use crate::probability::Moments;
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

/// What a stopping rule needs to know of some rewards, besides their total.
#[derive(Clone, Copy, Default)]
pub struct Spread {
    /// The sum of the squared distances from their mean.
    pub squares: f64,
    pub nonzero: f64,
}

impl Spread {
    /// For squares that were taken about a point at this `distance` from the mean.
    pub fn recentred(self, pulls: u64, distance: f64) -> Self {
        Self { squares: (self.squares - pulls as f64 * distance * distance).max(0.0), ..self }
    }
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

    /// As [`Self::draw`], for at least one pull. A reader's rewards have the same total, but for revenue alone the
    /// same spread.
    pub fn draw_with_moments(
        &self,
        stream: &mut Stream,
        amounts: Option<&mut Stream>,
        pulls: u64,
        mean: f64,
        shape: Shape,
    ) -> (Total, Moments) {
        let (drawn, mut spread) = (self.family.total_and_spread)(stream, pulls, self.mirror.of(mean), shape);
        let mut sum = drawn;
        if let Some((amounts, stream)) = self.family.amounts.zip(amounts) {
            [sum, spread.squares] = amounts(self.set, stream, drawn as u64, shape);
            spread = spread.recentred(pulls, sum / pulls as f64);
        }
        let (n, sum, Spread { squares, nonzero }) = (pulls as f64, self.mirror.of(sum), spread);
        (Total { drawn, sum }, Moments { n, mean: sum / n, squares, nonzero })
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
            .map_or(drawn, |(amounts, stream)| amounts(self.set, stream, drawn as u64, shape)[0]))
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
