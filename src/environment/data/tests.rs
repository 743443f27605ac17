use std::io::Write;

use polars::df;
use polars::prelude::{DataFrame, DataType, KeyValueMetadata, ParquetWriter};
use tempfile::NamedTempFile;

use super::*;

fn file(bytes: impl AsRef<[u8]>) -> NamedTempFile {
    let mut file = NamedTempFile::new().unwrap();
    file.write_all(bytes.as_ref()).unwrap();
    file
}

fn parquet(mut frame: DataFrame) -> Vec<u8> {
    let mut bytes = Vec::new();
    ParquetWriter::new(&mut bytes).finish(&mut frame).unwrap();
    bytes
}

fn table(bytes: impl AsRef<[u8]>) -> Result<Table, DataError> {
    table_of(bytes, &[])
}

fn table_of(bytes: impl AsRef<[u8]>, columns: &[&str]) -> Result<Table, DataError> {
    let columns: Vec<String> = columns.iter().map(|&name| name.to_owned()).collect();
    read_table(file(bytes).path(), &columns)
}

fn log(bytes: impl AsRef<[u8]>) -> Result<Log, DataError> {
    read_log(file(bytes).path(), LogColumns { arm: "arm", reward: "paid", count: None })
}

fn counted(rows: &str) -> Result<Log, DataError> {
    let columns = LogColumns { arm: "arm", reward: "paid", count: Some("n") };
    read_log(file(format!("arm,paid,n\n{rows}")).path(), columns)
}

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(result: Result<T, DataError>, expected: &str) {
    let message = result.expect_err(expected).to_string();
    assert!(message.contains(expected), "{message:?} lacks {expected:?}");
}

