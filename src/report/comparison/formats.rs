//! A comparison as text for people, and as records for programs.

use super::{ComparedRanking, Comparison};
use crate::report::cell::CellResult;
use crate::report::statistics::Estimate;
use crate::report::tables::{self, judgement};
use crate::report::text::TextTable;
use crate::report::text::{count, counted, csv, latex, markdown, printable, spreadsheet, wrapped};
use crate::report::words::{plans, setting, verdict};
use itertools::{Itertools, chain};
use serde::Serialize;

/// One strategy in one environment. The fields are the columns of the CSV and the keys of the JSON.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct ComparisonRow {
    /// The environment's label.
    pub environment: String,
    /// The strategy's label.
    pub strategy: String,
    /// The results folder that it is from.
    pub folder: String,
    /// From 1. There is none for a log that cannot tell its arms apart, or for plans whose false positives differ.
    pub rank: Option<usize>,
    /// The number of trials.
    pub trials: u64,
    /// The mean regret at the horizon.
    pub regret_mean: f64,
    /// The low end of its 95% interval.
    pub regret_low: Option<f64>,
    /// The high end.
    pub regret_high: Option<f64>,
    /// The strategy that it is measured against.
    pub baseline: Option<String>,
    /// Its mean of the measure that ranks, minus the baseline's.
    pub difference: Option<f64>,
    /// The low end of the difference's interval. All those intervals hold together with 95% confidence.
    pub difference_low: Option<f64>,
    /// The high end.
    pub difference_high: Option<f64>,
    /// Whether the two had the same seed, and so were compared trial by trial.
    pub paired: Option<bool>,
    /// The difference in a word, such as `better`, `worse` or `unclear`.
    pub verdict: Option<&'static str>,
    /// The p-value of the test that a log's arms have equal means.
    pub equal_means_p_value: Option<f64>,
    /// The measure that ranks: `regret`, `duration`, `error` or `power`.
    pub rank_by: &'static str,
    /// Its mean, in rounds for a duration.
    pub value: f64,
    /// The share of trials with no decision.
    pub undecided_rate: Option<f64>,
    /// The rate of false positives under the worse null.
    pub null_rate: Option<f64>,
}

