//! Specs that are refused, and what is said about them.

use crate::common::Sandbox;
use regret::{Error, Spec};

/// The message for a spec with these study keys, environment keys and strategy keys.
#[track_caller]
fn refusal(study: &str, environment: &str, strategy: &str) -> String {
    let unless_given = |keys: &str, key: &str, line: &str| match keys.contains(key) {
        true => keys.to_owned(),
        false => format!("{line}\n{keys}"),
    };
    let study = unless_given(&unless_given(study, "trials", "trials = 10"), "horizon", "horizon = 100");
    let environment = unless_given(environment, "arms =", "arms = [0.4, 0.5]");
    let strategy = unless_given(strategy, "kind =", "kind = 'ucb1'");
    let text = format!("{study}\n[[environment]]\n{environment}\n[[strategy]]\n{strategy}\n");
    match Spec::parse(&text).and_then(|spec| spec.resolve()) {
        Err(Error::Input(message)) => message,
        other => panic!("{text}\ngave {:?}", other.map(drop)),
    }
}

/// Checks what a message says, and the text that it underlines.
#[track_caller]
fn assert_says(message: &str, marked: &str, words: &str) {
    let lines: Vec<&str> = message.lines().collect();
    let [.., source, carets] = lines[..] else { panic!("no line is shown:\n{message}") };
    let found: String =
        source.chars().zip(carets.chars()).filter(|pair| pair.1 == '^').map(|pair| pair.0).collect();
    assert!(found == marked && lines[0].contains(words), "expected {words:?} at {marked:?}:\n{message}");
}

#[test]
fn mistakes_in_the_studys_keys() {
    for (keys, marked, words) in [
        ("sede = 1", "sede", "did you mean `seed`?"),
        ("seed = -1", "-1", "from 0 to 18446744073709551615"),
        ("seed = 1\nSeed = 2", "Seed", "given twice"),
        ("trials = 0", "0", "from 1 to 1e9, not 0"),
        ("trials = 2.5", "2.5", "a whole number"),
        ("trials = [1, 2]", "[1, 2]", "cannot be swept"),
        ("horizon = nan", "nan", "not NaN"),
        ("name = '../up'", "'../up'", "name a folder"),
        ("name = 'NUL'", "'NUL'", "name a folder"),
        ("name = \"a\\u001b\"", "\"a\\u001b\"", "printable"),
        ("leap = 'no'", "'no'", "true, false or \"always\""),
        ("detail = 1", "1", "true or false"),
        ("record = [0]", "0", "from 1 to"),
        ("record = 'some'", "'some'", "or \"all\""),
        ("[variables]\nidle = [1, 2]", "[1, 2]", "nothing uses the variable `idle`"),
        ("[variables]\narms = 2", "arms", "built in"),
        ("[variables]\nmy-gap = 2", "my-gap", "letters, digits or _"),
    ] {
        assert_says(&refusal(keys, "", ""), marked, words);
    }
}

