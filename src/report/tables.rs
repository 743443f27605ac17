//! The tables of one environment, which the terminal, the report and `compare` share.

use super::arm_name;
use super::cell::CellResult;
use super::measures::{self, ReportColumn};
use super::ranking::{Ranking, less_is_better};
use super::statistics::Estimate;
use super::text::{self, TextTable, signed};
use super::words::segments::best_single_arm;
use crate::environment::Source;
use crate::spec::RankBy;
use itertools::Itertools;

pub const MOST_ARMS: usize = 20;

/// A row for each strategy, with only its name.
pub fn strategies(results: &[CellResult], name: impl Fn(&CellResult) -> String) -> TextTable {
    TextTable::new("strategy", results.iter().map(|result| (name(result), Some(result.strategy_id))))
}

pub fn with_rank(table: TextTable, ranking: &Ranking) -> TextTable {
    let ranks =
        ranking.top(table.rows()).iter().map(|result| ranking.rank(result).map(|rank| rank.to_string()));
    let meaning = match ranking.by {
        RankBy::Regret => {
            "The order of the means, from the least regret. Two strategies whose intervals overlap may be in this order \
             by chance."
        }
        RankBy::Duration => {
            "From the least mean time to a decision. Two strategies may be in this order by chance."
        }
        RankBy::Error => "From the fewest wrong picks. Two strategies may be in this order by chance.",
        RankBy::Power => "From the most power. Two strategies may be in this order by chance.",
    };
    table.column_before("rank", meaning, ranks)
}

/// What a plan with a control is judged by.
pub fn with_headlines(table: TextTable, ranking: &Ranking) -> TextTable {
    let mut columns = measures::plans::headlines(ranking);
    columns.extend((ranking.by == RankBy::Error).then_some(measures::WRONG_PICKS));
    let is_level = ranking.results.iter().all(|result| ranking.rank(result) == Some(1));
    with_measures(if is_level { table } else { with_rank(table, ranking) }, ranking, &columns)
}

/// Adds the rank, what it goes by, and the mean regret with its interval.
pub fn with_regret(table: TextTable, ranking: &Ranking) -> TextTable {
    let (results, regret) = (ranking.top(table.rows()), measures::regret(ranking));
    let estimates = results.iter().map(|result| Some(result.regret.estimate())).collect_vec();
    let (means, intervals) = text::in_columns(&estimates);
    with_measures(with_rank(table, ranking), ranking, &measures::ranked(ranking))
        .column(regret.heading, regret.meaning, means)
        .column(
            if ranking.by == RankBy::Regret { "95% interval" } else { "regret's 95% interval" },
            "Where that mean would settle with endless trials, with 95% confidence. Single trials vary far \
             more.",
            intervals,
        )
}

/// Adds each strategy's difference from another.
pub fn with_differences(table: TextTable, ranking: &Ranking, differences: &[Option<Estimate>]) -> TextTable {
    let in_units = differences.iter().map(|difference| Some(ranking.in_units((*difference)?)));
    let (values, intervals) = text::in_columns(&in_units.collect_vec());
    let (heading, meaning) = match ranking.by {
        RankBy::Regret => (
            "difference",
            "This strategy's regret minus that of the first in the table, paired trial by trial.",
        ),
        RankBy::Duration => (
            "difference in time",
            "Its time to a decision minus that of the first in the table, paired trial by trial.",
        ),
        RankBy::Error => (
            "difference in error, pp",
            "From the first in the table, in percentage points, paired trial by trial.",
        ),
        RankBy::Power => (
            "difference in power, pp",
            "From the first in the table, in percentage points, paired trial by trial.",
        ),
    };
    table
        .column(heading, meaning, values.into_iter().map(|value| value.map(signed)))
        .column(
            "its interval",
            "These intervals allow for every comparison in the study, and hold together with 95% confidence.",
            intervals,
        )
        .column(
            "verdict",
            "\"worse\" where the difference has an interval that leaves out 0. Otherwise \"unclear\", which \
             does not show that the two are equal.",
            differences.iter().map(|&difference| Some(judgement(ranking, difference?)?.to_owned())),
        )
}

/// What a difference shows, between strategies that can be ranked.
pub fn judgement(ranking: &Ranking, difference: Estimate) -> Option<&'static str> {
    ranking.is_ranked().then_some(match difference.excludes_zero() {
        true if less_is_better(ranking.by, difference.value) > 0.0 => "worse",
        true => "better",
        false => "unclear",
    })
}

