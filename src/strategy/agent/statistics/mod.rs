//! What a strategy has learnt about each arm, and the ways in which it forgets.

mod changed;
mod extras;
mod late;
mod tallies;

pub use changed::{ArmStats, ChangedArms};
pub use late::LateReward;
pub use tallies::{BatchTotals, Counter, Tally, TallyGrid};

use super::Setup;
use crate::simd::math::max;
use crate::simd::{Grid, Mask, Ring, Row, first_lanes, vectorized};
use crate::strategy::{FastPath, Forgetting};
use extras::Extras;
use itertools::izip;
use tallies::average;

/// A discounted count stops here, so that an index which divides by it stays finite.
const LEAST_COUNT: f64 = 1e-30;

pub struct Statistics {
    /// Counts every reward learnt, however long ago.
    pub counter: Counter,
    /// The number of those. Where it differs between lanes, this and t are the round, which is never less.
    pub learnt: u64,
    pub t: f64,
    /// Each lane's own t, where the plan has uneven lanes.
    pub lane_t: Option<Box<Row<f64>>>,
    /// The lanes that no look has stopped.
    pub running: Mask,
    initial: f64,
    fading: Fading,
    extras: Extras,
    scratch: Box<ChangedArms>,
}

/// What each way of forgetting keeps.
enum Fading {
    Never,
    Window(Box<Window>),
    /// With the tallies since each arm's last restart.
    Restart(Counter),
    StepSize {
        step: f64,
        means: Grid<f64>,
    },
    Discount {
        factor: f64,
        counts: Grid<f64>,
        means: Grid<f64>,
    },
}

struct Window {
    length: u64,
    /// Later rewards would leave the window past the horizon, so they are not kept.
    last_kept: u64,
    tallies: Counter,
    slots: Ring<u32>,
    rewards: Ring<f64>,
}

impl Statistics {
    pub(super) fn new(setup @ Setup { strategy, problem, plan, lanes, .. }: &Setup) -> Self {
        let initial = strategy.initial(problem);
        let fading = match strategy.forgetting() {
            Forgetting::Never => Fading::Never,
            Forgetting::Restart => Fading::Restart(Counter::new(lanes)),
            Forgetting::Window(length) => {
                let (last_kept, capacity) =
                    (problem.horizon.saturating_sub(length), strategy.most_remembered(problem.horizon));
                let (slots, rewards) = (lanes.ring_of_slots(capacity), lanes.ring(capacity));
                Fading::Window(Box::new(Window {
                    length,
                    last_kept,
                    tallies: Counter::new(lanes),
                    slots,
                    rewards,
                }))
            }
            Forgetting::StepSize(step) => Fading::StepSize { step, means: lanes.grid(initial) },
            Forgetting::Discount(factor) => {
                Fading::Discount { factor, counts: lanes.grid(0.0), means: lanes.grid(initial) }
            }
        };
        let (counter, scratch) = (Counter::new(lanes), ChangedArms::new(lanes));
        let lane_t = plan.takes(FastPath::UnevenLanes).then(|| Box::new(Row::of(0.0)));
        Self {
            counter,
            learnt: 0,
            t: 0.0,
            lane_t,
            running: first_lanes(lanes.used),
            initial,
            fading,
            extras: Extras::new(setup),
            scratch,
        }
    }

    /// The tallies of the rewards that no window or restart has dropped, and of all rewards.
    pub(super) fn recent_and_all(&mut self) -> [&TallyGrid; 2] {
        let all = self.counter.all();
        match &mut self.fading {
            Fading::Window(window) => [window.tallies.all(), all],
            Fading::Restart(recent) => [recent.all(), all],
            _ => [all, all],
        }
    }

    /// One slot's statistics.
    #[inline(always)]
    pub fn arm(&self, slot: usize) -> ArmStats {
        let averaged = |Tally { n, sum }| (n, sum, average(n, sum, self.initial));
        let faded = |n: f64, mean: f64| (n, n * mean, mean);
        let (n, sum, mean) = match &self.fading {
            Fading::Never => averaged(self.counter.get(slot)),
            Fading::Window(window) => averaged(window.tallies.get(slot)),
            Fading::Restart(recent) => averaged(recent.get(slot)),
            Fading::StepSize { means, .. } => faded(self.counter.get(slot).n, means[slot]),
            Fading::Discount { counts, means, .. } => faded(counts[slot], means[slot]),
        };
        let (variance, payments) = self.extras.get(slot, n, mean);
        ArmStats { n, sum, mean, variance, payments }
    }

    pub fn width(&self) -> usize {
        self.scratch.width
    }

    pub fn forgets(&self) -> bool {
        !matches!(self.fading, Fading::Never)
    }

    /// What one slot's remembered rewards are worth as evidence. A mean that moves by a step size is as
    /// precise as an average of 2 / step - 1 rewards, however many it has seen.
    pub fn evidence(&self, slot: usize) -> Tally {
        let ArmStats { n, sum, mean, .. } = self.arm(slot);
        match self.fading {
            Fading::StepSize { step, .. } => {
                let n = n.min(2.0 / step - 1.0);
                Tally { n, sum: n * mean }
            }
            _ => Tally { n, sum },
        }
    }

