//! `report.html`, and the file of each figure in it.

use super::document;
use super::environment::{EnvironmentChapter, MOST_ROWS, explained};
use crate::error::Result;
use crate::report::chart::{MOST_SERIES, Mark, Palette, Size};
use crate::report::drawing::Format;
use crate::report::figures::{Detail, Figure, Sweeps, sweeps};
use crate::report::overview::overviews;
use crate::report::ranking::{Ranking, rankings, risk_of_each_pair};
use crate::report::spaced;
use crate::report::text::{count, counted, printable};
use crate::report::words::{left_out, setting, wins::wins};
use crate::results::Run;
use itertools::Itertools;
use maud::{Markup, html};
use std::collections::HashSet;

/// These keep the page near 2 MB, however large the study.
const MOST_CELLS_LISTED: usize = 400;
const MOST_ENVIRONMENTS_LISTED: usize = 50;
const MOST_CELLS_DRAWN: usize = 24;
const MOST_ENVIRONMENTS_DRAWN: usize = 8;
const MOST_ANSWERS_OPEN: usize = 6;

const SCRIPT: &str = concat!(
    include_str!("scale.js"),
    include_str!("figure.js"),
    include_str!("tooltip.js"),
    include_str!("save.js"),
    include_str!("report.js"),
);

/// A report that is yet to be written.
pub struct Drawn {
    pub page: String,
    /// The name and the content of each file for `figures/`.
    pub figures: Vec<(String, Vec<u8>)>,
}

/// What the parts of a page add to as they are written, from the top down.
pub(super) struct PageState<'a> {
    formats: &'a [Format],
    files: Vec<(String, Vec<u8>)>,
    /// The explanations that have been given.
    pub explained: HashSet<&'static str>,
}

/// The folder's report, with each figure in each of the `formats`.
pub fn draw(run: &dyn Run, formats: &[Format]) -> Result<Drawn> {
    let (study, rankings) = (run.study(), rankings(run)?);
    let mut palette = Palette::default();
    let sections = sections(&rankings, &mut palette)?;
    let Sweeps { figures: swept, notes } = sweeps(&rankings, &study.swept, &mut palette, Detail::REPORT);
    let overviews = overviews(&rankings, &mut palette)?;
    let mut state = PageState { formats, files: Vec::new(), explained: HashSet::new() };
    let body = html! {
        h1 { (printable(&study.name)) }
        p.note {
            "A simulation of " (counted(rankings.len() as u64, "environment", "environments")) ", with "
            (counted(study.trials, "trial", "trials")) " of each strategy, from seed " (study.seed) "."
        }
        (answer(&sections, rankings.len()))
        nav aria-label="Contents" {
            strong { "Contents" }
            @if !swept.is_empty() { a href="#sweeps" { "Across the sweeps" } }
            @if !overviews.is_empty() { a href="#overall" { "On average, and at worst" } }
            @for section in &sections { (section.link()) }
            a href="#reproduce" { "Reproduce it" }
        }
        p.note #hint hidden {
            "Point at a figure, or tap it, to read its values. Click a name in a legend to hide that \
             strategy throughout the page."
        }
        @if !swept.is_empty() {
            h2 #sweeps { "Across the sweeps" }
            p.note {
                "Results at the last round. A band is a 95% interval. "
                @if Figure::any_has(&swept, Mark::Line) {
                    "A level line with no dots is a strategy that the sweep does not touch, at its setting \
                     with the least regret. "
                }
                (printable(&notes.join(" ")))
            }
            (state.figures(&swept)?)
        }
        @if !overviews.is_empty() { h2 #overall { "On average, and at worst" } }
        @for overview in overviews {
            p {
                (printable(&overview.name)) " has " (count(overview.environments as u64)) " environments. Each strategy \
                 is shown at one setting for them all."
            }
            @for table in overview.tables { (explained(table, &mut state)) }
            (state.figures(&overview.figures)?)
        }
        @for section in &sections { (section.html(&mut state, rankings.len() == 1)?) }
        (reproduction(run))
        p #hidden hidden { span {} button type="button" { "Show all" } }
    };
    Ok(Drawn { page: document(&study.name, body, SCRIPT), figures: state.files })
}

