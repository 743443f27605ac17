//! The sizes past which a study is refused. `docs/spec.md` lists them.

use super::Overrides;
use super::error::Checked;
use super::node::Node;
use crate::environment::data::MAX_FEATURES;
use crate::expression::Bounds;
use crate::strategy::Setting;

pub const SPEC_BYTES: usize = 16 << 20;
pub const TRIALS: Bounds = Bounds::whole(1.0, 1e9);
pub const HORIZON: Bounds = Bounds::ROUNDS;

/// The most there may be of something, what it is, and how to get under it.
pub struct Limit {
    pub most: f64,
    what: &'static str,
    fix: &'static str,
}

const fn at_most(most: f64, what: &'static str, fix: &'static str) -> Limit {
    Limit { most, what, fix }
}

const FEWER_VALUES: &str = "sweep fewer values, or split the study";
const FEWER_ROUNDS: &str = "record fewer rounds";

pub const ARMS: Limit = at_most(1e5, "arms", "use fewer");
pub const SEGMENTS: Limit = at_most(MAX_FEATURES as f64, "segments", "group them");
pub const PAIRS: Limit = at_most(ARMS.most, "segments x arms", "use fewer");
pub const DIMENSION: Limit = at_most(MAX_FEATURES as f64, "dimensions", "use fewer");
pub const FEATURES: Limit = at_most(1e7, "arms x dimensions", "use fewer");
pub const CELLS: Limit = at_most(1e5, "cells", FEWER_VALUES);
pub const SWEPT: Limit = at_most(100.0, "things swept", "use [variables] for those that go together");
pub const VARIABLES: Limit = at_most(100.0, "variables", "write some as plain numbers");
pub const PARTS: Limit = at_most(30.0, "entries in `let`", "write some in place");
pub const RECORDED: Limit = at_most(1e6, "recorded rounds", FEWER_ROUNDS);
pub const RECORDED_PULLS: Limit = at_most(5e7, "recorded rounds x arms in a cell", FEWER_ROUNDS);
pub const CHANGED_MEANS: Limit = at_most(1e7, "changes x arms", "use fewer changes");
pub const LISTED: Limit = at_most(1e7, "arms, names and priors listed over all cells", FEWER_VALUES);
pub const ROWS: Limit = at_most(
    1e10,
    "rows in one table of results",
    "use fewer trials, cells or recorded rounds, or no `detail`",
);
pub const PENDING: Limit = at_most(
    1e7,
    "rewards waiting to be learnt",
    "shorten `batch` or `delay`, which can be longer only where batches are taken whole",
);

impl Limit {
    pub fn check(&self, size: f64, node: Node) -> Checked<()> {
        let &Self { most, what, fix } = self;
        let (shown, limit) = (Setting::Number(size), Setting::Number(most));
        if size <= most {
            Ok(())
        } else {
            Err(node.error(format!("{shown} {what} are past the limit of {limit}: {fix}")))
        }
    }
}

pub fn check_spec_size(bytes: usize) -> Result<(), String> {
    if bytes <= SPEC_BYTES {
        Ok(())
    } else {
        Err(format!("a spec may have at most {} MiB", SPEC_BYTES >> 20))
    }
}

pub fn check_overrides(overrides: Overrides) -> Result<(), String> {
    for (name, value, bounds) in
        [("trials", overrides.trials, TRIALS), ("horizon", overrides.horizon, HORIZON)]
    {
        if let Some(value) = value.filter(|&value| !bounds.allows(value as f64)) {
            return Err(format!("`{name}` must be {bounds}, not {value}"));
        }
    }
    Ok(())
}
