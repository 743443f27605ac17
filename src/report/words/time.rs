//! Rounds, in days and visitors where the environment has `rounds_per_day`.

use crate::environment::Environment;
use crate::report::text::{count, counted, number};

/// "14 days", or "700 rounds".
pub fn duration(environment: &Environment, rounds: f64) -> String {
    match environment.rounds_per_day {
        Some(day) => in_units(rounds / day as f64, "day", "days"),
        None => in_units(rounds, "round", "rounds"),
    }
}

/// The same, but in batches where there are batches and no days.
pub fn wait(environment: &Environment, rounds: f64) -> String {
    match environment {
        Environment { rounds_per_day: None, batch: 2.., .. } => {
            in_units(rounds / environment.batch as f64, "batch", "batches")
        }
        _ => duration(environment, rounds),
    }
}

/// What follows "every": "day", "7 days", "500 visitors", "round" or "500 rounds".
pub fn period(environment: &Environment, rounds: u64) -> String {
    let (units, one, many) = match environment.rounds_per_day {
        Some(day) if rounds.is_multiple_of(day) => (rounds / day, "day", "days"),
        Some(_) => (rounds, "visitor", "visitors"),
        None => (rounds, "round", "rounds"),
    };
    if units == 1 { one.into() } else { counted(units, one, many) }
}

/// "30 days of 50,000 visitors", or "1,000 rounds".
pub fn horizon(environment: &Environment) -> String {
    let length = duration(environment, environment.horizon as f64);
    match environment.rounds_per_day {
        Some(day) => format!("{length} of {}", counted(day, "visitor", "visitors")),
        None => length,
    }
}

fn in_units(amount: f64, one: &str, many: &str) -> String {
    let figure = match number(amount) {
        _ if amount.fract() == 0.0 => count(amount as u64),
        text if text.contains('.') && !text.contains('e') => {
            text.trim_end_matches('0').trim_end_matches('.').into()
        }
        text => text,
    };
    format!("{figure} {}", if amount == 1.0 { one } else { many })
}
