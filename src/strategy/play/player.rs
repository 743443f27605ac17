//! A rule, with the keys that all strategies share applied around it.

use super::stopping::Stopping;
use super::warm_up::WarmUp;
use super::{Cue, Decision, Exploration, Lesson, Memory, Rule, Setup, Sheet, Tallies, Tally, Turn, explored};
use crate::environment::Rewards;
use crate::random::{Lanes, Purpose, Words};
use crate::simd::math::uniform;
use crate::simd::{Mask, Row, first_lanes, vectorized};
use crate::strategy::kind::Reads;
use crate::strategy::{Stage, Strategy};
use itertools::izip;

/// A lane whose rule could not choose, and why.
pub struct Fault {
    pub lane: usize,
    pub reason: String,
}

/// How one trial chooses for as long as it learns nothing.
pub enum Plan {
    /// Each round on its own, with these chances.
    Mixed(Vec<f64>),
    /// The least pulled of these arms, with ties `shuffled` or in order.
    Dealt { arms: Vec<usize>, shuffled: bool },
}

pub struct Player<'a> {
    strategy: &'a Strategy,
    stage: Stage,
    lanes: Lanes,
    rule: Box<dyn Rule>,
    /// Whether the rule has missed changes to the memory. It is told of none until it first has to choose.
    is_behind: bool,
    memory: Memory,
    warm_up: Option<WarmUp>,
    /// The share of the rounds that go to any arm at random, for `min_share`.
    mixing: Option<(f64, Words)>,
    /// Turns rewards between 0 and 1 into successes and failures.
    thinning: Option<(Words, Row<f64>)>,
    stopping: Option<Stopping>,
}

impl<'a> Player<'a> {
    pub fn new(strategy: &'a Strategy, stage: Stage, lanes: &Lanes) -> Self {
        let (setup, kind) = (&Setup { strategy, stage: &stage, lanes, t: 0.0 }, strategy.record());
        let mixing =
            |share: f64| ((share * lanes.arms as f64).min(1.0), Words::new(lanes, Purpose::Mixing, 2));
        let thins = kind.reads == Reads::Successes && stage.rewards != Rewards::Binary;
        Self {
            strategy,
            stage,
            lanes: lanes.clone(),
            rule: (kind.build)(setup),
            is_behind: true,
            memory: Memory::new(setup),
            warm_up: WarmUp::new(setup),
            mixing: strategy.number("min_share").map(mixing),
            thinning: thins.then(|| (Words::new(lanes, Purpose::Thinning, 1), Row::of(0.0))),
            stopping: Stopping::new(setup),
        }
    }

    /// Chooses each lane's arm. `pulled` has the pulls so far, unless they are those of [`Self::tallies`].
    pub fn choose(
        &mut self,
        round: u64,
        pulled: Option<&mut Tallies>,
        arms: &mut [u32],
    ) -> Result<(), Fault> {
        let is_dealt = self.warm_up.as_mut().is_some_and(|warm_up| warm_up.deals(round, arms));
        let has_stopped = self.stopping.as_ref().is_some_and(|stopping| stopping.running == 0);
        let mut overruled =
            if is_dealt || has_stopped { Mask::MAX } else { self.consult(round, pulled, arms) };
        if let Some(stopping) = &self.stopping {
            overruled |= stopping.overrule(arms);
        }
        let turn = Turn { round, t: self.memory.t, memory: &self.memory };
        let unused = !first_lanes(self.lanes.used);
        self.rule.fault(&turn, overruled | unused).map_or(Ok(()), Err)
    }

    /// Asks the rule, and says in which lanes the warm-up overruled it.
    fn consult(&mut self, round: u64, pulled: Option<&mut Tallies>, arms: &mut [u32]) -> Mask {
        self.outgrow();
        let was_behind = std::mem::take(&mut self.is_behind);
        if self.rule.expires(self.memory.t) || was_behind {
            self.memory.recall(|changed| self.rule.refresh(changed));
        }
        self.rule.choose(&Turn { round, t: self.memory.t, memory: &self.memory }, arms);
        if let Some((share, words)) = self.mixing.as_mut().filter(|_| !is_testing(&*self.rule)) {
            Exploration::new(*share, round, self.lanes.arms, words.draw()).overrule(self.lanes.set, arms);
        }
        let warm_up = self.warm_up.as_mut().filter(|warm_up| !warm_up.is_over(&self.memory));
        warm_up.map_or(0, |warm_up| warm_up.overrule(&mut self.memory, pulled, arms))
    }

    /// Builds the rule again once its precision is not enough.
    #[inline]
    fn outgrow(&mut self) {
        if self.memory.t > self.rule.good_until() {
            let (stage, lanes) = (&self.stage, &self.lanes.branch(0));
            let setup = Setup { strategy: self.strategy, stage, lanes, t: self.memory.t };
            (self.rule, self.is_behind) = ((self.strategy.record().build)(&setup), true);
        }
    }

