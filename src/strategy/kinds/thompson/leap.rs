//! Thompson sampling's leap. A round can go to an arm other than the leader only if some draw crosses a threshold.
//!
//! Draws are logits. Each arm has a `bound`, an upper bound on the probability that its draw crosses. Each
//! round is a candidate for the arm's crossing with that probability, so the wait for a candidate is
//! geometric. The code calls a candidate a ring. Rejection sampling decides whether a ring is a true
//! crossing. The leader is pulled in all the rounds between rings. `docs/leaps.md` has the details.

use crate::probability::{LogitBeta, logistic};
use crate::random::{Stream, exponential, logit_of_beta, open_uniform, wait};
use crate::strategy::agent::Setup;
use crate::strategy::best_of;
use crate::strategy::{FastPath, LeapSupport, Leaper, LeapingTrial, Line};

/// The limit on an arm's bound. A bound is used as a probability, so it must be below 1. The margin keeps it
/// cheap to sample, by rejection, a draw that does not cross the threshold.
const MOST_BOUND: f64 = 0.95;
// Costs in time. Stepping one round costs 1 for each arm.
const RING_COST: f64 = 250.0;
const SPAN_COST: f64 = 50.0;
const PLAN_COST: f64 = 400.0;
/// Of stepping one round where only the arms near a threshold are drawn.
const THRESHOLD_STEP_COST: f64 = 90.0;

pub const LEAP: LeapSupport = LeapSupport { earliest: 1 << 13, build: ThompsonLeaper::boxed };

struct ThompsonLeaper {
    priors: Vec<[f64; 2]>,
    step_cost: f64,
    eager: bool,
    plan: Option<LeapPlan>,
    /// The round of each arm's next ring, counted from 0. Empty until the plan's waits are drawn.
    rings: Vec<u64>,
    draws: Vec<f64>,
}

struct LeapPlan {
    leader: usize,
    threshold: f64,
    /// The leader's bound holds while its successes are above this line.
    floor: Line,
    bounds: Vec<f64>,
    /// The average cost of a round.
    cost: f64,
}

impl ThompsonLeaper {
    fn boxed(setup: &Setup) -> Box<dyn Leaper> {
        let arms = setup.problem.arms;
        let step_cost =
            if setup.plan.takes(FastPath::Threshold) { THRESHOLD_STEP_COST } else { arms as f64 + 1.0 };
        let draws = vec![0.0; arms];
        Box::new(Self {
            priors: setup.priors(),
            step_cost,
            eager: false,
            plan: None,
            rings: Vec::new(),
            draws,
        })
    }

    fn shapes(&self, trial: &dyn LeapingTrial, arm: usize) -> (f64, f64) {
        let (tally, [a, b]) = (trial.tallies()[arm], self.priors[arm]);
        (a + tally.sum, b + (tally.n - tally.sum))
    }

    /// The bound on a rival's crossing, if it has a valid one.
    fn rival_bound(&self, trial: &dyn LeapingTrial, arm: usize, threshold: f64) -> Option<f64> {
        let (a, b) = self.shapes(trial, arm);
        let rival = LogitBeta::upper_bound(a, b);
        Some(rival.envelope(threshold)).filter(|&bound| rival.mode < threshold && bound < MOST_BOUND)
    }

    /// The plan whose floor is `z` / 4 sds below the leader's mode, and whose threshold is `z` sds below the
    /// floor. The mode and the sd are those of the logit of the leader's posterior.
    fn plan_at(&self, trial: &dyn LeapingTrial, leader: usize, z: f64) -> Option<LeapPlan> {
        let ((a, b), [prior_a, prior_b]) = (self.shapes(trial, leader), self.priors[leader]);
        let now = LogitBeta::upper_bound(a, b);
        let lowest = now.mode - z * now.scale() / 4.0;
        let (rate, threshold) = (logistic(lowest), lowest - z * now.scale());
        let at_floor = LogitBeta::upper_bound(rate * (a + b), logistic(-lowest) * (a + b));
        let bound = |arm| match arm == leader {
            true => Some(at_floor.envelope(threshold)).filter(|&bound| bound < MOST_BOUND),
            false => self.rival_bound(trial, arm, threshold),
        };
        let bounds: Vec<f64> = (0..self.priors.len()).map(bound).collect::<Option<_>>()?;
        let floor = Line { rate, base: rate * (prior_a + prior_b) - prior_a };
        let (safe, arms) = (trial.expected_run(leader, floor), bounds.len() as f64);
        let cost = (RING_COST + 3.0 * arms) * bounds.iter().sum::<f64>() + SPAN_COST / safe;
        (safe > 0.0).then_some(LeapPlan { leader, threshold, floor, bounds, cost })
    }

