//! The keys that say when and how a trial stops, and the checks between them.

use super::{Schedule, StoppingRule, Timing, rules};
use crate::environment::RandomDelay;
use crate::expression::{Bounds, tidy};
use crate::probability::Beta;
use crate::strategy::Fallback::Unset;
use crate::strategy::kind::Reads;
use crate::strategy::shared::WHEN_OVERRULED;
use crate::strategy::{Domain, Parameter, Problem, Setting, SettingError, Strategy};

/// A boundary for each of more looks would take seconds to work out.
const MOST_PLANNED_LOOKS: usize = 1000;

/// The looks while a plan waits for its last rewards, unless it has more before.
const MOST_WAITING_LOOKS: f64 = 1e5;

const fn number(name: &'static str, bounds: Bounds, default: &'static str, help: &'static str) -> Parameter {
    Parameter::number(name, bounds, Unset(default), help).keeping(WHEN_OVERRULED)
}

pub static STOP_RULE: Parameter = Parameter::new(
    "stop_rule",
    Domain::Word(|| rules::ALL.iter().map(|rule| rule.name).collect()),
    Unset("\"chance\", given a threshold"),
    "How a winner is declared. The trial then stops, and plays that arm to the horizon.",
)
.keeping(WHEN_OVERRULED);
pub static STOP_AT: Parameter = number(
    "stop_at",
    Bounds::POSITIVE,
    "never stop",
    "For `chance`, an arm wins once it is this likely to be best, from 0.01 to 0.999999. For `loss`, the leader wins \
    once its expected loss is below this share of its mean.",
);
pub static ALPHA: Parameter = number(
    "alpha",
    Bounds::real(1e-100, 0.999),
    "0.025",
    "For a test, the promised chance of a false positive: one-sided, and over all the variants together. For `chernoff` \
    and `lucb`, the δ of their papers.",
);
pub static FALSE_POSITIVES: Parameter = number(
    "false_positives",
    Bounds::real(0.001, 0.5),
    "none",
    "In place of `stop_at` or `alpha`. The threshold is calibrated by simulation, to give this rate of false positives.",
);
pub static MIXTURE_SD: Parameter = number(
    "mixture_sd",
    Bounds::POSITIVE,
    "4 sqrt(K / stop_by)",
    "For `always-valid`, the size of the lift that it looks for, in units of the rewards' sd.",
);
pub static STOP_AFTER: Parameter =
    number("stop_after", Bounds::COUNT, "0", "Looks before this round are skipped.");
pub static STOP_EVERY: Parameter = number(
    "stop_every",
    Bounds::ROUNDS,
    "`batch`",
    "The rounds between looks. Where `batch` is 1, `chance`, `loss`, `pocock` and `obrien-fleming` require it.",
);
pub static STOP_BY: Parameter = number(
    "stop_by",
    Bounds::ROUNDS,
    "the horizon",
    "The last round whose pulls count. The last look comes `wait` rounds later, and then the pick gets every round.",
);
pub static WAIT: Parameter = number(
    "wait",
    Bounds::COUNT,
    "the delay, or a random one's 95th percentile",
    "The rounds from `stop_by` to the last look.",
);
pub static DROP_BELOW: Parameter = number(
    "drop_below",
    Bounds::real(1e-6, 0.5),
    "none",
    "At a look, an arm whose chance of being best is below this is dropped for good. The control never is.",
);
pub static MARGIN: Parameter =
    number("margin", Bounds::NOT_NEGATIVE, "none", "The difference of means that is too small to matter.");
pub static EQUIVALENT_AT: Parameter = number(
    "equivalent_at",
    Bounds::real(0.01, 0.999_999),
    "never",
    "The trial stops once it is this likely that all the arms left are within `margin` of each other.",
);
pub static FUTILE_AT: Parameter = number(
    "futile_at",
    Bounds::real(0.01, 0.999_999),
    "never",
    "The trial stops once it is this likely that no variant beats the control by `margin`.",
);

pub fn keys() -> impl Iterator<Item = &'static Parameter> {
    [
        &STOP_RULE,
        &STOP_AT,
        &ALPHA,
        &FALSE_POSITIVES,
        &MIXTURE_SD,
        &STOP_AFTER,
        &STOP_EVERY,
        &STOP_BY,
        &WAIT,
        &DROP_BELOW,
        &MARGIN,
        &EQUIVALENT_AT,
        &FUTILE_AT,
    ]
    .into_iter()
}

