//! Checking the counts in a Parquet file's pages.
//!
//! polars allocates by these counts unchecked, and a failed allocation aborts the process: unlike a
//! panic, that cannot be caught.

use polars::prelude::FileMetadata;
use polars_parquet_format::PageHeader;
use polars_parquet_format::thrift::protocol::TCompactInputProtocol;

/// Far more than a page's statistics need.
const MOST_HEADER_BYTES: usize = 16 << 20;

/// Whether the pages of this column, which is not nested, hold one value for each row of the file.
pub(super) fn counts_add_up(file: &[u8], metadata: &FileMetadata, column: &str) -> bool {
    let groups = || metadata.row_groups.iter();
    let rows = groups().try_fold(0_usize, |rows, group| rows.checked_add(group.num_rows()));
    rows == Some(metadata.num_rows)
        && groups().all(|group| {
            group.columns_under_root_iter(column).into_iter().flatten().all(|chunk| {
                let pages = file.get(chunk.byte_range().start as usize..);
                pages.and_then(|pages| skip_rows(pages, group.num_rows())).is_some()
            })
        })
}

/// What follows the pages that hold just so many `rows`, if there are such pages.
fn skip_rows(mut pages: &[u8], mut rows: usize) -> Option<&[u8]> {
    while rows > 0 {
        let mut thrift = TCompactInputProtocol::new(&mut pages, MOST_HEADER_BYTES);
        let page = PageHeader::read_from_in_protocol(&mut thrift).ok()?;
        // Each entry of a dictionary takes a byte at least.
        if page.dictionary_page_header.is_some_and(|words| words.num_values > page.uncompressed_page_size) {
            return None;
        }
        let version_1 = page.data_page_header.map(|header| header.num_values);
        let version_2 = page.data_page_header_v2.map(|header| header.num_values);
        for count in version_1.into_iter().chain(version_2) {
            rows = rows.checked_sub(count.try_into().ok()?)?;
        }
        pages = pages.get(usize::try_from(page.compressed_page_size).ok()?..)?;
    }
    Some(pages)
}
