//! From a study to its tables.
//!
//! `work` cuts the study into blocks of trials, and plays those that are not already saved. Each block gives
//! `totals` of its curves and `measures`, which merge to the same bits in any order. `tables` turns a cell's
//! merged totals into rows, which stay in memory or go to a `folder`. Before all that, `nulls` calibrates thresholds.

mod budget;
mod disk;
mod estimate;
#[cfg(feature = "polars")]
pub(crate) mod files;
#[cfg(feature = "polars")]
mod folder;
mod in_memory;
mod measures;
mod nulls;
mod replay;
#[cfg(feature = "polars")]
mod run;
mod runner;
mod solve;
mod tables;
mod totals;
mod work;

pub use estimate::RunEstimate;
#[cfg(feature = "polars")]
pub(crate) use folder::{Completed, Lock, freeze, frozen_path, thaw};
pub use in_memory::Tables;
pub(crate) use nulls::null_trials;
pub use replay::Replay;
pub use runner::Runner;
pub use solve::{Goal, Solution};
pub use tables::{Columns, Table};
pub(crate) use tables::{NO_INTEGER, Values};
pub(crate) use work::Shard;
#[cfg(feature = "polars")]
pub use {folder::Folder, in_memory::Results, run::Run};
