//! What the summary, the report and `compare` say of plans.

use crate::common::Sandbox;
use itertools::Itertools;
use serde_json::Value;

const SHOP: &str = "trials = 2000\nhorizon = 300_000\nrecord = 10\nvariables.lift = [0, 0.1]
    [environment]\nname = 'shop'\narms = [0.02, '0.02 * (1 + lift)']\ncontrol = 0\nrounds_per_day = 10_000\nbatch = 10_000
    [[strategy]]\nname = 'fixed'\nkind = 'uniform'\nstop_rule = 'z-test'\nstop_by = 100_000
    [[strategy]]\nname = 'daily'\nkind = 'uniform'\nstop_by = 100_000\n";

fn words(text: &str) -> String {
    text.split_whitespace().join(" ")
}

fn compared(sandbox: &Sandbox, flags: &str) -> Vec<Value> {
    serde_json::from_str(&sandbox.ok(&format!("compare out --format json {flags}")).stdout).unwrap()
}

#[test]
fn plans_at_one_error_rate_are_ranked_and_told_in_the_users_units() {
    let sandbox = Sandbox::with_spec(&format!("{SHOP}stop_rule = 'pocock'"));
    let said = words(&sandbox.ok("run study.toml --out out").stdout);
    assert!(said.contains("The variant is 10% better than the control: 2.2% against 2%."), "{said}");
    let page = sandbox.read("out/report.html");
    for part in [
        "% power, with 2.",
        "It takes 10 days, and gains",
        "conversions in 30 days",
        "Power against lift",
        "overstates its true lift",
    ] {
        assert!(page.contains(part), "{part}");
    }
    for (by, first) in [("power", "fixed"), ("duration", "daily")] {
        let rows = compared(&sandbox, &format!("--by {by}"));
        assert_eq!(
            (&rows[2]["strategy"], &rows[2]["rank"], &rows[3]["verdict"]),
            (&first.into(), &1.into(), &"worse".into())
        );
        let difference = rows[3]["value"].as_f64().unwrap() - rows[2]["value"].as_f64().unwrap();
        assert!((rows[3]["difference"].as_f64().unwrap() / difference - 1.0).abs() < 1e-9);
    }
    assert!(sandbox.ok("compare out --by duration").stdout.contains("undecided"));
}

#[test]
fn plans_whose_false_positives_differ_are_not_ranked() {
    let sandbox = Sandbox::with_spec(&format!("{SHOP}stop_at = 0.9"));
    let said = words(&sandbox.ok("run study.toml --out out").stdout);
    assert!(said.contains("so they are not ranked") && !said.contains("had the most"), "{said}");
    assert!(compared(&sandbox, "").iter().all(|row| row["rank"].is_null() && row["verdict"].is_null()));
}

#[test]
fn a_test_that_does_not_hold_its_level_is_named() {
    // The means are equal, and the control's few large payments make its own look lower than it is.
    let sandbox = Sandbox::with_spec(
        "trials = 8000\nhorizon = 8000\nrecord = 1
        [environment]\nkind = 'revenue'\narms = [{ rate = 0.005, value = 100, value_sd = 300 }, { rate = 0.5, value = 1 }]\ncontrol = 0
        [strategy]\nname = 'plan'\nkind = 'uniform'\nstop_rule = 'z-test'",
    );
    let said = words(&sandbox.ok("run study.toml --out out").stdout);
    assert!(said.contains("plan does not hold its level here: it promises 2.5% false positives"), "{said}");
}

#[test]
fn a_study_is_ranked_by_the_measure_that_it_names() {
    let spec = "trials = 400\nhorizon = 2000\nrank_by = 'duration'\nenvironment.arms = [0.3, 0.5]
        strategy = [{ name = 'patient', kind = 'track-and-stop' }, { name = 'hasty', kind = 'track-and-stop', stop_by = 50 }]";
    let sandbox = Sandbox::with_spec(spec);
    let said = words(&sandbox.ok("run study.toml --out out").stdout);
    assert!(
        said.contains("hasty had the fewest rounds to a decision")
            && said.contains("But hasty came to no decision in"),
        "{said}"
    );
    assert_eq!(compared(&sandbox, "--by error")[0]["strategy"], "patient");
    sandbox.write(
        "none.toml",
        "trials = 4\nhorizon = 9\nrank_by = 'power'\nenvironment.arms = [0.3]\nstrategy.kind = 'ucb1'",
    );
    sandbox.fails("check none.toml", 2, "needs a stopping rule or a control");
}
