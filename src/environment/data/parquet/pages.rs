//! Checking the counts in a Parquet file's pages.
//!
//! polars allocates by these counts unchecked, and a failed allocation aborts the process: unlike a
//! panic, that cannot be caught.

use std::fs::File;
use std::io::{BufReader, Read, Seek, SeekFrom};

use itertools::iproduct;
use polars_parquet::read::{FileMetadata, RowGroupMetadata};
use polars_parquet_format::PageHeader;
use polars_parquet_format::thrift::protocol::TCompactInputProtocol;

use crate::environment::data::catch_panics;

/// Far more than a page's statistics need.
const MOST_HEADER_BYTES: usize = 16 << 20;
const USUAL_HEADER_BYTES: usize = 256;

/// Whether the counts add up in every column of a file, of which it reads only the headers.
pub fn has_sound_pages(file: &File, metadata: &FileMetadata) -> bool {
    let mut file = BufReader::with_capacity(USUAL_HEADER_BYTES, file);
    let mut chunks = iproduct!(&metadata.row_groups, metadata.schema().fields());
    let check = || chunks.all(|(group, field)| pages_add_up(&mut file, group, field.name()));
    groups_add_up(metadata) && catch_panics(check) == Some(true)
}

pub(super) fn groups_add_up(metadata: &FileMetadata) -> bool {
    let mut heights = metadata.row_groups.iter().map(RowGroupMetadata::num_rows);
    heights.try_fold(0, usize::checked_add) == Some(metadata.num_rows)
}

/// Whether the pages of this column, which is not nested, hold one value for each row of the group.
pub(super) fn pages_add_up(file: &mut (impl Read + Seek), group: &RowGroupMetadata, column: &str) -> bool {
    let mut chunks = group.columns_under_root_iter(column).into_iter().flatten();
    chunks.all(|chunk| pass_rows(file, chunk.byte_range().start, group.num_rows()).is_some())
}

/// Passes over the pages from `start` on that hold just so many `rows`, if there are such pages.
fn pass_rows(file: &mut (impl Read + Seek), start: u64, mut rows: usize) -> Option<()> {
    file.seek(SeekFrom::Start(start)).ok()?;
    while rows > 0 {
        let mut thrift = TCompactInputProtocol::new(&mut *file, MOST_HEADER_BYTES);
        let page = PageHeader::read_from_in_protocol(&mut thrift).ok()?;
        // Each entry of a dictionary takes a byte at least.
        if page.dictionary_page_header.is_some_and(|header| header.num_values > page.uncompressed_page_size) {
            return None;
        }
        let version_1 = page.data_page_header.map(|header| header.num_values);
        let version_2 = page.data_page_header_v2.map(|header| header.num_values);
        for count in version_1.into_iter().chain(version_2) {
            rows = rows.checked_sub(count.try_into().ok()?)?;
        }
        file.seek_relative(u32::try_from(page.compressed_page_size).ok()?.into()).ok()?;
    }
    Some(())
}
