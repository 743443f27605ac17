//! The ranked tables of one environment, which the terminal and the report share.

use super::standings::{Contest, Entry};
use super::statistics::Estimate;
use super::text::Align::{Left, Right};
use super::text::{self, Grid, counted, number, percent, signed};
use crate::environment::Rewards;

/// The environment in a line: "3 arms, 1,000 rounds, in batches of 50".
pub fn setting(contest: &Contest) -> String {
    let (environment, rounds) = (contest.environment, |count| counted(count, "round", "rounds"));
    let mut parts = vec![counted(environment.arm_count() as u64, "arm", "arms"), rounds(environment.horizon)];
    parts
        .extend((environment.batch > 1).then(|| format!("in batches of {}", text::count(environment.batch))));
    parts.extend((environment.delay > 0).then(|| format!("rewards {} late", rounds(environment.delay))));
    parts.join(", ")
}

/// The first `rows` strategies, each with its mean regret and that mean's interval.
pub fn ranking(contest: &Contest, rows: usize, is_experiment: bool, name: impl Fn(&Entry) -> String) -> Grid {
    let entries = || contest.entries.iter().take(rows);
    let heading = if is_experiment { contest.regret_name(true) } else { "mean regret".into() };
    let (means, intervals) =
        text::in_columns(&Vec::from_iter(entries().map(|entry| Some(entry.regret.estimate()))));
    Grid::default()
        .column("rank", Right, entries().map(|entry| Some(contest.rank(entry).to_string())))
        .column("strategy", Left, entries().map(|entry| Some(name(entry))))
        .column(&heading, Right, means.into_iter())
        .column("95% interval", Right, intervals.into_iter())
}

/// Adds each strategy's difference from another.
pub fn with_differences(grid: Grid, differences: &[Option<Estimate>]) -> Grid {
    let (values, intervals) = text::in_columns(differences);
    grid.column("difference", Right, values.into_iter().map(|value| value.map(signed)))
        .column("its interval", Right, intervals.into_iter())
        .column("verdict", Right, differences.iter().map(|&difference| Some(judgement(difference?).into())))
}

/// What a difference in regret shows.
pub fn judgement(difference: Estimate) -> &'static str {
    match difference.excludes_zero() {
        true if difference.value > 0.0 => "worse",
        true => "better",
        false => "unclear",
    }
}

/// Adds how well the first `rows` strategies chose. Where all arms are equal, no choice is right or wrong.
pub fn with_choices(grid: Grid, contest: &Contest, rows: usize, is_experiment: bool) -> Grid {
    let entries = || contest.entries.iter().take(rows);
    let unequal = !contest.environment.all_equal();
    let picks_best = entries().map(|entry| entry.pick_correct_rate.map(percent));
    if !is_experiment {
        let optimal = entries().map(|entry| entry.optimal_rate.filter(|_| unequal).map(percent));
        return grid.column("optimal at end", Right, optimal).column("picks best", Right, picks_best);
    }
    let stops = entries().map(|entry| entry.stop_rate.filter(|_| entry.stops()).map(percent));
    let bias = |bias: f64| match contest.environment.rewards() {
        Rewards::Binary => {
            signed(text::on_scale(100.0 * bias, 100.0 * contest.environment.mean_range().1)) + " pp"
        }
        _ => signed(number(bias)),
    };
    grid.column("ships best", Right, picks_best)
        .column(if unequal { "decides" } else { "false positives" }, Right, stops)
        .column("wrongly", Right, entries().map(|entry| wrong_decision_rate(entry).map(percent)))
        .column("time to decide", Right, entries().map(time_to_decide))
        .column("winner's bias", Right, entries().map(|entry| entry.pick_bias.map(bias)))
}

fn wrong_decision_rate(entry: &Entry) -> Option<f64> {
    entry.stops().then_some(entry.stop_rate? - entry.stop_correct_rate?)
}

fn time_to_decide(entry: &Entry) -> Option<String> {
    let (round, batch) = (entry.stop_round?, entry.cell.environment.batch);
    Some(match batch {
        1 => format!("round {}", number(round.ceil())),
        _ => format!("batch {}", number((round / batch as f64).ceil())),
    })
}

/// Says what a cap left out, if anything.
pub fn left_out(shown: usize, total: usize, things: &str) -> Option<String> {
    let [shown_text, total_text] = [shown, total].map(|count| text::count(count as u64));
    (shown < total)
        .then(|| format!("Showing {shown_text} of {total_text} {things}; `regret compare` lists them all."))
}

/// The first `rows` strategies' typical and worst trials.
pub fn tails(contest: &Contest, rows: usize) -> Grid {
    let entries = || contest.entries.iter().take(rows);
    let names = Grid::default().column("strategy", Left, entries().map(|entry| Some(entry.name().into())));
    let headings = ["median regret", "95th percentile", "99th percentile", "worst trial"];
    headings.iter().enumerate().fold(names, |grid, (place, heading)| {
        grid.column(heading, Right, entries().map(|entry| entry.regret_tail[place].map(number)))
    })
}
