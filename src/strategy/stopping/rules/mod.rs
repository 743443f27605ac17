//! The stopping rules.

mod bayesian;
mod best_arm;
mod frequentist;

pub use bayesian::{CHANCE, LOSS};
pub use frequentist::ALWAYS_VALID;

use super::StoppingRule;

/// The first is the default.
pub static ALL: &[&StoppingRule] = &[
    &CHANCE,
    &LOSS,
    &frequentist::Z_TEST,
    &frequentist::POCOCK,
    &frequentist::OBRIEN_FLEMING,
    &ALWAYS_VALID,
    &best_arm::CHERNOFF,
    &best_arm::LUCB,
];

/// "2.5%", with the digits that the share has.
fn percent(share: f64) -> String {
    format!("{}%", crate::expression::tidy(100.0 * share))
}
