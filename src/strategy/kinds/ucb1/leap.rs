//! UCB1's leap. The leader is pulled for as long as its index is sure to stay above the ceiling, an upper
//! bound on the other arms' indices.

use crate::random::Stream;
use crate::strategy::agent::Setup;
use crate::strategy::agent::ln_t;
use crate::strategy::{LeapSupport, Leaper, LeapingTrial, Line};
use crate::strategy::{Tally, best_of};

/// The most runs of the leader that are played before the ceiling is computed again.
const RUNS_PER_CEILING: usize = 8;
/// With this few arms, rounds that are not leapt are mostly fused, and cost far less.
const FEW_ARMS: usize = 16;

pub const LEAP: LeapSupport = LeapSupport { earliest: 1 << 15, build: Ucb::boxed };

struct Ucb {
    c: f64,
    at_random: bool,
    /// Each arm's mean and 1 / sqrt(n).
    arms: Vec<(f64, f64)>,
}

impl Ucb {
    fn boxed(&Setup { strategy, .. }: &Setup) -> Box<dyn Leaper> {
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

    /// A line and a number of rounds. Within those rounds, the leader has the highest index for as long as
    /// its successes are above the line. `log` is ln t.
    fn leader_line(&self, trial: &dyn LeapingTrial, leader: usize, log: f64) -> (Line, u64) {
        let (t, n, radius) = (trial.t() as f64, trial.tallies()[leader].n, (self.c * log).sqrt());
        let ((mean, width), ceiling) = (self.arms[leader], self.ceiling(leader, radius));
        // The span is short enough that the other arms' indices rise by at most about a quarter of the lead.
        let lead = mean + radius * width - ceiling;
        let span = ((0.5 * t * log * lead / ceiling) as u64).clamp(1, trial.rounds_left());
        // ln(t + span) is at most ln t + span / t. The leader's bonus times n is radius × sqrt(n), which is
        // concave in n, so its chord over the span is a lower bound.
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
        // The cost of leaping is proportional to the other arms' pulls. The cost of a stepped round grows
        // with the number of arms.
        let stepping = (arms as f64 + 2.0) / if arms <= FEW_ARMS { 1600.0 } else { 160.0 };
        t - most_pulls < t * stepping.min(0.25)
    }

    fn leap(&mut self, trial: &mut dyn LeapingTrial, stream: &mut Stream) {
        let log = ln_t(trial.t() as f64);
        let leader = best_of(self.indices((self.c * log).sqrt()), self.at_random.then_some(stream));
        let mut played = 0;
        if self.arms.iter().all(|(mean, _)| mean.is_finite()) {
            let (line, span) = self.leader_line(trial, leader, log);
            for _ in 0..RUNS_PER_CEILING {
                match trial.pull_while_above(leader, line, span - played) {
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
