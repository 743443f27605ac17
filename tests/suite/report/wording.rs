//! Studies on which a careless summary or report would lead its reader to a false conclusion.

use super::Reported;
use crate::common::Sandbox;
use regret::Folder;
use serde_json::Value;
use std::fs;

const NOISY_LOG: &str = "arm,pulls,paid\nA,5000,148\nB,5000,134\nC,5000,152\nD,5000,160\n";

fn log_study(log: &str, keys: &str) -> Reported {
    let spec = format!(
        r#"trials = 50
        horizon = 60_000
        environment = {{ kind = "log", path = "data.csv", arm = "arm", reward = "paid", count = "pulls", batch = 20_000 {keys} }}
        strategy = [{{ kind = "thompson" }}, {{ kind = "thompson", stop_at = 0.9 }}, {{ kind = "uniform" }}]"#
    );
    Reported::with_data(&spec, log)
}

/// Strategies that each pull one arm, for 100 rounds. `more` adds keys to the environment.
fn fixed(arms: &str, more: &str, pulled: &[usize]) -> Reported {
    let strategies = pulled
        .iter()
        .zip('a'..)
        .map(|(arm, name)| format!("{{ name = '{name}', kind = 'fixed', arm = {arm} }},"));
    Reported::new(&format!(
        "trials = 20\nhorizon = 100\nenvironment = {{ arms = {arms} {more} }}\nstrategy = [{}]",
        String::from_iter(strategies)
    ))
}

#[test]
fn the_answer_names_the_winner_and_its_lead() {
    let report = fixed("[0.25, 0.5, 0.75]", "", &[0, 1]);
    report.both_say(
        "b had the least regret, 25 ± 0. Its lead over a is 25 ± 0 (50% less regret): beyond noise.",
    );
    assert_eq!(report.cell("b", "95% interval"), "25 to 25");
    assert_eq!([report.cell("a", "rank"), report.cell("a", "mean regret")], ["2", "50"]);
}

#[test]
fn every_tied_leader_is_named_and_rounding_parts_none() {
    fixed("[0.5, 0.25]", "", &[0, 0, 1, 0]).both_say("a, b and d tied for the least regret, 0 ± 0.");
    // As floats, 0.5 - 0.2 is not 0.4 - 0.1.
    let report = fixed("[0.5, 0.2]", ", changes = [{ after = 50, arms = [0.1, 0.4] }]", &[0, 1]);
    report.both_say("tied for the least regret");
    assert_eq!([report.cell("a", "rank"), report.cell("b", "rank")], ["1", "1"]);
    assert_eq!(report.column("verdict"), ["-", "unclear"]);
}

#[test]
fn one_trial_proves_nothing() {
    let report = Reported::new(
        "trials = 1\nhorizon = 100\nenvironment.arms = [0.25, 0.75]\nstrategy = [{ kind = 'fixed', arm = [0, 1] }]",
    );
    report.both_say("Its lead over fixed(arm=0) is 50: too few trials to tell.");
    assert_eq!(report.cell("fixed(arm=1)", "picks best"), "100% (21 to 100)");
    report.neither_says(&["beyond noise", "95th percentile"]);
}

#[test]
fn calling_one_of_two_equal_arms_is_a_false_positive() {
    let report = Reported::new(
        r#"trials = 2000
        horizon = 600_000
        environment = { arms = [0.03, 0.03, 0.02], batch = 20_000 }
        strategy = [{ name = "even", kind = "uniform", stop_at = 0.95 }]"#,
    );
    let rate = report.cell("even", "false positives");
    assert!(rate.starts_with("46.") && rate == report.cell("even", "decides"), "{rate}");
    report.both_say(&rate);
    report.neither_says(&["wrongly"]);
    assert_eq!(report.cell("even", "time to decide"), "over 30 batches");
    report.says(
        "even looks every 20,000 rounds, and calls a winner once one arm is at least 95% likely to be best.",
    );
}

#[test]
fn few_decisions_give_no_time_to_decide() {
    let report = Reported::new(
        r#"trials = 100
        horizon = 3000
        environment.arms = [0.5, 0.45, 0.43, 0.4]
        strategy = [{ kind = "thompson", stop_at = 0.99, stop_every = 20 }]"#,
    );
    assert!(report.stored("stop_rate")[0] > 0.0);
    report.both_say("over 3,000 rounds");
}

#[test]
fn a_small_bias_keeps_its_digits_and_has_a_margin() {
    let report = Reported::new(
        r#"trials = 500
        horizon = 72_000
        environment = { arms = [{ beta = [8, 792], count = 5 }], batch = 9000 }
        strategy = [{ name = "split", kind = "explore-then-commit", explore_rounds = 36000 }]"#,
    );
    // Student's t at 97.5%, with 499 degrees of freedom.
    let (bias, margin) = (100.0 * report.stored("pick_bias")[0], 196.473 * report.stored("pick_bias_se")[0]);
    assert!(bias > margin && margin > 0.01);
    report.both_say(&format!("+{bias:.3} ± {margin:.3} pp"));
}

