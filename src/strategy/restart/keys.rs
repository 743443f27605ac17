//! The keys of `restart`, and the defaults that the papers give them.

use crate::environment::{Arrival, Rewards};
use crate::expression::Bounds;
use crate::strategy::Fallback::Unset;
use crate::strategy::FastPath::{self, CachedLeader, F32, TiedLeaders, UnevenLanes};
use crate::strategy::{Domain, Forgetting, Parameter, Problem, Setting, SettingError, Strategy};

const KEEPS: &[FastPath] = &[CachedLeader, TiedLeaders, F32, UnevenLanes];

const fn number(name: &'static str, bounds: Bounds, default: &'static str, help: &'static str) -> Parameter {
    Parameter::number(name, bounds, Unset(default), help).keeping(KEEPS)
}

pub(super) static RESTART: Parameter = Parameter::new(
    "restart",
    Domain::Word(|| vec!["glr", "cusum", "window", "oracle"]),
    Unset("none"),
    "The [change detector](changes.md) that makes the strategy forget its rewards.",
)
.keeping(KEEPS);

pub(super) static SCOPE: Parameter = Parameter::new(
    "restart_scope",
    Domain::Word(|| vec!["arm", "all"]),
    Unset("\"arm\", but \"all\" for `window` and for a kind that takes no `discount`"),
    "Whose rewards are forgotten: those of the arm that changed, or of all arms.",
)
.keeping(KEEPS);

static CHANGES: Parameter = number(
    "changes_expected",
    Bounds::real(1.0, 1e12),
    "1",
    "The number of changes that a detector's defaults are tuned to.",
);
pub(super) static EXPLORE: Parameter = number(
    "restart_explore",
    Bounds::SHARE,
    "by the detector",
    "The share of the rounds that go evenly to all arms, so that each is watched.",
);
pub(super) static DELTA: Parameter = number(
    "restart_delta",
    Bounds::real(1e-300, 1.0),
    "by the horizon",
    "For `glr`, the bound on an arm's chance of a false alarm.",
);
pub(super) static EVERY: Parameter = number(
    "restart_every",
    Bounds::whole(1.0, 1e9),
    "1",
    "`glr` tests after, and splits at, multiples of so many of an arm's rewards.",
);
pub(super) static SAMPLES: Parameter = number(
    "restart_samples",
    Bounds::whole(2.0, 1e6),
    "150",
    "The first rewards that `cusum` averages, or the latest that `window` compares, an even number.",
);
pub(super) static DRIFT: Parameter = number(
    "restart_drift",
    Bounds::NOT_NEGATIVE,
    "0.1",
    "For `cusum`, the distance from that average that it ignores.",
);
pub(super) static THRESHOLD: Parameter = number(
    "restart_threshold",
    Bounds::NOT_NEGATIVE,
    "by the detector",
    "The sum beyond which `cusum` or `window` sees a change.",
);
pub(super) static SD: Parameter = number(
    "restart_sd",
    Bounds::POSITIVE,
    "the largest sd among the arms",
    "Rewards that are not from 0 to 1 are divided by twice this before a detector sees them.",
);

pub fn keys() -> [&'static Parameter; 10] {
    [&RESTART, &SCOPE, &CHANGES, &EXPLORE, &DELTA, &EVERY, &SAMPLES, &DRIFT, &THRESHOLD, &SD]
}

impl Strategy {
    pub fn restarts(&self) -> bool {
        self.has(RESTART.name)
    }

    pub(in crate::strategy) fn changes_expected(&self) -> f64 {
        self.number(CHANGES.name).unwrap_or(1.0)
    }

    /// About the most that its detector keeps for one arm of one trial.
    pub(in crate::strategy) fn detector_bytes(&self) -> u64 {
        match self.text(RESTART.name) {
            "glr" => 1200,
            "window" => 64 + 16 * self.value(SAMPLES.name) as u64,
            _ => 64 * u64::from(self.restarts()),
        }
    }
}

