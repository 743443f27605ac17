//! The one round of every problem: observe, choose, pay, learn, stop.

use super::Simulation;
use super::endings::Leads;
use super::pending::{Delays, Paid, PendingRewards};
use super::regret::RegretRows;
use crate::environment::{MeanError, Means, World};
use crate::random::{Lanes, Purpose, RandomBits};
use crate::simd::math::uniform;
use crate::simd::{InstructionSet, Mask, Row, lanes_in, vectorized};
use crate::strategy::{Agent, Counter, Kernel, LaneError, Tally, TallyGrid};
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

    /// Whether every trial has stopped for good.
    fn has_stopped(&self) -> bool {
        false
    }

    /// Whether any number of rounds now take no time. They pay no rewards.
    fn is_skipping(&self) -> bool {
        false
    }

    /// Each slot's pulls so far.
    fn pulls(&mut self) -> &[f64];
}

/// The strategy's side of a group, which plays any problem one round at a time.
pub struct Stepper<'a> {
    pub agent: Agent<'a>,
    pub leads: Leads,
    /// Each lane's tallies when it stopped, where the rest of its rewards are drawn in spans. Otherwise it is empty.
    pub stops: Vec<Option<Vec<Tally>>>,
    delays: Delays,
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
    pub fn new(simulation: &'a Simulation, lanes: &Lanes, means: &mut Means) -> Self {
        let mut agent = Agent::stepping(simulation.strategy, &simulation.problem, &simulation.plan, lanes);
        agent.set_present(1, &means.present);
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
            leads: Leads::new(simulation, lanes, means),
            stops: vec![None; if simulation.skips_after_stopping() { lanes.used } else { 0 }],
            delays: Delays::new(simulation.environment, lanes),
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
        let delays = self.delays.draw();
        if let Some(looks) = self.agent.looks() {
            looks.observe_round(*round, arms, rewards, delays);
        }
        let rewards = self.successes.as_mut().map_or(&*rewards, |successes| successes.of(rewards));
        self.pending.pass(&Paid { round: *round, slots: &world.slots, rewards, delays }, &mut self.agent);
        // Stop.
        self.agent.look(*round);
        let decided = self.leads.update(&mut self.agent, &world.means);
        if decided != 0 && !self.stops.is_empty() {
            self.note_stops(decided);
        }
        Ok(())
    }

    fn note_stops(&mut self, decided: Mask) {
        let stopped = decided & !self.agent.looks().map_or(Mask::MAX, |looks| looks.running);
        let tallies = self.paid.as_mut().unwrap_or(self.agent.counter()).all();
        lanes_in(stopped).for_each(|lane| self.stops[lane] = Some(tallies.lane(lane).collect()));
    }

    /// Counts the pulls up to `last` of trials that have all stopped.
    fn skip_to(&mut self, last: u64, Progress { round, world, arms, .. }: &mut Progress) {
        if let Some(looks) = self.agent.looks() {
            looks.overrule(&mut arms[..self.width]);
        }
        world.note_pulls(arms);
        let pulls = (last - std::mem::replace(round, last)) as f64;
        self.paid.as_mut().unwrap_or(self.agent.counter()).add_pulls(&world.slots, pulls);
    }

    /// The pulls and rewards so far, as they were paid.
    pub fn tallies(&mut self) -> &TallyGrid {
        self.paid.as_mut().map_or_else(|| self.agent.tallies(), Counter::all)
    }
}

impl Rounds for Stepper<'_> {
    fn play_to(&mut self, last: u64, progress: &mut Progress) -> Result<(), RoundError> {
        let had_stopped = self.has_stopped();
        if self.is_skipping() {
            self.skip_to(last, progress);
        }
        // It pauses when the last trial stops.
        while progress.round < last && self.has_stopped() == had_stopped {
            self.step(progress)?;
        }
        // Each choice checks for errors, but no choice may follow the last reward.
        self.agent.check(progress.round, !0).map_err(RoundError::Strategy)
    }

    fn has_stopped(&self) -> bool {
        self.agent.has_stopped()
    }

    fn is_skipping(&self) -> bool {
        self.has_stopped() && !self.stops.is_empty()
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
