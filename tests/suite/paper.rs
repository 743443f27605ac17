//! `regret table`, `regret plot`, and results across environments.

use crate::common::{Sandbox, column, run};
use crate::statistics::{Moments, is_share};
use itertools::Itertools;
use regret::report::{PaperTable, Reduce, TableEntry, TableOptions, across};
use regret::{Results, Spec};

const SWEPT: &str = r#"
trials = 300
horizon = 200
variables.gap = [0.05, 0.2, 0.4]
environment = [{ name = "pair", arms = [0.5, "0.5 - gap"] }, { name = "α & β", latex = '$\mu$', arms = [0.1, 0.9], changes = [{ after = 50, arms = [0.9, 0.1] }] }]
strategy = [
    { kind = "thompson" },
    { kind = "thompson", name = "twin", latex = '\textsc{Twin}' },
    { kind = "epsilon-greedy", name = "ε", epsilon = [0.5, 1] },
]
"#;

fn over_gap(reduce: Reduce) -> TableOptions {
    let mut options = TableOptions::default();
    (options.selection.over, options.selection.reduce) = (vec!["gap".into()], Some(reduce));
    options
}

fn entries(results: &Results, options: &TableOptions) -> Vec<TableEntry> {
    PaperTable::new(&[results], options).unwrap().entries().into()
}

#[test]
fn a_table_has_the_stored_values_and_marks_those_not_told_from_the_best() {
    let results = run(SWEPT);
    let table = entries(&results, &TableOptions::default());
    assert_eq!(table.iter().map(|entry| entry.value).collect_vec(), column(&results.summary, "regret_mean"));
    let marks = table[8..12].iter().map(|entry| (&*entry.strategy, entry.among_best.unwrap())).collect_vec();
    assert_eq!(
        marks,
        [("thompson", true), ("twin", true), ("ε(epsilon=0.5)", false), ("ε(epsilon=1)", false)]
    );
    let mut options = TableOptions::default();
    (options.at, options.value) = (vec![100], Some("Optimal_Rate".into()));
    let stored = column(&results.curves, "round").into_iter().zip(column(&results.curves, "optimal_rate"));
    let at_100 = entries(&results, &options);
    assert!(at_100.iter().map(|entry| entry.value).eq(stored.filter(|row| row.0 == 100.0).map(|row| row.1)));
    assert_eq!((at_100[8].among_best, at_100[11].among_best), (Some(true), Some(false)));
}

#[test]
fn the_mean_over_environments_is_taken_trial_by_trial() {
    let results = run(SWEPT);
    let (merged, regrets) =
        (&entries(&results, &over_gap(Reduce::Mean))[0], column(&results.trials, "regret"));
    let plain = Moments::of(
        &(0..300).map(|trial| (0..3).map(|gap| regrets[1200 * gap + trial]).sum::<f64>() / 3.0).collect_vec(),
    );
    assert!(merged.environment == "pair" && (merged.value - plain.mean).abs() < 1e-9);
    assert!(((merged.high.unwrap() - merged.value) / plain.mean_se - 1.971).abs() < 0.002);
    for reduce in [Reduce::Mean, Reduce::Max] {
        let (curves, all) =
            (across(&results, &over_gap(reduce).selection).unwrap(), column(&results.curves, "regret_mean"));
        for (row, ours) in column(&curves, "regret")[..200].iter().enumerate() {
            let each = (0..3).map(|gap| all[800 * gap + row]);
            let plain =
                if reduce == Reduce::Mean { each.sum::<f64>() / 3.0 } else { each.fold(0.0, f64::max) };
            assert!((ours - plain).abs() < 1e-9);
        }
    }
}

/// An even split's regret is known exactly, and with these gaps every environment is about the worst.
#[test]
fn intervals_across_environments_hold_the_truth() {
    let spec = "trials = 60\nhorizon = 40\nrecord = 2\nvariables.gap = { from = 0.2, to = 0.2007, step = 0.0001 }
        environment.arms = [0.5, '0.5 - gap']\nstrategy = { kind = 'formula', index = 'uniform() + 0 * gap', warm_up = 0 }";
    let misses = |reduce, truth: f64| {
        let is_missed = |seed: &u64| {
            let entry =
                &entries(&Spec::parse(spec).unwrap().seed(*seed).run().unwrap(), &over_gap(reduce))[0];
            !(entry.low.unwrap()..entry.high.unwrap()).contains(&truth)
        };
        (0..200).filter(is_missed).count() as f64 / 200.0
    };
    assert!(is_share(misses(Reduce::Mean, 20.0 * 0.20035), 200.0, 0.05));
    assert!(misses(Reduce::Max, 20.0 * 0.2007) < 0.1);
}

