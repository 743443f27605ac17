//! Pausing a group's rounds to show them to an observer.

use super::regret::RegretRows;
use super::round::{Progress, RoundError, Rounds};
use super::{Observer, Simulation, Snapshot};
use crate::environment::World;
use crate::error::Result;
use crate::random::Lanes;
use crate::simd::{Grid, Row, sum_of_counts, vectorized};
use itertools::izip;

/// About how many rounds times arms pass between reports of progress.
const BETWEEN_REPORTS: u64 = 1 << 14;

/// The part of a group that an observer is shown.
pub struct Observed<'a> {
    pub simulation: &'a Simulation<'a>,
    pub trials: &'a [u64],
    pub lanes: Lanes,
    pub progress: Progress<'a>,
    gaps: Grid<f64>,
    /// Each arm's pulls, summed over the trials.
    pulls: Vec<u64>,
}

impl<'a> Observed<'a> {
    /// For trials that have played `round` rounds.
    pub fn new(
        simulation: &'a Simulation,
        trials: &'a [u64],
        lanes: Lanes,
        world: World<'a>,
        round: u64,
    ) -> Self {
        let regret = RegretRows::new(&lanes, simulation.environment.moves());
        let progress = Progress { round, world, regret, arms: Row::of(0), rewards: Row::of(0.0) };
        Self { simulation, trials, gaps: lanes.row(0.0), pulls: vec![0; lanes.arms], lanes, progress }
    }

    /// Plays up to round `last`, with pauses to show the observer its rounds and to report progress.
    pub fn play(&mut self, rounds: &mut dyn Rounds, last: u64, observer: &mut dyn Observer) -> Result<()> {
        let between_reports = BETWEEN_REPORTS.div_ceil(self.simulation.round_cost());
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
                None => izip!(&mut *self.gaps, world.best(), &**means)
                    .for_each(|(gap, best, mean)| *gap = best - mean),
            }
            for (pulls, counts) in izip!(&mut self.pulls, counts.chunks_exact(width)) {
                *pulls = sum_of_counts(&counts[..used]);
            }
            izip!(&world.best()[..used], &*world.pulled_means).filter(|(best, mean)| best == mean).count()
                as u64
        });
        observer.see(&Snapshot {
            round: *round,
            arm: &arms[..used],
            context: world.context_numbers().get(..used).unwrap_or_default(),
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
