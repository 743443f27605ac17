use super::*;

fn with_counts() -> LogOptions {
    LogOptions { count: Some("n".into()), ..plain() }
}

fn counted(rows: &str) -> Result<Log, DataError> {
    log_with(format!("arm,paid,n\n{rows}"), with_counts()).map(|sample| sample.log)
}

fn means(sample: Result<LogSample, DataError>) -> Vec<f64> {
    crate::environment::Input::of_log(sample.unwrap().log).means.to_vec()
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
        ("arm,paid\nold,1\nｏｌｄ,0\n", "could be the arm \"old\""),
        ("arm,paid\nold,1\nold\0,0\n", "could be the arm \"old\""),
        ("arm,paid\n1,1\n1.0,0\n", "\"1.0\" could be the arm \"1\""),
        ("arm,paid\na,1\nb,0\nTotal,1\n", "row of totals"),
        ("arm,paid\na,1\nb,1\na,1\nGesamt,3\n", "row of totals"),
        ("arm,paid\na,1\nb,0,5\na,1\n", "line 3: the row has 3 cells"),
        ("arm,paid,note\na,1,x\nb,0,\"open\na,1,x\n", "line 3: \"b,0,\\\"open\" has a stray quote"),
        ("arm,paid\na,1\nb,\"1\"2\n", "line 3: \"b,\\\"1\\\"2\" has a stray quote"),
        (
            "arm,paid,note\r\n\r\na,1,\"open\r\nb,0,x\r\nb,0,\"open\r\n",
            "line 3: \"a,1,\\\"open\" has a stray",
        ),
        ("arm,paid,note\na,1,x\nb,0,5\" tall\na,1,x\n", "line 3: \"b,0,5\\\" tall\" has a stray quote"),
        ("arm,paid,note\na,1,x\na,1,x\nb,0,5,\n", "line 4: the row has 4 cells"),
    ] {
        assert_refused(log(text), expected);
    }
}

#[test]
fn quotes_that_pair_up_are_read() {
    let text = "arm,paid,note\n\"a \"\"b\"\"\",1,say \"hi\" now\n\"c,\nd\" ,\"0\",\"\"\n";
    assert_eq!(log(text).unwrap().names, ["a \"b\"", "c,\nd"]);
}

/// As R's `write.csv` gives it.
const TRIAL: &str = r#""","treatment","lesions12m","outcome","responded"
"1","drug",NA,"cured","yes"
"2","placebo",35,"worse","no"
"3","drug",2,"Cured","yes"
"4","placebo",25,"better","yes"
"5","drug",6,"worse","no"
"6","placebo",30,"worse","no"
"#;

fn trial(text: &str, reward: &str, coding: RewardCoding) -> Result<LogSample, DataError> {
    log_with(text, LogOptions { arm: Some("treatment".into()), reward: reward.into(), coding, ..plain() })
}

#[test]
fn rewards_may_be_words() {
    let read = |reward, success| trial(TRIAL, reward, coding(success, None));
    assert_eq!(means(read("responded", &[])), [2.0 / 3.0, 1.0 / 3.0]);
    assert_eq!(means(read("responded", &["no"])), [1.0 / 3.0, 2.0 / 3.0]);
    assert_eq!(means(read("outcome", &["cured"])), [2.0 / 3.0, 0.0]);
    assert_eq!(means(read("outcome", &["cured", "better"])), [2.0 / 3.0, 1.0 / 3.0]);
    assert_refused(read("outcome", &[]), "with `success = \"...\"`");
    assert_refused(
        read("outcome", &["cured", "beter"]),
        r#""beter" under "outcome": the values there are "cured", "w"#,
    );
}

#[test]
fn a_missing_reward_needs_a_decision() {
    for mark in ["NA", "", " ", "NaN", "#N/A", "NULL"] {
        let text = TRIAL.replace("NA", mark);
        let read = |success, missing| trial(&text, "lesions12m", coding(success, missing));
        for words in ["line 2, column \"lesions12m\"", "`missing = \"skip\"`", "`missing = \"zero\"`"] {
            assert_refused(read(&[], None), words);
            assert_refused(read(&["2"], None), words);
        }
        assert_eq!(means(read(&[], Some(Missing::Skip))), [4.0, 30.0]);
        assert_eq!(means(read(&[], Some(Missing::Zero))), [8.0 / 3.0, 30.0]);
        assert_eq!(means(read(&["2"], Some(Missing::Skip))), [0.5, 0.0]);
        assert_eq!(means(read(&["2"], Some(Missing::Zero))), [1.0 / 3.0, 0.0]);
    }
    let skipping = coding(&[], Some(Missing::Skip));
    assert_refused(trial(&TRIAL.replace("25", "x"), "lesions12m", skipping), "line 5, column");
}

#[test]
fn a_logs_messages_never_speak_of_a_tables_key() {
    let many: String = (0..=MAX_ARMS).map(|arm| format!("{arm},1\n")).collect();
    for text in
        ["arm,paid\na,x\n", "arm,paid\na,NA\n", "0,1,2\n1,0,0\n", "1,x\n", &format!("arm,paid\n{many}")]
    {
        let message = log(text).unwrap_err().to_string();
        assert!(!message.contains("`columns`") && !message.contains("table"), "{message}");
    }
}

