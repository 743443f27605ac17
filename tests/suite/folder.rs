//! A results folder never loses a result, and never passes off a broken one as whole.

use crate::common::{SMALL, Sandbox};
use regret::{Folder, Runner, Spec, Table};
use std::fs::{self, File};

const READERS: [&str; 5] =
    ["verify out", "export out arms", "compare out", "report out", "replay out --trial 0 --strategy ucb1"];

fn finished() -> Sandbox {
    let sandbox = Sandbox::with_spec(SMALL);
    sandbox.ok("run study.toml --out out");
    sandbox
}

#[test]
fn results_that_a_run_lacks_move_to_earlier() {
    let sandbox = finished();
    let first = sandbox.tables("out");
    assert!(sandbox.ok("run study.toml --out out --seed 1").stderr.contains("earlier"));
    let second = sandbox.tables("out");
    sandbox.ok("run study.toml --out out --seed 1 --trials 100");
    assert_ne!(first, second);
    assert_eq!([sandbox.tables("out/earlier/1"), sandbox.tables("out/earlier/2")], [first, second]);
    sandbox.ok("verify out/earlier/1");
    assert!(
        sandbox.path("out/earlier/1/report.html").exists()
            && !sandbox.list("out/earlier/1/figures").is_empty()
    );

    sandbox.ok("run study.toml --out out --seed 1 --trials 300");
    sandbox.ok("run study.toml --out out --seed 2 --overwrite");
    assert_eq!(sandbox.list("out/earlier"), ["1", "2"]);
}

#[test]
fn other_files_are_never_touched() {
    let sandbox = finished();
    let mine = ["notes.txt", "report.partial", "figures/mine.svg", "inputs/mine.parquet", "detail.parquet"];
    let mine = mine.map(|name| format!("out/{name}"));
    mine.iter().for_each(|name| sandbox.write(name, "mine"));
    sandbox.ok("run study.toml --out out --seed 1");
    sandbox.ok("run study.toml --out out --seed 2 --overwrite");
    mine.iter().for_each(|name| assert_eq!(sandbox.read(name), "mine"));

    for name in ["manifest.json", "summary.parquet", "report.html"] {
        let path = format!("with-{name}/{name}");
        sandbox.write(&path, "{}");
        sandbox.fails(
            &format!("run study.toml --out with-{name} --overwrite"),
            2,
            "not one of regret's files",
        );
        assert_eq!(sandbox.read(&path), "{}");
    }
}

#[test]
fn a_folder_keeps_its_data() {
    let sandbox = Sandbox::with_spec(
        "trials = 5\nenvironment = { kind = 'table', path = 'a.csv' }\nstrategy.kind = 'ucb1'",
    );
    sandbox.write("a.csv", "x,y\n0,1\n1,1\n0,0\n");
    assert!(sandbox.ok("run study.toml --out out").stderr.contains("3 rows"));
    sandbox.write("a.csv", "x,y\n1,0\n1,1\n0,0\n");
    sandbox.ok("run study.toml --out out");
    fs::remove_file(sandbox.path("a.csv")).unwrap();
    for folder in ["out", "out/earlier/1"] {
        sandbox.ok(&format!("verify {folder}"));
        assert_eq!(sandbox.list(&format!("{folder}/inputs")).len(), 1);
    }
}

#[test]
fn every_command_notices_a_broken_folder_and_a_run_repairs_it() {
    let sandbox = finished();
    let whole = sandbox.tables("out");
    sandbox.ok("run study.toml --out other --seed 1");
    let table = sandbox.path("out/trials.parquet");
    let faults: [(&str, &dyn Fn()); 3] = [
        ("from another run", &|| drop(fs::copy(sandbox.path("other/trials.parquet"), &table))),
        ("damaged", &|| File::options().write(true).open(&table).unwrap().set_len(999).unwrap()),
        ("missing", &|| fs::remove_file(&table).unwrap()),
    ];
    for (message, fault) in faults {
        fault();
        READERS.iter().for_each(|line| drop(sandbox.fails(line, 1, message)));
        sandbox.ok("run study.toml --out out");
        assert_eq!(sandbox.tables("out"), whole);
    }
}

