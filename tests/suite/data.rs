//! Studies on a user's own files.

use crate::common::{Sandbox, column};
use itertools::izip;
use regret::{Results, Spec};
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
        (format!("{TABLE}\nmissing = 'drop'"), "unknown missing `drop`"),
        (format!("{LOG}\nwhere = 'A'"), "`where` must be columns with values"),
        (format!("{LOG}\nwhere = {{ variant = 'C' }}"), "the values there are \"B\", \"A\""),
        (format!("{LOG}\nwhere = {{ variant = [] }}"), "`variant` is empty"),
        (format!("{LOG}\npropensity = true"), "`propensity` must be a column's name, or false"),
        (LOG.replace("arm = 'variant'", "").replace("count = 'visits'", ""), "`arm` is missing"),
        (LOG.to_owned(), "`horizon` is missing"),
    ] {
        sandbox(&environment, "kind = 'thompson'").fails("run work/own.toml", 2, words);
    }
}

/// A folder whose `study.toml` reads this text as a log, with the columns `arm` and `paid`, and these `keys`.
fn log_study(text: &str, top: &str, keys: &str, strategy: &str) -> Sandbox {
    let log = "kind = 'log'\npath = 'log.csv'\narm = 'arm'\nreward = 'paid'";
    let sandbox = Sandbox::with_spec(&format!("{top}\n[environment]\n{log}\n{keys}\n[strategy]\n{strategy}"));
    sandbox.write("log.csv", text);
    sandbox
}

fn results(sandbox: &Sandbox) -> Results {
    Spec::read(sandbox.path("study.toml")).unwrap().run().unwrap()
}

fn log_means(text: &str, keys: &str) -> Vec<f64> {
    column(&results(&log_study(text, "trials = 1\nhorizon = 1", keys, "kind = 'uniform'")).arms, "mean")
}

#[test]
fn filters_of_one_file_are_environments_with_their_own_labels() {
    let log =
        "[[environment]]\nkind = 'log'\npath = 'log.csv'\narm = 'arm'\nreward = 'paid'\nmeans = 'observed'";
    let filters = ["day = 2024-01-02", "mobile = true, size = 0.5", "size = [1, 0.5]"];
    let logs = filters.map(|filter| format!("{log}\nwhere = {{ {filter} }}\n")).concat();
    let sandbox = Sandbox::with_spec(&format!("trials = 1\nhorizon = 1\n{logs}[strategy]\nkind = 'uniform'"));
    let rows = "a,1,2024-01-01,TRUE,0.50\na,2,2024-01-02,TRUE,1.0\na,6,2024-01-02,FALSE,0.50\na,9,,FALSE,2\n";
    sandbox.write("log.csv", format!("arm,paid,day,mobile,size\n{rows}"));
    let arms = results(&sandbox).arms;
    assert_eq!(column(&arms, "mean"), [4.0, 1.0, 3.0]);
    assert_eq!(arms["environment"].str().unwrap().get(2), Some("log(means=observed, size=1|0.5)"));
}

/// Two equal arms. The second got more traffic as the rate rose.
const RAMP: &str = "arm,n,paid,propensity\ncontrol,90000,1800,0.9\nnew,10000,200,0.1\n\
    control,50000,2000,0.5\nnew,50000,2000,0.5\n";

#[test]
fn weights_make_the_arms_of_a_ramp_equal() {
    let weighted = "count = 'n'\npropensity = 'propensity'";
    assert_eq!(log_means(RAMP, &format!("{weighted}\nmeans = 'observed'")), [0.03, 0.03]);
    assert_eq!(log_means(RAMP, weighted), [0.03, 0.03]);
    assert!(log_means(RAMP, "count = 'n'\npropensity = false")[1] > 0.036);
    let silent = log_study(RAMP, "trials = 1\nhorizon = 1", "count = 'n'", "kind = 'uniform'");
    silent.fails("run study.toml", 2, "`propensity = \"propensity\"`");
}

