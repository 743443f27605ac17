//! Studies on a user's own files.

use crate::common::{Sandbox, column};
use regret::Spec;
use std::fs;

const CLICKS: &str = "Old;New\r\n1;0\r\n0;1\r\n0;1\r\n0;0,5\r\n";
const VISITS: &str = "variant,paid,visits\nB,30,100\nA,5,50\nA,5,50\n";
const TABLE: &str = "kind = 'table'\npath = 'data/clicks.csv'";
const LOG: &str =
    "kind = 'log'\npath = 'data/visits.csv'\narm = 'variant'\nreward = 'paid'\ncount = 'visits'";

/// A folder `work` with the data, and a spec that finds it relative to itself.
fn sandbox(environment: &str, strategy: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("work/data/clicks.csv", CLICKS);
    sandbox.write("work/data/visits.csv", VISITS);
    sandbox.write(
        "work/own.toml",
        format!("trials = 20\n[[environment]]\n{environment}\n[strategy]\n{strategy}"),
    );
    sandbox
}

#[test]
fn a_table_gives_its_rows_in_order() {
    let sandbox = sandbox(TABLE, "kind = 'fixed'");
    let results = Spec::read(sandbox.path("work/own.toml")).unwrap().run().unwrap();
    assert_eq!(column(&results.arms, "mean"), [0.25, 0.625]);
    assert_eq!(column(&results.summary, "horizon"), [4.0]);
    assert_eq!(column(&results.trials, "reward"), [1.0; 20]);
    assert_eq!(column(&results.trials, "regret"), [1.5; 20]);
}

#[test]
fn results_outlive_their_files() {
    let sandbox = sandbox(
        &format!("{TABLE}\nshuffle = true\n[[environment]]\n{LOG}\nhorizon = 50\nname = 'visits'"),
        "kind = 'thompson'",
    );
    let said = sandbox.ok("run work/own.toml").stderr;
    assert!(said.contains("clicks.csv: 4 rows, 2 arms, with means Old = 0.25, New = 0.625"), "{said}");
    assert!(said.contains("visits.csv: 200 pulls, 2 arms, with means A = 0.1, B = 0.3"), "{said}");
    let replay = || sandbox.ok("replay results/own --trial 3 --environment visits").stdout;
    let before = replay();
    fs::remove_dir_all(sandbox.path("work")).unwrap();
    sandbox.ok("verify results/own");
    assert_eq!(replay(), before);
}

#[test]
fn a_damaged_copy_of_the_data_is_noticed_and_repaired() {
    let sandbox = sandbox(TABLE, "kind = 'thompson'");
    sandbox.ok("run work/own.toml");
    let copy = fs::read_dir(sandbox.path("results/own/inputs")).unwrap().next().unwrap().unwrap().path();
    fs::copy(sandbox.path("results/own/trials.parquet"), copy).unwrap();
    sandbox.fails("verify results/own", 1, "missing or has changed");
    sandbox.ok("run work/own.toml");
    sandbox.ok("verify results/own");
}

#[test]
fn faults_in_the_data_are_refused_before_the_run() {
    for (environment, words) in [
        (format!("{TABLE}\nhorizon = 5"), "beyond the table's 4 rows"),
        (format!("{TABLE}\ncolumns = ['Nwe']"), "no column is named \"Nwe\""),
        (format!("{TABLE}\ncolumns = []"), "`columns` is empty"),
        (format!("{TABLE}\ndrift = 0.1"), "unknown key `drift` in a table environment"),
        (TABLE.replace("clicks", "visits"), "line 2, column \"variant\": \"B\" is not a number"),
        (TABLE.replace("clicks", "absent"), "relative to the spec"),
        (LOG.to_owned(), "`horizon` is missing"),
        (LOG.replace("count = 'visits'", "horizon = 9"), "gaussian-thompson"),
    ] {
        sandbox(&environment, "kind = 'thompson'").fails("run work/own.toml", 2, words);
    }
}
