//! Reading a CSV file.

use std::borrow::Cow;

use itertools::Itertools;
use rayon::prelude::*;

use super::cells::{Cells, TextCells, clean};
use super::dataset::{Dataset, RowChunk, check_size};
use super::dialect::{Dialect, line_at, reader};
use super::error::{DataError, quoted};
use super::header::Selection;
use super::number::DecimalMark;
use super::quotes::{count, has_stray_quote, split_between_records};

/// A file is parsed in up to this many chunks at once, each of at least `CHUNK_BYTES`.
const MOST_CHUNKS: usize = 8;
const CHUNK_BYTES: usize = 1 << 20;

/// Whole records, and the lines on which they begin and end.
struct Lines<'a> {
    text: &'a str,
    first: usize,
    last: usize,
}

pub(super) fn read(bytes: &[u8], selection: Selection) -> Result<Dataset, DataError> {
    let text = decode(bytes)?;
    let dialect = Dialect::find(&text, selection)?;
    let chosen = selection.find(&dialect.names)?;
    let spans = split(&text, dialect.start);
    let breaks: usize = spans.iter().map(|lines| lines.last - lines.first).sum();
    check_size(breaks.saturating_sub(text.ends_with('\n').into()), chosen.len())?;

    // Gathered before the first error is taken, so that threads do not decide which is shown.
    let chunks: Vec<_> = spans.par_iter().map(|lines| parse(lines, &dialect, &chosen)).collect();
    Ok(Dataset {
        names: chosen.iter().map(|&column| dialect.names[column].clone()).collect(),
        chunks: chunks.into_iter().try_collect()?,
        mark: if dialect.separator == b';' { DecimalMark::Comma } else { DecimalMark::Point },
        has_header: dialect.has_header,
    })
}

fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, DataError> {
    let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
    if malformed {
        let line = line_at(&text, text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0));
        return Err(
            DataError::new("this is not UTF-8", "save the file as CSV UTF-8 or Parquet").on_line(line)
        );
    }
    // Lines are counted by their line feeds.
    if text.split('\r').skip(1).any(|rest| !rest.starts_with('\n')) {
        return Ok(text.replace("\r\n", "\n").replace('\r', "\n").into());
    }
    Ok(text)
}

fn split(text: &str, start: usize) -> Vec<Lines<'_>> {
    let (mut rest, mut first, mut spans) = (&text[start..], line_at(text, start), Vec::new());
    let size = rest.len().div_ceil(MOST_CHUNKS).max(CHUNK_BYTES);
    while !rest.is_empty() {
        let (text, after) = split_between_records(rest, size);
        let last = first + count(text.as_bytes(), b'\n');
        spans.push(Lines { text, first, last });
        (rest, first) = (after, last);
    }
    spans
}

/// The `chosen` cells of the rows that hold anything.
fn parse(lines: &Lines, dialect: &Dialect, chosen: &[usize]) -> Result<RowChunk, DataError> {
    let (width, most_rows) = (dialect.names.len(), lines.last - lines.first + 1);
    let mut columns = Vec::from_iter(chosen.iter().map(|_| TextCells::with_capacity(most_rows)));
    let mut positions = Vec::with_capacity(most_rows);
    let has_quotes = lines.text.contains('"');
    let (mut reader, mut record) = (reader(lines.text, dialect.separator), csv::StringRecord::new());
    while reader.read_record(&mut record).expect("any text in memory is read") {
        // A record's position includes the empty lines above it.
        let above = record.position().expect("the reader gives positions");
        let text = &lines.text[above.byte() as usize..reader.position().byte() as usize];
        let (empty, text) = text.split_at(text.len() - text.trim_start_matches(['\r', '\n']).len());
        let line = lines.first + above.line() as usize - 1 + count(empty.as_bytes(), b'\n');
        if has_quotes && has_stray_quote(text, dialect.separator) {
            let problem = format!("{} has a stray quote", quoted(text.lines().next().unwrap_or_default()));
            let fix = "quote whole cells, and double the quotes inside them";
            return Err(DataError::new(problem, fix).on_line(line));
        }
        if record.iter().all(|cell| clean(cell).is_empty()) {
            continue;
        }
        if let Some(extra) = record.get(width) {
            let (cells, extra) = (record.len(), quoted(extra));
            let problem =
                format!("the row has {cells} cells, not {width}, with {extra} in column {}", width + 1);
            let fix = "remove the extra cells, or quote values that hold the separator";
            return Err(DataError::new(problem, fix).on_line(line));
        }
        for (cells, &column) in columns.iter_mut().zip(chosen) {
            cells.push(record.get(column).unwrap_or_default());
        }
        positions.push(line as u32);
    }
    Ok(RowChunk { columns: columns.into_iter().map(Cells::Text).collect(), positions, unit: "line".into() })
}
