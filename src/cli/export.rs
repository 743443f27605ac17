//! `regret export`

use super::print;
use crate::error::Result;
use crate::report::spreadsheet;
use crate::results::{Folder, Table};
use clap::builder::PossibleValue;
use polars::prelude::{Column, DataFrame, DataType};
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

/// Appends a column's next cell to a buffer, or nothing for a null.
type CellWriter<'a> = Box<dyn FnMut(&mut String) + 'a>;

pub fn run(args: Args) -> Result<()> {
    let mut needs_header = true;
    Folder::open(&args.folder)?
        .scan(args.table, |rows, _| print(to_csv(&rows, std::mem::take(&mut needs_header))?))
}

fn to_csv(rows: &DataFrame, has_header: bool) -> Result<Vec<u8>> {
    const IN_MEMORY: &str = "rows of one length can be written to memory";
    let mut csv = csv::Writer::from_writer(Vec::new());
    if has_header {
        csv.write_record(rows.columns().iter().map(|column| column.name().as_str())).expect(IN_MEMORY);
    }
    let mut columns = rows.columns().iter().map(cell_writer).collect::<Result<Vec<_>>>()?;
    let (mut record, mut cell) = (csv::ByteRecord::new(), String::new());
    for _ in 0..rows.height() {
        record.clear();
        for write_next in &mut columns {
            cell.clear();
            write_next(&mut cell);
            record.push_field(cell.as_bytes());
        }
        csv.write_byte_record(&record).expect(IN_MEMORY);
    }
    Ok(csv.into_inner().expect(IN_MEMORY))
}

fn cell_writer(column: &Column) -> Result<CellWriter<'_>> {
    Ok(match column.dtype() {
        DataType::Float64 => writing(column.f64()?.iter(), |cell, x| *cell += zmij::Buffer::new().format(x)),
        DataType::Int64 => writing(column.i64()?.iter(), |cell, x| *cell += itoa::Buffer::new().format(x)),
        // A spreadsheet must not take names for formulas. Most rows repeat the name above.
        _ => {
            let mut last = ("", String::new());
            writing(column.str()?.iter(), move |cell, name| {
                if name != last.0 {
                    last = (name, spreadsheet(name));
                }
                *cell += &last.1;
            })
        }
    })
}

fn writing<'a, T>(
    mut values: impl Iterator<Item = Option<T>> + 'a,
    mut write: impl FnMut(&mut String, T) + 'a,
) -> CellWriter<'a> {
    Box::new(move |cell| values.next().flatten().into_iter().for_each(|value| write(cell, value)))
}