#[test]
fn mistakes_in_an_environment() {
    for (keys, marked, words) in [
        ("arms = [5, 10]", "5", "if that is a percentage, write 0.05"),
        ("arms = ['5%']", "%", "as 0.05"),
        ("arms = []", "[]", "is empty"),
        ("arms = 10", "10", "a list such as"),
        ("arms = [0.5, [0.4, -1]]", "-1", "from 0 to 1, not -1"),
        ("arms = [{ meen = 0.5 }]", "meen", "did you mean `mean`?"),
        ("arms = [{ count = 2 }]", "{ count = 2 }", "just one of"),
        ("arms = [{ uniform = [1, 0] }]", "[1, 0]", "the lower first"),
        ("arms = [{ beta = [1] }]", "[1]", "a pair, [a, b]"),
        ("arms = [{ normal = [0, 1] }]", "[0, 1]", "needs kind = \"gaussian\""),
        ("arms = [{ mean = 0, count = '5 / 2' }]", "'5 / 2'", "ceil() or floor()"),
        ("arms = ['0.5 - gpa']", "gpa", "unknown name `gpa`"),
        ("arms = ['uniform()']", "uniform", "only in a formula"),
        ("kind = 'gausian'", "'gausian'", "did you mean `gaussian`?"),
        ("sd = 2", "2", "needs kind = \"gaussian\""),
        ("arms = [{ mean = 1, value = 30 }]", "30", "needs kind = \"revenue\""),
        ("kind = 'poisson'\narms = [-1]", "-1", "not -1"),
        ("arms = [{ mean = 1, leaves = 40 }]", "[{ mean = 1, leaves = 40 }]", "present in round 41"),
        ("mean_at = 'mean * day'", "day", "rounds_per_day"),
        ("mean_at = 'mean * uniform()'", "uniform", "only in a formula"),
        ("delay = { max = 5 }", "{ max = 5 }", "`mean` is missing"),
        ("better = 'low'", "'low'", "`lower`"),
        ("better = 'lower'\npending = 'zero'", "'zero'", "lower is better"),
        ("kind = 'gaussian'\npending = 'zero'", "'zero'", "can be negative"),
        ("seed = 2", "seed", "above the first [header]"),
        ("path = 'a.csv'", "'a.csv'", "needs kind = \"table\""),
        ("batch = []", "[]", "at least one value"),
        ("batch = { from = 5, to = 1, step = 2 }", "2", "never leads from 5 to 1"),
        ("batch = [2, 2]", "[[environment]]", "two environments are labelled"),
        ("changes = [{ after = 5, arms = [1] }]\narms = [0, 1]", "[1]", "all 2 arms, not 1"),
        ("arms = [1]\nchanges = [{ after = 5, arms = [0] }, { after = 4, arms = [1] }]", "4", "later than"),
        ("arms = [1]\nchanges = [{ after = 5, arms = [0] }]\ndrift = 0.1", "0.1", "exclude each other"),
    ] {
        assert_says(&refusal("", keys, ""), marked, words);
    }
}

#[test]
fn mistakes_in_a_strategy() {
    for (keys, marked, words) in [
        ("kind = 'thomson'", "'thomson'", "did you mean `thompson`?"),
        ("kind = 'custom'", "'custom'", "Rust program"),
        ("kind = 'softmax'\ntemprature = 1", "temprature", "did you mean `temperature`?"),
        ("kind = 'uniform'\ndiscount = 0.9", "0.9", "means nothing to uniform"),
        ("kind = 'explore-then-commit'", "'explore-then-commit'", "needs `explore_rounds`"),
        ("kind = 'thompson'\npriors = [1, 1]", "1", "a pair for each arm"),
        ("kind = 'formula'\nindex = 'mean + sqr(n)'", "sqr", "did you mean `sqrt`?"),
        ("kind = 'formula'\nindex = 'meen + 1'", "meen", "did you mean `mean`?"),
        ("ties = 'last'", "'last'", "`random`, `first`"),
        ("environments = ['nowhere']", "'nowhere'", "unknown environment"),
        (
            "[[strategy]]\nkind = 'moss'\n[[strategy]]\nkind = 'moss'\nname = 'x'",
            "[[strategy]]",
            "needs a `kind`",
        ),
        (
            "kind = 'moss'\n[[strategy]]\nkind = 'ucb1'\nname = 'moss'",
            "'moss'",
            "two strategies are labelled",
        ),
    ] {
        assert_says(&refusal("", "", keys), marked, words);
    }
}

#[test]
fn mistakes_between_the_parts() {
    for (arms, strategy, marked, words) in [
        ("kind = 'gaussian'", "kind = 'exp3'", "'exp3'", "from 0 to 1"),
        ("kind = 'gaussian'", "kind = 'thompson'\nfamily = 'poisson'", "'poisson'", "\"gaussian\" fits them"),
        ("kind = 'poisson'", "kind = 'imed'\nfamily = 'exponential'", "'exponential'", "above 0"),
        ("kind = 'poisson'", "kind = 'thompson'\nprior_alpha = 3", "3", "with the family \"poisson\""),
        ("kind = 'revenue'\nvalue = 5", "kind = 'kl-ucb'", "'kl-ucb'", "needs a kl"),
        ("arms = [{ mean = 1, joins = 7 }, 0]", "kind = 'fixed'\narm = 0", "0", "joins or leaves"),
    ] {
        assert_says(&refusal("", arms, strategy), marked, words);
    }
    assert_says(
        &refusal("[variables]\ngap = [0.1, 0.7]", "arms = ['0.5 - gap']", ""),
        "'0.5 - gap'",
        "(at gap=0.7)",
    );
    assert_says(&refusal("[variables]\na = 'b'\nb = 'a'", "", "c = 'b'"), "b", "only those above it");
    assert_says(&refusal("[variables]\nn = 2", "", "kind = 'formula'\nindex = '1 / n'"), "n", "rename");
    let two = "name = 'a'\narms = [1]\n[[environment]]\narms = [0]";
    assert_says(&refusal("", two, "environments = 'a'"), "[[environment]]", "no strategy plays");
}

