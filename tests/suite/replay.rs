//! `regret replay`

use crate::common::{Sandbox, column};
use regret::{Folder, Policy, Runner, Spec, Stream, Table};

const SPEC: &str = r#"
    trials = 40
    horizon = 300
    strategy = [{ kind = "epsilon-greedy" }, { kind = "gaussian-thompson" }]
    environment = [
        { name = "plain", arms = [0.3, 0.5, 0.4] },
        { name = "late", arms = [0.3, 0.5], batch = 20, delay = 7 },
        { name = "drawn", kind = "gaussian", arms = [{ normal = [0, 1], count = 4 }], drift = 0.01 },
        { name = "table", kind = "table", path = "table.csv", shuffle = true },
        { name = "log", kind = "log", path = "log.csv", arm = "arm", reward = "reward" },
    ]
"#;

fn replayable() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("study.toml", SPEC);
    sandbox.write("table.csv", "a,b\n".to_owned() + &"0,1\n1,1\n0,0\n".repeat(100));
    sandbox.write("log.csv", "arm,reward\na,0.5\na,2\nb,1\nb,0\n");
    sandbox.ok("run study.toml --out out");
    sandbox
}

fn rows(csv: &str) -> Vec<Vec<f64>> {
    let lines = csv.strip_prefix("round,arm,reward,regret\n").unwrap().lines();
    lines.map(|line| line.split(',').map(|value| value.parse().unwrap()).collect()).collect()
}

#[test]
fn the_replayed_trial_is_the_stored_one_even_without_its_data() {
    let sandbox = replayable();
    for data in ["table.csv", "log.csv"] {
        std::fs::remove_file(sandbox.path(data)).unwrap();
    }
    let folder = Folder::open(sandbox.path("out")).unwrap();
    let cells = itertools::iproduct!(
        ["plain", "late", "drawn", "table", "log"],
        ["epsilon-greedy", "gaussian-thompson"]
    );
    for (cell, (environment, strategy)) in cells.enumerate() {
        let command = format!("replay out --trial 37 --environment {environment} --strategy {strategy}");
        let (played, stored) =
            (rows(&sandbox.ok(&command).stdout), folder.read_cell(Table::Trials, cell).unwrap());
        assert!(played.iter().map(|row| row[0]).eq((1..=300).map(f64::from)));
        assert_eq!(played[299][3], column(&stored, "regret")[37], "{command}");
        let reward: f64 = played.iter().map(|row| row[2]).sum();
        assert!((reward - column(&stored, "reward")[37]).abs() < 1e-9, "{command}");
        assert_eq!(rows(&sandbox.ok(&format!("{command} --from 150 --to 1.6e2")).stdout), played[149..160]);
    }
}

#[test]
fn bad_choices_are_refused_with_the_good_ones() {
    let sandbox = replayable();
    sandbox.fails("replay out --trial 0", 2, "--environment: the choices are `plain`, `late`");
    sandbox.fails(
        "replay out --trial 0 --environment plain",
        2,
        "--strategy: the choices are `epsilon-greedy`",
    );
    sandbox.fails("replay out --trial 0 --environment plane", 2, "did you mean `plain`?");
    for (flags, message) in [
        ("--trial 40", "0 to 39"),
        ("--trial 0 --from 0", "1 to 300"),
        ("--trial 0 --to 301", "1 to 300"),
        ("--trial 0 --from 9 --to 8", "is after"),
    ] {
        let ran = sandbox.fails(
            &format!("replay out --environment plain --strategy epsilon-greedy {flags}"),
            2,
            message,
        );
        assert_eq!(ran.stdout, "");
    }
}

#[test]
fn custom_cells_are_named_and_skipped() {
    struct First;
    impl Policy for First {
        fn choose(&mut self, _: &mut Stream) -> usize {
            0
        }
        fn learn(&mut self, _: usize, _: f64) {}
    }
    let sandbox = Sandbox::new();
    let spec = Spec::new()
        .trials(2)
        .horizon(5)
        .environment([0.3, 0.5])
        .strategy("ucb1")
        .custom("mine", |_, _| First);
    Runner::new().run_into(&spec, sandbox.path("out")).unwrap();
    let ran = sandbox.ok("replay out --trial 0");
    assert!(rows(&ran.stdout).len() == 5 && ran.stderr.contains("`mine` is a program's"), "{ran:?}");
    sandbox.fails("replay out --trial 0 --strategy mine", 2, "`mine` is a program's");
    sandbox.ok("report out");
}

#[test]
fn the_tutorial_shows_what_its_commands_print() {
    let (sandbox, tutorial) = (Sandbox::new(), include_str!("../../docs/tutorial.md"));
    sandbox.write("five-machines.toml", include_str!("../../experiments/five-machines.toml"));
    sandbox.write("five-machines.csv", include_str!("../../experiments/five-machines.csv"));
    let summary = sandbox.ok("run five-machines.toml").stdout;
    assert!(summary.lines().take(4).all(|line| tutorial.contains(line)), "{summary}");
    let played = rows(&sandbox.ok("replay results/five-machines --strategy thompson --trial 0").stdout);
    for line in played.chunks(25) {
        let machines = Vec::from_iter(line.iter().map(|row| (row[1] + 1.0).to_string())).join(" ");
        assert!(tutorial.contains(&machines), "{machines}");
    }
}
