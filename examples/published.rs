//! Runs the studies in `experiments/published`, and prints our figures beside the published ones.
//! Exits with 1 if any disagree for no known cause. `docs/published.md` has the rules.

use itertools::{Itertools, iproduct, izip};
use regret::polars::prelude::DataFrame;
use regret::{Data, Result, Results, Section, Spec};
use statrs::distribution::{ContinuousCDF, Normal};
use std::process::ExitCode;

/// A cell's environment and strategy, by their labels.
type Cell<'a> = (&'a str, &'a str);

fn main() -> Result<ExitCode> {
    println!("| Study | Environment | Strategy | Figure | Published | Ours | Allowed | Agrees |");
    println!("| --- | --- | --- | --- | --: | --: | --: | --- |");
    let mut agree = true;
    for study in [
        baudry_fixed,
        baudry_random,
        baudry_clipped,
        smpybandits,
        besson,
        gittins,
        auer,
        sutton_barto,
        garivier_kaufmann,
        adaptr,
    ] {
        agree &= study()?.agrees;
    }
    Ok(if agree { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn baudry_fixed() -> Result<Study> {
    let mut study = Study::run("baudry-2020")?;
    for (cell, mean, sd) in [
        (("0.8, 0.9", "thompson"), 11.2, 10.0),
        (("0.5, 0.6", "thompson"), 22.9, 29.2),
        (("ten low rates", "thompson"), 94.2, 15.8),
        (("two Gaussian", "thompson"), 24.4, 17.1),
        (("four Gaussian", "thompson"), 73.5, 107.8),
        (("two exponential", "thompson"), 48.2, 191.8),
        (("two exponential", "imed"), 40.0, 78.4),
        (("four exponential", "thompson"), 258.3, 519.6),
        (("four exponential", "imed"), 234.6, 126.6),
        (("0.5, 0.6", "phe"), 24.0, 22.0),
        (("ten low rates", "phe"), 248.1, 25.5),
        (("0.5, 0.6", "rb-sda"), 22.0, 34.5),
        (("ten low rates", "rb-sda"), 89.0, 19.8),
        (("two exponential", "rb-sda"), 44.8, 121.4),
        (("four exponential", "rb-sda"), 272.6, 692.2),
    ] {
        study.regret(cell, 20_000, mean, Some(sd), 5000)?;
    }
    Ok(study)
}

fn baudry_random() -> Result<Study> {
    let mut study = Study::run("baudry-2020-random")?;
    for (cell, means) in [
        (("Bernoulli", "thompson"), [13.8, 27.8, 45.8, 52.2]),
        (("Gaussian", "thompson"), [41.2, 76.4, 118.5, 132.6]),
    ] {
        for (round, mean) in izip!([100, 1000, 10_000, 20_000], means) {
            study.regret(cell, round, mean, None, 10_000)?;
        }
    }
    for (cell, mean) in [
        (("Bernoulli", "imed"), 57.6),
        (("Gaussian", "imed"), 138.1),
        (("Bernoulli", "phe"), 85.6),
        (("Bernoulli", "rb-sda"), 57.7),
        (("Gaussian", "rb-sda"), 125.7),
    ] {
        study.regret(cell, 20_000, mean, None, 10_000)?;
    }
    Ok(study)
}

/// Each arm is a log of 10,000 evenly spaced quantiles of a normal distribution, clipped to [0, 1].
fn baudry_clipped() -> Result<Study> {
    let rows = || iproduct!([0.5, 0.6], 0..10_000);
    let reward = |(mean, row): (f64, i32)| {
        (mean + 0.1 * Normal::standard().inverse_cdf((f64::from(row) + 0.5) / 1e4)).clamp(0.0, 1.0)
    };
    let data = Data::new().numbers("arm", rows().map(|row| row.0)).numbers("reward", rows().map(reward));
    let log = Section::kind("log")
        .set("name", "clipped")
        .set("arm", "arm")
        .set("reward", "reward")
        .set("means", "observed");
    let spec = Spec::new().trials(1000).horizon(20_000).environment(log.data(data));
    let spec = spec.strategy(Section::kind("thompson").set("name", "thompson").set("warm_up", 1));
    let spec = spec.strategy("phe").strategy("rb-sda").strategy("npts");
    let mut study = Study::new("baudry-2020-clipped", spec.run()?);
    for (strategy, mean, sd) in
        [("thompson", 21.9, 20.4), ("phe", 22.3, 2.6), ("rb-sda", 1.4, 1.1), ("npts", 4.2, 0.6)]
    {
        study.regret(("clipped", strategy), 20_000, mean, Some(sd), 5000)?;
    }
    Ok(study)
}

/// An index is the sure reward at which the first pull changes sides. An arm with a very strong prior stands for that.
fn gittins() -> Result<Study> {
    let first_pull = |[a, b]: [f64; 2], sure: f64| {
        let priors = vec![vec![a, b], vec![1e9 * sure, 1e9 * (1.0 - sure)]];
        let strategy = Section::kind("gittins").set("gamma", 0.9).set("priors", priors);
        Spec::new().trials(1).horizon(1).environment([0.0, 1.0]).strategy(strategy).run()
    };
    let mut study = Study::new("gittins", first_pull([1.0, 1.0], 0.5)?);
    for (shapes @ [a, b], theirs) in
        [([1.0, 1.0], 0.7029), ([2.0, 1.0], 0.8001), ([1.0, 2.0], 0.5001), ([2.0, 2.0], 0.6346)]
    {
        let (mut low, mut high) = (0.0_f64, 1.0);
        while high - low > 1e-6 {
            let sure = low.midpoint(high);
            let regret = first_pull(shapes, sure)?.summary.column("regret_mean")?.f64()?.get(0);
            (low, high) = if regret == Some(1.0) { (sure, high) } else { (low, sure) };
        }
        let values = [&*theirs.to_string(), &format!("{low:.5}"), "± 0.00005"];
        study.row(
            (&format!("Beta({a}, {b})"), "gittins(gamma=0.9)"),
            "Index",
            values,
            (low - theirs).abs() <= 5e-5,
        );
    }
    Ok(study)
}

fn smpybandits() -> Result<Study> {
    let mut study = Study::run("smpybandits")?;
    for (environment, constant, last_digit, means) in
        [("evenly spaced", 7.52, 0.01, [330.67, 51.6]), ("close at the top", 101.0, 1.0, [236.9, 73.0])]
    {
        let bound = value(&study.results.summary, (environment, "ucb1(c=2)"), 10_000, "lower_bound")?;
        let ours = bound / 10_000_f64.ln();
        study.compare((environment, ""), "Lai-Robbins constant", constant, ours, last_digit / 2.0);
        for (strategy, mean) in izip!(["ucb1(c=2)", "ucb1(c=0.25)"], means) {
            study.regret((environment, strategy), 10_000, mean, None, 100)?;
        }
    }
    Ok(study)
}

fn besson() -> Result<Study> {
    let mut study = Study::run("besson-2019")?;
    for (strategy, mean, sd) in [
        ("thompson", 493.0, 175.0),
        ("kl-ucb", 270.0, 76.0),
        ("oracle", 37.0, 37.0),
        ("glr(restart_scope=arm)", 74.0, 31.0),
        ("glr(restart_scope=all)", 97.0, 32.0),
        ("sliding", 177.0, 34.0),
        ("window", 290.0, 29.0),
    ] {
        study.regret(("problem 1", strategy), 5000, mean, Some(sd), 1000)?;
    }
    study.has_known_cause = true;
    for (strategy, mean, sd) in [("cusum", 148.0, 32.0), ("exp3.s", 352.0, 51.0)] {
        study.regret(("problem 1", strategy), 5000, mean, Some(sd), 1000)?;
    }
    Ok(study)
}

fn auer() -> Result<Study> {
    let mut study = Study::run("auer-2002")?;
    // Rare trials lose thousands here, so the noise in their 100 runs is far more than that in reading the plot.
    study.regret(("0.55, 0.45", "ucb-tuned"), 100_000, 23.0, None, 100)?;
    for (environment, regret) in [("0.9, nine of 0.6", 80.0), ("0.9 down to 0.6", 146.0)] {
        let cell = (environment, "ucb-tuned");
        study.plotted(cell, "Regret at 100000", regret, study.curve(cell, 100_000, "regret_mean")?);
    }
    Ok(study)
}

fn sutton_barto() -> Result<Study> {
    let mut study = Study::run("sutton-barto")?;
    let mut rewards = Vec::new();
    for (epsilon, reward) in [(0.0, 1.0), (0.01, 1.3), (0.1, 1.4)] {
        let cell = ("testbed", &*format!("greedy(epsilon={epsilon})"));
        let ours = study.curve(cell, 1000, "round_reward_mean")?;
        study.plotted(cell, "Reward in round 1000", reward, ours);
        rewards.push(ours);
    }
    let rises = rewards.is_sorted_by(|a, b| a < b);
    study.row(("testbed", ""), "Reward rises with epsilon", ["yes", yes_or_no(rises), ""], rises);
    let best = rewards[0] + study.curve(("testbed", "greedy(epsilon=0)"), 1000, "round_regret_mean")?;
    study.plotted(("testbed", ""), "Best arm's mean", 1.54, best);
    Ok(study)
}

fn garivier_kaufmann() -> Result<Study> {
    let mut study = Study::run("garivier-kaufmann-2016")?;
    for (strategy, mean) in [("track-and-stop", 4052.0), ("lucb", 8437.0)] {
        let cell = ("four arms", strategy);
        study.mean(cell, "Pulls", &study.trials(cell, "duration")?, mean, None, 3000);
    }
    Ok(study)
}

fn adaptr() -> Result<Study> {
    let mut study = Study::read("adaptr", "clinical")?;
    for (environment, size, sd, percentages) in
        [("no difference", 1749.6, 374.0, [4.8, 38.1]), ("B is best", 1242.3, 531.0, [73.1, 14.6])]
    {
        let cell = (environment, "adaptive");
        // No patient is added while the last outcomes are awaited.
        let sizes = study.trials(cell, "duration")?.iter().map(|rounds| rounds.min(2000.0)).collect_vec();
        study.mean(cell, "Patients", &sizes, size, Some(sd), 1000);
        for (figure, column, theirs) in
            izip!(["Superior, %", "Equivalent, %"], ["winner_rate", "equivalent_rate"], percentages)
        {
            let ours = 100.0 * value(&study.results.summary, cell, 2000, column)?;
            let error = (ours * (100.0 - ours) * (1.0 / 1000.0 + 1.0 / sizes.len() as f64)).sqrt();
            study.compare(cell, figure, theirs, ours, 4.0 * error);
        }
    }
    Ok(study)
}

struct Study {
    name: &'static str,
    results: Results,
    agrees: bool,
    /// Whether `docs/published.md` says why the next figures differ.
    has_known_cause: bool,
}

impl Study {
    fn new(name: &'static str, results: Results) -> Self {
        Self { name, results, agrees: true, has_known_cause: false }
    }
    fn run(name: &'static str) -> Result<Self> {
        Self::read(name, &format!("published/{name}"))
    }

    fn read(name: &'static str, file: &str) -> Result<Self> {
        let spec = Spec::read(format!("{}/experiments/{file}.toml", env!("CARGO_MANIFEST_DIR")))?;
        Ok(Self::new(name, spec.run()?))
    }

    fn curve(&self, cell: Cell, round: i64, column: &str) -> Result<f64> {
        value(&self.results.curves, cell, round, column)
    }

    fn trials(&self, (environment, strategy): Cell, column: &str) -> Result<Vec<f64>> {
        let (number, count) =
            (self.results.study.find_cell(environment, strategy)?, self.results.study.trials() as usize);
        let values = self.results.trials.column(column)?.i64()?.into_no_null_iter();
        Ok(values.skip(number * count).take(count).map(|value| value as f64).collect())
    }

    /// As [`Self::regret`], for the mean of our `values`.
    fn mean(&mut self, cell: Cell, figure: &str, values: &[f64], theirs: f64, sd: Option<f64>, runs: u32) {
        let count = values.len() as f64;
        let ours = values.iter().sum::<f64>() / count;
        let our_sd = (values.iter().map(|value| (value - ours).powi(2)).sum::<f64>() / (count - 1.0)).sqrt();
        let error = (sd.unwrap_or(our_sd) / f64::from(runs).sqrt()).hypot(our_sd / count.sqrt());
        self.compare(cell, figure, theirs, ours, 4.0 * error);
    }

    /// A mean over `runs` may differ by four standard errors of the difference. Our sd stands in for a missing one.
    fn regret(&mut self, cell: Cell, round: i64, mean: f64, sd: Option<f64>, runs: u32) -> Result<()> {
        let their_error = sd.unwrap_or(self.curve(cell, round, "regret_sd")?) / f64::from(runs).sqrt();
        let allowed = 4.0 * their_error.hypot(self.curve(cell, round, "regret_se")?);
        let ours = self.curve(cell, round, "regret_mean")?;
        self.compare(cell, &format!("Regret at {round}"), mean, ours, allowed);
        Ok(())
    }

    /// A value read from a plot is good to 10%.
    fn plotted(&mut self, cell: Cell, figure: &str, theirs: f64, ours: f64) {
        self.compare(cell, figure, theirs, ours, 0.1 * theirs);
    }

    fn compare(&mut self, cell: Cell, figure: &str, theirs: f64, ours: f64, allowed: f64) {
        let digits = if theirs < 10.0 { 3 } else { 2 };
        let values = [theirs.to_string(), format!("{ours:.digits$}"), format!("± {allowed:.digits$}")];
        self.row(cell, figure, values.each_ref().map(String::as_str), (ours - theirs).abs() <= allowed);
    }

    fn row(&mut self, (environment, strategy): Cell, figure: &str, values: [&str; 3], agrees: bool) {
        let cells = [self.name, environment, strategy, figure].into_iter().chain(values);
        let verdict = if self.has_known_cause && !agrees { "no: see above" } else { yes_or_no(agrees) };
        println!("| {} |", cells.chain([verdict]).format(" | "));
        self.agrees &= agrees || self.has_known_cause;
    }
}

/// A cell's value at a round, from the curves or the summary.
fn value(table: &DataFrame, cell: Cell, round: i64, column: &str) -> Result<f64> {
    let rounds = table.column("round").or_else(|_| table.column("horizon"))?.i64()?;
    let (environments, strategies) = (table.column("environment")?.str()?, table.column("strategy")?.str()?);
    let wanted = (Some(cell.0), Some(cell.1), Some(round));
    let row = izip!(environments.iter(), strategies.iter(), rounds.iter()).position(|key| key == wanted);
    let row = row.unwrap_or_else(|| panic!("the spec has no {cell:?} at round {round}"));
    Ok(table.column(column)?.f64()?.get(row).unwrap_or(f64::NAN))
}

fn yes_or_no(answer: bool) -> &'static str {
    if answer { "yes" } else { "NO" }
}