pub fn with_measures(table: TextTable, ranking: &Ranking, measures: &[ReportColumn]) -> TextTable {
    let results = ranking.top(table.rows());
    measures.iter().fold(table, |table, ReportColumn { heading, meaning, value, .. }| {
        table.column(heading, meaning, results.iter().map(|result| Some(value(result)?.text)))
    })
}

/// The means of the best arms, where they are the same in every trial.
pub fn arms(ranking: &Ranking) -> Option<TextTable> {
    let means = match &ranking.environment.source {
        Source::Segments(_) => return segments(ranking),
        Source::Classes { data } => data.means.to_vec(),
        _ => ranking.environment.usual_means()?,
    };
    let gain = |arm: usize| ranking.environment.mirror().of(means[arm]);
    let best_first = (0..means.len()).sorted_by(|&a, &b| gain(b).total_cmp(&gain(a)));
    let arms = best_first.take(MOST_ARMS).sorted().collect_vec();
    let table = TextTable::new("arm", arms.iter().map(|&arm| (arm_name(ranking.leader().cell, arm), None)));
    let cells = |means: &[f64]| {
        text::told_apart(&arms.iter().map(|&arm| means[arm]).collect_vec()).into_iter().map(Some)
    };
    Some(match &ranking.environment.source {
        _ if ranking.environment.mean_at.is_some() => {
            table.column("mean", "The arm's mean reward, before `mean_at`.", cells(&means))
        }
        Source::Arms { .. } | Source::Segments(_) | Source::Linear(_) => {
            table.column("mean", "The arm's true mean reward.", cells(&means))
        }
        Source::Classes { .. } => table.column("share", "The class's share of the rows.", cells(&means)),
        Source::Table { .. } => table.column("mean", "The mean of the whole column.", cells(&means)),
        Source::Sequence { .. } => {
            table.column("mean", "The column's mean over the rounds played.", cells(&means))
        }
        Source::Log { data, shrinkage } => table
            .column("observed mean", "The mean of the arm's rewards in the log.", cells(&data.means))
            .column(
                "shrunk mean",
                "The mean that is simulated. Observed means differ partly by chance, so empirical Bayes \
                 moves each towards the mean of them all, and furthest where the arm has the fewest rows.",
                cells(&means).filter(|_| shrinkage.is_some()),
            ),
    })
}

/// Each segment's best arm, beside the arm that is best on average.
fn segments(ranking: &Ranking) -> Option<TextTable> {
    const MOST_SEGMENTS: usize = 50;
    let (segments, sign) = (ranking.environment.segments()?, ranking.environment.mirror().sign);
    let (means, (single, _)) = (segments.pairs.fixed_means()?, best_single_arm(segments)?);
    let largest_first =
        (0..segments.shares.len()).sorted_by(|&a, &b| segments.shares[b].total_cmp(&segments.shares[a]));
    let shown = largest_first.take(MOST_SEGMENTS).sorted().collect_vec();
    let of = |segment: usize| &means[segment * segments.arms()..][..segments.arms()];
    let best = |segment| {
        (0..segments.arms()).min_by(|&a, &b| (sign * of(segment)[b]).total_cmp(&(sign * of(segment)[a])))
    };
    let numbers = shown
        .iter()
        .flat_map(|&segment| [best(segment).unwrap_or(single), single].map(|arm| of(segment)[arm]));
    let numbers = text::told_apart(&numbers.collect_vec());
    let column = |first| numbers.iter().skip(first).step_by(2).cloned().map(Some);
    Some(
        TextTable::new("segment", shown.iter().map(|&segment| (segments.names[segment].clone(), None)))
            .column(
                "share",
                "The segment's share of the visitors. Only the 50 largest are listed.",
                shown.iter().map(|&segment| Some(text::percent(segments.shares[segment]))),
            )
            .column(
                "best arm",
                "The arm with the best mean in this segment.",
                shown.iter().map(|&segment| Some(arm_name(ranking.leader().cell, best(segment)?))),
            )
            .column("its mean", "That arm's mean in this segment, as it is simulated.", column(0))
            .column(
                "best single arm's mean",
                "The mean in this segment of the arm that is best on average over all visitors.",
                column(1),
            ),
    )
}