    /// Lowers the threshold for as long as that makes rounds cheaper.
    fn replan(&mut self, trial: &dyn LeapingTrial) {
        let leader = best_of(trial.tallies().iter().map(|tally| tally.n), None);
        let (mut z, mut best) = (if self.eager { 0.6 } else { 1.8 }, None::<LeapPlan>);
        let negligible = PLAN_COST * self.priors.len() as f64 / trial.rounds_left() as f64;
        while let Some(plan) = self.plan_at(trial, leader, z) {
            if best.as_ref().is_some_and(|best| plan.cost >= best.cost) || best.insert(plan).cost < negligible
            {
                break;
            }
            z *= 1.3;
        }
        self.plan = best;
        self.rings.clear();
    }

    /// Decides whether an arm's ring is a true crossing, which has probability (the tail's mass) / (the arm's
    /// bound). If it is, gives a draw from the tail beyond the threshold.
    fn crossing(
        &self,
        trial: &dyn LeapingTrial,
        arm: usize,
        plan: &LeapPlan,
        stream: &mut Stream,
    ) -> Option<f64> {
        let (a, b) = self.shapes(trial, arm);
        let (posterior, depth) = (LogitBeta::new(a, b), exponential(stream));
        let slope = posterior.ln_density(plan.threshold).1;
        let draw = plan.threshold - depth / slope;
        let ratio = libm::exp(posterior.ln_density(draw).0 + depth) / slope.abs();
        (open_uniform(stream) * plan.bounds[arm] < ratio).then_some(draw)
    }

    /// The winner of a round in which at least one arm has a ring.
    fn winner_at_ring(&mut self, trial: &dyn LeapingTrial, plan: &LeapPlan, stream: &mut Stream) -> usize {
        let (t, &LeapPlan { leader, threshold, .. }) = (trial.t(), plan);
        let mut rival_above = false;
        for arm in 0..self.draws.len() {
            self.draws[arm] = f64::NEG_INFINITY;
            if self.rings[arm] == t {
                self.rings[arm] = wait(stream, plan.bounds[arm]).saturating_add(t + 1);
                if let Some(draw) = self.crossing(trial, arm, plan, stream) {
                    self.draws[arm] = draw;
                    rival_above |= arm != leader;
                }
            }
        }
        let leader_below = self.draws[leader].is_finite();
        // If a rival crossed above the threshold, only the leader can still need a draw. If only the leader
        // crossed below it, every rival needs one.
        let matters = |arm: usize| if rival_above { arm == leader && !leader_below } else { arm != leader };
        if !rival_above && !leader_below {
            return leader;
        }
        for arm in (0..self.draws.len()).filter(|&arm| matters(arm)) {
            let (a, b) = self.shapes(trial, arm);
            let mut draws = std::iter::repeat_with(|| logit_of_beta(stream, a, b));
            self.draws[arm] =
                draws.find(|&draw| (draw >= threshold) == (arm == leader)).expect("draws never end");
        }
        best_of(self.draws.iter().copied(), None)
    }

    /// Plays some of the rounds before the next ring, or the ring's round if that is next. Returns whether
    /// the plan is still valid.
    fn follow(&mut self, plan: &mut LeapPlan, trial: &mut dyn LeapingTrial, stream: &mut Stream) -> bool {
        let t = trial.t();
        if self.rings.is_empty() {
            self.rings.extend(plan.bounds.iter().map(|&bound| wait(stream, bound).saturating_add(t)));
        }
        let quiet_rounds = self.rings.iter().fold(u64::MAX, |first, &ring| first.min(ring)) - t;
        if quiet_rounds > 0 {
            return trial.pull_while_above(plan.leader, plan.floor, quiet_rounds.min(trial.rounds_left()))
                > 0;
        }
        if trial.stays_above(plan.leader, plan.floor, 1.0) == 0 {
            return false;
        }
        let winner = self.winner_at_ring(trial, plan, stream);
        trial.step(winner);
        if winner != plan.leader {
            let Some(bound) = self.rival_bound(trial, winner, plan.threshold) else { return false };
            (plan.bounds[winner], self.rings[winner]) =
                (bound, wait(stream, bound).saturating_add(trial.t()));
        }
        true
    }
}

impl Leaper for ThompsonLeaper {
    fn begin(&mut self, trial: &dyn LeapingTrial, eager: bool) -> bool {
        // Making a plan is not worth its cost while the other arms have had a fifth of the rounds or more.
        let most_pulls = trial.tallies().iter().map(|tally| tally.n).fold(0.0, f64::max);
        self.eager = eager;
        (eager || most_pulls > 0.8 * trial.t() as f64) && {
            self.replan(trial);
            self.plan.as_ref().is_some_and(|plan| plan.cost < self.step_cost)
        }
    }

    fn leap(&mut self, trial: &mut dyn LeapingTrial, stream: &mut Stream) {
        if let Some(mut plan) = self.plan.take() {
            if self.follow(&mut plan, trial, stream) {
                self.plan = Some(plan);
                return;
            }
        } else {
            for _ in 0..trial.rounds_left().min(if self.eager { 1 } else { 8 }) {
                for arm in 0..self.draws.len() {
                    let (a, b) = self.shapes(trial, arm);
                    self.draws[arm] = logit_of_beta(stream, a, b);
                }
                trial.step(best_of(self.draws.iter().copied(), None));
            }
        }
        self.replan(trial);
    }
}
