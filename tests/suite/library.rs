//! What a Rust program can do: change a spec, bring its own data and policies, follow a run and cancel it.

use crate::common::{SMALL, Sandbox, column, run};
use regret::rand::RngExt;
use regret::report::Comparison;
use regret::{
    Data, Error, FalliblePolicy, Policy, PolicyError, Runner, Section, Spec, Stream, Table, Trials, Value,
    VectorPolicy,
};
use std::ops::ControlFlow;
use std::sync::{Arc, Mutex};

fn small() -> Spec {
    Spec::parse(SMALL).unwrap()
}

fn bare() -> Spec {
    small().remove("strategy")
}

#[test]
fn a_parsed_spec_can_be_changed_key_by_key() {
    let changed = small()
        .set("record", 3)
        .set("RECORD", [10usize, 20])
        .environment(Section::arms([0.1, 0.2]).set("name", "it's \"new\""))
        .map_environments(|keys| keys.set("batch", 5u64))
        .map_strategies(
            |keys| if keys.get("kind") == Some(&"ucb1".into()) { keys.set("c", 0.5) } else { keys },
        )
        .strategy("uniform");
    let typed = run(r#"
        trials = 200
        horizon = 50
        record = [10, 20]
        environment = [
            { name = "pair", arms = [0.3, 0.6], batch = 5 },
            { name = "it's \"new\"", arms = [0.1, 0.2], batch = 5 },
        ]
        strategy = [{ kind = "thompson" }, { kind = "ucb1", c = 0.5 }, { kind = "uniform" }]
    "#);
    assert_eq!(changed.run().unwrap().curves, typed.curves);
    assert_eq!(changed.get("record"), Some(Value::from([10, 20])));
}

#[test]
fn the_recorded_spec_gives_the_study_that_was_run() {
    let own_horizon = || Section::arms([0.1, 0.2]).set("horizon", [5, 6]);
    let built =
        Spec::new().trials(7).horizon(30).seed(u64::MAX).environment(own_horizon()).strategy("thompson");
    let commented = Spec::parse(&format!("# Mine.{SMALL}")).unwrap().trials(9).horizon(12).seed(3);
    assert!(commented.resolve().unwrap().text().contains("# Mine."));
    for spec in [built, commented, small().trials(9).set("trials", 11)] {
        let results = spec.run().unwrap();
        let again = run(results.study.text());
        assert_eq!(
            column(&again.trials, "regret"),
            column(&results.trials, "regret"),
            "{}",
            results.study.text()
        );
        assert_eq!(spec.get("trials"), Some(results.study.trials().into()));
    }
}

#[test]
fn data_from_memory_gives_what_its_file_does() {
    let (arms, spent) = (["a", "b", "a", "b", "a", "b"], [0.0, 2.5, 1.0, 9.0, 0.0, 4.0]);
    let sandbox = Sandbox::new();
    let rows = arms.iter().zip(spent).map(|(arm, spent)| format!("{arm},{spent}\n"));
    sandbox.write("data.csv", format!("arm,spent\n{}", rows.collect::<String>()));
    let log = Section::kind("log").set("arm", "arm").set("reward", "spent");
    let spec = |log| Spec::new().trials(50).horizon(40).environment(log).strategy("ucb1");
    let from_file = spec(log.clone().set("path", sandbox.path("data.csv").to_str().unwrap())).run().unwrap();

    let in_memory = spec(log.data(Data::new().text("arm", arms).numbers("spent", spent)));
    let folder = Runner::new().run_into(&in_memory, sandbox.path("out")).unwrap();
    assert_eq!(folder.read(Table::Trials).unwrap(), from_file.trials);
    sandbox.ok("verify out");
    let misplaced = spec(Section::arms([0.5]).data(Data::new())).resolve().unwrap_err();
    assert!(misplaced.to_string().contains("data from memory needs"), "{misplaced}");
}

/// Stays after a success, and moves to a random arm after a failure.
struct Restless {
    arms: usize,
    stays_on: Option<usize>,
}

impl Policy for Restless {
    fn choose(&mut self, rng: &mut Stream) -> usize {
        self.stays_on.unwrap_or_else(|| rng.random_range(0..self.arms))
    }

    fn learn(&mut self, arm: usize, reward: f64) {
        self.stays_on = (reward > 0.0).then_some(arm);
    }
}

struct ManyRestless(Trials, Vec<Option<usize>>);

impl VectorPolicy for ManyRestless {
    fn choose(&mut self, arms: &mut [usize]) -> Result<(), PolicyError> {
        for (trial, arm) in arms.iter_mut().enumerate() {
            *arm = self.1[trial].unwrap_or_else(|| self.0.streams[trial].random_range(0..self.0.arms));
        }
        Ok(())
    }

    fn learn(&mut self, arms: &[usize], rewards: &[f64]) -> Result<(), PolicyError> {
        self.1 = arms.iter().zip(rewards).map(|(&arm, &reward)| (reward > 0.0).then_some(arm)).collect();
        Ok(())
    }
}

#[test]
fn a_policy_for_many_trials_gives_what_one_for_each_does() {
    let each = bare().custom("restless", |arms, _| Restless { arms, stays_on: None });
    let many = bare().custom_vector("restless", Section::new(), |trials| {
        let none_yet = vec![None; trials.streams.len()];
        Ok(ManyRestless(trials, none_yet))
    });
    let expected = each.run().unwrap().trials;
    for threads in [1, 7] {
        assert_eq!(Runner::new().threads(threads).run(&many).unwrap().trials, expected);
    }
    let steps = many.replay(0, 13).unwrap().steps(..).unwrap();
    assert_eq!(steps.iter().map(|step| step.reward).sum::<f64>(), column(&expected, "reward")[13]);
}

struct FailsAfter(u64);

impl FalliblePolicy for FailsAfter {
    fn try_choose(&mut self, _: &mut Stream) -> Result<usize, PolicyError> {
        Ok(0)
    }

    fn try_learn(&mut self, _: usize, _: f64) -> Result<(), PolicyError> {
        self.0 = self.0.checked_sub(1).ok_or(std::fmt::Error)?;
        Ok(())
    }
}

#[test]
fn a_policys_error_ends_the_run_even_from_the_last_reward() {
    assert!(bare().custom("sound", |_, horizon| FailsAfter(horizon)).run().is_ok());
    for rewards in [3, 49] {
        let Err(Error::Strategy { place, source }) =
            bare().trials(1).custom("frail", move |_, _| FailsAfter(rewards)).run()
        else {
            panic!("the error after {rewards} rewards was lost");
        };
        assert!(
            place.starts_with("`frail` on `pair` failed in trial 0") && source.is::<std::fmt::Error>(),
            "{place}"
        );
    }
    let unmade =
        bare().custom_vector("unmade", Section::new(), |_| Err::<ManyRestless, _>("no model".into()));
    assert!(unmade.run().unwrap_err().to_string().ends_with("no model"));
}

#[test]
fn progress_rises_to_one() {
    let shares = Arc::new(Mutex::new(Vec::new()));
    let heard = shares.clone();
    let runner = Runner::new().on_progress(move |share| {
        heard.lock().unwrap().push(share);
        ControlFlow::Continue(())
    });
    runner.run(&small().trials(100_000)).unwrap();
    let shares = shares.lock().unwrap();
    assert!(shares.is_sorted() && shares[0] < 1.0 && shares.last() == Some(&1.0), "{shares:?}");
}

#[test]
fn a_cancelled_run_keeps_its_finished_trials_and_the_earlier_results() {
    let (sandbox, spec) = (Sandbox::new(), small().trials(100_000));
    let out = sandbox.path("out");
    Runner::new().run_into(&small().seed(1), &out).unwrap();
    let earlier = sandbox.tables("out");
    let halfway = |share| if share < 0.5 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) };
    assert!(matches!(
        Runner::new().threads(1).on_progress(halfway).run_into(&spec, &out),
        Err(Error::Cancelled)
    ));
    assert_eq!(sandbox.tables("out"), earlier);

    let notes = Arc::new(Mutex::new(String::new()));
    let heard = notes.clone();
    let folder =
        Runner::new().on_note(move |note| *heard.lock().unwrap() += note).run_into(&spec, &out).unwrap();
    assert!(notes.lock().unwrap().starts_with("Reusing"), "{notes:?}");
    assert_eq!(folder.read(Table::Summary).unwrap(), spec.run().unwrap().summary);
}

