//! From a study to its tables.
//!
//! [`work`] cuts the study into blocks of trials and plays those that are not already saved. Each
//! block gives a [`tally`], and tallies merge to the same bits in any order. [`tables`] turns a cell's
//! merged tally into rows, which stay in memory or go to a [`folder`].

mod budget;
mod estimate;
pub(crate) mod files;
mod folder;
mod runner;
mod tables;
mod tally;
mod verify;
mod work;

pub use folder::Folder;
pub(crate) use folder::{Lock, freeze, frozen_path, thaw};
pub(crate) use runner::{Completed, Event};
pub use runner::{Results, Runner};
pub use tables::Table;
pub(crate) use work::Shard;
