//! Reading Parquet. Columns are decoded one by one, so those that are not used may have any type.

mod column;
mod folder;
mod footer;
mod pages;

use std::io::Cursor;
use std::iter::repeat_n;

use polars_buffer::Buffer;
use polars_parquet::read::{FileMetadata, read_metadata};

use self::column::{decode_column, readable_types};
pub(super) use self::folder::read_folder;
use self::footer::hide_unknown_types;
pub use self::pages::has_sound_pages;
use self::pages::{groups_add_up, pages_add_up};
use super::catch_panics;
use super::cells::{Cells, TextCells};
use super::dataset::{Dataset, RowChunk, check_size};
use super::error::{DataError, quoted};
use super::header::{Selection, normalized};

/// Where a file stands in a partitioned folder.
#[derive(Default)]
struct FolderPart {
    /// The names and values of the columns that its path gives.
    partition: Vec<(String, String)>,
    /// In the files before it.
    rows_above: usize,
}

pub(super) fn read(bytes: Vec<u8>, selection: Selection) -> Result<Dataset, DataError> {
    read_part(bytes, selection, &FolderPart::default())
}

fn read_part(mut bytes: Vec<u8>, selection: Selection, part: &FolderPart) -> Result<Dataset, DataError> {
    let dataset = catch_panics(|| {
        hide_unknown_types(&mut bytes);
        decode(&bytes.into(), selection, part)
    });
    dataset.unwrap_or_else(|| Err(damaged("it cannot be decoded")))
}

fn decode(bytes: &Buffer<u8>, selection: Selection, part: &FolderPart) -> Result<Dataset, DataError> {
    let mut file = Cursor::new(&bytes[..]);
    let metadata = read_metadata(&mut file).map_err(damaged)?;
    let (fields, types) = (metadata.schema().fields(), readable_types(&metadata));
    let mut names = Vec::from_iter(fields.iter().map(|field| normalized(field.name())));
    // Some writers keep a partition's columns in its files too.
    let from_path = Vec::from_iter(part.partition.iter().filter(|(name, _)| !names.contains(name)));
    names.extend(from_path.iter().map(|(name, _)| name.clone()));

    let mut chosen = selection.find(&names)?;
    if selection.is_all() {
        // These columns label the rows, and are no arms.
        let partition = part.partition.iter().map(|(name, _)| name.clone());
        let labels = Vec::from_iter(pandas_index(&metadata).unwrap_or_default().into_iter().chain(partition));
        chosen.retain(|&column| !labels.contains(&names[column]));
    } else {
        let optional = chosen.split_off(selection.names.len());
        chosen.extend(optional.into_iter().filter(|&column| types.get(column).is_none_or(Result::is_ok)));
    }
    check_size(part.rows_above.saturating_add(metadata.num_rows), chosen.len())?;
    if !groups_add_up(&metadata) {
        return Err(damaged("its row groups do not add up to its rows"));
    }

    let (mut chunks, mut above) = (Vec::new(), 0);
    for group in metadata.row_groups.iter().filter(|group| group.num_rows() > 0) {
        let cells = |&column: &usize| match types.get(column) {
            Some(Ok(_)) if !pages_add_up(&mut file, group, fields[column].name()) => {
                Err(damaged("its pages do not add up to its rows"))
            }
            Some(Ok(dtype)) => decode_column(bytes, group, fields[column].name(), dtype),
            Some(Err(error)) => Err(error.clone().at(format!("column {}", quoted(&names[column])))),
            None => {
                let (_, value) = from_path[column - fields.len()];
                Ok(Cells::Text(TextCells::deduplicated(repeat_n(value.as_str(), group.num_rows()))))
            }
        };
        let columns = chosen.iter().map(cells).collect::<Result<_, _>>()?;
        chunks.push(RowChunk::numbered(columns, above, group.num_rows()));
        above += group.num_rows();
    }
    Ok(Dataset::new(chosen.iter().map(|&column| names[column].clone()).collect(), chunks))
}

/// pandas stores its index among the columns, and lists those in the file's metadata.
fn pandas_index(metadata: &FileMetadata) -> Option<Vec<String>> {
    let entry = metadata.key_value_metadata.iter().flatten().find(|entry| entry.key == "pandas")?;
    let notes: serde_json::Value = serde_json::from_str(entry.value.as_ref()?).ok()?;
    Some(notes["index_columns"].as_array()?.iter().filter_map(|name| name.as_str().map(normalized)).collect())
}

fn damaged(cause: impl std::fmt::Display) -> DataError {
    DataError::new(format!("the Parquet file is damaged ({cause})"), "write or copy it again")
}
