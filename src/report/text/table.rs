//! A table of text, for a terminal, Markdown, LaTeX or HTML.

use super::{Formatted, TERMINAL_WIDTH, latex, markdown, printable};
use itertools::Itertools;
use maud::{Markup, Render, html};
use unicode_width::UnicodeWidthStr;

/// Stands for a value that does not apply.
const MISSING: &str = "-";
/// About the most letters across a printed page, where an error stands under its value.
const PAGE_WIDTH: usize = 140;
/// However long the names are, the other columns keep this much of the width.
const LEAST_ROOM: usize = 45;

/// A column of names, with columns of numbers around it.
pub struct TextTable {
    columns: Vec<TextColumn>,
    /// The id of each row's strategy, by which a page hides it.
    strategies: Vec<Option<usize>>,
}

struct TextColumn {
    heading: &'static str,
    /// None for the names.
    meaning: Option<&'static str>,
    cells: Vec<Formatted>,
}

impl TextTable {
    pub fn new(heading: &'static str, rows: impl Iterator<Item = (String, Option<usize>)>) -> Self {
        let (cells, strategies) = rows.map(|(name, strategy)| (Formatted::from(name), strategy)).unzip();
        Self { columns: vec![TextColumn { heading, meaning: None, cells }], strategies }
    }

    /// Adds a column, unless it applies to no row.
    pub fn column(
        mut self,
        heading: &'static str,
        meaning: &'static str,
        cells: impl IntoIterator<Item = Option<impl Into<Formatted>>>,
    ) -> Self {
        let cells = cells.into_iter().map(|cell| cell.map(Into::into)).collect_vec();
        if cells.iter().any(Option::is_some) {
            let cells = cells.into_iter().map(|cell| cell.unwrap_or_else(|| MISSING.to_owned().into()));
            self.columns.push(TextColumn { heading, meaning: Some(meaning), cells: cells.collect() });
        }
        self
    }

    /// The same, on the left.
    pub fn column_before(
        self,
        heading: &'static str,
        meaning: &'static str,
        cells: impl IntoIterator<Item = Option<String>>,
    ) -> Self {
        let before = self.columns.len();
        let mut table = self.column(heading, meaning, cells);
        table.columns.rotate_left(before);
        table
    }

    pub fn rows(&self) -> usize {
        self.strategies.len()
    }

    /// The heading and the meaning of each column of numbers.
    pub fn meanings(&self) -> Vec<(&'static str, &'static str)> {
        self.columns.iter().filter_map(|column| Some((column.heading, column.meaning?))).collect()
    }

    pub fn terminal(&self) -> String {
        let line = |row: Vec<String>| format!("  {}\n", row.join("  ").trim_end());
        let part = |columns: Vec<&TextColumn>| padded(columns, printable).into_iter().map(line).join("");
        self.parts(TERMINAL_WIDTH).into_iter().map(part).join("\n")
    }

    pub fn markdown(&self) -> String {
        let mut rows = padded(&self.columns, markdown);
        let rule = |column: &TextColumn| if column.is_names() { ":--" } else { "--:" }.to_owned();
        rows.insert(1, self.columns.iter().map(rule).collect());
        rows.iter().map(|row| format!("| {} |\n", row.join(" | "))).collect()
    }

    pub fn latex(&self) -> String {
        let aligns = self.columns.iter().map(|column| if column.is_names() { 'l' } else { 'r' }).join("");
        let rows = padded(&self.columns, latex)
            .iter()
            .map(|row| format!("{} \\\\\n", row.join(" & ")))
            .collect_vec();
        let (heading, body) = (&rows[0], rows[1..].concat());
        format!(
            "\\begin{{tabular}}{{{aligns}}}\n\\hline\n{heading}\\hline\n{body}\\hline\n\\end{{tabular}}\n"
        )
    }

    /// The columns in groups that fit in `width` letters, each of which has the names.
    fn parts(&self, width: usize) -> Vec<Vec<&TextColumn>> {
        let widths = self.columns.iter().map(|column| 2 + column.padded(printable)[0].width()).collect_vec();
        let names = self.columns.iter().position(TextColumn::is_names).expect("a table starts with names");
        let within = |room| {
            let (mut parts, mut part, mut used) = (Vec::new(), Vec::new(), 0);
            for (place, column) in self.columns.iter().enumerate() {
                let needed = if place == names { 0 } else { widths[place] };
                if used + needed > room {
                    parts.push(std::mem::replace(&mut part, vec![&self.columns[names]]));
                    used = 0;
                }
                part.push(column);
                used += needed;
            }
            parts.into_iter().chain([part]).collect_vec()
        };
        // Of the ways to have the fewest parts, the narrowest is the most even.
        let rooms = LEAST_ROOM..=width.saturating_sub(widths[names]).max(LEAST_ROOM);
        rooms.map(within).min_by_key(Vec::len).expect("there is at least one room")
    }
}

impl TextColumn {
    fn is_names(&self) -> bool {
        self.meaning.is_none()
    }

    /// The heading and the cells, escaped and of one width. Values line up, whatever their errors.
    fn padded(&self, escape: fn(&str) -> String) -> Vec<String> {
        let error = |cell: &Formatted| {
            cell.error.as_ref().map_or(String::new(), |error| format!(" {}", escape(error)))
        };
        let errors = to_one_width(self.cells.iter().map(error), false);
        let cells = self.cells.iter().zip(errors).map(|(cell, error)| escape(&cell.value) + &error);
        to_one_width([escape(self.heading)].into_iter().chain(cells), !self.is_names())
    }
}

pub fn to_one_width(texts: impl Iterator<Item = String>, to_the_right: bool) -> Vec<String> {
    let texts = texts.collect_vec();
    let width = texts.iter().map(|text| text.width()).max().unwrap_or(0);
    let pad = |text: String| {
        let padding = " ".repeat(width - text.width());
        if to_the_right { padding + &text } else { text + &padding }
    };
    texts.into_iter().map(pad).collect()
}

/// The rows, from the headings down.
fn padded<'a>(
    columns: impl IntoIterator<Item = &'a TextColumn>,
    escape: fn(&str) -> String,
) -> Vec<Vec<String>> {
    let columns = columns.into_iter().map(|column| column.padded(escape)).collect_vec();
    (0..columns[0].len()).map(|row| columns.iter().map(|cells| cells[row].clone()).collect()).collect()
}

/// On a phone, each row is a list of its cells under their `data-heading`.
impl Render for TextTable {
    fn render(&self) -> Markup {
        html! { @for part in self.parts(PAGE_WIDTH) { table {
            thead { tr { @for column in &part {
                th.name[column.is_names()] { (column.heading) }
            } } }
            tbody { @for (row, strategy) in self.strategies.iter().enumerate() { tr data-strategy=[strategy] {
                @for column in &part {
                    @let Formatted { value, error } = &column.cells[row];
                    @if column.is_names() { th.name scope="row" { (printable(value)) } } @else {
                        td data-heading=(column.heading) {
                            (value) @if let Some(error) = error { " " small { (error) } }
                        }
                    }
                }
            } } }
        } } }
    }
}
