//! Times studies through the library, which writes no file: `cargo bench --bench library`.
//! Given the path of a spec, it prints just that study's seconds.

use regret::Spec;
use std::time::Instant;

const TEN: &str = "[0.5, { mean = 0.4, count = 9 }]";
const MANY: &str = "[{ uniform = [0.4, 0.5], count = 10000 }]";

fn main() -> regret::Result<()> {
    if let Some(path) = std::env::args().find(|argument| argument.ends_with(".toml")) {
        println!("{}", best_seconds(&Spec::read(path)?)?);
        return Ok(());
    }
    println!("| Study | `thompson` | `ucb1` | `epsilon-greedy` |\n| --- | --- | --- | --- |");
    for (name, trials, horizon, arms) in [
        ("1 trial × 10 rounds", 1, 10, TEN),
        ("100 trials × 100 rounds", 100, 100, TEN),
        ("10,000 trials × 10,000 rounds", 10_000, 10_000, TEN),
        ("10,000 arms × 64 trials × 15,000 rounds", 64, 15_000, MANY),
    ] {
        print!("| {name} |");
        for kind in ["thompson", "ucb1", "epsilon-greedy"] {
            let text = format!("trials = {trials}\nhorizon = {horizon}\nenvironment.arms = {arms}");
            let spec = Spec::parse(&format!("{text}\nstrategy = [{{ kind = '{kind}' }}]"))?;
            print!(" {:.1} ms |", 1e3 * best_seconds(&spec)?);
        }
        println!();
    }
    Ok(())
}

/// Of as many runs as begin within two seconds.
fn best_seconds(spec: &Spec) -> regret::Result<f64> {
    let (first, mut best) = (Instant::now(), f64::INFINITY);
    while first.elapsed().as_secs() < 2 {
        let start = Instant::now();
        spec.run()?;
        best = best.min(start.elapsed().as_secs_f64());
    }
    Ok(best)
}
