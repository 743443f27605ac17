//! Drawing the reward of each lane's pull, from a reward family or from a user's file.

use super::data::{Log, RewardTable};
use super::shuffle::Shuffle;
use super::{Environment, Mirror, Shape, Shrinkage, Source};
use crate::random::{Lanes, Purpose, Stream};
use crate::simd::{Row, gather};
use itertools::izip;
use rand::RngExt;

/// One round's pull in each lane.
pub struct Pulls<'a> {
    pub round: u64,
    pub arms: &'a [u32],
    /// The means of those arms.
    pub means: &'a [f64],
    /// One for each arm of the environment.
    pub shapes: &'a [Shape],
}

pub trait RewardSampler {
    fn draw(&mut self, pulls: &Pulls, rewards: &mut [f64]);

    /// Fused rounds read a Bernoulli sampler's random bits themselves.
    fn as_bernoulli(&mut self) -> Option<&mut super::BernoulliSampler> {
        None
    }
}

pub(super) fn sampler<'a>(environment: &'a Environment, lanes: &Lanes) -> Box<dyn RewardSampler + 'a> {
    if let Some(family) = environment.family() {
        return (family.sampler)(lanes);
    }
    match &environment.source {
        Source::Arms { .. } | Source::Linear(_) | Source::Classes { .. } => {
            unreachable!("these have a family")
        }
        Source::Segments(segments) => sampler(&segments.pairs, lanes),
        Source::Sequence { data, .. } | Source::Table { data, shuffle: false } => {
            Box::new(RowsInOrder(&data.content))
        }
        Source::Table { data, shuffle: true } => {
            let (keys, rows) = (lanes.keys(Purpose::Shuffle), data.content.rewards.len() / lanes.arms);
            let shuffles = keys.take(lanes.used).map(|key| Shuffle::new(key, rows)).collect();
            Box::new(ShuffledRows { table: &data.content, shuffles })
        }
        Source::Log { data, shrinkage } => Box::new(ResampledLog {
            log: &data.content,
            observed: &data.means,
            running_pulls: data.running_pulls(),
            shrinkage: shrinkage.as_deref(),
            streams: lanes.keys(Purpose::Rewards).map(|key| key.stream()).collect(),
        }),
    }
}

/// Draws for `pulls` whose means are mirrored, and mirrors the rewards.
#[inline]
pub(super) fn draw_mirrored(
    sampler: &mut dyn RewardSampler,
    mirror: Mirror,
    pulls: Pulls,
    rewards: &mut [f64],
) {
    if !mirror.turns() {
        return sampler.draw(&pulls, rewards);
    }
    let mut means = Row::of(0.0);
    izip!(&mut *means, pulls.means).for_each(|(own, &mean)| *own = mirror.of(mean));
    sampler.draw(&Pulls { means: &means[..rewards.len()], ..pulls }, rewards);
    rewards.iter_mut().for_each(|reward| *reward = mirror.of(*reward));
}

struct RowsInOrder<'a>(&'a RewardTable);

impl RewardSampler for RowsInOrder<'_> {
    fn draw(&mut self, pulls: &Pulls, rewards: &mut [f64]) {
        gather(&self.0.rewards[(pulls.round - 1) as usize * self.0.names.len()..], pulls.arms, rewards);
    }
}

struct ShuffledRows<'a> {
    table: &'a RewardTable,
    shuffles: Vec<Shuffle>,
}

impl RewardSampler for ShuffledRows<'_> {
    fn draw(&mut self, pulls: &Pulls, rewards: &mut [f64]) {
        // With the rows drawn first, the processor can fetch many of them from memory at once.
        let mut rows = Row::of(0);
        izip!(&mut *rows, &mut self.shuffles).for_each(|(row, shuffle)| *row = shuffle.next_row());
        for (reward, row, &arm) in izip!(rewards, &rows[..self.shuffles.len()], pulls.arms) {
            *reward = self.table.rewards[row * self.table.names.len() + arm as usize];
        }
    }
}

struct ResampledLog<'a> {
    log: &'a Log,
    observed: &'a [f64],
    running_pulls: &'a [Vec<u64>],
    shrinkage: Option<&'a Shrinkage>,
    streams: Vec<Stream>,
}

impl RewardSampler for ResampledLog<'_> {
    fn draw(&mut self, pulls: &Pulls, rewards: &mut [f64]) {
        let of_rows = |arm: usize, stream: &mut Stream| {
            let ends = &self.running_pulls[arm];
            let pull = stream.random_range(0..ends[ends.len() - 1]);
            self.log.rewards[arm][ends.partition_point(|&end| end <= pull)].0
        };
        for (reward, stream, &arm) in izip!(rewards, &mut self.streams, pulls.arms) {
            *reward = match self.shrinkage {
                Some(shrinkage) => shrinkage.draw(arm as usize, self.observed, stream, of_rows),
                None => of_rows(arm as usize, stream),
            };
        }
    }
}
