//! Environments by strategies, with the best of each row marked.

use crate::error::{Error, Result};
use crate::report::across::{Across, Group, Merged, Reading, Reduce, Selection};
use crate::report::comparison::{merged, qualified};
use crate::report::ranking::risk_of_each;
use crate::report::statistics::RISK;
use crate::report::text::{Formatted, count, counted, in_a_row, latex};
use crate::results::Run;
use crate::spec::{Label, RankBy};
use itertools::{Itertools, chain, iproduct};
use serde::{Deserialize, Serialize};
use std::collections::HashMap;

/// What a [`PaperTable`] shows. The default is the final regret of every strategy in every environment.
#[derive(Debug, Clone, Default, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct TableOptions {
    /// Recorded rounds, each of which gets a row [default: the horizon]
    #[cfg_attr(feature = "cli", arg(long, value_name = "ROUNDS", value_delimiter = ',', value_parser = crate::cli::whole_number))]
    pub at: Vec<u64>,
    /// A column of the summary [default: regret_mean]
    #[cfg_attr(feature = "cli", arg(long, value_name = "COLUMN"))]
    pub value: Option<String>,
    /// Give each strategy a row, and each environment a column
    #[cfg_attr(feature = "cli", arg(long))]
    pub transpose: bool,
    /// The environments and the strategies.
    #[cfg_attr(feature = "cli", command(flatten))]
    pub selection: Selection,
}

/// Environments by strategies, as `regret table` prints them.
pub struct PaperTable {
    pub(super) entries: Vec<TableEntry>,
    pub(super) rows: Vec<(Heading, Vec<Option<Number>>)>,
    pub(super) strategies: Vec<Heading>,
    pub(super) is_transposed: bool,
    /// What the numbers are, with `{}` where the mark of the best goes.
    pub(super) caption: String,
}

/// One strategy in one environment at one round. The fields are the columns of the CSV and the keys of the JSON.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct TableEntry {
    /// The environment's label, less the variables that are merged.
    pub environment: String,
    /// The strategy's label.
    pub strategy: String,
    /// There is none where environments are merged at horizons that differ.
    pub round: Option<u64>,
    /// The value.
    pub value: f64,
    /// The low end of its 95% interval.
    pub low: Option<f64>,
    /// The high end.
    pub high: Option<f64>,
    /// Whether it is the best of its environment and round, or is not told apart from that.
    pub among_best: Option<bool>,
    /// The environment that has the worst case.
    pub worst_environment: Option<String>,
}

#[derive(Clone)]
pub(super) struct Heading {
    pub plain: String,
    pub latex: String,
}

pub(super) struct Number {
    pub text: Formatted,
    pub is_bold: bool,
}

impl Heading {
    fn new(plain: String, label: &Label) -> Self {
        let own = match &label.latex {
            Some([source, values]) if plain == label.full => source.clone() + &latex(values),
            Some([source, _]) if plain == label.family => source.clone(),
            _ => latex(&plain),
        };
        Self { plain, latex: own }
    }

    fn at(self, round: u64) -> Self {
        let suffix = format!(", round {}", count(round));
        Self { plain: self.plain + &suffix, latex: self.latex + &suffix }
    }
}

impl PaperTable {
    /// Environments that are defined alike in different runs share a row.
    pub fn new(runs: &[impl Run], options: &TableOptions) -> Result<Self> {
        let runs = Vec::from_iter(runs.iter().map(|run| run as &dyn Run));
        let (selection, reduce) = (&options.selection, options.selection.reduce.unwrap_or_default());
        let rankings = selection.narrow(merged(&runs, RankBy::Regret)?)?;
        let any =
            rankings.first().ok_or_else(|| Error::Input("there are no results to show".into()))?.leader();
        let rounds = if options.at.is_empty() {
            vec![None]
        } else {
            options.at.iter().copied().unique().map(Some).collect()
        };
        let column = options.value.as_deref().unwrap_or("regret");
        let readings: Vec<_> =
            rounds.into_iter().map(|round| Reading::new(column, round, any)).try_collect()?;
        if reduce == Reduce::Max && readings[0].sign() == Some(-1.0) {
            return Err(Error::Input(format!(
                "the largest `{}` is the best case, and not the worst",
                readings[0].column
            )));
        }
        let groups =
            Vec::from_iter(selection.groups(&rankings)?.into_iter().map(|group| (group.strategies(), group)));
        let comparisons = readings.len()
            * groups.iter().map(|(all, _)| all.len() * all.len().saturating_sub(1) / 2).sum::<usize>();
        let mut builder = Builder {
            options,
            risk: risk_of_each(comparisons),
            places: HashMap::new(),
            table: Self {
                entries: Vec::new(),
                rows: Vec::new(),
                strategies: Vec::new(),
                is_transposed: options.transpose,
                caption: String::new(),
            },
        };
        for ((strategies, group), reading) in iproduct!(&groups, &readings) {
            builder.add_row(group, strategies, reading)?;
        }
        let mut table = builder.table;
        if table.entries.is_empty() {
            let reason = "it is empty for these strategies, a round is past the horizon, or none of them played every environment";
            return Err(Error::Input(format!("there is no `{}` to show: {reason}", readings[0].column)));
        }
        let trials = runs.iter().map(|run| run.study().trials).all_equal_value().ok();
        let merges_all = groups.iter().all(|(_, group)| group.rankings.len() > 1);
        table.caption = table.describe(&readings[0].column, options, trials, comparisons, merges_all);
        table.rows.iter_mut().for_each(|(_, numbers)| numbers.resize_with(table.strategies.len(), || None));
        Ok(table)
    }