#[test]
fn a_weighted_log_pays_by_its_weights_and_outlives_its_file() {
    let text = "arm,paid,p\na,10,0.25\na,5,1\nb,1,0.5\nb,2,0.1\n";
    let keys = "propensity = 'p'\nmeans = 'observed'";
    let sandbox = log_study(text, "trials = 100\nhorizon = 100", keys, "kind = 'fixed'");
    // The first arm pays 10 with probability 0.8, and else 5: its mean is 9 and its sd 2.
    let paid = mean(&column(&results(&sandbox).trials, "reward")) / 100.0;
    assert!((paid - 9.0).abs() < 4.0 * 2.0 / 100.0, "{paid}");

    sandbox.ok("run study.toml --out out");
    let before = sandbox.ok("replay out --trial 3").stdout;
    fs::remove_file(sandbox.path("log.csv")).unwrap();
    sandbox.ok("verify out");
    assert_eq!(sandbox.ok("replay out --trial 3").stdout, before);
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

/// Each arm's rows, as a reward and a propensity.
const SAMPLE: [&[(f64, f64)]; 3] = [
    &[(1.0, 0.5), (3.0, 0.5), (8.0, 0.25)],
    &[(4.0, 0.1), (6.0, 0.5), (9.0, 0.5), (9.0, 0.2), (12.0, 0.5), (14.0, 0.4)],
    &[(13.0, 0.25), (17.0, 0.5)],
];

fn sample_log() -> String {
    let rows = izip!(["a", "b", "c"], SAMPLE)
        .flat_map(|(arm, rows)| rows.iter().map(move |(reward, p)| format!("{arm},{reward},{p}\n")));
    format!("arm,paid,p\n{}", String::from_iter(rows))
}

/// The mean of `term` of each shrunk arm's reward, as docs/data.md defines it, with a row weighted by `weight`
/// of its propensity.
fn shrunk_means_of(term: impl Fn(f64) -> f64, weight: fn(f64) -> f64) -> [f64; 3] {
    let total = |arm: usize, power| SAMPLE[arm].iter().map(|&(_, p)| weight(p).powi(power)).sum::<f64>();
    let own = |arm: usize, term: &dyn Fn(f64) -> f64| {
        SAMPLE[arm].iter().map(|&(reward, p)| weight(p) * term(reward)).sum::<f64>() / total(arm, 1)
    };
    let sum = |of_arm: &dyn Fn(usize) -> f64| (0..3).map(of_arm).sum::<f64>();
    let (n, y) = (|arm| total(arm, 1).powi(2) / total(arm, 2), |arm| own(arm, &|reward| reward));

    let s2 = sum(&|arm| n(arm) * own(arm, &|reward| (reward - y(arm)).powi(2))) / sum(&|arm| n(arm) - 1.0);
    let w = |arm| n(arm) / s2;
    let fixed_mean = sum(&|arm| w(arm) * y(arm)) / sum(&w);
    let q = sum(&|arm| w(arm) * (y(arm) - fixed_mean).powi(2));
    let tau2 = (q - 2.0) / (sum(&w) - sum(&|arm| w(arm).powi(2)) / sum(&w));
    assert!(tau2 > 0.0);
    let precision = |arm| 1.0 / (tau2 + s2 / n(arm));
    let pool = sum(&|arm| precision(arm) * own(arm, &term)) / sum(&precision);
    [0, 1, 2].map(|arm| tau2 * precision(arm) * own(arm, &term) + (1.0 - tau2 * precision(arm)) * pool)
}

#[test]
fn shrunk_means_are_those_of_the_formula() {
    let equal: fn(f64) -> f64 = |_| 1.0;
    for (keys, weight) in [("", equal), ("propensity = 'p'", f64::recip)] {
        let (found, expected) = (log_means(&sample_log(), keys), shrunk_means_of(|reward| reward, weight));
        assert!(izip!(&found, expected).all(|(a, b)| (a - b).abs() < 1e-9), "{found:?} {expected:?}");
    }
}

#[test]
fn a_shrunk_arm_pays_the_mean_and_variance_of_its_mixture() {
    const TRIALS: usize = 50_000;
    let top = format!("trials = {TRIALS}\nhorizon = 1");
    let trials = results(&log_study(&sample_log(), &top, "", "kind = 'fixed'\narm = [0, 1, 2]")).trials;
    for (arm, rewards) in column(&trials, "reward").chunks(TRIALS).enumerate() {
        let centre = shrunk_means_of(|reward| reward, |_| 1.0)[arm];
        let moment = |power| shrunk_means_of(|reward| (reward - centre).powi(power), |_| 1.0)[arm];
        for power in [1, 2] {
            let found = mean(&Vec::from_iter(rewards.iter().map(|reward| (reward - centre).powi(power))));
            let error = ((moment(2 * power) - moment(power).powi(2)) / TRIALS as f64).sqrt();
            assert!((found - moment(power)).abs() < 4.0 * error, "arm {arm}, moment {power}: {found}");
        }
    }
}

#[test]
fn defaults_follow_the_sd_of_the_shrunk_arms() {
    let sandbox = log_study(&sample_log(), "trials = 1\nhorizon = 5", "", "kind = 'gaussian-thompson'");
    sandbox.ok("run study.toml --out out");
    let manifest: serde_json::Value = serde_json::from_str(&sandbox.read("out/manifest.json")).unwrap();
    let used = manifest["study"]["cells"][0]["scaled_defaults"]["sd"].as_f64().unwrap();
    let (means, squares) = (shrunk_means_of(|x| x, |_| 1.0), shrunk_means_of(|x| x * x, |_| 1.0));
    let largest =
        izip!(means, squares).map(|(mean, square)| (square - mean * mean).sqrt()).fold(0.0, f64::max);
    assert!((used - largest).abs() < 1e-9, "{used} {largest}");
}

#[test]
fn one_lucky_row_does_not_make_the_best_of_thousands_of_arms() {
    // Rates from 1% to 9%, then one of 15%, then a single pull that paid.
    let usual: String = (0..3000).map(|arm| format!("{arm},{},1000\n", 10 + arm % 81)).collect();
    let text = format!("arm,paid,n\n{usual}3000,150,1000\n3001,1,1\n");
    let best = |keys| {
        let means = log_means(&text, keys);
        (0..means.len()).max_by(|&a, &b| means[a].total_cmp(&means[b]))
    };
    assert_eq!(best("count = 'n'"), Some(3000));
    assert_eq!(best("count = 'n'\nmeans = 'observed'"), Some(3001));
}

#[test]
fn arms_that_differ_by_chance_become_one_and_both_means_are_printed() {
    let text = "arm,n,paid\nA,5000,148\nB,5000,134\nC,5000,152\nD,5000,160\n";
    let run = |keys| {
        let sandbox = log_study(text, "trials = 5\nhorizon = 100", keys, "kind = 'uniform'");
        (sandbox.ok("run study.toml").stderr, column(&results(&sandbox).trials, "regret"))
    };
    let observed = "with means A = 0.0296, B = 0.0268, C = 0.0304, D = 0.032";
    let (said, regrets) = run("count = 'n'");
    assert!(
        said.contains(observed) && said.contains("A = 0.0297, B = 0.0297, C = 0.0297, D = 0.0297"),
        "{said}"
    );
    assert_eq!(regrets, [0.0; 5]);
    let (said, regrets) = run("count = 'n'\nmeans = 'observed'");
    assert!(said.contains(observed) && !said.contains("shrunk"), "{said}");
    assert!(regrets.iter().all(|&regret| regret > 0.0));
}

#[test]
fn nothing_shrinks_without_variance_within_arms() {
    assert_eq!(log_means("arm,paid\nA,0.4\nB,0.5\n", ""), [0.4, 0.5]);
    assert_eq!(log_means("arm,paid\nA,0.4\nA,0.4\nB,0.5\nB,0.5\n", ""), [0.4, 0.5]);
    assert_eq!(log_means("arm,paid\nA,0\nA,2e-160\nB,0.5\nB,0.5\n", ""), [1e-160, 0.5]);
}

/// The hash and the rewards are those that release 0.3.0 gave.
#[test]
fn observed_means_keep_their_seeded_values_and_their_hash() {
    let sandbox =
        log_study(&sample_log(), "trials = 4\nhorizon = 20", "means = 'observed'", "kind = 'uniform'");
    assert_eq!(column(&results(&sandbox).trials, "reward"), [187.0, 136.0, 208.0, 155.0]);
    sandbox.ok("run study.toml --out out");
    assert_eq!(
        sandbox.list("out/inputs"),
        ["f04c7c3232e71c5a23467588adf0108dabd69b9058d31998ec4982f8590064e2.parquet"]
    );
}
