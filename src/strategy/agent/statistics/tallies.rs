//! Each arm's pulls and rewards, in each lane.

use super::ChangedArms;
use crate::random::Lanes;
use crate::simd::{Grid, Row, differing, gather, lanes_in, scatter, vectorized};
use std::hint::select_unpredictable;

/// An arm's pulls, and the sum of their rewards.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Tally {
    pub n: f64,
    pub sum: f64,
}

impl Tally {
    #[inline(always)]
    pub fn add(&mut self, n: f64, sum: f64) {
        self.n += n;
        self.sum += sum;
    }

    /// The mean reward, or `untried` before the first.
    pub fn mean_or(self, untried: f64) -> f64 {
        average(self.n, self.sum, untried)
    }
}

/// A tally for each slot.
pub struct TallyGrid {
    pub n: Grid<f64>,
    pub sum: Grid<f64>,
    width: usize,
}

impl TallyGrid {
    pub fn new(lanes: &Lanes) -> Self {
        Self { n: lanes.grid(0.0), sum: lanes.grid(0.0), width: lanes.width }
    }

    #[inline]
    pub fn get(&self, slot: usize) -> Tally {
        Tally { n: self.n[slot], sum: self.sum[slot] }
    }

    pub fn lane(&self, lane: usize) -> impl Iterator<Item = Tally> {
        self.n.lane(lane, self.width).zip(self.sum.lane(lane, self.width)).map(|(n, sum)| Tally { n, sum })
    }

    pub fn set_lane(&mut self, lane: usize, tallies: impl Iterator<Item = Tally>) {
        for (slot, tally) in (lane..).step_by(self.width).zip(tallies) {
            Tally { n: self.n[slot], sum: self.sum[slot] } = tally;
        }
    }
}

/// The rewards of a batch drawn whole, or of a part of one.
pub struct BatchTotals {
    /// How many rewards they add to a lane, where that is the same in every lane.
    pub rewards: u64,
    pub tallies: TallyGrid,
    /// For revenue, each slot's number of rewards that are not 0.
    pub payments: Vec<f64>,
    /// For a rule that needs them, each slot's probability of being pulled at the time.
    pub propensities: Vec<f64>,
}

/// Most lanes pull the arm that they pulled last. So that arm's tally is held in a row, where vectors
/// can add to it, and goes back to the grid only when the lane moves on.
pub struct Counter {
    grid: TallyGrid,
    pub(super) held: Box<ChangedArms>,
}

/// The mean of an arm's rewards, or `initial` before the first.
#[inline(always)]
pub(super) fn average(n: f64, sum: f64, initial: f64) -> f64 {
    select_unpredictable(n > 0.0, sum / n, initial)
}

impl Counter {
    pub fn new(lanes: &Lanes) -> Self {
        Self { grid: TallyGrid::new(lanes), held: ChangedArms::new(lanes) }
    }

    /// Counts a reward at each slot, and holds those slots.
    pub fn count(&mut self, slots: &Row<u32>, rewards: &Row<f64>) {
        self.change(
            slots,
            rewards,
            #[inline(always)]
            |n, sum, reward| (n + 1.0, sum + reward, (sum + reward) / (n + 1.0)),
        );
    }

    /// Adds each reward that is not NaN to its slot's sum, and `count` to that slot's n.
    pub(super) fn add_some(&mut self, slots: &Row<u32>, rewards: &Row<f64>, count: f64, initial: f64) {
        self.change(
            slots,
            rewards,
            #[inline(always)]
            move |n, sum, reward| {
                let (n, sum) = if reward.is_nan() { (n, sum) } else { (n + count, sum + reward) };
                (n, sum, average(n, sum, initial))
            },
        );
    }

    /// Takes counted rewards back. Where only 0s or only 1s are left, no rounding is left with them.
    pub(super) fn forget(&mut self, slots: &Row<u32>, rewards: &Row<f64>, initial: f64) {
        self.change(
            slots,
            rewards,
            #[inline(always)]
            move |n, sum, reward| {
                let (n, sum) = (n - 1.0, sum - reward);
                let sum = select_unpredictable((n == 0.0) | (sum.abs() <= 1e-9 * reward.abs()), 0.0, sum);
                let sum = select_unpredictable((sum - n).abs() <= 1e-11 * n, n, sum);
                (n, sum, average(n, sum, initial))
            },
        );
    }

    #[inline(always)]
    fn change(
        &mut self,
        slots: &Row<u32>,
        rewards: &Row<f64>,
        after: impl Fn(f64, f64, f64) -> (f64, f64, f64) + Copy,
    ) {
        vectorized!(self.held.set, |simd| {
            let (held, slots, rewards, after) = (&mut *self.held, slots, rewards, after);
            let n = &mut *self.grid.n;
            let sum = &mut self.grid.sum[..n.len()];
            for lane in lanes_in(differing(simd, &held.slots, slots, held.width)) {
                let (from, to) = (held.slots[lane] as usize, slots[lane] as usize);
                (n[from], sum[from], held.n[lane], held.sum[lane]) =
                    (held.n[lane], held.sum[lane], n[to], sum[to]);
            }
            for lane in held.lanes() {
                held.slots[lane] = slots[lane];
                (held.n[lane], held.sum[lane], held.mean[lane]) =
                    after(held.n[lane], held.sum[lane], rewards[lane]);
            }
        });
    }

    #[inline(always)]
    pub fn get(&self, slot: usize) -> Tally {
        let (held, lane) = (&self.held, (slot as u32 % self.held.width as u32) as usize);
        let in_row = Tally { n: held.n[lane], sum: held.sum[lane] };
        select_unpredictable(held.slots[lane] as usize == slot, in_row, self.grid.get(slot))
    }

    /// Every slot's tally.
    pub fn all(&mut self) -> &TallyGrid {
        let held = &*self.held;
        scatter(&mut self.grid.n, &held.slots[held.lanes()], &*held.n);
        scatter(&mut self.grid.sum, &held.slots[held.lanes()], &*held.sum);
        &self.grid
    }

    /// Adds a tally to every slot.
    pub fn add_batch(&mut self, more: &TallyGrid) {
        self.edit(|TallyGrid { n, sum, .. }| {
            for (totals, more) in [(n, &more.n), (sum, &more.sum)] {
                totals.iter_mut().zip(&**more).for_each(|(total, more)| *total += more);
            }
        });
    }

    /// Counts so many pulls at each slot, with no rewards.
    pub fn add_pulls(&mut self, slots: &Row<u32>, pulls: f64) {
        self.add_some(slots, &Row::of(0.0), pulls, 0.0);
    }

    /// Changes any of the slots.
    pub(super) fn edit(&mut self, change: impl FnOnce(&mut TallyGrid)) {
        self.all();
        change(&mut self.grid);
        let held = &mut *self.held;
        gather(&self.grid.n, &held.slots[..held.width], &mut *held.n);
        gather(&self.grid.sum, &held.slots[..held.width], &mut *held.sum);
    }
}
