//! Rewards that reach some lanes and not others. In these rows, NaN stands for no reward.

use super::{ChangedArms, Fading, Statistics};
use crate::simd::Row;

#[derive(Clone, Copy)]
pub struct LateReward {
    pub reward: f64,
    pub slot: u32,
    pub lane: u32,
}

impl Statistics {
    /// Learns these rewards, and tells no rule. Only a strategy that never forgets can.
    pub(in crate::strategy::agent) fn add_each(&mut self, rewards: &[LateReward], used: usize) {
        let (width, lane_t) = (self.width(), self.lane_t.as_deref_mut().expect("the plan has uneven lanes"));
        self.counter.edit(|tallies| {
            let mut add = |slot: usize, lane: usize, reward| {
                let (n, sum) = (&mut tallies.n[slot], &mut tallies.sum[slot]);
                (*n, *sum) = (*n + 1.0, *sum + reward);
                self.extras.add(slot, 1.0, reward, *n, || *sum / *n);
                lane_t[lane] += 1.0;
            };
            rewards.iter().for_each(|late| add(late.slot as usize, late.lane as usize, late.reward));
            // Spare lanes repeat the last trial.
            for copy in 1..=width - used {
                let of_last = rewards.iter().filter(|late| late.lane as usize + 1 == used);
                of_last
                    .for_each(|late| add(late.slot as usize + copy, late.lane as usize + copy, late.reward));
            }
        });
    }
    /// Learns a reward in some lanes. Only a strategy that never forgets can.
    pub(in crate::strategy::agent) fn add_some(
        &mut self,
        slots: &Row<u32>,
        rewards: &Row<f64>,
    ) -> &ChangedArms {
        self.counter.add_some(slots, rewards, 1.0, self.initial);
        let lane_t = self.lane_t.as_deref_mut().expect("the plan has uneven lanes");
        lane_t.iter_mut().zip(&**rewards).for_each(|(t, reward)| *t += f64::from(!reward.is_nan()));
        self.extras.update(1.0, rewards, &mut self.counter.held)
    }

    /// Puts each reward in the place of the 0 that was learnt for the pull in its round.
    pub(in crate::strategy::agent) fn correct(
        &mut self,
        slots: &Row<u32>,
        rewards: &Row<f64>,
        rounds: &Row<u64>,
        mut refresh: impl FnMut(&ChangedArms),
    ) {
        self.counter.add_some(slots, rewards, 0.0, self.initial);
        let lanes = self.scratch.lanes().filter(|&lane| !rewards[lane].is_nan());
        let age = |lane: usize| self.learnt - rounds[lane];
        let (mut remembered, changed) = (*rewards, &mut self.counter.held);
        let changed = match &mut self.fading {
            Fading::Never | Fading::StepSize { .. } | Fading::Restart(_) => changed,
            Fading::Window(window) => {
                for lane in lanes.clone() {
                    if age(lane) >= window.length {
                        remembered[lane] = f64::NAN;
                    } else if rounds[lane] <= window.last_kept {
                        window.rewards.set(rounds[lane], lane, rewards[lane]);
                    }
                }
                window.tallies.add_some(slots, &remembered, 0.0, self.initial);
                &mut window.tallies.held
            }
            Fading::Discount { factor, counts, means } => {
                for lane in lanes {
                    let (slot, weight) = (slots[lane] as usize, libm::pow(*factor, age(lane) as f64));
                    means[slot] += weight * rewards[lane] / counts[slot];
                    self.extras.correct(slot, rewards[lane], weight, counts[slot], means[slot]);
                }
                return self.each_arm(refresh);
            }
        };
        for lane in lanes.filter(|&lane| !remembered[lane].is_nan()) {
            self.extras.correct(
                slots[lane] as usize,
                rewards[lane],
                1.0,
                changed.n[lane],
                changed.mean[lane],
            );
        }
        refresh(self.extras.read(changed));
    }
}
