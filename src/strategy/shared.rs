//! The keys that strategies share, and the checks between them.

use super::Fallback::{Number, Unset, Word};
use super::FastPath::{self, CachedLeader, F32, Threshold, TiedLeaders, Tree, UnevenLanes, WholeBatches};
use super::kind::{Builder, Reads};
use super::{Domain, Parameter, Problem, SettingError, Strategy, contexts, restart, stopping, traffic};
use crate::environment::Arrival;
use crate::expression::Bounds;

/// The most rewards that a trial keeps in order to forget them later.
const MAX_REMEMBERED: f64 = 1e7;

/// The fast paths that stay valid when a key only overrules the rule's choice in some rounds.
pub(super) const WHEN_OVERRULED: &[FastPath] =
    &[WholeBatches, CachedLeader, TiedLeaders, Tree, Threshold, F32, UnevenLanes];
/// Those that stay valid when the order of the rewards matters, and not just their totals.
const WHEN_FORGETTING: &[FastPath] = &[CachedLeader, TiedLeaders, Tree, Threshold, F32];

/// How a strategy forgets old rewards.
#[derive(Clone, Copy, PartialEq)]
pub enum Forgetting {
    Never,
    Window(u64),
    StepSize(f64),
    Discount(f64),
    Restart,
}

pub fn shared_keys() -> impl Iterator<Item = &'static Parameter> {
    [&TIES, &WARM_UP, &INITIAL, &STEP_SIZE, &DISCOUNT, &WINDOW, &contexts::PER_SEGMENT]
        .into_iter()
        .chain(restart::keys())
        .chain(traffic::keys())
        .chain(stopping::keys())
}

static TIES: Parameter = Parameter::new(
    "ties",
    Domain::Word(|| vec!["random", "first"]),
    Word("random"),
    "Among tied arms, `random` picks uniformly, each round anew, and `first` the lowest-numbered.",
)
.keeping(FastPath::ALL);
pub(super) static WARM_UP: Parameter = Parameter::number(
    "warm_up",
    Bounds::COUNT,
    Unset("depends on the kind"),
    "The number of rewards that each arm must have before the rule takes over. Until then, each round goes to the \
    least pulled arm that has too few.",
)
.keeping(FastPath::ALL);
pub(super) static INITIAL: Parameter = Parameter::number(
    "initial",
    Bounds::ANY,
    Number(0.0),
    "An arm's mean while n = 0. It matters only with `warm_up = 0` or `step_size`. An index that divides by n is \
    infinite while n = 0. For costs from 0 to 1, the default is 1.",
)
.keeping(FastPath::ALL);
pub(super) static STEP_SIZE: Parameter = Parameter::number(
    "step_size",
    Bounds::real(1e-15, 1.0),
    Unset("none"),
    "In place of averaging, the mean starts at `initial` and moves this share of the way to each new reward.",
)
.keeping(WHEN_FORGETTING);
/// It changes every arm's count in every round, so a tree would have to be built anew each time.
pub(super) static DISCOUNT: Parameter = Parameter::number(
    "discount",
    Bounds::real(1e-15, 1.0),
    Unset("none"),
    "Before each reward is learnt, every arm's n is multiplied by this. A positive n never falls below 1e-30.",
)
.keeping(&[CachedLeader, TiedLeaders, F32]);
pub(super) static WINDOW: Parameter = Parameter::number(
    "window",
    Bounds::ROUNDS,
    Unset("none"),
    "Only this many of the latest rewards count, over all arms. An arm with none of them is untried again. \
    At most 1e7, unless it is within 1e7 of the horizon.",
)
.keeping(WHEN_FORGETTING);
impl Strategy {
    pub fn breaks_ties_at_random(&self) -> bool {
        self.text(TIES.name) != "first"
    }

    /// The rewards that each arm has before the rule takes over.
    pub fn warm_up(&self) -> u64 {
        self.number(WARM_UP.name).unwrap_or(0.0) as u64
    }

    /// The mean of an untried arm, mirrored as the rewards are.
    pub(super) fn initial(&self, problem: &Problem) -> f64 {
        self.number(INITIAL.name).map_or(0.0, |initial| problem.mirror.of(initial))
    }

    pub fn forgetting(&self) -> Forgetting {
        match [&WINDOW, &STEP_SIZE, &DISCOUNT].map(|key| self.number(key.name)) {
            [Some(length), ..] => Forgetting::Window(length as u64),
            [_, Some(step), _] => Forgetting::StepSize(step),
            [.., Some(factor)] => Forgetting::Discount(factor),
            _ if self.restarts() => Forgetting::Restart,
            _ => Forgetting::Never,
        }
    }

    /// The most rewards that a trial keeps for its window. Those that would leave it past the horizon are not kept.
    pub fn most_remembered(&self, horizon: u64) -> u64 {
        let Forgetting::Window(length) = self.forgetting() else { return 0 };
        length.min(horizon.saturating_sub(length) + 1)
    }
}

/// Checks the shared keys as they were given, and drops those that change nothing.
pub(super) fn complete(strategy: &mut Strategy, problem: &Problem) -> Result<(), SettingError> {
    let kind = strategy.record();
    if strategy.number(DISCOUNT.name) == Some(1.0) {
        strategy.settings.remove(DISCOUNT.name);
    }
    let mut ways_to_forget =
        [STEP_SIZE.name, DISCOUNT.name, WINDOW.name].into_iter().filter(|key| strategy.has(key));
    if let (Some(first), Some(second)) = (ways_to_forget.next(), ways_to_forget.next()) {
        return SettingError::at(second, format!("`{first}` and `{second}` exclude each other: keep one"));
    }
    if kind.keys().any(|key| key.name == WARM_UP.name) {
        strategy.set_default(WARM_UP.name, kind.warm_up);
    }
    if kind.keys().any(|key| key.name == INITIAL.name) {
        strategy.set_default(INITIAL.name, problem.mirror.of(0.0));
    }
    if problem.arrival == Arrival::AsCorrections {
        let cannot = "cannot correct a reward that it has counted as 0: use pending = \"hidden\"";
        if strategy.has(STEP_SIZE.name) {
            return SettingError::at(STEP_SIZE.name, format!("a mean that moves by `step_size` {cannot}"));
        }
        if kind.reads == Reads::Rewards && matches!(kind.builder, Builder::Plain(_)) {
            return SettingError::at("kind", format!("`{}` {cannot}", kind.name));
        }
    }
    if strategy.initial(problem) != 0.0 && strategy.warm_up() > 0 && !strategy.has(STEP_SIZE.name) {
        return SettingError::at(INITIAL.name, "`initial` means nothing after a warm-up: add `warm_up = 0`");
    }
    if kind.unit_rewards && !Bounds::SHARE.allows(strategy.initial(problem)) {
        return SettingError::at(INITIAL.name, format!("`{}` needs `initial` to be from 0 to 1", kind.name));
    }
    if strategy
        .number(WINDOW.name)
        .is_some_and(|window| window.min(problem.horizon as f64 - window) > MAX_REMEMBERED)
    {
        return SettingError::at(
            WINDOW.name,
            "a window holds at most 1e7 rewards: use `discount` for a longer memory",
        );
    }
    traffic::complete(strategy, problem)?;
    stopping::complete(strategy, problem)?;
    contexts::complete(strategy, problem)
}
