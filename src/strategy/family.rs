//! The key `family`, which chooses among the variants of a kind by their model of the rewards.

use super::Fallback::{RewardSd, Unset};
use super::{Domain, FastPath, Kind, Parameter, Problem, Setting, SettingError, Strategy};
use crate::environment::Model;
use crate::expression::Bounds;
use itertools::Itertools;

pub(super) const FAMILY: Parameter = Parameter::new(
    "family",
    Domain::Word(|| Model::ALL.map(Model::name).into()),
    Unset("the one that fits the rewards"),
    "The distribution that rewards are taken to have.",
)
.keeping(FastPath::ALL);

pub(super) const SD: Parameter =
    Parameter::number("sd", Bounds::POSITIVE, RewardSd, "The sd that rewards are taken to have.")
        .keeping(FastPath::ALL);

impl Kind {
    /// The kind itself is the variant for Bernoulli rewards.
    pub(super) fn variant(&'static self, model: Model) -> Option<&'static Self> {
        let listed = self.families.iter().find(|(listed, _)| *listed == model).map(|(_, variant)| *variant);
        listed.or((model == Model::Bernoulli).then_some(self))
    }
}

impl Strategy {
    /// Bernoulli, unless the strategy has a `family`.
    pub fn model(&self) -> Model {
        Model::ALL
            .into_iter()
            .find(|model| model.name() == self.text(FAMILY.name))
            .unwrap_or(Model::Bernoulli)
    }
}

/// Settles the family, and checks it against the rewards and the strategy's other keys.
pub(super) fn complete(strategy: &mut Strategy, problem: &Problem) -> Result<(), SettingError> {
    let given = strategy.has(FAMILY.name).then(|| strategy.model());
    strategy.settings.remove(FAMILY.name);
    let (kind, name) = (strategy.record(), strategy.record().name);
    let model = match given {
        Some(_) if !(kind.has_model)(strategy) => {
            return SettingError::at(FAMILY.name, "`family` means nothing without `kl`");
        }
        Some(model) => model,
        None if kind.families.is_empty() || !(kind.has_model)(strategy) => Model::Bernoulli,
        None => problem.model,
    };
    let family = model.name();
    let Some(variant) = kind.variant(model) else {
        let fits = |model: &&Model| model.unmet_need(problem.support).is_none();
        let choices = kind
            .families
            .iter()
            .map(|(model, _)| model)
            .filter(fits)
            .map(|model| format!("{:?}", model.name()));
        let fix = format!("set `family` to {}, or use `thompson`", choices.format(" or "));
        return SettingError::at(
            if given.is_some() { FAMILY.name } else { "kind" },
            format!("`{name}` needs a kl divergence, and the family {family:?} has none: {fix}"),
        );
    };
    if let Some(need) = model.unmet_need(problem.support) {
        let fitting = problem.model.name();
        let message = format!(
            "the family {family:?} needs rewards that are {need}, and these are not: {fitting:?} fits them"
        );
        return SettingError::at(FAMILY.name, message);
    }
    if let Some(key) = kind
        .keys_of_all_families()
        .find(|key| strategy.has(key.name) && variant.keys().all(|own| own.name != key.name))
    {
        return SettingError::at(
            key.name,
            format!("`{}` means nothing to `{name}` with the family {family:?}", key.name),
        );
    }
    if model != Model::Bernoulli {
        strategy.settings.insert(FAMILY.name.into(), Setting::Text(family.into()));
    }
    Ok(())
}
