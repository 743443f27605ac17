//! A paper's table as text for people, and as records for programs.

use super::table::{Heading, Number, PaperTable, TableEntry};
use crate::report::text::{csv, latex, markdown, printable, spreadsheet, to_one_width, wrapped};
use itertools::{Itertools, chain};

impl PaperTable {
    /// An entry for each number.
    pub fn entries(&self) -> &[TableEntry] {
        &self.entries
    }

    /// As aligned text, with a star for bold.
    pub fn terminal(&self) -> String {
        let number =
            |Number { text, is_bold }: &Number| format!("{}{text}", if *is_bold { "* " } else { "" });
        let lines = self.lines(|heading| printable(&heading.plain), number);
        let lines = lines.iter().map(|line| line.join("   ") + "\n").join("");
        format!("{lines}\n{}", wrapped(&self.caption.replace("{}", "A star"), ""))
    }

    /// As a Markdown table.
    pub fn markdown(&self) -> String {
        let number = |Number { text, is_bold }: &Number| {
            if *is_bold { format!("**{text}**") } else { text.to_string() }
        };
        let mut lines = self.lines(|heading| markdown(&heading.plain), number);
        lines.insert(
            1,
            (0..lines[0].len()).map(|place| if place == 0 { ":--" } else { "--:" }.into()).collect(),
        );
        let lines = lines.iter().map(|line| format!("| {} |\n", line.join(" | "))).join("");
        format!("{lines}\n{}\n", markdown(&self.caption.replace("{}", "Bold")))
    }

    /// As a `tabular` that needs no package, under a comment that has its caption.
    pub fn latex(&self) -> String {
        let number = |Number { text, is_bold }: &Number| {
            let [value, error] =
                [&text.value, text.error.as_deref().unwrap_or("")].map(|part| latex(&part.replace('-', "−")));
            let value = if *is_bold { format!(r"\textbf{{{value}}}") } else { value };
            if error.is_empty() {
                value
            } else {
                format!(r"{value} {{\scriptsize {}}}", error.replace("$ ", "$"))
            }
        };
        let lines = self.lines(|heading| heading.latex.clone(), number);
        let (aligns, mut lines) =
            ("r".repeat(lines[0].len() - 1), lines.iter().map(|line| line.join(" & ") + " \\\\\n"));
        let (caption, head) = (latex(&self.caption.replace("{}", "Bold")), lines.next().unwrap_or_default());
        format!(
            "% {caption}\n\\begin{{tabular}}{{l{aligns}}}\n\\hline\n{head}\\hline\n{}\\hline\n\\end{{tabular}}\n",
            lines.join("")
        )
    }

    /// The [`entries`](Self::entries) as JSON.
    pub fn json(&self) -> String {
        format!("{:#}\n", serde_json::json!(self.entries))
    }

    /// The [`entries`](Self::entries) as CSV.
    pub fn csv(&self) -> String {
        csv(self.entries.iter().map(|entry| TableEntry {
            environment: spreadsheet(&entry.environment),
            strategy: spreadsheet(&entry.strategy),
            worst_environment: entry.worst_environment.as_deref().map(spreadsheet),
            ..*entry
        }))
    }

    /// The cells of each line from the top, padded to line up.
    fn lines(
        &self,
        heading: impl Fn(&Heading) -> String,
        number: impl Fn(&Number) -> String,
    ) -> Vec<Vec<String>> {
        let corner = if self.is_transposed { "Strategy" } else { "Environment" };
        let head = chain!([corner.into()], self.strategies.iter().map(&heading)).collect_vec();
        let line = |(name, numbers): &(Heading, Vec<Option<Number>>)| {
            chain!([heading(name)], numbers.iter().map(|entry| entry.as_ref().map_or("-".into(), &number)))
                .collect_vec()
        };
        let lines = chain!([head], self.rows.iter().map(line)).collect_vec();
        let columns = if self.is_transposed { lines } else { transposed(&lines) };
        transposed(&Vec::from_iter(
            columns.into_iter().enumerate().map(|(place, cells)| to_one_width(cells.into_iter(), place > 0)),
        ))
    }
}

fn transposed(lines: &[Vec<String>]) -> Vec<Vec<String>> {
    (0..lines[0].len()).map(|place| lines.iter().map(|line| line[place].clone()).collect()).collect()
}
