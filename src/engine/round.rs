//! The one round of every problem: observe, choose, pay, learn, stop.

use super::Simulation;
use super::pending::PendingRewards;
use super::regret::RegretRows;
use crate::environment::{MeanError, World};
use crate::random::{Lanes, Purpose, RandomBits};
use crate::simd::math::uniform;
use crate::simd::{InstructionSet, Row, vectorized};
use crate::strategy::{Agent, Counter, Kernel, LaneError, TallyGrid};
use itertools::izip;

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

/// Why a round could not be played.
pub enum RoundError {
    Mean(MeanError),
    Strategy(LaneError),
}

/// A way to play a group's rounds.
pub trait Rounds {
    fn play_to(&mut self, last: u64, progress: &mut Progress) -> Result<(), RoundError>;

    /// Each slot's pulls so far.
    fn pulls(&mut self) -> &[f64];
}

/// The strategy's side of a group, which plays any problem one round at a time.
pub struct Stepper<'a> {
    pub agent: Agent<'a>,
    pending: PendingRewards<'a>,
    /// The pulls and rewards as they were paid. Without it, the agent's own tallies are the same thing.
    paid: Option<Counter>,
    successes: Option<Successes>,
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

impl<'a> Stepper<'a> {
    /// `present` has the arms of the first round.
    pub fn new(simulation: &'a Simulation, lanes: &Lanes, present: &[u32]) -> Self {
        let mut agent = Agent::stepping(simulation.strategy, &simulation.problem, &simulation.plan, lanes);
        agent.set_present(1, present);
        let successes = || Successes {
            set: lanes.set,
            bits: RandomBits::new(lanes, Purpose::Binarizing, 1),
            row: Row::of(0.0),
        };
        let successes = agent.needs_successes().then(successes);
        let learns_as_paid = simulation.environment.is_immediate() && successes.is_none();
        let pending = PendingRewards::new(simulation, &agent, lanes);
        Self {
            agent,
            pending,
            paid: (!learns_as_paid).then(|| Counter::new(lanes)),
            successes,
            width: lanes.width,
        }
    }

    fn step(
        &mut self,
        Progress { round, world, regret, arms, rewards }: &mut Progress,
    ) -> Result<(), RoundError> {
        *round += 1;
        // Observe.
        if world.advance(*round).map_err(RoundError::Mean)? {
            self.agent.set_present(*round, &world.means.present);
        }
        // Choose.
        self.agent
            .choose(*round, self.paid.as_mut(), &mut arms[..self.width])
            .map_err(RoundError::Strategy)?;
        // Pay.
        world.pay(*round, arms, rewards);
        if let Some(paid) = &mut self.paid {
            paid.count(&world.slots, rewards);
        }
        regret.add_round(world, &**rewards);
        // Learn.
        let rewards = self.successes.as_mut().map_or(&*rewards, |successes| successes.of(rewards));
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
    fn play_to(&mut self, last: u64, progress: &mut Progress) -> Result<(), RoundError> {
        (progress.round..last).try_for_each(|_| self.step(progress))?;
        // Each choice checks for errors, but no choice may follow the last reward.
        self.agent.check(last, !0).map_err(RoundError::Strategy)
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
    ) -> Result<(), RoundError> {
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
