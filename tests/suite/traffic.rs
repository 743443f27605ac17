//! Reward families, costs, moving means, and arms that come and go. `textbook` checks their distributions.

use crate::common::{Sandbox, column, run};
use crate::statistics::{ALLOWED, assert_same_distribution};
use itertools::{Itertools, iproduct};
use rand::seq::IndexedRandom;
use regret::{FastPath, Policy, Results, Spec, Stream, Usage};

const PACES: [&str; 2] = ["leap = false", "leap = 'always'"];

fn spec(study: &str, environment: &str, strategy: &str) -> String {
    format!("{study}\nenvironment = {{ name = 'e', {environment} }}\nstrategy = {{ name = 's', {strategy} }}")
}

fn play(study: &str, environment: &str, strategy: &str) -> Results {
    run(&spec(study, environment, strategy))
}

#[track_caller]
fn assert_same_regret(these: &Results, those: &Results, what: &str) {
    for name in ["regret", "optimal_pulls", "pick"] {
        assert_same_distribution(&column(&these.trials, name), &column(&those.trials, name), what);
    }
}

#[test]
fn keys_that_say_nothing_change_no_distribution() {
    let study = "trials = 4000\nhorizon = 120";
    for kind in ["kind = 'thompson'", "kind = 'ucb1'", "kind = 'exp3'", "kind = 'imed'"] {
        let plain = play(study, "arms = [0.3, 0.5]", kind);
        for same in [
            "arms = [0.3, 0.5], mean_at = 'mean'",
            "arms = [0.3, 0.5], mean_at = 'mean + 0 * round'",
            "arms = [{ mean = 0.3, joins = 0 }, { mean = 0.5, leaves = 120 }]",
            "arms = [0.3, 0.5], rounds_per_day = 7, delay = { mean = 0 }, pending = 'zero'",
            "arms = [0.3, 0.5], delay = { mean = 1e-9 }",
        ] {
            assert_same_regret(&play(&format!("seed = 1\n{study}"), same, kind), &plain, same);
        }
    }
}

#[test]
fn costs_mirror_rewards() {
    let pairs = [
        ("arms = [0.25, 0.5, 0.625]", "arms = [0.75, 0.5, 0.375]", 1.0),
        ("kind = 'gaussian', arms = [-1, 2, 2.5]", "kind = 'gaussian', arms = [1, -2, -2.5]", 0.0),
    ];
    for ((rewards, costs, ends), pace) in iproduct!(pairs, PACES) {
        for kind in ["thompson", "kl-ucb", "bayes-ucb", "imed", "ucb1", "epsilon-greedy", "softmax"] {
            let (study, kind) = (format!("trials = 2000\nhorizon = 80\n{pace}"), format!("kind = '{kind}'"));
            let higher = play(&study, &format!("{rewards}, batch = 4"), &kind);
            let lower = play(&study, &format!("{costs}, batch = 4, better = 'lower'"), &kind);
            assert_same_regret(&higher, &lower, &format!("{kind} on {costs}"));
            let turned = column(&lower.trials, "reward").iter().map(|cost| 80.0 * ends - cost).collect_vec();
            assert_same_distribution(&column(&higher.trials, "reward"), &turned, &kind);
            let means = column(&higher.arms, "mean").iter().map(|mean| ends - mean).collect_vec();
            assert_eq!(column(&lower.arms, "mean"), means);
        }
    }
}

/// The best arm leaves, and then a worse one than any joins.
const COME_AND_GO: &str =
    "arms = [{ mean = 0.9, leaves = 40 }, 0.5, { mean = 0.25, joins = 60 }, { mean = 1, joins = 100 }]";

#[track_caller]
fn assert_absent_arms_are_ignored(spec: &Spec) {
    let results = spec.run().unwrap();
    assert!(column(&results.trials, "pick").iter().all(|pick| [1.0, 2.0].contains(pick)));
    for trial in 0..3 {
        let mut regret = 0.0;
        for step in spec.replay(0, trial).unwrap().steps(..).unwrap() {
            let (present, best) = match step.round {
                ..=40 => ([0, 1], 0.9),
                41..=60 => ([1, 1], 0.5),
                _ => ([1, 2], 0.5),
            };
            assert!(present.contains(&step.arm), "{step:?}");
            regret += best - [0.9, 0.5, 0.25][step.arm as usize];
            assert!((step.regret - regret).abs() < 1e-9, "{step:?}");
        }
    }
}

