//! The arm with the highest draw in one trial, found without drawing most arms.
//!
//! Draws are logits. An arm well below the threshold is a candidate only in some rounds, with a probability that
//! bounds its chance of passing. In the rare round where no arm passes, the rest are drawn from below the threshold.
//! `docs/sampling.md` has the details.

use super::calendar::Calendar;
use crate::probability::LogitBeta;
use crate::random::{Stream, logit_of_beta, quick_exponential};
use itertools::{Itertools, izip};

/// An arm with a higher bound is drawn from its whole posterior in every round.
const MOST_BOUND: f64 = 0.9;
/// A new threshold costs time for each arm, so it is kept for so many rounds, or so many draws, for each arm.
const ROUNDS_KEPT: usize = 3;
const DRAWS_KEPT: usize = 24;

pub struct HighestDraw {
    stream: Stream,
    posteriors: Vec<LogitBeta>,
    /// None for an arm that is drawn in every round.
    tails: Vec<Option<Tail>>,
    /// Each arm and its shapes, as given since the last round.
    changes: Vec<(usize, (f64, f64))>,
    threshold: f64,
    /// These three start again with each threshold.
    calendar: Calendar,
    draws: usize,
    lowest_winner: f64,
    candidates: Vec<Candidate>,
}

/// The exponential curve that bounds a posterior's density above the threshold.
#[derive(Clone, Copy)]
struct Tail {
    /// At the threshold.
    ln_density: f64,
    scale: f64,
    /// The mean of an exponential whose whole part is the wait until the arm is next a candidate.
    mean_wait: f64,
}

#[derive(Clone, Copy)]
struct Candidate {
    arm: usize,
    tail: Option<Tail>,
    draw: f64,
}

impl Tail {
    fn above(posterior: &LogitBeta, threshold: f64) -> Option<Self> {
        if threshold <= posterior.mode {
            return None;
        }
        let (ln_density, slope) = posterior.ln_density(threshold);
        let scale = 1.0 / slope.abs();
        let bound = libm::exp(ln_density) * scale;
        (bound < MOST_BOUND).then(|| Self { ln_density, scale, mean_wait: 1.0 / libm::log1p(-bound).abs() })
    }
}

#[inline]
fn wait(tail: Option<Tail>, stream: &mut Stream) -> u32 {
    tail.map_or(0, |tail| (tail.mean_wait * quick_exponential(stream)) as u32)
}

impl HighestDraw {
    /// No arm can pass the first threshold, so the first round draws them all.
    pub fn new(stream: Stream, posteriors: Vec<LogitBeta>) -> Self {
        let (arms, threshold) = (posteriors.len(), f64::INFINITY);
        Self {
            stream,
            tails: vec![Tail::above(&posteriors[0], threshold); arms],
            posteriors,
            changes: Vec::new(),
            threshold,
            calendar: Calendar::new(arms, ROUNDS_KEPT * arms),
            draws: 0,
            lowest_winner: f64::INFINITY,
            candidates: Vec::new(),
        }
    }

    pub fn reshape(&mut self, arm: usize, shapes: (f64, f64)) {
        if self.changes.len() == 2 * self.posteriors.len() {
            self.keep_latest_changes();
        }
        if !self.changes.is_empty() || shapes != (self.posteriors[arm].a, self.posteriors[arm].b) {
            self.changes.push((arm, shapes));
        }
    }

    fn keep_latest_changes(&mut self) {
        self.changes.reverse();
        self.changes.sort_by_key(|&(arm, _)| arm);
        self.changes.dedup_by_key(|&mut (arm, _)| arm);
    }

    /// How often an arm is reshaped depends on the other lanes, so only its net change may cost a random number.
    fn apply_changes(&mut self) {
        self.keep_latest_changes();
        for (arm, (a, b)) in self.changes.drain(..) {
            if (self.posteriors[arm].a, self.posteriors[arm].b) != (a, b) {
                self.posteriors[arm] = LogitBeta::new(a, b);
                self.tails[arm] = Tail::above(&self.posteriors[arm], self.threshold);
                self.calendar.remove(arm);
                self.calendar.add(arm, wait(self.tails[arm], &mut self.stream));
            }
        }
    }

    /// Plays a round.
    pub fn next_arm(&mut self) -> usize {
        self.apply_changes();
        self.propose();
        let Some(winner) = self.highest_above_threshold() else { return self.highest_below_threshold() };
        self.lowest_winner = self.lowest_winner.min(winner.draw);
        if self.calendar.is_over() || self.draws > DRAWS_KEPT * self.posteriors.len() {
            self.set_threshold(self.lowest_winner);
        }
        winner.arm
    }

    /// Gives each arm that is due a draw: from its tail's curve, or else from its posterior.
    fn propose(&mut self) {
        self.candidates.clear();
        // In a loop of their own, the tails' cache misses overlap.
        let due = self.calendar.take_round().map(|arm| Candidate { arm, tail: self.tails[arm], draw: 0.0 });
        self.candidates.extend(due);
        for &mut Candidate { arm, tail, ref mut draw } in &mut self.candidates {
            *draw = match tail {
                Some(tail) => self.threshold + tail.scale * quick_exponential(&mut self.stream),
                None => logit_of_beta(&mut self.stream, self.posteriors[arm].a, self.posteriors[arm].b),
            };
            self.calendar.add(arm, wait(tail, &mut self.stream));
        }
        self.draws += self.candidates.len();
    }

