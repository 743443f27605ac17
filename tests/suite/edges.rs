//! Corner cases, and faults that other bandit libraries have shipped.

use crate::common::{column, run};
use crate::statistics::{ALLOWED, assert_same_distribution, is_share};
use regret::{Policy, Results, Spec, Stream};
use statrs::distribution::{ContinuousCDF, Normal};

const THREE: [&str; 3] = ["kind = 'thompson'", "kind = 'epsilon-greedy'", "kind = 'ucb1'"];

fn spec(trials: u64, horizon: u64, environment: &str, strategy: &str) -> String {
    format!(
        "trials = {trials}\nhorizon = {horizon}\nenvironment = {{ {environment} }}\nstrategy = [{{ {strategy} }}]"
    )
}

fn play(trials: u64, horizon: u64, environment: &str, strategy: &str) -> Results {
    run(&spec(trials, horizon, environment, strategy))
}

fn stepped(trials: u64, horizon: u64, environment: &str, strategy: &str) -> Results {
    run(&format!("leap = false\n{}", spec(trials, horizon, environment, strategy)))
}

fn pulls(results: &Results) -> Vec<f64> {
    column(&results.arms, "pulls_mean")
}

#[test]
fn one_arm_and_equal_arms_have_no_regret() {
    for (strategy, arms) in itertools::iproduct!(THREE, ["[0.3]", "[0, 0]", "[1, 1, 1]", "[0.4, 0.4]"]) {
        let results = play(3, 20_000, &format!("arms = {arms}"), strategy);
        assert_eq!(column(&results.trials, "regret"), [0.0; 3]);
        assert_eq!(column(&results.trials, "optimal_pulls"), [20_000.0; 3]);
    }
}

#[test]
fn arms_of_0_and_1_pay_just_that() {
    for strategy in THREE {
        let trials = play(1, 200_000, "arms = [0, 1]", strategy).trials;
        assert_eq!(column(&trials, "reward"), column(&trials, "optimal_pulls"));
        assert_eq!(column(&trials, "reward")[0] + column(&trials, "regret")[0], 200_000.0);
    }
}

#[test]
fn a_horizon_may_be_shorter_than_the_warm_up() {
    let results = play(500, 3, "arms = [0.1, 0.2, 0.3, 0.4, 0.5]", "kind = 'ucb1'");
    assert!(column(&results.trials, "optimal_pulls").iter().all(|&pulls| pulls <= 1.0));
    assert!(pulls(&results).iter().all(|&share| is_share(share, 500.0, 0.6)));
}

#[test]
fn every_untried_arm_is_as_likely_to_go_first() {
    let kinds = "thompson epsilon-greedy ucb1 ucb-tuned kl-ucb moss bayes-ucb imed softmax gradient exp3 gaussian-thompson uniform";
    for (kind, warm_up) in itertools::iproduct!(kinds.split(' '), [0, 1]) {
        let results = play(
            20_000,
            1,
            "arms = [0.1, 0.2, 0.3, 0.4, 0.5]",
            &format!("kind = '{kind}', warm_up = {warm_up}"),
        );
        assert!(
            pulls(&results).iter().all(|&share| is_share(share, 2e4, 0.2)),
            "{kind}: {:?}",
            pulls(&results)
        );
    }
}

#[test]
fn a_rate_of_1e_8_is_not_0_or_1e_7() {
    let results = stepped(128, 1 << 24, "arms = [1e-8]", "kind = 'fixed'");
    let (wins, expected) =
        (column(&results.trials, "reward").iter().sum::<f64>(), 1e-8 * f64::from(1u32 << 31));
    assert!((wins - expected).abs() < ALLOWED * expected.sqrt(), "{wins}");
}

#[test]
#[ignore = "slow"]
fn counts_pass_2_to_the_24() {
    for strategy in THREE {
        let [stepped, leapt] = [stepped, play].map(|play| play(16, 1 << 25, "arms = [0.9, 0.8]", strategy));
        assert_eq!(pulls(&stepped).iter().sum::<f64>(), f64::from(1 << 25));
        // A count that stuck at 2^24 would lose about half of the reward.
        for results in [stepped, leapt] {
            let (reward, regret) = (column(&results.trials, "reward"), column(&results.trials, "regret"));
            let expected = regret.iter().map(|regret| 0.9 * f64::from(1 << 25) - regret).sum::<f64>();
            let sd = (0.1 * 16.0 * f64::from(1 << 25)).sqrt();
            assert!((reward.iter().sum::<f64>() - expected).abs() < ALLOWED * sd, "{strategy}");
        }
    }
}

