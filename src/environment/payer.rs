//! The reward of each lane's pull.

use super::data::{Log, RewardTable};
use super::shuffle::Shuffle;
use super::{Coins, Environment, Family, Rewards, Shrinkage, Source, arms};
use crate::random::{Lanes, Normals, Purpose, Stream};
use crate::simd::{InstructionSet, Row, gather};
use itertools::izip;
use rand::RngExt;

pub(super) enum Payer<'a> {
    Bernoulli(Coins),
    Gaussian { normals: Normals, sds: Vec<f64> },
    Table { table: &'a RewardTable, shuffles: Vec<Shuffle> },
    Log { log: &'a Log, ends: &'a [Vec<u64>], shrinkage: Option<&'a Shrinkage>, streams: Vec<Stream> },
}

impl<'a> Payer<'a> {
    pub fn new(environment: &'a Environment, lanes: &Lanes) -> Self {
        match &environment.source {
            Source::Arms { family: Family::Gaussian, arms, .. } => Self::Gaussian {
                normals: Normals::new(lanes, Purpose::Rewards, 1),
                sds: arms::sds(arms).collect(),
            },
            Source::Table { data, shuffle } => {
                let rows = data.content.rewards.len() / lanes.arms;
                let keys = lanes.keys(Purpose::Shuffle).take(if *shuffle { lanes.used } else { 0 });
                Self::Table {
                    table: &data.content,
                    shuffles: keys.map(|key| Shuffle::new(key, rows)).collect(),
                }
            }
            Source::Sequence { data, .. } => Self::Table { table: &data.content, shuffles: Vec::new() },
            Source::Log { data, shrinkage } if data.rewards != Rewards::Binary => {
                let streams = lanes.keys(Purpose::Rewards).map(|key| key.stream()).collect();
                Self::Log {
                    log: &data.content,
                    ends: data.running_pulls(),
                    shrinkage: shrinkage.as_deref(),
                    streams,
                }
            }
            Source::Arms { .. } | Source::Log { .. } => Self::Bernoulli(Coins::new(lanes)),
        }
    }

    /// Pays for pulling `arms`, whose means are `means`.
    #[inline]
    pub fn pay(
        &mut self,
        set: InstructionSet,
        round: u64,
        arms: &[u32],
        means: &Row<f64>,
        rewards: &mut Row<f64>,
    ) {
        match self {
            Self::Bernoulli(coins) => coins.flip(set, means, rewards),
            Self::Gaussian { normals, sds } => {
                for (reward, &z, &arm, mean) in izip!(&mut **rewards, normals.draw(), arms, &**means) {
                    *reward = mean + sds[arm as usize] * f64::from(z);
                }
            }
            Self::Table { table, shuffles } if shuffles.is_empty() => {
                let row = &table.rewards[(round - 1) as usize * table.names.len()..];
                gather(row, arms, &mut **rewards);
            }
            Self::Table { table, shuffles } => {
                // Two loops, so that the reads of the table wait for memory together.
                let mut rows = Row::of(0);
                izip!(&mut *rows, &mut *shuffles).for_each(|(row, shuffle)| *row = shuffle.next_row());
                for (reward, row, &arm) in izip!(&mut **rewards, &rows[..shuffles.len()], arms) {
                    *reward = table.rewards[row * table.names.len() + arm as usize];
                }
            }
            Self::Log { log, ends, shrinkage, streams } => {
                for (reward, stream, &arm) in izip!(&mut **rewards, streams, arms) {
                    let arm =
                        shrinkage.map_or(arm as usize, |shrinkage| shrinkage.donor(arm as usize, stream));
                    let ends = &ends[arm];
                    let pull = stream.random_range(0..ends[ends.len() - 1]);
                    *reward = log.rewards[arm][ends.partition_point(|&end| end <= pull)].0;
                }
            }
        }
    }
}
