use super::*;

#[test]
fn tables_as_people_save_them_read_like_clean_ones() {
    let clean = RewardTable { names: vec!["Café".into(), "B".into()], rewards: vec![1.0, 0.5, 0.0, -2.0] };
    for text in [
        "Café,B\n1,0.5\n0,-2\n",
        "\u{feff}Café,B\r\n1,0.5\r\n0,-2",
        "Café,B\r1,0.5\r0,-2\r",
        "Café\tB\nTRUE\t0.5\nfalse\t−2\n",
        "Café|B\n1.0|5e-1\n-0.0|-2\n",
        "Cafe\u{301},B\nYes,0.5\nno,-2\n",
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
        (
            "A,B\n1,0\nn/a,1\n",
            "line 3, column \"A\": \"n/a\" marks a missing reward; add `missing = \"skip\"`",
        ),
        ("A,B\nnone,-\n1,0\n", "line 2, column \"A\": \"none\" is not a number"),
        (
            "1,x\n1,0\n",
            "line 1, column \"column 2\": \"x\" is not a number; correct it or, if this line is a",
        ),
        ("A,B\nx,1\n", "list the arms in `columns`"),
        ("Caf\u{e9},Cafe\u{301}\n1,0\n", "several columns are named \"Caf\u{e9}\""),
        ("A,B\n1,1e999\n", "\"1e999\" is not a finite number"),
        ("A,B\n1,-2e15\n", "\"-2e15\" is past the limit"),
        ("A,B\n1,0\n1,0\n1,0,5\n", "line 4: the row has 3 cells"),
        ("A,B\n1,0,1\n0,0,1\n", "line 1: the header (\"A\", \"B\") is short"),
        ("A\n0,5\n0,25\n", "line 1: the header (\"A\") is short"),
        ("A,,C\n1,0,1\n", "line 2, column 2: \"0\" is in a column with no name"),
        (",B\n1,0\n1,1\n", "line 2, column 1: \"1\" is in a column with no name"),
        ("A,A\n1,0\n", "several columns are named \"A\""),
        ("t,A\n1,0\n2,1\n3,1\n", "column \"t\": \"1\" begins a column that counts the rounds"),
        ("0,1,2\n1,0,0\n", "could be a header"),
        ("10,20\n1,0\n", "could be a header"),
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
    assert_eq!(table_of("A,Caf\u{e9}\n1,0\n", &["cafe\u{301}"]).unwrap().rewards, [0.0]);
}

#[test]
fn yes_and_no_are_names_above_numbers_and_rewards_above_their_like() {
    assert_eq!(
        table("Yes,No\n3,4\n").unwrap(),
        RewardTable { names: strings(&["Yes", "No"]), rewards: vec![3.0, 4.0] }
    );
    assert_eq!(table("yes,no\nno,no\n").unwrap().rewards, [1.0, 0.0, 0.0, 0.0]);
    assert_eq!(table("A,B\nyes,no\n").unwrap().rewards, [1.0, 0.0]);
}

#[test]
fn a_table_may_have_gaps_and_words() {
    let read = |text: &str, coding| table_with(text, TableOptions { coding, ..TableOptions::default() });
    let gaps = "A,B\n1,2\nNA,3\n4,\n5,6\n";
    assert_eq!(read(gaps, coding(&[], Some(Missing::Skip))).unwrap().rewards, [1.0, 2.0, 5.0, 6.0]);
    let zeroed = read(gaps, coding(&[], Some(Missing::Zero))).unwrap();
    assert_eq!(zeroed.rewards, [1.0, 2.0, 0.0, 3.0, 4.0, 0.0, 5.0, 6.0]);
    assert_refused(read("A,B\n1,\n,1\n", coding(&[], Some(Missing::Skip))), "every row has a missing reward");
    let (words, winning) = ("day,A,B\nMon,loss,win\nTue,loss,draw\n", coding(&["win"], None));
    assert_refused(read(words, winning.clone()), "list the arms in `columns`");
    let listed = TableOptions { columns: strings(&["A", "B"]), coding: winning };
    assert_eq!(table_with(words, listed).unwrap().rewards, [0.0, 1.0, 0.0, 0.0]);
}
