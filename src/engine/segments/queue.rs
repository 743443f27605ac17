//! The pulls that a segment's copy has played, and that some lanes have yet to take.

use crate::random::Lanes;
use crate::simd::Row;
use crate::strategy::Tally;
use itertools::izip;

/// Each list goes round by round, and then lane by lane.
pub struct PullQueue {
    used: usize,
    /// With two segments or more, the limit on pairs keeps an arm within 16 bits. Lanes read these at scattered places.
    arms: Vec<u16>,
    rewards: Vec<f64>,
    /// Where each lane's next pull is.
    next: Row<usize>,
    /// Of the rewards that have been dropped, arm by arm and then lane by lane.
    sums: Vec<f64>,
}

impl PullQueue {
    pub fn new(&Lanes { used, arms, .. }: &Lanes) -> Self {
        let next = Row(std::array::from_fn(|lane| lane));
        Self { used, arms: Vec::new(), rewards: Vec::new(), next, sums: vec![0.0; arms * used] }
    }

    pub fn push(&mut self, arms: &Row<u32>, rewards: &Row<f64>) {
        if self.arms.len() + self.used > self.arms.capacity() {
            self.drop_taken();
        }
        self.arms.extend(arms[..self.used].iter().map(|&arm| arm as u16));
        self.rewards.extend_from_slice(&rewards[..self.used]);
    }

    /// The arm of a lane's next pull, if that has been played.
    #[inline(always)]
    pub fn take(&mut self, lane: usize) -> Option<u32> {
        let arm = *self.arms.get(self.next[lane])?;
        self.next[lane] += self.used;
        Some(arm.into())
    }

    /// That of the pull which a lane took last.
    pub fn reward(&self, lane: usize) -> f64 {
        self.rewards[self.next[lane] - self.used]
    }

    /// Adds the rewards of all the pulls that a lane has taken.
    pub fn add_rewards(&mut self, lane: usize, tallies: &mut [Tally]) {
        for place in (lane..self.next[lane]).step_by(self.used) {
            self.sums[usize::from(self.arms[place]) * self.used + lane] += self.rewards[place];
        }
        izip!(tallies, self.sums[lane..].iter().step_by(self.used)).for_each(|(tally, sum)| tally.sum += sum);
    }

    /// Drops the rounds before the last that every lane has taken, and leaves at least as much room again.
    fn drop_taken(&mut self) {
        let used = self.used;
        let taken = self.next[..used].iter().min().map_or(0, |first| (first / used).saturating_sub(1) * used);
        for (arms, rewards) in izip!(self.arms[..taken].chunks_exact(used), self.rewards.chunks_exact(used)) {
            for (lane, (&arm, reward)) in izip!(arms, rewards).enumerate() {
                self.sums[usize::from(arm) * used + lane] += reward;
            }
        }
        self.arms.drain(..taken);
        self.rewards.drain(..taken);
        self.arms.reserve(self.arms.len() + used);
        self.next[..used].iter_mut().for_each(|next| *next -= taken);
    }
}
