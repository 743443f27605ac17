//! A hash of a table's values, which unlike its file's bytes do not change with the version of polars.

use super::columns::{Column, Columns, NO_INTEGER, Values, float_bits};
use blake3::Hasher;
use std::sync::Arc;

/// Takes a table's rows in order. How many come at a time makes no difference.
#[derive(Default)]
pub struct Digest {
    rows: usize,
    /// Each column's hash and, for text, its last value.
    columns: Vec<(Hasher, Option<Arc<str>>)>,
}

impl Digest {
    pub fn add(&mut self, rows: &Columns) {
        self.columns.resize(rows.0.len(), Default::default());
        for (Column { name, values }, (hasher, last)) in rows.0.iter().zip(&mut self.columns) {
            if self.rows == 0 {
                hasher.update(name.as_bytes());
            }
            match values {
                Values::Floats(values) => add_numbers(hasher, values, float_bits),
                Values::Integers(values) => add_numbers(hasher, values, |value| value.cast_unsigned()),
                // Text repeats, so only its changes are hashed.
                Values::Text(runs) => {
                    let mut row = self.rows;
                    for (text, length) in runs {
                        if text != last {
                            let bytes = text.as_ref().map_or(NO_INTEGER, |text| text.len() as i64);
                            add_numbers(hasher, &[row as i64, bytes], |value| value.cast_unsigned());
                            hasher.update(text.as_deref().unwrap_or_default().as_bytes());
                            last.clone_from(text);
                        }
                        row += length;
                    }
                }
            }
        }
        self.rows += rows.height();
    }

    pub fn finish(&self) -> String {
        let mut all = Hasher::new();
        for (column, _) in &self.columns {
            all.update(column.finalize().as_bytes());
        }
        all.finalize().to_string()
    }
}

impl Columns {
    /// The hash of the values, as a results folder's manifest lists it. Equal tables have equal hashes on
    /// every machine.
    pub fn hash(&self) -> String {
        let mut digest = Digest::default();
        digest.add(self);
        digest.finish()
    }
}

fn add_numbers<T>(hasher: &mut Hasher, numbers: &[T], bits: impl Fn(&T) -> u64) {
    for numbers in numbers.chunks(super::CHUNK) {
        let bytes: Vec<_> = numbers.iter().map(|number| bits(number).to_le_bytes()).collect();
        hasher.update(bytes.as_flattened());
    }
}
