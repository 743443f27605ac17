//! How an agent's trials forget what they have learnt, when `restart` says so.

use super::{Agent, Rule, Setup};
use crate::simd::{Mask, Row, lanes_in};
use crate::strategy::FastPath;
use std::ops::Range;

impl<R: Rule + ?Sized> Agent<'_, R> {
    /// Restarts the lanes that see a change in these rewards, which they have just learnt.
    #[inline]
    pub(super) fn detect_changes(&mut self, slots: &Row<u32>, rewards: &Row<f64>) {
        let changed: Mask = self.restarts.as_mut().map_or(0, |restarts| restarts.detect(slots, rewards));
        for lane in lanes_in(changed) {
            // Spare lanes repeat the last trial.
            let end = if lane + 1 == self.lanes.used { self.lanes.width } else { lane + 1 };
            self.restart(lane..end, &[slots[lane] / self.lanes.width as u32]);
        }
    }

    /// Tells the oracle of any change just before `round`.
    #[inline]
    pub(super) fn foretell_changes(&mut self, round: u64) {
        let changes = &self.problem.changes;
        if let Some(arms) = self.restarts.as_mut().and_then(|restarts| restarts.foretold(round, changes)) {
            self.restart(0..self.lanes.width, arms);
        }
    }

    fn restart(&mut self, lanes: Range<usize>, changed: &[u32]) {
        let Some(restarts) = &mut self.restarts else { return };
        let arms =
            if restarts.forgets_all_arms { &Vec::from_iter(0..self.lanes.arms as u32) } else { changed };
        restarts.clear(lanes.clone(), arms);
        self.statistics.forget(lanes, arms);
        self.warm_up.iter_mut().for_each(|warm_up| warm_up.resume());
        if self.plan.takes(FastPath::UnevenLanes) {
            self.playing.is_stale = true;
        } else {
            // The group has one trial, so its rule can simply be built again.
            self.playing.restart(setup!(self), &self.statistics, &self.free);
        }
    }
}
