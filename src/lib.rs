//! Exact, reproducible and fast Monte Carlo studies of multi-armed bandits.
//!
//! A [`Spec`] crosses environments with strategies. Running it plays seeded trials of each pair on
//! every core, and gives [`Results`] as [`polars`] tables.
//!
//! ```
//! use regret::Spec;
//!
//! let spec = Spec::new().trials(1000).horizon(500).environment([0.3, 0.5]);
//! let spec = spec.strategy("thompson").strategy("uniform");
//! let results = spec.run()?;
//!
//! let regret = results.summary.column("regret_mean")?.f64()?;
//! assert!(regret.get(0) < regret.get(1));
//! assert_eq!(results.trials.height(), 2000);
//! # Ok::<(), regret::Error>(())
//! ```
//!
//! A [`Runner`] chooses the threads and the instruction set, neither of which changes any value. It reports
//! progress and can be cancelled. It can also run into a [`Folder`], which saves work as it goes and which the
//! `regret` command reads.
//!
//! ```
//! use regret::report::Comparison;
//! use regret::{Runner, Spec, Table};
//!
//! let spec = Spec::new().trials(100).horizon(500).environment([0.3, 0.5]).strategy("ucb1").strategy("moss");
//! # let path = tempfile::tempdir().unwrap();
//! let folder = Runner::new().threads(2).run_into(&spec, &path)?;
//! assert_eq!(folder.read(Table::Curves)?, spec.run()?.curves);
//!
//! Runner::new().verify(&path)?;
//! let first_rounds = folder.replay(0, 42)?.steps(1..=10)?;
//! println!("{}", Comparison::new(&[folder], Some("ucb1"))?.markdown());
//! # Ok::<(), regret::Error>(())
//! ```
//!
//! # Features
//!
//! | Feature | What it adds |
//! | --- | --- |
//! | none | Specs, CSV data, [`Runner::run_plain`] and [`Spec::replay`] |
//! | `polars` | [`Results`], Parquet data and results folders |
//! | `report` | The [`report`] module: summaries, comparisons, pages and figures. It includes `polars`. |
//! | `cli` (the default) | The `regret` command. It includes `report`. |

#![warn(missing_docs)]
// The full build checks for unused code.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod engine;
mod environment;
mod error;
mod expression;
mod memory;
mod probability;
mod random;
#[cfg(feature = "report")]
pub mod report;
mod results;
mod simd;
mod spec;
mod strategy;

pub use engine::Step;
pub use environment::data::Data;
pub use error::{Error, Result};
pub use rand;
pub use random::Stream;
pub use results::{Columns, Goal, Replay, RunEstimate, Runner, Solution, Table, Tables};
pub use simd::InstructionSet;
pub use spec::{Cell, Overrides, RankBy, Section, Spec, Study, Value};
pub use strategy::{
    Context, ContextPolicy, FalliblePolicy, FastPath, Policy, PolicyError, TrialError, Trials, Usage,
    VectorPolicy,
};
#[cfg(feature = "polars")]
pub use {polars, results::Folder, results::Results, results::Run};

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;

#[cfg(doctest)]
#[doc = include_str!("../docs/library.md")]
#[doc = include_str!("../docs/your-algorithm.md")]
struct LibraryPage;
