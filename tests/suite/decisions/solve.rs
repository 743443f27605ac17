//! `regret solve`, against the formula for the power of a z-test.

use crate::common::Sandbox;
use serde_json::Value;

const SPEC: &str = "trials = 20_000\nhorizon = 'days * 1000'
    [variables]\ndays = 20\nlift = [0.04, 0.05]
    [environment]\nkind = 'gaussian'\narms = [0, 'lift']\ncontrol = 0
    [strategy]\nkind = 'uniform'\nstop_rule = 'z-test'";
/// The normal quantiles of 97.5% and of 80%, added.
const DISTANCE: f64 = 1.959_964 + 0.841_621;

fn solve(flags: &str) -> Vec<Value> {
    serde_json::from_str(&Sandbox::with_spec(SPEC).ok(&format!("solve study.toml --json {flags}")).stdout)
        .unwrap()
}

#[test]
fn the_lift_that_gives_a_power() {
    let found = solve("--for lift --between 0 1 --so-that 'power = 80%'");
    let [value, low, high] = ["value", "low", "high"].map(|key| found[0][key].as_f64().unwrap());
    let exact = DISTANCE * (4.0_f64 / 20_000.0).sqrt();
    // The power's standard error over its slope.
    let error = (0.16_f64 / 20_000.0).sqrt() / (0.28 * DISTANCE / exact);
    assert!((value - exact).abs() < 4.5 * error && found.len() == 1, "{value} for {exact}");
    assert!((0.7..1.3).contains(&((high - low) / (2.0 * 1.96 * error))), "{low} to {high}");
}

#[test]
fn the_whole_days_that_each_cell_needs() {
    // The formula gives 19.6 and 12.6 days.
    let found = solve("--for days --between 2 100 --so-that power=0.8");
    assert_eq!(Vec::from_iter(found.iter().map(|cell| cell["value"].as_f64().unwrap())), [20.0, 13.0]);
}

#[test]
fn a_target_out_of_reach_and_a_mistake_are_each_said() {
    assert!(solve("--for days --between 1 3 --so-that power=0.8")[0]["value"].is_null());
    let sandbox = Sandbox::with_spec(SPEC);
    let line = |variable, range, goal| {
        format!("solve study.toml --trials 500 --for {variable} --between {range} --so-that {goal}")
    };
    assert!(
        sandbox
            .ok(&line("days", "1 3", "power=0.8"))
            .stdout
            .contains("power does not reach 0.8 in this range")
    );
    sandbox.fails(&line("dayz", "1 3", "power=0.8"), 2, "did you mean `days`?");
    sandbox.fails(&line("days", "1 3", "powr=0.8"), 2, "did you mean `power`?");
    sandbox.fails(&line("days", "3 1", "power=0.8"), 2, "the lower first");
    sandbox.fails(&line("days", "-1 3", "power=0.8"), 2, "That is at days = -1.");
}
