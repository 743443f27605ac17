//! The native half of `regret_sim`. It only converts: every rule, check and table is the library's.

mod arrow;
mod error;
mod policy;
mod results;
mod runner;
mod spec;

use pyo3::prelude::*;

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::{arrow::Frame, results::Run, results::compare, results::table, runner::Runner, spec::Spec};
    use pyo3::prelude::*;
    use std::ffi::OsString;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// Runs the command, and returns its status.
    #[pyfunction]
    fn command(py: Python, arguments: Vec<OsString>) -> u8 {
        let program = std::path::absolute(arguments.first().cloned().unwrap_or_default());
        py.detach(|| regret::cli::run(arguments, program))
    }
}
