//! What specs resolve to.

use crate::common::{Sandbox, column, run};
use itertools::Itertools;
use regret::{Overrides, Policy, Section, Spec, Stream, Study};
use serde_json::{Value, json};

const SIZES: &str = "trials = 10\nhorizon = 100\n";
const UCB: &str = "[[strategy]]\nkind = 'ucb1'\n";

#[track_caller]
fn json(spec: regret::Result<Spec>) -> Value {
    let study = spec.and_then(|spec| spec.resolve()).unwrap_or_else(|error| panic!("{error}"));
    let mut value = serde_json::to_value(study).unwrap();
    value["text"].take();
    value
}

#[track_caller]
fn resolve(toml: &str) -> Value {
    json(Spec::parse(&format!("{SIZES}{toml}")))
}

/// The value at `pointer` in each cell.
fn each(study: &Value, pointer: &str) -> Value {
    study["cells"].as_array().unwrap().iter().map(|cell| cell.pointer(pointer).unwrap().clone()).collect()
}

fn labels(study: &Value) -> Vec<String> {
    let label = |cell: &Value, side: &str| cell[side]["full"].as_str().unwrap().to_owned();
    let both = |cell| format!("{} | {}", label(cell, "environment_label"), label(cell, "strategy_label"));
    study["cells"].as_array().unwrap().iter().map(both).collect()
}

#[test]
fn labels_give_the_keys_and_the_swept_values() {
    let study = resolve(
        "[environment]\narms = [0.5, { mean = 0.4, count = 9 }]\nbatch = 1e1
        [[strategy]]\nkind = 'thompson'
        [[strategy]]\nkind = 'epsilon-greedy'\nepsilon = [0.01, 0.1]\nties = 'first'
        [[strategy]]\nname = 'UCB'\nkind = 'ucb1'\nc = [1]\nties = 'first'",
    );
    let strategies = [
        "thompson",
        "epsilon-greedy(ties=first, epsilon=0.01)",
        "epsilon-greedy(ties=first, epsilon=0.1)",
        "UCB(c=1)",
    ];
    assert_eq!(labels(&study), strategies.map(|strategy| format!("[0.5, 9 x 0.4](batch=10) | {strategy}")));
    assert_eq!(study["swept"], json!(["epsilon", "c"]));
    assert_eq!(each(&study, "/swept"), json!([[null, null], [0.01, null], [0.1, null], [null, 1.0]]));
}

#[test]
fn a_cell_is_multiplied_by_just_the_variables_it_mentions() {
    let study = resolve(
        "[variables]\nk = [2, 3]\ngap = [0.25, 0.5]\nlow = '0.5 - gap'\nw = [1, 2]
        [[environment]]\nname = 'a'\narms = [0.5, { mean = 'low', count = 'k - 1' }]
        [[environment]]\nname = 'b'\narms = [0.5, 0.4]
        [[strategy]]\nname = 'test'\nkind = 'explore-then-commit'\nexplore_rounds = 'arms * ceil(1 / gap^2)'
        [[strategy]]\nname = 'own'\nkind = 'formula'\nindex = 'mean + w / n'\nenvironments = ['b']",
    );
    let expected = [
        "a(k=2, gap=0.25) | test",
        "a(k=2, gap=0.5) | test",
        "a(k=3, gap=0.25) | test",
        "a(k=3, gap=0.5) | test",
        "b | test(gap=0.25)",
        "b | test(gap=0.5)",
        "b | own(w=1)",
        "b | own(w=2)",
    ];
    assert_eq!(labels(&study), expected);
    let rounds = (0..6).map(|cell| &study["cells"][cell]["strategy"]["settings"]["explore_rounds"]);
    assert_eq!(json!(rounds.collect_vec()), json!([32.0, 8.0, 48.0, 12.0, 32.0, 8.0]));
    assert_eq!(study["cells"][7]["strategy"]["variables"], json!({ "w": 2.0 }));
}

#[test]
fn ranges_include_their_ends_and_look_like_decimals() {
    for (range, expected) in [
        ("from = 0.02, to = 0.1, step = 0.02", vec![0.02, 0.04, 0.06, 0.08, 0.1]),
        ("from = -0.3, to = 0.1, step = 0.1", vec![-0.3, -0.2, -0.1, 0.0, 0.1]),
        ("from = 1, to = 2.9, step = 1", vec![1.0, 2.0]),
        ("from = 3, to = 1, step = -1", vec![3.0, 2.0, 1.0]),
        ("from = 0.001, to = 1, times = 10", vec![0.001, 0.01, 0.1, 1.0]),
        ("from = '1/2', to = '1/8', times = 0.5", vec![0.5, 0.25, 0.125]),
        ("from = 5, to = 5, step = 1", vec![5.0]),
    ] {
        let study = resolve(&format!("[environment]\nkind = 'gaussian'\narms = [0, {{ {range} }}]\n{UCB}"));
        assert_eq!(each(&study, "/swept/0"), json!(expected), "{range}");
    }
}

