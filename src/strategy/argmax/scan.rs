//! The highest score, with ties broken as `ties` says.

use crate::random::{Purpose, RandomBits, Stream};
use crate::simd::{Argmax, MAX_WIDTH, Score, Scores};
use crate::strategy::agent::Setup;
use rand::RngExt;

/// The random bits that choose among tied arms. `None` where a tie goes to the first arm.
pub struct Ties(Option<RandomBits>);

impl Ties {
    pub fn new(Setup { strategy, lanes, .. }: &Setup, purpose: Purpose) -> Self {
        Self(strategy.breaks_ties_at_random().then(|| RandomBits::new(lanes, purpose, 1)))
    }

    #[inline]
    pub fn draw(&mut self) -> &[u32] {
        self.0.as_mut().map_or(&[0; MAX_WIDTH], RandomBits::draw)
    }

    pub fn are_random(&self) -> bool {
        self.0.is_some()
    }
}

pub struct Scan {
    pub width: usize,
    pub ties: Ties,
    argmax: Argmax,
}

impl Scan {
    pub fn new(setup @ Setup { lanes, .. }: &Setup, purpose: Purpose) -> Self {
        Self {
            width: lanes.width,
            ties: Ties::new(setup, purpose),
            argmax: Argmax::new(lanes.set, lanes.arms),
        }
    }

    pub fn pick<T: Score>(&mut self, scores: impl Scores<T>, arms: &mut [u32]) {
        self.argmax.find(scores, self.ties.draw(), arms);
    }

    /// Each arm's chance of being picked in one lane.
    pub fn probabilities<T: Score>(&self, scores: impl Scores<T>, lane: usize) -> Vec<f64> {
        let slots = (lane..scores.slots()).step_by(self.width);
        argmax_probabilities(slots.map(|slot| scores.at(slot).into()), self.ties.are_random())
    }
}

/// A probability for each of `arms` arms: 1 for the arm `certain`, and 0 for the others.
pub fn one_hot(certain: u32, arms: usize) -> Vec<f64> {
    (0..arms as u32).map(|arm| f64::from(arm == certain)).collect()
}

/// Each arm's chance of being picked for the highest of these scores.
pub fn argmax_probabilities(scores: impl ExactSizeIterator<Item = f64> + Clone, at_random: bool) -> Vec<f64> {
    let mut probabilities = vec![0.0; scores.len()];
    let tied: Vec<usize> = tied_for_best(scores).take(if at_random { usize::MAX } else { 1 }).collect();
    tied.iter().for_each(|&arm| probabilities[arm] = 1.0 / tied.len() as f64);
    probabilities
}

/// The arm with the highest score. A tie is broken at random with `stream`, or else goes to the first arm.
pub fn best_of(scores: impl Iterator<Item = f64> + Clone, stream: Option<&mut Stream>) -> usize {
    let mut tied = tied_for_best(scores);
    let place = match (stream, tied.clone().count() as u32) {
        (Some(stream), count @ 2..) => stream.random_range(0..count),
        _ => 0,
    };
    tied.nth(place as usize).unwrap_or(0)
}

pub fn tied_for_best(scores: impl Iterator<Item = f64> + Clone) -> impl Iterator<Item = usize> + Clone {
    let top = scores.clone().fold(f64::NEG_INFINITY, crate::simd::math::max);
    scores.enumerate().filter(move |&(_, score)| score == top).map(|(arm, _)| arm)
}
