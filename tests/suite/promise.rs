//! The promise of reproducibility, for every strategy and environment.

use crate::common::{Sandbox, column};
use itertools::Itertools;
use regret::polars::prelude::DataFrame;
use regret::{InstructionSet, Results, Runner, Spec};

/// The last so many use the horizon.
const WITH_HORIZON: usize = 3;
const STRATEGIES: &[&str] = &[
    "kind = 'thompson'",
    "kind = 'epsilon-greedy'",
    "kind = 'ucb1'",
    "kind = 'ucb-tuned'",
    "kind = 'kl-ucb'",
    "kind = 'bayes-ucb'",
    "kind = 'imed'",
    "kind = 'softmax'",
    "kind = 'gradient'",
    "kind = 'exp3', gamma = 0.2",
    "kind = 'gaussian-thompson'",
    "kind = 'explore-then-commit', explore_rounds = 20",
    "kind = 'uniform'",
    "kind = 'fixed'",
    "kind = 'formula', index = 'beta(0.5 + abs(sum), 1 + n) + normal() * uniform() * exp(-t) - best_mean^2'",
    "kind = 'thompson', prior_alpha = 0.01, prior_beta = 0.5",
    "kind = 'thompson', prior_alpha = 1e7, prior_beta = 1e7",
    "kind = 'thompson', discount = 0.9, min_share = 0.1",
    "kind = 'thompson', stop_at = 0.8, stop_every = 5",
    "kind = 'ucb1', window = 10",
    "kind = 'ucb1', ties = 'first', warm_up = 3",
    "kind = 'epsilon-greedy', step_size = 0.1, initial = 1",
    "kind = 'epsilon-greedy', decay = 2, warm_up = 0",
    "kind = 'top-two', shares = { 0 = 0.2 }, stop_rule = 'chernoff', alpha = 0.9, stop_by = 40, wait = 5",
    "kind = 'track-and-stop', alpha = 0.9, stop_by = 40, wait = 5",
    "kind = 'lucb', drop_below = 0.1, stop_every = 15, stop_by = 40, wait = 5",
    "kind = 'softmax', min_share = 0.02, min_share_by = 'clipping'",
    "kind = 'phe'",
    "kind = 'npts'",
    "kind = 'rb-sda'",
    "kind = 'tsallis-inf'",
    "kind = 'exp3', gamma = 0.2, mix = 0.01",
    "kind = 'gittins', gamma = 0.7",
    "kind = 'ids', stop_at = 0.6, stop_every = 6",
    "kind = 'formula', let.x = 'gamma(n) * exponential()', weight = 'x / total(x) + binomial(ceil(n), 0.5) + binomial(3, 0.2)'",
    "kind = 'thompson', restart = 'cusum', restart_samples = 3, restart_threshold = 1, restart_explore = 0.1",
    "kind = 'epsilon-greedy', restart = 'window', restart_samples = 4, restart_threshold = 1, restart_explore = 0.2",
    "kind = 'kl-ucb', restart = 'glr', restart_delta = 1, restart_explore = 0",
    "kind = 'lin-thompson'",
    "kind = 'lin-ucb', prior_sd = 1e4",
    "kind = 'lin-greedy'",
    "kind = 'thompson', per_segment = true",
    "kind = 'ucb1', per_segment = true",
    "kind = 'exp3', gamma = 0.2, per_segment = true",
    "kind = 'successive-rejects'",
    "kind = 'sequential-halving'",
    "kind = 'moss'",
];

const ENVIRONMENTS: [&str; 27] = [
    "segments = [{ share = 0.7, arms = [0.2, 0.7, 0.4] }, { share = 0.3, arms = [0.9, { uniform = [0, 1] }, 0.4] }]",
    "segments = [{ share = 0.7, arms = [0.2, 0.7, 0.4] }, { share = 0.3, arms = [0.9, 0.1, 0.4] }], batch = 16, delay = 5",
    "segments = [{ share = 0.5, arms = [0.2, 0.7] }, { share = 0.5, arms = [0.9, 0.1] }], batch = 8, delay = { mean = 9 }",
    "features = { count = 5, dimension = 3, uniform = [-1, 1] }, link = 'logistic', delay = 2",
    "features = { count = 3, dimension = 2, normal = [0, 1], fresh = true }, link = 'logistic'",
    "kind = 'classes', path = 'table.csv', label = 'a'",
    "arms = [0.2, 0.7, 0.4]",
    "arms = [{ uniform = [0, 1], count = 2 }, { beta = [2, 3], count = 33 }]",
    "kind = 'gaussian', arms = [0, { normal = [0, 1], count = 2 }]",
    "arms = [0.2, 0.7, 0.4], changes = [{ after = 30, arms = [0.9, 0.1, 0.1] }]",
    "arms = [0.2, 0.7, 0.4], drift = 0.05",
    "arms = [0.2, 0.7, 0.4], batch = 16, delay = 21",
    "arms = [0.2, 0.7, 0.4], delay = 2",
    "arms = [0.2, 0.7, 0.4], delay = { mean = 6 }",
    "arms = [0.2, 0.7, 0.4], batch = 8, delay = { mean = 9, max = 20 }, better = 'lower'",
    "arms = [0.2, 0.7, 0.4], batch = 5, delay = { mean = 9 }, pending = 'zero'",
    "arms = [0.2, { mean = 0.7, leaves = 45 }, { mean = 0.4, joins = 12 }], batch = 5, delay = 3",
    "arms = [0.2, { uniform = [0, 1] }], mean_at = 'mean * (0.6 + 0.4 * sin(round / 9 + arm))'",
    "arms = [0.2, 0.7], batch = 16, rounds_per_day = 11, mean_at = 'mean * pick(mod(day, 2), 1, 0.5)'",
    "kind = 'poisson', arms = [0.5, 40, 41]",
    "kind = 'poisson', arms = [0.5, 1], batch = 16, better = 'lower'",
    "kind = 'exponential', arms = [1, { uniform = [0.5, 2] }], batch = 16",
    "kind = 'revenue', arms = [{ rate = 0.5, value = 10 }, { rate = 0.2, value = 30, value_sd = 20 }], batch = 45",
    "kind = 'log', path = 'log.csv', arm = 'arm', reward = 'score'",
    "kind = 'table', path = 'table.csv'",
    "kind = 'table', path = 'table.csv', shuffle = true",
    "kind = 'log', path = 'log.csv', arm = 'arm', reward = 'reward'",
];