    /// The next round of a sprint, whose rewards are not learnt until [`Self::catch_up`].
    #[inline]
    pub fn cue(&mut self) -> Cue<'_> {
        self.outgrow();
        self.memory.t += 1.0;
        self.rule.cue(self.memory.t - 1.0)
    }

    /// Takes over trials that have these tallies after `round`.
    pub fn catch_up(&mut self, round: u64, tallies: &Sheet) {
        (self.memory.tallies, self.memory.learnt) = (Tallies::new(&self.lanes), 0);
        self.memory.absorb(round, tallies);
        self.is_behind = true;
    }

    /// The law of a lane's last choice, for a strategy that has one.
    pub fn plan(&self, round: u64, lane: usize) -> Plan {
        if let Some(Decision { arm, stop_round: Some(_), .. }) = self.decision(lane) {
            return Plan::Dealt { arms: vec![arm], shuffled: false };
        }
        if let Some(warm_up) = self.warm_up.as_ref().filter(|warm_up| !warm_up.is_over(&self.memory)) {
            let is_short =
                |arm: &usize| warm_up.is_short(self.memory.tallies.get(arm * self.lanes.width + lane));
            return Plan::Dealt {
                arms: (0..self.lanes.arms).filter(is_short).collect(),
                shuffled: self.strategy.breaks_ties_at_random(),
            };
        }
        if is_testing(&*self.rule) {
            return Plan::Dealt { arms: Vec::from_iter(0..self.lanes.arms), shuffled: false };
        }
        let chances = self.rule.chances(&Turn { round, t: self.memory.t, memory: &self.memory }, lane);
        Plan::Mixed(explored(self.mixing.as_ref().map_or(0.0, |(share, _)| *share), chances))
    }

    /// A value for each slot that must come back with a reward pulled now.
    pub fn notes(&self) -> Option<&[f64]> {
        self.rule.notes()
    }

    /// Learns one reward in each lane.
    pub fn learn(&mut self, slots: &Row<u32>, rewards: &Row<f64>, notes: &[f64]) {
        let thinned = self.thinning.as_mut().map(|(words, successes)| {
            let words = words.draw();
            vectorized!(
                self.lanes.set,
                for (success, &word, &reward) in izip!(&mut **successes, words, &**rewards) {
                    *success = f64::from(uniform(word) < reward);
                }
            );
            &*successes
        });
        let (rewards, width) = (thinned.unwrap_or(rewards), self.lanes.width);
        self.memory.learn(slots, rewards, |changed| {
            if !self.is_behind {
                self.rule.refresh(changed);
            }
        });
        let (slots, rewards) = (&slots[..width], &rewards[..width]);
        self.rule.observe(&Lesson { slots, rewards, notes, learnt: self.memory.learnt });
    }

    /// Learns `rounds` rewards in each lane at once, for a strategy that has a law.
    pub fn absorb(&mut self, rounds: u64, tallies: &Sheet, notes: &[f64]) {
        self.memory.absorb(rounds, tallies);
        self.memory.recall(|changed| self.rule.refresh(changed));
        let slots = Vec::from_iter(0..tallies.sum.len() as u32);
        self.rule.observe(&Lesson {
            slots: &slots,
            rewards: &tallies.sum,
            notes,
            learnt: self.memory.learnt,
        });
    }

    /// Stops the trials that should stop after `round`.
    pub fn look(&mut self, round: u64) {
        if let Some(stopping) = &mut self.stopping {
            stopping.look(round, &self.memory);
        }
    }

    /// The next round after `round` that a stretch must not pass: a look, or the last round of a test.
    pub fn next_milestone(&self, round: u64) -> Option<u64> {
        let look = self.stopping.as_ref().and_then(|stopping| stopping.next_look(round, &self.memory));
        look.into_iter().chain(self.rule.test_length().filter(|&length| length > round)).min()
    }

    /// Otherwise it learns them as successes and failures.
    pub fn learns_rewards_as_paid(&self) -> bool {
        self.thinning.is_none()
    }

    /// Of all that it has learnt.
    pub fn tallies(&mut self) -> &Sheet {
        self.memory.tallies.all()
    }

    /// What a lane still remembers of each arm. Empty unless the strategy forgets.
    pub fn remembered(&self, lane: usize) -> Vec<Tally> {
        let arms = if self.memory.forgets() { self.lanes.arms } else { 0 };
        (0..arms).map(|arm| self.memory.evidence(arm * self.lanes.width + lane)).collect()
    }

    pub fn decision(&self, lane: usize) -> Option<Decision> {
        let committed = self.rule.commitment().map(|decisions| decisions[lane]);
        self.stopping.as_ref().and_then(|stopping| stopping.decisions[lane]).or(committed)
    }
}

fn is_testing(rule: &dyn Rule) -> bool {
    rule.test_length().is_some() && rule.commitment().is_none()
}
