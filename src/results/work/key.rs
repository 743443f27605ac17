//! The identity of a cell's trials.

use crate::engine;
use crate::spec::{Cell, Study};
use serde::{Deserialize, Serialize};

/// Rises with any change to what a tally holds, or to how it is saved.
const TALLY_VERSION: u32 = 2;

/// A hash of all that decides what a cell's trials give. Names and the number of trials do not.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Key([u8; 32]);

impl Key {
    /// A user's own Rust strategy has no key, since its code may have changed.
    pub fn of(study: &Study, cell: &Cell) -> Option<Self> {
        let rounds = study.record.rounds(cell.environment.horizon);
        let versions = (engine::VERSION, TALLY_VERSION);
        let identity =
            (versions, &cell.environment, &cell.strategy, study.seed, study.leap, study.detail, rounds);
        let json = serde_json::to_vec(&identity).expect("a study is plain data");
        (!cell.strategy.is_custom()).then(|| Self(blake3::hash(&json).into()))
    }
}