#[test]
fn with_counts_and_no_labels_each_row_is_an_arm() {
    let read = |text: &str, filter| log_with(text, LogOptions { arm: None, filter, ..with_counts() });
    let captions = "paid,n,caption\n30,100,\"Well, that was quick.\"\n20,100,Mind the step.\n0,10, \n";
    assert_eq!(means(read(captions, vec![])), [0.3, 0.2, 0.0]);
    assert_eq!(read(captions, vec![condition("n", &["10"])]).unwrap().log.names, ["3"]);
    assert_refused(read("paid,n\n30,100\n20,100\n50,200\n", vec![]), "row of totals");
    assert_refused(counted("a,1,2\n ,0,10\n"), "with `count` and no `arm`");
}

#[test]
fn counted_outcomes_need_success() {
    let text = "arm,paid,n\na,yes,30\na,no,70\nb,yes,1\nb,no,3\n";
    assert_refused(log_with(text, with_counts()), "add `success = \"yes\"`");
    assert_eq!(
        means(log_with(text, LogOptions { coding: coding(&["yes"], None), ..with_counts() })),
        [0.3, 0.25]
    );
}

#[test]
fn a_label_is_one_arm_in_either_unicode_form() {
    let read = log("arm,paid\n\u{e9},1\ne\u{301},0\nf,1\n").unwrap();
    assert_eq!(read, log("arm,paid\n\u{e9},1\n\u{e9},0\nf,1\n").unwrap());
    assert_eq!(read.names, ["f", "\u{e9}"]);
    // Seeded values depend on the arms' order, which is that of the file's own bytes.
    assert_eq!(log("arm,paid\nf,1\ne\u{301},0\n").unwrap().names, ["\u{e9}", "f"]);
}

fn condition(column: &str, values: &[&str]) -> Condition {
    Condition { column: column.into(), values: strings(values) }
}

#[test]
fn a_filter_keeps_the_rows_that_meet_every_condition() {
    let text = "arm,paid,country,day\na,1,UK,1\na,2,US,1\na,4,uk,2.0\nb,8,UK,2\nc,junk,FR,3\n";
    let read = |filter| log_with(text, LogOptions { filter, ..plain() });
    let uk = || condition("Country", &["UK"]);
    assert_eq!(means(read(vec![uk()])), [2.5, 8.0]);
    assert_eq!(means(read(vec![uk(), condition("day", &["2"])])), [4.0, 8.0]);
    assert_eq!(means(read(vec![condition("country", &["UK", "US"]), condition("arm", &["a"])])), [7.0 / 3.0]);
    assert_refused(read(vec![condition("day", &["3"])]), "line 6, column \"paid\"");
    assert_refused(read(vec![condition("country", &["DE"])]), r#"values there are "UK", "US", "uk", "FR";"#);
    let expected = r#"in the rows kept for "country": no row has "3" under "day": the values there are "1", "2.0", "2";"#;
    assert_refused(read(vec![uk(), condition("day", &["3"])]), expected);
}

const RAMP: &str =
    "arm,n,paid,p\ncontrol,90000,1800,0.9\nnew,10000,200,0.1\ncontrol,50000,2000,0.5\nnew,50000,2000,0.5\n";

fn weighted(text: &str, options: LogOptions) -> Result<LogSample, DataError> {
    log_with(text, LogOptions { propensity: Propensity::Column("p".into()), ..options })
}

#[test]
fn rows_are_weighted_by_inverse_propensity() {
    assert_eq!(means(weighted(RAMP, with_counts())), [0.03, 0.03]);
    let sample = weighted(RAMP, with_counts()).unwrap();
    assert_eq!(sample.pulls, 200_000);
    let kish = [4e10 / (90_000.0 / 0.81 + 50_000.0 / 0.25), 4e10 / (10_000.0 / 0.01 + 50_000.0 / 0.25)];
    assert!(
        sample.sizes.iter().zip(kish).all(|(size, kish)| (size / kish - 1.0).abs() < 1e-12),
        "{sample:?}"
    );

    assert_eq!(means(weighted("arm,paid,p\na,10,0.25\na,5,1\nb,1,1e-320\nb,1,1\n", plain())), [9.0, 1.0]);
    let constant = "arm,paid,p\na,1,0.3\na,0,0.3\na,0,0.3\nb,1,0.7\n";
    assert_eq!(weighted(constant, plain()), log_with(constant, plain()));
    for bad in ["0", "-0.1", "50"] {
        assert_refused(weighted(&format!("arm,paid,p\na,1,{bad}\n"), plain()), "is not a propensity");
    }
    assert_refused(weighted("arm,paid,p\na,1,1\na,1,\n", plain()), "line 3, column \"p\": the cell is empty");
}

#[test]
fn propensities_that_vary_within_an_arm_must_be_spoken_of() {
    for name in ["propensity", "Propensity Score", "pscore", "p_score", "action_prob"] {
        let text = RAMP.replace(",p\n", &format!(",{name}\n"));
        for words in ["line 4", &format!("`propensity = {name:?}`"), "`propensity = false`"] {
            assert_refused(log_with(&text, with_counts()), words);
        }
        let ignoring = LogOptions { propensity: Propensity::Ignored, ..with_counts() };
        assert_eq!(means(log_with(&text, ignoring)), [3800.0 / 140_000.0, 2200.0 / 60_000.0]);
        let second_week = LogOptions { filter: vec![condition(name, &["0.5"])], ..with_counts() };
        assert_eq!(means(log_with(&text, second_week)), [0.04, 0.04]);
    }
    assert!(log("arm,paid,propensity\na,1,0.9\nb,0,0.1\na,0,0.90\n").is_ok());
    assert!(log("arm,paid,propensity\na,1,high\na,0,low\n").is_ok());
    assert!(
        log_with("arm,propensity\na,0.2\na,0.3\n", LogOptions { reward: "propensity".into(), ..plain() })
            .is_ok()
    );
}