pub fn complete(strategy: &mut Strategy, problem: &Problem) -> Result<(), SettingError> {
    imply_rule(strategy);
    let Some(rule) = strategy.stopping_rule() else {
        let Some(Parameter { name, .. }) = keys().find(|key| strategy.has(key.name)) else { return Ok(()) };
        let needed = match problem.control {
            _ if *name != ALPHA.name => "`stop_at` or `stop_rule`",
            Some(_) => "a test, as in `stop_rule = \"z-test\"`",
            None => "`stop_rule = \"chernoff\"`, or a control and a test",
        };
        return SettingError::at(name, format!("`{name}` means nothing without {needed}"));
    };
    if rule.is_test && (problem.control.is_none() || problem.arms == 1) {
        let needed = match problem.control {
            None => "a control: name it in the environment, as in `control = 0`",
            Some(_) => "a second arm",
        };
        return SettingError::at(STOP_RULE.name, format!("the test {:?} needs {needed}", rule.name));
    }
    complete_threshold(strategy, rule)?;
    check_other_endings(strategy, problem, rule)?;
    complete_schedule(strategy, problem, rule)?;
    if rule.name == rules::ALWAYS_VALID.name {
        // About the lift that a single test at `stop_by` would find four times in five.
        strategy
            .set_default(MIXTURE_SD.name, 4.0 * (problem.arms as f64 / strategy.value(STOP_BY.name)).sqrt());
    } else if strategy.has(MIXTURE_SD.name) {
        return SettingError::at(
            MIXTURE_SD.name,
            "`mixture_sd` means nothing without `stop_rule = \"always-valid\"`",
        );
    }
    Ok(())
}

/// Fills in the rule that the kind or the other keys imply.
fn imply_rule(strategy: &mut Strategy) {
    if strategy.has(STOP_RULE.name) || strategy.has(STOP_AT.name) {
        return;
    }
    match (strategy.record().stop_rule, strategy.number(DROP_BELOW.name)) {
        (Some(rule), _) => drop(strategy.settings.insert(STOP_RULE.name.into(), Setting::Text(rule.into()))),
        // At this chance, every other arm has been dropped.
        (None, Some(least)) if !strategy.has(FALSE_POSITIVES.name) => {
            strategy.set_default(STOP_AT.name, tidy(1.0 - least))
        }
        (None, _) => {}
    }
}

fn complete_threshold(strategy: &mut Strategy, rule: &StoppingRule) -> Result<(), SettingError> {
    let (name, own) = (rule.name, rule.threshold_key);
    let given = Vec::from_iter(
        [STOP_AT.name, ALPHA.name, FALSE_POSITIVES.name].into_iter().filter(|key| strategy.has(key)),
    );
    match given[..] {
        [first, second, ..] => {
            return SettingError::at(
                second,
                format!("`{first}` and `{second}` are both thresholds: keep one"),
            );
        }
        [key] if key != own && key != FALSE_POSITIVES.name => {
            return SettingError::at(
                key,
                format!("the rule {name:?} takes `{own}` or `false_positives`, not `{key}`"),
            );
        }
        [] if own == ALPHA.name => strategy.set_default(own, 0.025),
        [] => {
            let fix = "add `stop_at`, or `false_positives` to have it calibrated";
            return SettingError::at(STOP_RULE.name, format!("the rule {name:?} needs a threshold: {fix}"));
        }
        [_] => {}
    }
    let [strictest, loosest] = rule.thresholds;
    let allowed = Bounds::real(strictest.min(loosest), strictest.max(loosest));
    match strategy.number(own).filter(|&threshold| !allowed.allows(threshold)) {
        Some(given) => {
            let hint = if given > 1.0 && given < 100.0 {
                format!("; if that is a percentage, write {}", tidy(given / 100.0))
            } else {
                String::new()
            };
            SettingError::at(
                own,
                format!("for the rule {name:?}, `{own}` must be {allowed}, not {given}{hint}"),
            )
        }
        None => Ok(()),
    }
}

