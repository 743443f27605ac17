//! Sub-sampling duels: each arm's rewards against a random block of as many of the leader's.

mod sums;

use super::prelude::*;
use crate::environment::Rewards;
use crate::random::{RandomBits, Stream};
use crate::simd::math::below;
use crate::strategy::{Fallback, Setting};
use rand::seq::SliceRandom;
use sums::{Bits, RunningSums};

pub static KIND: Kind = Kind {
    rule: "each arm that wins a duel with the leader once, or the leader if none does, and then duels again. The \
        leader has the largest n, and among those the largest sum. An arm with a smaller n wins if its sum is at \
        least that of n of the leader's rewards in a row, from a random start",
    source: "Baudry, Kaufmann and Maillard (2020), Sub-sampling for efficient non-parametric bandit exploration. \
        Ties follow their code",
    parameters: &[Parameter::new(
        "forced_exploration",
        Domain::Flag,
        Fallback::Flag(false),
        "Whether an arm also wins the r-th set of duels while its n is below sqrt(ln r).",
    )],
    reads: Reads::Rewards,
    bytes_per_reward: |problem| if problem.rewards == Rewards::Binary { 1 } else { 16 },
    complete: |_, problem| match u32::try_from(problem.horizon) {
        Ok(_) => Ok(()),
        Err(_) => SettingError::at("kind", "`rb-sda` keeps every reward, and takes a horizon of at most 4e9"),
    },
    ..Kind::new("rb-sda", build)
};

struct SubSampling<R> {
    set: InstructionSet,
    rules: Rules,
    trials: Vec<Duels<R>>,
    /// For the start of each arm's block.
    bits: RandomBits,
}

struct Rules {
    present: Vec<u32>,
    forces_exploration: bool,
    is_shuffled: bool,
}

/// One trial's state.
struct Duels<R> {
    running_sums: Vec<R>,
    /// Each arm's n and sum, side by side for the duels.
    tallies: Vec<(u32, f64)>,
    leader: u32,
    /// The winners that are still to be pulled, the next one last.
    winners: Vec<u32>,
    sets: u64,
    stream: Stream,
}

fn build(setup: &Setup) -> Box<dyn Rule> {
    if setup.problem.rewards == Rewards::Binary {
        build_with::<Bits>(setup)
    } else {
        build_with::<Vec<f64>>(setup)
    }
}

fn build_with<R: RunningSums>(&Setup { strategy, lanes, .. }: &Setup) -> Box<dyn Rule> {
    let trial = |stream| Duels {
        running_sums: vec![R::empty(); lanes.arms],
        tallies: vec![(0, 0.0); lanes.arms],
        leader: 0,
        winners: Vec::new(),
        sets: 0,
        stream,
    };
    let rules = Rules {
        present: (0..lanes.arms as u32).collect(),
        forces_exploration: strategy.settings.get("forced_exploration") == Some(&Setting::Flag(true)),
        is_shuffled: strategy.breaks_ties_at_random(),
    };
    let trials = lanes.keys(Purpose::Draws).take(lanes.used).map(|key| trial(key.stream())).collect();
    Box::new(SubSampling {
        set: lanes.set,
        rules,
        trials,
        bits: RandomBits::new(&lanes.branch(0), Purpose::Draws, lanes.arms),
    })
}

impl<R: RunningSums> Duels<R> {
    /// `bits` gives an arm's random bits.
    #[inline(always)]
    fn duel(&mut self, rules: &Rules, bits: impl Fn(usize) -> u32) {
        self.sets += 1;
        let least =
            if rules.forces_exploration { libm::log(self.sets as f64).sqrt().ceil() as u32 } else { 0 };
        let (leaders, (most, _)) =
            (&self.running_sums[self.leader as usize], self.tallies[self.leader as usize]);
        for (arm, &(n, sum)) in self.tallies.iter().enumerate() {
            let wins = n < most && (leaders.is_at_most(below(bits(arm), most - n), n, sum) | (n < least));
            if wins && rules.present.binary_search(&(arm as u32)).is_ok() {
                self.winners.push(arm as u32);
            }
        }
        self.winners.reverse();
        if rules.is_shuffled && self.winners.len() > 1 {
            self.winners.shuffle(&mut self.stream);
        }
    }

    #[inline]
    fn challenge(&mut self, arm: u32) {
        if self.tallies[arm as usize] > self.tallies[self.leader as usize] {
            self.leader = arm;
        }
    }
}

impl<R: RunningSums> Rule for SubSampling<R> {
    fn choose(&mut self, _: &RoundState, arms: &mut [u32]) {
        let (bits, width) = (self.bits.draw(), arms.len());
        // For the processor's own instruction that counts bits.
        vectorized!(self.set, {
            let (bits, width) = (bits, width);
            for (lane, (arm, trial)) in izip!(&mut *arms, &mut self.trials).enumerate() {
                if trial.winners.is_empty() {
                    trial.duel(&self.rules, |arm| bits[arm * width + lane]);
                }
                *arm = trial.winners.pop().unwrap_or(trial.leader);
            }
        });
        repeat_last_trial(arms, self.trials.len());
    }

    fn learn(&mut self, feedback: &Feedback) {
        for (trial, (arm, reward)) in izip!(&mut self.trials, feedback.pulls()) {
            let (n, sum) = &mut trial.tallies[arm as usize];
            trial.running_sums[arm as usize].push(*n, reward, *sum + reward);
            (*n, *sum) = (*n + 1, *sum + reward);
            if arm != trial.leader && self.rules.present.binary_search(&arm).is_ok() {
                trial.challenge(arm);
            }
        }
    }

    fn set_present(&mut self, present: &[u32]) {
        self.rules.present = present.into();
        for trial in &mut self.trials {
            trial.winners.retain(|arm| present.binary_search(arm).is_ok());
            if present.binary_search(&trial.leader).is_err() {
                trial.leader = present[0];
            }
            present.iter().for_each(|&arm| trial.challenge(arm));
        }
    }
}
