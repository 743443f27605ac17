//! `regret submit`. The ignored tests need a Slurm, such as the one that `.ci/slurm start` gives.

use crate::common::{Ran, SMALL, Sandbox};
use std::process::Command;
use std::thread::sleep;
use std::time::Duration;

/// A folder whose name would break a careless script, or a pattern for the logs' names.
const AWKWARD: &str = "it's \"my\" $HOME; 5%a";

fn slurm(line: &str) -> String {
    let ran = Ran::of(Command::new("sh").args(["-c", line]));
    assert_eq!(ran.status, Some(0), "{line}: {ran:?}");
    ran.stdout
}

#[track_caller]
fn wait_until(condition: impl Fn() -> bool) {
    for _ in 0..6000 {
        if condition() {
            return;
        }
        sleep(Duration::from_millis(50));
    }
    panic!("gave up waiting:\n{}", slurm("squeue --states=all"));
}

/// Returns the ids of the array and of the merge.
fn submit(sandbox: &Sandbox) -> Vec<String> {
    let out = shlex::try_quote(AWKWARD).unwrap();
    let said = sandbox
        .ok(&format!("submit study.toml --shards 3 --out {out} -- --time=10 --quiet --array=0-2%2"))
        .stdout;
    said.lines()
        .filter_map(|line| Some(line.strip_prefix("Submitted job ")?.split_once(',')?.0.into()))
        .collect()
}

#[test]
fn a_dry_run_shows_the_scripts_and_writes_nothing() {
    let sandbox = Sandbox::with_spec(SMALL);
    let shown = sandbox.ok("submit study.toml --shards 8 --dry-run -- --time=5 --comment 'a b'").stdout;
    for expected in [
        "--time=5 --comment 'a b'",
        "--array=0-7",
        "afterany",
        "$SLURM_ARRAY_TASK_ID/8",
        "SLURM_CPUS_PER_TASK",
    ] {
        assert!(shown.replace("'--time=5'", "--time=5").contains(expected), "{shown}");
    }
    assert_eq!(sandbox.list("."), ["study.toml"]);
    sandbox.fails("submit study.toml --shards 8 -- --array=1-3", 2, "--shards sets");
    sandbox.fails(r"submit study.toml --shards 8 --out 'a\b'", 2, "backslash");
    let without_slurm =
        Ran::of(sandbox.command("submit study.toml --shards 8").env("PATH", sandbox.path("")));
    assert!(
        without_slurm.status == Some(1) && without_slurm.stderr.contains("cannot start"),
        "{without_slurm:?}"
    );
}

/// Stands in for `sbatch` as its manual describes it, and notes each call.
const SBATCH: &str = r#"#!/bin/sh
echo "$* ${SBATCH_ARRAY_INX:+--array=$SBATCH_ARRAY_INX}" >> calls
case " $* " in *" --quiet "* | *" -Q "* | *" -vQ "*) ;; *) echo "$((100 + $(wc -l < calls)));east" ;; esac
"#;

#[test]
fn options_that_would_break_the_two_jobs_are_handled() {
    use std::os::unix::fs::PermissionsExt;
    for options in ["--quiet --array=0-7%2", "-Q -a %2", "-vQ --array 0-7%2", "--quie -a0-7%2"] {
        let sandbox = Sandbox::with_spec(SMALL);
        sandbox.write("bin/sbatch", SBATCH);
        std::fs::set_permissions(sandbox.path("bin/sbatch"), PermissionsExt::from_mode(0o755)).unwrap();
        let line = format!("submit study.toml --shards 8 -- -M east,west {options}");
        let ran = sandbox.run_after("export PATH=\"$PWD/bin:$PATH\" SBATCH_ARRAY_INX=1-3", &line);
        assert!(ran.stdout.replace('\'', "").contains("scancel --clusters=east 102 101"), "{ran:?}");
        let calls = sandbox.read("calls");
        let (array, merge) = calls.split_once('\n').unwrap();
        assert!(array.trim().ends_with("--array=0-7%2"), "{array}");
        assert!(
            merge.trim().ends_with("--clusters=east --dependency=afterany:101") && !merge.contains("%2 "),
            "{merge}"
        );
    }
}

#[test]
#[ignore = "needs Slurm"]
fn a_study_completes_though_a_task_is_killed_and_the_spec_is_edited() {
    let spec = format!(
        "leap = false\n{}",
        SMALL.replace("trials = 200\nhorizon = 50", "trials = 3072\nhorizon = 2e5")
    );
    let sandbox = Sandbox::with_spec(&spec);
    let is_done = |jobs: &[String]| slurm(&format!("squeue --noheader --jobs {}", jobs.join(","))).is_empty();
    let log = |name: String| sandbox.read(&format!("{AWKWARD}/slurm/{name}.log"));

    let jobs = submit(&sandbox);
    sandbox.write("study.toml", "no longer a spec");
    let first_log = sandbox.path(&format!("{AWKWARD}/slurm/shard-{}_0.log", jobs[0]));
    wait_until(|| first_log.exists() || is_done(&jobs));
    slurm(&format!("scancel --full --signal=KILL {}_0", jobs[0]));
    wait_until(|| is_done(&jobs));
    assert!(!log(format!("shard-{}_0", jobs[0])).contains("Saved"), "the task finished before it was killed");
    assert!(log(format!("merge-{}", jobs[1])).contains("Reusing"));

    sandbox.write("study.toml", &spec);
    sandbox.ok("run study.toml --out whole");
    assert_eq!(sandbox.tables(AWKWARD), sandbox.tables("whole"));

    let jobs = submit(&sandbox);
    wait_until(|| is_done(&jobs));
    assert!(log(format!("shard-{}_1", jobs[0])).contains("Saved 0 trials"));
    assert!(log(format!("merge-{}", jobs[1])).contains("; 0 to run"));
}

#[test]
#[ignore = "needs Slurm"]
fn a_refusal_by_sbatch_is_passed_on() {
    Sandbox::with_spec(SMALL).fails(
        "submit study.toml --shards 2 -- --partition=none",
        1,
        "invalid partition",
    );
}