#[test]
fn a_table_in_order_can_have_negative_regret() {
    let report = Reported::with_data(
        r#"trials = 100
        environment = { kind = "table", path = "data.csv" }
        strategy = [{ kind = "fixed" }, { name = "forgets", kind = "thompson", window = [50, 100] }]"#,
        &format!("a,b\n{}{}", "1,0\n".repeat(600), "0,1\n".repeat(400)),
    );
    report.both_say("forgets(window=50) had the least regret, -37");
    report.both_say("so it is negative where changing arms earned more");
    report.both_say("picks top column");
    report.neither_says(&["less regret", "optimal at end", "picks best", "log-log"]);
    for figure in ["regret", "regret-log", "spread", "quantiles-2-forgets-window-50"] {
        assert!(
            report.sandbox.read(&format!("out/figures/1-data-{figure}.svg")).contains(">-300<"),
            "{figure}"
        );
    }
    assert!(report.sandbox.read("out/figures/sweep-1-window-1-regret.svg").contains(">-300<"));
}

#[test]
fn a_log_that_cannot_tell_its_arms_apart_gives_no_verdict() {
    // The first log's means shrink to one value, and the second's stay apart.
    for (log, p) in [(NOISY_LOG, "0.48"), ("arm,pulls,paid\nA,5000,130\nB,5000,160\n", "0.074")] {
        let (report, warning) = (log_study(log, ""), format!("The log cannot tell its arms apart (p = {p} "));
        let compare = |format| report.sandbox.ok(&format!("compare out --format {format}")).stdout;
        for text in [&report.summary, &compare("table")] {
            assert!(text.lines().nth(1).unwrap().trim_start().starts_with(&warning), "{text}");
        }
        assert!(report.page.split_once("<br>").unwrap().1.starts_with(&warning));
        assert!(compare("markdown").contains(&warning) && compare("latex").contains(&warning));
        report.neither_says(&["beyond noise", "ships best", "means are equal", "Stopping:", "rank"]);
        assert!(report.column("false positives").is_empty());
        let records: Vec<Value> = serde_json::from_str(&compare("json")).unwrap();
        assert!(
            records[1..].iter().all(|row| row["verdict"] == "unclear" && row["difference_low"].is_null())
        );
        assert!(records.iter().all(|row| row["rank"].is_null()));
        assert_eq!(compare("csv").matches(",unclear,0.").count(), 2);
    }
}

#[test]
fn a_log_shows_its_observed_and_shrunk_means_and_what_intervals_cover() {
    let shrunk = log_study(NOISY_LOG, "");
    assert_eq!([shrunk.cell("D", "observed mean"), shrunk.cell("D", "shrunk mean")], ["0.0320", "0.0297"]);
    let observed = log_study(NOISY_LOG, ", means = 'observed'");
    observed.both_say("a chance difference between arms counts as real");
    observed.neither_says(&["shrunk mean"]);
    let clear = log_study("arm,pulls,paid\nA,5000,100\nB,5000,200\n", "");
    clear.both_say("ships best");
    for report in [shrunk, observed, clear] {
        report.both_say("Intervals cover the simulation's noise given this file");
    }
}

#[test]
fn defaults_that_follow_the_rewards_are_printed() {
    Reported::new(
        r#"trials = 2
        horizon = 10
        environment = { kind = "gaussian", arms = [65, 108], sd = 1500 }
        strategy = [{ kind = "gaussian-thompson" }, { kind = "gaussian-thompson", sd = 1 }]"#,
    )
    .both_say("Defaults follow the rewards' sd of 1,500: sd = 1,500 for gaussian-thompson.");
}

#[test]
fn wins_are_counted_for_one_setting_among_the_environments_that_count() {
    // Arm 1 is best where its mean is 0.6 or more, and arm 0 where it is 0.4 or less.
    let report = Reported::new(
        r#"trials = 20
        horizon = 10
        environment.arms = [0.5, { mean = [0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9] }]
        strategy = [{ kind = "fixed", arm = [0, 1] }, { kind = "uniform" }]"#,
    );
    report.says(
        "fixed(arm=1) had the least regret in 4 of 7 environments, beyond noise in 4. fixed(arm=0) had the least \
         regret in 3 of 7 environments, beyond noise in 3. Not counted: 1 environment with no worse arm.",
    );
    let hindsight = "fixed(arm=1) is the best of 2 settings, chosen in hindsight, while uniform had only 1.";
    report.both_say(hindsight);
    assert!(report.sandbox.ok("compare out").stdout.contains(hindsight));
}

#[test]
fn a_delay_alone_makes_no_experiment() {
    fixed("[0.5]", ", delay = 10", &[0]).neither_says(&["conversions", "1 arms"]);
    fixed("[0.25, 0.5]", ", delay = 10", &[0]).neither_says(&["conversions", "ships"]);
    fixed("[0.25, 0.5]", ", batch = 10", &[0]).both_say("a lost 25 ± 0 conversions.");
}

