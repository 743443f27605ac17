//! Crossing environments with strategies, over every combination of what they sweep.

use super::columns::SweptColumns;
use super::environment::{EnvironmentSection, ResolvedEnvironment};
use super::error::{Checked, SpecError, brief};
use super::label::assignments;
use super::node::{Fields, Node};
use super::scope::{Scope, Variable};
use super::strategy::StrategySection;
use super::{Cell, Record, Study, limits};
use crate::error::suggest;
use crate::strategy::Setting;
use itertools::Itertools;
use std::collections::HashSet;

pub struct Crossing<'a> {
    /// The study's own keys.
    pub fields: &'a Fields<'a>,
    pub variables: &'a [Variable<'a>],
    pub environments: &'a [EnvironmentSection<'a>],
    pub strategies: &'a [StrategySection<'a>],
}

impl<'a> Crossing<'a> {
    /// Gives the study its cells and the names of its swept columns.
    pub fn fill(&self, study: &mut Study) -> Checked<()> {
        let strategies_by_environment = self.strategies_by_environment()?;
        let cells = self.count(&strategies_by_environment)?;
        limits::ROWS.check(cells * study.trials as f64, self.fields.near("trials"))?;

        let (mut columns, mut sizes, mut labels) =
            (SweptColumns::default(), Sizes::default(), HashSet::new());
        for (environment, strategies_by_environment) in
            self.environments.iter().zip(&strategies_by_environment)
        {
            let read = |scope: &mut Scope<'a>| environment.instance(scope);
            each_combination(Scope::new(self.variables), read, |instance, scope| {
                let label = environment.naming.label(&scope.axes);
                if !labels.insert(label.full.clone()) {
                    return Err(repeated(&environment.fields, "environments", &label.full));
                }
                let (shared, mut rivals) = (scope.axes.len(), HashSet::new());
                let recorded = self.recorded(&study.record, &instance)?;
                for section in strategies_by_environment {
                    let read = |scope: &mut Scope<'a>| section.instance(scope, &instance, &label.full);
                    each_combination(scope.clone(), read, |strategy, scope| {
                        let (swept, swept_words) = columns.row(&scope.axes, self.fields.table)?;
                        study.swept_over_words.extend(swept_words.keys());
                        let cell = Cell {
                            environment_label: label.clone(),
                            strategy_label: section.naming(&strategy, &instance).label(&scope.axes[shared..]),
                            swept,
                            swept_words,
                            arm_names: instance.arm_names.clone(),
                            environment: instance.environment.clone(),
                            scaled_defaults: section.scaled_defaults(&strategy, &instance),
                            strategy,
                            null_rate: None,
                        };
                        if !rivals.insert(cell.strategy_label.full.clone()) {
                            return Err(repeated(&section.fields, "strategies", &cell.strategy_label.full));
                        }
                        sizes.add(&cell, &instance, recorded, study, self.fields)?;
                        study.cells.push(cell);
                        Ok(())
                    })?;
                }
                Ok(())
            })?;
        }
        study.swept = columns.names();
        study.cells.iter_mut().for_each(|cell| cell.swept.resize(study.swept.len(), None));
        Ok(())
    }

    /// For each environment, the strategies that play it.
    fn strategies_by_environment(&self) -> Checked<Vec<Vec<&'a StrategySection<'a>>>> {
        let names = self.environments.iter().map(|environment| environment.naming.as_written()).collect_vec();
        let by_name = names.iter().map(String::as_str).zip(0..).into_group_map();
        let named = |node: Node| {
            let name = node.text()?;
            by_name.get(name).cloned().ok_or_else(|| {
                node.error(format!("unknown environment `{}`: {}", brief(name), suggest(name, &names)))
            })
        };
        let (mut strategies_by_environment, mut pairs) = (vec![Vec::new(); names.len()], 0);
        for strategy in self.strategies {
            let chosen = match strategy.fields.get("environments") {
                None => Vec::from_iter(0..names.len()),
                Some(list) => {
                    let nodes = list.one_or_more()?.into_iter().unique_by(|node| node.value().as_str());
                    nodes.map(named).flatten_ok().try_collect()?
                }
            };
            pairs += chosen.len();
            limits::CELLS.check(pairs as f64, strategy.fields.table)?;
            chosen.into_iter().for_each(|at| strategies_by_environment[at].push(strategy));
        }
        match strategies_by_environment.iter().position(Vec::is_empty) {
            Some(idle) => Err(self.environments[idle].fields.table.error(
                "no strategy plays this environment: name it in a strategy's `environments`, or delete it",
            )),
            None => Ok(strategies_by_environment),
        }
    }

