//! Times each fast path on and off, on a study that it is meant for: `cargo bench --bench fast_paths`.
//! A new path should gain at least 1.5×, with AVX2 too.

use regret::{FastPath, InstructionSet, Runner, Spec, Usage};
use std::time::Instant;

const THREE: &str = "arms = [0.3, 0.4, 0.5]";
const TEN: &str = "arms = [0.5, { mean = 0.4, count = 9 }]";

/// The path, a strategy, an environment, the trials and the horizon.
const STUDIES: &[(FastPath, &str, &str, u64, u64)] = &[
    (FastPath::Leaps, "thompson", TEN, 64, 1_000_000),
    (FastPath::Leaps, "ucb1", TEN, 64, 20_000_000),
    (FastPath::Leaps, "epsilon-greedy", TEN, 64, 3_000_000),
    (FastPath::WholeBatches, "thompson", "arms = [0.02, 0.021, 0.023], batch = 1e5", 64, 1_400_000),
    (FastPath::FusedRounds, "ucb1", THREE, 4096, 10_000),
    (FastPath::FusedRounds, "ucb1", TEN, 4096, 10_000),
    (FastPath::FusedRounds, "epsilon-greedy", THREE, 4096, 10_000),
    (FastPath::FusedRounds, "epsilon-greedy", TEN, 4096, 10_000),
    (FastPath::CachedLeader, "epsilon-greedy", "arms = [{ uniform = [0, 1], count = 50 }]", 1024, 10_000),
    (FastPath::TiedLeaders, "epsilon-greedy", "arms = [{ uniform = [0, 1], count = 3000 }]", 256, 10_000),
    (FastPath::Tree, "ucb1", "arms = [{ uniform = [0, 1], count = 3000 }]", 64, 20_000),
    (FastPath::Threshold, "thompson", "arms = [{ uniform = [0, 1], count = 1000 }]", 32, 10_000),
    (FastPath::UnevenLanes, "thompson", "arms = [0.3, 0.4, 0.5], delay = { mean = 500 }", 256, 10_000),
    (FastPath::StoppedTrials, "lucb", "arms = [0.3, 0.5]", 256, 1_000_000),
    (FastPath::F32, "thompson", TEN, 1024, 10_000),
    (FastPath::F32, "ucb1", TEN, 4096, 10_000),
    (FastPath::F32, "epsilon-greedy", TEN, 4096, 10_000),
];

fn main() -> regret::Result<()> {
    let sets: Vec<_> = InstructionSet::available().into_iter().skip(1).collect();
    let headings: String = sets.iter().map(|set| format!(" Gain with {} |", set.name())).collect();
    println!("| Path | Strategy | Arms | Rounds |{headings}\n|{}", " --- |".repeat(4 + sets.len()));
    for &(path, kind, environment, trials, horizon) in STUDIES {
        let spec = Spec::parse(&format!("environment = {{ {environment} }}"))?
            .strategy(kind)
            .trials(trials)
            .horizon(horizon);
        print!("| {path:?} | `{kind}` | {} | {horizon} |", spec.resolve()?.cells()[0].arms());
        for &set in &sets {
            let runner = Runner::new().threads(1).instruction_set(set);
            let off = best_seconds(&runner, &spec.clone().fast_path(path, Usage::Never), path, false)?;
            print!(" {:.1}× |", off / best_seconds(&runner, &spec, path, true)?);
        }
        println!();
    }
    Ok(())
}

/// Of as many runs as begin within two seconds.
fn best_seconds(runner: &Runner, spec: &Spec, path: FastPath, is_taken: bool) -> regret::Result<f64> {
    let (first, mut best) = (Instant::now(), f64::INFINITY);
    while first.elapsed().as_secs() < 2 {
        let start = Instant::now();
        let tables = runner.run_plain(spec)?;
        best = best.min(start.elapsed().as_secs_f64());
        assert_eq!(tables.fast_paths()[0].contains(&path), is_taken, "{path:?}");
    }
    Ok(best)
}
