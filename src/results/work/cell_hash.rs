//! The identity of a cell's trials.

use crate::engine;
use crate::results::measures;
use crate::spec::{Cell, Study};
use serde::{Deserialize, Serialize};

/// Rises with any change to what `Totals` holds, or to how it is saved. A new measure changes the hash by itself.
const TOTALS_VERSION: u32 = 2;

/// A hash of everything that determines a cell's results. It omits names and the number of trials.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct CellHash([u8; 32]);

impl CellHash {
    /// A user's own policy has none, since its code may have changed.
    pub fn of(study: &Study, cell: &Cell) -> Option<Self> {
        let rounds = study.record.rounds(cell.environment.horizon);
        let format =
            (engine::VERSION, TOTALS_VERSION, Vec::from_iter(measures::all().map(|measure| measure.name)));
        let play = (study.seed, study.leap, &study.fast_paths);
        let identity = (format, &cell.environment, &cell.strategy, play, study.detail, rounds);
        let json = serde_json::to_vec(&identity).expect("a study is plain data");
        (!cell.strategy.is_custom()).then(|| Self(blake3::hash(&json).into()))
    }
}
