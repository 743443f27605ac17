//! The upper confidence bound of Hoeffding's inequality.

use super::prelude::*;
use crate::environment::Rewards;
use crate::simd::{Along, Score};
use crate::strategy::leap;
use crate::strategy::play::{Aim, Cue, Entry, Reach, Ties, Tournaments, share_of_best, width};

pub static KIND: Kind = Kind {
    rule: "the largest mean + sqrt({c} ln t / n)",
    source: "Auer, Cesa-Bianchi and Fischer (2002), Finite-time analysis of the multiarmed bandit problem",
    parameters: &[Parameter::number(
        "c",
        Bounds { least: 0.0, ..Bounds::SCALED },
        Scaled(2.0, 2),
        "How much to explore. Sutton and Barto's c is the square root of this one.",
    )],
    leaping: Some(leap::UCB),
    last_in_singles: Some(last_in_singles),
    searches: |arms| arms <= MOST_SEARCHED,
    ..Kind::new("ucb1", build)
};

/// With more arms than this, a tournament in each lane is quicker than a search in vectors.
const MOST_SEARCHED: usize = 256;

struct Ucb1<T> {
    set: InstructionSet,
    good_until: f64,
    reach: Reach,
    means: Grid<T>,
    widths: Grid<T>,
    /// The reach at the last choice.
    distance: T,
    chooser: Chooser,
}

/// Up to this t, one reward from 0 to 1 moves an index by hundreds of a single's steps.
fn last_in_singles(strategy: &Strategy) -> u64 {
    if strategy.value("c") <= 1000.0 { 1 << 15 } else { 0 }
}

fn build(setup: &Setup) -> Box<dyn Rule> {
    let last = last_in_singles(setup.strategy) as f64;
    // A discount changes every arm's index in every round.
    if setup.lanes.arms > MOST_SEARCHED && !setup.strategy.has_any(&["discount"]) {
        Box::new(Crowd::new(setup))
    } else if setup.t <= last && setup.stage.rewards != Rewards::Any {
        build_in::<f32>(setup, last)
    } else {
        build_in::<f64>(setup, f64::INFINITY)
    }
}

fn build_in<T: Score>(setup @ &Setup { strategy, lanes, .. }: &Setup, good_until: f64) -> Box<dyn Rule> {
    Box::new(Ucb1 {
        set: lanes.set,
        good_until,
        reach: Reach::new(strategy.value("c")),
        means: lanes.grid(T::default()),
        widths: lanes.grid(T::default()),
        distance: T::default(),
        chooser: Chooser::new(setup, Purpose::Ties),
    })
}

/// The mean and 1 / sqrt(n), such that an untried arm's index is infinite and not NaN.
#[inline(always)]
pub(super) fn mean_and_width(Stat { n, mean, .. }: Stat) -> (f64, f32) {
    (if n > 0.0 { mean } else { f64::INFINITY }, width(n))
}

impl<T: Score> Rule for Ucb1<T> {
    fn refresh(&mut self, changed: &Changed) {
        changed.update(
            [&mut self.means, &mut self.widths],
            #[inline(always)]
            |stat, _| {
                let (mean, width) = mean_and_width(stat);
                [T::rounded(mean), T::from(width)]
            },
        );
    }

    fn good_until(&self) -> f64 {
        self.good_until
    }

    fn choose(&mut self, turn: &Turn, arms: &mut [u32]) {
        self.distance = T::rounded(self.reach.at(self.set, turn.t));
        self.chooser.pick(Along { values: &self.means, slopes: &self.widths, distance: self.distance }, arms);
    }

    fn cue(&mut self, t: f64) -> Cue<'_> {
        Cue { aim: Aim::Bound { reach: self.reach.at(self.set, t) }, tie_words: self.chooser.ties.draw() }
    }

    fn chances(&self, _: &Turn, lane: usize) -> Vec<f64> {
        self.chooser
            .chances(Along { values: &self.means, slopes: &self.widths, distance: self.distance }, lane)
    }
}

/// The same rule, for many arms.
struct Crowd {
    set: InstructionSet,
    arms: usize,
    has_bonus: bool,
    reach: Reach,
    tournaments: Tournaments,
    ties: Ties,
}

impl Crowd {
    fn new(setup @ &Setup { strategy, lanes, .. }: &Setup) -> Self {
        Self {
            set: lanes.set,
            arms: lanes.arms,
            has_bonus: strategy.value("c") > 0.0,
            reach: Reach::new(strategy.value("c")),
            tournaments: Tournaments::new(lanes),
            ties: Ties::new(setup, Purpose::Ties),
        }
    }
}

impl Rule for Crowd {
    fn refresh(&mut self, changed: &Changed) {
        self.tournaments.refresh(changed, |stat| {
            let (base, width) = mean_and_width(stat);
            Entry { base, slope: if self.has_bonus { width } else { 0.0 } }
        });
    }

    fn choose(&mut self, turn: &Turn, arms: &mut [u32]) {
        self.tournaments.rise(self.reach.at(self.set, turn.t));
        self.tournaments.winners(self.ties.draw(), arms);
    }

    fn chances(&self, _: &Turn, lane: usize) -> Vec<f64> {
        let (entries, best) = (self.tournaments.entries(lane), self.tournaments.best(lane));
        share_of_best(entries.take(self.arms).map(|entry| f64::from(entry == best)), self.ties.are_random())
    }
}