#[test]
fn swept_columns_clash_with_no_others() {
    let results = run("trials = 2\nhorizon = [5, 6]\n[variables]\nRound = [2]
        [environment]\nkind = 'gaussian'\nsd = [1]\narms = [[0], { mean = [1], count = 'Round' }]
        [[strategy]]\nkind = 'gaussian-thompson'\nsd = [3]\n[[strategy]]\nkind = 'fixed'\narm = [1]");
    let swept = [
        "swept_Round",
        "swept_horizon",
        "environment_sd",
        "arm0_mean",
        "arm1_mean",
        "strategy_sd",
        "swept_arm",
    ];
    assert_eq!(results.arms.get_column_names()[2..9], swept);
    assert_eq!(column(&results.summary, "swept_horizon"), [5.0, 5.0, 6.0, 6.0]);
}

#[test]
fn a_variable_may_have_the_name_of_any_column_of_results() {
    let spec = |variables: &str, arms: &str| {
        run(&format!("{SIZES}detail = true\n[variables]\n{variables}\n[environment]\narms = [{arms}]\n{UCB}"))
    };
    let plain = spec("", "0.5");
    let tables = [plain.curves, plain.pulls, plain.trials, plain.arms, plain.summary, plain.detail.unwrap()];
    let names = tables.iter().flat_map(|table| table.get_column_names()).filter(|name| *name != "horizon");
    let names = names.unique().collect_vec();
    let variables = names.iter().map(|name| format!("{name} = [0.5]")).join("\n");
    let swept = spec(&variables, &names.iter().map(|name| format!("'{name}'")).join(", "));
    // A swept column gives way to the first release's columns, and newer ones give way to it.
    for name in names {
        let is_newer = [&swept.summary, &swept.trials]
            .iter()
            .any(|table| table.column(&format!("result_{name}")).is_ok());
        assert_eq!(
            column(&swept.summary, &if is_newer { name.to_string() } else { format!("swept_{name}") }),
            [0.5]
        );
    }
}

#[test]
fn a_label_gives_the_horizon_that_was_run() {
    let spec = Spec::parse(&format!("{SIZES}[environment]\narms = [0.5]\nhorizon = 1000\n{UCB}")).unwrap();
    let label =
        |horizon| spec.clone().horizon(horizon).resolve().unwrap().cells()[0].environment().to_owned();
    assert_eq!([label(30), label(1000)], ["[0.5](horizon=30 in place of 1000)", "[0.5](horizon=1000)"]);
}

#[test]
fn spelling_does_not_change_an_environment() {
    let environment = |keys: &str| each(&resolve(&format!("[environment]\n{keys}\n{UCB}")), "/environment");
    let plain = environment("arms = [0.5, 0.4, 0.4]");
    assert_eq!(
        environment("arms = [{ mean = 0.5, name = 'old' }, { mean = '0.5 - 0.1', count = 2 }]"),
        plain
    );
    assert_eq!(environment("arms = [0.5, { mean = 0, count = 0 }, 4e-1, 0.4]\nbatch = 1\ndrift = 0"), plain);
    assert_eq!(
        environment(
            "kind = 'gaussian'\narms = [0, { mean = 1, sd = 2 }]\nchanges = [{ after = 5, arms = [3, 3] }]"
        ),
        environment(
            "kind = 'gaussian'\nsd = 2\narms = [{ mean = 0, sd = 1 }, 1]
            changes = [{ after = 5, arms = [{ mean = 3, sd = 1 }, { mean = 3, sd = 2 }] }]"
        ),
    );
}

#[test]
fn specs_as_people_save_them_read_like_clean_ones() {
    let clean = "trials = 10000\nhorizon = 50\n[[environment]]\nname = \"é\"\narms = [0.5, 1.0]
[[strategy]]\nkind = \"epsilon-greedy\"\nwarm_up = 2\n";
    let typed = "Trials = 1e4\nHORIZON = '50'\n[Environment]\nname = ' é '\narms = [5e-1, 1,]
[strategy]\nKind = 'Epsilon_Greedy'\nwarm-up = 2.0";
    let utf16 = format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let sandbox = Sandbox::new();
    for bytes in [typed.into(), format!("\u{feff}{}", clean.replace('\n', "\r\n")).into_bytes(), utf16] {
        sandbox.write("study.toml", bytes);
        assert_eq!(json(Spec::read(sandbox.path("study.toml"))), json(Spec::parse(clean)));
    }
}

#[test]
fn overrides_replace_even_an_environments_own_horizon() {
    let text = format!(
        "seed = 1\n{SIZES}[variables]\nh = [5, 6]\n[environment]\narms = [0.5]\nhorizon = 'h'\n{UCB}"
    );
    let overrides = Overrides { seed: Some(u64::MAX), trials: Some(3), horizon: Some(7) };
    let study = json(Spec::parse(&text).map(|spec| spec.with(overrides)));
    assert_eq!([&study["seed"], &study["trials"]], [u64::MAX, 3]);
    assert_eq!(each(&study, "/environment/horizon"), json!([7]));
}

#[test]
fn record_takes_a_count_a_list_a_range_or_all() {
    for (record, rounds) in [
        ("[50, 3, 3, 1e9]", vec![3.0, 50.0, 100.0]),
        ("{ from = 1, to = 1000, times = 5 }", vec![1.0, 5.0, 25.0, 100.0]),
        ("4", vec![1.0, 10.0, 50.0, 100.0]),
        ("'all'", (1..=100).map(f64::from).collect()),
    ] {
        let results = run(&format!("{SIZES}record = {record}\n[environment]\narms = [0.5]\n{UCB}"));
        assert_eq!(column(&results.curves, "round"), rounds, "{record}");
    }
}

#[test]
fn the_builder_gives_what_toml_gives() {
    let arms = vec![Section::new().set("mean", "p").set("name", "a \"b\"")];
    let built = (Spec::new().trials(10).horizon(100))
        .environment(Section::new().set("arms", arms))
        .environment([0.25, 0.5])
        .strategy(Section::kind("ucb1").set("c", vec![1, 2]))
        .set("variables", Section::new().set("p", 0.5));
    let typed = "[variables]\np = 0.5\n[[environment]]\narms = [{ mean = 'p', name = 'a \"b\"' }]
        [[environment]]\narms = [0.25, 0.5]\n[[strategy]]\nkind = 'ucb1'\nc = [1, 2]";
    assert_eq!(json(Ok(built)), resolve(typed));
}

#[test]
fn a_custom_strategy_takes_shared_keys() {
    struct Second;
    impl Policy for Second {
        fn choose(&mut self, _: &mut Stream) -> usize {
            1
        }
        fn learn(&mut self, _: usize, _: f64) {}
    }
    let run = |keys| {
        Spec::new()
            .trials(5)
            .horizon(100)
            .environment([0.0, 1.0])
            .custom_with("mine", keys, |_, _| Second)
            .run()
    };
    let regrets =
        column(&run(Section::new().set("min_share", vec![0.0, 0.5])).unwrap().summary, "regret_mean");
    assert!(regrets[0] == 0.0 && regrets[1] > 25.0, "{regrets:?}");
    assert!(
        run(Section::new().set("discount", 0.5))
            .is_err_and(|error| error.to_string().contains("means nothing"))
    );
}

#[test]
fn a_study_comes_back_from_json_unchanged() {
    let text = format!(
        "{SIZES}[environment]\narms = [{{ beta = ['1/3', 2] }}, {{ mean = [1e-8, 0.30000000000000004], name = 'x' }}]
        [[strategy]]\nkind = 'thompson'\npriors = [[1, [2, 3]], [0.1, 1]]"
    );
    let written = serde_json::to_string(&Spec::parse(&text).unwrap().resolve().unwrap()).unwrap();
    assert_eq!(serde_json::to_string(&serde_json::from_str::<Study>(&written).unwrap()).unwrap(), written);
}

#[test]
fn init_writes_a_spec_that_runs_and_replaces_nothing() {
    let sandbox = Sandbox::new();
    sandbox.ok("init");
    sandbox.ok("run study.toml --trials 4 --horizon 20");
    sandbox.write("mine.toml", "# mine");
    sandbox.fails("init mine.toml", 2, "exists already");
    assert_eq!(sandbox.read("mine.toml"), "# mine");
}

#[test]
fn the_page_of_strategies_is_current() {
    let sandbox = Sandbox::new();
    let page = sandbox.ok("strategies --markdown").stdout;
    let committed = include_str!("../../docs/strategies.md");
    assert!(page.lines().eq(committed.lines()), "run: regret strategies --markdown > docs/strategies.md");
    assert!(sandbox.ok("strategies").stdout.contains("epsilon (0.1)"));
    assert!(sandbox.ok("strategies UCB1").stdout.contains("min_share"));
    sandbox.fails("strategies tompson", 2, "did you mean `thompson`");
}

#[test]
fn the_manuals_specs_resolve() {
    let blocks = include_str!("../../docs/spec.md").split("```toml").skip(1);
    let studies = blocks.map(|block| json(Spec::parse(block.split("```").next().unwrap())));
    assert_eq!(studies.map(|study| labels(&study).len()).collect_vec(), [3, 10]);
}