    /// Learns a reward in each lane, and tells `refresh` of each change.
    pub(super) fn add(
        &mut self,
        slots: &Row<u32>,
        rewards: &Row<f64>,
        mut refresh: impl FnMut(&ChangedArms),
    ) {
        let (extras, changed) = (&mut self.extras, &mut *self.scratch);
        self.learnt += 1;
        self.t += 1.0;
        self.counter.count(slots, rewards);
        match &mut self.fading {
            Fading::Never => refresh(extras.update(1.0, rewards, &mut self.counter.held)),
            Fading::Window(window) => {
                let Window { length, last_kept, tallies, slots: old_slots, rewards: old_rewards } =
                    &mut **window;
                if self.learnt > *length {
                    let (slots, rewards) =
                        (old_slots.get(self.learnt - *length), old_rewards.get(self.learnt - *length));
                    tallies.forget(slots, rewards, self.initial);
                    refresh(extras.update(-1.0, rewards, &mut tallies.held));
                    self.t -= 1.0;
                }
                let (slots, rewards) = match self.learnt <= *last_kept {
                    true => (old_slots.store(self.learnt, slots), old_rewards.store(self.learnt, rewards)),
                    false => (slots, rewards),
                };
                tallies.count(slots, rewards);
                refresh(extras.update(1.0, rewards, &mut tallies.held));
            }
            Fading::Restart(recent) => {
                self.lane_t.iter_mut().for_each(|times| times.iter_mut().for_each(|t| *t += 1.0));
                recent.count(slots, rewards);
                refresh(extras.update(1.0, rewards, &mut recent.held));
            }
            Fading::StepSize { step, means } => {
                changed.clone_from(extras.update(1.0, rewards, &mut self.counter.held));
                for lane in changed.lanes() {
                    let mean = &mut means[slots[lane] as usize];
                    *mean += *step * (rewards[lane] - *mean);
                    (changed.sum[lane], changed.mean[lane]) = (changed.n[lane] * *mean, *mean);
                }
                refresh(changed);
            }
            Fading::Discount { factor, counts, means } => {
                vectorized!(changed.set, {
                    let factor = *factor;
                    counts
                        .iter_mut()
                        .for_each(|n| *n = if *n > 0.0 { max(*n * factor, LEAST_COUNT) } else { 0.0 });
                    extras
                        .payments()
                        .iter_mut()
                        .for_each(|count| *count = if *count > LEAST_COUNT { *count * factor } else { 0.0 });
                });
                changed.slots = *slots;
                for lane in changed.lanes() {
                    let (n, mean) = (&mut counts[slots[lane] as usize], &mut means[slots[lane] as usize]);
                    (*n, *mean) = (*n + 1.0, rewards[lane] + (*mean - rewards[lane]) * (*n / (*n + 1.0)));
                    (changed.n[lane], changed.mean[lane]) = (*n, *mean);
                }
                extras.update(1.0, rewards, changed);
                self.t = (self.t - 1.0) * *factor + 1.0;
                self.each_arm(refresh);
            }
        }
    }

    /// Drops all the rewards of these arms in these lanes, for a restart.
    pub(super) fn forget(&mut self, lanes: std::ops::Range<usize>, arms: &[u32]) {
        let (Fading::Restart(recent), width) = (&mut self.fading, self.scratch.width) else { return };
        recent.edit(|TallyGrid { n, sum, .. }| {
            for (&arm, lane) in itertools::iproduct!(arms, lanes) {
                let slot = arm as usize * width + lane;
                match &mut self.lane_t {
                    Some(times) => times[lane] -= n[slot],
                    None if lane == 0 => self.t -= n[slot],
                    None => {}
                }
                (n[slot], sum[slot]) = (0.0, 0.0);
                self.extras.clear(slot);
            }
        });
    }

    /// Adds many rewards at once. Only a strategy that never forgets can.
    pub(super) fn add_batch(&mut self, tallies: &TallyGrid, payments: &[f64]) {
        self.counter.add_batch(tallies);
        if let Some(lane_t) = &mut self.lane_t {
            for counts in tallies.n.chunks_exact(self.scratch.width) {
                izip!(&mut ***lane_t, counts).for_each(|(t, n)| *t += n);
            }
        }
        izip!(self.extras.payments(), payments).for_each(|(count, more)| *count += more);
    }

    /// For rewards that were not added a row at a time.
    pub(super) fn set_learnt(&mut self, learnt: u64) {
        (self.learnt, self.t) = (learnt, learnt as f64);
    }

    /// Tells `refresh` of every arm.
    pub(super) fn each_arm(&mut self, mut refresh: impl FnMut(&ChangedArms)) {
        let (changed, initial) = (&mut *self.scratch, self.initial);
        // A step size and a discount keep means. The others keep sums.
        let (counts, values, are_means) = match &mut self.fading {
            Fading::Discount { counts, means, .. } => (&*counts, &*means, true),
            Fading::StepSize { means, .. } => (&self.counter.all().n, &*means, true),
            Fading::Window(window) => summed(&mut window.tallies),
            Fading::Restart(recent) => summed(recent),
            Fading::Never => summed(&mut self.counter),
        };
        changed.is_full_refresh = true;
        for start in (0..counts.len()).step_by(changed.width) {
            vectorized!(changed.set, {
                let (changed, start, initial) = (&mut *changed, start, initial);
                let rows = izip!(changed.lanes(), &counts[start..], &values[start..]);
                if are_means {
                    for (lane, &n, &mean) in rows {
                        (changed.n[lane], changed.sum[lane], changed.mean[lane]) = (n, n * mean, mean);
                    }
                } else {
                    for (lane, &n, &sum) in rows {
                        (changed.n[lane], changed.sum[lane], changed.mean[lane]) =
                            (n, sum, average(n, sum, initial));
                    }
                }
                changed.lanes().for_each(|lane| changed.slots[lane] = (start + lane) as u32);
            });
            refresh(self.extras.read(changed));
        }
    }
}

fn summed(tallies: &mut Counter) -> (&Grid<f64>, &Grid<f64>, bool) {
    let TallyGrid { n, sum, .. } = tallies.all();
    (n, sum, false)
}
