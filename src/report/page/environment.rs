//! One environment's part of the report.

use super::report::PageState;
use crate::environment::Source;
use crate::error::Result;
use crate::report::chart::{MOST_SERIES, Mark, Palette};
use crate::report::figures::{Detail, EnvironmentFigures, Figure, LAI_ROBBINS_MEANING, environment_figures};
use crate::report::measures::plans::{LIFTS, OUTCOMES};
use crate::report::measures::{self, ReportColumn, TAILS};
use crate::report::ranking::Ranking;
use crate::report::statistics::Estimate;
use crate::report::tables::{self, MOST_ARMS};
use crate::report::text::{TextTable, count, printable};
use crate::report::words::{left_out, plans, setting, stopping, verdict::verdict};
use itertools::{Itertools, chain};
use maud::{Markup, html};

pub const MOST_ROWS: usize = 100;

pub struct EnvironmentChapter<'a> {
    pub ranking: &'a Ranking<'a>,
    /// Each listed strategy's regret minus the leader's.
    pub differences: Vec<Option<Estimate>>,
    pub verdict: String,
    /// Its place in the study, from 1.
    place: usize,
    effects_of_stopping: Vec<String>,
    figures: Option<EnvironmentFigures>,
}

impl<'a> EnvironmentChapter<'a> {
    /// `risk` is that of each comparison. It has figures only if it is given a `palette`.
    pub fn new(
        ranking: &'a Ranking<'a>,
        place: usize,
        risk: f64,
        palette: Option<&mut Palette>,
    ) -> Result<Self> {
        let differences = ranking.differences_from(0, MOST_ROWS, risk)?;
        Ok(Self {
            verdict: verdict(ranking, &differences),
            effects_of_stopping: stopping::effects(ranking, risk)?,
            figures: palette
                .map(|palette| environment_figures(ranking, place, palette, Detail::REPORT))
                .transpose()?,
            ranking,
            differences,
            place,
        })
    }

    pub fn is_drawn(&self) -> bool {
        self.figures.is_some()
    }

    pub fn link(&self) -> Markup {
        html! { a href={ "#environment-" (self.place) } { (printable(self.ranking.name)) } }
    }

    /// Its part of the page's opening.
    pub fn answer(&self) -> Markup {
        let ranking = self.ranking;
        let in_order = ranking.top(MOST_SERIES).iter().sorted_by_key(|result| result.index);
        html! {
            @if ranking.has_control() {
                p { (self.link()) br; (printable(&plans::truth(ranking).unwrap_or_default())) }
                ul {
                    @for result in in_order {
                        li { strong { (printable(result.name())) } " " (plans::plan(ranking, result)) }
                    }
                }
                @if !self.verdict.is_empty() { p { (printable(&self.verdict)) } }
            } @else {
                p { (self.link()) br; (printable(&self.verdict)) }
            }
        }
    }

    pub(super) fn html(&self, page: &mut PageState, is_alone: bool) -> Result<Markup> {
        let ranking = self.ranking;
        let names = || tables::strategies(ranking.top(MOST_ROWS), |result| result.name().into());
        let regrets =
            tables::with_differences(tables::with_regret(names(), ranking), ranking, &self.differences);
        let measured = |columns: &[ReportColumn]| tables::with_measures(names(), ranking, columns);
        let leads_with_arms = matches!(ranking.environment.source, Source::Log { .. } | Source::Segments(_));
        let notes = chain!(
            left_out(MOST_ROWS, ranking.results.len(), "strategies"),
            plans::unequal_rates(ranking).filter(|_| !ranking.has_control()),
            setting::families(ranking),
            setting::scaled_defaults(ranking),
            setting::old_format(ranking),
        );
        Ok(html! {
            h2 id={ "environment-" (self.place) } { (printable(ranking.name)) }
            p.note { (setting::environment(ranking)) }
            // With one environment, the top of the page has just said these.
            @if !is_alone {
                p { (printable(&self.verdict)) }
                @if let Some(note) = setting::file(ranking) { p.note { (note) } }
            }
            @if leads_with_arms { (self.arms(page)) }
            @if ranking.has_control() {
                (explained(tables::with_headlines(names(), ranking), page))
                (explained(measured(&LIFTS), page))
                details.prints {
                    summary { "How the trials ended" }
                    (explained(measured(&OUTCOMES), page))
                }
                details.prints {
                    summary { "Regret, and the differences between plans" }
                    (explained(regrets, page))
                }
            } @else {
                (explained(regrets, page))
                (explained(measured(&measures::choices(ranking)), page))
            }
            (self.stopping(page))
            @for note in notes { p.note { (printable(&note)) } }
            details.prints {
                summary { "Typical and worst trials" }
                (explained(measured(&TAILS), page))
            }
            details.prints {
                summary { "The arms and each strategy's rule" }
                @if !leads_with_arms { (self.arms(page)) }
                (self.rules())
            }
            @if let Some(figures) = &self.figures { (self.show(figures, page, is_alone)?) }
        })
    }