impl Comparison<'_> {
    /// A row for each strategy in each environment.
    pub fn rows(&self) -> Vec<ComparisonRow> {
        self.records(str::to_owned)
    }

    /// As aligned text.
    pub fn terminal(&self) -> String {
        let block = |heading: &str, notes: &[String], table: TextTable| {
            let notes = notes.iter().map(|note| wrapped(note, "  ")).join("");
            let gap = if notes.is_empty() { "" } else { "\n" };
            format!("{}\n{notes}{gap}{}\n", printable(heading), table.terminal())
        };
        self.document(block, |method| wrapped(method, ""))
    }

    /// As Markdown tables.
    pub fn markdown(&self) -> String {
        let block = |heading: &str, notes: &[String], table: TextTable| {
            let notes = notes.iter().map(|note| markdown(note) + "\n\n").join("");
            format!("### {}\n\n{notes}{}\n", markdown(heading), table.markdown())
        };
        self.document(block, |method| markdown(method) + "\n")
    }

    /// As LaTeX tables.
    pub fn latex(&self) -> String {
        let block = |heading: &str, notes: &[String], table: TextTable| {
            let caption = latex(format!("{heading}. {}", notes.join(" ")).trim_end());
            format!(
                "\\begin{{table}}\n\\centering\n\\caption{{{caption}}}\n{}\\end{{table}}\n\n",
                table.latex()
            )
        };
        self.document(block, |method| format!("% {method}\n"))
    }

    /// The [`rows`](Self::rows) as JSON.
    pub fn json(&self) -> String {
        format!("{:#}\n", serde_json::json!(self.rows()))
    }

    /// The [`rows`](Self::rows) as CSV.
    pub fn csv(&self) -> String {
        csv(self.records(spreadsheet))
    }

    /// A record for each strategy in each environment, with its names passed through `escape`.
    fn records(&self, escape: fn(&str) -> String) -> Vec<ComparisonRow> {
        let record = |group: &ComparedRanking, result: &CellResult, difference: Option<Estimate>| {
            let reference = group.reference.map(|place| &group.ranking.results[place]);
            let regret_ends = result.regret.estimate().interval();
            let difference_ends = difference.and_then(Estimate::interval);
            ComparisonRow {
                environment: escape(group.ranking.name),
                strategy: escape(result.name()),
                folder: escape(&result.run.path().to_string_lossy()),
                rank: group.ranking.rank(result),
                trials: result.regret.trials,
                regret_mean: result.regret.mean,
                regret_low: regret_ends.map(|[low, _]| low),
                regret_high: regret_ends.map(|[_, high]| high),
                baseline: reference.map(|reference| escape(&self.name(reference))),
                difference: difference.map(|difference| difference.value),
                difference_low: difference_ends.map(|[low, _]| low),
                difference_high: difference_ends.map(|[_, high]| high),
                paired: difference.and(reference).map(|reference| result.pairs_with(reference)),
                verdict: difference.and_then(|difference| judgement(&group.ranking, difference)),
                rank_by: group.ranking.by.name(),
                value: result.standing(group.ranking.by).mean,
                undecided_rate: result.number("undecided_rate"),
                null_rate: result.number("null_rate"),
                equal_means_p_value: group.ranking.environment.shrinkage().map(|shrinkage| shrinkage.p_value),
            }
        };
        let rows = self.groups.iter().flat_map(|group| group.rows().map(move |row| (group, row)));
        rows.map(|(group, (result, difference))| record(group, result, difference)).collect()
    }

    /// A `block` for each environment, from its heading, notes and table, and then the `closing` words.
    fn document(
        &self,
        block: fn(&str, &[String], TextTable) -> String,
        closing: fn(&str) -> String,
    ) -> String {
        let blocks =
            self.groups.iter().map(|group| block(&self.heading(group), &group.notes(), self.table(group)));
        let mut differences = self
            .groups
            .iter()
            .filter(|group| group.ranking.is_ranked())
            .flat_map(|group| group.differences.iter().flatten());
        let method = differences.any(|difference| difference.margin.is_some()).then(|| {
            closing(&format!(
                "The differences' intervals hold together with 95% confidence, allowing for {}. A verdict of \
                 unclear does not show that two strategies are equal.",
                counted(self.comparisons as u64, "comparison", "comparisons")
            ))
        });
        blocks.chain(method).collect()
    }

    fn heading(&self, ComparedRanking { ranking, reference, .. }: &ComparedRanking) -> String {
        let against = match reference {
            None => "; the baseline did not run here".into(),
            Some(_) if ranking.results.len() == 1 => String::new(),
            Some(place) => format!("; differences from {}", self.name(&ranking.results[*place])),
        };
        format!("{}: {}{against}", ranking.name, setting::environment(ranking))
    }

    fn table(&self, group: &ComparedRanking) -> TextTable {
        let ranking = &group.ranking;
        let pairing = group.rows().map(|(result, difference)| {
            let reference = &ranking.results[difference.and(group.reference)?];
            self.several_folders.then(|| if result.pairs_with(reference) { "yes" } else { "no" }.to_owned())
        });
        let is_uneven = group.has_uneven_trials();
        let trials = ranking.results.iter().map(|result| is_uneven.then(|| count(result.regret.trials)));
        let table =
            tables::with_regret(tables::strategies(&ranking.results, |result| self.name(result)), ranking);
        tables::with_differences(table, ranking, &group.differences)
            .column("paired", "Whether it has the baseline's seed.", pairing)
            .column("trials", "How many its mean is from.", trials)
    }
}

impl ComparedRanking<'_> {
    fn notes(&self) -> Vec<String> {
        let (ranking, inconclusive) = (&self.ranking, setting::inconclusive_log(&self.ranking));
        let lacks_interval = self.differences.iter().flatten().any(|difference| difference.margin.is_none());
        let too_few = (lacks_interval && inconclusive.is_none())
            .then(|| "A difference with no interval has too few trials for one.".into());
        let uneven = self
            .has_uneven_trials()
            .then(|| "A paired difference uses only the trials that both have, unlike the means.".into());
        chain!(
            inconclusive,
            plans::unequal_rates(ranking),
            setting::file(ranking),
            verdict::tuning(ranking),
            too_few,
            uneven
        )
        .collect()
    }

    fn has_uneven_trials(&self) -> bool {
        !self.ranking.results.iter().map(|result| result.regret.trials).all_equal()
    }

    fn rows(&self) -> impl Iterator<Item = (&CellResult<'_>, Option<Estimate>)> {
        self.ranking.results.iter().zip(self.differences.iter().copied())
    }
}
