//! From a spec, as TOML or built in Rust, to a checked [`Study`].
//!
//! The readers of environments and strategies see one number wherever a sweep stands. They are run
//! once for each combination of values, which a `Scope` chooses and counts.

mod arms;
mod builder;
mod cells;
mod columns;
mod environment;
mod files;
mod label;
mod limits;
mod mistake;
mod node;
mod resolve;
mod scope;
mod strategy;
mod study;
mod sweep;

pub use builder::Section;
pub use study::{Cell, Label, Leap, Record, ScaledDefaults, Study, stage};

use crate::error::{Error, Result};
use crate::strategy::Factory;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::str::FromStr;

/// A study as its author wrote it: read from a file, parsed from TOML, or built from [`Spec::new`].
///
/// ```
/// use regret::{Section, Spec};
///
/// let spec = Spec::new()
///     .trials(1000)
///     .horizon(500)
///     .environment([0.4, 0.5])
///     .strategy("thompson")
///     .strategy(Section::kind("epsilon-greedy").set("epsilon", vec![0.01, 0.1]));
/// spec.resolve()?;
/// # Ok::<(), regret::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct Spec {
    text: String,
    path: Option<PathBuf>,
    overrides: Overrides,
    /// The user's own strategies, with their names, in the order in which they were added.
    factories: Vec<(String, Factory)>,
}

/// Values that take the place of a spec's own.
#[derive(Debug, Clone, Copy, Default)]
pub struct Overrides {
    /// The seed of every random stream.
    pub seed: Option<u64>,
    /// The number of trials in each cell.
    pub trials: Option<u64>,
    /// The horizon of every environment, even of one that sets its own.
    pub horizon: Option<u64>,
}

impl Spec {
    /// Reads a TOML file. Its data files are found relative to it.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let refuse = |problem: String| Error::Input(format!("{}: {problem}", path.display()));
        let mut bytes = Vec::new();
        File::open(path)
            .and_then(|file| file.take(limits::SPEC_BYTES as u64 + 1).read_to_end(&mut bytes))
            .map_err(|error| refuse(format!("cannot read the spec: {error}")))?;
        limits::check_spec_size(bytes.len()).map_err(refuse)?;
        let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
        let spec = Self { text: text.into_owned(), path: Some(path.to_owned()), ..Self::default() };
        match spec.text.find(char::REPLACEMENT_CHARACTER).filter(|_| malformed) {
            Some(at) => {
                Err(spec.report(mistake::at(at..at + 3, "this is not UTF-8: save the spec as UTF-8")))
            }
            None => spec.well_formed(),
        }
    }

    /// Takes TOML text. Its data files are found relative to the working directory.
    pub fn parse(text: &str) -> Result<Self> {
        limits::check_spec_size(text.len()).map_err(Error::Input)?;
        Self { text: text.trim_start_matches('\u{feff}').to_owned(), ..Self::default() }.well_formed()
    }

    /// Sets those of the `overrides` that have a value.
    pub fn with(self, overrides: Overrides) -> Self {
        let overrides = Overrides {
            seed: overrides.seed.or(self.overrides.seed),
            trials: overrides.trials.or(self.overrides.trials),
            horizon: overrides.horizon.or(self.overrides.horizon),
        };
        Self { overrides, ..self }
    }

    /// Checks every key, reads the data files and spells out the sweeps.
    pub fn resolve(&self) -> Result<Study> {
        limits::check_overrides(self.overrides).map_err(Error::Input)?;
        resolve::study(self).map_err(|mistake| self.report(mistake))
    }

    fn well_formed(self) -> Result<Self> {
        node::parse(&self.text).map_err(|mistake| self.report(mistake))?;
        Ok(self)
    }

    fn report(&self, mistake: mistake::Mistake) -> Error {
        let origin = self.path.as_deref().map_or("spec".into(), Path::to_string_lossy);
        Error::Input(mistake::render(&mistake, &self.text, &origin))
    }
}

impl FromStr for Spec {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Self::parse(text)
    }
}

impl std::fmt::Debug for Spec {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Spec").field("text", &self.text).field("overrides", &self.overrides).finish()
    }
}
