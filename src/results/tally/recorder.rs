//! Watching trials into a tally.

use super::curve::Segment;
use super::{Arm, DetailRow, Errors, Layout, Points, Rows, Tally, TrialRow};
use crate::engine::{Outcome, Simulation, View, Watch};
use crate::error::Result;
use crate::simd::{InstructionSet, vectorized};
use itertools::izip;

/// Plays `trials`, which are in rising order. `progress` hears of the rounds played, and may end them.
pub fn record(
    simulation: &Simulation,
    layout: &Layout,
    trials: &[u64],
    progress: &mut dyn FnMut(u64) -> Result<()>,
) -> Result<(Tally, Rows)> {
    // A segment can be compressed only once all the trials have passed it, so they then go a group at a time.
    let compresses = layout.compresses(trials.len() as u64);
    let (mut all, mut all_rows) = (Tally::default(), Rows::default());
    for trials in trials.chunks(if compresses { simulation.width() } else { trials.len() }) {
        let segments = layout.rounds.len().div_ceil(layout.segment_rounds());
        let tally = Tally {
            curve: vec![Segment::Plain(Points::default()); segments],
            arms: vec![Arm::default(); layout.arms],
            ..Tally::default()
        };
        let rows = Rows {
            trials: vec![TrialRow::default(); trials.len()],
            detail: vec![DetailRow::default(); if layout.detail { trials.len() * layout.arms } else { 0 }],
        };
        let (set, passed, segment_bits) =
            (simulation.set, vec![0; segments], layout.segment_rounds().ilog2());
        let mut recorder =
            Recorder { layout, compresses, segment_bits, passed, set, trials, tally, rows, progress };
        simulation.play(trials, &mut recorder)?;
        all.merge(recorder.tally);
        all_rows.append(recorder.rows);
    }
    Ok((all, all_rows))
}

struct Recorder<'a> {
    layout: &'a Layout,
    compresses: bool,
    segment_bits: u32,
    /// How many trials have been seen at the last round of each segment.
    passed: Vec<usize>,
    set: InstructionSet,
    trials: &'a [u64],
    tally: Tally,
    rows: Rows,
    progress: &'a mut dyn FnMut(u64) -> Result<()>,
}

impl Watch for Recorder<'_> {
    fn next_round(&self, round: u64) -> u64 {
        self.layout.rounds.get(self.layout.recorded_by(round)).copied().unwrap_or(u64::MAX)
    }

    fn see(&mut self, view: &View) -> Result<()> {
        let layout = self.layout;
        let index = layout.recorded_by(view.round) - 1;
        let (number, place) = (index >> self.segment_bits, index & ((1 << self.segment_bits) - 1));
        let Segment::Plain(segment) = &mut self.tally.curve[number] else {
            unreachable!("each trial is seen once")
        };
        if segment.points.is_empty() {
            *segment = Points::new((layout.rounds.len() - index).min(1 << self.segment_bits), layout.arms);
        }
        let (point, pulls) = (&mut segment.points[place], &mut segment.pulls[place * layout.arms..]);
        vectorized!(self.set, {
            point.regret += layout.gaps(view.round).sum(view.regret);
            point.regret_squared += layout.gaps(view.round).sum_of_squares(view.regret);
            point.regrets.add(view.regret);
            point.expected += layout.means(view.round).sum(view.expected);
            point.optimal += view.optimal;
            point.gap += layout.gaps(1).sum(view.gap);
            point.mean += layout.means(1).sum(view.mean);
        });
        pulls.iter_mut().zip(view.pulls).for_each(|(total, &pulls)| *total += u128::from(pulls));
        if place + 1 == segment.points.len() {
            self.passed[number] += view.regret.len();
        }
        if self.passed[number] == self.trials.len() {
            segment.points.iter_mut().for_each(|point| point.regrets.finish());
            if self.compresses {
                self.tally.curve[number] = Segment::Compressed(segment.compressed());
            }
        }
        Ok(())
    }

    fn end(&mut self, outcome: &Outcome) {
        self.add_to_totals(outcome);
        self.add_row(outcome);
    }

    fn progress(&mut self, rounds: u64) -> Result<()> {
        (self.progress)(rounds)
    }
}

impl Recorder<'_> {
    fn add_to_totals(&mut self, outcome: &Outcome) {
        let (layout, tally) = (self.layout, &mut self.tally);
        let (right, stopped) = (outcome.simple_regret == 0.0, outcome.stop_round.is_some());
        tally.trials += 1;
        tally.right_picks += u64::from(right);
        tally.simple_regret += layout.gaps(1).sum(&[outcome.simple_regret]);
        tally.stops += u64::from(stopped);
        tally.right_stops += u64::from(stopped && right);
        let is_matched =
            |(arm, mean): (usize, &f64)| arm != outcome.pick && *mean >= outcome.means[outcome.pick];
        tally.false_positives += u64::from(stopped && outcome.means.iter().enumerate().any(is_matched));
        tally.leapt += u128::from(outcome.leapt);
        tally.arms[outcome.pick].picks += 1;
        if let Some(scale) = layout.error.filter(|_| !outcome.pick_observed.is_nan()) {
            let error = outcome.pick_observed - outcome.means[outcome.pick];
            tally.pick_error.merge(Errors { sum: scale.term(error), count: 1 });
            tally.pick_error_squared += scale.squared_term(error);
        }
        for (arm, &mean, &pulls, &reward) in
            izip!(&mut tally.arms, outcome.means, outcome.pulls, outcome.rewards)
        {
            arm.pulls_squared += u128::from(pulls).pow(2);
            if layout.fixed_means.is_none() {
                arm.mean += layout.means(1).sum(&[mean]);
            }
            if let Some(scale) = layout.error.filter(|_| pulls > 0) {
                let error = Errors { sum: scale.term(reward / pulls as f64 - mean), count: 1 };
                arm.error.merge(error);
            }
        }
    }

    fn add_row(&mut self, outcome: &Outcome) {
        let &Outcome { trial, regret, reward, optimal_pulls, pick, simple_regret, stop_round, .. } = outcome;
        let index = match (trial - self.trials[0]) as usize {
            // Trials are consecutive, unless they are a sample.
            index if self.trials.get(index) == Some(&trial) => index,
            _ => self.trials.partition_point(|&other| other < trial),
        };
        self.rows.trials[index] =
            TrialRow { regret, reward, optimal_pulls, pick: pick as u64, simple_regret, stop_round };
        if self.layout.detail {
            let rows = &mut self.rows.detail[index * self.layout.arms..];
            for (row, &mean, &pulls, &reward) in izip!(rows, outcome.means, outcome.pulls, outcome.rewards) {
                *row = DetailRow { mean, pulls, reward };
            }
        }
    }
}
