//! The keys that strategies share, and the checks between them.

use super::Fallback::{Number, Unset, Word};
use super::{Bounds, Domain, Objection, Parameter, Stage, Strategy};
use crate::environment::Rewards;

/// The most rewards that a trial keeps in order to forget them later.
const MAX_REMEMBERED: f64 = 1e7;

pub static SHARED: &[&Parameter] = &[
    &TIES,
    &WARM_UP,
    &INITIAL,
    &STEP_SIZE,
    &DISCOUNT,
    &WINDOW,
    &MIN_SHARE,
    &STOP_AT,
    &STOP_AFTER,
    &STOP_EVERY,
];

static TIES: Parameter = Parameter {
    name: "ties",
    help: "Among tied arms, `random` picks uniformly, each round anew, and `first` the lowest-numbered.",
    domain: Domain::Word(&["random", "first"]),
    default: Word("random"),
};
pub(super) static WARM_UP: Parameter = Parameter::number(
    "warm_up",
    Bounds::COUNT,
    Unset("the kind's own"),
    "While any arm has fewer rewards learnt than this, the least pulled of those arms goes next.",
);
pub(super) static INITIAL: Parameter = Parameter::number(
    "initial",
    Bounds::ANY,
    Number(0.0),
    "An arm's mean while n = 0, for `warm_up = 0` or `step_size`. An index that divides by n is then infinite.",
);
pub(super) static STEP_SIZE: Parameter = Parameter::number(
    "step_size",
    Bounds::real(1e-15, 1.0),
    Unset("none"),
    "The mean moves this share of the way to each new reward, from `initial`, in place of averaging.",
);
pub(super) static DISCOUNT: Parameter = Parameter::number(
    "discount",
    Bounds::real(1e-15, 1.0),
    Unset("none"),
    "Before each reward is learnt, every arm's n is multiplied by this. A positive n stops at 1e-30.",
);
pub(super) static WINDOW: Parameter = Parameter::number(
    "window",
    Bounds::ROUNDS,
    Unset("none"),
    "Only the last so many rewards learnt count. An arm that leaves the window is untried again. \
    At most 1e7, unless it is within 1e7 of the horizon.",
);
static MIN_SHARE: Parameter = Parameter::number(
    "min_share",
    Bounds::SHARE,
    Unset("none"),
    "Every arm's least share of the rounds: with probability K × min_share, any arm at random.",
);
static STOP_AT: Parameter = Parameter::number(
    "stop_at",
    Bounds::real(0.01, 0.999_999),
    Unset("never"),
    "Once every arm has been tried and one is this likely to be best, the trial stops and plays that arm to the \
    horizon. The chance comes from the strategy's own Beta priors, or else Beta(1, 1), and the rewards that it \
    remembers.",
);
static STOP_AFTER: Parameter = Parameter::number(
    "stop_after",
    Bounds::COUNT,
    Unset("0"),
    "The first round after which the trial may stop.",
);
static STOP_EVERY: Parameter = Parameter::number(
    "stop_every",
    Bounds::ROUNDS,
    Unset("`batch`, if that is above 1"),
    "The rounds between looks at whether to stop.",
);

/// Checks the shared keys as they were given, and drops those that change nothing.
pub(super) fn complete(strategy: &mut Strategy, stage: &Stage) -> Result<(), Objection> {
    let kind = strategy.record();
    for (key, neutral) in [("discount", 1.0), ("min_share", 0.0)] {
        if strategy.number(key) == Some(neutral) {
            strategy.settings.remove(key);
        }
    }
    let number = |key| strategy.number(key);
    let mut memories = ["step_size", "discount", "window"].into_iter().filter(|key| number(key).is_some());
    if let (Some(first), Some(second)) = (memories.next(), memories.next()) {
        return Objection::at(second, format!("`{first}` and `{second}` exclude each other: keep one"));
    }
    let warm_up = number("warm_up").unwrap_or(kind.warm_up);
    if let Some(initial) = number("initial") {
        if initial != 0.0 && warm_up > 0.0 && number("step_size").is_none() {
            return Objection::at("initial", "`initial` means nothing after a warm-up: add `warm_up = 0`");
        }
        if kind.unit_rewards && !Bounds::SHARE.allows(initial) {
            return Objection::at("initial", format!("`{}` needs `initial` to be from 0 to 1", kind.name));
        }
    }
    if number("window").is_some_and(|window| window.min(stage.horizon as f64 - window) > MAX_REMEMBERED) {
        return Objection::at(
            "window",
            "a window holds at most 1e7 rewards: use `discount` for a longer memory",
        );
    }
    if number("min_share").is_some_and(|share| share * stage.arms as f64 > 1.0 + 1e-12) {
        let arms = stage.arms;
        return Objection::at("min_share", format!("with {arms} arms, `min_share` can be at most 1/{arms}"));
    }
    complete_stopping(strategy, stage)?;
    if kind.keys().any(|key| key.name == "warm_up") {
        strategy.set_default("warm_up", warm_up);
    }
    Ok(())
}

fn complete_stopping(strategy: &mut Strategy, stage: &Stage) -> Result<(), Objection> {
    if strategy.number("stop_at").is_none() {
        return match ["stop_after", "stop_every"].into_iter().find(|key| strategy.number(key).is_some()) {
            Some(key) => Objection::at(key, format!("`{key}` means nothing without `stop_at`")),
            None => Ok(()),
        };
    }
    if stage.rewards != Rewards::Binary {
        return Objection::at("stop_at", "stopping needs rewards of 0 or 1, and this environment has others");
    }
    if stage.batch == 1 && strategy.number("stop_every").is_none() {
        return Objection::at(
            "stop_at",
            "say how often to look: add `stop_every`, or `batch` to the environment",
        );
    }
    strategy.set_default("stop_every", stage.batch as f64);
    strategy.set_default("stop_after", 0.0);
    Ok(())
}
