//! What `regret solve` prints.

use super::text::{TextTable, number, printable, significant, wrapped};
use crate::expression::number_text;
use crate::results::{Goal, Solution};
use itertools::Itertools;

/// A table for each environment, and the reason wherever the goal is not met.
pub fn solutions(goal: &Goal, solutions: &[Solution]) -> String {
    let Goal { variable, measure, .. } = goal;
    let ([low, high], target) = (goal.between.map(number_text), number_text(goal.target));
    let unmet = |solution: &Solution| {
        let reason = match solution.measure_at_low.zip(solution.measure_at_high) {
            _ if solution.value.is_some() => return None,
            Some((first, last)) if first == last => format!("it is {} at both ends", number(first)),
            Some((first, last)) => {
                format!("it is {} at {low}, and {} at {high}", number(first), number(last))
            }
            None => "it has no value at one end or both".into(),
        };
        Some(wrapped(
            &format!("For {}, {measure} does not reach {target} in this range: {reason}.", solution.strategy),
            "  ",
        ))
    };
    let environment = |solutions: &[Solution]| {
        let interval = |solution: &Solution| {
            Some([solution.low?, solution.high?].map(|end| significant(end, 4)).join(" to "))
        };
        let values = solutions.iter().map(|solution| {
            Some(solution.value.map_or("out of reach".into(), |value| significant(value, 4)))
        });
        let table =
            TextTable::new("strategy", solutions.iter().map(|solution| (solution.strategy.clone(), None)))
                .column("value", "", values)
                .column("95% interval", "", solutions.iter().map(interval));
        format!(
            "\n{}\n{}{}",
            printable(&solutions[0].environment),
            table.terminal(),
            solutions.iter().filter_map(unmet).join("")
        )
    };
    let tables = solutions.chunk_by(|a, b| a.environment == b.environment).map(environment).join("");
    format!(
        "{}\n{tables}",
        printable(&format!("The value of {variable}, from {low} to {high}, at which {measure} = {target}:"))
    )
}