/// A spec of every pair that can be played, less the first `skipped` strategies.
fn catalogue(keys: &str, skipped: usize) -> Sandbox {
    let sandbox = Sandbox::new();
    let rows = (0..100).map(|row| format!("{},{},{}\n", row % 3 / 2, row % 5 / 2 % 2, row % 7 / 6));
    sandbox.write("table.csv", format!("a,b,c\n{}", String::from_iter(rows)));
    sandbox.write("log.csv", "arm,reward,score\na,0.2,-3\na,1,8\nb,0.5,4\nb,0.4,5\nc,0,2\nc,0.9,9\n");
    let environment = |(place, keys)| format!("{{ name = 'e{place}', {keys} }}");
    let environments = ENVIRONMENTS.iter().enumerate().map(environment).join(",\n");
    let fits = |strategy: &str, place: usize| {
        let spec = format!(
            "trials = 1\nhorizon = 50\nenvironment = {{ {} }}\nstrategy = [{{ {strategy} }}]",
            ENVIRONMENTS[place]
        );
        sandbox.write("pair.toml", spec);
        Spec::read(sandbox.path("pair.toml")).and_then(|spec| spec.resolve()).is_ok()
    };
    let strategy = |(place, keys): (usize, &&str)| {
        let names = (0..ENVIRONMENTS.len())
            .filter(|&place| fits(keys, place))
            .map(|place| format!("e{place}"))
            .collect_vec();
        assert!(names.len() >= ENVIRONMENTS.len() / 2, "{keys} fits only {names:?}");
        format!("{{ name = 's{place}', environments = {names:?}, {keys} }}")
    };
    let strategies = STRATEGIES.iter().enumerate().skip(skipped).map(strategy).join(",\n");
    sandbox.write("study.toml", format!("{keys}\nenvironment = [{environments}]\nstrategy = [{strategies}]"));
    sandbox
}

fn play(runner: Runner, keys: &str, skipped: usize) -> Results {
    runner.run(&Spec::read(catalogue(keys, skipped).path("study.toml")).unwrap()).unwrap()
}

fn tables(results: Results) -> [DataFrame; 5] {
    [results.curves, results.pulls, results.trials, results.arms, results.summary]
}

/// The rows for which `keep` holds of the strategy's place and the value in a column.
fn rows(table: &DataFrame, name: &str, keep: impl Fn(usize, f64) -> bool) -> DataFrame {
    let strategies = table.column("strategy").unwrap().str().unwrap().iter();
    let places = strategies.map(|name| name.unwrap()[1..].parse().unwrap());
    table.filter(&places.zip(column(table, name)).map(|(place, value)| keep(place, value)).collect()).unwrap()
}

const PACES: [&str; 2] = ["leap = true", "leap = 'always'"];

#[test]
fn the_list_has_every_kind() {
    let page = include_str!("../../docs/strategies.md");
    let kinds = page.lines().filter_map(|line| line.strip_prefix("## `")?.strip_suffix('`')).collect_vec();
    assert!(
        kinds.len() >= 16 && kinds.iter().all(|kind| STRATEGIES.concat().contains(&format!("'{kind}'"))),
        "{kinds:?}"
    );
}

#[test]
fn threads_and_instruction_sets_change_no_bit() {
    for pace in PACES {
        let keys = format!("trials = 70\nhorizon = 90\n{pace}");
        let first = tables(play(Runner::new().threads(1), &keys, 0));
        for set in InstructionSet::available() {
            assert!(
                tables(play(Runner::new().threads(3).instruction_set(set), &keys, 0)) == first,
                "{set:?}, {pace}"
            );
        }
    }
}

