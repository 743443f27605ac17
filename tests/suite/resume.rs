//! Whole, killed, extended or in shards: the values are the same, and finished work is not done twice.

use crate::common::{SMALL, Sandbox};
use itertools::Itertools;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro128PlusPlus;
use std::fs;
use std::process::Stdio;
use std::thread::sleep;
use std::time::Instant;

/// 21 blocks, of values that a sum in floats would round differently in each order.
const BLOCKS: &str = r#"
trials = 100_000
horizon = 6
detail = true
environment = { arms = [{ uniform = [0, 1], count = 2 }] }
strategy = { kind = "epsilon-greedy", epsilon = [0.1, 0.2, 0.3] }
"#;

/// The hashes of a folder's values.
fn values(sandbox: &Sandbox, folder: &str) -> serde_json::Value {
    let manifest: serde_json::Value =
        serde_json::from_str(&sandbox.read(&format!("{folder}/manifest.json"))).unwrap();
    assert!(manifest["values"]["curves"].is_string());
    manifest["values"].clone()
}

fn whole(sandbox: &Sandbox) -> serde_json::Value {
    sandbox.ok("run study.toml --out whole --threads 1");
    values(sandbox, "whole")
}

#[test]
fn shards_in_any_number_and_order_merge_to_the_whole() {
    let sandbox = Sandbox::with_spec(BLOCKS);
    let whole = whole(&sandbox);
    for count in [1, 3, 17] {
        // All at once, the last first, and shard 0 twice.
        let line = |index| format!("run study.toml --out of-{count} --shard {index}/{count} --quiet");
        let shards = (0..count).rev().chain([0]).map(|index| sandbox.command(&line(index)).spawn().unwrap());
        for mut shard in shards.collect_vec() {
            assert!(shard.wait().unwrap().success());
        }
        assert!(sandbox.ok(&format!("run study.toml --out of-{count}")).stderr.contains("; 0 to run"));
        assert_eq!(values(&sandbox, &format!("of-{count}")), whole);
        assert_eq!(sandbox.list(&format!("of-{count}")), sandbox.list("whole"));
    }
}

#[test]
fn a_merge_runs_what_shards_left_out_even_if_they_overlap() {
    let sandbox = Sandbox::with_spec(BLOCKS);
    assert!(sandbox.ok("run study.toml --out out --shard 20/21").stderr.contains("Saved 1,696 trials"));
    assert!(sandbox.ok("run study.toml --out out --shard 20/21").stderr.contains("Saved 0 trials"));
    sandbox.ok("run study.toml --out out --shard 0/2");
    sandbox.fails("export out summary", 2, "unfinished");
    sandbox.ok("run study.toml --out other --shard 0/3");
    let journal = &sandbox.list("other/.work")[0];
    fs::rename(sandbox.path("other/.work").join(journal), sandbox.path("out/.work").join(journal)).unwrap();
    sandbox.ok("run study.toml --out out");
    assert_eq!(values(&sandbox, "out"), whole(&sandbox));
}

#[test]
fn killed_at_fifty_random_moments() {
    let spec = SMALL.replace("trials = 200\nhorizon = 50", "trials = 1000\nhorizon = 1000\nrecord = 9");
    let sandbox = Sandbox::with_spec(&spec);
    sandbox.ok("run study.toml --out before --seed 1 --trials 9");
    let start = Instant::now();
    let (whole, duration) = (whole(&sandbox), start.elapsed());
    let mut rng = Xoshiro128PlusPlus::seed_from_u64(1);
    for study in 0..10 {
        sandbox.ok(&format!("run study.toml --out {study} --seed 1 --trials 9"));
        let line = format!("run study.toml --out {study} --threads 4 --save-every 0 --quiet");
        for _ in 0..5 {
            let mut child = sandbox.command(&line).stdout(Stdio::null()).spawn().unwrap();
            sleep(duration.mul_f64(0.7 * rng.random::<f64>()));
            child.kill().unwrap();
            assert_ne!(child.wait().unwrap().code().filter(|_| cfg!(unix)), Some(1));
        }
        sandbox.ok(&line);
        assert_eq!(values(&sandbox, &study.to_string()), whole);
        assert_eq!(sandbox.list(&format!("{study}/earlier")), ["1"]);
        assert_eq!(sandbox.tables(&format!("{study}/earlier/1")), sandbox.tables("before"));
    }
}

#[test]
fn a_killed_run_keeps_its_finished_trials() {
    let sandbox = Sandbox::with_spec(&format!("leap = false\nrecord = 2\n{}", SMALL.replace("200", "2e7")));
    let mut child = sandbox.command("run study.toml --out out --threads 1 --save-every 0").spawn().unwrap();
    let size =
        |name: &String| fs::metadata(sandbox.path("out/.work").join(name)).map_or(0, |file| file.len());
    // More than any one block's rows.
    while sandbox.list("out/.work").iter().map(size).sum::<u64>() < 1 << 20 {
        assert!(child.try_wait().unwrap().is_none());
        sleep(std::time::Duration::from_millis(5));
    }
    child.kill().and_then(|()| child.wait()).unwrap();
    assert!(
        sandbox.ok("run study.toml --out out --trials 20000").stderr.contains("Reusing 16,384 of 40,000")
    );
    sandbox.ok("verify out");
}

