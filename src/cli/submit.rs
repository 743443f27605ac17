//! `regret submit`

use super::print;
use super::sbatch::UserOptions;
use super::study::{FolderArgs, StudyArgs};
use crate::error::{At, Error, Result};
use crate::results::{freeze, frozen_path};
use itertools::Itertools;
use std::fmt;
use std::io::{Seek, Write};
use std::num::NonZeroU32;
use std::path::{Path, absolute};
use std::process::{Command, Stdio};

/// A task may see every core of its node. Slurm sets the first of these only with `--cpus-per-task`.
const THREADS: &str = r#""${SLURM_CPUS_PER_TASK:-${SLURM_CPUS_ON_NODE:-1}}""#;

/// `sbatch` reads this as `--array`, which would make an array of the merge.
const ARRAY_VARIABLE: &str = "SBATCH_ARRAY_INX";

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  regret submit study.toml --shards 100 -- --time=2:00:00 --cpus-per-task=8
  regret submit study.toml --shards 100 -- --array=0-99%10   Run ten at a time
  regret submit study.toml --shards 100 --dry-run")]
pub struct Args {
    #[command(flatten)]
    study: StudyArgs,
    /// The number of tasks in the job array
    #[arg(long, value_name = "N")]
    shards: NonZeroU32,
    #[command(flatten)]
    folder: FolderArgs,
    /// Show the commands and scripts, and submit nothing
    #[arg(long)]
    dry_run: bool,
    /// Options for sbatch, for the array and for the job that merges it
    #[arg(last = true, value_name = "SBATCH")]
    sbatch: Vec<String>,
}

/// One call of `sbatch`, which reads the script from its standard input.
struct Job {
    options: Vec<String>,
    script: String,
}

/// A job that Slurm has taken.
struct Queued {
    id: String,
    /// Ids repeat between clusters, so where `sbatch` names one, every later command must too.
    cluster: Option<String>,
}

pub fn run(args: Args, program: std::io::Result<std::path::PathBuf>) -> Result<()> {
    let shards = args.shards.get();
    let UserOptions { shared, array: range } = UserOptions::read(&args.sbatch, shards)?;
    let study = args.study.load()?;
    let folder = args.folder.path(&study);
    let folder = absolute(&folder).at(&folder)?;
    let frozen = frozen_path(&study, &folder);
    let logs = text(frozen.parent().unwrap_or(&folder))?;
    let program = program.at(Path::new("regret"))?;
    let command = quote([text(&program)?, "run", text(&frozen)?, "--out", text(&folder)?]);
    let log_pattern = as_pattern(logs)?;

    // Of two options with one name the later wins, so the user's replace ours, except for the `last`.
    let job = |name: &str, log: &str, flags: &str, last: &[String]| {
        let (name, log) =
            (format!("--job-name=regret-{name}"), format!("--output={log_pattern}/{name}-{log}.log"));
        let defaults = ["--parsable".into(), "--open-mode=append".into(), name, log];
        Job {
            options: [&defaults, &shared[..], last].concat(),
            script: format!(
                "#!/bin/sh\nthreads={THREADS}\nexport POLARS_MAX_THREADS=\"$threads\"\n\
                 exec {command} --threads \"$threads\"{flags}\n"
            ),
        }
    };
    let flag = format!(" --shard \"$SLURM_ARRAY_TASK_ID/{shards}\"");
    let array = job("shard", "%A_%a", &flag, &[format!("--array={range}")]);
    // `afterok` would never fire once a task was killed. The merge runs whatever is missing.
    let overwrite = if args.folder.overwrite { " --overwrite" } else { "" };
    let merge = |array: &Queued| {
        let dependency = format!("--dependency=afterany:{}", array.id);
        job("merge", "%j", overwrite, &Vec::from_iter(array.cluster_option().into_iter().chain([dependency])))
    };

    if args.dry_run {
        return print(format!(
            "{}\n{}",
            array.show(),
            merge(&Queued { id: "ARRAY_JOB".into(), cluster: None }).show()
        ));
    }
    freeze(&study, &folder, args.folder.overwrite)?;
    let array = array.submit()?;
    print(format!("Submitted job {array}, an array of {shards}.\n"))?;
    let merge = merge(&array).submit()?;
    let cluster = array.cluster_option().map_or(String::new(), |option| format!(" {}", quote([&*option])));
    print(format!(
        "Submitted job {merge}, which merges it into {}.\n\n  Follow:  squeue{cluster} --jobs {array},{merge}\n  \
         Logs:    {}\n  Cancel:  scancel{cluster} {merge} {array}\n",
        quote([text(&folder)?]),
        quote([logs]),
    ))
}

impl Queued {
    fn cluster_option(&self) -> Option<String> {
        self.cluster.as_ref().map(|cluster| format!("--clusters={cluster}"))
    }
}

impl fmt::Display for Queued {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.id)
    }
}

impl Job {
    fn show(&self) -> String {
        format!(
            "env -u {ARRAY_VARIABLE} sbatch {} <<'SCRIPT'\n{}SCRIPT\n",
            quote(self.options.iter().map(String::as_str)),
            self.script
        )
    }

    fn submit(&self) -> Result<Queued> {
        let write = |mut file: std::fs::File| {
            file.write_all(self.script.as_bytes()).and(file.rewind()).map(|()| file)
        };
        let script = tempfile::tempfile().and_then(write).at(&std::env::temp_dir())?;
        let mut sbatch = Command::new("sbatch");
        let output = sbatch
            .args(&self.options)
            .env_remove(ARRAY_VARIABLE)
            .stdin(script)
            .stderr(Stdio::inherit())
            .output();
        let output =
            output.map_err(|error| Error::Failed(format!("cannot start Slurm's sbatch: {error}")))?;
        if !output.status.success() {
            return Err(Error::Failed(format!("sbatch did not take the job ({})", output.status)));
        }
        // With `--parsable`, the last line is the id and perhaps ";cluster".
        let printed = String::from_utf8_lossy(&output.stdout);
        let mut parts = printed.lines().last().unwrap_or_default().split(';').map(String::from);
        let id = parts.next().filter(|id| id.parse::<u64>().is_ok());
        let id = id.ok_or_else(|| {
            Error::Failed("sbatch gave no job id: `squeue --me` shows whether it queued a job".into())
        })?;
        Ok(Queued { id, cluster: parts.next() })
    }
}

fn text(path: &Path) -> Result<&str> {
    path.to_str()
        .ok_or_else(|| Error::Input(format!("{}: a path in a job script must be UTF-8", path.display())))
}

/// Slurm reads a log's whole path as a pattern, in which a backslash cannot be written.
fn as_pattern(path: &str) -> Result<String> {
    if path.contains('\\') {
        return Err(Error::Input(format!("{path}: Slurm cannot write logs to a path with a backslash")));
    }
    Ok(path.replace('%', "%%"))
}

fn quote<'a>(words: impl IntoIterator<Item = &'a str>) -> String {
    let quoter = shlex::Quoter::new().allow_nul(true);
    words.into_iter().map(|word| quoter.quote(word).expect("only a NUL cannot be quoted")).join(" ")
}