#[test]
fn replay_compare_and_verify_are_the_commands() {
    let sandbox = Sandbox::with_spec(SMALL);
    sandbox.ok("run study.toml --out out");
    let folder = regret::Folder::open(sandbox.path("out")).unwrap();
    assert_eq!(Runner::new().verify(folder.path()).unwrap(), 400);
    assert_eq!(Runner::new().verify_sample(folder.path(), 10).unwrap(), 20);

    let cell = folder.study().find_cell("pair", "ucb1").unwrap();
    let steps = folder.replay(cell, 7).unwrap().steps(48..).unwrap();
    assert_eq!(steps, small().replay(cell, 7).unwrap().steps(48..51).unwrap());
    let lines =
        steps.iter().map(|step| format!("{},{},{},{}\n", step.round, step.arm, step.reward, step.regret));
    assert!(
        sandbox
            .ok("replay out --strategy ucb1 --trial 7 --from 48")
            .stdout
            .ends_with(&lines.collect::<String>())
    );
    assert!(folder.study().find_cell("pair", "ucb").unwrap_err().to_string().contains("did you mean `ucb1`"));
    assert!(folder.replay(2, 0).is_err() && folder.replay(0, 200).is_err());

    let folders = [folder];
    let comparison = Comparison::new(&folders, Some("ucb1")).unwrap();
    assert_eq!(comparison.terminal(), sandbox.ok("compare out --baseline ucb1").stdout);
    assert_eq!(comparison.rows()[0].verdict, Some("better"));
}

#[test]
fn a_swept_name_keeps_its_column_when_a_newer_result_has_that_name() {
    let sandbox = Sandbox::with_spec(
        "trials = 50\nhorizon = 200\nvariables.false_positive_rate = [0.01, 0.2]\nenvironment.arms = [0.5, 0.5]\n\
         strategy = { kind = 'uniform', stop_every = 20, stop_at = '1 - false_positive_rate' }",
    );
    sandbox.ok("run study.toml --out out");
    let summary = regret::Folder::open(sandbox.path("out")).unwrap().read(Table::Summary).unwrap();
    assert_eq!(column(&summary, "false_positive_rate"), [0.01, 0.2]);
    assert_eq!(column(&summary, "result_false_positive_rate"), column(&summary, "stop_rate"));
    sandbox.ok("verify out");
}