    fn arms(&self, page: &mut PageState) -> Markup {
        let arms = self.ranking.environment.arm_count();
        match tables::arms(self.ranking) {
            Some(table) => html! {
                (explained(table, page))
                @if arms > MOST_ARMS && self.ranking.environment.segments().is_none() {
                    p.note { "These are the " (MOST_ARMS) " best means of " (count(arms as u64)) "." }
                }
            },
            None => {
                html! { p.note { "The arms are drawn for each trial or change during it, as the spec below says." } }
            }
        }
    }

    fn stopping(&self, page: &mut PageState) -> Markup {
        let rules = stopping::rules(self.ranking.top(MOST_ROWS));
        html! {
            @if !rules.is_empty() { p.stopping {
                (printable(&rules.join(" ")))
                @for rule in self.ranking.top(MOST_ROWS).iter().filter_map(|result| result.cell.strategy.stopping_rule()) {
                    @if page.explained.insert(rule.method) { " " (rule.method) }
                }
            } }
            @for effect in &self.effects_of_stopping { p { (printable(effect)) } }
        }
    }

    fn rules(&self) -> Markup {
        let in_order = self.ranking.top(MOST_ROWS).iter().sorted_by_key(|result| result.index);
        html! { dl { @for result in in_order { div {
            dt { (printable(result.name())) }
            dd {
                (printable(&result.cell.rule()))
                @if let Some(rule) = stopping::rule(result) { " It " (rule) }
            }
        } } } }
    }

    fn show(&self, figures: &EnvironmentFigures, page: &mut PageState, is_alone: bool) -> Result<Markup> {
        let EnvironmentFigures { together, logarithmic, quantiles, shares } = figures;
        let (strategies, is_experiment) = (self.ranking.results.len(), self.ranking.is_experiment);
        let mut group = |figures: &[Figure]| -> Result<Markup> {
            let has_guide = Figure::any_has(figures, Mark::Guide);
            Ok(html! { (page.figures(figures)?) @if has_guide { p.note { (LAI_ROBBINS_MEANING) } } })
        };
        let optional = [
            ("On logarithmic axes", logarithmic, !is_experiment),
            ("How much trials differ", quantiles, is_alone),
            (
                if is_experiment { "Where the traffic went" } else { "Where the pulls went" },
                shares,
                is_alone || is_experiment,
            ),
        ];
        Ok(html! {
            @if strategies > MOST_SERIES { p.note {
                "The figures show " (MOST_SERIES) " of " (count(strategies as u64))
                " strategies: the best of each family, then others from across the ranks."
            } }
            @if self.ranking.leader().inconclusive_log().is_some() {
                p.note { "Regret is not drawn, since the log cannot say which arm is best." }
            }
            (group(together)?)
            @for (title, figures, is_open) in optional { @if !figures.is_empty() {
                details open[is_open] { summary { h3 { (title) } } (group(figures)?) }
            } }
            @if shares.is_empty() && self.ranking.environment.arm_count() > 1 {
                p.note { "The arms' shares are not drawn: there are too many arms and recorded rounds." }
            }
        })
    }
}

/// A table with the meaning of each column under it, folded away if the page has given them all before.
pub(super) fn explained(table: TextTable, page: &mut PageState) -> Markup {
    let meanings = table.meanings();
    let new = meanings.iter().filter(|(_, meaning)| page.explained.insert(meaning)).count();
    html! { @if !meanings.is_empty() {
        (table)
        details.meanings open[new > 0] {
            summary { "What the columns mean" }
            dl { @for (heading, meaning) in &meanings { div { dt { (heading) } dd { (meaning) } } } }
        }
    } }
}
