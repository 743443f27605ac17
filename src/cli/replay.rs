//! `regret replay`

use super::study::whole_number;
use super::tell;
use crate::error::{Error, Result};
use crate::report::{printable, replay_page, write_replay_csv};
use crate::results::Folder;
use crate::results::files::{self, FileKind};
use crate::spec::{Cell, Study, with_label};
use itertools::Itertools;
use std::io;
use std::path::PathBuf;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  regret replay results/study --trial 0 --strategy thompson
  regret replay results/study --trial 7 --strategy ucb1 --from 991 --to 1000
  regret replay results/study --trial 7 --strategy thompson --html trial.html")]
pub struct Args {
    /// A results folder
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// The trial, counted from 0
    #[arg(long, value_name = "I", value_parser = whole_number)]
    trial: u64,
    /// The environment's label, where there are several
    #[arg(long, value_name = "NAME")]
    environment: Option<String>,
    /// The strategy's label, where there are several
    #[arg(long, value_name = "NAME")]
    strategy: Option<String>,
    /// The first round to show
    #[arg(long, value_name = "ROUND", default_value = "1", value_parser = whole_number)]
    from: u64,
    /// The last round to show [default: the horizon]
    #[arg(long, value_name = "ROUND", value_parser = whole_number)]
    to: Option<u64>,
    /// Write a page with a slider over the rounds, in place of the CSV. It replaces only an earlier such page
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
}

pub fn run(args: Args) -> Result<()> {
    let folder = Folder::open(&args.folder)?;
    let cell = choose_cell(folder.study(), args.environment.as_deref(), args.strategy.as_deref())?;
    let replay = folder.replay(folder.study().find_cell(cell.environment(), cell.strategy())?, args.trial)?;
    let rounds = replay.checked(args.from..=args.to.unwrap_or(cell.horizon()))?;
    let Some(path) = args.html else { return write_replay_csv(&replay, rounds, io::stdout().lock()) };
    files::check(&path, FileKind::ReplayPage)?;
    let page = files::sealed(&replay_page(&replay, rounds)?, FileKind::ReplayPage);
    files::write(&path, FileKind::ReplayPage, page.as_bytes())?;
    tell(format_args!("Wrote {}", printable(&path.to_string_lossy())));
    Ok(())
}

/// The cell with these labels, either of which may be left out where there is no choice.
fn choose_cell<'a>(study: &'a Study, environment: Option<&str>, strategy: Option<&str>) -> Result<&'a Cell> {
    let narrow = |cells, flag: &str, wanted, label: fn(&Cell) -> &str| {
        let with_flag = |error: Error| {
            Error::Input(error.to_string().replacen(
                &format!("which {flag}"),
                &format!("which {flag} with --{flag}"),
                1,
            ))
        };
        with_label(cells, flag, wanted, |cell: &&'a Cell| label(cell)).map_err(with_flag)
    };
    let cells = narrow(study.cells.iter().collect(), "environment", environment, Cell::environment)?;
    let is_skipped = |cell: &&Cell| {
        cell.strategy.is_custom() && strategy.is_none_or(|name| name == cell.strategy_label.full)
    };
    let (skipped, cells): (Vec<_>, Vec<_>) = cells.into_iter().partition(is_skipped);
    let mut notes = skipped.iter().map(|cell| {
        let label = printable(&cell.strategy_label.full);
        format!("`{label}` is a program's own policy, which the command cannot replay")
    });
    if cells.is_empty() || (strategy.is_some() && !skipped.is_empty()) {
        return Err(Error::Input(notes.join("\n")));
    }
    let cell = narrow(cells, "strategy", strategy, Cell::strategy)?[0];
    notes.for_each(tell);
    Ok(cell)
}
