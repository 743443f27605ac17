//! Public data sets, which are not in this repository. `docs/data.md` says where they come from.
//!
//! `REGRET_DATA=FOLDER cargo test --release -- --ignored public_data`

use crate::common::column;
use regret::{Results, Section, Spec};
use std::path::Path;

const ADS: &str = "Ads_CTR_Optimisation.csv";

fn file(kind: &str, name: &str) -> Section {
    let folder = std::env::var("REGRET_DATA").expect("REGRET_DATA names the folder of data");
    Section::kind(kind).set("path", Path::new(&folder).join(name).to_str().unwrap())
}

fn play(environment: Section, strategy: Section) -> Results {
    Spec::new().trials(1).environment(environment).strategy(strategy).run().unwrap()
}

fn log_means(name: &str, arm: &str, reward: &str) -> Vec<f64> {
    let log = file("log", name).set("arm", arm).set("reward", reward).set("horizon", 1);
    let log = log.set("means", "observed");
    column(&play(log, "uniform".into()).arms, "mean")
}

#[test]
#[ignore = "needs REGRET_DATA"]
fn tables_have_their_known_sums() {
    let ads = [1703, 1295, 728, 1196, 2695, 126, 1112, 2091, 952, 489];
    for (name, rows, sums) in [(ADS, 10_000.0, &ads[..]), ("ab_test_avg.csv", 100.0, &[918, 1097])] {
        let results = play(
            file("table", name),
            Section::kind("fixed").set("arm", Vec::from_iter(0..sums.len() as i64)),
        );
        assert_eq!(column(&results.summary, "horizon")[0], rows);
        assert_eq!(column(&results.trials, "reward"), Vec::from_iter(sums.iter().map(|&sum| f64::from(sum))));
    }
}

#[test]
#[ignore = "needs REGRET_DATA"]
fn logs_have_their_known_rates() {
    assert_eq!(log_means("Website_Results.csv", "variant", "converted"), [20.0 / 721.0, 37.0 / 730.0]);
    let items = log_means("obd_random_men.csv", "item_id", "click");
    assert_eq!((items.len(), items.iter().filter(|&&mean| mean == 0.0).count()), (34, 9));
    assert_eq!([items[0], items[30]], [4.0 / 272.0, 4.0 / 279.0]);
}

#[test]
#[ignore = "needs REGRET_DATA"]
fn the_ad_table_gives_the_tutorials_figures() {
    let tutorial = Section::kind("formula").set("index", "mean + sqrt(1.5 * ln(t + 1) / n)");
    for (strategy, reward, pulls) in [
        (tutorial, 2178.0, [705, 387, 186, 345, 6323, 150, 292, 1170, 256, 186]),
        (Section::kind("ucb1").set("c", 1.5), 2211.0, [502, 364, 278, 317, 6434, 147, 326, 1130, 331, 171]),
    ] {
        let results = play(file("table", ADS), strategy.set("ties", "first"));
        assert_eq!(column(&results.trials, "reward"), [reward]);
        assert_eq!(column(&results.arms, "pulls_mean"), pulls.map(f64::from));
    }
}
