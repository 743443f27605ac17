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
//! A [`Runner`] chooses the threads and the instruction set, neither of which changes any value. It
//! can also run into a [`Folder`], which saves work as it goes and which the `regret` command reads.
//!
//! ```
//! use regret::{Runner, Spec, Table};
//!
//! let spec = Spec::new().trials(100).horizon(500).environment([0.3, 0.5]).strategy("ucb1");
//! # let path = tempfile::tempdir().unwrap();
//! let folder = Runner::new().threads(2).run_into(&spec, &path)?;
//! assert_eq!(folder.read(Table::Curves)?, spec.run()?.curves);
//! # Ok::<(), regret::Error>(())
//! ```

#![warn(missing_docs)]

#[doc(hidden)]
pub mod cli;
mod engine;
mod environment;
mod error;
mod expression;
mod memory;
mod probability;
mod random;
pub mod report;
mod results;
mod simd;
mod spec;
mod strategy;

pub use error::{Error, Result};
pub use random::Stream;
pub use results::{Folder, Results, Runner, Table};
pub use simd::InstructionSet;
pub use spec::{Overrides, Section, Spec, Study};
pub use strategy::Policy;
pub use {polars, rand};

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