#[test]
fn a_table_with_a_flipped_bit_is_read_whole_as_it_was_or_not_at_all() {
    let sandbox = Sandbox::new();
    let (spec, out) = (Spec::parse(SMALL).unwrap().trials(3), sandbox.path("out"));
    let whole = Runner::new().run_into(&spec, &out).unwrap().read(Table::Trials).unwrap();
    let bytes = fs::read(out.join("trials.parquet")).unwrap();
    let (rest, end) = bytes.split_last_chunk::<8>().unwrap();
    let footer = u32::from_le_bytes(*end.first_chunk().unwrap()) as usize;
    for at in 0..rest.len() - footer {
        let mut damaged = bytes.clone();
        damaged[at] ^= 1;
        sandbox.write("out/trials.parquet", damaged);
        match Folder::open(&out).and_then(|folder| folder.read(Table::Trials)) {
            Ok(read) => assert_eq!(read, whole, "byte {at}"),
            Err(error) => assert!(error.to_string().contains("run the study again"), "byte {at}: {error}"),
        }
    }
}

#[test]
fn an_interrupted_swap_is_finished_by_the_next_run() {
    let sandbox = finished();
    let first = sandbox.tables("out");
    // A run that was killed once it had written its plan, and moved one table aside and another in.
    sandbox.ok("run study.toml --out next --seed 1");
    let names = ["curves", "pulls", "trials", "arms", "summary"].map(|table| format!("{table}.parquet"));
    let names = [&names[..], &["extend.bin".into(), "manifest.json".into()]].concat();
    let plan = serde_json::json!({ "old": names, "earlier": 1, "new": names });
    sandbox.write("next/swap.json", plan.to_string());
    for (from, to) in [
        ("next", "out/.work/staging"),
        ("out/curves.parquet", "out/earlier/1/curves.parquet"),
        ("out/.work/staging/curves.parquet", "out/curves.parquet"),
    ] {
        fs::create_dir_all(sandbox.path(to).parent().unwrap()).unwrap();
        fs::rename(sandbox.path(from), sandbox.path(to)).unwrap();
    }
    sandbox.fails("verify out", 1, "part way");
    assert!(sandbox.ok("run study.toml --out out --seed 1").stderr.contains("; 0 to run"));
    assert_eq!(sandbox.tables("out/earlier/1"), first);
    sandbox.ok("verify out");
}

#[test]
fn other_versions_and_edits_get_clear_messages() {
    let sandbox = finished();
    let manifest = sandbox.read("out/manifest.json");
    let edit = |from, to| sandbox.write("out/manifest.json", manifest.replace(from, to));

    edit(r#""format_version": "#, r#""format_version": 9"#);
    for line in READERS.into_iter().chain(["run study.toml --out out --overwrite"]) {
        sandbox.fails(line, 2, "install a newer regret");
    }
    edit(r#""horizon": 50"#, r#""horizon": 0"#);
    sandbox.fails("verify out", 1, "edited");

    edit(r#""engine_version": "#, r#""engine_version": 99"#);
    let ran = sandbox.fails("verify out", 1, concat!("regret ", env!("CARGO_PKG_VERSION"), " reproduces it"));
    assert!(ran.stderr.contains("match the manifest's hashes"));
    sandbox.ok("export out summary");
    assert!(sandbox.ok("run study.toml --out out").stderr.contains("earlier"));
}

#[test]
fn a_folder_is_busy_while_a_run_holds_it() {
    let sandbox = finished();
    let lock = File::options().read(true).write(true).open(sandbox.path("out/.lock")).unwrap();
    lock.lock_shared().unwrap();
    sandbox.ok("run study.toml --out out --shard 0/2");
    sandbox.fails("run study.toml --out out", 1, "busy");
    lock.unlock().unwrap();
    lock.lock().unwrap();
    sandbox.fails("run study.toml --out out --shard 0/2", 1, "busy");
    lock.unlock().unwrap();
    sandbox.ok("run study.toml --out out");
}
