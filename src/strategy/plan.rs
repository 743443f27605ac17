//! Choosing how a cell is played.
//!
//! Plain stepping is always right. A fast path is taken only where the kind of strategy offers it, the
//! environment allows it, and every key of the strategy lists the path in its `keeps`.

use super::kind::{Build, Builder, Reads};
use super::{LeapSupport, Probabilities, Problem, Schedule, Strategy};
use crate::environment::{Arrival, Rewards};
use serde::{Deserialize, Serialize};

/// A quicker way to play some cells. None changes the distribution of the results.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum FastPath {
    /// Skipping runs of rounds whose outcome is already decided.
    Leaps,
    /// Drawing all of a batch's pulls at once.
    WholeBatches,
    /// Playing a whole round in one pass over vector registers.
    FusedRounds,
    /// Keeping the arm with the best mean from round to round, in place of scanning every arm.
    CachedLeader,
    /// Also keeping the arms that are tied with that leader, so that a tie needs no scan.
    TiedLeaders,
    /// Keeping the arms' scores in a tournament tree, in place of scanning every arm.
    Tree,
    /// Drawing only the arms that might pass a threshold, in place of every arm.
    Threshold,
    /// Scoring arms in `f32`, for as long as that is precise enough.
    F32,
    /// Playing trials side by side although random delays or restarts have left them with different numbers of rewards.
    UnevenLanes,
    /// Drawing the rest of a trial at once, after it has stopped.
    StoppedTrials,
}

/// When a fast path is taken.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Usage {
    /// Never.
    Never,
    /// Where it should be quicker. This is the default.
    WhereItPays,
    /// Wherever it is valid, however little it gains. This is for checking the path itself.
    Always,
}

/// How a cell is played. It never depends on the horizon, so a longer trial begins with the shorter one.
#[derive(Clone)]
pub struct Plan {
    pub pace: Pace,
    /// The rounds in a batch that is drawn whole.
    pub batch: u64,
    paths: Vec<(FastPath, Usage)>,
}

/// How many rounds are taken at a time.
#[derive(Clone, Copy)]
pub enum Pace {
    Steps,
    Leaps(LeapSupport),
    WholeBatches(Build<dyn Probabilities>),
}

impl FastPath {
    /// Every fast path.
    pub const ALL: &[Self] = &[
        Self::Leaps,
        Self::WholeBatches,
        Self::FusedRounds,
        Self::CachedLeader,
        Self::TiedLeaders,
        Self::Tree,
        Self::Threshold,
        Self::F32,
        Self::UnevenLanes,
        Self::StoppedTrials,
    ];
}

impl Plan {
    pub fn new(strategy: &Strategy, problem: &Problem, usage: impl Fn(FastPath) -> Usage) -> Self {
        let choose = |&path: &FastPath| {
            // No key has any bearing on a trial that has stopped.
            let is_kept = path == FastPath::StoppedTrials
                || strategy.parameters().all(|parameter| parameter.keeps.contains(&path));
            let pays = pays(path, strategy, problem).filter(|_| is_kept)?;
            let usage = usage(path);
            (usage == Usage::Always || (usage == Usage::WhereItPays && pays)).then_some((path, usage))
        };
        let paths = FastPath::ALL.iter().filter_map(choose).collect();
        let mut plan = Self { pace: Pace::Steps, batch: whole_batch(strategy, problem), paths };
        plan.pace = match (strategy.record().leap, strategy.builder()) {
            (Some(leap), _) if plan.takes(FastPath::Leaps) => Pace::Leaps(leap),
            (_, Builder::WithProbabilities(build)) if plan.takes(FastPath::WholeBatches) => {
                Pace::WholeBatches(build)
            }
            _ => Pace::Steps,
        };
        plan
    }

    pub fn takes(&self, path: FastPath) -> bool {
        self.paths.iter().any(|taken| taken.0 == path)
    }

    /// Whether the path is to be taken even in trials where it does not pay.
    pub fn forces(&self, path: FastPath) -> bool {
        self.paths.contains(&(path, Usage::Always))
    }
}

/// To a strategy that never learns, only its looks tell one batch from the next.
fn whole_batch(strategy: &Strategy, problem: &Problem) -> u64 {
    let only_looks = strategy.stops() && !strategy.record().learns && strategy.warm_up() == 0;
    if only_looks { Schedule::of(strategy, problem).longest_batch() } else { problem.batch }
}

/// A smaller batch is stepped through in less time than it is drawn and its curves are read.
fn least_whole_batch(strategy: &Strategy, arms: usize) -> u64 {
    let for_each_arm = match () {
        // Such trials are stepped one at a time.
        () if strategy.drops_arms() => 2,
        // Stepping needs the probabilities too, or there are none to work out.
        () if strategy.is_reweighted() || (strategy.stops() && !strategy.record().learns) => 64,
        () if strategy.stops() => 256,
        () => 1024,
    };
    for_each_arm * arms.max(8) as u64
}

/// Whether the path should be quicker than stepping, or `None` where it is not valid.
fn pays(path: FastPath, strategy: &Strategy, problem: &Problem) -> Option<bool> {
    let (kind, &Problem { arms, is_classic, .. }) = (strategy.record(), problem);
    let offered =
        || kind.fast_paths.iter().find(|offer| offer.path == path).map(|offer| arms >= offer.least_arms);
    match path {
        FastPath::Leaps => (is_classic && kind.leap.is_some()).then_some(true),
        FastPath::WholeBatches => {
            let batch = whole_batch(strategy, problem);
            let totals = problem.totals.filter(|totals| batch > 1 && batch as f64 <= totals.most_rounds);
            let totals = totals.filter(|_| matches!(kind.builder, Builder::WithProbabilities(_)))?;
            let totals_suffice = match kind.reads {
                Reads::MeansAndVariances => problem.rewards == Rewards::Binary,
                Reads::Payments => totals.counts_payments,
                Reads::Means | Reads::Successes | Reads::Rewards | Reads::MeansOnce => true,
                Reads::Phases => false,
            };
            let least = least_whole_batch(strategy, arms * problem.segments);
            let batches_late = problem.random_delay.map_or(0.0, |delay| delay.mean / batch as f64);
            let pays = batch >= least && totals.constant_rounds >= least / 8 && batches_late <= 30.0;
            (totals_suffice && batches_late <= 1000.0).then_some(pays)
        }
        FastPath::StoppedTrials => {
            let has_totals = problem.totals.is_some_and(|totals| totals.most_rounds >= 4e12);
            (strategy.stops() && has_totals && !problem.has_turnover && strategy.block(problem).is_none())
                .then_some(true)
        }
        FastPath::UnevenLanes => {
            offered().filter(|_| (problem.arrival == Arrival::AtRandom) != strategy.restarts())
        }
        // A fused round divides by each arm's count, so every arm must have been tried.
        FastPath::FusedRounds => offered().filter(|_| is_classic && strategy.warm_up() > 0),
        FastPath::CachedLeader
        | FastPath::TiedLeaders
        | FastPath::Tree
        | FastPath::Threshold
        | FastPath::F32 => offered(),
    }
}
