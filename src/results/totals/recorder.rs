//! The observer that adds trials to their cell's totals and rows.

use super::curve::Segment;
use super::{Arm, CurveTotals, DetailRow, Errors, Rows, Scale, Totals, TotalsLayout};
use crate::engine::{Observer, Outcome, Simulation, Snapshot};
use crate::error::Result;
use crate::results::measures::{self, Measure, MeasureTotal};
use crate::simd::{InstructionSet, vectorized};
use crate::strategy::FastPath;
use itertools::izip;

/// Plays `trials`, which are in rising order. `progress` is called with the number of rounds played, and
/// can end the run by returning an error.
pub fn record(
    simulation: &Simulation,
    layout: &TotalsLayout,
    trials: &[u64],
    progress: &mut dyn FnMut(u64) -> Result<()>,
) -> Result<(Totals, Rows)> {
    // A segment can be compressed only once all the trials have passed its last round. So with compression,
    // the trials are played one group at a time.
    let compresses = layout.compresses(trials.len() as u64);
    let (mut all, mut all_rows) = (Totals::default(), Rows::default());
    for trials in trials.chunks(if compresses {
        simulation.width().max(simulation.block() as usize)
    } else {
        trials.len()
    }) {
        let segments = layout.rounds.len().div_ceil(layout.segment_rounds());
        let totals = Totals {
            curve: vec![Segment::Plain(CurveTotals::default()); segments],
            arms: vec![Arm::default(); layout.arms],
            measures: vec![MeasureTotal::default(); layout.measures],
            ..Totals::default()
        };
        let rows = Rows {
            measures: vec![vec![0.0; trials.len()]; layout.columns()],
            detail: vec![DetailRow::default(); if layout.detail { trials.len() * layout.arms } else { 0 }],
        };
        let (set, passed, segment_bits) =
            (simulation.set, vec![0; segments], layout.segment_rounds().ilog2());
        let measures = measures::all()
            .take(layout.measures)
            .map(|measure| (measure, measure.kept.scale(layout)))
            .collect();
        let mut recorder = Recorder {
            layout,
            measures,
            compresses,
            segment_bits,
            passed,
            set,
            trials,
            totals,
            rows,
            progress,
        };
        simulation.play(trials, &mut recorder)?;
        all.merge(recorder.totals);
        all_rows.append(recorder.rows);
    }
    Ok((all, all_rows))
}

struct Recorder<'a> {
    layout: &'a TotalsLayout,
    measures: Vec<(&'static Measure, Option<Scale>)>,
    compresses: bool,
    segment_bits: u32,
    /// How many trials have been seen at the last round of each segment.
    passed: Vec<usize>,
    set: InstructionSet,
    trials: &'a [u64],
    totals: Totals,
    rows: Rows,
    progress: &'a mut dyn FnMut(u64) -> Result<()>,
}

impl Observer for Recorder<'_> {
    fn next_round(&self, round: u64) -> u64 {
        self.layout.rounds.get(self.layout.recorded_by(round)).copied().unwrap_or(u64::MAX)
    }

    fn see(&mut self, snapshot: &Snapshot) -> Result<()> {
        let layout = self.layout;
        let index = layout.recorded_by(snapshot.round) - 1;
        let (number, place) = (index >> self.segment_bits, index & ((1 << self.segment_bits) - 1));
        let Segment::Plain(segment) = &mut self.totals.curve[number] else {
            unreachable!("each trial is seen once")
        };
        if segment.points.is_empty() {
            *segment =
                CurveTotals::new((layout.rounds.len() - index).min(1 << self.segment_bits), layout.arms);
        }
        let (point, pulls) = (&mut segment.points[place], &mut segment.pulls[place * layout.arms..]);
        vectorized!(self.set, {
            point.regret += layout.gap_scale(snapshot.round).sum(snapshot.regret);
            point.regret_squared += layout.gap_scale(snapshot.round).sum_of_squares(snapshot.regret);
            point.regrets.add(snapshot.regret);
            point.expected += layout.mean_scale(snapshot.round).sum(snapshot.expected);
            point.optimal += snapshot.optimal;
            point.gap += layout.gap_scale(1).sum(snapshot.gap);
            point.mean += layout.mean_scale(1).sum(snapshot.mean);
        });
        pulls.iter_mut().zip(snapshot.pulls).for_each(|(total, &pulls)| *total += u128::from(pulls));
        if place + 1 == segment.points.len() {
            self.passed[number] += snapshot.regret.len();
        }
        if self.passed[number] == self.trials.len() {
            segment.points.iter_mut().for_each(|point| point.regrets.finish());
            if self.compresses {
                self.totals.curve[number] = Segment::Compressed(segment.compressed());
            }
        }
        Ok(())
    }

    fn end(&mut self, outcome: &Outcome) {
        let row = match (outcome.trial - self.trials[0]) as usize {
            // Trials are consecutive, unless they are a sample.
            row if self.trials.get(row) == Some(&outcome.trial) => row,
            _ => self.trials.partition_point(|&other| other < outcome.trial),
        };
        self.totals.trials += 1;
        self.add_measures(outcome, row);
        self.add_arms(outcome, row);
    }

    fn took(&mut self, path: FastPath) {
        self.totals.fast_paths.insert(path);
    }

    fn progress(&mut self, rounds: u64) -> Result<()> {
        (self.progress)(rounds)
    }
}

impl Recorder<'_> {
    fn add_measures(&mut self, outcome: &Outcome, row: usize) {
        let mut columns = self.rows.measures.iter_mut();
        for (&(measure, scale), total) in izip!(&self.measures, &mut self.totals.measures) {
            let value = (measure.of_trial)(outcome);
            total.add(value, measure.kept, scale);
            if let Some(column) = measure.column.and_then(|_| columns.next()) {
                column[row] = value;
            }
        }
    }

    fn add_arms(&mut self, outcome: &Outcome, row: usize) {
        let (layout, totals) = (self.layout, &mut self.totals);
        totals.arms[outcome.pick].picks += 1;
        for (arm, &mean, &pulls, &reward) in
            izip!(&mut totals.arms, outcome.means, outcome.pulls, outcome.rewards)
        {
            arm.pulls_squared += u128::from(pulls).pow(2);
            if layout.fixed_means.is_none() {
                arm.mean += layout.mean_scale(1).sum(&[mean]);
            }
            if let Some(scale) = layout.error.filter(|_| pulls > 0) {
                let error = Errors { sum: scale.truncated(reward / pulls as f64 - mean), count: 1 };
                arm.error.merge(error);
            }
        }
        if layout.detail {
            let rows = &mut self.rows.detail[row * layout.arms..];
            for (row, &mean, &pulls, &reward) in izip!(rows, outcome.means, outcome.pulls, outcome.rewards) {
                *row = DetailRow { mean, pulls, reward };
            }
        }
    }
}
