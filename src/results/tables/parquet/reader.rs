//! Reading any rows of a Parquet file without reading the rest.

use super::RUN_KEY;
use crate::environment::data::{catch_panics, has_sound_pages};
use crate::error::{At, Error, Result};
use crate::results::tables::CHUNK;
use polars::io::parquet::metadata::FileMetadataRef;
use polars::prelude::{DataFrame, ParallelStrategy, ParquetReader, PolarsResult, SerReader};
use std::fs::File;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

pub struct Reader {
    path: PathBuf,
    /// Held open, so that a run which replaces the file meanwhile does no harm.
    file: File,
    metadata: FileMetadataRef,
    /// The last chunk read, with its number. Many small cells share one.
    last: Mutex<Option<(usize, DataFrame)>>,
}

impl Reader {
    pub fn open(path: PathBuf) -> Result<Self> {
        let file = File::open(&path).at(&path)?;
        let metadata = decode(&path, &file, |mut reader| reader.get_metadata().cloned())?;
        Ok(Self { path, file, metadata, last: Mutex::new(None) })
    }

    /// Whether its rows are safe to read.
    pub fn is_sound(&self) -> bool {
        has_sound_pages(&self.file, &self.metadata)
    }

    pub fn height(&self) -> usize {
        self.metadata.num_rows
    }

    /// The run that wrote the file, unless another program did.
    pub fn run(&self) -> Option<&str> {
        self.metadata.key_value_metadata.iter().flatten().find(|entry| entry.key == RUN_KEY)?.value.as_deref()
    }

    pub fn rows(&self, rows: Range<usize>) -> Result<DataFrame> {
        let mut all = DataFrame::empty();
        for chunk in self.chunks(rows) {
            all.vstack_mut_owned(chunk?)?;
        }
        Ok(all)
    }

    /// The same rows, a few at a time.
    pub fn chunks(&self, rows: Range<usize>) -> impl Iterator<Item = Result<DataFrame>> {
        (rows.start / CHUNK..rows.end.div_ceil(CHUNK)).map(move |number| {
            let (start, end) = (rows.start.max(number * CHUNK), rows.end.min((number + 1) * CHUNK));
            Ok(self.chunk(number)?.slice((start % CHUNK) as i64, end - start))
        })
    }

    /// One column of these rows, at a fraction of the cost of them all.
    pub fn column(&self, rows: Range<usize>, name: &str) -> Result<DataFrame> {
        if rows.len() < CHUNK {
            return Ok(self.rows(rows)?.select([name])?);
        }
        self.read(rows, Some(vec![name.into()]))
    }

    fn chunk(&self, number: usize) -> Result<DataFrame> {
        let mut last = self.last.lock().expect("nothing panics while this is held");
        let frame = match last.take() {
            Some((held, frame)) if held == number => frame,
            _ => self.read(number * CHUNK..(number + 1) * CHUNK, None)?,
        };
        *last = Some((number, frame.clone()));
        Ok(frame)
    }

    fn read(&self, rows: Range<usize>, columns: Option<Vec<String>>) -> Result<DataFrame> {
        decode(&self.path, &self.file, |mut reader| {
            reader.set_metadata(self.metadata.clone());
            reader.with_slice(Some((rows.start, rows.len()))).with_columns(columns).finish()
        })
    }
}

fn decode<T>(
    path: &Path,
    file: &File,
    read: impl FnOnce(ParquetReader<File>) -> PolarsResult<T>,
) -> Result<T> {
    // On this thread alone, where panics are caught.
    let reader = ParquetReader::new(file.try_clone().at(path)?).read_parallel(ParallelStrategy::None);
    catch_panics(|| read(reader)).and_then(Result::ok).ok_or_else(|| {
        Error::Failed(format!("{} is damaged: run the study again to repair it", path.display()))
    })
}
