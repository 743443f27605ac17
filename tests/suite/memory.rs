//! A run fits the memory that it may take, or is refused at once.

use crate::common::{Ran, Sandbox, column, run};
use regret::{Folder, Table};

/// With at most so many megabytes of address space.
fn limited(sandbox: &Sandbox, megabytes: u64, line: &str) -> Ran {
    sandbox.run_after(&format!("ulimit -v {}", megabytes << 10), &format!("{line} --threads 2"))
}

#[test]
#[ignore = "slow"]
fn a_long_delay_plays_fewer_trials_at_once_to_the_same_values() {
    // Sixteen trials at once would take 770 MB.
    let spec = "trials = 16\nhorizon = 5e6\nrecord = 2\nstrategy = { kind = 'epsilon-greedy', window = 2e6 }
        environment = { kind = 'gaussian', arms = [0.4, 0.5], delay = 2e6 }";
    let sandbox = Sandbox::with_spec(spec);
    let ran = limited(&sandbox, 900, "run study.toml --out out");
    assert_eq!(ran.status, Some(0), "{ran:?}");
    assert_eq!(Folder::open(sandbox.path("out")).unwrap().read(Table::Trials).unwrap(), run(spec).trials);
}

#[test]
fn a_study_that_cannot_fit_names_the_key_to_change() {
    for (key, keys) in [
        ("`trials`", "trials = 1e9\nhorizon = 1\nenvironment.arms = [0, 1]"),
        (
            "`detail",
            "trials = 1e3\nhorizon = 1\ndetail = true\nenvironment.arms = [{ mean = 0, count = 1e5 }]",
        ),
        (
            "`record`",
            "trials = 1\nhorizon = 1e6\nrecord = 'all'\nenvironment.arms = [{ mean = 0, count = 50 }]",
        ),
    ] {
        let sandbox = Sandbox::with_spec(&format!("{keys}\nstrategy.kind = 'uniform'"));
        for line in ["run study.toml --out out", "check study.toml"] {
            let ran = limited(&sandbox, 1000, line);
            assert!(
                ran.status == Some(2) && ran.stderr.contains("of memory") && ran.stderr.contains(key),
                "{ran:?}"
            );
        }
        assert_eq!(sandbox.list("."), ["study.toml"]);
    }
}

#[test]
fn a_compressed_curve_has_the_values_of_a_plain_one() {
    let spec = |record: &str| {
        format!(
            "trials = 150\nhorizon = 120_000\nrecord = {record}\nenvironment.arms = [0.2, 0.5, 0.6]
            strategy = [{{ kind = 'thompson' }}, {{ kind = 'uniform' }}]"
        )
    };
    let (all, few) = (run(&spec("'all'")), run(&spec("[1, 2048, 2049, 77777]")));
    for (all, few) in [(all.curves, few.curves), (all.pulls, few.pulls)] {
        let rounds = column(&few, "round");
        assert_eq!(
            all.filter(&column(&all, "round").iter().map(|round| rounds.contains(round)).collect()).unwrap(),
            few
        );
    }
}

/// The peak of a run, in KiB, as GNU time gives it.
fn peak(spec: &str) -> u64 {
    let sandbox = Sandbox::with_spec(spec);
    let mut time = std::process::Command::new("/usr/bin/time");
    time.args(["--format=%M", env!("CARGO_BIN_EXE_regret"), "run", "study.toml", "--quiet", "--threads=2"]);
    let ran = Ran::of(time.current_dir(sandbox.path(".")));
    assert_eq!(ran.status, Some(0), "{ran:?}");
    ran.stderr.trim().parse().unwrap()
}

#[test]
#[ignore = "takes minutes, and needs GNU time"]
fn a_million_recorded_rounds_and_many_small_cells_each_stay_under_a_gibibyte() {
    for spec in [
        "trials = 1000\nhorizon = 1e6\nrecord = 'all'\nenvironment.arms = [0.4, 0.5]\nstrategy.kind = 'ucb1'",
        "trials = 20\nhorizon = 100\nenvironment.arms = [0.5, { mean = 0.4, count = 9 }]
        strategy = { kind = 'ucb1', c = { from = 1, to = 100000, step = 1 } }",
    ] {
        let peak = peak(spec);
        assert!(peak < 1 << 20, "{peak} KiB for {spec}");
    }
}
