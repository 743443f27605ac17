//! The one round of every problem: observe, choose, pay, learn, stop.

use super::Simulation;
use super::endings::Leads;
use super::learner::Learner;
use super::pending::{Delays, Paid};
use super::regret::RegretRows;
use crate::environment::{MeanError, Means, World};
use crate::random::Lanes;
use crate::simd::{Mask, Row, lanes_in};
use crate::strategy::{Kernel, LaneError, Tally};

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
    pub learner: Learner<'a>,
    pub leads: Leads,
    /// Each lane's tallies when it stopped, where the rest of its rewards are drawn in spans. Otherwise it is empty.
    pub stops: Vec<Option<Vec<Tally>>>,
    delays: Delays,
    width: usize,
}

impl<'a> Stepper<'a> {
    pub fn new(simulation: &'a Simulation, lanes: &Lanes, means: &mut Means) -> Self {
        Self {
            learner: Learner::new(simulation, lanes, &means.present),
            leads: Leads::new(simulation, lanes, means),
            stops: vec![None; if simulation.skips_after_stopping() { lanes.used } else { 0 }],
            delays: Delays::new(simulation.environment, lanes),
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
            self.learner.agent.set_present(*round, &world.means.present);
        }
        // Choose.
        self.learner.choose(*round, world.features.as_ref(), arms).map_err(RoundError::Strategy)?;
        // Pay.
        world.pay(*round, arms, rewards);
        regret.add_round(world, &**rewards);
        // Learn.
        self.learner
            .learn(arms, Paid { round: *round, slots: &world.slots, rewards, delays: self.delays.draw() });
        // Stop.
        self.learner.agent.look(*round);
        let decided = self.leads.update(&mut self.learner.agent, &world.means);
        if decided != 0 && !self.stops.is_empty() {
            self.note_stops(decided);
        }
        Ok(())
    }

    fn note_stops(&mut self, decided: Mask) {
        let stopped = decided & !self.learner.agent.looks().map_or(Mask::MAX, |looks| looks.running);
        let tallies = self.learner.tallies();
        lanes_in(stopped).for_each(|lane| self.stops[lane] = Some(tallies.lane(lane).collect()));
    }

    /// Counts the pulls up to `last` of trials that have all stopped.
    fn skip_to(&mut self, last: u64, Progress { round, world, arms, .. }: &mut Progress) {
        if let Some(looks) = self.learner.agent.looks() {
            looks.overrule(&mut arms[..self.width]);
        }
        world.note_pulls(arms);
        let pulls = (last - std::mem::replace(round, last)) as f64;
        self.learner.counter().add_pulls(&world.slots, pulls);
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
        self.learner.agent.check(progress.round, !0).map_err(RoundError::Strategy)
    }

    fn has_stopped(&self) -> bool {
        self.learner.agent.has_stopped()
    }

    fn is_skipping(&self) -> bool {
        self.has_stopped() && !self.stops.is_empty()
    }

    fn pulls(&mut self) -> &[f64] {
        &self.learner.tallies().n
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