#[test]
fn an_absent_arm_is_never_pulled_picked_or_best() {
    let strategies = [
        "kind = 'thompson'",
        "kind = 'thompson', min_share = 0.2, discount = 0.9",
        "kind = 'ucb1', warm_up = 30",
        "kind = 'epsilon-greedy', epsilon = 1",
        "kind = 'uniform', stop_at = 0.6, stop_every = 5",
        "kind = 'explore-then-commit', explore_rounds = 20",
        "kind = 'exp3'",
        "kind = 'gradient'",
        "kind = 'formula', index = 'uniform()'",
    ];
    let feedback = ["batch = 1", "batch = 25, delay = 9", "batch = 7, delay = { mean = 20 }"];
    for (strategy, feedback, pace) in iproduct!(strategies, feedback, PACES) {
        let text = spec(
            &format!("trials = 50\nhorizon = 100\n{pace}"),
            &format!("{COME_AND_GO}, {feedback}"),
            strategy,
        );
        println!("{text}");
        assert_absent_arms_are_ignored(&Spec::parse(&text).unwrap());
    }
}

/// Pulls any arm that it takes to be present.
struct Any {
    arms: Vec<usize>,
    listens: bool,
}

impl Policy for Any {
    fn choose(&mut self, rng: &mut Stream) -> usize {
        *self.arms.choose(rng).unwrap()
    }

    fn learn(&mut self, _: usize, _: f64) {}

    fn set_present(&mut self, arms: &[usize]) {
        if self.listens {
            self.arms = arms.into();
        }
    }
}

#[test]
fn a_policy_is_told_which_arms_are_present_and_must_keep_to_them() {
    let study = |listens| {
        let text = format!("trials = 50\nhorizon = 100\nenvironment = {{ {COME_AND_GO} }}");
        Spec::parse(&text).unwrap().custom("any", move |arms, _| Any { arms: (0..arms).collect(), listens })
    };
    assert_absent_arms_are_ignored(&study(true));
    let refusal = study(false).run().err().unwrap();
    assert!(std::error::Error::source(&refusal).unwrap().to_string().contains("present"), "{refusal:?}");
}

#[test]
fn a_mean_out_of_range_names_its_arm_and_round() {
    for (keys, words) in [
        (
            "arms = [0.1, 0.6], mean_at = 'mean * (1 + day)', rounds_per_day = 30",
            ["arm 1", "round 31", "1.2"],
        ),
        ("kind = 'poisson', arms = [5, 9], mean_at = 'mean - round'", ["arm 0", "round 6", "-1"]),
        ("arms = [0.1, 0.6], mean_at = 'mean * sqrt(1 - round / 8)'", ["arm 0", "round 9", "NaN"]),
    ] {
        for pace in PACES {
            let text = spec(
                &format!("trials = 3\nhorizon = 90\n{pace}"),
                &format!("{keys}, batch = 9"),
                "kind = 'thompson'",
            );
            let sandbox = Sandbox::with_spec(&text);
            let message = sandbox.fails("run study.toml --out out", 2, "mean_at").stderr;
            assert!(words.iter().all(|word| message.contains(word)), "{message}");
            assert!(!sandbox.path("out/summary.parquet").exists());
        }
    }
}

#[test]
fn a_variable_keeps_its_meaning_whatever_it_is_called() {
    for name in ["pi", "day", "age", "arm", "round", "mean", "sin", "mod", "pick", "rounds_per_day", "family"]
    {
        let text = spec("trials = 1\nhorizon = 1", &format!("arms = ['{name} / 2']"), "kind = 'uniform'");
        assert_eq!(column(&run(&format!("{text}\nvariables = {{ {name} = 0.5 }}")).arms, "mean"), [0.25]);
    }
}

#[test]
fn the_lower_bound_uses_the_familys_kl() {
    let ln = f64::ln;
    for (environment, slope) in [
        ("kind = 'poisson', arms = [1, 3]", 2.0 / (3.0 - 1.0 + ln(1.0 / 3.0))),
        ("kind = 'poisson', arms = [1, 3], better = 'lower'", 2.0 / (1.0 - 3.0 + 3.0 * ln(3.0))),
        ("kind = 'exponential', arms = [1, 3]", 2.0 / (1.0 / 3.0 - 1.0 + ln(3.0))),
        ("kind = 'exponential', arms = [1, 3], better = 'lower'", 2.0 / (3.0 - 1.0 - ln(3.0))),
        // The cheaper price would have to convert at 0.6 to earn as much.
        (
            "kind = 'revenue', arms = [{ rate = 0.5, value = 10 }, { rate = 0.2, value = 30 }]",
            1.0 / (0.5 * ln(0.5 / 0.6) + 0.5 * ln(0.5 / 0.4)),
        ),
    ] {
        let found = column(
            &play("trials = 1\nhorizon = 100", environment, "kind = 'uniform'").summary,
            "lower_bound",
        );
        assert!((found[0] / (slope * ln(100.0)) - 1.0).abs() < 1e-12, "{environment}: {found:?}");
    }
    let moving =
        play("trials = 1\nhorizon = 100", "arms = [0.2, { mean = 0.5, joins = 9 }]", "kind = 'uniform'");
    assert!(column(&moving.summary, "lower_bound")[0].is_nan());
}

