//! The summary, the report and its figures. `tests/python` tries the pages in a browser.

mod wording;

use crate::common::{Sandbox, column};
use itertools::Itertools;
use regret::{Folder, Table};
use std::fs;

/// What a run printed and wrote.
struct Reported {
    sandbox: Sandbox,
    summary: String,
    page: String,
}

impl Reported {
    fn new(spec: &str) -> Self {
        Self::with_data(spec, "a,b\n0,1\n1,1\n0,0\n0,1\n")
    }

    /// With `data` in `data.csv`.
    fn with_data(spec: &str, data: &str) -> Self {
        let sandbox = Sandbox::with_spec(spec);
        sandbox.write("data.csv", data);
        let summary = sandbox.ok("run study.toml --out out").stdout;
        Self { page: sandbox.read("out/report.html"), sandbox, summary }
    }

    fn stored(&self, name: &str) -> Vec<f64> {
        column(&Folder::open(self.sandbox.path("out")).unwrap().read(Table::Summary).unwrap(), name)
    }

    fn figures(&self, extension: &str) -> Vec<Vec<u8>> {
        let paths =
            fs::read_dir(self.sandbox.path("out/figures")).unwrap().map(|entry| entry.unwrap().path());
        paths
            .filter(|path| path.extension() == Some(extension.as_ref()))
            .map(|path| fs::read(path).unwrap())
            .collect()
    }

    /// What the page says, up to the spec.
    fn page_words(&self) -> String {
        words(between(&self.page, "<main>", "<pre").unwrap())
    }

    /// The cells under this heading, in all the page's tables.
    fn column(&self, heading: &str) -> Vec<String> {
        self.page.split("<tr").filter_map(|row| cell_in(row, heading)).collect()
    }

    /// The first cell under this heading in a row with this name.
    #[track_caller]
    fn cell(&self, name: &str, heading: &str) -> String {
        let rows = self.page.split("<tr").filter(|row| row.contains(&format!(">{name}</th>")));
        rows.filter_map(|row| cell_in(row, heading)).next().unwrap()
    }

    #[track_caller]
    fn says(&self, words: &str) {
        assert!(self.page_words().contains(words), "no `{words}` in the report of\n{}", self.summary);
    }

    /// The summary and the page.
    #[track_caller]
    fn both_say(&self, words: &str) {
        assert!(
            self.summary.split_whitespace().join(" ").contains(words),
            "no `{words}` in\n{}",
            self.summary
        );
        self.says(words);
    }

    #[track_caller]
    fn neither_says(&self, phrases: &[&str]) {
        let both = self.summary.split_whitespace().join(" ") + &self.page_words();
        for phrase in phrases {
            assert!(!both.contains(phrase), "`{phrase}` is in\n{both}");
        }
    }
}

fn between<'a>(text: &'a str, start: &str, end: &str) -> Option<&'a str> {
    Some(text.split_once(start)?.1.split_once(end)?.0)
}

fn cell_in(row: &str, heading: &str) -> Option<String> {
    between(row, &format!("data-heading=\"{heading}\">"), "</td>").map(words)
}

/// The HTML without its tags.
fn words(html: &str) -> String {
    html.split('<').flat_map(|part| part.rsplit('>').next()).flat_map(str::split_whitespace).join(" ")
}

#[test]
fn the_pointer_reads_the_stored_values() {
    let report = Reported::new(
        "trials = 2\nhorizon = 100\nenvironment.arms = [0.25, 0.5]\nstrategy = [{ kind = 'fixed' }]",
    );
    // The last round's regret with its interval, and its reward.
    assert!(report.page.contains("[100,25,25,25]]") && report.page.contains("[100,0.25]]"));
}

#[test]
fn the_summary_gives_each_means_interval() {
    let report = Reported::new(
        "trials = 10\nhorizon = 500\nenvironment.arms = [0.3, 0.6]\nstrategy = [{ kind = 'uniform' }]",
    );
    // Student's t at 97.5%, with 9 degrees of freedom.
    let (mean, margin) = (report.stored("regret_mean")[0], 2.262_157 * report.stored("regret_se")[0]);
    assert!(
        report.summary.contains(&format!("{:.1} to {:.1}", mean - margin, mean + margin)),
        "{}",
        report.summary
    );
}