#[test]
fn bad_toml_names_its_cause() {
    for (keys, words) in [
        ("name = “mine”", "straight quotes"),
        ("trials = 10,000", "0.5 and 10_000"),
        ("name = \"C:\\data\"", "/ in place of"),
        ("trials\u{a0}= 5", "invisible"),
        ("seed = 5%", "5% as 0.05"),
        ("[variables]\n[variables]", "double brackets"),
    ] {
        let message = refusal(keys, "", "");
        assert!(message.contains(words), "{message}");
    }
}

#[test]
fn sizes_just_past_each_limit() {
    let many = |count: usize, line: &str| {
        (0..count).map(|at| line.replace('#', &at.to_string())).collect::<String>()
    };
    let (variables, lists) =
        (format!("[variables]\n{}", many(101, "v# = 1\n")), format!("arms = [{}]", many(101, "[0], ")));
    let changes = many(101, "{ after = 1#, arms = [{ mean = 0, count = 1e5 }] }, ");
    let changes = format!("arms = [{{ mean = 1, count = 1e5 }}]\nchanges = [{changes}]");
    let up_to = |key: &str, last: u64| format!("{key} = {{ from = 1, to = {last}, step = 1 }}");
    for (study, environment, strategy, words) in [
        ("horizon = 1_000_000_000_001", "", "", "from 1 to 1e12"),
        ("trials = 1_000_000_001", "", "", "from 1 to 1e9"),
        ("", "arms = [0, { mean = 1, count = 1e5 }]", "", "100001 arms"),
        ("", &up_to("batch", 11), &up_to("c", 9091), "100001 cells"),
        ("", &up_to("batch", 1_000_000_000_000), "", "1e12 cells"),
        (&variables, "", "", "101 variables"),
        ("", &lists, "", "101 things swept"),
        ("horizon = 1_000_001\nrecord = 'all'", "", "", "1000001 recorded rounds"),
        ("horizon = 501\nrecord = 'all'", "arms = [{ mean = 1, count = 1e5 }]", "", "rounds x arms"),
        ("trials = 1e9", "", &up_to("c", 11), "rows in one table"),
        ("trials = 1e9\ndetail = true", "arms = [{ mean = 1, count = 11 }]", "", "rows in one table"),
        ("", &changes, "", "changes x arms"),
        ("", "arms = [{ mean = 1, count = 1e5, name = 'a' }]", &up_to("c", 100), "listed over all cells"),
        ("horizon = 1e8", "kind = 'gaussian'\ndelay = 1e7", "", "10000001 rewards waiting"),
        ("", "kind = 'gaussian'\narms = [1.1e15]", "", "to 1e15"),
        (&"#".repeat(16 << 20), "", "", "16 MiB"),
    ] {
        let message = refusal(study, environment, strategy);
        assert!(message.contains(words), "{words}: {message}");
    }
}

#[test]
fn the_command_names_the_file_and_line_and_writes_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write("bad.toml", "trials = 5\nhorizn = 5\n");
    sandbox.fails("run bad.toml", 2, "bad.toml:2:1");
    sandbox.write("latin.toml", b"name = 'caf\xe9'");
    sandbox.fails("run latin.toml", 2, "not UTF-8");
    sandbox.fails("run absent.toml", 2, "absent.toml");
    assert!(!sandbox.path("results").exists());
}