    /// Tests the candidates from the highest down, since those below the first that is accepted do not matter.
    fn highest_above_threshold(&mut self) -> Option<Candidate> {
        loop {
            let top = self.candidates.iter().map(|candidate| candidate.draw).fold(self.threshold, f64::max);
            let place = self.candidates.iter().position(|candidate| candidate.draw == top)?;
            let highest @ Candidate { arm, tail: Some(tail), draw } = self.candidates[place] else {
                return Some(self.candidates[place]);
            };
            let ln_curve = tail.ln_density - (draw - self.threshold) / tail.scale;
            if quick_exponential(&mut self.stream) > ln_curve - self.posteriors[arm].ln_density(draw).0 {
                return Some(highest);
            }
            self.candidates.swap_remove(place);
        }
    }

    /// The candidates that are left are the arms without a tail, whose draws stand.
    #[cold]
    fn highest_below_threshold(&mut self) -> usize {
        let drawn = self.candidates.iter().map(|candidate| (candidate.arm, candidate.draw));
        let others = izip!(0.., &self.posteriors, &self.tails).filter(|(.., tail)| tail.is_some());
        let others = others.map(|(arm, &LogitBeta { a, b, .. }, _)| {
            let mut draws = std::iter::repeat_with(|| logit_of_beta(&mut self.stream, a, b));
            (arm, draws.find(|&draw| draw < self.threshold).expect("draws never end"))
        });
        // The threshold falls to the draw of this rank: further with more arms, since such a round then costs more.
        let rank = self.posteriors.len().ilog2().max(7) as usize - 5;
        let mut highest = drawn.chain(others).k_largest_by(rank, |one, other| one.1.total_cmp(&other.1));
        let winner = highest.next().expect("there is an arm");
        self.set_threshold(highest.next_back().unwrap_or(winner).1);
        winner.0
    }

    fn set_threshold(&mut self, threshold: f64) {
        (self.threshold, self.lowest_winner, self.draws) = (threshold, f64::INFINITY, 0);
        self.calendar.restart();
        // Arms with few pulls often have the same posterior, so each copies its tail from the last such arm.
        let mut last_alike = [[u32::MAX; 64]; 16];
        for (arm, posterior @ &LogitBeta { a, b, .. }) in self.posteriors.iter().enumerate() {
            let last =
                std::mem::replace(&mut last_alike[a as usize % 16][b as usize % 64], arm as u32) as usize;
            let is_alike = self.posteriors.get(last).is_some_and(|other| (other.a, other.b) == (a, b));
            self.tails[arm] = if is_alike { self.tails[last] } else { Tail::above(posterior, threshold) };
            self.calendar.add(arm, wait(self.tails[arm], &mut self.stream));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::probability::chances_of_being_best;
    use crate::random::StreamKey;
    use crate::simd::InstructionSet;

    #[test]
    fn each_arm_wins_with_its_chance_of_being_best() {
        let close = (0..300).map(|arm| (f64::from(1 + arm % 7), f64::from(2 + arm % 11))).collect_vec();
        let cases = [
            close,
            vec![(0.001, 0.001), (0.3, 0.05), (2.0, 0.5), (1.0, 1.0)],
            vec![(3.0, 900.0), (1.0, 300.0), (9.0, 2000.0), (1.0, 5000.0)],
            vec![(5e11, 5e11), (5e11 + 1e6, 5e11), (4.9e3, 5.1e3), (1.0, 9.0)],
        ];
        for (case, shapes) in izip!(0.., cases) {
            let posteriors = shapes.iter().map(|&(a, b)| LogitBeta::new(a, b)).collect_vec();
            let mut highest = HighestDraw::new(StreamKey::of_trial(0, case).stream(), posteriors.clone());
            let (rounds, mut wins) = (400_000.0, vec![0.0; shapes.len()]);
            for round in 0..rounds as usize {
                wins[highest.next_arm()] += 1.0;
                // A change too small to matter still takes an arm out of the calendar, wherever it is.
                let (arm, turn) = (round % shapes.len(), round / shapes.len() % 2);
                highest.reshape(arm, (7.0, 7.5));
                highest.reshape(arm, (shapes[arm].0, shapes[arm].1 * (1.0 + 1e-13 * turn as f64)));
            }
            let chances = chances_of_being_best(InstructionSet::available()[0], &posteriors);
            for (arm, wins, chance) in izip!(0.., wins, chances) {
                let sd = (rounds * chance * (1.0 - chance)).sqrt();
                assert!(
                    (wins - rounds * chance).abs() <= 4.5 * sd + 2.0,
                    "case {case}, arm {arm}: {wins}, {chance}"
                );
            }
        }
    }
}
