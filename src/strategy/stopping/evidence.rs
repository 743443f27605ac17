//! The rewards that a stopping rule goes by. They are kept apart from the strategy's own, which may be forgotten, or
//! turned into successes, or from pulls after `stop_by`.

use super::Schedule;
use super::posteriors::Prior;
use crate::environment::Arrival;
use crate::probability::Moments;
use crate::random::StreamKey;
use crate::strategy::agent::Setup;
use std::cell::OnceCell;
use std::collections::BTreeMap;

/// With fewer rewards that are not 0, a sample variance is too rough to decide by.
pub const LEAST_NONZERO: f64 = 10.0;

/// Every lane's rewards, as they become known.
pub struct Ledger {
    arms: usize,
    /// What the next look will see, by lane and then by arm.
    seen: Vec<Moments>,
    /// Where pending rewards count as 0, the pulls that the next look will count.
    counted: Option<Vec<f64>>,
    /// The next look sees the rewards that arrive by this round.
    seen_until: u64,
    /// The rest, by the round from which looks see them.
    later: BTreeMap<u64, Vec<(usize, Entry)>>,
}

#[derive(Clone, Copy)]
enum Entry {
    Rewards(Moments),
    Pulls(f64),
}

/// Some pulls of one arm in one lane, whose rewards all arrive in time for the same looks.
pub struct Observation {
    pub lane: usize,
    pub arm: usize,
    pub rewards: Moments,
    /// The round of the last of the pulls, and the one in which its reward arrives, which may be `u64::MAX`.
    pub round: u64,
    pub arrival: u64,
}

impl Ledger {
    pub fn new(Setup { problem, lanes, .. }: &Setup) -> Self {
        let (arms, slots) = (lanes.arms, lanes.arms * lanes.used);
        let counted = (problem.arrival == Arrival::AsCorrections).then(|| vec![0.0; slots]);
        Self { arms, seen: vec![Moments::default(); slots], counted, seen_until: 0, later: BTreeMap::new() }
    }

    #[inline]
    pub fn add(
        &mut self,
        Observation { lane, arm, rewards, round, arrival }: Observation,
        schedule: &Schedule,
    ) {
        let slot = lane * self.arms + arm;
        if self.counted.is_some() {
            self.enter(slot, Entry::Pulls(rewards.n), round, schedule);
        }
        self.enter(slot, Entry::Rewards(rewards), arrival, schedule);
    }

    #[inline(always)]
    fn enter(&mut self, slot: usize, entry: Entry, arrival: u64, schedule: &Schedule) {
        if arrival <= self.seen_until {
            self.reveal(slot, entry);
        } else if let Some(round) = schedule.seen_from(arrival) {
            self.later.entry(round).or_default().push((slot, entry));
        }
    }

    #[inline(always)]
    fn reveal(&mut self, slot: usize, entry: Entry) {
        match entry {
            Entry::Rewards(rewards) => self.seen[slot].merge(rewards),
            Entry::Pulls(pulls) => self.counted.iter_mut().for_each(|counted| counted[slot] += pulls),
        }
    }

    /// Brings in the rewards that arrive by this round, for the next look.
    pub fn open(&mut self, round: u64) {
        self.seen_until = round;
        while let Some(entries) = self.later.first_entry().filter(|entries| *entries.key() <= round) {
            entries.remove().into_iter().for_each(|(slot, entry)| self.reveal(slot, entry));
        }
    }

    #[inline]
    pub fn get(&self, lane: usize, arm: usize) -> Moments {
        let mut moments = self.seen[lane * self.arms + arm];
        if let Some(counted) = &self.counted {
            moments.merge(Moments::repeated(counted[lane * self.arms + arm] - moments.n, 0.0, true));
        }
        moments
    }
}

/// What one look knows of the arms that are left in one trial. Its numbers are mirrored, so that higher is better.
pub struct Evidence<'a> {
    pub arms: &'a [Moments],
    /// The problem's number for each of those arms.
    pub numbers: &'a [u32],
    /// The control's place among them.
    pub control: Option<usize>,
    pub prior: &'a Prior,
    /// For a strategy that forgets, the successes and failures that it remembers. Posteriors go by these.
    pub remembered: Option<&'a [Moments]>,
    /// The stream that breaks ties, unless they go to the first arm.
    pub ties: Option<StreamKey>,
    pub(super) chances: OnceCell<Vec<f64>>,
}

impl Evidence<'_> {
    pub fn is_binary(&self) -> bool {
        self.prior.is_binary()
    }

    /// An arm with less could win or lose on its prior alone, or on a variance of 0.
    pub fn is_enough(&self, arm: &Moments) -> bool {
        if self.is_binary() { arm.n > 0.0 } else { arm.nonzero >= LEAST_NONZERO }
    }

    pub fn has_enough_of_each(&self) -> bool {
        self.arms.iter().all(|arm| self.is_enough(arm))
    }

    /// The place of the highest score.
    pub fn highest(&self, scores: impl Iterator<Item = f64> + Clone) -> usize {
        let is_tied = || crate::strategy::argmax::tied_for_best(scores.clone()).nth(1).is_some();
        crate::strategy::best_of(
            scores.clone(),
            self.ties.filter(|_| is_tied()).map(StreamKey::stream).as_mut(),
        )
    }

    /// Rates are worked out from the counts, so that equal ones tie exactly.
    #[inline]
    pub fn mean(&self, arm: &Moments) -> f64 {
        if self.is_binary() { arm.nonzero / arm.n } else { arm.mean }
    }

    /// The difference of two arms' means, and its standard error: the larger of Welch's and the pooled one.
    /// For rates it is Wald's.
    pub fn difference(&self, arm: Moments, other: Moments) -> [f64; 2] {
        let of_rate = |arm: &Moments| self.mean(arm) * (1.0 - self.mean(arm)) / arm.n;
        let variance = if self.is_binary() {
            of_rate(&arm) + of_rate(&other)
        } else {
            variances_of_means(&[arm, other]).sum()
        };
        [self.mean(&arm) - self.mean(&other), variance.sqrt()]
    }
}

/// The variance of all the arms' rewards about their own means.
pub fn pooled_variance(arms: &[Moments]) -> f64 {
    arms.iter().map(|arm| arm.squares).sum::<f64>() / arms.iter().map(|arm| arm.n - 1.0).sum::<f64>()
}

/// From each arm's own variance, or from the pooled one if that gives the larger total. An arm with few large rewards
/// often has a small variance just when its mean is low, and its own alone would make that look certain.
pub fn variances_of_means(arms: &[Moments]) -> impl Iterator<Item = f64> {
    let (pooled, own) = (pooled_variance(arms), |arm: &Moments| arm.squares / (arm.n - 1.0));
    let pools = arms.iter().map(|arm| (pooled - own(arm)) / arm.n).sum::<f64>() > 0.0;
    // Rewards that never vary still have means that differ in their last digit.
    let least = |arm: &Moments| (1e-14 * arm.mean) * (1e-14 * arm.mean) + 1e-200;
    arms.iter().map(move |arm| ((if pools { pooled } else { own(arm) }) / arm.n).max(least(arm)))
}