#[test]
#[ignore = "slow"]
fn weights_survive_ten_million_rounds() {
    let share = |strategy| pulls(&play(1, 10_000_000, "arms = [0.2, 0.9]", strategy))[0] / 1e7;
    assert!((share("kind = 'exp3', gamma = 0.5") - 0.25).abs() < 1e-3);
    assert!(share("kind = 'gradient'") < 1e-4);
}

#[test]
fn a_discounted_count_never_underflows() {
    // With no bonus, arm 0 rests for good. A count of 0 would make it untried, and its index infinite.
    assert_eq!(pulls(&play(2, 5000, "arms = [0, 1]", "kind = 'ucb1', c = 0, discount = 0.5")), [1.0, 4999.0]);
}

#[test]
fn a_window_as_long_as_the_horizon_changes_nothing() {
    for strategy in THREE {
        let regret = |keys| {
            column(&play(200, 300, "arms = [0.3, 0.5]", &format!("{strategy}{keys}")).trials, "regret")
        };
        assert_same_distribution(&regret(""), &regret(", window = 300"), strategy);
    }
}

/// Arm 0 is pulled once. The round in which it is next pulled shows its index.
fn second_pull(environment: &str, strategy: &str) -> f64 {
    let results = run(&format!(
        "record = 'all'\n{}",
        spec(1, 300, environment, &format!("{strategy}, ties = 'first'"))
    ));
    let mut rounds =
        column(&results.pulls, "round").into_iter().zip(column(&results.pulls, "pulls_mean")).step_by(2);
    rounds.find(|&(_, pulls)| pulls == 2.0).unwrap().0
}

#[test]
fn the_bonus_has_the_right_logarithm_and_is_never_stale() {
    // At t = 100 the bonus for n = 1 is 3.035, and at t = 101 it is 3.038. Arm 1 has had all other rounds.
    let rival = |t: f64, bonus: f64| bonus - (2.0 * t.ln() / (t - 1.0)).sqrt();
    let arms = |mean: f64| format!("kind = 'gaussian', sd = 1e-9, arms = [0, {mean}]");
    assert_eq!(second_pull(&arms(rival(100.0, 3.0345)), "kind = 'ucb1', c = 2"), 101.0);
    assert_eq!(second_pull(&arms(rival(100.0, 3.0355)), "kind = 'ucb1', c = 2"), 102.0);
    // With rewards learnt in pairs, t is 100 in rounds 101 and 102, and 102 in the next two.
    let batched = |mean| format!("{}, batch = 2", arms(mean));
    assert_eq!(second_pull(&batched(rival(100.0, 3.0345)), "kind = 'ucb1', c = 2"), 101.0);
    assert_eq!(second_pull(&batched(rival(100.0, 3.0355)), "kind = 'ucb1', c = 2"), 103.0);
}

#[test]
fn a_warm_up_does_not_repeat_an_arm_whose_reward_is_pending() {
    let results = play(100, 3, "arms = [0.1, 0.5, 0.9], batch = 3", "kind = 'ucb1'");
    assert_eq!((pulls(&results), column(&results.arms, "pulls_sd")), (vec![1.0; 3], vec![0.0; 3]));
}

#[test]
fn exp3_with_gamma_1_is_uniform() {
    let results = play(100, 1000, "arms = [0, 0.5, 1]", "kind = 'exp3', gamma = 1");
    assert!(pulls(&results).iter().all(|pulls| is_share(pulls / 1000.0, 1e5, 1.0 / 3.0)));
}

#[test]
fn a_resting_arm_is_discounted() {
    // Arm 0 comes back when its n has halved three times.
    assert_eq!(
        second_pull(
            "arms = [0, 1]",
            "kind = 'formula', index = 'mean + 2 * (1 - ceil(abs(n - 0.125) / 9))', discount = 0.5"
        ),
        5.0
    );
}

