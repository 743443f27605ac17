//! Streaming tables into Parquet files.

use crate::error::{At, Error, Result};
use crate::results::disk::sync;
use crate::results::tables::{CHUNK, Columns, Digest, Sink, Table};
use polars::io::parquet::write::BatchedWriter;
use polars::prelude::{KeyValueMetadata, ParquetWriter, PolarsResult, Schema};
use rayon::ThreadPool;
use rayon::prelude::*;
use std::collections::btree_map::{BTreeMap, Entry};
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, mpsc};
use std::{panic, thread};

/// The key, in a file's metadata, of the run that wrote it.
pub const RUN_KEY: &str = "regret.run";

/// How many sets of rows may wait to be written.
const QUEUE: usize = 16;

/// Writes the rows that `build` gives into `folder`, on another thread so that both go on at once.
/// Returns the hash of each table's values, by its name.
pub fn write_tables(
    folder: &Path,
    metadata: &[(String, String)],
    pool: &ThreadPool,
    build: impl FnOnce(Sink) -> Result<()>,
) -> Result<BTreeMap<String, String>> {
    let (sender, receiver) = mpsc::sync_channel::<(Table, Columns)>(QUEUE);
    let write = move || {
        let mut writers = BTreeMap::new();
        for (table, rows) in receiver {
            let writer = match writers.entry(table) {
                Entry::Occupied(entry) => entry.into_mut(),
                Entry::Vacant(entry) => entry.insert(Writer::create(
                    folder.join(table.file()),
                    rows.slice(0..0).into_frame()?.schema(),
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
    file: TableFile,
    parquet: BatchedWriter<BufWriter<TableFile>>,
    waiting: Columns,
    waiting_rows: usize,
    digest: Digest,
}

impl Writer {
    fn create(
        path: PathBuf,
        schema: &Schema,
        metadata: Vec<(String, String)>,
        parallel: bool,
    ) -> Result<Self> {
        let file = TableFile { file: Arc::new(File::create(&path).at(&path)?), failure: Arc::default() };
        let parquet = ParquetWriter::new(BufWriter::new(file.clone()))
            .with_key_value_metadata(Some(KeyValueMetadata::from_static(metadata)))
            .set_parallel(parallel)
            .batched(schema)?;
        Ok(Self {
            path,
            file,
            parquet,
            waiting: Columns::default(),
            waiting_rows: 0,
            digest: Digest::default(),
        })
    }

    fn add(&mut self, rows: Columns) -> Result<()> {
        let (mut start, height) = (0, rows.height());
        while self.waiting_rows + height - start >= CHUNK {
            let end = start + CHUNK - self.waiting_rows;
            self.waiting.append(rows.slice(start..end));
            self.write_group()?;
            start = end;
        }
        self.waiting_rows += height - start;
        self.waiting.append(if start == 0 { rows } else { rows.slice(start..height) });
        Ok(())
    }

    fn write_group(&mut self) -> Result<()> {
        let group = std::mem::take(&mut self.waiting);
        self.waiting_rows = 0;
        self.digest.add(&group);
        self.file.outcome(self.parquet.write_batch(&group.into_frame()?)).at(&self.path)
    }

    /// Returns the hash of the values, once they are all on the disk.
    fn finish(mut self) -> Result<String> {
        if self.waiting_rows > 0 {
            self.write_group()?;
        }
        self.file.outcome(self.parquet.finish()).at(&self.path)?;
        sync(&self.file.file).at(&self.path)?;
        Ok(self.digest.finish())
    }
}

/// Keeps the system's own error, since polars reports a full disk as a file that is out of specification.
#[derive(Clone)]
struct TableFile {
    file: Arc<File>,
    failure: Arc<Mutex<Option<io::Error>>>,
}

impl TableFile {
    fn outcome<T>(&self, written: PolarsResult<T>) -> io::Result<()> {
        match self.failure.lock().expect("nothing panics while this is held").take() {
            Some(failure) => Err(failure),
            None => written.map(drop).map_err(io::Error::other),
        }
    }
}

impl Write for TableFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write_all(bytes).map(|()| bytes.len()).map_err(|failure| {
            self.failure.lock().expect("nothing panics while this is held").insert(failure).kind().into()
        })
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
