//! What is reported of each strategy. A measure is one record, which tables, sentences and figures all read.

pub mod plans;

use super::cell::CellResult;
use super::ranking::{Loss, Ranking};
use super::statistics::{Estimate, MeanWithError, Rate};
use super::text::{self, Formatted};
use super::words::{segments, time};
use crate::environment::Better;
use crate::spec::RankBy;

#[derive(Clone, Copy)]
pub struct ReportColumn {
    /// Of its column.
    pub heading: &'static str,
    /// For sentences and figures.
    pub name: &'static str,
    pub meaning: &'static str,
    /// None where it does not apply.
    pub value: fn(&CellResult) -> Option<Value>,
}

pub struct Value {
    /// For a figure. NaN where it is not known.
    pub number: f64,
    pub interval: Option<[f64; 2]>,
    pub text: Formatted,
}

pub fn regret(ranking: &Ranking) -> ReportColumn {
    let (heading, name) = match ranking.loss() {
        Loss::Regret => ("mean regret", "regret"),
        Loss::Conversions => ("conversions lost", "conversions lost"),
        Loss::Revenue => ("revenue lost", "revenue lost"),
        Loss::Reward => ("reward lost", "reward lost"),
        Loss::Cost => ("extra cost", "extra cost"),
    };
    let meaning = match ranking.environment.better {
        Better::Higher if ranking.leader().is_sequence() => {
            "The total of the table's top column, minus the reward that the strategy collected, averaged over \
             trials. It is negative where changing arms earned more than any one column."
        }
        Better::Lower if ranking.leader().is_sequence() => {
            "The strategy's cost, minus the total of the table's top column, which is the cheapest. It is \
             averaged over trials, and is negative where changing arms cost less than any one column."
        }
        Better::Lower => {
            "The regret: the expected cost beyond that of pulling, in each round, the arm with the lowest mean \
             in that round. It is summed over the rounds, and averaged over trials."
        }
        Better::Higher if ranking.environment.contexts_vary() => {
            "The regret: the expected reward given up against pulling, in each round, the best arm for that round's \
             context. It is summed over the rounds, and averaged over trials."
        }
        Better::Higher if ranking.environment.moves() => {
            "The regret: the expected reward given up against pulling, in each round, the arm that is best in \
             that round. It is summed over the rounds, and averaged over trials."
        }
        Better::Higher => {
            "The regret: the expected reward given up against always pulling the best arm. It is summed over \
             the rounds, and averaged over trials."
        }
    };
    let value = |result: &CellResult| {
        let estimate = result.regret.estimate();
        let interval = estimate.interval().map(|interval| result.possible(interval));
        Some(Value { number: estimate.value, interval, text: text::plus_minus(estimate) })
    };
    ReportColumn { heading, name, meaning, value }
}

/// What stands beside the rank: the measure that ranks, unless that is regret, and what it must be read with.
pub fn ranked(ranking: &Ranking) -> Vec<ReportColumn> {
    let mut columns = match ranking.by {
        RankBy::Regret => vec![],
        RankBy::Duration => vec![plans::duration(ranking), plans::UNDECIDED],
        RankBy::Error => vec![WRONG_PICKS],
        RankBy::Power => vec![plans::POWER],
    };
    columns.extend(ranking.has_control().then_some(plans::NULL_RATE));
    columns
}

/// How well the strategies chose, and how soon, but for the columns that are [`ranked`].
pub fn choices(ranking: &Ranking) -> Vec<ReportColumn> {
    let optimal = if ranking.leader().is_sequence() { ENDS_ON_TOP_COLUMN } else { OPTIMAL_AT_END };
    let mut columns = match ranking.is_experiment {
        _ if ranking.environment.has_contexts() => vec![optimal, OVER_BEST_SINGLE_ARM],
        true => {
            // With no last look, a mean time would depend on the horizon.
            let has_ends =
                ranking.results.iter().any(|result| result.cell.strategy.number("stop_by").is_some());
            let time = if has_ends { plans::duration(ranking) } else { TIME_TO_DECIDE };
            vec![
                pick(ranking),
                DECIDES,
                plans::EQUIVALENT,
                FALSE_POSITIVES,
                plans::BETWEEN_EQUALS,
                time,
                WINNERS_BIAS,
            ]
        }
        false if ranking.results.iter().any(CellResult::stops) => {
            vec![pick(ranking), plans::duration(ranking), plans::UNDECIDED]
        }
        false if ranking.by == RankBy::Error => vec![],
        false => vec![optimal, pick(ranking)],
    };
    columns.retain(|column| ranked(ranking).iter().all(|shown| shown.heading != column.heading));
    columns
}

