//! Mistakes in a plan, and the ways to name an arm.

use regret::Spec;

fn resolve(environment: &str, strategy: &str) -> regret::Result<regret::Study> {
    let arms =
        "arms = [{ name = 'old', mean = 0.1 }, { name = '0', mean = 0.2 }, { name = 'New', mean = 0.3 }]";
    Spec::parse(&format!("trials = 1\nhorizon = 1000\n[environment]\n{arms}\nbatch = 100\n{environment}\n[strategy]\n{strategy}"))?.resolve()
}

#[test]
fn each_mistake_is_named() {
    for (environment, keys, words) in [
        ("", "stop_rule = 'z-test'", "needs a control"),
        ("", "stop_rule = 'always-valid'", "needs a control"),
        ("", "stop_at = 0.9\nfutile_at = 0.9", "needs a control"),
        ("", "stop_at = 0.9\nfalse_positives = 0.05", "are both thresholds"),
        ("control = 2", "stop_rule = 'pocock'\nalpha = 0.05\nfalse_positives = 0.05", "are both thresholds"),
        ("control = 2", "stop_rule = 'pocock'\nstop_at = 0.95", "takes `alpha`"),
        ("control = 2", "alpha = 0.05", "means nothing without a test"),
        ("control = 2", "stop_rule = 'loss'", "needs a threshold"),
        ("control = 2", "stop_rule = 'z-test'\nstop_by = 1001", "past the horizon"),
        ("control = 2", "stop_at = 95", "write 0.95"),
        ("", "stop_at = 0.9\nequivalent_at = 0.9", "needs a `margin`"),
        ("control = 0", "", "0 is the name of arm 1"),
        ("control = 'olde'", "", "did you mean `old`?"),
        ("control = 3", "", "from 0 to 2"),
        ("", "shares = { control = 0.1 }", "has no `control`"),
        ("", "shares = { old = 0.5, new = 0.5 }", "leaves nothing"),
        ("", "shares = { old = 0.5, new = 0.2, 0 = 0.2 }", "add up to 1, not 0.9"),
        ("control = 'old'", "shares = { old = 0.1, control = 0.1 }", "has a share already"),
        ("", "shares = { old = 0.5 }\nmin_share = 0.3", "at most 0.25"),
        ("", "min_share_by = 'clipping'", "without `min_share`"),
        ("", "soften = 't * normal()'", "random draw"),
    ] {
        let message = resolve(environment, &format!("kind = 'thompson'\n{keys}")).unwrap_err().to_string();
        assert!(message.contains(words) && message.contains("spec:"), "{environment} {keys}: {message}");
    }
}

#[test]
fn text_is_a_name_first_and_then_a_position() {
    let pulled = |control: &str, arm: &str| {
        let study = resolve(&format!("control = {control}"), &format!("kind = 'fixed'\n{arm}")).unwrap();
        String::from_iter(study.cells().iter().map(|cell| cell.rule().chars().rev().nth(1).unwrap()))
    };
    assert_eq!(pulled("['old', '0', 'new', '2']", ""), "0122");
    assert_eq!(pulled("2", "arm = ['old', '0', 'arms - 1']"), "012");
}
