//! Segments, linear environments and labelled data.

mod data;
mod textbook;

use crate::common::{Sandbox, column, run};
use crate::statistics::{Moments, assert_same_distribution};
use itertools::Itertools;
use regret::{Context, ContextPolicy, Section, Spec, Stream};
use std::sync::{Arc, Mutex};

const TWO: &str =
    "segments = [{ name = 'a <b>', share = 0.75, arms = [0.5, 0.3] }, { share = 0.25, arms = [0.1, 0.5] }]";

fn regrets(environment: &str, strategy: &str) -> Vec<f64> {
    let spec = format!(
        "trials = 4000\nhorizon = 100\nenvironment = {{ {environment} }}\nstrategy = {{ {strategy} }}"
    );
    column(&run(&spec).trials, "regret")
}

#[test]
fn one_hot_features_give_gaussian_thompson_sampling() {
    let (linear, plain) = ("kind = 'lin-thompson'", "kind = 'gaussian-thompson', warm_up = 0");
    let ours = regrets(
        "features = [[1, 0, 0], [0, 1, 0], [0, 0, 1]], theta = [0.5, -0.2, 1], sd = 2",
        &format!("{linear}, prior_sd = 3"),
    );
    assert_same_distribution(
        &ours,
        &regrets("kind = 'gaussian', arms = [0.5, -0.2, 1], sd = 2", &format!("{plain}, prior_sd = 3")),
        "arms",
    );
    let [ours, copies] = [linear, &format!("{plain}, per_segment = true")]
        .map(|kind| regrets(TWO, &format!("{kind}, prior_sd = 1, sd = 0.4")));
    assert_same_distribution(&ours, &copies, "segments");
}

#[test]
fn one_segment_changes_nothing() {
    for kind in ["kind = 'thompson'", "kind = 'ucb1'", "kind = 'lin-ucb'"] {
        let one = regrets(
            "segments = [{ share = 1, arms = [0.3, 0.5] }], delay = 2",
            &format!("{kind}, per_segment = true"),
        );
        assert_eq!(one, regrets("arms = [0.3, 0.5], delay = 2", kind));
    }
    let alike = "segments = [{ share = 0.5, arms = [0.3, 0.5] }, { share = 0.5, arms = [0.3, 0.5] }, { share = 0, arms = [1, 0] }]";
    assert_same_distribution(
        &regrets(alike, "kind = 'thompson'"),
        &regrets("arms = [0.3, 0.5]", "kind = 'thompson'"),
        "alike",
    );
}

#[test]
fn costs_mirror_rewards() {
    let linear = |theta, better| {
        format!(
            "features = {{ count = 4, dimension = 2, uniform = [0, 1], fresh = true }}, theta = {theta}, better = '{better}'"
        )
    };
    let costs = "segments = [{ share = 0.75, arms = [0.5, 0.7] }, { share = 0.25, arms = [0.9, 0.5] }], better = 'lower'";
    for (rewards, costs, strategy) in [
        (&*linear("[1, -2]", "higher"), &*linear("[-1, 2]", "lower"), "kind = 'lin-ucb'"),
        (TWO, costs, "kind = 'thompson', per_segment = true"),
    ] {
        assert_same_distribution(&regrets(rewards, strategy), &regrets(costs, strategy), strategy);
    }
}

/// A second copy of each arm leaves every highest score in doubt, so that `f32` never settles it.
#[test]
fn screening_in_f32_changes_no_choice() {
    let rows = "[1, 1.000001, 3], [1, 1, 3], [0.3, -2, 1e-3], [5, 0.1, 0], [-1, 1, 2]";
    for kind in ["lin-thompson", "lin-ucb", "lin-greedy"] {
        let strategy = format!(
            "kind = '{kind}', ties = 'first'{}",
            if kind == "lin-greedy" { ", epsilon = 0" } else { "" }
        );
        let of = |rows: &str| regrets(&format!("features = [{rows}], theta.normal = [0, 1]"), &strategy);
        assert_eq!(of(rows), of(&format!("{rows}, {rows}")), "{kind}");
    }
}

/// With so wide a prior, subtracting alone would leave no digit of a variance.
#[test]
fn bounds_on_fixed_features_survive_a_wide_prior() {
    let ours = regrets("features = [[1, 0], [0, 1]], theta = [0, 0.4]", "kind = 'lin-ucb', prior_sd = 1e10");
    assert_same_distribution(
        &ours,
        &regrets("kind = 'gaussian', arms = [0, 0.4]", "kind = 'formula', index = 'mean + 1 / sqrt(n)'"),
        "flat",
    );
}

#[test]
fn copies_keep_their_rewards_over_a_long_trial() {
    let spec = format!(
        "trials = 3\nhorizon = 5000\nenvironment = {{ {TWO} }}\nstrategy = {{ kind = 'ucb1', per_segment = true }}"
    );
    let steps = Spec::parse(&spec).unwrap().replay(0, 2).unwrap().steps(..).unwrap();
    assert_eq!(steps.iter().map(|step| step.reward).sum::<f64>(), column(&run(&spec).trials, "reward")[2]);
    let gaps =
        steps.iter().map(|step| [[0.0, 0.2], [0.4, 0.0]][step.context.unwrap() as usize][step.arm as usize]);
    assert!((gaps.sum::<f64>() - steps[4999].regret).abs() < 1e-9);
}

