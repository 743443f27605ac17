//! Thompson sampling: a round can go to another arm only if some draw crosses a threshold.
//!
//! Draws are logits. Each arm has a clock that rings, in each round, with a chance that bounds its
//! crossing. A ring is thinned to a true crossing, and all rounds between rings are the leader's.

use super::{Course, Leaper, Leaping, Line};
use crate::probability::{LogitBeta, logistic};
use crate::random::{Stream, exponential, logit_of_beta, open_uniform, wait};
use crate::strategy::{Strategy, best_of};

/// A clock is valid only below 1, and draws on the near side of the threshold should not be rare.
const MOST_BOUND: f64 = 0.95;
// Costs, in units of one arm's stepped round.
const RING_COST: f64 = 250.0;
const STRETCH_COST: f64 = 50.0;
const PLAN_COST: f64 = 400.0;

pub const THOMPSON: Leaping = Leaping { earliest: 1 << 13, build: Thompson::boxed };

struct Thompson {
    priors: Vec<[f64; 2]>,
    eager: bool,
    plan: Option<Plan>,
    /// The round, counted from 0, in which each arm's clock next rings. Empty until they are wound.
    rings: Vec<u64>,
    draws: Vec<f64>,
}

struct Plan {
    leader: usize,
    threshold: f64,
    /// The leader's bound holds while it is above this.
    floor: Line,
    bounds: Vec<f64>,
    /// Of a round, on average.
    cost: f64,
}

impl Thompson {
    fn boxed(strategy: &Strategy, arms: usize) -> Box<dyn Leaper> {
        let draws = vec![0.0; arms];
        Box::new(Self { priors: strategy.priors(arms), eager: false, plan: None, rings: Vec::new(), draws })
    }

    fn shapes(&self, course: &dyn Course, arm: usize) -> (f64, f64) {
        let (tally, [a, b]) = (course.tallies()[arm], self.priors[arm]);
        (a + tally.sum, b + (tally.n - tally.sum))
    }

    /// The bound on a rival's crossing, if it has a valid one.
    fn rival_bound(&self, course: &dyn Course, arm: usize, threshold: f64) -> Option<f64> {
        let (a, b) = self.shapes(course, arm);
        let rival = LogitBeta::overstated(a, b);
        Some(rival.envelope(threshold)).filter(|&bound| rival.mode < threshold && bound < MOST_BOUND)
    }

    /// The plan whose threshold is `z` of the leader's sd below its floor.
    fn plan_at(&self, course: &dyn Course, leader: usize, z: f64) -> Option<Plan> {
        let ((a, b), [prior_a, prior_b]) = (self.shapes(course, leader), self.priors[leader]);
        let now = LogitBeta::overstated(a, b);
        let lowest = now.mode - z * now.scale() / 4.0;
        let (rate, threshold) = (logistic(lowest), lowest - z * now.scale());
        let at_floor = LogitBeta::overstated(rate * (a + b), logistic(-lowest) * (a + b));
        let bound = |arm| match arm == leader {
            true => Some(at_floor.envelope(threshold)).filter(|&bound| bound < MOST_BOUND),
            false => self.rival_bound(course, arm, threshold),
        };
        let bounds: Vec<f64> = (0..self.priors.len()).map(bound).collect::<Option<_>>()?;
        let floor = Line { rate, base: rate * (prior_a + prior_b) - prior_a };
        let (safe, arms) = (course.stride(leader, floor), bounds.len() as f64);
        let cost = (RING_COST + 3.0 * arms) * bounds.iter().sum::<f64>() + STRETCH_COST / safe;
        (safe > 0.0).then_some(Plan { leader, threshold, floor, bounds, cost })
    }

    /// Lowers the threshold for as long as that makes rounds cheaper.
    fn replan(&mut self, course: &dyn Course) {
        let leader = best_of(course.tallies().iter().map(|tally| tally.n), None);
        let (mut z, mut best) = (if self.eager { 0.6 } else { 1.8 }, None::<Plan>);
        let negligible = PLAN_COST * self.priors.len() as f64 / course.left() as f64;
        while let Some(plan) = self.plan_at(course, leader, z) {
            if best.as_ref().is_some_and(|best| plan.cost >= best.cost) || best.insert(plan).cost < negligible
            {
                break;
            }
            z *= 1.3;
        }
        self.plan = best;
        self.rings.clear();
    }