/// Checks these keys, and fills in the detector's. `sd` is the rewards'.
pub fn complete(strategy: &mut Strategy, problem: &Problem, sd: f64) -> Result<(), SettingError> {
    let detector = strategy.text(RESTART.name).to_owned();
    if strategy.restarts() {
        let has_memory = strategy.record().reads.has_memory();
        let scope = if detector == "window" || has_memory { "all" } else { "arm" };
        strategy.settings.entry(SCOPE.name.into()).or_insert(Setting::Text(scope.into()));
        check(strategy, problem, has_memory)?;
    }
    let mut defaults = defaults(strategy, problem);
    if problem.rewards == Rewards::Any && !["", "oracle"].contains(&&*detector) {
        defaults.push((&SD, sd));
    }
    // A sweep over detectors shares these, and Exp3.S has a use for the second.
    let is_general = |key: &Parameter| {
        strategy.restarts() && [RESTART.name, SCOPE.name, CHANGES.name].contains(&key.name)
            || key.name == CHANGES.name && strategy.has("mix")
    };
    let is_idle = |key: &&Parameter| {
        strategy.has(key.name) && !is_general(key) && defaults.iter().all(|(own, _)| own.name != key.name)
    };
    if let Some(key) = keys().into_iter().find(is_idle) {
        let reason = match &*detector {
            "" => "without `restart`".into(),
            _ if key.name == SD.name && detector != "oracle" => "on rewards from 0 to 1".into(),
            _ => format!("to the detector {detector:?}"),
        };
        return SettingError::at(key.name, format!("`{}` means nothing {reason}", key.name));
    }
    defaults.into_iter().for_each(|(key, default)| strategy.set_default(key.name, default));
    Ok(())
}

fn check(strategy: &Strategy, problem: &Problem, has_memory: bool) -> Result<(), SettingError> {
    let (kind, detector) = (&strategy.kind, strategy.text(RESTART.name));
    if strategy.forgetting() != Forgetting::Restart {
        SettingError::at(
            RESTART.name,
            "`restart` excludes `window`, `discount` and `step_size`: keep one way to forget",
        )
    } else if problem.arrival == Arrival::AsCorrections {
        SettingError::at(
            RESTART.name,
            "a detector cannot correct a reward that it has counted as 0: use pending = \"hidden\"",
        )
    } else if has_memory && strategy.text(SCOPE.name) == "arm" {
        SettingError::at(SCOPE.name, format!("`{kind}` cannot forget one arm alone: use \"all\""))
    } else if detector == "oracle" && problem.moves_gradually {
        SettingError::at(
            RESTART.name,
            "the oracle is told only of `changes`, and these means also move in another way",
        )
    } else if detector == "window"
        && strategy.number(SAMPLES.name).is_some_and(|samples| samples % 2.0 != 0.0)
    {
        SettingError::at(SAMPLES.name, "a window has two halves, so `restart_samples` must be even")
    } else {
        Ok(())
    }
}

/// The detector's own keys, each with its default.
fn defaults(strategy: &Strategy, problem: &Problem) -> Vec<(&'static Parameter, f64)> {
    let (arms, horizon, changes) = (problem.arms as f64, problem.horizon as f64, strategy.changes_expected());
    let explore = |square: f64| (&EXPLORE, square.sqrt().min(1.0));
    match strategy.text(RESTART.name) {
        "glr" => {
            let changes = if strategy.text(SCOPE.name) == "arm" { arms * changes } else { changes };
            let delta = 1.0 / (changes * horizon).sqrt();
            vec![
                (&DELTA, delta),
                (&EVERY, 1.0),
                explore(0.05 * 0.05 * changes * libm::log(horizon) / horizon),
            ]
        }
        "cusum" => {
            let log = libm::log(horizon / changes).max(1.0);
            vec![(&SAMPLES, 150.0), (&DRIFT, 0.1), (&THRESHOLD, log), explore(changes * log / horizon)]
        }
        "window" => {
            let samples = strategy.number(SAMPLES.name).unwrap_or(150.0);
            let usual = (0.5 * samples * libm::log(2.0 * arms * horizon * horizon)).sqrt();
            let threshold = strategy.number(THRESHOLD.name).unwrap_or(usual);
            let delay = 2.0 * threshold + 3.0 * samples.sqrt();
            vec![
                (&SAMPLES, samples),
                (&THRESHOLD, threshold),
                explore(changes * arms * delay / (2.0 * horizon)),
            ]
        }
        "oracle" => vec![explore(0.0)],
        _ => Vec::new(),
    }
}