#[test]
fn the_report_says_what_personalising_gains_and_costs() {
    let sandbox = Sandbox::with_spec(&format!(
        "trials = 500\nhorizon = 1000\nenvironment = {{ {TWO} }}
        strategy = [{{ kind = 'fixed' }}, {{ name = 'each', kind = 'thompson', per_segment = true }}]"
    ));
    let words = sandbox.ok("run study.toml --out out").stdout.split_whitespace().join(" ");
    assert!(words.contains("would gain 100 (25") && words.contains("The cost of learning was"), "{words}");
    let regrets = column(
        &regret::Folder::open(sandbox.path("out")).unwrap().read(regret::Table::Trials).unwrap(),
        "regret",
    );
    let fixed = Moments::of(&regrets[..500]);
    assert!((fixed.mean - 100.0).abs() < 4.5 * fixed.mean_se && !words.contains("picks best"));
    assert!(sandbox.read("out/report.html").contains("a &lt;b&gt;"));
    assert!(
        sandbox
            .ok("replay out --trial 3 --strategy each --to 2")
            .stdout
            .starts_with("round,arm,reward,regret,segment\n")
    );
    sandbox.ok("verify out");
}

/// Pulls the arm with the largest first feature, and notes that of each pull and of each reward.
struct Noting(Arc<Mutex<[Vec<f64>; 2]>>);

impl ContextPolicy for Noting {
    fn choose(&mut self, context: Context, _: &mut Stream) -> usize {
        let arm = usize::from(context.features(1)[0] > context.features(0)[0]);
        self.0.lock().unwrap()[0].push(context.features(arm)[0]);
        arm
    }

    fn learn(&mut self, _: usize, reward: f64, features: &[f64]) {
        assert_eq!(reward, features[0]);
        self.0.lock().unwrap()[1].push(features[0]);
    }
}

#[test]
fn a_policy_is_given_the_context_and_gets_it_back_with_the_reward() {
    for delay in ["0", "4", "{ mean = 3 }"] {
        let keys = format!(
            "features = {{ count = 2, dimension = 2, uniform = [0, 1], fresh = true }}, theta = [1, 0], sd = 0, delay = {delay}"
        );
        let (noted, spec) = (
            Arc::new(Mutex::default()),
            Spec::parse(&format!("trials = 20\nhorizon = 30\nenvironment = {{ {keys} }}")).unwrap(),
        );
        let shared = Arc::clone(&noted);
        let results = spec
            .custom_in_context("mine", Section::new(), move |_, _, _| Noting(shared.clone()))
            .run()
            .unwrap();
        let [chosen, learnt] = &*noted.lock().unwrap();
        assert_eq!(column(&results.summary, "regret_mean"), [0.0]);
        assert!(learnt.len() > 500 && learnt.iter().all(|feature| chosen.contains(feature)));
    }
}

#[test]
fn mistakes_are_named() {
    let segments = |second: &str| {
        format!("segments = [{{ share = 0.5, arms = [{{ name = 'x', mean = 0.1 }}, 0.2] }}, {{ {second} }}]")
    };
    let thompson = "kind = 'thompson'";
    for (environment, strategy, message) in [
        ("features = [[1, 0], [1]]".into(), thompson, "arm 1 has 1 features, and arm 0 has 2"),
        ("features = [1, 0]".into(), thompson, "a list of numbers for each arm"),
        ("features = [[1, 0]], theta = [1]".into(), thompson, "`theta` has 1 entries"),
        ("features = [[1]], link = 'logistic', sd = 2".into(), thompson, "means nothing"),
        (
            "features = { count = 2, dimension = 1e9, normal = [0, 1] }".into(),
            thompson,
            "past the limit of 1000",
        ),
        ("features = { count = 2, dimension = 2 }".into(), thompson, "needs either"),
        ("features = [[1e15]], theta = [1e15]".into(), thompson, "limit of 1e15"),
        ("features = [[1]]".into(), "kind = 'ucb1', per_segment = true", "needs segments"),
        (segments("share = 0.4, arms = [0.1, 0.2]"), thompson, "add up to 0.9"),
        (segments("share = 0.5, arms = [0.1]"), thompson, "has 1 arms, and the first segment has 2"),
        (segments("share = 0.5, arms = [0.1, { name = 'x', mean = 0.2 }]"), thompson, "in one order"),
        (format!("{TWO}, arms = [0.1]"), thompson, "each segment lists its own"),
        (format!("{TWO}, control = 0"), thompson, "cannot go with segments"),
        (TWO.into(), "kind = 'uniform', stop_at = 0.9, stop_every = 5", "cannot go with contexts"),
    ] {
        let spec = format!(
            "trials = 1\nhorizon = 9\nenvironment = {{ {environment} }}\nstrategy = {{ {strategy} }}"
        );
        let error = Spec::parse(&spec).and_then(|spec| spec.resolve()).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}
