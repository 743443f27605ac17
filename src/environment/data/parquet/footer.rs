//! Letting polars parse a footer that has types newer than it knows, such as VARIANT and GEOMETRY.
//!
//! It refuses the whole file for one such column. Without its logical type, the column is a plain struct or
//! raw bytes, which matters only if it is used.

use polars_parquet_format::thrift::protocol::{TCompactInputProtocol, TInputProtocol, TType};

/// Thrift's field ids: of the schema in the footer, and of the logical type in an element of the schema.
const SCHEMA: i16 = 2;
const LOGICAL_TYPE: i16 = 10;
/// polars knows the logical types with ids up to this.
const NEWEST_KNOWN: i16 = 15;

/// Gives each unknown logical type a field id that Parquet does not use, so that it is passed over.
pub(super) fn hide_unknown_types(file: &mut [u8]) {
    for header in unknown_types(file).unwrap_or_default() {
        // The high four bits are the step from the previous field's id. This field is the last.
        file[header] |= 0xf0;
    }
}

/// The positions of those fields' headers, unless the footer is damaged.
fn unknown_types(file: &[u8]) -> Option<Vec<usize>> {
    let (rest, &[a, b, c, d, ..]) = file.split_last_chunk::<8>()?;
    let mut footer = &rest[rest.len().checked_sub(u32::from_le_bytes([a, b, c, d]) as usize)?..];
    let mut id = 0;
    loop {
        let kind = next_field(&mut footer, &mut id)?;
        if id == SCHEMA {
            break;
        }
        thrift(&mut footer).skip(kind).ok()?;
    }
    let mut found = Vec::new();
    let elements = thrift(&mut footer).read_list_begin().ok()?.size;
    for _ in 0..elements {
        let mut id = 0;
        loop {
            let header = rest.len() - footer.len();
            let kind = next_field(&mut footer, &mut id)?;
            if kind == TType::Stop {
                break;
            }
            if id == LOGICAL_TYPE && thrift(&mut { footer }).read_field_begin().ok()?.id > Some(NEWEST_KNOWN)
            {
                found.push(header);
            }
            thrift(&mut footer).skip(kind).ok()?;
        }
    }
    Some(found)
}

/// Reads a field's header, and moves `id` on to that field's.
fn next_field(bytes: &mut &[u8], id: &mut i16) -> Option<TType> {
    let field = thrift(bytes).read_field_begin().ok()?;
    // A new protocol counts ids from zero.
    *id = id.checked_add(field.id.unwrap_or(0))?;
    Some(field.field_type)
}

/// A protocol for one step: only between steps can the position in `bytes` be seen.
fn thrift(bytes: &mut &[u8]) -> impl TInputProtocol {
    // It counts decoded sizes against this limit, and a byte may decode to a 64-bit number.
    let limit = 16 * bytes.len();
    TCompactInputProtocol::new(bytes, limit)
}
