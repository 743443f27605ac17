//! What is reported of a plan's decisions.

use super::{ReportColumn, Value, rate, with_margin};
use crate::environment::{Environment, Rewards};
use crate::report::cell::CellResult;
use crate::report::ranking::{Loss, Ranking};
use crate::report::statistics::{MeanWithError, Rate};
use crate::report::text;
use crate::results::null_trials;

/// What a product manager asks first.
pub fn headlines(ranking: &Ranking) -> Vec<ReportColumn> {
    vec![POWER, NULL_RATE, WRONG_WINNERS, duration(ranking), EQUIVALENT, FUTILE, UNDECIDED, gain(ranking)]
}

pub const POWER: ReportColumn = ReportColumn {
    heading: "power",
    name: "power",
    meaning: "The share of trials that declared a winner which is truly better than the control, or without one than \
        every other arm. It has its 95% interval.",
    value: |result| share(result, "power").filter(|_| result.may_have_winner()),
};

pub const NULL_RATE: ReportColumn = ReportColumn {
    heading: "false positives",
    name: "rate of false positives",
    meaning: "How often the plan declares a winner where no variant is better than the control. It is simulated twice: \
        with every variant like the control, and with one like it and the others clearly worse. This is the higher rate.",
    value: |result| {
        let rate = Rate {
            share: result.number("null_rate")?,
            trials: null_trials(result.run.study(), result.cell)?,
        };
        Some(Value { number: rate.share, interval: Some(rate.interval()), text: text::rate(rate) })
    },
};

pub const WRONG_WINNERS: ReportColumn = ReportColumn {
    heading: "wrong winner",
    name: "chance of a wrong winner",
    meaning: "The share of trials, with the arms as they are here, that shipped a variant which is no better than the \
        control. Where means move, arms are judged by their averages up to the decision.",
    value: |result| share(result, "false_positive_rate"),
};

pub const UNDECIDED: ReportColumn = ReportColumn {
    heading: "undecided",
    name: "chance of no decision",
    meaning: "The share of trials that came to their last look with no decision. They keep the control, if there is one.",
    value: |result| share(result, "undecided_rate"),
};

pub const EQUIVALENT: ReportColumn = ReportColumn {
    heading: "equivalent",
    name: "chance of equivalence",
    meaning: "The trial stopped because the arms that were left were likely to be within the margin of each other.",
    value: |result| share(result, "equivalent_rate").filter(|value| value.number > 0.0),
};

const FUTILE: ReportColumn = ReportColumn {
    heading: "futile",
    name: "chance of futility",
    meaning: "The trial stopped because it was likely that no variant beats the control by the margin.",
    value: |result| share(result, "futile_rate").filter(|value| value.number > 0.0),
};

/// For a study with no control.
pub const BETWEEN_EQUALS: ReportColumn = ReportColumn {
    heading: "between equals",
    meaning: "How often the strategy calls a winner where none is best. It is simulated twice: with every arm like the \
        first, and with one like it and the others clearly worse. This is the higher rate.",
    ..NULL_RATE
};

/// Each way in which a trial can end, but for those that none of a plan's did.
pub const OUTCOMES: [ReportColumn; 5] = [
    ReportColumn {
        heading: "winner",
        name: "chance of a winner",
        meaning: "A variant was declared better, rightly or not, and was shipped.",
        value: |result| share(result, "winner_rate"),
    },
    ReportColumn {
        heading: "control",
        name: "chance of declaring the control",
        meaning: "The control was declared the best arm, or was the only one left.",
        value: |result| share(result, "control_rate").filter(|value| value.number > 0.0),
    },
    EQUIVALENT,
    FUTILE,
    UNDECIDED,
];

pub const LIFTS: [ReportColumn; 3] = [
    ReportColumn {
        heading: "true lift",
        name: "winner's true lift",
        meaning: "The winner's true mean against the control's, averaged over the trials that declared one. A positive \
            lift is better. pp is percentage points.",
        value: |result| {
            lift(result, "true_lift_mean", "true_lift_se").filter(|_| result.number("lift_bias").is_some())
        },
    },
    OVERSTATEMENT,
    ReportColumn {
        heading: "interval holds",
        name: "coverage of the winner's interval",
        meaning: "How often the usual 95% interval of the winner's lift contained the true lift.",
        value: |result| {
            let rate = Rate {
                share: result.number("lift_coverage")?,
                trials: of_winners(result, "lift_bias", "")?.trials,
            };
            Some(Value { number: rate.share, interval: Some(rate.interval()), text: text::rate(rate) })
        },
    },
];

pub const OVERSTATEMENT: ReportColumn = ReportColumn {
    heading: "overstated by",
    name: "overstatement of the winner's lift",
    meaning: "The lift that the winner showed at the decision, minus its true lift. A variant is declared when luck \
        favours it, so winners look better than they are.",
    value: |result| lift(result, "lift_bias", "lift_bias_se"),
};

pub fn duration(ranking: &Ranking) -> ReportColumn {
    let has_days = ranking.environment.rounds_per_day.is_some();
    ReportColumn {
        heading: if has_days { "days" } else { "rounds" },
        name: if has_days { "days to a decision" } else { "rounds to a decision" },
        meaning: "The mean time to a decision, with any wait for late rewards, ± its 95% margin. A trial with no decision \
            counts until its last look, so a plan can be quick just by giving up early.",
        value: |result| {
            let rounds = result
                .mean("duration_mean", "duration_se", 1.0)
                .filter(|_| result.cell.strategy.decides())?;
            Some(with_margin(
                rounds,
                1.0 / result.cell.environment.rounds_per_day.unwrap_or(1) as f64,
                false,
                "",
            ))
        },
    }
}

pub fn gain(ranking: &Ranking) -> ReportColumn {
    let name = match ranking.loss() {
        Loss::Conversions => "conversions gained",
        Loss::Revenue => "revenue gained",
        Loss::Cost => "cost saved",
        Loss::Regret | Loss::Reward => "reward gained",
    };
    ReportColumn {
        heading: name,
        name,
        meaning: "Against giving the control all the traffic, ± its 95% margin. It covers the whole horizon, during the \
            experiment and after it, so a longer horizon favours the plans with more power.",
        value: |result| Some(with_margin(result.mean("gain_mean", "gain_se", 1.0)?, 1.0, true, "")),
    }
}

/// What a difference of two means is multiplied by, and the unit that it then has.
pub fn lift_unit(environment: &Environment) -> (f64, &'static str) {
    if environment.rewards() == Rewards::Binary { (100.0, " pp") } else { (1.0, "") }
}

fn share(result: &CellResult, column: &str) -> Option<Value> {
    rate(result, result.number(column)?).filter(|_| result.cell.strategy.decides())
}

pub fn of_winners(result: &CellResult, mean: &str, error: &str) -> Option<MeanWithError> {
    result.mean(mean, error, result.number("winner_rate")?)
}

fn lift(result: &CellResult, mean: &str, error: &str) -> Option<Value> {
    let (scale, unit) = lift_unit(&result.cell.environment);
    Some(with_margin(of_winners(result, mean, error)?, scale, true, unit))
}
