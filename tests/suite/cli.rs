//! The commands `run`, `verify`, `export`, `check` and `completions`, as a user meets them.

use crate::common::{Ran, SMALL, Sandbox, column, run};
use regret::polars::prelude::{Column, ParquetWriter};
use regret::{Folder, Policy, Runner, Spec, Stream, Table};
use std::fs::File;
use std::process::Stdio;

#[test]
fn run_writes_what_the_library_gives() {
    let sandbox = Sandbox::with_spec(SMALL);
    let ran = sandbox.ok("run study.toml");
    assert!(ran.stdout.contains("thompson") && ran.stderr.is_empty(), "{ran:?}");
    let results = run(SMALL);
    assert_eq!(
        sandbox.tables("results/study"),
        [results.curves, results.pulls, results.trials, results.arms, results.summary]
    );
    let files = ".lock arms.parquet curves.parquet extend.bin figures manifest.json pulls.parquet report.html \
                 summary.parquet trials.parquet";
    assert_eq!(sandbox.list("results/study").join(" "), files);
}

#[test]
fn flags_override_the_spec_and_json_has_the_summary() {
    let sandbox = Sandbox::with_spec(SMALL);
    let ran = sandbox.ok("run study.toml --out out --seed 7 --trials 1e2 --horizon 1_0 --threads 3 --json");
    let json: serde_json::Value = serde_json::from_str(&ran.stdout).unwrap();
    let expected = Spec::parse(SMALL).unwrap().seed(7).trials(100).horizon(10).run().unwrap().summary;
    assert_eq!(json["summary"][1]["regret_mean"], column(&expected, "regret_mean")[1]);
    assert_eq!(json["summary"][1]["strategy"], "ucb1");
    let quiet = sandbox.ok("run study.toml --out out --quiet");
    assert_eq!(quiet.stdout + &quiet.stderr, "");
}

#[test]
fn a_manifest_runs_as_its_spec_did() {
    let sandbox = Sandbox::with_spec(SMALL);
    sandbox.ok("run study.toml --out first --seed 3");
    sandbox.ok("run first/manifest.json --out second");
    assert_eq!(sandbox.tables("first"), sandbox.tables("second"));
    sandbox.fails("run first/manifest.json --trials 5", 2, "need a TOML spec");
}

#[test]
fn bad_flags_and_files_have_status_2() {
    let sandbox = Sandbox::with_spec(SMALL);
    sandbox.fails("run missing.toml", 2, "missing.toml");
    sandbox.fails("run study.toml --shard 4/4", 2, "from 0 to N - 1");
    sandbox.fails("run study.toml --trials 2.5", 2, "whole number");
    sandbox.fails("run study.toml --trials 0", 2, "trials");
    sandbox.fails("run study.toml --threads 1000000", 2, "too many");
    // The study would take days, so this ends only if the folder is tried first.
    sandbox.fails("run study.toml --out study.toml/out --trials 1e7 --horizon 1e9", 2, "cannot write to");
    sandbox.fails("verify .", 2, "not a results folder");
    sandbox.fails("export . curve", 2, "curves");
    assert_eq!(sandbox.list("."), ["study.toml"]);
}

#[test]
fn verify_names_a_value_that_changed_in_its_last_bit() {
    let sandbox = Sandbox::with_spec(SMALL);
    for (table, name, row, place) in [
        (Table::Trials, "regret", 207, "`ucb1`, trial 7"),
        (Table::Curves, "regret_sd", 11, "`thompson`, round 12"),
    ] {
        sandbox.ok("run study.toml --out out");
        sandbox.ok("verify out");
        sandbox.ok("verify out --sample 9");
        let mut rows = Folder::open(sandbox.path("out")).unwrap().read(table).unwrap();
        let mut values = column(&rows, name);
        values[row] = values[row].next_up();
        rows.with_column(Column::new(name.into(), values)).unwrap();
        let file = File::create(sandbox.path(&format!("out/{}.parquet", table.name()))).unwrap();
        ParquetWriter::new(file).finish(&mut rows).unwrap();
        sandbox.fails("verify out", 1, &format!("{place}: `{name}` is"));
        sandbox.fails("verify out --sample 2", 1, "hash");
    }
}

