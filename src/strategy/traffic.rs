//! The keys that change how a rule's choices become traffic: floors, fixed shares and softening.

use super::Fallback::Unset;
use super::FastPath::{F32, UnevenLanes, WholeBatches};
use super::agent::reweighted::{self, POWERS};
use super::kind::Builder;
use super::shared::WHEN_OVERRULED;
use super::{Domain, Parameter, Problem, Setting, SettingError, Strategy};
use crate::expression::{Bounds, RowExpression, number_text, parse, tidy};

static MIN_SHARE: Parameter = Parameter::number(
    "min_share",
    Bounds::SHARE,
    Unset("none"),
    "The least share of the rounds that each arm gets, unless it has a fixed share.",
)
.keeping(WHEN_OVERRULED);

static MIN_SHARE_BY: Parameter = Parameter::new(
    "min_share_by",
    Domain::Word(|| vec!["mixing", "clipping"]),
    Unset("\"mixing\""),
    "With `mixing`, a round goes to a random arm with probability K × min_share. With `clipping`, the arms below \
     `min_share` are raised to it and the others scaled down, until none is below.",
)
.keeping(WHEN_OVERRULED);

pub(super) static SHARES: Parameter = Parameter::new(
    "shares",
    Domain::Shares,
    Unset("none"),
    "Fixed shares of the rounds, as in `{ control = 0.1 }`. The strategy divides the rest among the other arms.",
)
.keeping(WHEN_OVERRULED);

pub(super) const SOFTEN: Parameter = Parameter::new(
    "soften",
    Domain::OfTime(POWERS),
    Unset("1"),
    "Each arm is pulled in proportion to its chance of being best, to this power. A chance below 1e-9 counts as 1e-9.",
)
.keeping(&[WholeBatches, F32, UnevenLanes]);

pub(super) fn keys() -> [&'static Parameter; 3] {
    [&MIN_SHARE, &MIN_SHARE_BY, &SHARES]
}

impl Strategy {
    /// As a share of the rounds that the fixed shares leave.
    pub(super) fn min_share(&self) -> Option<f64> {
        Some(self.number(MIN_SHARE.name)? / (1.0 - self.fixed_total()))
    }

    pub(super) fn clips(&self) -> bool {
        self.has(MIN_SHARE_BY.name)
    }

    /// Each arm that has one, in order, with its share.
    pub fn fixed_shares(&self) -> Vec<(u32, f64)> {
        let Some(Setting::Pairs(pairs)) = self.settings.get(SHARES.name) else { return Vec::new() };
        pairs.iter().map(|&[arm, share]| (arm as u32, share)).collect()
    }

    fn fixed_total(&self) -> f64 {
        self.fixed_shares().iter().map(|(_, share)| share).sum()
    }

    /// The power of `soften`, whose one input is t.
    pub(super) fn softening(&self) -> Option<RowExpression> {
        Some(match self.settings.get(SOFTEN.name)? {
            &Setting::Number(power) => RowExpression::Number(power),
            text => {
                let expression = parse(&text.to_string()).expect("the spec's expressions are checked");
                RowExpression::new(&expression, &self.variables, &[("t", 0)])
            }
        })
    }

    /// Whether each choice needs the rule's probabilities.
    pub(super) fn is_reweighted(&self) -> bool {
        self.clips() || self.has(SOFTEN.name)
    }

    pub(super) fn builder(&self) -> Builder {
        if self.is_reweighted() {
            Builder::WithProbabilities(reweighted::build)
        } else {
            self.record().builder
        }
    }
}

/// Checks these keys, and drops those that change nothing.
pub(super) fn complete(strategy: &mut Strategy, problem: &Problem) -> Result<(), SettingError> {
    if strategy.has(MIN_SHARE_BY.name) && !strategy.has(MIN_SHARE.name) {
        return SettingError::at(MIN_SHARE_BY.name, "`min_share_by` means nothing without `min_share`");
    }
    for (key, neutral) in [(MIN_SHARE.name, 0.0), (SOFTEN.name, 1.0)] {
        if strategy.number(key) == Some(neutral) {
            strategy.settings.remove(key);
        }
    }
    // Once a rule has committed to one arm, the two ways give the same shares.
    if strategy.text(MIN_SHARE_BY.name) != "clipping" || !strategy.has(MIN_SHARE.name) || strategy.commits() {
        strategy.settings.remove(MIN_SHARE_BY.name);
    }
    if strategy.clips() && matches!(strategy.record().builder, Builder::Plain(_)) {
        let message = format!(
            "clipping needs each arm's probability, and this `{}` has none: use \"mixing\"",
            strategy.kind
        );
        return SettingError::at(MIN_SHARE_BY.name, message);
    }
    check_totals(strategy, problem)
}

fn check_totals(strategy: &Strategy, problem: &Problem) -> Result<(), SettingError> {
    let (free, total) = (problem.arms - strategy.fixed_shares().len(), tidy(strategy.fixed_total()));
    let (sum, key) = (number_text(total), SHARES.name);
    if strategy.has(key) && strategy.kind == "fixed" {
        SettingError::at(key, "`fixed` pulls one arm: for a fixed split, give `shares` to `uniform`")
    } else if free == 0 && (total - 1.0).abs() > 1e-6 {
        SettingError::at(key, format!("`shares` names every arm, so they must add up to 1, not {sum}"))
    } else if free > 0 && total >= 1.0 {
        SettingError::at(key, format!("`shares` add up to {sum}, which leaves nothing for the other arms"))
    } else if strategy.min_share().is_some_and(|share| free > 0 && share * free as f64 > 1.0 + 1e-12) {
        let message = match strategy.has(key) {
            true => {
                format!("beside `shares`, `min_share` can be at most {}", tidy((1.0 - total) / free as f64))
            }
            false => format!("with {free} arms, `min_share` can be at most 1/{free}"),
        };
        SettingError::at(MIN_SHARE.name, message)
    } else {
        Ok(())
    }
}