#[test]
fn the_commands_give_text_and_files_or_say_why_not() {
    let sandbox = Sandbox::with_spec(SWEPT);
    sandbox.ok("run study.toml --out out");
    let latex = sandbox.ok("table out --format latex").stdout;
    assert!(
        [r"\textsc{Twin}", r"$\varepsilon$(epsilon=0.5)", "\n$\\mu$ ", r"\textbf{"]
            .iter()
            .all(|part| latex.contains(part)),
        "{latex}"
    );
    let turned = sandbox
        .ok("table out --transpose --strategy ε --strategy twin --environment pair --format markdown")
        .stdout;
    assert!(turned.lines().nth(4).unwrap().starts_with("| twin ") && !turned.contains('α'), "{turned}");
    let report = sandbox.read("out/report.html");
    assert!(report.contains("worst-case regret") && report.contains("ε(epsilon=0.5)"));
    for (flags, message) in [
        ("--over epsilon", "no environment is swept over `epsilon`"),
        ("--value regert", "did you mean"),
        ("--at 100 --value pick_correct_rate", "only at the horizon"),
        ("--at 201", "past the horizon"),
        ("--over gap --reduce max --value optimal_rate", "the best case"),
        ("--strategy ucb1", "no strategy is called `ucb1`"),
    ] {
        sandbox.fails(&format!("table out {flags}"), 2, message);
    }

    let svg = |flags: &str| (sandbox.ok(&format!("plot out {flags} -o f.svg")), sandbox.read("f.svg")).1;
    let one = svg("regret --environment 'α & β' --size 3 2");
    assert!(one.contains(r#"width="288" height="192""#) && !one.contains("α") && !one.contains("Lai"));
    assert!(one != svg("regret --environment 'α & β' --size 3 2 --no-change-marks"));
    let panels = svg("regret --environment pair --band quartiles --bound --title 'a <b>' --y-range 0 5");
    assert!(
        panels.matches(">twin<").count() == 1
            && panels.contains("pair(gap=0.4)")
            && panels.contains("a &lt;b&gt;")
            && panels.contains("Lai")
    );
    assert!(svg("regret --over gap --reduce max --x-scale log").contains("Worst-case regret"));
    assert!(svg("'regret against gap'").contains(">gap<"));
    for name in ["f.png", "f.png", "f.pdf", "f.pdf"] {
        sandbox.ok(&format!("plot out shares --strategy twin -o {name}"));
    }
    sandbox.write("f.svg", sandbox.read("f.svg").replace("twin", "ours"));
    for (flags, message) in [
        ("regret -o f.svg", "will not replace"),
        ("regret -o f.jpg", "must end in"),
        ("regrets -o g.svg", "did you mean"),
        ("regret -o g.svg --size 1 1", "too small"),
        ("regret -o g.svg --x-range 5 5", "must rise"),
        ("optimal -o g.svg --band sd", "only for the regret curves"),
        ("optimal -o g.svg --bound", "no Lai-Robbins"),
    ] {
        sandbox.fails(&format!("plot out {flags}"), 2, message);
    }
}

#[test]
fn formulas_and_detectors_are_checked() {
    let error = |environment: &str, strategy: &str| {
        let spec = format!(
            "trials = 2\nhorizon = 20\nenvironment = {{ arms = [0.2, 0.6]{environment} }}\nstrategy = {{ {strategy} }}"
        );
        Spec::parse(&spec).and_then(|spec| spec.run()).err().map_or(String::new(), |error| error.to_string())
    };
    for (environment, strategy, message) in [
        ("", "kind = 'formula', index = 'mean', weight = 'n'", "exclude each other"),
        ("", "kind = 'formula', let.b = 2, index = 'mean'", "nothing uses `b`"),
        ("", "kind = 'formula', let = { a = 'b', b = 'n' }, index = 'a'", "unknown name `b`"),
        ("", "kind = 'formula', let.n = 2, index = 'n'", "a formula's own name"),
        ("", "kind = 'formula', weight = 'mean - 2'", "the weight of arm 0 is -"),
        ("", "kind = 'formula', weight = '0 * n'", "every arm's weight is 0"),
        ("", "kind = 'formula', index = 'binomial(n / 2, 0.5)'", "is NaN"),
        ("", "kind = 'formula', index = 'kl_upper(mean, -ln(t) / n)'", "is NaN"),
        (", mean_at = 'total(mean)'", "kind = 'ucb1'", "belongs only in a formula"),
        ("", "kind = 'ucb1', restart_drift = 0.1", "without `restart`"),
        ("", "kind = 'ucb1', restart = 'glr', restart_drift = 0.1", "to the detector"),
        ("", "kind = 'ucb1', restart = 'glr', window = 5", "one way to forget"),
        ("", "kind = 'exp3', restart = 'glr', restart_scope = 'arm'", "one arm alone"),
        (", drift = 0.1", "kind = 'ucb1', restart = 'oracle'", "only of `changes`"),
    ] {
        assert!(
            error(environment, strategy).contains(message),
            "{strategy}: {}",
            error(environment, strategy)
        );
    }
    let hidden = "trials = 9\nhorizon = 20\nvariables.round = 0\nenvironment.arms = [0, 1]\nstrategy = { kind = 'formula', index = 'mean - round * n' }";
    assert_eq!(column(&run(hidden).summary, "regret_mean"), [1.0]);
}