#[test]
fn a_posterior_takes_the_sd_and_not_the_variance() {
    let results = play(
        20_000,
        9,
        "kind = 'gaussian', sd = 1e-9, arms = [0, 5]",
        "kind = 'gaussian-thompson', sd = 10, warm_up = 4",
    );
    assert!(is_share(pulls(&results)[1] - 4.0, 2e4, Normal::new(0.0, 5f64.hypot(5.0)).unwrap().cdf(5.0)));
}

#[test]
fn a_beta_posterior_refuses_rewards_beyond_1() {
    let text = spec(1, 1, "kind = 'gaussian', arms = [1.7]", "kind = 'thompson', family = 'bernoulli'");
    let refusal = Spec::parse(&text).and_then(|spec| spec.run()).err().unwrap().to_string();
    assert!(refusal.contains("from 0 to 1"), "{refusal}");
}

#[test]
fn an_index_that_is_nan_stops_the_run() {
    let spec = spec(1, 50, "arms = [0, 0]", "kind = 'formula', index = 'sqrt(3 - n)'");
    let message = Spec::parse(&spec).unwrap().run().err().unwrap().to_string();
    assert!(
        ["trial 0, round 8", "NaN", "n = 4", "t = 7"].iter().all(|part| message.contains(part)),
        "{message}"
    );
}

/// Stays with an arm for as long as it pays.
struct Loyal {
    arm: usize,
    arms: usize,
}

impl Policy for Loyal {
    fn choose(&mut self, _: &mut Stream) -> usize {
        self.arm
    }

    fn learn(&mut self, arm: usize, reward: f64) {
        self.arm = (arm + usize::from(reward == 0.0)) % self.arms;
    }
}

#[test]
fn a_programs_own_strategy_is_played_and_checked() {
    let study = |arms| {
        Spec::new()
            .trials(100)
            .horizon(1000)
            .environment([0.5, 0.75])
            .custom("loyal", move |_, _| Loyal { arm: 0, arms })
    };
    // Its runs on the two arms last 2 and 4 rounds on average.
    assert!((pulls(&study(2).run().unwrap())[1] / 1000.0 - 2.0 / 3.0).abs() < 0.01);
    assert!(study(3).run().err().unwrap().to_string().contains("chose arm 2"));
}

#[test]
fn an_arm_that_always_pays_is_leapt_too() {
    for strategy in THREE {
        let results = play(2, 1_000_000_000_000, "arms = [1, 0.5]", strategy);
        assert!(column(&results.summary, "leap_share")[0] > 0.999, "{strategy}");
    }
}

#[test]
fn kl_ucb_returns_to_an_arm_that_it_has_all_but_forgotten() {
    // Each batch goes to the arm that sat out the last one.
    let results = play(4, 20_000, "arms = [0.2, 0.8], batch = 1000", "kind = 'kl-ucb', discount = 0.9");
    assert!(pulls(&results)[0] > 8000.0, "{:?}", pulls(&results));
}

#[test]
fn lanes_that_only_fill_a_vector_cannot_fail_a_run() {
    let strategy =
        "kind = 'formula', index = 'uniform() + 0 * sqrt(300 - sum)', stop_at = 0.95, stop_every = 10";
    let stops = |trials| {
        column(&play(trials, 2000, "arms = [{ beta = [0.01, 0.01] }, 0]", strategy).trials, "regret")
    };
    assert_eq!(stops(3), stops(16)[..3]);
}

#[test]
fn a_formula_divides_exactly_where_it_would_show() {
    assert_eq!(
        pulls(&play(1, 200, "arms = [0.5]", "kind = 'formula', index = 'sqrt(floor(t / n) - 1)'")),
        [200.0]
    );
}

#[test]
fn rewards_that_could_not_be_held_are_refused() {
    for (environment, strategy) in [("batch = 1e9", "kind = 'gradient'"), ("delay = 1e9", THREE[0])] {
        let spec = Spec::parse(&spec(1, 2_000_000_000, &format!("arms = [0.5], {environment}"), strategy));
        assert!(
            spec.and_then(|spec| spec.resolve()).unwrap_err().to_string().contains("waiting to be learnt")
        );
    }
}

#[test]
fn a_huge_bonus_does_not_hide_the_means() {
    let results = play(100, 3, "arms = [1, 0]", "kind = 'ucb1', c = 1e15");
    assert_eq!(column(&results.summary, "optimal_rate"), [1.0]);
}