pub fn pick(ranking: &Ranking) -> ReportColumn {
    match ranking.is_experiment {
        _ if ranking.leader().is_sequence() => PICKS_TOP_COLUMN,
        _ if ranking.environment.mean_at.is_some() && ranking.environment.usual_means().is_none() => {
            ReportColumn {
                heading: "picks best at end",
                name: "chance of picking the last round's best",
                ..PICKS_BEST
            }
        }
        true => ReportColumn { heading: "ships best", name: "chance of shipping the best", ..PICKS_BEST },
        false => PICKS_BEST,
    }
}

const OVER_BEST_SINGLE_ARM: ReportColumn = ReportColumn {
    heading: "gain over best single arm",
    name: "gain over the best single arm",
    meaning: "How much better it did than always pulling the arm that is best on average over the segments, ± its 95% \
              margin. That arm is not known in advance, so a strategy that ignores the segments is below 0.",
    value: |result| {
        let estimate = segments::net_gain(result).filter(|_| result.arms_differ())?;
        let Formatted { value, error } = text::plus_minus(estimate);
        Some(Value {
            number: estimate.value,
            interval: estimate.interval(),
            text: Formatted { value: text::signed(value), error },
        })
    },
};

const OPTIMAL_AT_END: ReportColumn = ReportColumn {
    heading: "optimal at end",
    name: "chance of ending on a best arm",
    meaning: "The share of trials that pulled a best arm in the very last round, with its 95% interval.",
    value: |result| rate(result, result.number("optimal_rate")?).filter(|_| result.arms_differ()),
};

const ENDS_ON_TOP_COLUMN: ReportColumn = ReportColumn {
    heading: "ends on top column",
    name: "chance of ending on the top column",
    meaning: "The share of trials whose last pull was of the column with the top total over all the rounds, \
        with its 95% interval. Another column may pay more by then, so a low share need not be a failure.",
    ..OPTIMAL_AT_END
};

const PICKS_BEST: ReportColumn = ReportColumn {
    heading: "picks best",
    name: "chance of picking the best",
    meaning: "The share of trials whose pick has the best true mean in the last round, with its 95% \
        interval. The pick is the arm that the strategy stopped on or committed to. A trial that did \
        neither picks the best average of all its rewards, those still on their way included, or of the latest \
        ones if the strategy forgets. Where some rewards never arrive, only those learnt count. A last look picks by what it saw.",
    value: |result| rate(result, result.number("pick_correct_rate")?).filter(|_| result.arms_differ()),
};

pub const WRONG_PICKS: ReportColumn = ReportColumn {
    heading: "error",
    name: "chance of a wrong pick",
    meaning: "The share of trials whose pick does not have the best true mean in the last round, with its 95% interval.",
    value: |result| rate(result, result.standing(RankBy::Error).mean).filter(|_| result.arms_differ()),
};

const PICKS_TOP_COLUMN: ReportColumn = ReportColumn {
    heading: "picks top column",
    name: "chance of picking the top column",
    meaning: "The share of trials whose pick is the column with the top total over all the rounds, with its \
        95% interval. A strategy that forgets picks what paid best lately, so a low share need not be a \
        failure.",
    ..PICKS_BEST
};

pub const DECIDES: ReportColumn = ReportColumn {
    heading: "decides",
    name: "chance of a decision",
    meaning: "The share of trials that the stopping rule ended with a decision, rightly or not, with its 95% \
        interval. A dash marks a strategy that has no stopping rule.",
    value: |result| rate(result, result.number("stop_rate")?).filter(|_| result.stops()),
};

