//! A folder's own copy of the data, so that it outlives the user's file.

use crate::environment::data::{Stored, read_columns};
use crate::environment::{Input, Source};
use crate::error::{At, Error, Result};
use crate::results::files::{self, FileKind};
use crate::spec::Study;
use itertools::Itertools;
use polars::prelude::{Column, DataFrame, ParquetCompression, ParquetWriter, StatisticsOptions};
use std::collections::HashMap;
use std::fs;
use std::path::Path;
use std::sync::Arc;

/// The paths of the copies of the study's data, within a folder.
pub fn names(study: &Study) -> Vec<String> {
    let hashes = study.cells.iter().filter_map(|cell| match &cell.environment.paying().source {
        Source::Table { data, .. } | Source::Sequence { data, .. } => Some(&data.hash),
        Source::Log { data, .. } => Some(&data.hash),
        Source::Classes { data } => Some(&data.hash),
        Source::Arms { .. } | Source::Segments(_) | Source::Linear(_) => None,
    });
    hashes.unique().map(|hash| relative_path(hash)).collect()
}

/// Copies the study's data to `folder`.
pub fn save(study: &Study, folder: &Path) -> Result<()> {
    let mut saved = Vec::new();
    for cell in &study.cells {
        match &cell.environment.paying().source {
            Source::Table { data, .. } | Source::Sequence { data, .. } => {
                save_once(data, folder, &mut saved)?
            }
            Source::Log { data, .. } => save_once(data, folder, &mut saved)?,
            Source::Classes { data } => save_once(data, folder, &mut saved)?,
            Source::Arms { .. } | Source::Segments(_) | Source::Linear(_) => {}
        }
    }
    Ok(())
}

/// Gives a study that was read from JSON the data that [`save`] kept.
pub fn load(study: &mut Study, folder: &Path) -> Result<()> {
    let (mut tables, mut logs, mut labelled) = Default::default();
    for cell in &mut study.cells {
        let source = match &mut Arc::make_mut(&mut cell.environment).source {
            Source::Segments(segments) => &mut segments.pairs.source,
            source => source,
        };
        match source {
            Source::Table { data, .. } | Source::Sequence { data, .. } => {
                load_once(data, folder, &cell.arm_names, &mut tables)?
            }
            Source::Log { data, .. } => load_once(data, folder, &cell.arm_names, &mut logs)?,
            Source::Classes { data } => load_once(data, folder, &cell.arm_names, &mut labelled)?,
            Source::Arms { .. } | Source::Segments(_) | Source::Linear(_) => {}
        }
    }
    Ok(())
}

/// A manifest may come from anyone, so the paths in it must not lead elsewhere.
pub fn is_input(path: &str) -> bool {
    let hash = path.strip_prefix("inputs/").and_then(|name| name.strip_suffix(".parquet"));
    hash.is_some_and(|hash| hash.bytes().all(|byte| byte.is_ascii_hexdigit()))
}

fn relative_path(hash: &str) -> String {
    format!("inputs/{hash}.parquet")
}

fn save_once<T: Stored>(data: &Input<T>, folder: &Path, saved: &mut Vec<String>) -> Result<()> {
    let relative = relative_path(&data.hash);
    if saved.contains(&relative) {
        return Ok(());
    }
    let named = T::COLUMNS.iter().zip(data.content.columns());
    let columns = named.map(|(&name, numbers)| Column::new(name.into(), &*numbers));
    let mut parquet = Vec::new();
    ParquetWriter::new(&mut parquet)
        .with_statistics(StatisticsOptions::empty())
        .with_compression(ParquetCompression::Snappy)
        .finish(&mut DataFrame::new_infer_height(columns.collect())?)?;

    let inputs = folder.join("inputs");
    fs::create_dir_all(&inputs).at(&inputs)?;
    files::write(&folder.join(&relative), FileKind::Internal, &parquet)?;
    saved.push(relative);
    Ok(())
}

fn load_once<T: Stored>(
    data: &mut Input<T>,
    folder: &Path,
    arm_names: &[(usize, String)],
    loaded: &mut HashMap<String, Arc<T>>,
) -> Result<()> {
    if !loaded.contains_key(&data.hash) {
        let path = folder.join(relative_path(&data.hash));
        let names = arm_names.iter().map(|(_, name)| name.clone()).collect();
        let found = read_columns(&path, T::COLUMNS).ok().map(|columns| T::from_columns(columns, names));
        let content = found.filter(|content| content.hash() == data.hash).ok_or_else(|| {
            let problem = "this copy of the data is missing or has changed; run the spec again to restore it";
            Error::Failed(format!("{}: {problem}", path.display()))
        })?;
        loaded.insert(data.hash.clone(), Arc::new(content));
    }
    data.content = loaded[&data.hash].clone();
    Ok(())
}