#[test]
fn each_panel_of_a_sweep_names_its_own_loss() {
    let report = Reported::new(
        r#"trials = 5
        horizon = 20
        environment = [{ name = "coins", arms = [0.3, 0.6], batch = 5 }, { name = "money", kind = "gaussian", arms = [3, 6] }]
        strategy = [{ kind = "epsilon-greedy", epsilon = [0.1, 0.2] }]"#,
    );
    report.says("Conversions lost against epsilon coins");
    report.says("Reward lost against epsilon money");
}

#[test]
fn an_experiment_is_answered_in_the_engineers_words() {
    let report = Reported::new(
        r#"trials = 100
        horizon = 2000
        environment = { name = "shop", arms = [0.2, { mean = [0.2, 0.3] }], batch = 100 }
        strategy = [{ name = "on", kind = "uniform" }, { name = "stops", kind = "uniform", stop_at = 0.95 }]"#,
    );
    let (equal, _) = report.summary.split_once("shop(arm1_mean=0.3)").unwrap();
    assert!(equal.contains("false positives") && !equal.contains("ships best"), "{equal}");
    for words in ["conversions lost", "ships best", "winner's bias", "more conversions than on: beyond noise"]
    {
        report.both_say(words);
    }
    report.says("traffic split");
    report.neither_says(&["Lai-Robbins"]);
    assert!(report.summary.lines().all(|line| line.chars().count() <= 110), "{}", report.summary);
}

#[test]
fn the_lai_robbins_line_is_explained_and_takes_no_room() {
    // The regret reaches 13, and the line passes it on its way to 17.
    let report = fixed("[0.5, 0.63]", "", &[0]);
    report.says("The Lai-Robbins asymptote is not a strategy.");
    let figure = report.sandbox.read("out/figures/1-regret-log.svg");
    assert!(figure.contains("Lai-Robbins") && figure.contains(">15<") && !figure.contains(">20<"));
    fixed("[0.5, 0.51]", "", &[0]).neither_says(&["Lai-Robbins"]);
}

/// In `format-1`, 4 and 37 of 41 trials stopped. Its medians of 80 and 100 rounds are among those alone.
#[test]
fn a_folder_of_format_1_shows_no_value_under_a_new_meaning() {
    let sandbox = Sandbox::new();
    for file in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/suite/report/format-1")).unwrap() {
        let file = file.unwrap();
        sandbox.write(&format!("out/{}", file.file_name().display()), fs::read(file.path()).unwrap());
    }
    sandbox.ok("report out");
    sandbox.ok("compare out");
    let summary = regret::report::summary(&Folder::open(sandbox.path("out")).unwrap()).unwrap();
    let report = Reported { page: sandbox.read("out/report.html"), summary, sandbox };
    assert_eq!(report.column("time to decide"), ["over 300 rounds", "110 rounds"]);
    assert_eq!(report.column("false positives"), ["10% (4 to 23)", "0% (0 to 8.6)"]);
    assert!(report.column("winner's bias").is_empty());
    report.both_say("the winner's bias is left out");
}

#[test]
fn with_days_time_is_in_days_and_a_cycle_is_not_called_bias() {
    let reported = Reported::new(
        "trials = 50\nhorizon = 14_000\nstrategy = { name = 'test', kind = 'uniform', stop_at = 0.99, stop_after = 3_000 }
        [environment]\narms = [0.1, 0.5]\nrounds_per_day = 1_000\nbatch = 1_000\ndelay = { mean = 500 }
        mean_at = 'mean * pick(mod(day, 7), 1, 1, 1, 1, 1, 0.5, 0.5)'",
    );
    reported.both_say("14 days of 1,000 visitors, learning every day, rewards 0.5 days late on average");
    reported.says("looks every day, first after 3 days");
    assert_eq!(reported.cell("test", "time to decide"), "3 days");
    reported.neither_says(&["winner's bias"]);
    assert!(reported.figures("svg").iter().any(|svg| String::from_utf8_lossy(svg).contains(">Days<")));
}

#[test]
fn costs_are_not_called_conversions() {
    let reported = fixed("[0.25, 0.5]", ", better = 'lower', batch = 10", &[0, 1]);
    reported.both_say("lower is better");
    reported.both_say("a had the least extra cost");
    reported.neither_says(&["conversions", "Reward in each round"]);
    assert_eq!(reported.stored("regret_mean"), [0.0, 25.0]);
}

#[test]
fn the_family_chosen_for_a_file_is_named() {
    let spec = "trials = 5\nhorizon = 9\nstrategy.kind = 'thompson'
        environment = { kind = 'log', path = 'data.csv', arm = 'a', reward = 'b' }";
    Reported::with_data(spec, "a,b\nx,0\nx,0\nx,12\ny,0\ny,0\ny,30\n").both_say("modelled by the family");
}