    /// A draw from beyond the threshold, with the probability of that tail over `bound`.
    fn crossing(&self, course: &dyn Course, arm: usize, plan: &Plan, stream: &mut Stream) -> Option<f64> {
        let (a, b) = self.shapes(course, arm);
        let (posterior, depth) = (LogitBeta::new(a, b), exponential(stream));
        let slope = posterior.ln_density(plan.threshold).1;
        let draw = plan.threshold - depth / slope;
        let ratio = libm::exp(posterior.ln_density(draw).0 + depth) / slope.abs();
        (open_uniform(stream) * plan.bounds[arm] < ratio).then_some(draw)
    }

    /// The winner of a round in which some clocks ring.
    fn contest(&mut self, course: &dyn Course, plan: &Plan, stream: &mut Stream) -> usize {
        let (t, &Plan { leader, threshold, .. }) = (course.t(), plan);
        let mut rival_above = false;
        for arm in 0..self.draws.len() {
            self.draws[arm] = f64::NEG_INFINITY;
            if self.rings[arm] == t {
                self.rings[arm] = wait(stream, plan.bounds[arm]).saturating_add(t + 1);
                if let Some(draw) = self.crossing(course, arm, plan, stream) {
                    self.draws[arm] = draw;
                    rival_above |= arm != leader;
                }
            }
        }
        let leader_below = self.draws[leader].is_finite();
        // Only the draws on the same side of the threshold as a crossing can matter.
        let matters = |arm: usize| if rival_above { arm == leader && !leader_below } else { arm != leader };
        if !rival_above && !leader_below {
            return leader;
        }
        for arm in (0..self.draws.len()).filter(|&arm| matters(arm)) {
            let (a, b) = self.shapes(course, arm);
            let mut draws = std::iter::repeat_with(|| logit_of_beta(stream, a, b));
            self.draws[arm] =
                draws.find(|&draw| (draw >= threshold) == (arm == leader)).expect("draws never end");
        }
        best_of(self.draws.iter().copied(), None)
    }

    /// Plays towards the next ring, or that round, and says whether the plan still holds.
    fn follow(&mut self, plan: &mut Plan, course: &mut dyn Course, stream: &mut Stream) -> bool {
        let t = course.t();
        if self.rings.is_empty() {
            self.rings.extend(plan.bounds.iter().map(|&bound| wait(stream, bound).saturating_add(t)));
        }
        let calm = self.rings.iter().fold(u64::MAX, |first, &ring| first.min(ring)) - t;
        if calm > 0 {
            return course.hold(plan.leader, plan.floor, calm.min(course.left())) > 0;
        }
        if course.stays_above(plan.leader, plan.floor, 1.0) == 0 {
            return false;
        }
        let winner = self.contest(course, plan, stream);
        course.step(winner);
        if winner != plan.leader {
            let Some(bound) = self.rival_bound(course, winner, plan.threshold) else { return false };
            (plan.bounds[winner], self.rings[winner]) =
                (bound, wait(stream, bound).saturating_add(course.t()));
        }
        true
    }
}

impl Leaper for Thompson {
    fn begin(&mut self, course: &dyn Course, eager: bool) -> bool {
        // Planning itself is not worth it while the other arms have had a fifth of the rounds.
        let most_pulls = course.tallies().iter().map(|tally| tally.n).fold(0.0, f64::max);
        self.eager = eager;
        (eager || most_pulls > 0.8 * course.t() as f64) && {
            self.replan(course);
            self.plan.as_ref().is_some_and(|plan| plan.cost < self.priors.len() as f64 + 1.0)
        }
    }

    fn leap(&mut self, course: &mut dyn Course, stream: &mut Stream) {
        if let Some(mut plan) = self.plan.take() {
            if self.follow(&mut plan, course, stream) {
                self.plan = Some(plan);
                return;
            }
        } else {
            for _ in 0..course.left().min(if self.eager { 1 } else { 8 }) {
                for arm in 0..self.draws.len() {
                    let (a, b) = self.shapes(course, arm);
                    self.draws[arm] = logit_of_beta(stream, a, b);
                }
                course.step(best_of(self.draws.iter().copied(), None));
            }
        }
        self.replan(course);
    }
}
