//! No command loses a file.

use crate::common::{SMALL, Sandbox};
use std::fs::{self, File};

const FIGURE: &str = "out/figures/1-pair-regret";

fn finished() -> Sandbox {
    let sandbox = Sandbox::with_spec(SMALL);
    sandbox.ok("run study.toml --out out");
    sandbox
}

#[test]
fn a_replay_page_replaces_only_an_earlier_one() {
    let sandbox = finished();
    let replay = |trial, file: &str| format!("replay out --trial {trial} --strategy ucb1 --html {file}");
    sandbox.ok(&replay(0, "trial.html"));
    sandbox.ok(&replay(1, "trial.html"));
    assert!(sandbox.read("trial.html").contains("Trial 1 of"));

    sandbox.write("edited.html", sandbox.read("trial.html").replace("Trial 1 of", "My favourite"));
    sandbox.write("empty.html", "");
    for file in ["study.toml", "out/trials.parquet", "out/report.html", "edited.html", "empty.html"] {
        let before = fs::read(sandbox.path(file)).unwrap();
        sandbox.fails(&replay(2, file), 2, file);
        assert_eq!(fs::read(sandbox.path(file)).unwrap(), before);
    }
    sandbox.fails(&replay(2, "out"), 2, "will not replace");
}

#[test]
fn figures_that_were_asked_for_outlive_later_runs() {
    let sandbox = finished();
    sandbox.ok("report out --format pdf");
    let pdf =
        |folder: &str| fs::read(sandbox.path(&FIGURE.replace("out", folder)).with_extension("pdf")).unwrap();
    let first = pdf("out");
    sandbox.ok("run study.toml --out out");
    assert!(pdf("out") == first && sandbox.list("out/earlier").is_empty());
    // With more trials the old figure is out of date, so it is kept aside and drawn again.
    sandbox.ok("run study.toml --out out --trials 300");
    assert!(pdf("out/earlier/1") == first && pdf("out") != first);
}

#[test]
fn an_edited_figure_or_a_file_with_a_figures_name_is_left_alone() {
    let sandbox = finished();
    let mine = ["svg", "pdf"].map(|extension| format!("{FIGURE}.{extension}"));
    mine.iter().for_each(|name| sandbox.write(name, "mine"));
    for line in [
        "report out --format pdf",
        "run study.toml --out out",
        "run study.toml --out out --seed 1 --overwrite",
    ] {
        assert!(sandbox.ok(line).stderr.contains("beside it"), "{line}");
        mine.iter().for_each(|name| assert_eq!(sandbox.read(name), "mine"));
    }
    assert!(sandbox.read(&format!("{FIGURE}.2.svg")).contains("<svg"));
    assert!(!sandbox.path(&format!("{FIGURE}.3.svg")).exists());
}

#[test]
fn an_edited_report_or_table_is_never_dropped() {
    for name in ["report.html", "arms.parquet", "manifest.json"] {
        let (sandbox, path) = (finished(), format!("out/{name}"));
        let edited = [&b"mine"[..], &fs::read(sandbox.path(&path)).unwrap(), b"mine"].concat();
        sandbox.write(&path, &edited);
        assert_ne!(sandbox.run("report out").status, Some(0));
        sandbox.ok("run study.toml --out out --overwrite");
        assert_eq!(fs::read(sandbox.path(&format!("out/earlier/1/{name}"))).unwrap(), edited);
        sandbox.ok("verify out");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn what_would_stop_the_swap_is_refused_before_the_run() {
    use std::os::unix::fs::{MetadataExt, symlink};
    let elsewhere = tempfile::tempdir_in("/dev/shm").unwrap();
    for (name, is_link) in itertools::iproduct!(["earlier", ".work", "figures"], [false, true]) {
        let sandbox = finished();
        let (first, path) = (sandbox.tables("out"), sandbox.path("out").join(name));
        if is_link
            && fs::metadata(&elsewhere).unwrap().dev() == fs::metadata(sandbox.path("out")).unwrap().dev()
        {
            continue;
        }
        match (name, is_link) {
            ("figures", false) => continue,
            ("figures", true) => {
                fs::copy(path.join(".written"), elsewhere.path().join(".written")).unwrap();
                fs::remove_dir_all(&path).and_then(|()| symlink(&elsewhere, &path)).unwrap();
            }
            (_, true) => symlink(&elsewhere, &path).unwrap(),
            (_, false) => fs::write(&path, "in the way").unwrap(),
        }
        // The study would take days, so this ends only if the folder is tried first.
        sandbox.fails("run study.toml --out out --seed 2 --trials 1e7 --horizon 1e9", 2, name);
        assert_eq!(sandbox.tables("out"), first);
        fs::remove_file(&path).unwrap();
        sandbox.ok("run study.toml --out out --seed 2");
        assert_eq!(sandbox.tables("out/earlier/1"), first);
    }
}

#[test]
fn a_report_waits_for_a_run_but_not_for_shards() {
    let sandbox = finished();
    let lock = File::options().read(true).write(true).open(sandbox.path("out/.lock")).unwrap();
    lock.lock().unwrap();
    sandbox.fails("report out", 1, "busy");
    lock.unlock().and_then(|()| lock.lock_shared()).unwrap();
    sandbox.ok("report out");
}

/// A limit on each file's size stands in for the disk.
#[cfg(unix)]
#[test]
fn a_full_disk_is_named_and_leaves_no_part_of_a_file() {
    let sandbox = Sandbox::with_spec(SMALL);
    let full = |blocks, line| {
        let ran = sandbox.run_after(&format!("trap '' XFSZ; ulimit -f {blocks}"), line);
        assert!(ran.status == Some(1) && ran.stderr.contains("File too large"), "{ran:?}");
    };
    full(0, "init new.toml");
    assert_eq!(sandbox.list("."), ["study.toml"]);
    sandbox.ok("init new.toml");
    // Each limit cuts the tables at another place: in a page, a header or a footer.
    (1..20).for_each(|blocks| full(blocks, "run study.toml --out out --trials 3000 --horizon 2"));
}