fn check_other_endings(
    strategy: &mut Strategy,
    problem: &Problem,
    rule: &StoppingRule,
) -> Result<(), SettingError> {
    let has = |key: &Parameter| strategy.has(key.name);
    if has(&MARGIN) && !has(&EQUIVALENT_AT) && !has(&FUTILE_AT) {
        return SettingError::at(
            MARGIN.name,
            "`margin` means nothing without `equivalent_at` or `futile_at`",
        );
    }
    if has(&EQUIVALENT_AT) && strategy.number(MARGIN.name).is_none_or(|margin| margin == 0.0) {
        return SettingError::at(
            EQUIVALENT_AT.name,
            "`equivalent_at` needs a `margin` above 0, as in `margin = 0.01`",
        );
    }
    if has(&FUTILE_AT) && problem.control.is_none() {
        return SettingError::at(
            FUTILE_AT.name,
            "`futile_at` needs a control: name it in the environment, as in `control = 0`",
        );
    }
    if has(&DROP_BELOW) && (strategy.kind == "fixed" || strategy.record().reads == Reads::Phases) {
        return SettingError::at(
            DROP_BELOW.name,
            format!("`{}` cannot play on without an arm that is dropped", strategy.kind),
        );
    }
    let compares_rates = [&EQUIVALENT_AT, &FUTILE_AT].into_iter().find(|key| has(key));
    let compares_rates = compares_rates.or((rule.name == rules::LOSS.name).then_some(&STOP_RULE));
    let has_small_prior =
        strategy.priors(problem.arms).into_iter().flatten().any(|shape| shape < Beta::LEAST_SHAPE);
    if let Some(key) = compares_rates.filter(|_| has_small_prior) {
        return SettingError::at(key.name, "a difference of rates needs priors of at least 0.5");
    }
    if has(&FUTILE_AT) {
        strategy.set_default(MARGIN.name, 0.0);
    }
    Ok(())
}

fn complete_schedule(
    strategy: &mut Strategy,
    problem: &Problem,
    rule: &StoppingRule,
) -> Result<(), SettingError> {
    let has = |key: &Parameter| strategy.has(key.name);
    let has_other_endings = has(&DROP_BELOW) || has(&MARGIN);
    let must_be_told = has_other_endings || matches!(rule.timing, Timing::AsTold | Timing::Planned);
    if problem.batch == 1 && must_be_told && !has(&STOP_EVERY) {
        let given = [&STOP_AT].into_iter().chain(keys()).find(|key| has(key)).unwrap_or(&STOP_RULE);
        return SettingError::at(
            given.name,
            "say how often to look: add `stop_every`, or `batch` to the environment",
        );
    }
    // With only a threshold for `chance`, the looks simply end with the horizon.
    let is_open_ended = rule.name == rules::CHANCE.name
        && problem.control.is_none()
        && !(has_other_endings || has(&STOP_BY) || has(&WAIT));
    strategy.set_default(STOP_EVERY.name, problem.batch as f64);
    strategy.set_default(STOP_AFTER.name, 0.0);
    if is_open_ended {
        return Ok(());
    }
    strategy.set_default(STOP_BY.name, problem.horizon as f64);
    strategy.set_default(
        WAIT.name,
        problem.random_delay.map_or(problem.delay, RandomDelay::usual_longest) as f64,
    );
    let (schedule, stop_by) = (Schedule::of(strategy, problem), strategy.value(STOP_BY.name) as u64);
    let last = schedule.last_look().expect("it has `stop_by`");
    if stop_by > problem.horizon {
        SettingError::at(
            STOP_BY.name,
            format!("`stop_by` is {stop_by}, which is past the horizon of {}", problem.horizon),
        )
    } else if strategy.value(STOP_AFTER.name) > last as f64 {
        SettingError::at(
            STOP_AFTER.name,
            format!("`stop_after` is past the last look, which comes after round {last}"),
        )
    } else if problem.last_join >= stop_by {
        SettingError::at(
            STOP_BY.name,
            format!(
                "an arm joins after round {}, so none of its pulls would count by `stop_by`",
                problem.last_join
            ),
        )
    } else if last <= problem.delay {
        SettingError::at(
            WAIT.name,
            format!("no reward has arrived by the last look, which comes after round {last}"),
        )
    } else if (last - stop_by) as f64
        > (MOST_WAITING_LOOKS * strategy.value(STOP_EVERY.name)).max(stop_by as f64)
        && schedule.looks().nth(1).is_some()
    {
        let wait = last - stop_by;
        SettingError::at(
            WAIT.name,
            format!("a wait of {wait} rounds has over 100,000 looks: shorten `wait`, or raise `stop_every`"),
        )
    } else if rule.timing == Timing::Planned && schedule.looks().nth(MOST_PLANNED_LOOKS).is_some() {
        let fix = "raise `stop_every`, or use \"always-valid\"";
        SettingError::at(
            STOP_EVERY.name,
            format!("the test {:?} can look at most {MOST_PLANNED_LOOKS} times: {fix}", rule.name),
        )
    } else {
        Ok(())
    }
}
