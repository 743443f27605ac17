//! Finding each lane's best arm. A [`Chooser`] searches them all. [`Standings`] keep the best mean from
//! round to round, and [`Tournaments`] the best of many scores that rise at different rates.

mod bout;
mod chooser;
mod podium;
mod standings;
mod tournament;

pub use bout::Entry;
pub use chooser::{Chooser, Ties, always, best_of, share_of_best};
pub use standings::Standings;
pub use tournament::Tournaments;
