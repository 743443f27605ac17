//! UCB1's leap. The leader keeps the rounds for as long as its index is sure to stay above a ceiling over the rest.

use crate::random::Stream;
use crate::strategy::agent::ln_t;
use crate::strategy::{LeapRecord, Leaper, LeapingTrial, Line};
use crate::strategy::{Strategy, Tally, best_of};

/// Spans that share one ceiling.
const SPANS: usize = 8;
/// With this few arms, rounds that are not leapt are mostly fused, and cost far less.
const FEW_ARMS: usize = 16;

pub const LEAP: LeapRecord = LeapRecord { earliest: 1 << 15, build: Ucb::boxed };

struct Ucb {
    c: f64,
    at_random: bool,
    /// Each arm's mean and 1 / sqrt(n).
    arms: Vec<(f64, f64)>,
}

impl Ucb {
    fn boxed(strategy: &Strategy, _: usize) -> Box<dyn Leaper> {
        Box::new(Self {
            c: strategy.value("c"),
            at_random: strategy.breaks_ties_at_random(),
            arms: Vec::new(),
        })
    }

    fn indices(&self, radius: f64) -> impl Iterator<Item = f64> + Clone {
        self.arms.iter().map(move |(mean, width)| mean + radius * width)
    }

    /// The highest index among the other arms.
    fn ceiling(&self, leader: usize, radius: f64) -> f64 {
        let rivals = self.indices(radius).enumerate().filter(|(arm, _)| *arm != leader);
        rivals.fold(0.0, |top, (_, index)| crate::simd::math::max(top, index))
    }

    /// A line above which the leader keeps the lead, and the rounds for which that holds.
    fn barrier(&self, trial: &dyn LeapingTrial, leader: usize, log: f64) -> (Line, u64) {
        let (t, n, radius) = (trial.t() as f64, trial.tallies()[leader].n, (self.c * log).sqrt());
        let ((mean, width), ceiling) = (self.arms[leader], self.ceiling(leader, radius));
        // Few enough rounds that the others' climb takes about a quarter of the lead.
        let lead = mean + radius * width - ceiling;
        let span = ((0.5 * t * log * lead / ceiling) as u64).clamp(1, trial.left());
        // ln(t + span) is at most this, and a chord lies below the leader's bonus, which is concave in n.
        let ceiling = self.ceiling(leader, (self.c * (log + span as f64 / t)).sqrt());
        let slope = radius / (n.sqrt() + (n + span as f64).sqrt());
        (Line { rate: ceiling - slope, base: slope * n - radius * n.sqrt() }, span)
    }
}

fn mean_and_width(&Tally { n, sum }: &Tally) -> (f64, f64) {
    if n > 0.0 { (sum / n, 1.0 / n.sqrt()) } else { (f64::INFINITY, 0.0) }
}

impl Leaper for Ucb {
    fn begin(&mut self, trial: &dyn LeapingTrial, _: bool) -> bool {
        self.arms.clear();
        self.arms.extend(trial.tallies().iter().map(mean_and_width));
        let (t, arms) = (trial.t() as f64, self.arms.len());
        let most_pulls = trial.tallies().iter().map(|tally| tally.n).fold(0.0, f64::max);
        // Leaps cost in proportion to the other arms' pulls, and a stepped round more with more arms.
        let stepping = (arms as f64 + 2.0) / if arms <= FEW_ARMS { 1600.0 } else { 160.0 };
        t - most_pulls < t * stepping.min(0.25)
    }

    fn leap(&mut self, trial: &mut dyn LeapingTrial, stream: &mut Stream) {
        let log = ln_t(trial.t() as f64);
        let leader = best_of(self.indices((self.c * log).sqrt()), self.at_random.then_some(stream));
        let mut played = 0;
        if self.arms.iter().all(|(mean, _)| mean.is_finite()) {
            let (line, span) = self.barrier(trial, leader, log);
            for _ in 0..SPANS {
                match trial.hold(leader, line, span - played) {
                    0 => break,
                    run => played += run.min(span - played),
                }
                if played == span {
                    break;
                }
            }
        }
        if played == 0 {
            trial.step(leader);
        }
        self.arms[leader] = mean_and_width(&trial.tallies()[leader]);
    }
}
