//! `regret export`

use super::print;
use crate::error::Result;
use crate::report::spreadsheet;
use crate::results::{Folder, Table};
use clap::builder::PossibleValue;
use polars::prelude::{Column, CsvWriter, DataFrame, SerWriter};
use std::path::PathBuf;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  regret export results/study summary > summary.csv
  regret export results/study curves | head")]
pub struct Args {
    /// A results folder
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// The table to print
    table: Table,
}

impl clap::ValueEnum for Table {
    fn value_variants<'a>() -> &'a [Self] {
        &Self::ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(self.name().into())
    }
}

pub fn run(args: Args) -> Result<()> {
    let mut needs_header = true;
    Folder::open(&args.folder)?.scan(args.table, |rows| {
        let mut rows = DataFrame::new_infer_height(rows.into_columns().into_iter().map(as_text).collect())?;
        let mut csv = Vec::new();
        CsvWriter::new(&mut csv).include_header(std::mem::take(&mut needs_header)).finish(&mut rows)?;
        print(csv)
    })
}

/// Keeps a spreadsheet from taking names for formulas. Numbers, negative ones too, are left alone.
fn as_text(column: Column) -> Column {
    let Some(names) = column.try_str() else { return column };
    Column::new(column.name().clone(), names.iter().map(|name| name.map(spreadsheet)).collect::<Vec<_>>())
}
