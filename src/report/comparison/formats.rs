//! A comparison as text for people, and as records for programs.

use super::{Comparison, Group};
use crate::report::standings::Entry;
use crate::report::statistics::Estimate;
use crate::report::tables::{judgement, ranking, setting, with_differences};
use crate::report::text::{Align, Grid, counted, latex, markdown, printable, spreadsheet};
use serde::Serialize;

/// One strategy in one environment. The fields are the columns of the CSV and the keys of the JSON.
#[derive(Serialize)]
struct Record {
    environment: String,
    strategy: String,
    folder: String,
    rank: usize,
    trials: u64,
    regret_mean: f64,
    regret_low: Option<f64>,
    regret_high: Option<f64>,
    baseline: Option<String>,
    difference: Option<f64>,
    difference_low: Option<f64>,
    difference_high: Option<f64>,
    paired: Option<bool>,
    verdict: Option<&'static str>,
}

impl Comparison<'_> {
    pub fn terminal(&self) -> String {
        self.document(|heading, grid| format!("{}\n{}\n", printable(heading), grid.terminal()), printable)
    }

    pub fn markdown(&self) -> String {
        self.document(|heading, grid| format!("### {}\n\n{}\n", markdown(heading), grid.markdown()), markdown)
    }

    pub fn latex(&self) -> String {
        let table = |heading: &str, grid: Grid| {
            format!(
                "\\begin{{table}}\n\\centering\n\\caption{{{}}}\n{}\\end{{table}}\n\n",
                latex(heading),
                grid.latex()
            )
        };
        self.document(table, |note| format!("% {note}"))
    }

    pub fn json(&self) -> String {
        format!("{:#}\n", serde_json::json!(self.records(str::to_owned)))
    }

    pub fn csv(&self) -> String {
        let mut writer = csv::Writer::from_writer(Vec::new());
        for record in self.records(spreadsheet) {
            writer.serialize(record).expect("a record is flat");
        }
        String::from_utf8_lossy(&writer.into_inner().expect("it is written to memory")).into_owned()
    }

    /// A record for each strategy in each environment, with its names passed through `escape`.
    fn records(&self, escape: fn(&str) -> String) -> Vec<Record> {
        let record = |group: &Group, entry: &Entry, difference: Option<Estimate>| {
            let reference = group.reference.map(|place| &group.contest.entries[place]);
            let regret_ends = entry.regret.estimate().interval();
            let difference_ends = difference.and_then(Estimate::interval);
            Record {
                environment: escape(group.contest.name),
                strategy: escape(entry.name()),
                folder: escape(&entry.folder.path().to_string_lossy()),
                rank: group.contest.rank(entry),
                trials: entry.regret.trials,
                regret_mean: entry.regret.mean,
                regret_low: regret_ends.map(|[low, _]| low),
                regret_high: regret_ends.map(|[_, high]| high),
                baseline: reference.map(|reference| escape(&self.name(reference))),
                difference: difference.map(|difference| difference.value),
                difference_low: difference_ends.map(|[low, _]| low),
                difference_high: difference_ends.map(|[_, high]| high),
                paired: difference.and(reference).map(|reference| entry.pairs_with(reference)),
                verdict: difference.map(judgement),
            }
        };
        let rows = self.groups.iter().flat_map(|group| group.rows().map(move |row| (group, row)));
        rows.map(|(group, (entry, difference))| record(group, entry, difference)).collect()
    }

    fn document(&self, table: fn(&str, Grid) -> String, note: fn(&str) -> String) -> String {
        let tables: String =
            self.groups.iter().map(|group| table(&self.heading(group), self.grid(group))).collect();
        let comparisons = counted(self.comparisons as u64, "comparison", "comparisons");
        let method = format!(
            "The differences' intervals hold together with 95% confidence, allowing for {comparisons}."
        );
        if self.comparisons == 0 { tables } else { tables + &note(&method) + "\n" }
    }

    fn heading(&self, Group { contest, reference, .. }: &Group) -> String {
        let against = match reference {
            None => "; the baseline did not run here".into(),
            Some(_) if contest.entries.len() == 1 => String::new(),
            Some(place) => format!("; differences from {}", self.name(&contest.entries[*place])),
        };
        format!("{}: {}{against}", contest.name, setting(contest))
    }

    fn grid(&self, group: &Group) -> Grid {
        let grid = ranking(&group.contest, usize::MAX, false, |entry| self.name(entry));
        let pairing = group.rows().map(|(entry, difference)| {
            let reference = &group.contest.entries[difference.and(group.reference)?];
            self.several_folders.then(|| if entry.pairs_with(reference) { "yes" } else { "no" }.into())
        });
        with_differences(grid, &group.differences).column("paired", Align::Right, pairing)
    }
}

impl Group<'_> {
    fn rows(&self) -> impl Iterator<Item = (&Entry<'_>, Option<Estimate>)> {
        self.contest.entries.iter().zip(self.differences.iter().copied())
    }
}
