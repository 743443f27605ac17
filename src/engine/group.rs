//! Trials that go through the rounds together, one in each vector lane.

use super::endings::Ending;
use super::regret::RegretRows;
use super::round::{Progress, RoundError, Rounds, Stepper};
use super::stopped::{self, Unobserved};
use super::trial::{OutcomeBuilder, Trial};
use super::{Observer, Simulation, Snapshot};
use crate::environment::World;
use crate::error::Result;
use crate::random::Lanes;
use crate::simd::{Grid, Row, sum_of_counts, vectorized};
use crate::strategy::{Decision, FastPath, TallyGrid};
use itertools::izip;

/// About how many rounds times arms pass between reports of progress.
const BETWEEN_REPORTS: u64 = 1 << 14;

pub struct Group<'a> {
    stepper: Stepper<'a>,
    observed: Observed<'a>,
}

/// The part of a group that an observer is shown.
struct Observed<'a> {
    simulation: &'a Simulation<'a>,
    trials: &'a [u64],
    lanes: Lanes,
    progress: Progress<'a>,
    gaps: Grid<f64>,
    /// Each arm's pulls, summed over the trials.
    pulls: Vec<u64>,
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
            stepper.agent.catch_up(round, &tallies);
        }
        let progress = Progress {
            round: resumed.map_or(0, |(round, _)| round),
            world,
            regret: RegretRows::new(&lanes, environment.moves()),
            arms: Row::of(0),
            rewards: Row::of(0.0),
        };
        let (gaps, pulls) = (lanes.row(0.0), vec![0; lanes.arms]);
        Self { stepper, observed: Observed { simulation, trials, lanes, progress, gaps, pulls } }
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
        self.stepper.agent.fast_paths().iter().for_each(|&path| observer.took(path));
        Ok(())
    }

    /// Plays as far towards `last` as one kernel can, and says whether there was a kernel.
    fn play_fused(&mut self, last: u64, observer: &mut dyn Observer) -> Result<bool> {
        let (Progress { round, world, .. }, width) = (&mut self.observed.progress, self.observed.lanes.width);
        let Some(sampler) = world.sampler.as_bernoulli() else { return Ok(false) };
        let threshold = |slot| sampler.threshold(slot % width, world.means.grid()[slot]);
        let Some(mut kernel) = self.stepper.agent.kernel(*round, &threshold) else { return Ok(false) };
        let last = last.min(kernel.last_round());
        self.observed.play(&mut kernel, last, observer)?;
        kernel.fast_paths().iter().for_each(|&path| observer.took(path));
        let tallies = kernel.into_tallies();
        self.stepper.agent.catch_up(last, &tallies);
        Ok(true)
    }

    /// Whether a look has ended each of its trials.
    pub fn has_decided(&self) -> bool {
        self.stepper.agent.running() == 0
    }

    /// Copies out each trial's pulls and rewards.
    pub fn save(mut self, trials: &mut [&mut Trial]) {
        let tallies = self.stepper.tallies();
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
        stepper.agent.take_last_looks();
        stepper.leads.update(&mut stepper.agent, means);
        let mut tallies = TallyGrid::new(lanes);
        let paid = stepper.tallies();
        tallies.n.copy_from_slice(&paid.n);
        tallies.sum.copy_from_slice(&paid.sum);
        let (mut outcomes, mut trial) = (OutcomeBuilder::new(simulation), Trial::default());
        for (lane, &number) in trials.iter().enumerate() {
            let ending =
                Ending { regret: regret.summed(lane), ..stepper.leads.ending(lane, &stepper.agent, means) };
            (trial.number, trial.best, trial.leapt) = (number, means.best[lane], 0);
            trial.known = simulation.known_at_the_end(&stepper.agent, lane);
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

impl Observed<'_> {
    /// Plays up to round `last`, with pauses to show the observer its rounds and to report progress.
    fn play(&mut self, rounds: &mut dyn Rounds, last: u64, observer: &mut dyn Observer) -> Result<()> {
        let between_reports = BETWEEN_REPORTS.div_ceil(self.lanes.arms as u64);
        let (mut next_shown, mut reported) = (observer.next_round(self.progress.round), self.progress.round);
        while self.progress.round < last {
            let needs_no_more = rounds.has_stopped() && observer.wants_only_decisions();
            if needs_no_more || (rounds.is_skipping() && observer.wants_rewards()) {
                return observer.progress((last - reported) * self.lanes.used as u64);
            }
            let next_report = if rounds.is_skipping() { last } else { last.min(reported + between_reports) };
            let played = rounds.play_to(next_report.min(next_shown), &mut self.progress);
            let round = self.progress.round;
            played.map_err(|error| match error {
                RoundError::Mean(error) => self.simulation.mean_failure(error, self.trials),
                RoundError::Strategy(error) => self.simulation.failure(error, self.trials, round),
            })?;
            if round == next_shown {
                self.show(rounds.pulls(), observer)?;
                next_shown = observer.next_round(round);
            }
            if round == next_report {
                observer.progress((round - reported) * self.lanes.used as u64)?;
                reported = round;
            }
        }
        Ok(())
    }

    fn show(&mut self, counts: &[f64], observer: &mut dyn Observer) -> Result<()> {
        let Lanes { set, width, used, .. } = self.lanes;
        let Progress { round, world, regret, arms, rewards } = &mut self.progress;
        regret.update(counts, world);
        // A table in order says what each pull pays, so there the reward takes the place of the mean.
        let means = if world.best_column.is_some() { &*rewards } else { &world.pulled_means };
        let optimal = vectorized!(set, {
            match &world.best_column {
                Some(best) => {
                    izip!(&mut *self.gaps, &**means).for_each(|(gap, mean)| *gap = best.gain - mean)
                }
                None => izip!(&mut *self.gaps, &*world.means.best, &**means)
                    .for_each(|(gap, best, mean)| *gap = best - mean),
            }
            for (pulls, counts) in izip!(&mut self.pulls, counts.chunks_exact(width)) {
                *pulls = sum_of_counts(&counts[..used]);
            }
            izip!(&world.means.best[..used], &*world.pulled_means).filter(|(best, mean)| best == mean).count()
                as u64
        });
        observer.see(&Snapshot {
            round: *round,
            arm: &arms[..used],
            reward: &rewards[..used],
            mean: &means[..used],
            optimal,
            gap: &self.gaps[..used],
            regret: &regret.regret[..used],
            expected: &regret.expected[..used],
            pulls: &self.pulls,
        })
    }
}
