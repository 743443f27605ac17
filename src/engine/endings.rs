//! What a group's trials decided, held against the true means.

use super::Simulation;
use super::regret::Regret;
use crate::environment::Means;
use crate::random::Lanes;
use crate::simd::{Mask, lanes_in};
use crate::strategy::{Agent, Decision, LookScore, Rule};

/// What is known of a trial at its end, besides its tallies.
#[derive(Default)]
pub struct Ending<'a> {
    /// Where it was summed round by round. Otherwise it follows from the pulls.
    pub regret: Option<Regret>,
    /// The regret of always pulling the control, where that does not follow from the last means.
    pub control_regret: Option<f64>,
    pub decision: Option<Decision>,
    /// How much better the decision's arm truly was than the control, or without one than the best other arm.
    pub lead: f64,
    pub scores: &'a [LookScore],
}

/// Each lane's lead, which is taken when it decides, since the means may move on.
pub struct Leads {
    horizon: u64,
    leads: Vec<f64>,
}

impl Leads {
    /// Comes before the first round.
    pub fn new(simulation: &Simulation, lanes: &Lanes, means: &mut Means) -> Self {
        if simulation.cell.has_outcomes() {
            means.keep_history();
        }
        Self { horizon: simulation.environment.horizon, leads: vec![f64::NAN; lanes.used] }
    }

    /// Takes the agent's new decisions, and returns their lanes.
    #[inline]
    pub fn update<R: Rule + ?Sized>(&mut self, agent: &mut Agent<R>, means: &Means) -> Mask {
        let decided = agent.take_decided();
        for lane in lanes_in(decided) {
            let lead = |Decision { arm, round, .. }| means.lead(lane, arm, round.min(self.horizon));
            self.leads[lane] = agent.decision(lane).map_or(f64::NAN, lead);
        }
        decided
    }

    pub fn ending<'a, R: Rule + ?Sized>(
        &self,
        lane: usize,
        agent: &'a Agent<R>,
        means: &Means,
    ) -> Ending<'a> {
        Ending {
            regret: None,
            control_regret: means.control_regret(lane, self.horizon),
            decision: agent.decision(lane),
            lead: self.leads[lane],
            scores: agent.scores(lane),
        }
    }
}