#[test]
fn every_figure_is_a_file_in_each_format() {
    let report = Reported::new(
        "trials = 9\nhorizon = 50\nenvironment.arms = [0.3, 0.6]\nstrategy = [{ kind = 'ucb1' }]",
    );
    for (format, start) in [("svg", &b"<svg"[..]), ("png", b"\x89PNG"), ("pdf", b"%PDF")] {
        report.sandbox.ok(&format!("report out --format {format}"));
        let figures = report.figures(format);
        assert_eq!(figures.len(), report.page.matches("<figure").count());
        assert!(figures.len() == 8 && figures.iter().all(|figure| figure.starts_with(start)));
        assert_eq!(report.sandbox.read("out/report.html"), report.page);
    }
}

#[test]
fn every_kind_of_study_is_drawn_with_finite_numbers() {
    let environments = [
        "arms = [0.5]",
        "arms = [0.5, 0.5]",
        "arms = [1, 0]",
        "arms = [1e-8, 2e-8]",
        "arms = [0.2, 0.8], batch = 3",
        "kind = 'gaussian', arms = [1e-20, 2e-20], sd = 1e-20",
        "arms = [{ beta = [1, 2], count = 30 }]",
        "arms = [0.2, 0.8], changes = [{ after = 2, arms = [0.8, 0.2] }]",
        "kind = 'gaussian', arms = [-1e6, -1000000.5], drift = 0.1",
        "kind = 'table', path = 'data.csv'",
        "kind = 'log', path = 'data.csv', arm = 'a', reward = 'b'",
    ];
    for (environment, (trials, horizon)) in itertools::iproduct!(environments, [(1, 1), (20, 4)]) {
        let report = Reported::new(&format!(
            "trials = {trials}\nhorizon = {horizon}\nenvironment = {{ {environment} }}
            strategy = [{{ kind = 'fixed' }}, {{ kind = 'epsilon-greedy', epsilon = [0, 0.5] }}]"
        ));
        let figures = report.figures("svg").into_iter().map(|figure| String::from_utf8(figure).unwrap());
        let texts = Vec::from_iter(figures.chain([report.page_words(), report.summary]));
        assert!(
            texts.len() > 2 && texts.iter().all(|text| !text.contains("NaN") && !text.contains("inf ")),
            "{environment}"
        );
    }
}

#[test]
fn a_large_sweep_is_capped_and_says_so() {
    let report = Reported::new(
        r#"trials = 8
        horizon = 300
        environment.arms = [{ mean = { from = 0.51, to = 0.75, step = 0.01 } }, { mean = 0.5, count = 19 }]
        strategy = [{ kind = "epsilon-greedy", epsilon = { from = 0.01, to = 0.3, step = 0.01 } }]"#,
    );
    assert!(report.page.len() < 2_000_000, "{}", report.page.len());
    assert!(
        report.summary.contains("25 of 30 strategies") && report.summary.contains("20 of 25 environments")
    );
    for words in ["8 of 30 strategies", "3 of the 25 environments", "the other 13", "Regret against epsilon"]
    {
        report.says(words);
    }
    let figure = report.sandbox.read("out/figures/1-regret.svg");
    let colours = figure.split("class=\"key\"").skip(1).map(|key| between(key, "stroke=\"", "\"").unwrap());
    assert_eq!(colours.take(8).unique().count(), 8);
}

#[test]
fn names_stay_text_in_figures_and_file_names() {
    let report = Reported::new(
        r#"trials = 2
        horizon = 5
        environment = { name = "../..", arms = [0.3, 0.6] }
        strategy = [{ name = '$\alpha$ <b>\$', kind = "ucb1" }, { name = "a/b", kind = "ucb1" }, { name = "A:B", kind = "ucb1" }]"#,
    );
    assert!(report.sandbox.read("out/figures/1-regret.svg").contains(r">$\alpha$ &lt;b&gt;\$<"));
    assert_eq!(report.figures("svg").len(), report.page.matches("<figure").count());
    assert!(!report.page.contains("<b>"));
}
