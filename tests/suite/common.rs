//! What the tests share: running a spec through the library, and the command in a folder of its own.

use itertools::Itertools;
use regret::polars::prelude::{DataFrame, DataType};
use regret::{Folder, Results, Spec, Table};
use std::fs;
use std::path::PathBuf;
use std::process::Command;
use tempfile::TempDir;

/// A spec that takes a few milliseconds: 2 cells of 200 trials.
pub const SMALL: &str = r#"
trials = 200
horizon = 50
environment = { name = "pair", arms = [0.3, 0.6] }
[[strategy]]
kind = "thompson"
[[strategy]]
kind = "ucb1"
"#;

/// Runs a TOML spec in memory.
#[track_caller]
pub fn run(toml: &str) -> Results {
    Spec::parse(toml).and_then(|spec| spec.run()).unwrap_or_else(|error| panic!("{error}"))
}

/// A column of numbers, with NaN for null.
#[track_caller]
pub fn column(table: &DataFrame, name: &str) -> Vec<f64> {
    let floats = table.column(name).unwrap().cast(&DataType::Float64).unwrap();
    floats.f64().unwrap().iter().map(|value| value.unwrap_or(f64::NAN)).collect()
}

/// An empty working directory for the command, removed when dropped.
pub struct Sandbox(TempDir);

/// What the command did.
#[derive(Debug)]
pub struct Ran {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Sandbox {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// With `spec` in `study.toml`.
    pub fn with_spec(spec: &str) -> Self {
        let sandbox = Self::new();
        sandbox.write("study.toml", spec);
        sandbox
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    #[track_caller]
    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// The names in a folder, in order.
    pub fn list(&self, name: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(name)).into_iter().flatten();
        entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).sorted().collect()
    }

    /// Every table of a results folder.
    #[track_caller]
    pub fn tables(&self, name: &str) -> Vec<DataFrame> {
        let folder = Folder::open(self.path(name)).unwrap();
        let tables = Table::ALL
            .into_iter()
            .filter(|table| folder.path().join(format!("{}.parquet", table.name())).exists());
        tables.map(|table| folder.read(table).unwrap()).collect()
    }

    /// The command, with `line` split into words as a shell would.
    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_regret"));
        command.args(shlex::split(line).unwrap()).current_dir(&self.0);
        command
    }

    /// Runs the command after a shell has run `setup`, such as a `ulimit`.
    #[cfg(unix)]
    pub fn run_after(&self, setup: &str, line: &str) -> Ran {
        let script = format!("{setup}; exec \"$0\" {line}");
        Ran::of(Command::new("sh").args(["-c", &script, env!("CARGO_BIN_EXE_regret")]).current_dir(&self.0))
    }

    pub fn run(&self, line: &str) -> Ran {
        Ran::of(&mut self.command(line))
    }

    /// Runs a command that must succeed.
    #[track_caller]
    pub fn ok(&self, line: &str) -> Ran {
        let ran = self.run(line);
        assert_eq!(ran.status, Some(0), "regret {line}\n{}", ran.stderr);
        ran
    }

    /// Runs a command that must end with `status`, and say `message` on standard error.
    #[track_caller]
    pub fn fails(&self, line: &str, status: i32, message: &str) -> Ran {
        let ran = self.run(line);
        assert!(ran.status == Some(status) && ran.stderr.contains(message), "regret {line}\n{ran:#?}");
        ran
    }
}

impl Ran {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { status: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }
}
