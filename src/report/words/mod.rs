//! What the results mean, in sentences.

pub mod plans;
pub mod segments;
pub mod setting;
pub mod stopping;
pub mod time;
pub mod verdict;
pub mod wins;

use super::statistics::Estimate;
use super::text::count;
use itertools::Itertools;

/// The most strategies that one sentence or list names.
const MOST_NAMED: usize = 6;

/// Says what a cap left out, if anything.
pub fn left_out(shown: usize, total: usize, things: &str) -> Option<String> {
    let [shown_text, total_text] = [shown, total].map(|number| count(number as u64));
    (shown < total)
        .then(|| format!("Showing {shown_text} of {total_text} {things}; `regret compare` lists them all."))
}

/// "a", "a and b", "a, b and c", or the first few "and others".
fn listed(names: impl IntoIterator<Item = impl ToString>) -> String {
    let mut names = names.into_iter().take(MOST_NAMED + 1).map(|name| name.to_string()).collect_vec();
    if let Some(extra) = names.get_mut(MOST_NAMED) {
        *extra = "others".into();
    }
    match names.split_last() {
        Some((last, rest @ [_, ..])) => format!("{} and {last}", rest.join(", ")),
        _ => names.concat(),
    }
}

fn certainty(difference: Estimate) -> &'static str {
    match difference.margin {
        None => "too few trials to tell",
        Some(_) if difference.excludes_zero() => "beyond noise",
        Some(_) => "within noise",
    }
}
