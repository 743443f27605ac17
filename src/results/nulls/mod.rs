//! Playing each plan where no variant is better than the control: to count its false positives, or to find the
//! threshold that gives the rate of them that the spec asks for.
//!
//! These trials have numbers of their own, so they share no stream with the study's, and nothing of them is saved.

mod play;
mod threshold;

use super::runner::{Listener, Workers};
use super::work::effort;
use crate::error::{Error, Result};
use crate::spec::{Cell, Study};
use indicatif::HumanCount;
use itertools::Itertools;
use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::Arc;

const CALIBRATION_TRIALS: u64 = 20_000;
/// Without a control, the rate is only a caution beside the results.
const MOST_TRIALS_WITHOUT_CONTROL: u64 = 2_000;

/// What the nulls are played for.
#[derive(Clone, Copy, PartialEq)]
pub enum Wanted {
    Thresholds,
    ThresholdsAndRates,
}

/// One strategy on the nulls of one environment.
pub struct NullStudy {
    /// The cell, with each null in place of its environment.
    pub cells: Vec<Cell>,
    /// On each null.
    pub trials: u64,
}

/// What is known from the nulls played so far, by the hash of their [`NullStudy`].
#[derive(Default)]
pub struct Findings(HashMap<blake3::Hash, Option<Finding>>);

#[derive(Clone, Copy)]
struct Finding {
    threshold: Option<f64>,
    /// Under the worse null, with its standard error.
    rate: [f64; 2],
}

/// How many trials of each null a cell's `null_rate` is from, if it has one.
pub fn null_trials(study: &Study, cell: &Cell) -> Option<u64> {
    let (rule, has_control) = (cell.strategy.stopping_rule(), cell.environment.control.is_some());
    let most = match () {
        () if cell.strategy.false_positives().is_some() => return Some(CALIBRATION_TRIALS),
        () if cell.arms() == 1 => return None,
        () if has_control && cell.strategy.decides() => CALIBRATION_TRIALS,
        // Those rules take a single best arm for granted, and between equal arms would play to the horizon.
        () if rule.is_some_and(|rule| !rule.seeks_best_arm) => MOST_TRIALS_WITHOUT_CONTROL,
        () => return None,
    };
    Some(study.trials.min(most))
}

impl NullStudy {
    fn of(study: &Study, cell: &Cell, wanted: Wanted) -> Option<Self> {
        let is_wanted = wanted == Wanted::ThresholdsAndRates || cell.strategy.false_positives().is_some();
        let trials = null_trials(study, cell).filter(|_| is_wanted)?;
        let on = |null| Cell { environment: Arc::new(null), ..cell.clone() };
        Some(Self { cells: cell.environment.nulls().into_iter().map(on).collect(), trials })
    }

    /// Cells that differ only in their variants have the same one.
    fn hash(&self) -> blake3::Hash {
        let (first, nulls) = (&self.cells[0], self.cells.iter().map(|cell| &cell.environment).collect_vec());
        let own_code = first.strategy.is_custom().then_some(&first.strategy_label);
        blake3::hash(
            &serde_json::to_vec(&(nulls, &first.strategy, own_code, self.trials))
                .expect("a study is plain data"),
        )
    }

    /// The different ones that a study needs.
    pub fn all(study: &Study, wanted: Wanted) -> impl Iterator<Item = Self> {
        study.cells.iter().filter_map(move |cell| Self::of(study, cell, wanted)).unique_by(Self::hash)
    }

    fn effort(&self, study: &Study, workers: &Workers) -> f64 {
        self.trials as f64
            * self.cells.iter().map(|cell| effort(study, cell, workers.set) as f64).sum::<f64>()
    }
}

impl Findings {
    /// The study with its thresholds and its rates under the null, and the listener for the rest of its run.
    pub fn complete<'a>(
        &mut self,
        study: &'a Study,
        wanted: Wanted,
        workers: &Workers,
        listener: &Listener,
    ) -> Result<(Cow<'a, Study>, Listener)> {
        let missing =
            NullStudy::all(study, wanted).filter(|nulls| !self.0.contains_key(&nulls.hash())).collect_vec();
        let calibrated = missing.iter().filter(|nulls| nulls.cells[0].strategy.false_positives().is_some());
        if let count @ 1.. = calibrated.count() {
            let plans = if count == 1 { "1 plan".into() } else { format!("{count} plans") };
            listener.note(&format!(
                "Calibrating {plans}, on {} trials of each null.",
                HumanCount(CALIBRATION_TRIALS)
            ));
        }
        let own: f64 = study
            .cells
            .iter()
            .map(|cell| study.trials as f64 * effort(study, cell, workers.set) as f64)
            .sum();
        let (total, mut done) =
            (own + missing.iter().map(|nulls| nulls.effort(study, workers)).sum::<f64>(), 0.0);
        for nulls in missing {
            let share = nulls.effort(study, workers) / total;
            let cell = &nulls.cells[0];
            let finding = match nulls.play(study, workers, &listener.part(done, share)) {
                Ok(played) => Some(threshold::find(cell, &played, &workers.pool)?),
                // A formula may be sound on the study's own arms, and not on these.
                Err(error)
                    if cell.strategy.false_positives().is_none() && !matches!(error, Error::Cancelled) =>
                {
                    listener.note(&format!("There is no `null_rate`, since with equal arms {error}."));
                    None
                }
                Err(error) => return Err(error),
            };
            self.0.insert(nulls.hash(), finding);
            done += share;
        }
        let mut completed = Cow::Borrowed(study);
        for (place, cell) in study.cells.iter().enumerate() {
            if let Some(Finding { threshold, rate }) =
                NullStudy::of(study, cell, wanted).and_then(|nulls| self.0[&nulls.hash()])
            {
                let cell = &mut completed.to_mut().cells[place];
                threshold.into_iter().for_each(|threshold| cell.strategy.calibrate(threshold));
                cell.null_rate = Some(rate);
            }
        }
        Ok((completed, listener.part(done, 1.0 - done)))
    }
}
