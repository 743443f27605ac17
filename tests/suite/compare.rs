//! `regret compare`

use crate::common::{Sandbox, column};
use rayon::prelude::*;
use regret::{Folder, Table};
use serde_json::Value;
use statrs::distribution::{ContinuousCDF, StudentsT};
use statrs::statistics::Statistics;

const SPEC: &str = r#"
    trials = 200
    horizon = 100
    environment = { name = "two", arms = [0.3, 0.6] }
    strategy = [{ kind = "uniform" }, { kind = "thompson" }, { kind = "ucb1" }]
"#;

/// A sandbox with `SPEC` run into `a`.
fn compared() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("study.toml", SPEC);
    sandbox.ok("run study.toml --out a");
    sandbox
}

fn records(sandbox: &Sandbox, arguments: &str) -> Vec<Value> {
    serde_json::from_str(&sandbox.ok(&format!("compare {arguments} --format json")).stdout).unwrap()
}

fn regrets(sandbox: &Sandbox, folder: &str, cell: usize) -> Vec<f64> {
    column(&Folder::open(sandbox.path(folder)).unwrap().read_cell(Table::Trials, cell).unwrap(), "regret")
}

#[track_caller]
fn assert_interval(record: &Value, centre: f64, error: f64, freedom: f64, comparisons: f64) {
    let margin = error * StudentsT::new(0.0, 1.0, freedom).unwrap().inverse_cdf(1.0 - 0.025 / comparisons);
    for (key, expected) in [("difference_low", centre - margin), ("difference_high", centre + margin)] {
        assert!((record[key].as_f64().unwrap() - expected).abs() < 1e-6, "{key} is not {expected}: {record}");
    }
}

#[test]
fn differences_are_paired_and_allow_for_the_comparisons() {
    let sandbox = compared();
    let [uniform, thompson] = [0, 1].map(|cell| regrets(&sandbox, "a", cell));
    let extra = Vec::from_iter(uniform.iter().zip(&thompson).map(|(ours, theirs)| ours - theirs));
    let (mean, error) = ((&extra).mean(), (&extra).std_dev() / 200_f64.sqrt());

    let ranked = records(&sandbox, "a");
    assert_eq!(Vec::from_iter(ranked.iter().map(|row| &row["strategy"])), ["thompson", "ucb1", "uniform"]);
    assert!(
        ranked[0]["difference"].is_null() && ranked[2]["paired"] == true && ranked[2]["verdict"] == "worse"
    );
    assert_interval(&ranked[2], mean, error, 199.0, 3.0);

    let from_uniform = records(&sandbox, "a --baseline uniform");
    assert_eq!(from_uniform[0]["verdict"], "better");
    assert_interval(&from_uniform[0], -mean, error, 199.0, 2.0);
}

#[test]
fn another_seed_gets_welchs_interval() {
    let sandbox = compared();
    sandbox.ok("run study.toml --out b --seed 1 --trials 50");
    let [ours, theirs] = ["b", "a"].map(|folder| regrets(&sandbox, folder, 1));
    let [our_share, their_share] = [(&ours).variance() / 50.0, (&theirs).variance() / 200.0];
    let variance = our_share + their_share;
    let freedom = variance.powi(2) / (our_share.powi(2) / 49.0 + their_share.powi(2) / 199.0);

    let all = records(&sandbox, "a b --baseline thompson");
    let record = all.iter().find(|row| row["folder"] == "b" && row["strategy"] == "thompson").unwrap();
    assert!(record["paired"] == false && record["baseline"] == "a: thompson");
    assert_interval(record, ours.mean() - theirs.mean(), variance.sqrt(), freedom, 5.0);
}

#[test]
fn environments_match_by_definition_and_not_by_name() {
    let sandbox = compared();
    sandbox.write("renamed.toml", SPEC.replace("two", "renamed"));
    sandbox.ok("run renamed.toml --out renamed --trials 50");
    sandbox.ok("run study.toml --out longer --horizon 200");
    let all = records(&sandbox, "a renamed longer --baseline 'renamed: ucb1'");
    let ucb =
        |folder: &str| all.iter().find(|row| row["folder"] == folder && row["strategy"] == "ucb1").unwrap();
    assert!(ucb("a")["paired"] == true && ucb("a")["difference"] == 0.0 && ucb("a")["verdict"] == "unclear");
    assert!(ucb("longer")["difference"].is_null());
    assert!(sandbox.ok("compare a renamed").stdout.contains("uses only the trials that both have"));
}

#[test]
#[ignore = "slow"]
fn equal_strategies_with_different_seeds_differ_no_more_often_than_stated() {
    const COMPARISONS: u32 = 200;
    const FOLDERS: u32 = 4;
    let sandbox = Sandbox::new();
    let claims_a_difference = |&comparison: &u32| {
        let folders = (0..FOLDERS).map(|folder| {
            let (seed, name) = (comparison * FOLDERS + folder, format!("{comparison}-{folder}"));
            let spec = regret::Spec::new().seed(seed.into()).trials(64).horizon(10).environment([0.3, 0.6]);
            regret::Runner::new()
                .threads(1)
                .run_into(&spec.strategy("thompson"), sandbox.path(&name))
                .unwrap();
            name
        });
        let all = records(&sandbox, &Vec::from_iter(folders).join(" "));
        all.iter().any(|row| row["verdict"] == "worse")
    };
    let claims = (0..COMPARISONS).into_par_iter().filter(claims_a_difference).count();
    // At a true rate of 5%, more than 19 claims has a chance of 0.3%. Uncorrected intervals would make about 40.
    assert!((1..=19).contains(&claims), "{claims} of {COMPARISONS}");
}

#[test]
fn a_few_trials_prove_nothing() {
    let sandbox = compared();
    for trials in [1, 2, 5] {
        sandbox.ok(&format!("run study.toml --out few --trials {trials}"));
        let last = &records(&sandbox, "few")[2];
        assert!(last["verdict"] == "unclear" && last["difference_low"].is_null(), "{last}");
        let table = sandbox.ok("compare few").stdout;
        assert!(table.contains("too few trials") && !table.contains("95% confidence"), "{table}");
    }
}

#[test]
fn names_stay_text_in_every_format() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "study.toml",
        SPEC.replace(r#"{ kind = "ucb1""#, r#"{ name = '=a|b_$x$ \y{1}, <i>', kind = "ucb1""#),
    );
    sandbox.ok("run study.toml --out a");
    for (format, expected) in [
        ("table", r"=a|b_$x$ \y{1}, <i>"),
        ("csv", r#","'=a|b_$x$ \y{1}, <i>","#),
        ("markdown", r"=a\|b\_\$x\$ \\y{1}, \<i\>"),
        ("latex", r"=a\textbar{}b\_\$x\$ \textbackslash{}y\{1\}, \textless{}i\textgreater{}"),
    ] {
        let printed = sandbox.ok(&format!("compare a --format {format}")).stdout;
        assert!(printed.contains(expected), "{printed}");
    }
}

#[test]
fn bad_arguments_are_refused() {
    let sandbox = compared();
    sandbox.fails("compare a --baseline thomson", 2, "did you mean `thompson`?");
    sandbox.fails("compare a nowhere", 2, "not a results folder");
}