    /// Counts the cells from the first combination of each pair, so that too many are refused at once.
    fn count(&self, strategies_by_environment: &[Vec<&'a StrategySection<'a>>]) -> Checked<f64> {
        let mut cells = 0.0;
        for (environment, strategies_by_environment) in
            self.environments.iter().zip(strategies_by_environment)
        {
            let mut scope = Scope::new(self.variables);
            let instance = in_context(&mut scope, |scope| environment.instance(scope))?;
            let label = environment.naming.label(&scope.axes).full;
            for section in strategies_by_environment {
                let mut scope = scope.clone();
                in_context(&mut scope, |scope| section.instance(scope, &instance, &label))?;
                cells += scope.combinations();
                limits::CELLS.check(cells, section.fields.table)?;
            }
        }
        Ok(cells)
    }

    /// The most rounds that a cell of this environment records.
    fn recorded(&self, record: &Record, instance: &ResolvedEnvironment) -> Checked<f64> {
        let horizon = instance.environment.horizon;
        let rounds = match record {
            Record::All => horizon,
            Record::Count(count) => horizon.min(*count),
            Record::Rounds(rounds) => rounds.partition_point(|&round| round < horizon) as u64 + 1,
        } as f64;
        let place = self.fields.near("record");
        limits::RECORDED.check(rounds, place)?;
        limits::RECORDED_PULLS.check(rounds * instance.problem.arms as f64, place)?;
        Ok(rounds)
    }
}

/// Totals over the cells so far.
#[derive(Default)]
struct Sizes {
    listed: f64,
    pull_rows: f64,
    detail_rows: f64,
}

impl Sizes {
    fn add(
        &mut self,
        cell: &Cell,
        instance: &ResolvedEnvironment,
        recorded: f64,
        study: &Study,
        keys: &Fields,
    ) -> Checked<()> {
        let arms = instance.problem.arms as f64;
        let has_priors = cell.strategy.settings.values().any(|setting| matches!(setting, Setting::Pairs(_)));
        self.listed += (instance.listed + cell.arm_names.len()) as f64 + if has_priors { arms } else { 0.0 };
        self.pull_rows += recorded * arms;
        self.detail_rows += if study.detail { study.trials as f64 * arms } else { 0.0 };
        limits::PENDING.check(cell.pending(study), keys.near("environment"))?;
        limits::LISTED.check(self.listed, keys.table)?;
        limits::ROWS.check(self.pull_rows, keys.near("record"))?;
        limits::ROWS.check(self.detail_rows, keys.near("detail"))
    }
}

/// Runs `read` for each combination of the sweeps that it meets beyond those already in `scope`.
fn each_combination<'a, T>(
    mut scope: Scope<'a>,
    read: impl Fn(&mut Scope<'a>) -> Checked<T>,
    mut take: impl FnMut(T, &Scope<'a>) -> Checked<()>,
) -> Checked<()> {
    let kept = scope.axes.len();
    loop {
        let value = in_context(&mut scope, &read)?;
        scope.sort(kept);
        take(value, &scope)?;
        if !scope.advance(kept) {
            return Ok(());
        }
    }
}

/// Adds to an error the swept values at which it came up.
fn in_context<'a, T>(scope: &mut Scope<'a>, read: impl Fn(&mut Scope<'a>) -> Checked<T>) -> Checked<T> {
    read(scope).map_err(|mut error| {
        scope.axes.retain(|axis| !axis.value.is_nan());
        if !scope.axes.is_empty() {
            error.message += &format!(" (at {})", assignments(&scope.axes).join(", "));
        }
        error
    })
}

fn repeated(fields: &Fields, what: &str, label: &str) -> SpecError {
    let fix = "give each its own `name`, and sweep each value once";
    fields.near("name").error(format!("two {what} are labelled `{}`: {fix}", brief(label)))
}
