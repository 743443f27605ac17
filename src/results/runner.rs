//! The choices about how a study is run, none of which changes a value.

use super::budget::{Budget, Destination};
use super::nulls::{Findings, Wanted};
use super::totals::{Rows, Totals, TotalsLayout, record};
use crate::engine::Simulation;
use crate::error::{Error, Result};
use crate::simd::InstructionSet;
use crate::spec::{Cell, Spec, Study, with_label};
use crate::strategy::Factory;
use rayon::{ThreadPool, ThreadPoolBuilder};
use std::borrow::Cow;
use std::fmt;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::Duration;

const MOST_THREADS: usize = 4096;

/// How to run a study. No choice here changes any value in its results.
#[derive(Debug, Clone)]
#[must_use]
pub struct Runner {
    threads: usize,
    set: Option<InstructionSet>,
    pub(super) overwrite: bool,
    pub(super) save_every: Duration,
    pub(crate) listener: Listener,
    policies: Policies,
    around_trials: Wrapper,
}

/// It must call the work that it is given, once.
type Wrapper = fn(&mut (dyn FnMut() + Send));

/// Strategies of the caller's own, by their names.
#[derive(Clone, Default)]
struct Policies(Vec<(String, Factory)>);

impl fmt::Debug for Policies {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_list().entries(self.0.iter().map(|(name, _)| name)).finish()
    }
}

/// Whoever is waiting for a run.
#[derive(Clone)]
pub struct Listener {
    on_progress: Arc<dyn Fn(f64) -> ControlFlow<()> + Send + Sync>,
    on_note: Arc<dyn Fn(&str) + Send + Sync>,
}

impl Listener {
    /// Fails if the listener cancels the run.
    pub fn progress(&self, share: f64) -> Result<()> {
        (self.on_progress)(share.min(1.0)).continue_value().ok_or(Error::Cancelled)
    }

    /// For a part of the work, which begins at `start` and has this `share` of it.
    pub fn part(&self, start: f64, share: f64) -> Self {
        let whole = self.on_progress.clone();
        let on_progress = move |done: f64| whole(start + share * done);
        Self { on_progress: Arc::new(on_progress), on_note: self.on_note.clone() }
    }

    /// The same listener, with no notes.
    pub fn without_notes(&self) -> Self {
        Self { on_note: Arc::new(|_| ()), ..self.clone() }
    }

    pub fn note(&self, note: &str) {
        (self.on_note)(note);
    }
}

impl fmt::Debug for Listener {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Listener").finish_non_exhaustive()
    }
}

/// What trials are played on.
pub struct Workers {
    pub pool: ThreadPool,
    pub set: InstructionSet,
    pub budget: Budget,
    around_trials: Wrapper,
}

impl Workers {
    /// The study with what its nulls give it, and the listener for the rest of its run.
    pub fn with_nulls<'a>(
        &self,
        study: &'a Study,
        wanted: Wanted,
        listener: &Listener,
    ) -> Result<(Cow<'a, Study>, Listener)> {
        Findings::default().complete(study, wanted, self, listener)
    }

    /// Plays these trials of a cell on this thread.
    pub fn record(
        &self,
        study: &Study,
        cell: &Cell,
        trials: &[u64],
        progress: &mut (dyn FnMut(u64) -> Result<()> + Send),
    ) -> Result<(Totals, Rows)> {
        let simulation = Simulation::new(study, cell, self.set).within(self.budget.group_bytes);
        let (layout, mut recorded) = (TotalsLayout::new(study, cell), Err(Error::Cancelled));
        (self.around_trials)(&mut || recorded = record(&simulation, &layout, trials, progress));
        recorded
    }
}

impl Default for Runner {
    fn default() -> Self {
        let listener =
            Listener { on_progress: Arc::new(|_| ControlFlow::Continue(())), on_note: Arc::new(|_| ()) };
        Self {
            threads: 0,
            set: None,
            overwrite: false,
            save_every: Duration::from_secs(5),
            listener,
            policies: Policies::default(),
            around_trials: |play| play(),
        }
    }
}

