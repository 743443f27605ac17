//! `false_positives`.

use super::summary;
use crate::common::{Sandbox, column, run};
use crate::statistics::ALLOWED;
use regret::Folder;
use regret::Table::{Summary, Trials};

fn spec(arms: &str, plan: &str) -> String {
    format!(
        "trials = 20_000\nhorizon = 60_000\nrecord = 1\n[environment]\n{arms}\nbatch = 12_000\n[strategy]\n{plan}\n"
    )
}

#[test]
fn a_calibrated_plan_has_its_target_on_fresh_trials_of_the_worse_null() {
    let nulls = "arms = [0.02, 0.02, { mean = [0.02, 0], count = 2 }]";
    for (control, plan) in [
        ("control = 0", "kind = 'thompson'"),
        ("control = 0", "kind = 'thompson'\nstop_rule = 'obrien-fleming'\nshares.control = 0.1"),
        ("", "kind = 'uniform'\nstop_rule = 'loss'\nstop_by = 24_000"),
    ] {
        let results = run(&spec(&format!("{nulls}\n{control}"), &format!("{plan}\nfalse_positives = 0.05")));
        let (rates, thresholds) =
            (summary(&results, "false_positive_rate"), summary(&results, "stop_threshold"));
        // Both the calibration and these trials have their noise.
        let allowed = ALLOWED * (2.0_f64 * 0.05 * 0.95 / 20_000.0).sqrt();
        assert!((rates[0].max(rates[1]) - 0.05).abs() < allowed, "{plan}: {rates:?}");
        assert!(
            thresholds[0] == thresholds[1] && (0.0495..=0.05).contains(&summary(&results, "null_rate")[0]),
            "{plan}"
        );
    }
}

#[test]
fn a_threshold_is_the_same_however_the_study_is_run_and_can_be_written_in() {
    let text =
        spec("arms = [0.02, 0.022]\ncontrol = 0", "name = 'plan'\nkind = 'uniform'\nfalse_positives = 0.05");
    let sandbox = Sandbox::with_spec(&text);
    sandbox.ok("run study.toml --trials 300 --threads 1 --out alone");
    for part in ["--shard 0/2", "--shard 1/2", "--threads 3"] {
        sandbox.ok(&format!("run study.toml --trials 1500 --out shards {part}"));
    }
    let read = |folder, table| Folder::open(sandbox.path(folder)).unwrap().read(table).unwrap();
    let threshold = column(&read("alone", Summary), "stop_threshold")[0];
    assert_eq!(column(&read("shards", Summary), "stop_threshold"), [threshold]);
    sandbox.write("written.toml", text.replace("false_positives = 0.05", &format!("stop_at = {threshold}")));
    sandbox.ok("run written.toml --trials 1500 --out written");
    assert_eq!(read("written", Trials), read("shards", Trials));
    // The stored outcomes are read back when trials are added.
    sandbox.ok("run study.toml --trials 1500 --out alone");
    assert_eq!(sandbox.tables("alone"), sandbox.tables("shards"));
    sandbox.ok("verify shards");
    let replay = |folder| sandbox.ok(&format!("replay {folder} --trial 7 --from 59990")).stdout;
    assert_eq!(replay("shards"), replay("written"));
}

#[test]
fn a_target_out_of_reach_is_refused() {
    // With no conversions there is never a winner.
    let sandbox = Sandbox::with_spec(&spec(
        "arms = [0, 0.1]\ncontrol = 0",
        "kind = 'uniform'\nstop_rule = 'z-test'\nfalse_positives = 0.05",
    ));
    sandbox.fails("run study.toml --out out", 2, "even the loosest threshold");
    assert!(!sandbox.path("out/manifest.json").exists());
}
