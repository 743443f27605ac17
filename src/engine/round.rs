//! The one round of every problem: observe, choose, pay, learn, stop.

use super::Simulation;
use super::pending::PendingRewards;
use super::regret::RegretRows;
use crate::environment::World;
use crate::random::Lanes;
use crate::simd::Row;
use crate::strategy::{Agent, Counter, Kernel, LaneError, TallyGrid};

/// The environment's side of a group of trials, and what has happened in it so far.
pub struct Progress<'a> {
    /// The rounds played.
    pub round: u64,
    pub world: World<'a>,
    pub regret: RegretRows,
    /// The last round's pulls. Only stepped rounds keep their rewards.
    pub arms: Row<u32>,
    pub rewards: Row<f64>,
}

/// A way to play a group's rounds.
pub trait Rounds {
    fn play_to(&mut self, last: u64, progress: &mut Progress) -> Result<(), LaneError>;

    /// Each slot's pulls so far.
    fn pulls(&mut self) -> &[f64];
}

/// The strategy's side of a group, which plays any problem one round at a time.
pub struct Stepper<'a> {
    pub agent: Agent<'a>,
    pending: PendingRewards<'a>,
    /// The pulls and rewards as they were paid. Without it, the agent's own tallies are the same thing.
    paid: Option<Counter>,
    width: usize,
}

impl<'a> Stepper<'a> {
    pub fn new(simulation: &'a Simulation, lanes: &Lanes) -> Self {
        let agent = Agent::stepping(simulation.strategy, simulation.cell.problem(), &simulation.plan, lanes);
        let learns_as_paid = simulation.environment.is_immediate() && !agent.binarizes();
        let pending = PendingRewards::new(simulation.environment, &agent, lanes);
        Self { agent, pending, paid: (!learns_as_paid).then(|| Counter::new(lanes)), width: lanes.width }
    }

    fn step(
        &mut self,
        Progress { round, world, regret, arms, rewards }: &mut Progress,
    ) -> Result<(), LaneError> {
        *round += 1;
        // Observe.
        world.advance(*round);
        // Choose.
        self.agent.choose(*round, self.paid.as_mut(), &mut arms[..self.width])?;
        // Pay.
        world.pay(*round, arms, rewards);
        if let Some(paid) = &mut self.paid {
            paid.count(&world.slots, rewards);
        }
        regret.add_round(world, &**rewards);
        // Learn.
        self.pending.pass(*round, &world.slots, rewards, &mut self.agent);
        // Stop.
        self.agent.look(*round);
        Ok(())
    }

    /// The pulls and rewards so far, as they were paid.
    pub fn tallies(&mut self) -> &TallyGrid {
        self.paid.as_mut().map_or_else(|| self.agent.tallies(), Counter::all)
    }
}

impl Rounds for Stepper<'_> {
    fn play_to(&mut self, last: u64, progress: &mut Progress) -> Result<(), LaneError> {
        (progress.round..last).try_for_each(|_| self.step(progress))?;
        // Each choice checks for errors, but no choice may follow the last reward.
        self.agent.check(last, !0)
    }

    fn pulls(&mut self) -> &[f64] {
        &self.tallies().n
    }
}

impl Rounds for Box<dyn Kernel + '_> {
    fn play_to(
        &mut self,
        last: u64,
        Progress { round, world, arms, .. }: &mut Progress,
    ) -> Result<(), LaneError> {
        let sampler = world.sampler.as_bernoulli().expect("a kernel is built from a Bernoulli sampler");
        self.play(*round..last, sampler, arms);
        world.note_pulls(arms);
        *round = last;
        Ok(())
    }

    fn pulls(&mut self) -> &[f64] {
        Kernel::pulls(&mut **self)
    }
}
