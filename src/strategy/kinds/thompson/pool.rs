//! A [`Pool`] for each lane, summed from each arm's part in it.

use crate::random::Lanes;
use crate::simd::Row;
use crate::strategy::kinds::prelude::*;
use crate::strategy::posterior::Pool;

pub struct Pools {
    set: InstructionSet,
    width: usize,
    pub totals: Grid<f64>,
    counts: Grid<f64>,
}

impl Pools {
    pub fn new(lanes: &Lanes) -> Self {
        Self { set: lanes.set, width: lanes.width, totals: lanes.grid(0.0), counts: lanes.grid(0.0) }
    }

    #[inline(always)]
    pub fn refresh(&mut self, changed: &ChangedArms, part: impl Fn(ArmStats) -> Pool) {
        changed.update(
            [&mut self.totals, &mut self.counts],
            #[inline(always)]
            |stats, _| {
                let Pool { total, count } = part(stats);
                [total, count]
            },
        );
    }

    pub fn ratios_or(&self, empty: f64) -> Row<f64> {
        vectorized!(self.set, {
            let (mut ratios, mut counts) = (Row::of(0.0), Row::of(0.0));
            for (sums, grid) in [(&mut ratios, &self.totals), (&mut counts, &self.counts)] {
                for parts in grid.chunks_exact(self.width) {
                    izip!(&mut **sums, parts).for_each(|(sum, part)| *sum += part);
                }
            }
            izip!(&mut *ratios, &counts[..self.width])
                .for_each(|(total, &count)| *total = Pool { total: *total, count }.ratio_or(empty));
            ratios
        })
    }

    pub fn of_lane(&self, lane: usize) -> Pool {
        Pool {
            total: self.totals.lane(lane, self.width).sum(),
            count: self.counts.lane(lane, self.width).sum(),
        }
    }
}
