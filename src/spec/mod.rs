//! From a spec, as TOML or built in Rust, to a checked [`Study`].
//!
//! The readers of environments and strategies see one number wherever a sweep stands. They are run
//! once for each combination of values, which a `Scope` chooses and counts.

mod arm_choice;
mod arms;
mod builder;
mod cells;
mod choice;
mod columns;
mod conversions;
mod environment;
mod error;
mod files;
mod formula;
mod label;
mod limits;
mod linear;
mod node;
mod resolve;
mod scope;
mod segments;
mod strategy;
mod study;
mod sweep;
mod traffic;
mod value;

pub use choice::with_label;
pub use study::{Cell, Label, RankBy, Record, ScaledDefaults, Study};
pub use value::{Section, Value};

use crate::error::{Error, Result};
use crate::strategy::{FastPath, Usage};
use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use value::Attachment;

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
/// assert_eq!(spec.resolve()?.cells().len(), 3);
///
/// // The same study, with rewards that come 100 rounds late.
/// let delayed = spec.map_environments(|keys| keys.set("delay", 100));
/// delayed.resolve()?;
/// # Ok::<(), regret::Error>(())
/// ```
#[derive(Debug, Clone, Default)]
pub struct Spec {
    written: Written,
    path: Option<PathBuf>,
    overrides: Overrides,
    fast_paths: BTreeMap<FastPath, Usage>,
}

/// A spec keeps its text, comments and all, until a program changes a key.
#[derive(Debug, Clone)]
enum Written {
    Text(String),
    Keys(Section),
}

impl Default for Written {
    fn default() -> Self {
        Self::Keys(Section::new())
    }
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
        let spec =
            Self { written: Written::Text(text.to_string()), path: Some(path.to_owned()), ..Self::default() };
        match text.find(char::REPLACEMENT_CHARACTER).filter(|_| malformed) {
            Some(at) => Err(spec.report(error::at(at..at + 3, "this is not UTF-8: save the spec as UTF-8"))),
            None => spec.well_formed(),
        }
    }

    /// Takes TOML text. Its data files are found relative to the working directory.
    pub fn parse(text: &str) -> Result<Self> {
        limits::check_spec_size(text.len()).map_err(Error::Input)?;
        Self { written: Written::Text(text.trim_start_matches('\u{feff}').to_owned()), ..Self::default() }
            .well_formed()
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
        resolve::study(self).map_err(|error| self.report(error))
    }

    fn text(&self) -> Cow<'_, str> {
        match &self.written {
            Written::Text(text) => text.into(),
            Written::Keys(keys) => keys.to_toml().into(),
        }
    }

    /// What a program has attached to the environment or strategy at this place in the list under `key`.
    fn attachment(&self, key: &str, place: usize) -> Option<&Attachment> {
        let Written::Keys(keys) = &self.written else { return None };
        keys.get(key)?.items().get(place)?.as_section()?.attachment.as_ref()
    }

    fn well_formed(self) -> Result<Self> {
        node::parse(&self.text()).map_err(|error| self.report(error))?;
        Ok(self)
    }

    fn report(&self, error: error::SpecError) -> Error {
        // Once a key has changed, the lines are no longer the file's.
        let file = self.path.as_deref().filter(|_| matches!(self.written, Written::Text(_)));
        Error::Input(error::render(&error, &self.text(), &file.map_or("spec".into(), Path::to_string_lossy)))
    }
}

impl FromStr for Spec {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Self::parse(text)
    }
}