#[test]
fn a_strategy_in_rust_is_never_reused_and_verify_skips_it() {
    struct Always(usize);
    impl Policy for Always {
        fn choose(&mut self, _: &mut Stream) -> usize {
            self.0
        }
        fn learn(&mut self, _: usize, _: f64) {}
    }
    let sandbox = Sandbox::new();
    for (arm, regret) in [(0, 8.0), (1, 0.0)] {
        let spec = Spec::new().trials(9).horizon(16).environment([0.25, 0.75]);
        let spec = spec.custom("mine", move |_, _| Always(arm)).strategy("ucb1");
        let folder = Runner::new().run_into(&spec, sandbox.path("out")).unwrap();
        assert_eq!(column(&folder.read(Table::Summary).unwrap(), "regret_mean")[0], regret);
    }
    assert_eq!(sandbox.list("out/earlier"), ["1"]);
    let ran = sandbox.ok("verify out");
    assert!(ran.stderr.contains("Skipped `mine`") && ran.stdout.contains("9 trials"), "{ran:?}");
    sandbox.fails("run out/manifest.json", 2, "only that program");
}

#[test]
fn export_keeps_names_as_text_and_numbers_exact() {
    let spec = SMALL.replace(
        r#"name = "pair", arms = [0.3, 0.6]"#,
        "name = '=1+1, \"é\"', kind = 'gaussian', arms = [-3, -4]",
    );
    let spec = spec.replace("thompson", "uniform");
    let sandbox = Sandbox::with_spec(&spec);
    sandbox.ok("run study.toml --out out");
    let csv = sandbox.ok("export out trials").stdout;
    let rows: Vec<_> = csv::Reader::from_reader(csv.as_bytes()).into_records().map(Result::unwrap).collect();
    assert_eq!(&rows[0][0], "'=1+1, \"é\"");
    let rewards: Vec<f64> = rows.iter().map(|row| row[4].parse().unwrap()).collect();
    assert_eq!(rewards, column(&run(&spec).trials, "reward"));
    sandbox.fails("export out detail", 2, "detail = true");
}

#[test]
fn a_closed_pipe_ends_a_command_quietly() {
    let sandbox = Sandbox::with_spec(SMALL);
    for line in
        ["run study.toml --out out", "export out pulls", "check study.toml", "completions zsh", "strategies"]
    {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let ran = Ran::of(sandbox.command(line).stdout(Stdio::from(writer)));
        assert_eq!((ran.status, ran.stderr.as_str()), (Some(0), ""), "{line}");
    }
}

#[test]
fn check_lists_the_cells_and_does_not_run_them() {
    let sandbox = Sandbox::with_spec(&format!("leap = false\n{SMALL}"));
    let listed = sandbox.ok("check study.toml --trials 1e6 --horizon 1e12").stdout;
    for expected in ["2 cells", "pair: 2 arms", "ucb1", "years"] {
        assert!(listed.contains(expected), "{listed}");
    }
    assert!(!listed.contains("uncertain"));
    assert_eq!(sandbox.list("."), ["study.toml"]);
    // Arms this close keep stepping, though the cell may leap.
    sandbox.write("study.toml", SMALL.replace("0.3", "0.5999999"));
    assert!(sandbox.ok("check study.toml --horizon 1e12").stdout.contains("uncertain"));
}

#[test]
fn colour_can_be_turned_off() {
    let sandbox = Sandbox::new();
    let message = |no_color| {
        Ran::of(sandbox.command("verify .").env("CLICOLOR_FORCE", "1").env("NO_COLOR", no_color)).stderr
    };
    assert!(message("").contains('\x1b') && !message("1").contains('\x1b'));
}

#[test]
fn help_has_examples_and_completions_have_flags() {
    let sandbox = Sandbox::new();
    let help = sandbox.ok("--help").stdout;
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    let commands = Vec::from_iter(listed.map_while(|line| line.split_whitespace().next()));
    assert!(help.contains("Examples:") && commands.contains(&"run"), "{help}");
    for command in commands.into_iter().filter(|&command| command != "help") {
        assert!(sandbox.ok(&format!("{command} --help")).stdout.contains("Examples:"), "{command}");
    }
    assert!(sandbox.ok("completions bash").stdout.contains("--overwrite"));
}
