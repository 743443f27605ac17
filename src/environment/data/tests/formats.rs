use flate2::Compression;
use flate2::write::GzEncoder;

use super::*;

fn gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes.as_ref()).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn a_header_may_begin_like_a_parquet_file() {
    assert_eq!(table("PAR1,PAR2\n1,0\n").unwrap().names, ["PAR1", "PAR2"]);
}

#[test]
fn damaged_parquet_neither_panics_nor_aborts() {
    let bytes = parquet(df!("arm" => ["a", "b", "a"], "paid" => [0.5, 1.0, 0.0]).unwrap());
    assert_refused(log(&bytes[..bytes.len() / 2]), "damaged");
    // The lowest bit of a count is its sign.
    for (at, bits) in itertools::iproduct!(0..bytes.len(), [0x01, 0x54]) {
        let mut damaged = bytes.clone();
        damaged[at] ^= bits;
        let _ = log(damaged);
    }
}

#[test]
fn parquet_is_read_across_its_groups_and_pages() {
    let rewards = Vec::from_iter((0..5000).map(|row| f64::from(row) / 7.0));
    let mut bytes = Vec::new();
    let writer =
        ParquetWriter::new(&mut bytes).with_row_group_size(Some(2000)).with_data_page_size(Some(500));
    writer.finish(&mut df!("A" => &rewards).unwrap()).unwrap();
    assert_eq!(table(bytes).unwrap().rewards, rewards);
}

#[test]
fn limits_are_enforced() {
    let rows: String = (0..=MAX_ARMS).map(|arm| format!("{arm},1\n")).collect();
    assert_refused(log(format!("arm,paid\n{rows}")), "100000 arms");
    assert_refused(table(format!("{}1\n", "1,".repeat(2 * MAX_ARMS))), "the limit is 100000");
    let huge = file("");
    huge.as_file().set_len(MAX_BYTES + 1).unwrap();
    assert_refused(read_table(DataSource::Path(huge.path()), &TableOptions::default()), "1 GiB");
}

#[test]
fn a_parquet_null_is_a_missing_reward() {
    let bytes = parquet(df!("A" => [Some(1), None], "B" => [0, 1]).unwrap());
    assert_refused(table(&bytes), "row 2, column \"A\": the cell is empty; add `missing");
    let zeroing = TableOptions { coding: coding(&[], Some(Missing::Zero)), ..TableOptions::default() };
    assert_eq!(table_with(&bytes, zeroing).unwrap().rewards, [1.0, 0.0, 0.0, 1.0]);
}

#[test]
fn long_ids_in_parquet_stay_apart() {
    let bytes = parquet(df!("arm" => [1_i64 << 60, (1 << 60) + 1], "paid" => [0, 1]).unwrap());
    assert_eq!(log(bytes).unwrap().names, ["1152921504606846976", "1152921504606846977"]);
}

#[test]
fn a_large_csv_file_keeps_its_rows_and_lines_across_chunks() {
    const ROWS: usize = 20_000;
    // Most line breaks are inside quotes.
    let note = "a,1,line\n".repeat(20);
    let rows: String = (0..ROWS).map(|row| format!("{row},\"{note}\"\r\n")).collect();
    let text = format!("A,note\r\n{rows}");
    assert_eq!(table_of(&text, &["A"]).unwrap().rewards, Vec::from_iter((0..ROWS).map(|row| row as f64)));
    assert_refused(table_of(text + "x,\r\n", &["A"]), &format!("line {}, column \"A\"", 2 + 21 * ROWS));
}

#[test]
fn gzip_is_unpacked_up_to_the_limit() {
    assert_eq!(table([gzip("A,B\n1,0\n"), gzip("0,2\n")].concat()).unwrap().rewards, [1.0, 0.0, 0.0, 2.0]);
    assert_refused(table(&gzip("A,B\n1,0\n")[..20]), "cannot be unpacked");
    assert_refused(
        table(gzip("1\n".repeat(1 << 19)).repeat(1025)),
        "once unpacked: the data is past the limit",
    );
}

#[test]
fn columns_in_memory_read_like_a_file() {
    let arms = || Data::new().numbers("Arm", [10.0, 9.0, 9.0]);
    let columns = arms().text("paid", ["yes", " 2.5", "0"]);
    let read = |columns: &Data| read_log(DataSource::Memory(columns), &plain());
    assert_eq!(read(&columns), log_with("arm,paid\n10,1\n9,2.5\n9,0\n", plain()));
    assert_eq!(
        read_table(DataSource::Memory(&columns), &TableOptions::default()),
        table("Arm,paid\n10,1\n9,2.5\n9,0\n")
    );
    let columns = arms().numbers("paid", [1.0, f64::NAN, 0.0]);
    assert_refused(read(&columns), "row 2, column \"paid\": the cell is empty");
    let columns = arms().text("paid", ["1"]);
    assert_refused(read(&columns), "the same length");
}

#[test]
fn only_a_guarded_read_is_catching_panics() {
    assert_eq!(
        catch_panics(|| (catch_panics(|| panic!("damage")), is_catching_panics())),
        Some((None::<()>, true))
    );
    assert!(!is_catching_panics());
}