/// A limit on each file's size stands in for the disk: the write that passes it is cut short, and fails.
#[cfg(unix)]
#[test]
fn a_run_that_fills_the_disk_resumes_once_there_is_space() {
    let sandbox = Sandbox::with_spec(&BLOCKS.replace("100_000", "2000"));
    let whole = whole(&sandbox);
    sandbox.ok("run study.toml --out before --seed 1 --trials 9");
    for (blocks, save_every, full) in [(0, 0, ".journal"), (400, 0, ".journal"), (20, 1000, "staging")] {
        let out = format!("{blocks}-blocks");
        sandbox.ok(&format!("run study.toml --out {out} --seed 1 --trials 9"));
        let line = format!("run study.toml --out {out} --threads 1 --save-every {save_every}");
        let ran = sandbox.run_after(&format!("trap '' XFSZ; ulimit -f {blocks}"), &line);
        assert!(
            ran.status == Some(1) && ran.stderr.contains(full) && ran.stderr.contains("too large"),
            "{ran:?}"
        );
        assert_eq!(sandbox.tables(&out), sandbox.tables("before"));

        let notes = sandbox.ok(&line).stderr;
        assert_eq!(notes.contains("Reusing"), blocks == 400, "{notes}");
        assert_eq!(values(&sandbox, &out), whole);
        assert!(!sandbox.path(&out).join(".work").exists());
    }
}

#[test]
fn extending_runs_only_what_is_new() {
    let spec = |trials, strategies: &str| {
        format!(
            "trials = {trials}\nhorizon = 30\ndetail = true\nenvironment.arms = [0.1, 0.2, 0.4]\nstrategy = [{strategies}]"
        )
    };
    let sandbox = Sandbox::with_spec(&spec(101, "{ kind = 'ucb1' }"));
    sandbox.ok("run study.toml --out out");
    for (trials, strategies, note) in [
        (333, "{ kind = 'ucb1' }", "Reusing 101 of 333 trials; 232 to run"),
        (333, "{ kind = 'epsilon-greedy', epsilon = 0.1 }, { kind = 'ucb1' }", "; 333 to run"),
        (
            333,
            "{ kind = 'ucb1', name = 'U' }, { kind = 'epsilon-greedy', epsilon = [0.2, 0.1] }",
            "; 333 to run",
        ),
        (
            333,
            "{ kind = 'epsilon-greedy', epsilon = [0.1, 0.2], name = 'E' }, { kind = 'ucb1' }",
            "; 0 to run",
        ),
    ] {
        sandbox.write("study.toml", spec(trials, strategies));
        let notes = sandbox.ok("run study.toml --out out").stderr;
        assert!(notes.contains(note) && !notes.contains("earlier"), "{notes}");
        fs::remove_dir_all(sandbox.path("whole")).ok();
        assert_eq!(values(&sandbox, "out"), whole(&sandbox));
    }
}

#[test]
fn damaged_work_is_noticed_and_run_again() {
    let sandbox = Sandbox::with_spec(SMALL);
    let whole = whole(&sandbox);
    let faults: [fn(&mut Vec<u8>); 4] = [
        |bytes| bytes.truncate(bytes.len() - 1),
        |bytes| bytes[5] ^= 1,
        |bytes| bytes[50] ^= 1,
        |bytes| *bytes.last_mut().unwrap() ^= 1,
    ];
    for (index, fault) in faults.into_iter().enumerate() {
        sandbox.ok(&format!("run study.toml --out {index} --shard 0/1"));
        let journal = format!("{index}/.work/{}", sandbox.list(&format!("{index}/.work"))[0]);
        for file in [journal, format!("{index}/extend.bin"), format!("{index}/trials.parquet")] {
            let mut bytes = fs::read(sandbox.path(&file)).unwrap();
            fault(&mut bytes);
            sandbox.write(&file, bytes);
            assert!(
                sandbox.ok(&format!("run study.toml --out {index}")).stderr.contains("damaged"),
                "{file}"
            );
            assert_eq!(values(&sandbox, &index.to_string()), whole);
        }
    }
}

#[test]
fn another_studys_unfinished_work_is_kept() {
    let sandbox = Sandbox::with_spec(SMALL);
    sandbox.ok("run study.toml --out out --shard 0/1");
    assert!(sandbox.ok("run study.toml --out out --seed 1").stderr.contains("Kept"));
    assert!(sandbox.ok("run study.toml --out out").stderr.contains("; 0 to run"));
    assert!(!sandbox.path("out/.work").exists());
}
