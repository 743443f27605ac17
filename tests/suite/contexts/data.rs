//! Labelled data, and logs with segments.

use crate::common::{Sandbox, column};
use crate::statistics::{ALLOWED, Moments};
use itertools::{Itertools, iproduct};
use rand::{RngExt, SeedableRng};
use regret::{Data, Results, Section, Spec, Stream};

const CLASSES: &str = "trials = 20\nhorizon = 60\nstrategy.kind = 'lin-ucb'
    environment = { name = 'e', kind = 'classes', path = 'rows.csv', label = 'kind of' }";
const CLEAN: &str = "size,colour,kind of\n1.5,red,a\n2,blue,b\n0.5,red,c\n4,blue,b\n";

fn with_rows(rows: &str) -> Sandbox {
    let sandbox = Sandbox::with_spec(CLASSES);
    sandbox.write("rows.csv", rows);
    sandbox
}

#[test]
fn labelled_data_as_people_save_it_gives_the_same_results_and_outlives_its_file() {
    let tables = |rows: &str| {
        let sandbox = with_rows(rows);
        sandbox.ok("run study.toml --out out");
        std::fs::remove_file(sandbox.path("rows.csv")).unwrap();
        sandbox.ok("verify out");
        assert!(
            sandbox.ok("replay out --trial 1 --to 1").stdout.starts_with("round,arm,reward,regret,row\n")
        );
        sandbox.tables("out")
    };
    for rows in [
        "\u{feff}Size;Colour;Kind_Of\r\n1,5;red;a\r\n\r\n2; blue ;b\r\n0,5;red;c\r\n4;blue;b\r\n",
        "My flowers\n\nsize,colour,kind of\n1.5,red,a\n2,blue,b\n0.5,red,c\n4,blue,b\n",
        ",size,colour,kind of\n0,1.5,red,a\n1,2,blue,b\n2,0.5,red,c\n3,4,blue,b\n",
    ] {
        assert!(tables(rows) == tables(CLEAN), "{rows}");
    }
}

#[test]
fn a_bad_cell_is_named() {
    let many = |column: fn(usize) -> String| format!("x,kind of\n{}", (0..10_001).map(column).join("\n"));
    for (rows, message) in [
        (CLEAN.replace("red,c", "red,"), "line 4, column \"kind of\": the cell names no class"),
        (CLEAN.replace("2,blue", ",blue"), "line 3, column \"size\": the cell is empty"),
        (CLEAN.replace("2,blue", "2,"), "line 3, column \"colour\": the cell names no category"),
        (CLEAN.replace("2,blue", "2o,blue"), "\"2o\" is not a number"),
        (CLEAN.replace("4,blue", "4,Blue"), "could be the category"),
        (CLEAN.replace("2,blue,b", "2,b"), "line 3"),
        (CLEAN.replace("kind of", "kind"), "no column is named \"kind of\""),
        (many(|row| format!("{row},{}", row / 5000)), "counts the rows"),
        (many(|row| format!("1,c{row}")), "limit of 10000 classes"),
        (many(|row| format!("t{row},c")), "limit of 1000 categories"),
    ] {
        with_rows(&rows).fails("check study.toml", 2, message);
    }
}

/// A log with so many rows of each pair, which pays `amount` at these rates.
fn log(rates: &[[f64; 2]], rows: usize, amount: f64, rng: &mut Stream) -> Section {
    let pairs = || iproduct!(0..rates.len(), 0..2, 0..rows);
    let data = Data::new()
        .numbers("segment", pairs().map(|pair| pair.0 as f64))
        .numbers("arm", pairs().map(|pair| pair.1 as f64))
        .numbers(
            "paid",
            pairs().map(|(segment, arm, _)| amount * f64::from(rng.random_bool(rates[segment][arm]))),
        );
    Section::kind("log").data(data).set("arm", "arm").set("reward", "paid").set("segment", "segment")
}

fn always_each_arm(log: Section, trials: u64) -> Results {
    Spec::new()
        .trials(trials)
        .horizon(1000)
        .environment(log)
        .strategy(Section::kind("fixed").set("arm", [0, 1]))
        .run()
        .unwrap()
}

/// The regret of the best single arm is what personalising would gain.
#[test]
fn chance_differences_between_thin_segments_are_shrunk_and_real_ones_kept() {
    let rng = &mut Stream::seed_from_u64(0);
    let mut gain = |rates: &[[f64; 2]], rows, means| {
        let each = |_| {
            let regrets = column(
                &always_each_arm(log(rates, rows, 1.0, rng).set("means", means), 16).summary,
                "regret_mean",
            );
            regrets[0].min(regrets[1])
        };
        (0..20).map(each).sum::<f64>() / 20.0
    };
    let only_levels_differ = Vec::from_iter((1..=12).map(|level| [0.06 * f64::from(level); 2]));
    let (observed, shrunk) =
        (gain(&only_levels_differ, 100, "observed"), gain(&only_levels_differ, 100, "shrunk"));
    assert!(observed > 10.0 && shrunk < observed / 4.0, "{observed} and {shrunk}");
    let real = gain(&[[0.2, 0.4], [0.6, 0.4], [0.3, 0.5], [0.7, 0.5]], 2000, "shrunk");
    assert!((real - 100.0).abs() < 10.0, "{real}");
}

#[test]
fn a_shrunk_log_of_spending_pays_its_means() {
    let results = always_each_arm(
        log(&[[0.1, 0.3], [0.5, 0.2], [0.02, 0.1]], 15, 40.0, &mut Stream::seed_from_u64(1)),
        1000,
    );
    for (rewards, expected) in
        column(&results.trials, "reward").chunks(1000).zip(column(&results.summary, "reward_mean"))
    {
        let paid = Moments::of(rewards);
        assert!((paid.mean - expected).abs() < ALLOWED * paid.mean_se, "{} for {expected}", paid.mean);
    }
}

#[test]
fn a_logs_segments_have_its_shares_and_each_needs_every_arm() {
    let sandbox = Sandbox::with_spec(
        "trials = 200\nhorizon = 1000\nstrategy = { kind = 'fixed', arm = 'old' }
        environment = { kind = 'log', path = 'log.csv', arm = 'page', reward = 'sold', count = 'seen', segment = 'device' }",
    );
    let rows =
        "device,page,seen,sold\nphone,old,300000,30000\ndesk,old,100000,10000\ndesk,new,100000,50000\n";
    sandbox.write("log.csv", rows);
    sandbox.fails("run study.toml", 2, "\"new\" has no pulls in the segment \"phone\"");
    sandbox.write("log.csv", format!("{rows}phone,new,500000,0\n"));
    let words = sandbox.ok("run study.toml --out out").stdout.split_whitespace().join(" ");
    assert!(words.contains("would gain 80") && words.contains("best single arm, "), "{words}");
    sandbox.ok("verify out");
}
