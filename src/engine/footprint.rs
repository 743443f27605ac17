//! The memory that playing a cell takes, and how many trials a group can then hold.

use super::pending::{bytes_each, most_waiting};
use super::{Simulation, leaps, stopped};
use crate::environment::Arrival;
use crate::simd::{MAX_WIDTH, VECTOR};
use crate::strategy::{FastPath, Forgetting, Pace};

/// The most slots in a group: those that fit the first cache if each round reads them all, and otherwise
/// those that fit the second.
const SLOTS_SEARCHED: usize = 1 << 11;
const SLOTS_HELD: usize = 1 << 15;
/// The most rewards that a group keeps for a window, a batch or a delay, unless one vector needs more.
const MOST_REMEMBERED: u64 = 1 << 21;
/// The most that a group's rules keep, unless one vector needs more.
const MOST_RULE_BYTES: u64 = 4 << 20;
/// The most that a group's linear models and their features take, unless one vector needs more.
const MOST_MODEL_BYTES: u64 = 48 << 10;
/// What the engine keeps for one arm of one trial, beside what the rule does.
const BYTES_PER_ARM: u64 = 96;

/// What looks keep of a reward that they have yet to see, with room to grow.
const BYTES_FOR_LOOKS: u64 = 96;

impl Simulation<'_> {
    /// Keeps each group within so many bytes, if one trial fits. Values do not depend on it.
    pub fn within(self, memory: u64) -> Self {
        Self { memory, ..self }
    }

    /// The memory of a group of so many trials, in parts, each with the key of the spec that decides it.
    pub fn footprint(&self, trials: usize) -> [(&'static str, u64); 7] {
        let (environment, arms) = (self.environment, self.arms as u64);
        let trials = self.block().max(trials as u64);
        let lanes = trials.next_multiple_of(VECTOR as u64);
        let waiting = match self.plan.pace {
            // Each batch is cut in two, and each part has a count, two totals and a probability for each arm.
            Pace::WholeBatches(_) => lanes * 32 * arms * self.most_waiting_spans(),
            Pace::Steps | Pace::Leaps(_) => {
                let for_looks = if self.strategy.stops() { BYTES_FOR_LOOKS } else { 0 };
                trials * (bytes_each(environment) + for_looks) * most_waiting(environment)
            }
        };
        let dimension = self.problem.features.dimension as u64;
        let is_stepped = matches!(self.plan.pace, Pace::Steps);
        let copies = if self.strategy.is_per_segment() { self.problem.segments as u64 } else { 1 };
        let waiting = match self.strategy.reads_features() {
            _ if !is_stepped => copies * waiting,
            true => waiting + lanes * 8 * dimension * most_waiting(environment),
            false => waiting,
        };
        // Lanes have had different numbers of each segment's visitors, by some sds of that number.
        let lead = if is_stepped { 6 * ((copies - 1) * environment.horizon).isqrt() } else { 0 };
        let pairs = self.problem.segments as u64 * arms;
        [
            ("arms", lanes * (pairs * BYTES_PER_ARM + copies * arms * self.strategy.bytes_per_arm())),
            ("features", lanes * 2 * copies * self.strategy.model_bytes(&self.problem)),
            ("per_segment", trials * 32 * lead + (copies - 1) * (32 << 10)),
            (if environment.typical_delay() >= environment.batch { "delay" } else { "batch" }, waiting),
            ("window", copies * trials * 12 * self.strategy.most_remembered(environment.horizon)),
            ("shuffle", trials * environment.shuffle_bytes()),
            ("horizon", trials * environment.horizon * self.strategy.bytes_per_reward(&self.problem)),
        ]
    }

    fn most_waiting_spans(&self) -> u64 {
        let (environment, batch) = (self.environment, self.plan.batch);
        let batches = most_waiting(environment).div_ceil(batch);
        // The longest of a batch's random delays is some tens of times their mean.
        let waiting = if environment.random_delay.is_some() { 30 * batches } else { batches };
        waiting * (1 + batch.min(environment.horizon).div_ceil(environment.constant_rounds()))
    }

    /// The trials in a group: fewer where each one keeps much, so that they stay in the caches.
    pub fn width(&self) -> usize {
        let lanes_differ = (self.problem.arrival == Arrival::AtRandom || self.strategy.restarts())
            && !self.plan.takes(FastPath::UnevenLanes);
        if lanes_differ || self.strategy.drops_arms() || self.strategy.block(&self.problem) == Some(1) {
            return 1;
        }
        let (batch, delay) = (self.environment.batch, self.environment.typical_delay());
        let (window, is_rescored) = match self.strategy.forgetting() {
            Forgetting::Window(length) => (length, true),
            Forgetting::Discount(_) | Forgetting::Restart => (0, true),
            Forgetting::Never | Forgetting::StepSize(_) => (0, false),
        };
        let scans = !self.plan.takes(FastPath::CachedLeader) && !self.plan.takes(FastPath::Tree);
        let (remembered, reads_all) =
            (window + batch + delay, scans || is_rescored || self.environment.moves());
        let mut lanes = if reads_all { SLOTS_SEARCHED } else { SLOTS_HELD } / self.arms;
        if !self.skips_rounds() {
            lanes = lanes.min((MOST_REMEMBERED / remembered) as usize);
        }
        let history = self.environment.horizon * self.strategy.bytes_per_reward(&self.problem);
        lanes = lanes
            .min((MOST_RULE_BYTES / (self.arms as u64 * self.strategy.bytes_per_arm() + history)) as usize);
        lanes = lanes.min((MOST_MODEL_BYTES / self.strategy.model_bytes(&self.problem).max(1)) as usize);
        let mut width = 1 << lanes.clamp(VECTOR, MAX_WIDTH).ilog2();
        while width > 1 && self.footprint(width).iter().map(|part| part.1).sum::<u64>() > self.memory {
            width /= 2;
        }
        width
    }

    /// How many rounds past `round` one trial of a group may get before all the others have reached it.
    pub fn most_rounds_ahead(&self, round: u64) -> u64 {
        match self.plan.pace {
            Pace::Steps => 0,
            Pace::Leaps(leaping) => leaps::first_checkpoint(self, leaping).max(round / 4),
            Pace::WholeBatches(_) if self.strategy.stops() => self.plan.batch.max(stopped::span_end(round)),
            Pace::WholeBatches(_) => self.plan.batch,
        }
    }
}
