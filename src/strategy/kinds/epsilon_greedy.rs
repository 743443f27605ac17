//! The best mean, with a share of the rounds spent at random.

use super::prelude::*;
use crate::random::Words;
use crate::simd::MAX_WIDTH;
use crate::strategy::leap;
use crate::strategy::play::{Aim, Cue, Exploration, Standings, explored, share_of_best};

pub static KIND: Kind = Kind {
    rule: "with probability {epsilon} any of the K arms, else the best mean",
    source: "Sutton and Barto (2018), Reinforcement Learning, section 2.2",
    parameters: &[
        Parameter::number("epsilon", Bounds::SHARE, Number(0.1), "The share of the rounds that explore."),
        Parameter::number(
            "decay",
            Bounds::POSITIVE,
            Unset("none"),
            "The share is then min(epsilon, decay / t).",
        ),
    ],
    leaping: Some(leap::GREEDY),
    // Until then, two means that differ do so by at least a single's step.
    last_in_singles: Some(|_| 1 << 13),
    searches: |_| false,
    ..Kind::new("epsilon-greedy", build)
};

/// The share of the rounds that explore.
#[derive(Clone, Copy)]
pub struct Epsilon {
    most: f64,
    decay: f64,
}

impl Epsilon {
    pub fn of(strategy: &Strategy) -> Self {
        Self { most: strategy.value("epsilon"), decay: strategy.number("decay").unwrap_or(f64::INFINITY) }
    }

    pub fn at(self, t: f64) -> f64 {
        min(self.decay / t, self.most)
    }
}

struct Greedy {
    set: InstructionSet,
    arms: usize,
    width: usize,
    epsilon: Epsilon,
    at_random: bool,
    words: Words,
    standings: Standings,
}

fn build(&Setup { strategy, lanes, .. }: &Setup) -> Box<dyn Rule> {
    Box::new(Greedy {
        set: lanes.set,
        arms: lanes.arms,
        width: lanes.width,
        epsilon: Epsilon::of(strategy),
        at_random: strategy.breaks_ties_at_random(),
        words: Words::new(lanes, Purpose::Draws, 2),
        standings: Standings::new(lanes),
    })
}

/// A round that explores has no tie to break, so its second row of words serves for both.
fn tie_words(words: &[u32], at_random: bool) -> &[u32] {
    let width = words.len() / 2;
    if at_random { &words[width..] } else { &[0; MAX_WIDTH][..width] }
}

impl Rule for Greedy {
    fn refresh(&mut self, changed: &Changed) {
        self.standings.refresh(changed);
    }

    fn choose(&mut self, turn: &Turn, arms: &mut [u32]) {
        let words = self.words.draw();
        arms.copy_from_slice(self.standings.leaders(tie_words(words, self.at_random)));
        Exploration::new(self.epsilon.at(turn.t), turn.round, self.arms, words).overrule(self.set, arms);
    }

    fn cue(&mut self, t: f64) -> Cue<'_> {
        let words = self.words.draw();
        let aim = Aim::Mean(Exploration::new(self.epsilon.at(t), t as u64 + 1, self.arms, words));
        Cue { aim, tie_words: tie_words(words, self.at_random) }
    }

    fn chances(&self, turn: &Turn, lane: usize) -> Vec<f64> {
        let means = (0..self.arms).map(|arm| turn.memory.stat(arm * self.width + lane).mean);
        explored(self.epsilon.at(turn.t), share_of_best(means, self.at_random))
    }
}