impl Runner {
    /// A runner with the defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// The number of threads. The default, 0, is one for each core.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads, ..self }
    }

    /// The instruction set. The default is [`InstructionSet::from_env`].
    pub fn instruction_set(self, set: InstructionSet) -> Self {
        Self { set: Some(set), ..self }
    }

    /// Whether a folder's other results are dropped. By default they move to `earlier/` inside it.
    pub fn overwrite(self, overwrite: bool) -> Self {
        Self { overwrite, ..self }
    }

    /// How often a run into a folder saves its finished trials. The default is five seconds.
    pub fn save_every(self, save_every: Duration) -> Self {
        Self { save_every, ..self }
    }

    /// Calls `report` with the share of the trials' work that is done, from 0 to 1. The calls come on the
    /// caller's own thread, at least ten times a second while trials are played.
    ///
    /// Returning `Break` cancels the run, which then gives [`Error::Cancelled`]. A run into a folder first saves
    /// its finished trials.
    ///
    /// ```
    /// use regret::{Error, Runner, Spec};
    /// use std::ops::ControlFlow;
    /// use std::time::{Duration, Instant};
    ///
    /// let deadline = Instant::now() + Duration::from_millis(200);
    /// let runner = Runner::new().on_progress(move |_share| match Instant::now() < deadline {
    ///     true => ControlFlow::Continue(()),
    ///     false => ControlFlow::Break(()),
    /// });
    /// let days_of_work = Spec::new().trials(1000).horizon(1e12 as u64).environment([0.3, 0.5]).strategy("moss");
    /// assert!(matches!(runner.run_plain(&days_of_work), Err(Error::Cancelled)));
    /// ```
    pub fn on_progress(mut self, report: impl Fn(f64) -> ControlFlow<()> + Send + Sync + 'static) -> Self {
        self.listener.on_progress = Arc::new(report);
        self
    }

    /// Calls `tell` with each sentence that the command would print on the way, such as where earlier results went.
    pub fn on_note(mut self, tell: impl Fn(&str) + Send + Sync + 'static) -> Self {
        self.listener.on_note = Arc::new(tell);
        self
    }

    /// Takes the spec's strategies of your own, to verify or replay a folder's cells of the same names. A folder holds
    /// no code, so without this those cells cannot be played.
    pub fn policies_of(self, spec: &Spec) -> Self {
        Self { policies: Policies(spec.policies()), ..self }
    }

    /// Each thread plays each block of trials inside `wrapper`, which must call the work that it is given. It is for
    /// policies in another language, whose interpreter needs a state for the thread.
    pub fn around_trials(self, wrapper: fn(&mut (dyn FnMut() + Send))) -> Self {
        Self { around_trials: wrapper, ..self }
    }

    /// Gives a stored study's cells their policies.
    pub(super) fn supply_policies(&self, study: &mut Study) -> Result<()> {
        for (name, factory) in &self.policies.0 {
            let own = study.cells.iter_mut().filter(|cell| cell.strategy.is_custom()).collect();
            for cell in with_label(own, "policy", Some(name), |cell| &cell.strategy_label.family)? {
                cell.strategy.factory = Some(factory.clone());
            }
        }
        Ok(())
    }

    /// Starts as many of the threads as the study leaves memory for.
    pub(super) fn workers(&self, study: &Study, destination: Destination) -> Result<Workers> {
        if self.threads > MOST_THREADS {
            return Err(Error::Input(format!(
                "{} threads are too many: the most is {MOST_THREADS}",
                self.threads
            )));
        }
        let set = self.set.map_or_else(InstructionSet::from_env, Ok)?;
        let start = |threads| {
            let pool = ThreadPoolBuilder::new().num_threads(threads).build();
            pool.map_err(|error| Error::Failed(format!("cannot start threads: {error}")))
        };
        let pool = start(self.threads)?;
        let budget = Budget::fit(study, destination, pool.current_num_threads(), set)?;
        let pool = if budget.threads < pool.current_num_threads() { start(budget.threads)? } else { pool };
        Ok(Workers { pool, set, budget, around_trials: self.around_trials })
    }
}