    fn describe(
        &self,
        column: &str,
        options: &TableOptions,
        trials: Option<u64>,
        comparisons: usize,
        merges_all: bool,
    ) -> String {
        let where_swept = if merges_all { "" } else { " where that is swept" };
        let what = if column == "regret_mean" { "Mean regret" } else { column };
        let when = match self.entries.iter().map(|entry| entry.round).all_equal_value() {
            Ok(Some(round)) => format!(" at round {}", count(round)),
            _ if options.at.is_empty() => " at each horizon".into(),
            _ => String::new(),
        };
        let merging = match (options.selection.over.join(" and "), options.selection.reduce) {
            (over, _) if over.is_empty() => over,
            (over, Some(Reduce::Max)) => format!(", at its worst over {over}{where_swept}"),
            (over, _) => format!(", averaged over {over}{where_swept}"),
        };
        let trials =
            trials.map_or(String::new(), |trials| format!(", from {}", counted(trials, "trial", "trials")));
        let intervals =
            if self.entries.iter().any(|entry| entry.low.is_some()) { ", with 95% intervals" } else { "" };
        let marked = self.entries.iter().filter(|entry| entry.among_best.is_some()).count();
        let marks = (marked > 0 && comparisons > 0).then(|| {
            format!(
                " {{}} marks the best in each environment, and those not told apart from it with 95% confidence, allowing for {}.",
                counted(comparisons as u64, "comparison", "comparisons")
            )
        });
        let unmarked = (marked < self.entries.len()).then(|| {
            " No best is marked where the column has no error or no better side, plans differ in their false positives, or a log \
            cannot tell its arms apart."
                .into()
        });
        chain!([format!("{what}{when}{merging}{trials}{intervals}.")], marks, unmarked).join("")
    }
}

struct Builder<'a> {
    options: &'a TableOptions,
    /// That of each comparison.
    risk: f64,
    /// Each strategy's column.
    places: HashMap<String, usize>,
    table: PaperTable,
}

impl Builder<'_> {
    fn add_row(&mut self, group: &Group, strategies: &[Across], reading: &Reading) -> Result<()> {
        let reduce = self.options.selection.reduce.unwrap_or_default();
        let found = strategies
            .iter()
            .map(|strategy| Ok(strategy.merge(reading, reduce)?.map(|merged| (strategy, merged))));
        let found: Vec<(&Across, Merged)> = found.flatten_ok().collect::<Result<_>>()?;
        let sign = reading
            .sign()
            .filter(|_| group.is_comparable() && found.iter().all(|(_, merged)| merged.has_error()));
        let best = sign.and_then(|sign| {
            found
                .iter()
                .map(|(_, merged)| merged)
                .min_by(|a, b| (sign * a.value).total_cmp(&(sign * b.value)))
        });
        let values = found.iter().map(|(_, merged)| (merged.value, merged.interval(RISK))).collect_vec();
        let texts = in_a_row(&values, found.iter().all(|(_, merged)| merged.worst.is_none()));
        let (names, mut numbers) = (strategies.iter().map(Across::name).counts(), Vec::new());
        let horizon = group.has_one_horizon().then_some(group.rankings[0].environment.horizon);
        for (((strategy, merged), (value, ends)), text) in found.iter().zip(values).zip(texts) {
            let first = strategy.results[0];
            let name = if names[first.name()] > 1 { qualified(first) } else { first.name().into() };
            let place = *self.places.entry(name.clone()).or_insert_with(|| {
                self.table.strategies.push(Heading::new(name.clone(), &first.cell.strategy_label));
                self.table.strategies.len() - 1
            });
            let among_best = best.map(|best| !merged.differs_from(best, self.risk));
            numbers.resize_with(numbers.len().max(place + 1), || None);
            numbers[place] = Some(Number { text, is_bold: among_best == Some(true) && found.len() > 1 });
            self.table.entries.push(TableEntry {
                environment: group.name.clone(),
                strategy: name,
                round: reading.round.or(horizon),
                value,
                low: ends.map(|[low, _]| low),
                high: ends.map(|[_, high]| high),
                among_best,
                worst_environment: merged.worst.map(|result| result.cell.environment().into()),
            });
        }
        let heading = Heading::new(group.name.clone(), &group.rankings[0].leader().cell.environment_label);
        let heading = reading
            .round
            .filter(|_| self.options.at.len() > 1)
            .map_or(heading.clone(), |round| heading.at(round));
        self.table.rows.extend((!found.is_empty()).then_some((heading, numbers)));
        Ok(())
    }
}
