//! Work that may take long. It is done detached from the interpreter, which it visits for progress and Ctrl-C.

use crate::arrow::Frame;
use crate::error::OrRaise;
use crate::results::Run;
use crate::spec::Spec;
use pyo3::prelude::*;
use regret::polars::df;
use regret::{Goal, report};
use std::ops::{Bound as End, ControlFlow};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

const BETWEEN_VISITS: Duration = Duration::from_millis(50);

#[pyclass(frozen)]
pub struct Runner {
    spec: regret::Spec,
    runner: regret::Runner,
    /// The exception that ended the work: Ctrl-C, or one from the listener.
    raised: Arc<Mutex<Option<PyErr>>>,
}

impl Runner {
    fn work<T: Send>(&self, py: Python, work: impl FnOnce() -> regret::Result<T> + Send) -> PyResult<T> {
        let outcome = py.detach(work);
        self.raised.lock().expect("no holder panics").take().map_or_else(|| outcome.or_raise(), Err)
    }

    fn study(&self) -> regret::Result<regret::Study> {
        self.spec.resolve()
    }
}

#[pymethods]
impl Runner {
    /// `listener` has the methods `progress` and `note`.
    #[new]
    fn new(spec: &Spec, threads: usize, overwrite: bool, listener: Py<PyAny>) -> Self {
        let (raised, listener) = (Arc::new(Mutex::new(None)), Arc::new(listener));
        let (last_visit, interrupt, slot, for_notes) =
            (Mutex::new(Instant::now()), spec.interrupt.clone(), raised.clone(), listener.clone());
        let on_progress = move |share| {
            let mut last_visit = last_visit.lock().expect("no holder panics");
            if last_visit.elapsed() < BETWEEN_VISITS {
                return ControlFlow::Continue(());
            }
            let visit = Python::attach(|py| {
                py.check_signals().and_then(|()| listener.call_method1(py, "progress", (share,)).map(drop))
            });
            *last_visit = Instant::now();
            let Err(error) = visit else { return ControlFlow::Continue(()) };
            interrupt.set(true);
            *slot.lock().expect("no holder panics") = Some(error);
            ControlFlow::Break(())
        };
        // A note that cannot be shown is no reason to lose the run.
        let on_note =
            move |note: &str| Python::attach(|py| drop(for_notes.call_method1(py, "note", (note,))));
        let mut runner = regret::Runner::new().threads(threads).overwrite(overwrite).policies_of(&spec.spec);
        if spec.has_policies {
            // Otherwise each call of a policy would make a thread state, and free it again.
            runner = runner.around_trials(|play| Python::attach(|py| py.detach(play)));
        }
        Self { spec: spec.spec.clone(), runner: runner.on_progress(on_progress).on_note(on_note), raised }
    }

    /// Gives the run, and what was read from its data files.
    fn run(&self, py: Python, folder: Option<PathBuf>) -> PyResult<(Run, Vec<String>)> {
        self.work(py, || {
            let Some(folder) = folder else {
                let results = self.runner.run(&self.spec)?;
                let notes = results.study.input_notes();
                return Ok((Run::of(results), notes));
            };
            let study = self.study()?;
            Ok((Run::of(report::run_into(&self.runner, &study, folder)?), study.input_notes()))
        })
    }

    /// Gives the command's text, the cells' labels, the seconds and the bytes.
    #[expect(clippy::type_complexity)]
    fn check(&self, py: Python) -> PyResult<(String, Vec<(String, String)>, f64, u64)> {
        self.work(py, || {
            let study = self.study()?;
            let estimate = self.runner.estimate(&study)?;
            let labels = study.cells().iter().map(|cell| (cell.environment().into(), cell.strategy().into()));
            Ok((
                report::cells(&study) + &report::expectation(&estimate),
                labels.collect(),
                estimate.seconds,
                estimate.peak_bytes,
            ))
        })
    }

    /// Gives the records as JSON.
    fn solve(
        &self,
        py: Python,
        variable: &str,
        between: [f64; 2],
        measure: &str,
        target: f64,
    ) -> PyResult<String> {
        let goal = Goal::new(variable, between, measure, target);
        self.work(py, || Ok(serde_json::json!(self.runner.solve(&self.spec, &goal)?).to_string()))
    }

    fn verify(&self, py: Python, folder: PathBuf, sample: Option<u64>) -> PyResult<u64> {
        self.work(py, || match sample {
            Some(trials) => self.runner.verify_sample(folder, trials),
            None => self.runner.verify(folder),
        })
    }

    fn replay(
        &self,
        py: Python,
        run: &Run,
        labels: [Option<String>; 2],
        trial: u64,
        first: u64,
        last: Option<u64>,
    ) -> PyResult<Frame> {
        self.work(py, || {
            let cell = run.study().choose_cell(labels[0].as_deref(), labels[1].as_deref())?;
            let (replay, mut steps) = (self.runner.replay(&**run, cell, trial)?, Vec::new());
            replay.for_each_step(
                (End::Included(first), last.map_or(End::Unbounded, End::Included)),
                |step| {
                    steps.push(step);
                    let is_interrupted =
                        steps.len() % 100_000 == 0 && Python::attach(|py| py.check_signals()).is_err();
                    if is_interrupted { Err(regret::Error::Cancelled) } else { Ok(()) }
                },
            )?;
            let mut frame = df!(
                "round" => Vec::from_iter(steps.iter().map(|step| step.round as i64)),
                "arm" => Vec::from_iter(steps.iter().map(|step| i64::from(step.arm))),
                "reward" => Vec::from_iter(steps.iter().map(|step| step.reward)),
                "regret" => Vec::from_iter(steps.iter().map(|step| step.regret)),
            )?;
            if let Some(name) = replay.context_name() {
                let contexts = Vec::from_iter(steps.iter().map(|step| step.context.map(i64::from)));
                frame.with_column(regret::polars::prelude::Column::new(name.into(), contexts))?;
            }
            Ok(frame.into())
        })
    }
}
