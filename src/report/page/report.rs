//! `report.html`, and the file of each figure in it.

use super::document;
use crate::error::Result;
use crate::report::chart::{Format, MOST_SERIES};
use crate::report::figures::{Figure, Gallery, gallery, sweeps};
use crate::report::standings::{Contest, contests, is_experiment, risk_of_each_pair};
use crate::report::statistics::Estimate;
use crate::report::tables::{left_out, ranking, setting, tails, with_choices, with_differences};
use crate::report::text::{count, counted, printable};
use crate::report::{spaced, verdict};
use crate::results::Folder;
use crate::spec::Study;
use itertools::Itertools;
use maud::{Markup, html};

/// These keep the page near 2 MB, however large the study.
const MOST_ROWS: usize = 100;
const MOST_CELLS_LISTED: usize = 600;
const MOST_CELLS_DRAWN: usize = 24;
const MOST_ENVIRONMENTS_DRAWN: usize = 8;
const MOST_ANSWERS_OPEN: usize = 6;

pub struct Drawn {
    pub page: String,
    pub figures: Vec<(String, Vec<u8>)>,
}

pub fn draw(folder: &Folder, formats: &[Format]) -> Result<Drawn> {
    let (study, contests) = (folder.study(), contests(folder)?);
    let report = Report {
        figures: Default::default(),
        formats,
        is_experiment: is_experiment(&study.cells),
        risk: risk_of_each_pair(&contests),
    };
    let sections = report.sections(&contests)?;
    let sweeps = sweeps(&contests, &study.swept, report.is_experiment);
    let sweeps = html! {
        @if !sweeps.figures.is_empty() {
            h2 { "Across the sweeps" }
            (report.show(&sweeps.figures)?)
            @for note in &sweeps.notes { p.note { (printable(note)) } }
        }
    };
    let environments = html! { @for section in &sections { (report.section(section)?) } };
    let body = html! {
        h1 { (printable(&study.name)) }
        p.note {
            (counted(contests.len() as u64, "environment", "environments")) " · "
            (counted(study.cells.len() as u64, "cell", "cells")) " · "
            (counted(study.trials, "trial", "trials")) " a cell · seed " (study.seed)
        }
        (report.answer(&sections, contests.len()))
        // Over several environments, the sweeps are the overview.
        @if contests.len() > 1 { (sweeps) (environments) } @else { (environments) (sweeps) }
        (reproduction(study))
    };
    Ok(Drawn { page: document(&study.name, body, include_str!("report.js")), figures: report.figures.take() })
}

struct Report<'f> {
    figures: std::cell::RefCell<Vec<(String, Vec<u8>)>>,
    formats: &'f [Format],
    is_experiment: bool,
    /// The risk that each comparison takes.
    risk: f64,
}

/// One environment's part of the page.
struct Section<'a> {
    contest: &'a Contest<'a>,
    /// Its place in the study, from 1.
    place: usize,
    is_drawn: bool,
    is_alone: bool,
    /// Each listed strategy's regret minus the leader's.
    differences: Vec<Option<Estimate>>,
}

impl Section<'_> {
    fn lead(&self) -> Option<Estimate> {
        self.differences.get(1).copied().flatten()
    }
}

