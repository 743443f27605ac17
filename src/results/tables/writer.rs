//! Streaming tables into Parquet files.

use super::{CHUNK, Digest, Sink, Table};
use crate::error::{At, Error, Result};
use polars::io::parquet::write::BatchedWriter;
use polars::prelude::{DataFrame, KeyValueMetadata, ParquetWriter, PolarsError, Schema};
use rayon::ThreadPool;
use rayon::prelude::*;
use std::collections::btree_map::{BTreeMap, Entry};
use std::fs::File;
use std::io::{self, BufWriter};
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::{panic, thread};

/// The key, in a file's metadata, of the run that wrote it.
pub const RUN_KEY: &str = "regret.run";

/// How many frames may wait to be written.
const QUEUE: usize = 16;

/// Writes the rows that `build` gives into `folder`, on another thread so that both go on at once.
/// Returns the hash of each table's values, by its name.
pub fn write_tables(
    folder: &Path,
    metadata: &[(String, String)],
    pool: &ThreadPool,
    build: impl FnOnce(Sink) -> Result<()>,
) -> Result<BTreeMap<String, String>> {
    let (sender, receiver) = mpsc::sync_channel::<(Table, DataFrame)>(QUEUE);
    let write = move || {
        let mut writers = BTreeMap::new();
        for (table, rows) in receiver {
            let writer = match writers.entry(table) {
                Entry::Occupied(entry) => entry.into_mut(),
                Entry::Vacant(entry) => entry.insert(Writer::create(
                    folder.join(table.file()),
                    rows.schema(),
                    metadata.to_vec(),
                    pool.current_num_threads() > 1,
                )?),
            };
            writer.add(rows)?;
        }
        let finish = |(table, writer): (Table, Writer)| Ok((table.name().into(), writer.finish()?));
        pool.install(|| writers.into_par_iter().map(finish).collect::<Result<_>>())
    };
    thread::scope(|scope| {
        let writing = scope.spawn(write);
        let built = build(&mut move |table, rows| {
            sender.send((table, rows)).map_err(|_| Error::Failed("the tables' writer has stopped".into()))
        });
        // If the writer stopped, its own error says why.
        let hashes = writing.join().unwrap_or_else(|cause| panic::resume_unwind(cause))?;
        built.map(|()| hashes)
    })
}

/// Gathers rows into groups of [`CHUNK`], whatever the size of the cells that they come from.
struct Writer {
    path: PathBuf,
    file: File,
    parquet: BatchedWriter<BufWriter<File>>,
    waiting: DataFrame,
    digest: Digest,
}

impl Writer {
    fn create(
        path: PathBuf,
        schema: &Schema,
        metadata: Vec<(String, String)>,
        parallel: bool,
    ) -> Result<Self> {
        let file = File::create(&path).at(&path)?;
        let parquet = ParquetWriter::new(BufWriter::new(file.try_clone().at(&path)?))
            .with_key_value_metadata(Some(KeyValueMetadata::from_static(metadata)))
            .set_parallel(parallel)
            .batched(schema)?;
        Ok(Self { path, file, parquet, waiting: DataFrame::empty(), digest: Digest::default() })
    }

    fn add(&mut self, rows: DataFrame) -> Result<()> {
        self.waiting.vstack_mut_owned(rows)?;
        while self.waiting.height() >= CHUNK {
            self.write_group()?;
        }
        Ok(())
    }

    fn write_group(&mut self) -> Result<()> {
        let mut group;
        (group, self.waiting) = self.waiting.split_at(CHUNK.min(self.waiting.height()) as i64);
        group.rechunk_mut();
        self.digest.add(&group)?;
        self.parquet.write_batch(&group).map_err(cause).at(&self.path)
    }

    /// Returns the hash of the values, once they are all on the disk.
    fn finish(mut self) -> Result<String> {
        if self.waiting.height() > 0 {
            self.write_group()?;
        }
        self.parquet.finish().map_err(cause).at(&self.path)?;
        self.file.sync_data().at(&self.path)?;
        Ok(self.digest.finish())
    }
}

/// polars reports a full disk as a file that is out of specification.
fn cause(error: PolarsError) -> io::Error {
    io::Error::other(error.to_string().rsplit("underlying IO error: ").next().unwrap_or_default())
}
