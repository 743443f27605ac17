//! Where data comes from, and which reader it needs.

use std::fs;
use std::io::Read;
use std::path::Path;

use flate2::read::MultiGzDecoder;

use super::dataset::{Dataset, check_memory};
use super::error::DataError;
use super::header::Selection;
#[cfg(feature = "polars")]
use super::parquet;
use super::{Data, MAX_BYTES, delimited, in_memory};

#[derive(Clone, Copy)]
pub enum DataSource<'a> {
    /// A CSV or Parquet file, or a folder of Parquet files.
    Path(&'a Path),
    Memory(&'a Data),
}

const GZIP: &[u8] = b"\x1f\x8b";

/// How the files of other common formats begin.
const OTHER_FORMATS: [(&[u8], &str); 15] = [
    (b"PK\x03\x04", "an Excel workbook (.xlsx), an OpenDocument spreadsheet (.ods) or another zip archive"),
    (b"\xd0\xcf\x11\xe0", "an Excel workbook (.xls)"),
    (b"\x28\xb5\x2f\xfd", "compressed with zstd"),
    (b"\xfd7zXZ\0", "compressed with xz"),
    (b"BZh91AY&SY", "compressed with bzip2"),
    (b"ARROW1\0\0", "an Arrow or Feather file"),
    (b"SQLite format 3\0", "an SQLite database"),
    (b"\x89HDF", "an HDF5 file"),
    (b"\x93NUMPY", "a NumPy array (.npy)"),
    (b"\x80\x04\x95", "a Python pickle"),
    (b"\x80\x05\x95", "a Python pickle"),
    (b"X\n\0\0\0", "an R object (.rds)"),
    (b"RDX3\n", "an R workspace (.RData)"),
    (b"<stata_dta>", "a Stata file (.dta)"),
    (b"$FL2", "an SPSS file (.sav)"),
];

impl DataSource<'_> {
    pub(super) fn read(self, selection: Selection) -> Result<Dataset, DataError> {
        let dataset = match self {
            Self::Path(path) if path.is_dir() => parquet::read_folder(path, selection),
            Self::Path(path) => read_file(path, selection),
            Self::Memory(data) => in_memory::read(data, selection),
        }?;
        if dataset.height() == 0 { Err(DataError::no_rows()) } else { Ok(dataset) }
    }
}

fn read_file(path: &Path, selection: Selection) -> Result<Dataset, DataError> {
    let bytes = read_bytes(path)?;
    if is_parquet(&bytes) {
        return parquet::read(bytes, selection);
    }
    match other_format(&bytes) {
        Some(format) => Err(DataError::new(format!("this is {format}"), "save the data as CSV or Parquet")),
        None => delimited::read(&bytes, selection),
    }
}

/// A file's bytes, unpacked if they are gzip's.
pub(super) fn read_bytes(path: &Path) -> Result<Vec<u8>, DataError> {
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(DataError::new("this is not a file", "give the path of a CSV or Parquet file"));
    }
    check_bytes(metadata.len())?;
    let bytes = fs::read(path)?;
    if !bytes.starts_with(GZIP) {
        return Ok(bytes);
    }
    let mut unpacked = Vec::new();
    MultiGzDecoder::new(&*bytes).take(MAX_BYTES + 1).read_to_end(&mut unpacked).map_err(|error| {
        DataError::new(format!("the gzip file cannot be unpacked ({error})"), "write or copy it again")
    })?;
    check_bytes(unpacked.len() as u64).map_err(|error| error.at("once unpacked"))?;
    Ok(unpacked)
}

pub(super) fn check_bytes(bytes: u64) -> Result<(), DataError> {
    if bytes > MAX_BYTES {
        return Err(DataError::new("the data is past the limit of 1 GiB", "keep fewer rows or columns"));
    }
    // The bytes, their text and the chosen cells are all held at once.
    check_memory(3 * bytes)
}

/// A CSV file's header may begin with Parquet's mark too, but text has no zero bytes.
pub(super) fn is_parquet(bytes: &[u8]) -> bool {
    bytes.starts_with(b"PAR1") && bytes.contains(&0)
}

fn other_format(bytes: &[u8]) -> Option<&'static str> {
    let printed = Vec::from_iter(bytes.iter().copied().filter(|byte| !byte.is_ascii_whitespace()).take(2));
    match &printed[..] {
        b"{\"" | b"[{" | b"[[" => Some("JSON"),
        _ => OTHER_FORMATS.iter().find(|(start, _)| bytes.starts_with(start)).map(|&(_, name)| name),
    }
}

#[cfg(not(feature = "polars"))]
mod parquet {
    use super::{DataError, Dataset, Selection};

    pub use read as read_folder;

    pub fn read<T>(_: T, _: Selection) -> Result<Dataset, DataError> {
        Err(DataError::new(
            "this build cannot read Parquet",
            "use CSV, or turn on the crate's `polars` feature",
        ))
    }
}