impl Report<'_> {
    fn sections<'a>(&self, contests: &'a [Contest<'a>]) -> Result<Vec<Section<'a>>> {
        let widest = contests.iter().map(|contest| contest.entries.len()).max().unwrap_or(1);
        let places = Vec::from_iter(0..contests.len());
        let listed = spaced(&places, (MOST_CELLS_LISTED / widest.min(MOST_ROWS)).min(MOST_ROWS));
        let drawn =
            spaced(&listed, (MOST_CELLS_DRAWN / widest.min(MOST_SERIES)).min(MOST_ENVIRONMENTS_DRAWN));
        let section = |place: &&usize| {
            let (contest, is_drawn) = (&contests[**place], drawn.contains(&place));
            Ok(Section {
                contest,
                place: **place + 1,
                is_drawn,
                is_alone: contests.len() == 1,
                differences: contest.differences_from(0, MOST_ROWS, self.risk)?,
            })
        };
        listed.iter().map(section).collect()
    }

    fn answer(&self, sections: &[Section], environments: usize) -> Markup {
        let verdicts = html! {
            @for section in sections { p {
                a href={ "#environment-" (section.place) } { (printable(section.contest.name)) } br;
                (printable(&verdict::verdict(section.contest, section.lead(), self.is_experiment)))
            } }
        };
        html! {
            section #answer {
                @if sections.len() <= MOST_ANSWERS_OPEN { (verdicts) } @else {
                    p { (printable(&verdict::tally(sections.iter().map(|section| (section.contest, section.lead()))))) }
                    details { summary { "Environment by environment" } (verdicts) }
                }
            }
            @if self.is_experiment { p.note {
                "Conversions or reward lost is the regret. A strategy decides when its stopping rule calls a winner, \
                 and its time to decide is the median among the trials that did. The winner's bias is its observed \
                 mean when it was picked, minus its true one."
            } }
            p.note {
                "Regret is the reward that a strategy gives up against always pulling the best arm. ± gives a 95% \
                 interval. Differences are paired by trial, and their intervals allow for every comparison in the study. "
                @if let Some(note) = left_out(sections.len(), environments, "environments") { (note) " " }
                @if let drawn = sections.iter().filter(|section| section.is_drawn).count() && drawn < environments {
                    "Curves are drawn for " (drawn) " of the " (count(environments as u64)) " environments."
                }
            }
        }
    }

    fn section(&self, section: &Section) -> Result<Markup> {
        let (contest, is_experiment) = (section.contest, self.is_experiment);
        let ranking = || ranking(contest, MOST_ROWS, is_experiment, |entry| entry.name().into());
        let Gallery { together, quantiles, shares } = if section.is_drawn {
            gallery(contest, section.place, is_experiment)?
        } else {
            Gallery::default()
        };
        let strategies = contest.entries.len();
        Ok(html! {
            h2 id={ "environment-" (section.place) } { (printable(contest.name)) }
            p.note { (setting(contest)) }
            @if is_experiment { (with_choices(ranking(), contest, MOST_ROWS, true)) }
            @else { (with_differences(ranking(), &section.differences)) }
            @if let Some(note) = left_out(MOST_ROWS, strategies, "strategies") { p.note { (note) } }
            @for effect in verdict::effects_of_stopping(contest, self.risk)? { p { (printable(&effect)) } }
            details {
                summary { "More numbers" }
                @if is_experiment { (with_differences(tails(contest, MOST_ROWS), &section.differences)) }
                @else { (with_choices(tails(contest, MOST_ROWS), contest, MOST_ROWS, false)) }
            }
            details {
                summary { "Each strategy's rule" }
                dl { @for entry in contest.entries.iter().take(MOST_ROWS).sorted_by_key(|entry| entry.index) {
                    dt { (printable(entry.name())) }
                    dd { (printable(&entry.cell.strategy.describe(&entry.cell.stage()))) }
                } }
            }
            @if section.is_drawn && strategies > MOST_SERIES {
                p.note {
                    "The figures show " (MOST_SERIES) " of " (count(strategies as u64))
                    " strategies: the best of each family, then others from across the ranks."
                }
            }
            (self.show(&together)?)
            @if !quantiles.is_empty() {
                details open[section.is_alone] { summary { h3 { "How much trials differ" } } (self.show(&quantiles)?) }
            }
            @if !shares.is_empty() {
                details open[section.is_alone || is_experiment] {
                    summary { h3 { @if is_experiment { "Where the traffic went" } @else { "Where the pulls went" } } }
                    (self.show(&shares)?)
                }
            } @else if section.is_drawn && contest.environment.arm_count() > 1 {
                p.note { "The arms' shares are not drawn: there are too many arms and recorded rounds." }
            }
        })
    }

    /// Draws the figures once, for both the page and their files.
    fn show(&self, figures: &[Figure]) -> Result<Markup> {
        let show = |Figure { stem, chart }: &Figure| {
            let plot = chart.plot();
            let markup = html! { (plot) };
            for &format in self.formats {
                self.figures
                    .borrow_mut()
                    .push((format!("{stem}.{}", format.extension()), chart.plot().into_file(format)?));
            }
            Ok::<_, crate::Error>(markup)
        };
        Ok(html! { .figures { @for figure in figures { (show(figure)?) } } })
    }
}

fn reproduction(study: &Study) -> Markup {
    html! {
        h2 { "Reproduce it" }
        p {
            "In this report's folder, the first command runs the study again and compares every value. \
             The second runs it into a new folder."
        }
        pre #commands { "regret verify .\nregret run manifest.json --out again" }
        p { "The spec, as typed. The seed, trials and rounds given above include any flags that overrode it." }
        pre #spec { (study.text) }
        p.note { "Written by regret " (env!("CARGO_PKG_VERSION")) "." }
    }
}
