//! `regret run`

use super::study::{FolderArgs, StudyArgs, ThreadArgs};
use super::{print, progress};
use crate::error::Result;
use crate::report::{self, counted, printable};
use crate::results::{Folder, NO_INTEGER, Shard, Table, Values};
use serde_json::{Map, Value, json};
use std::time::Duration;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  regret run study.toml                        Run it, or carry on where it stopped
  regret run study.toml --trials 1e5           Add trials to those already there
  regret run study.toml --json --out /tmp/try  Print the summary for a program
  regret run study.toml --shard 0/4            Play a quarter; a plain run then merges")]
pub struct Args {
    #[command(flatten)]
    study: StudyArgs,
    #[command(flatten)]
    folder: FolderArgs,
    #[command(flatten)]
    threads: ThreadArgs,
    /// Print no progress, notes or summary
    #[arg(long, short)]
    quiet: bool,
    /// Print the summary as JSON
    #[arg(long, conflicts_with = "shard")]
    json: bool,
    /// Play and save only part I (from 0) of N, and write no tables
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// How often to save finished trials
    #[arg(long, value_name = "SECONDS", default_value = "5", value_parser = seconds)]
    save_every: Duration,
}

pub fn run(args: Args) -> Result<()> {
    let study = args.study.load()?;
    let path = args.folder.path(&study);
    let runner = args.threads.runner().overwrite(args.folder.overwrite).save_every(args.save_every);
    let runner = if args.quiet { runner } else { progress::shown(runner) };
    study.input_notes().iter().for_each(|note| runner.listener.note(note));

    if let Some(shard) = args.shard {
        let played = counted(runner.run_shard(&study, &path, shard)?, "trial", "trials");
        runner
            .listener
            .note(&format!("Saved {played} in {}. Run again without --shard to merge.", path.display()));
        return Ok(());
    }
    let completed = runner.complete(&study, &path)?;
    drop(study);
    report::write_after_run(&completed)?.iter().for_each(|note| runner.listener.note(note));
    let folder = completed.folder;
    drop(runner);
    if args.json {
        print(format!("{:#}\n", summary_json(&folder)?))
    } else if args.quiet {
        Ok(())
    } else {
        let place = printable(&path.to_string_lossy());
        print(format!("{}\nResults are in {place}; open report.html there.\n", report::summary(&folder)?))
    }
}

fn summary_json(folder: &Folder) -> Result<Value> {
    let (study, mut rows) = (folder.study(), Vec::new());
    folder.scan(Table::Summary, |_, summary| {
        let first = rows.len();
        rows.resize(first + summary.height(), Map::new());
        for column in &summary.0 {
            // JSON makes NaN a null.
            let values: Vec<Value> = match &column.values {
                Values::Floats(values) => values.iter().map(|&value| value.into()).collect(),
                Values::Integers(values) => {
                    values.iter().map(|&value| (value != NO_INTEGER).then_some(value).into()).collect()
                }
                Values::Text(_) => {
                    summary.text(&column.name).into_iter().flatten().map(Value::from).collect()
                }
            };
            rows[first..]
                .iter_mut()
                .zip(values)
                .for_each(|(row, value)| drop(row.insert(column.name.to_string(), value)));
        }
        Ok(())
    })?;
    let path = folder.path().to_string_lossy();
    Ok(json!({ "name": study.name, "folder": path, "seed": study.seed, "summary": rows }))
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.ok_or("write a number of seconds, such as 30 or 0.5")
}