pub const FALSE_POSITIVES: ReportColumn = ReportColumn {
    heading: "false positives",
    name: "chance of a false positive",
    meaning: "The share of all trials that called a winner which is not better than every other arm, with \
        its 95% interval. To call one of two equal arms is a false positive. Arms are judged by their true \
        means, averaged up to the decision, and a table's columns by their totals.",
    value: |result| {
        let share = result.number("false_positive_rate").or_else(|| derived_false_positives(result))?;
        rate(result, share).filter(|_| result.stops() && result.inconclusive_log().is_none())
    },
};

pub const TIME_TO_DECIDE: ReportColumn = ReportColumn {
    heading: "time to decide",
    name: "median rounds to decide",
    meaning: "The median over all trials. It reads \"over\" the horizon unless more than half of them \
        decided.",
    value: |result| {
        let (environment, median) = (&result.cell.environment, result.median_stop_round);
        let over = if median.is_none() { "over " } else { "" };
        let text =
            format!("{over}{}", time::wait(environment, median.unwrap_or(environment.horizon as f64))).into();
        result.stops().then_some(Value { number: median.unwrap_or(f64::NAN), interval: None, text })
    },
};

const WINNERS_BIAS: ReportColumn = ReportColumn {
    heading: "winner's bias",
    name: "winner's bias",
    meaning: "The pick's observed mean when it was picked, minus its true mean, ± its 95% margin. With a \
        stopping rule, only the trials that called a winner count. pp is percentage points.",
    value: |result| {
        // Against the last round's mean, a weekly cycle would read as bias.
        if result.cell.environment.mean_at.is_some() {
            return None;
        }
        let (scale, unit) = plans::lift_unit(&result.cell.environment);
        let share = if result.stops() { result.number("winner_rate")? } else { 1.0 };
        Some(with_margin(result.mean("pick_bias", "pick_bias_se", share)?, scale, true, unit))
    },
};

/// The typical and the worst trials. A percentile needs enough trials for one to lie beyond it.
pub const TAILS: [ReportColumn; 4] = [
    ReportColumn {
        heading: "median regret",
        name: "median regret",
        meaning: "Half of the trials ended with no more regret than this.",
        value: |result| quantile(result, "regret_p50", 1),
    },
    ReportColumn {
        heading: "95th percentile",
        name: "95th percentile of regret",
        meaning: "One trial in 20 ended with more regret.",
        value: |result| quantile(result, "regret_p95", 20),
    },
    ReportColumn {
        heading: "99th percentile",
        name: "99th percentile of regret",
        meaning: "One trial in 100 ended with more regret.",
        value: |result| quantile(result, "regret_p99", 100),
    },
    ReportColumn {
        heading: "worst trial",
        name: "largest regret",
        meaning: "The most regret in any trial that was run. More trials may find a worse one.",
        value: |result| quantile(result, "regret_max", 1),
    },
];

fn rate(result: &CellResult, share: f64) -> Option<Value> {
    let rate = Rate { share, trials: result.regret.trials };
    Some(Value { number: share, interval: Some(rate.interval()), text: text::rate(rate) })
}

/// A mean times `scale`, ± its margin.
fn with_margin(mean: MeanWithError, scale: f64, has_sign: bool, unit: &str) -> Value {
    let estimate = MeanWithError { mean: scale * mean.mean, error: scale * mean.error, ..mean }.estimate();
    let Formatted { value, error } =
        text::plus_minus(Estimate { margin: estimate.margin.filter(|&margin| margin > 0.0), ..estimate });
    let mut text = Formatted { value: if has_sign { text::signed(value) } else { value }, error };
    *text.error.as_mut().unwrap_or(&mut text.value) += unit;
    Value { number: estimate.value, interval: estimate.interval(), text }
}

fn quantile(result: &CellResult, column: &str, least_trials: u64) -> Option<Value> {
    let number = result.number(column).filter(|_| result.regret.trials >= least_trials)?;
    Some(Value { number, interval: None, text: text::number(number).into() })
}

/// For a folder that lacks the column. With fixed means, a stop is right only on the one best arm.
fn derived_false_positives(result: &CellResult) -> Option<f64> {
    let means = result.cell.environment.fixed_means()?;
    let best = means.iter().copied().fold(f64::MIN, f64::max);
    let is_tied = means.iter().filter(|&&mean| mean == best).count() > 1;
    Some(result.number("stop_rate")? - if is_tied { 0.0 } else { result.number("stop_correct_rate")? })
}