#[test]
fn tables_as_people_save_them_read_like_clean_ones() {
    let clean = Table { names: vec!["Café".into(), "B".into()], rewards: vec![1.0, 0.5, 0.0, -2.0] };
    for text in [
        "Café,B\n1,0.5\n0,-2\n",
        "\u{feff}Café,B\r\n1,0.5\r\n0,-2",
        "Café,B\r1,0.5\r0,-2\r",
        "Café\tB\nTRUE\t0.5\nfalse\t−2\n",
        "Café|B\n1.0|5e-1\n-0.0|-2\n",
        "Café B\n1 0.5\n0 -2\n",
        "Café;B\n1,0;0,5\n0,0;-2,0\n",
        "sep=;\nCafé;B\n1;0.5\n0;-2\n",
        "\"Café\",\"B\"\n\"1\",\"0,5\"\n\"0\",\"-2\"\n",
        "Café , \"B\"\n1 , \"0.5\"\n0 , -2\n",
        "\nCafé,B\n\n1,0.5\n  \n,\n0,-2\n\n,\n",
        "Café,B,\n1,0.5,\n0,-2,\n",
        "Café,B\n1,0.5,\n0,-2,\n",
        "Clicks; March\n\nCafé,B\n1,0.5\n0,-2\n",
        "Clicks,\n,\nCafé,B\n1,0.5\n0,-2\n",
        "Clicks, by ad, in March\nCafé,B\n1,0.5\n0,-2\n",
        ",Café,B\n7,1,0.5\n3,0,-2\n",
        "Unnamed: 0,Café,B\nMon,1,0.5\nTue,0,-2\n",
    ] {
        assert_eq!(table(text).as_ref(), Ok(&clean), "{text:?}");
    }
    let utf16: Vec<u8> =
        "\u{feff}Café\tB\n1\t0.5\n0\t-2\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(table(utf16).as_ref(), Ok(&clean));
    let frame = df!("Café" => [true, false], "B" => [0.5f32, -2.0], "id" => [4, 9]);
    let index = KeyValueMetadata::from_static(vec![("pandas".into(), r#"{"index_columns": ["id"]}"#.into())]);
    let mut bytes = Vec::new();
    ParquetWriter::new(&mut bytes).with_key_value_metadata(Some(index)).finish(&mut frame.unwrap()).unwrap();
    assert_eq!(table(bytes), Ok(clean));
}

#[test]
fn a_first_row_of_numbers_is_data_unless_it_is_named() {
    let read = table("0,1\n1,1\n").unwrap();
    assert_eq!(read.names, ["column 1", "column 2"]);
    assert_eq!(read.rewards, [0.0, 1.0, 1.0, 1.0]);
    assert_eq!(table("0,5;1,5\n2,5;3,5\n").unwrap().rewards, [0.5, 1.5, 2.5, 3.5]);
    assert_eq!(table(",0,1\n0,1,1\n1,0,1\n").unwrap().names, ["0", "1"]);
    assert_eq!(table_of("10,20\n1,0\n", &["20", "10"]).unwrap().rewards, [0.0, 1.0]);
}

#[test]
fn a_header_may_begin_like_a_parquet_file() {
    assert_eq!(table("PAR1,PAR2\n1,0\n").unwrap().names, ["PAR1", "PAR2"]);
}

#[test]
fn one_cell_settles_the_decimal_mark_of_its_column() {
    assert_eq!(table("A\tB\n1,250\t1,250\n0,5\t0.5\n").unwrap().rewards, [1.25, 1250.0, 0.5, 0.5]);
    assert_eq!(table("A;B\n1.234,5;1\u{a0}234\n").unwrap().rewards, [1234.5, 1234.0]);
}

#[test]
fn ambiguous_tables_are_refused_with_their_place() {
    for (text, expected) in [
        ("", "no rows"),
        ("A,B\n\n", "no rows"),
        ("Title\n\nA,B\n1,0\n\n1,\n", "line 6, column \"B\": the cell is empty"),
        ("A,B\n1,0\n0,0\n1\n", "line 4, column \"B\": the cell is empty"),
        ("A,B\n1,0\nn/a,1\n", "line 3, column \"A\": \"n/a\" is not a number"),
        ("A,B\nn/a,-\n1,0\n", "line 2, column \"A\": \"n/a\" is not a number"),
        ("1,n/a\n1,0\n", "line 1, column \"column 2\": \"n/a\" is not a number"),
        ("A,B\n1,1e999\n", "\"1e999\" is not a finite number"),
        ("A,B\n1,-2e15\n", "\"-2e15\" is past the limit"),
        ("A,B\n1,0\n1,0\n1,0,5\n", "line 4: the row has 3 cells"),
        ("A,B\n1,0,1\n0,0,1\n", "line 1: the header (\"A\", \"B\") is short"),
        ("A\n0,5\n0,25\n", "line 1: the header (\"A\") is short"),
        ("A,,C\n1,0,1\n", "line 2, column 2: \"0\" is in a column with no name"),
        (",B\n1,0\n1,1\n", "line 2, column 1: \"1\" is in a column with no name"),
        ("A,A\n1,0\n", "several columns are named \"A\""),
        ("t,A\n1,0\n2,1\n3,1\n", "column \"t\": \"1\" begins a column that counts the rounds"),
        ("0,1,2\n1,0,0\n", "could be the arms' names"),
        ("10,20\n1,0\n", "could be the arms' names"),
        ("A,B\n1,0\n1,1\n1,0\n3,1\n", "line 5, column \"A\": \"3\" looks like part of a row of totals"),
        ("A;B\n1.250;1\n", "\"1.250\" could have decimals or thousands"),
        ("A;B\n0,5;1\n0.5;1\n", "line 3, column \"A\": \"0.5\" has another decimal mark"),
    ] {
        assert_refused(table(text), expected);
    }
    assert_refused(table(b"A,B\n1,\xe9\n"), "line 2: this is not UTF-8");
}

#[test]
fn columns_are_chosen_by_name() {
    let text = "Exported,today,by,Ann\nround,Ad 1,Ad 2,note\n1,0,1,x\n2,0,1,\n3,1,1,y\n";
    let read = table_of(text, &["ad_2", "Ad 1"]).unwrap();
    assert_eq!(read.names, ["Ad 2", "Ad 1"]);
    assert_eq!(read.rewards, [1.0, 0.0, 1.0, 0.0, 1.0, 1.0]);
    let expected = "did you mean `clicks`? The choices are `clicks`, `views`";
    assert_refused(table_of("clicks,views\n1,0\n", &["clikcs"]), expected);
    assert_refused(table_of(text, &["Ad 1", "Ad 1"]), "twice");
}

#[test]
fn a_log_is_tallied_whatever_the_order_of_its_rows() {
    let rewards = vec![vec![(0.0, 2), (2.5, 1)], vec![(1.0, 1)]];
    let expected = Ok(Log { names: vec!["9".into(), "10".into()], rewards });
    assert_eq!(log("arm,paid\n10,1\n9,2.5\n9,0\n9,-0\n"), expected);
    assert_eq!(log(",Paid,tags,Arm\n0,0,a;b, 9\n1,2.5,a;b,9\n2,1,a;b,10\n3,0,a;b,9\n"), expected);
    assert_eq!(log(parquet(df!("paid" => [0.0, 1.0, 2.5, 0.0], "arm" => [9, 10, 9, 9]).unwrap())), expected);
    assert_eq!(log("arm,paid\nx^2,1\n9,0\n10,1\n").unwrap().names, ["10", "9", "x^2"]);
}

#[test]
fn counts_stand_for_pulls() {
    let rewards = counted("a,2,10\nb,0,5\na,1,1\nb,0,0\n").unwrap().rewards;
    assert_eq!(rewards, [vec![(0.0, 8), (1.0, 3)], vec![(0.0, 5)]]);
    assert_refused(counted("a,0.1,10\n"), "line 2, column \"paid\": \"0.1\" is not a whole number");
    assert_refused(counted("a,11,10\n"), "count of 10");
    assert_refused(counted("a,0,-1\n"), "column \"n\": \"-1\" is not a count");
    assert_refused(counted("a,0,9e14\nb,0,8e14\n"), "takes the pulls past the limit");
    assert_refused(counted("a,1,2\nb,0,0\n"), "line 3, column \"arm\": \"b\" has no pulls");
}

#[test]
fn ambiguous_logs_are_refused_with_their_place() {
    for (text, expected) in [
        ("arm,paid,note\na,1,\"two\nlines\"\n,0,\n", "line 4, column \"arm\": the cell names no arm"),
        ("arm,paid\nold,1\nOld,0\n", "line 3, column \"arm\": \"Old\" could be the arm \"old\""),
        ("arm,paid\n1,1\n1.0,0\n", "\"1.0\" could be the arm \"1\""),
        ("arm,paid\na,1\nb,0\nTotal,1\n", "row of totals"),
        ("arm,paid\na,1\nb,1\na,1\nGesamt,3\n", "row of totals"),
        ("arm,paid\na,1\nb,0,5\na,1\n", "line 3: the row has 3 cells"),
        ("arm,paid,note\na,1,x\nb,0,\"open\na,1,x\n", "line 3: \"b,0,\\\"open\" has a stray quote"),
        ("arm,paid\na,1\nb,\"1\"2\n", "line 3"),
    ] {
        assert_refused(log(text), expected);
    }
}

#[test]
fn parquet_refuses_gaps_and_dates() {
    let mut frame = df!("day" => [1, 2], "A" => [Some(1), None], "B" => [0, 1]).unwrap();
    frame.try_apply("day", |day| day.cast(&DataType::Date)).unwrap();
    let bytes = parquet(frame);
    assert_refused(table(&bytes), "column \"day\": its type is Date32");
    assert_refused(table_of(&bytes, &["A"]), "row 2, column \"A\": the cell is empty");
    assert_eq!(table_of(&bytes, &["B"]).unwrap().rewards, [0.0, 1.0]);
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
    assert_refused(table(format!("{}1\n", "1,".repeat(2 * MAX_ARMS))), "100000 arms");
    let huge = file("");
    huge.as_file().set_len(MAX_BYTES + 1).unwrap();
    assert_refused(read_table(huge.path(), &[]), "1 GiB");
}
