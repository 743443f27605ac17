//! What a strategy may know of its environment.

use super::Strategy;
use crate::environment::{
    Arrival, Environment, Family, FeatureLayout, Mirror, Model, RandomDelay, Rewards, Support, each_arm,
};
use itertools::Itertools;

#[derive(Debug, Clone)]
pub struct Problem {
    pub arms: usize,
    pub horizon: u64,
    pub batch: u64,
    pub delay: u64,
    pub random_delay: Option<RandomDelay>,
    pub arrival: Arrival,
    pub control: Option<usize>,
    pub rewards: Rewards,
    pub support: Support,
    /// The default of `family`.
    pub model: Model,
    /// A strategy learns mirrored rewards, so that it always seeks the highest.
    pub mirror: Mirror,
    /// For revenue, the amount that each arm pays, where it never varies.
    pub prices: Vec<Option<f64>>,
    /// Whether arms join or leave, be it past the horizon.
    pub has_turnover: bool,
    /// The rounds after which they do, in order.
    pub turnovers: Vec<u64>,
    /// The arms that are absent in some round, in order.
    pub transient_arms: Vec<usize>,
    /// The last round after which an arm joins, or 0.
    pub last_join: u64,
    /// The rounds after which means change, each with those arms. Only an oracle may look.
    pub changes: Vec<(u64, Vec<u32>)>,
    /// Whether they also move in ways that are not among those.
    pub moves_gradually: bool,
    /// Whether arms are stationary Bernoulli, and each reward is learnt at once.
    pub is_classic: bool,
    /// Where the rewards of many pulls can be drawn as totals.
    pub totals: Option<BatchFacts>,
    pub has_contexts: bool,
    pub features: FeatureLayout,
    /// 1 where there are none.
    pub segments: usize,
    /// The sds of the noise and of the weights that a linear model takes by default.
    pub linear_scales: [f64; 2],
}

/// What decides whether drawing batches whole is valid for a strategy, and whether it pays.
#[derive(Debug, Clone, Copy)]
pub struct BatchFacts {
    pub counts_payments: bool,
    /// About how many rounds pass between changes to the means or the arms.
    pub constant_rounds: u64,
    /// The most rounds in one total.
    pub most_rounds: f64,
}

impl Problem {
    pub fn of(environment: &Environment) -> Self {
        let (&Environment { horizon, batch, .. }, (model, support)) = (environment, environment.model());
        let arms = each_arm(if environment.has_turnover() { environment.listed_arms() } else { &[] });
        let totals = |family: &Family| BatchFacts {
            counts_payments: family.pays_amounts(),
            constant_rounds: environment.constant_rounds(),
            most_rounds: match support.whole && family.rewards != Rewards::Binary {
                // Past this, a float does not hold a whole number exactly.
                true => 1e15 / environment.mean_range().1,
                false => f64::INFINITY,
            },
        };
        Self {
            arms: environment.arm_count(),
            horizon,
            batch,
            delay: environment.delay,
            random_delay: environment.random_delay,
            arrival: environment.arrival(),
            control: environment.control,
            turnovers: environment.turnovers(),
            rewards: environment.rewards(),
            support,
            model,
            mirror: environment.mirror(),
            prices: environment.fixed_prices(),
            has_turnover: environment.has_turnover(),
            transient_arms: arms
                .clone()
                .positions(|arm| !(arm.is_present(1) && arm.is_present(horizon)))
                .collect(),
            last_join: arms.map(|arm| arm.joins).filter(|&joins| joins < horizon).max().unwrap_or(0),
            changes: environment.changed_arms(),
            moves_gradually: environment.moves_gradually(),
            is_classic: environment.is_stationary_bernoulli() && environment.is_immediate(),
            totals: environment.family().filter(|_| !environment.paying().contexts_vary()).map(totals),
            has_contexts: environment.has_contexts(),
            features: environment.feature_layout(),
            segments: environment.segments().map_or(1, |segments| segments.shares.len()),
            linear_scales: environment.linear_scales(),
        }
    }

    /// A copy for one segment has no context. It counts only its own rounds, so any wait for a reward is random in those.
    pub fn met_by(self, strategy: &Strategy) -> Self {
        if !strategy.is_per_segment() {
            return self;
        }
        let is_immediate = (self.batch, self.delay, self.arrival) == (1, 0, Arrival::InOrder);
        let arrival = if is_immediate { Arrival::InOrder } else { Arrival::AtRandom };
        Self { arrival, features: FeatureLayout::CONSTANT, ..self }
    }
}
