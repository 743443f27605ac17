//! An agent, with all that lies between a reward and its learning.

use super::Simulation;
use super::pending::{Paid, PendingRewards};
use crate::environment::Features;
use crate::random::{Lanes, Purpose, RandomBits};
use crate::simd::math::uniform;
use crate::simd::{InstructionSet, Row, vectorized};
use crate::strategy::{Agent, Counter, LaneError, TallyGrid};
use itertools::izip;

pub struct Learner<'a> {
    pub agent: Agent<'a>,
    pending: PendingRewards<'a>,
    /// The pulls and rewards as they were paid. Without it, the agent's own tallies are the same thing.
    paid: Option<Counter>,
    successes: Option<Successes>,
    /// The features of the arms last pulled, for a strategy that reads them.
    pulled: Option<Features>,
    width: usize,
}

/// Turns rewards between 0 and 1 into successes and failures, for a rule that counts those.
struct Successes {
    set: InstructionSet,
    bits: RandomBits,
    row: Row<f64>,
}

impl Successes {
    fn of(&mut self, rewards: &Row<f64>) -> &Row<f64> {
        let bits = self.bits.draw();
        vectorized!(self.set, {
            izip!(&mut *self.row, bits, &**rewards)
                .for_each(|(success, &bits, &reward)| *success = f64::from(uniform(bits) < reward));
        });
        &self.row
    }
}

impl<'a> Learner<'a> {
    pub fn new(
        simulation @ Simulation { strategy, problem, plan, .. }: &'a Simulation,
        lanes: &Lanes,
        present: &[u32],
    ) -> Self {
        let mut agent = Agent::stepping(strategy, problem, plan, lanes);
        agent.set_present(1, present);
        let successes = || Successes {
            set: lanes.set,
            bits: RandomBits::new(lanes, Purpose::Binarizing, 1),
            row: Row::of(0.0),
        };
        let successes = agent.needs_successes().then(successes);
        let learns_as_paid = simulation.environment.is_immediate() && successes.is_none();
        Self {
            pending: PendingRewards::new(simulation, &agent, lanes),
            agent,
            paid: (!learns_as_paid).then(|| Counter::new(lanes)),
            successes,
            pulled: strategy.reads_features().then(|| Features::new(problem.features.dimension, lanes, 0.0)),
            width: lanes.width,
        }
    }

    #[inline]
    pub fn choose(
        &mut self,
        round: u64,
        context: Option<&Features>,
        arms: &mut Row<u32>,
    ) -> Result<(), LaneError> {
        self.agent.choose(round, self.paid.as_mut(), context, &mut arms[..self.width])?;
        if let Some((pulled, context)) = self.pulled.as_mut().zip(context) {
            pulled.choose_from(context, &**arms);
        }
        Ok(())
    }

    /// Takes the rewards of the `arms` last chosen, and teaches the agent all that are then due.
    #[inline]
    pub fn learn(&mut self, arms: &Row<u32>, paid: Paid) {
        if let Some(counter) = &mut self.paid {
            counter.count(paid.slots, paid.rewards);
        }
        if let Some(looks) = self.agent.looks() {
            looks.observe_round(paid.round, arms, paid.rewards, paid.delays);
        }
        let rewards = self.successes.as_mut().map_or(paid.rewards, |successes| successes.of(paid.rewards));
        self.pending.pass(&Paid { rewards, ..paid }, self.pulled.as_ref(), &mut self.agent);
    }

    /// The pulls and rewards so far, as they were paid.
    pub fn counter(&mut self) -> &mut Counter {
        self.paid.as_mut().unwrap_or(self.agent.counter())
    }

    pub fn tallies(&mut self) -> &TallyGrid {
        self.counter().all()
    }
}
