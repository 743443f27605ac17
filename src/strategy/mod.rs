//! How arms are chosen. A strategy knows nothing of threads, files or the true means.
//!
//! Each file in `kinds` holds one strategy: its [`Kind`] record and its rule. `play` holds what they
//! share while stepping across lanes, and `leap` the scalar versions that take many rounds at once.

mod kind;
mod kinds;
mod leap;
mod parameter;
mod play;
mod settings;
mod shared;

pub use kind::Kind;
pub use kinds::custom::{Factory, KIND as CUSTOM, Policy};
pub use kinds::formula::NAMES as FORMULA_NAMES;
pub use kinds::{CATALOGUE, kind};
pub use leap::{Course, Leaper, Leaping, Line};
pub use parameter::{Bounds, Domain, Fallback, Parameter, Setting};
pub use play::{Aim, Cue, Decision, Exploration, Fault, Plan, Player, Sheet, Tallies, Tally, best_of, width};
pub use settings::{Objection, Stage, Strategy};
pub use shared::SHARED;
