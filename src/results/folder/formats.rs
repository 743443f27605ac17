//! How the formats of a results folder differ, so that each earlier one keeps its meaning.

use crate::spec::Study;

/// Rises when a folder changes in a way that an older release cannot read.
pub const VERSION: u32 = 2;

/// Fills in the keys that a strategy did not have yet, with the values that its rule then had.
pub fn migrate(study: &mut Study, format: u32) {
    if format < 2 {
        let strategies = study.cells.iter_mut().map(|cell| &mut cell.strategy);
        strategies.filter(|strategy| strategy.kind == "moss").for_each(|moss| moss.set_default("c", 1.0));
    }
}

/// Whether a folder of this format has the column, with the meaning that it has now.
pub fn has_column(format: u32, name: &str) -> bool {
    format >= 2
        || !["stop_round_p50", "pick_bias", "false_positive_rate", "pick_bias_se", "power"].contains(&name)
}
