//! The command line: a file for each command, and the one place where an error becomes a status.

mod check;
mod compare;
mod completions;
mod export;
mod init;
mod plot;
mod progress;
mod replay;
mod report;
mod run;
mod sbatch;
mod solve;
mod strategies;
mod study;
mod submit;
mod table;
mod verify;

pub(crate) use study::whole_number;

use crate::error::{At, Error, Result};
use clap::builder::styling::AnsiColor;
use clap::{Parser, Subcommand};
use std::ffi::OsString;
use std::fmt::Display;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

/// Exact, reproducible and fast Monte Carlo studies of multi-armed bandits
#[derive(Parser)]
#[command(
    name = "regret",
    version,
    max_term_width = 110,
    after_help = "\
Examples:
  regret init study.toml          Write a spec to start from
  regret run study.toml           Run it into results/study
  regret compare results/study    Rank its strategies

Exit status: 0 done; 1 a failure or a difference found; 2 a bad spec, file or flag.
REGRET_SIMD=scalar|avx2|avx512|neon picks the instruction set. NO_COLOR=1 turns colour off."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Write a commented spec to start from
    Init(init::Args),
    /// List the strategies, with their formulas, parameters and defaults
    Strategies(strategies::Args),
    /// Check a spec, list its cells, and estimate its time and memory
    Check(check::Args),
    /// Run a study into a results folder, and print a ranked summary
    Run(run::Args),
    /// Run a study as a Slurm job array
    Submit(submit::Args),
    /// Rank strategies, with paired differences and their intervals
    Compare(compare::Args),
    /// Print a paper's table of environments by strategies
    Table(table::Args),
    /// Draw one figure for a paper
    Plot(Box<plot::Args>),
    /// Find the value of a variable that meets a target, such as 80% power
    Solve(solve::Args),
    /// Show one trial, round by round
    Replay(replay::Args),
    /// Write a folder's report and figures again
    Report(report::Args),
    /// Print one of a folder's tables as CSV
    Export(export::Args),
    /// Run a folder's study again, and compare every value
    Verify(verify::Args),
    /// Print a script that completes these commands in a shell
    Completions(completions::Args),
}

/// Runs the command that this process was started with.
pub fn main() -> ExitCode {
    run(std::env::args_os(), std::env::current_exe()).into()
}

/// Runs the command with these arguments, the first of which is its name, and returns its status. `program` is
/// how a job that it submits can start it again.
pub fn run(arguments: impl IntoIterator<Item = OsString>, program: io::Result<PathBuf>) -> u8 {
    hide_caught_panics();
    let outcome = match Cli::parse_from(arguments).command {
        Command::Init(args) => init::run(args),
        Command::Strategies(args) => strategies::run(args),
        Command::Check(args) => check::run(args),
        Command::Run(args) => run::run(args),
        Command::Submit(args) => submit::run(args, program),
        Command::Compare(args) => compare::run(args),
        Command::Table(args) => table::run(args),
        Command::Plot(args) => plot::run(*args),
        Command::Solve(args) => solve::run(args),
        Command::Replay(args) => replay::run(args),
        Command::Report(args) => report::run(args),
        Command::Export(args) => export::run(args),
        Command::Verify(args) => verify::run(args),
        Command::Completions(args) => completions::run(args),
    };
    match outcome {
        Ok(()) => 0,
        // The reader, `head` perhaps, has all that it wants.
        Err(Error::File { source, .. }) if source.kind() == io::ErrorKind::BrokenPipe => 0,
        Err(error) => {
            let red = AnsiColor::Red.on_default().bold();
            let message = error.to_string();
            tell(format_args!("{red}error:{red:#} {}", message.strip_prefix("error: ").unwrap_or(&message)));
            if matches!(error, Error::Input(_)) { 2 } else { 1 }
        }
    }
}

/// A panic that a damaged file causes becomes an error about that file, so it is not reported as a crash too.
fn hide_caught_panics() {
    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if !crate::environment::data::is_catching_panics() {
            report(panic);
        }
    }));
}

/// Writes results to standard output.
fn print(bytes: impl AsRef<[u8]>) -> Result<()> {
    let mut out = io::stdout().lock();
    out.write_all(bytes.as_ref()).and_then(|()| out.flush()).at(Path::new("standard output"))
}

/// Writes a line to standard error. If that is closed, there is nobody to tell.
fn tell(line: impl Display) {
    let _ = writeln!(anstream::stderr(), "{line}");
}
