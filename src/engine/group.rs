//! Trials that go through the rounds together, one in each vector lane.

use super::endings::Ending;
use super::observed::Observed;
use super::round::{Progress, Stepper};
use super::stopped::{self, Unobserved};
use super::trial::{OutcomeBuilder, Trial};
use super::{Observer, Simulation};
use crate::environment::{Features, World};
use crate::error::Result;
use crate::strategy::{Decision, FastPath, TallyGrid};

pub struct Group<'a> {
    stepper: Stepper<'a>,
    observed: Observed<'a>,
}

impl<'a> Group<'a> {
    /// Trials at their start, or `resumed` after a round with the tallies that they had then.
    pub fn new(simulation: &'a Simulation, trials: &'a [u64], resumed: Option<(u64, &[&mut Trial])>) -> Self {
        let (environment, lanes) = (simulation.environment, simulation.lanes(trials));
        let branch = resumed.map_or_else(|| lanes.clone(), |(round, _)| lanes.branch(round));
        let mut world = World::new(environment, &lanes, &branch);
        let mut stepper = Stepper::new(simulation, &branch, &mut world.means);
        if let Some((round, states)) = resumed {
            let mut tallies = TallyGrid::new(&lanes);
            for lane in 0..lanes.width {
                tallies.set_lane(lane, states[lane.min(lanes.used - 1)].tallies.iter().copied());
            }
            stepper.learner.agent.catch_up(round, &tallies);
        }
        if simulation.strategy.reads_features() {
            world.show_features(environment, &lanes);
        }
        Self {
            stepper,
            observed: Observed::new(simulation, trials, lanes, world, resumed.map_or(0, |(round, _)| round)),
        }
    }

    /// Its trials, and their features in the next `round` if the strategy reads those.
    pub fn context_of(&mut self, round: u64) -> (&[u64], Option<&Features>) {
        self.observed.progress.world.draw_contexts(round);
        (self.observed.trials, self.observed.progress.world.features.as_ref())
    }

    /// Plays in fused rounds where the plan has them, and otherwise steps.
    pub fn play_to(&mut self, last: u64, observer: &mut dyn Observer) -> Result<()> {
        let simulation = self.observed.simulation;
        // A fused round keeps no single reward.
        if simulation.plan.takes(FastPath::FusedRounds) && !observer.wants_rewards() {
            self.observed.play(&mut self.stepper, last.min(simulation.warm_up_rounds()), observer)?;
            while self.observed.progress.round < last && self.play_fused(last, observer)? {}
        }
        self.observed.play(&mut self.stepper, last, observer)?;
        self.stepper.learner.agent.fast_paths().iter().for_each(|&path| observer.took(path));
        Ok(())
    }

    /// Plays as far towards `last` as one kernel can, and says whether there was a kernel.
    fn play_fused(&mut self, last: u64, observer: &mut dyn Observer) -> Result<bool> {
        let (Progress { round, world, .. }, width) = (&mut self.observed.progress, self.observed.lanes.width);
        let Some(sampler) = world.sampler.as_bernoulli() else { return Ok(false) };
        let threshold = |slot| sampler.threshold(slot % width, world.means.grid()[slot]);
        let Some(mut kernel) = self.stepper.learner.agent.kernel(*round, &threshold) else {
            return Ok(false);
        };
        let last = last.min(kernel.last_round());
        self.observed.play(&mut kernel, last, observer)?;
        kernel.fast_paths().iter().for_each(|&path| observer.took(path));
        let tallies = kernel.into_tallies();
        self.stepper.learner.agent.catch_up(last, &tallies);
        Ok(true)
    }

    /// Whether a look has ended each of its trials.
    pub fn has_decided(&self) -> bool {
        self.stepper.learner.agent.running() == 0
    }

    /// Copies out each trial's pulls and rewards.
    pub fn save(mut self, trials: &mut [&mut Trial]) {
        let tallies = self.stepper.learner.tallies();
        for (lane, trial) in trials.iter_mut().enumerate() {
            trial.tallies.clear();
            trial.tallies.extend(tallies.lane(lane));
        }
    }

    /// Tells the observer how each trial ended, for trials that never leapt.
    pub fn finish(mut self, observer: &mut dyn Observer) -> Result<()> {
        let Observed { simulation, trials, lanes, progress: Progress { world, regret, .. }, .. } =
            &self.observed;
        let (stepper, means) = (&mut self.stepper, &world.means);
        stepper.learner.agent.take_last_looks();
        stepper.leads.update(&mut stepper.learner.agent, means);
        let mut tallies = TallyGrid::new(lanes);
        let paid = stepper.learner.tallies();
        tallies.n.copy_from_slice(&paid.n);
        tallies.sum.copy_from_slice(&paid.sum);
        let (mut outcomes, mut trial) = (OutcomeBuilder::new(simulation), Trial::default());
        for (lane, &number) in trials.iter().enumerate() {
            let ending = Ending {
                regret: regret.summed(lane),
                ..stepper.leads.ending(lane, &stepper.learner.agent, means)
            };
            (trial.number, trial.best, trial.leapt) = (number, means.best[lane], 0);
            trial.known = simulation.known_at_the_end(&stepper.learner.agent, lane);
            trial.tallies.clear();
            trial.tallies.extend(tallies.lane(lane));
            trial.means.clear();
            trial.means.extend(means.grid().lane(lane, lanes.width));
            let stop = stepper
                .stops
                .get_mut(lane)
                .and_then(Option::take)
                .filter(|_| !observer.wants_only_decisions());
            if let (Some(tallies), Some(Decision { arm, round, ends_play: true, .. })) =
                (stop, ending.decision)
            {
                // The rewards that were stepped since would depend on when the other lanes stopped.
                trial.tallies = tallies;
                observer.took(FastPath::StoppedTrials);
                let observer = if observer.wants_rewards() { &mut *observer } else { &mut Unobserved };
                stopped::play_on(simulation, &mut trial, means, arm, [round, u64::MAX], observer)?;
            }
            outcomes.report(&trial, ending, observer);
        }
        Ok(())
    }
}
