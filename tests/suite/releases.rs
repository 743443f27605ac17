//! Folders from earlier and later releases.

use crate::common::{SMALL, Sandbox};
use itertools::Itertools;
use serde_json::{Value, json};
use std::fs;
use std::path::Path;

/// A sandbox with a copy of a stored folder in `out`.
fn copy_of(stored: &str) -> Sandbox {
    fn copy(sandbox: &Sandbox, from: &Path, to: &str) {
        for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
            let to = format!("{to}/{}", entry.file_name().display());
            match entry.path() {
                path if path.is_dir() => copy(sandbox, &path, &to),
                path => sandbox.write(&to, fs::read(path).unwrap()),
            }
        }
    }
    let sandbox = Sandbox::new();
    copy(&sandbox, &Path::new(env!("CARGO_MANIFEST_DIR")).join("tests").join(stored), "out");
    sandbox
}

/// `tests/formats/N` was written by the first release of format N, and is never written again.
#[test]
fn a_folder_of_each_released_format_opens_in_every_command() {
    for format in [1, 2] {
        let sandbox = copy_of(&format!("formats/{format}"));
        assert!(sandbox.ok("export out trials").stdout.contains("sure,worst,2,4.0,0.0,0,0,1.0,"));
        for line in ["compare out", "report out", "verify out", "replay out --trial 0 --strategy worst"] {
            sandbox.ok(line);
        }
        sandbox.ok("run out/manifest.json --out again");
        // Later releases add columns at the end.
        let [again, stored] =
            ["again", "out"].map(|folder| sandbox.ok(&format!("export {folder} trials")).stdout);
        assert!(
            again.lines().zip_eq(stored.lines()).all(|(again, stored)| again.starts_with(stored)),
            "{again}"
        );
    }
}

/// Release 0.2.0 wrote this folder, on Gaussian arms with a large sd, a table in order and a noisy log.
#[test]
fn an_earlier_engines_cells_keep_their_meaning_and_those_that_moved_are_named() {
    let sandbox = copy_of("engines/2");
    for line in ["verify out", "verify out --sample 20"] {
        let said = sandbox
            .fails(line, 1, "regret 0.2.0 reproduces it. Values have moved in 1 of the 7 cells")
            .stderr;
        assert!(
            said.contains("environment `moving`, strategy `forgets`") && said.contains("The other 6"),
            "{said}"
        );
    }
    for environment in ["wide", "table", "log"] {
        sandbox.ok(&format!("replay out --trial 3 --environment {environment} --strategy moss"));
    }
    sandbox.fails("replay out --trial 3 --environment moving", 1, "regret 0.2.0 reproduces it");
    sandbox.ok("report out");
    sandbox.ok("run out/manifest.json --out again");
    assert_eq!(sandbox.ok("export again curves").stdout, sandbox.ok("export out curves").stdout);
}

#[test]
fn a_kind_or_key_from_a_later_release_asks_for_that_release() {
    let sandbox = Sandbox::with_spec(SMALL);
    sandbox.ok("run study.toml --out out");
    let stored: Value = serde_json::from_str(&sandbox.read("out/manifest.json")).unwrap();
    for (pointer, key, value) in [
        ("/cells/1/strategy", "kind", json!("oracle")),
        ("/cells/1/strategy/settings", "foresight", json!(3.0)),
        ("/cells/1/environment", "seasons", json!(4)),
        ("/cells/1/environment/source/arms", "family", json!("cauchy")),
        ("/cells/1/environment/source/arms/arms/0", "mood", json!(1)),
        ("", "budget", json!(1)),
    ] {
        let mut manifest = stored.clone();
        manifest["study"].pointer_mut(pointer).unwrap()[key] = value;
        manifest["study_hash"] = json!(blake3::hash(manifest["study"].to_string().as_bytes()).to_string());
        sandbox.write("out/manifest.json", manifest.to_string());
        for line in [
            "verify out",
            "replay out --trial 0 --strategy ucb1",
            "run out/manifest.json",
            "run study.toml --out out",
        ] {
            sandbox.fails(line, 2, "install a newer regret");
        }
    }
}
