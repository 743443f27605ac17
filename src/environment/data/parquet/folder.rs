//! Reading a folder of Parquet files as one. As in Hive, a subfolder `day=3` gives its rows a column `day`.

use std::fs;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use percent_encoding::percent_decode_str;
use walkdir::{DirEntry, WalkDir};

use super::{FolderPart, read_part};
use crate::environment::data::dataset::Dataset;
use crate::environment::data::error::{DataError, listed, quoted};
use crate::environment::data::header::{Selection, normalized};
use crate::environment::data::source::{check_bytes, is_parquet, read_bytes};

/// What Hive, Spark and Arrow write for a partition's null.
const NULL: &str = "__HIVE_DEFAULT_PARTITION__";

pub(in crate::environment::data) fn read_folder(
    folder: &Path,
    selection: Selection,
) -> Result<Dataset, DataError> {
    let (mut all, mut rows_above) = (None::<Dataset>, 0);
    for path in list_files(folder)? {
        let relative = path.strip_prefix(folder).expect("the file is in the folder");
        let shown = quoted(&relative.to_string_lossy());
        let part = FolderPart { partition: partition(relative), rows_above };
        let Dataset { names, mut chunks, .. } =
            read_one(&path, selection, &part).map_err(|error| error.at(&shown))?;
        let all = all.get_or_insert_with(|| Dataset::new(names.clone(), Vec::new()));
        if names != all.names {
            let problem = format!("its columns are {}, and not {}", listed(&names), listed(&all.names));
            return Err(DataError::new(problem, "give every file the same columns").at(shown));
        }
        for chunk in &mut chunks {
            chunk.unit = format!("{shown}, {}", chunk.unit);
            rows_above += chunk.positions.len();
        }
        all.chunks.append(&mut chunks);
    }
    all.ok_or_else(|| DataError::new("the folder has no files", "give the path of a CSV or Parquet file"))
}

fn read_one(path: &Path, selection: Selection, part: &FolderPart) -> Result<Dataset, DataError> {
    let bytes = read_bytes(path)?;
    if !is_parquet(&bytes) {
        let fix = "give the path of one file, or of a folder that holds only Parquet files";
        return Err(DataError::new("this is not Parquet", fix));
    }
    read_part(bytes, selection, part)
}

/// The files in order of their paths, without the hidden ones and markers such as `_SUCCESS`.
fn list_files(folder: &Path) -> Result<Vec<PathBuf>, DataError> {
    if folder.join("_delta_log").exists() {
        let problem = "this is a Delta Lake table, whose files may hold deleted rows";
        return Err(DataError::new(problem, "export it as Parquet"));
    }
    let is_data = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() == 0
            || !name.starts_with(['.', '_'])
            || (entry.file_type().is_dir() && name.contains('='))
    };
    let (mut files, mut bytes) = (Vec::new(), 0);
    for entry in
        WalkDir::new(folder).follow_links(true).sort_by_key(name_order).into_iter().filter_entry(is_data)
    {
        let entry = entry.map_err(std::io::Error::from)?;
        if !entry.file_type().is_dir() {
            bytes += fs::metadata(entry.path())?.len();
            check_bytes(bytes)?;
            files.push(entry.into_path());
        }
    }
    Ok(files)
}

/// Numbers in a name count by their value, so that a table's `day=2` comes before its `day=10`.
fn name_order(entry: &DirEntry) -> Vec<(usize, Vec<u8>)> {
    let runs = entry.file_name().as_encoded_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    runs.map(|run| (if run[0].is_ascii_digit() { run.len() } else { usize::MAX }, run.to_vec())).collect()
}

fn partition(file: &Path) -> Vec<(String, String)> {
    let decode = |text: &str| normalized(&percent_decode_str(text).decode_utf8_lossy());
    let folders = file.parent().into_iter().flatten().map(|name| name.to_string_lossy()).collect_vec();
    let pairs = folders.iter().filter_map(|name| name.split_once('='));
    pairs
        .map(|(name, value)| (decode(name), if value == NULL { String::new() } else { decode(value) }))
        .collect()
}