impl PageState<'_> {
    /// Lays out each figure once, for both the page and its files.
    pub fn figures(&mut self, figures: &[Figure]) -> Result<Markup> {
        let mut show = |Figure { stem, chart, .. }: &Figure| -> Result<Markup> {
            let plot = chart.plot(Size::REPORT);
            for &format in self.formats {
                self.files.push((format!("{stem}.{}", format.extension()), plot.drawing.file(format)?));
            }
            Ok(plot.html(stem))
        };
        Ok(html! { .figures { @for figure in figures { (show(figure)?) } } })
    }
}

fn sections<'a>(rankings: &'a [Ranking<'a>], palette: &mut Palette) -> Result<Vec<EnvironmentChapter<'a>>> {
    let widest = rankings.iter().map(|ranking| ranking.results.len()).max().unwrap_or(1);
    let (places, risk) = (Vec::from_iter(0..rankings.len()), risk_of_each_pair(rankings));
    let listed = spaced(&places, (MOST_CELLS_LISTED / widest.min(MOST_ROWS)).min(MOST_ENVIRONMENTS_LISTED));
    let drawn = spaced(&listed, (MOST_CELLS_DRAWN / widest.min(MOST_SERIES)).min(MOST_ENVIRONMENTS_DRAWN));
    let section = |place: &&usize| {
        let palette = drawn.contains(&place).then_some(&mut *palette);
        EnvironmentChapter::new(&rankings[**place], **place + 1, risk, palette)
    };
    listed.iter().map(section).collect()
}

fn answer(sections: &[EnvironmentChapter], environments: usize) -> Markup {
    let compared = sections.iter().map(|section| (section.ranking, &section.differences[..])).collect_vec();
    let mut differences = sections.iter().flat_map(|section| section.differences.iter().flatten());
    let has_intervals = differences.any(|difference| difference.margin.is_some());
    let has_control = sections.iter().any(|section| section.ranking.has_control());
    let drawn = sections.iter().filter(|section| section.is_drawn()).count();
    html! {
        section #answer {
            @if sections.len() <= MOST_ANSWERS_OPEN {
                @for section in sections { (section.answer()) }
            } @else if has_control {
                @for section in spaced(sections, MOST_ANSWERS_OPEN / 2) { (section.answer()) }
                p { "Each other environment's result is under its heading." }
            } @else {
                p { (printable(&wins(&compared, environments))) }
                p { "Each environment's own result is under its heading." }
            }
            @for note in sections.iter().filter_map(|section| setting::file(section.ranking)).unique() {
                p.note { (note) }
            }
        }
        p.note {
            "A strategy pulls one arm in each round, and a trial is one run of all the rounds. Regret is \
             the reward that a strategy gives up against the best arm, so less is better. ± and a range in \
             brackets give 95% intervals. "
            @if has_control {
                "A plan's power is its chance of declaring a variant that is truly better than the control. Its false \
                 positives are its chance of declaring one where none is. "
            }
            @if has_intervals {
                "A lead is beyond noise if its interval leaves out 0, allowing for every comparison in the \
                 study. "
            }
            @if let Some(note) = left_out(sections.len(), environments, "environments") { (note) " " }
            @if drawn < environments {
                "Curves are drawn for " (drawn) " of the " (count(environments as u64)) " environments."
            }
        }
    }
}

fn reproduction(run: &dyn Run) -> Markup {
    let study = run.study();
    html! {
        h2 #reproduce { "Reproduce it" }
        @if let Some(folder) = run.folder() {
            p {
                "In this report's folder, the first command runs the study again and compares every value. \
                 The second runs it into a new folder."
                @if folder.other_engine().is_some() {
                    " Another release gave these results, so this one's values may differ."
                }
                @if study.cells.iter().any(|cell| cell.strategy.is_custom()) {
                    " A policy of your own can be run again only by a program that has it."
                }
            }
            pre #commands { "regret verify .\nregret run manifest.json --out again" }
        }
        p { "The spec. The seed, trials and rounds given above are those that were run." }
        pre #spec { (study.text) }
        p.note { "Written by regret " (env!("CARGO_PKG_VERSION")) "." }
    }
}
