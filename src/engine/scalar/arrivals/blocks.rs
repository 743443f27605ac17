//! Whether each pull's remainder e exceeds its x, drawn a block of neighbouring pulls at a time.

use super::PullsUpTo;
use crate::random::{Stream, binomial, open_uniform, quick_exponential};
use itertools::izip;

/// About how many pulls of a block are drawn one by one, for each arm.
const SINGLES_IN_BLOCK: f64 = 6.0;

/// Each arm's pulls, by whether e > x, and then by whether e is above [`Pulls::most_kept`].
pub type Classes = Vec<[[u64; 2]; 2]>;

/// Some pulls, and the distribution of their e. The pull at each position from 1 to `length` has x = `room` - position.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Pulls {
    pub room: u64,
    pub length: u64,
    pub arms: usize,
    pub ln_survival: f64,
    /// The chance of a delay under one batch.
    pub mass: f64,
    /// With the most whole batches that `max` allows, a reward is lost if e is above this.
    pub most_kept: u64,
}

/// The blocks of the last pulls that were classified. Every trial has the same, and so do most batches.
#[derive(Default)]
pub struct Blocks {
    pulls: Pulls,
    /// The chance that e is at most [`Pulls::most_kept`].
    kept: f64,
    blocks: Vec<Block>,
}

struct Block {
    end: u64,
    /// The chances that e is at most the block's last x, and at most its first. A single has an e between those.
    low: f64,
    high: f64,
    /// The mean of the exponential whose whole part is the gap between singles.
    gap: f64,
    /// How far the distribution function can be above its chord, as a share of its rise.
    bulge: f64,
    /// For the other pulls, the chance of each class given that it is no later one.
    chances: [f64; 4],
}

impl Pulls {
    /// The chance that e is below this.
    fn below(&self, rounds: u64) -> f64 {
        -libm::expm1(rounds as f64 * self.ln_survival) / self.mass
    }

    fn block_after(&self, start: u64, kept: f64) -> Block {
        let Self { room, ln_survival, .. } = *self;
        // The density of e rises as x falls, so a block is also kept within the rounds over which it doubles.
        let density = -libm::expm1(ln_survival) * libm::exp((room - start) as f64 * ln_survival) / self.mass;
        let size = (SINGLES_IN_BLOCK * self.arms as f64 / density)
            .sqrt()
            .min((0.25 * (room - start) as f64).max(-0.7 / ln_survival));
        let end = self.length.min(start.saturating_add(size as u64 + 1));
        let (low, high, decay) =
            (self.below(room - end + 1), self.below(room - start), (end - start) as f64 * -ln_survival);
        let mut total = 0.0;
        let chances = [low.min(kept), low - kept, kept - high, 1.0 - high.max(kept)].map(|chance| {
            total += chance.max(0.0);
            if chance > 0.0 { chance / total } else { 0.0 }
        });
        let gap = 1.0 / libm::log1p(-(high - low).clamp(0.0, 1.0)).abs();
        Block { end, low, high, gap, bulge: decay * (1.0 + decay) / 8.0, chances }
    }
}

impl Blocks {
    fn of(pulls: Pulls) -> Self {
        let kept = pulls.below(pulls.most_kept + 1);
        let next = |block: &Block| (block.end < pulls.length).then(|| pulls.block_after(block.end, kept));
        Self { pulls, kept, blocks: std::iter::successors(Some(pulls.block_after(0, kept)), next).collect() }
    }

    pub fn classify(
        &mut self,
        pulls: Pulls,
        stream: &mut Stream,
        mut pulls_up_to: impl PullsUpTo,
    ) -> Classes {
        if self.pulls != pulls {
            *self = Self::of(pulls);
        }
        let (mut classes, [mut counted, mut so_far]) =
            (vec![[[0; 2]; 2]; pulls.arms], [(); 2].map(|()| vec![0; pulls.arms]));
        let mut start = 0;
        for &Block { end, low, high, gap, bulge, chances } in &self.blocks {
            let (mut position, slope) = (start, 1.0 / (end - start - 1) as i64 as f64);
            loop {
                position += (quick_exponential(stream) * gap).min(1e15) as i64 as u64 + 1;
                if position > end {
                    break;
                }
                let (arm, share) = (pulls_up_to(position, &mut so_far), open_uniform(stream));
                let (rank, excess) =
                    (low + (high - low) * share, share - (end - position) as i64 as f64 * slope);
                let is_close = (excess > 0.0) & (excess <= bulge);
                let is_carried =
                    if is_close { rank > pulls.below(pulls.room - position + 1) } else { excess > 0.0 };
                classes[arm][usize::from(is_carried)][usize::from(rank > self.kept)] += 1;
                counted[arm] += 1;
            }
            pulls_up_to(end, &mut so_far);
            for (classes, counted, &so_far) in izip!(&mut classes, &mut counted, &so_far) {
                let mut left = so_far - std::mem::replace(counted, so_far);
                for (class, chance) in
                    izip!(classes.as_flattened_mut(), chances).rev().filter(|(_, chance)| *chance > 0.0)
                {
                    let drawn = if chance < 1.0 { binomial(stream, left, chance) } else { left };
                    (*class, left) = (*class + drawn, left - drawn);
                }
            }
            start = end;
        }
        classes
    }
}