#[test]
fn plain_thompson_beats_an_even_split_on_a_log_of_spending() {
    let spent = |page: u32, visit: u32| if visit % 100 < 3 + page { 5 + visit * visit % 97 } else { 0 };
    let rows = iproduct!(0..3, 0..20_000).map(|(page, visit)| format!("{page},{}\n", spent(page, visit)));
    let sandbox = Sandbox::with_spec(
        "trials = 200\nhorizon = 20_000\nstrategy = [{ kind = 'thompson' }, { kind = 'uniform' }]
        environment = { kind = 'log', path = 'log.csv', arm = 'page', reward = 'spent' }",
    );
    sandbox.write("log.csv", format!("page,spent\n{}", String::from_iter(rows)));
    let summary = Spec::read(sandbox.path("study.toml")).unwrap().run().unwrap().summary;
    let (regret, error) = (column(&summary, "regret_mean"), column(&summary, "regret_se"));
    assert!(regret[0] + ALLOWED * error[0] < regret[1] / 2.0, "{regret:?}");
}

#[test]
fn a_list_of_words_is_a_sweep() {
    let environment = "kind = 'poisson', arms = [1, 2], delay = 3, pending = ['hidden', 'zero']";
    let summary =
        play("trials = 2\nhorizon = 9", environment, "kind = 'thompson', family = ['poisson', 'student']")
            .summary;
    let words = |name| summary.column(name).unwrap().str().unwrap().iter().flatten().join(" ");
    assert_eq!(words("pending"), "hidden hidden zero zero");
    assert_eq!(words("family"), "poisson student poisson student");
}

#[test]
fn uneven_lanes_change_no_distribution() {
    let kinds = ["thompson", "imed", "epsilon-greedy", "ucb1", "ucb-tuned", "kl-ucb", "softmax"];
    let formula = "'formula', index = 'mean + sqrt(ln(t) / n) + mod(t, 2) / n'".to_owned();
    let kinds = kinds.map(|kind| format!("'{kind}'")).into_iter().chain([formula]);
    // With more than 16 arms, each reward is followed on its own.
    for (kind, others) in iproduct!(kinds, [2, 16]) {
        let arms = format!("arms = [0.7, {{ mean = 0.3, count = {others} }}], delay = {{ mean = 15 }}");
        let text = spec("trials = 2000\nhorizon = 100", &arms, &format!("kind = {kind}"));
        let [together, alone] = [Usage::Always, Usage::Never]
            .map(|usage| Spec::parse(&text).unwrap().fast_path(FastPath::UnevenLanes, usage).run().unwrap());
        assert!(together.fast_paths[0].contains(&FastPath::UnevenLanes), "{kind}");
        assert!(!alone.fast_paths[0].contains(&FastPath::UnevenLanes));
        assert_same_regret(&together, &alone, &kind);
    }
}

/// At the sizes where they are taken by default. `textbook` forces them on small batches.
#[test]
fn whole_batches_are_taken_for_real_traffic_and_change_no_distribution() {
    for environment in [
        "arms = [0.02, 0.024], changes = [{ after = 15_000, arms = [0.024, 0.02] }]",
        "arms = [0.02, 0.024], rounds_per_day = 7_000, mean_at = 'mean * pick(mod(day, 2), 1, 0.5)'",
        "arms = [0.02, 0.024], delay = { mean = 6_000, max = 14_000 }, pending = 'zero'",
        "arms = [0.02, { mean = 0.024, joins = 12_000 }]",
        "kind = 'gaussian', arms = [0, 0.03]",
        "kind = 'poisson', arms = [2, 2.04]",
        "kind = 'exponential', arms = [2, 2.06], better = 'lower'",
        "kind = 'revenue', value = 40, value_sd = 60, arms = [0.02, 0.026]",
    ] {
        let [whole, stepped] = ["leap = true", "leap = false"].map(|pace| {
            let study = format!("trials = 600\nhorizon = 35_000\nrecord = 2\n{pace}");
            play(&study, &format!("{environment}, batch = 10_000"), "kind = 'thompson'")
        });
        assert!(whole.fast_paths[0].contains(&FastPath::WholeBatches), "{environment}");
        assert_same_regret(&whole, &stepped, environment);
        assert_same_distribution(
            &column(&whole.trials, "reward"),
            &column(&stepped.trials, "reward"),
            environment,
        );
    }
}
