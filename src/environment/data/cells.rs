//! The cells of one column, as text or as numbers.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Range;

/// Text up to this long is quicker to copy than to look up.
const SHORT_BYTES: usize = 16;

pub(super) enum Cells {
    Text(TextCells),
    /// NaN stands for an empty cell. `format` writes a value as its own type would: 1 may be `1`, `1.0` or `true`.
    Numbers {
        values: Vec<f64>,
        format: fn(f64) -> String,
    },
}

impl Cells {
    /// Numbers whose labels have no needless decimals.
    pub fn numbers(values: Vec<f64>) -> Self {
        Self::Numbers { values, format: |value| value.to_string() }
    }

    pub fn len(&self) -> usize {
        match self {
            Self::Text(cells) => cells.spans.len(),
            Self::Numbers { values, .. } => values.len(),
        }
    }

    pub fn text(&self, row: usize) -> Cow<'_, str> {
        match self {
            Self::Text(cells) => cells.get(row).into(),
            Self::Numbers { values, .. } if values[row].is_nan() => "".into(),
            Self::Numbers { values, format } => format(values[row]).into(),
        }
    }

    pub fn retain(&mut self, keep: &[bool]) {
        match self {
            Self::Text(cells) => retain(&mut cells.spans, keep),
            Self::Numbers { values, .. } => retain(values, keep),
        }
    }
}

/// Cleaned text in one buffer, of at most 4 GiB: a string for each cell would take several times the file.
#[derive(Default)]
pub(super) struct TextCells {
    buffer: String,
    spans: Vec<Range<u32>>,
}

impl TextCells {
    pub fn with_capacity(cells: usize) -> Self {
        Self { buffer: String::new(), spans: Vec::with_capacity(cells) }
    }

    /// Stores equal long cells once: a small Parquet file may repeat a label millions of times.
    pub fn deduplicated<'a>(cells: impl Iterator<Item = &'a str>) -> Self {
        let (mut all, mut stored) = (Self::with_capacity(cells.size_hint().0), HashMap::new());
        for cell in cells {
            let mut store = || all.store(cell);
            let span = if cell.len() <= SHORT_BYTES {
                store()
            } else {
                stored.entry(cell).or_insert_with(store).clone()
            };
            all.spans.push(span);
        }
        all
    }

    #[inline]
    pub fn push(&mut self, cell: &str) {
        let span = self.store(cell);
        self.spans.push(span);
    }

    #[inline]
    pub fn get(&self, row: usize) -> &str {
        let Range { start, end } = self.spans[row];
        &self.buffer[start as usize..end as usize]
    }

    #[inline]
    fn store(&mut self, cell: &str) -> Range<u32> {
        let start = self.buffer.len() as u32;
        self.buffer.push_str(clean(cell));
        start..self.buffer.len().try_into().expect("a column's text is within 4 GiB")
    }
}

/// A cell without its padding, or the quotes that padding hid from the CSV parser.
#[inline]
pub(super) fn clean(cell: &str) -> &str {
    let cell = cell.trim();
    cell.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).map_or(cell, str::trim)
}

pub(super) fn retain<T>(values: &mut Vec<T>, keep: &[bool]) {
    let mut keep = keep.iter();
    values.retain(|_| keep.next() == Some(&true));
}