#[test]
fn other_trials_cells_and_recorded_rounds_change_no_trial() {
    for pace in PACES {
        let whole = play(Runner::new(), &format!("trials = 70\nhorizon = 90\nrecord = 'all'\n{pace}"), 0);
        let part = play(Runner::new(), &format!("trials = 3\nhorizon = 90\nrecord = [7]\n{pace}"), 1);
        assert!(
            rows(&whole.trials, "trial", |place, trial| place > 0 && trial < 3.0) == part.trials,
            "{pace}"
        );
    }
}

#[test]
fn a_longer_horizon_begins_with_the_shorter() {
    for pace in PACES {
        let pulls = |horizon| {
            let results =
                play(Runner::new(), &format!("trials = 20\nhorizon = {horizon}\nrecord = 'all'\n{pace}"), 0);
            rows(&results.pulls, "round", |place, round| {
                place < STRATEGIES.len() - WITH_HORIZON && round <= 53.0
            })
        };
        assert!(pulls(53) == pulls(100), "{pace}");
    }
}

/// Replays a trial, and checks it against the stored row.
fn check_replay(sandbox: &Sandbox, trials: &DataFrame, row: usize) {
    let text = |name| trials.column(name).unwrap().str().unwrap().get(row).unwrap();
    let (cell, trial) = (
        format!("--environment {} --strategy {}", text("environment"), text("strategy")),
        column(trials, "trial")[row],
    );
    let replay = sandbox.ok(&format!("replay out --trial {trial} {cell}")).stdout;
    let field = |line: &str, place| line.split(',').nth(place).unwrap().parse::<f64>().unwrap();
    let reward: f64 = replay.lines().skip(1).map(|line| field(line, 2)).sum();
    assert_eq!(field(replay.lines().last().unwrap(), 3), column(trials, "regret")[row], "{cell}");
    assert!((reward - column(trials, "reward")[row]).abs() < 1e-9, "{cell}");
}

#[test]
fn replay_gives_the_stored_trial() {
    let sandbox = catalogue("trials = 19\nhorizon = 90\nleap = 'always'", 0);
    sandbox.ok("run study.toml --out out");
    let trials = regret::Folder::open(sandbox.path("out")).unwrap().read(regret::Table::Trials).unwrap();
    let (folder, [regrets, rewards]) = (
        regret::Folder::open(sandbox.path("out")).unwrap(),
        ["regret", "reward"].map(|name| column(&trials, name)),
    );
    for (cell, row) in (17..trials.height()).step_by(19).enumerate() {
        let steps = folder.replay(cell, 17).unwrap().steps(..).unwrap();
        assert_eq!(steps[89].regret, regrets[row], "cell {cell}");
        assert!(
            (steps.iter().map(|step| step.reward).sum::<f64>() - rewards[row]).abs() < 1e-9,
            "cell {cell}"
        );
    }
}

#[test]
fn it_all_holds_where_trials_leave_their_groups_to_leap() {
    let spec = "environment = [{ name = 'plain', arms = [0.2, 0.5, 0.4] }, { name = 'daily', arms = [0.2, 0.21], batch = 9000, delay = 100 }]
        strategy = [{ kind = 'thompson' }, { kind = 'ucb1', name = 'ucb', c = 0.2 }, { kind = 'epsilon-greedy' }]";
    let sandbox =
        Sandbox::with_spec(&format!("trials = 40\nhorizon = 150_001\nrecord = [77777, 150001]\n{spec}"));
    sandbox.ok("run study.toml --out out --threads 1");
    let [_, pulls, trials, ..] = &sandbox.tables("out")[..] else { panic!("five tables") };
    (33..trials.height()).step_by(40).for_each(|row| check_replay(&sandbox, trials, row));
    let only = |table: &DataFrame, name, keep: fn(f64) -> bool| {
        table.filter(&column(table, name).into_iter().map(keep).collect()).unwrap()
    };
    for set in InstructionSet::available() {
        let play = |keys| {
            Runner::new().instruction_set(set).run(&Spec::parse(&format!("{keys}\n{spec}")).unwrap()).unwrap()
        };
        assert!(play("trials = 5\nhorizon = 150_001").trials == only(trials, "trial", |trial| trial < 5.0));
    }
    let longer = crate::common::run(&format!("trials = 40\nhorizon = 1e6\nrecord = [77777, 150001]\n{spec}"));
    assert!(only(&longer.pulls, "round", |round| round < 1e6) == *pulls);
}

#[test]
fn neutral_keys_change_no_bit() {
    for kind in ["thompson", "ucb1", "softmax"] {
        let trials = |environment, strategy| {
            let spec = format!(
                "trials = 50\nhorizon = 2e4\nenvironment = {{ name = 'e', arms = [0.2, 0.5]{environment} }}
                strategy = [{{ name = 's', kind = '{kind}'{strategy} }}]"
            );
            crate::common::run(&spec).trials
        };
        assert!(trials("", "") == trials(", batch = 1, delay = 0", ", discount = 1, min_share = 0"));
    }
}
