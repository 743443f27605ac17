//! The record of a run, from which it can be run again.

use super::{formats, inputs, stored_study};
use crate::engine;
use crate::error::{Error, Result};
use crate::results::files::{self, FileKind};
use crate::spec::Study;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use std::collections::BTreeMap;
use std::env::consts::{ARCH, OS};
use std::fs;
use std::path::Path;

pub const MANIFEST_FILE: &str = "manifest.json";

/// `S` is the study: owned once it is read, borrowed to be written, and text while it is checked.
#[derive(Serialize, Deserialize)]
pub struct Manifest<S = Study> {
    pub format_version: u32,
    pub engine_version: u32,
    pub build: Build,
    /// Also in each table's metadata, which shows up a folder that mixes two runs.
    pub run: String,
    seed: u64,
    /// The hash of each table's values.
    pub values: BTreeMap<String, String>,
    /// The copies of the study's data, each named by the hash of its numbers.
    pub inputs: Vec<String>,
    /// Only a study that passed a spec's checks is fit to run, so an edited one must be noticed.
    study_hash: String,
    pub study: S,
}

#[derive(Serialize, Deserialize)]
pub struct Build {
    pub version: String,
    target: String,
    debug: bool,
}

/// The part of a manifest that every format has. Other programs' manifests do not have both.
#[derive(Deserialize)]
struct Versioned {
    format_version: u32,
    #[serde(rename = "engine_version")]
    _engine_version: u32,
}

/// Why a manifest cannot be used.
pub enum Unusable {
    /// It is sound, but only a later release can read it.
    Newer(Error),
    Broken(Error),
}

impl From<Unusable> for Error {
    fn from((Unusable::Newer(error) | Unusable::Broken(error)): Unusable) -> Self {
        error
    }
}

/// What identifies a run of this study, in the manifest and in each table.
pub fn run_id(study_hash: &str) -> String {
    format!("{}-{}", engine::VERSION, &study_hash[..32])
}

impl<'a> Manifest<&'a Study> {
    /// Copies the study's data to `folder`. The hashes of the values are yet to come.
    pub fn new(study: &'a Study, study_hash: String, folder: &Path) -> Result<Self> {
        inputs::save(study, folder)?;
        Ok(Self {
            format_version: formats::VERSION,
            engine_version: engine::VERSION,
            build: Build {
                version: env!("CARGO_PKG_VERSION").into(),
                target: format!("{ARCH}-{OS}"),
                debug: cfg!(debug_assertions),
            },
            run: run_id(&study_hash),
            seed: study.seed,
            values: BTreeMap::new(),
            inputs: inputs::names(study),
            study_hash,
            study,
        })
    }

    /// The path is inside `.work/`, or named by the study's hash.
    pub fn write(&self, path: &Path) -> Result<()> {
        files::write_json(path, FileKind::Internal, self)
    }
}

impl Manifest {
    pub fn read(path: &Path) -> Result<Self, Unusable> {
        let about = |problem: String| format!("{}: {problem}", path.display());
        let newer = |problem| Unusable::Newer(Error::Input(about(problem) + ": install a newer regret"));
        let foreign = |error: serde_json::Error| {
            Unusable::Broken(Error::Input(about(format!("it is not a manifest that regret wrote ({error})"))))
        };
        let bytes =
            fs::read(path).map_err(|error| Unusable::Broken(Error::Input(about(error.to_string()))))?;
        let Versioned { format_version, .. } = serde_json::from_slice(&bytes).map_err(foreign)?;
        if format_version > formats::VERSION {
            let ours = formats::VERSION;
            return Err(newer(format!(
                "it has format version {format_version}, and this release reads up to {ours}"
            )));
        }
        let Manifest::<&RawValue> {
            engine_version, build, run, seed, values, inputs, study_hash, study, ..
        } = serde_json::from_slice(&bytes).map_err(foreign)?;
        let edited = || {
            Unusable::Broken(Error::Failed(about(
                "its study has been edited: change the spec instead, and run that".into(),
            )))
        };
        if stored_study::hash(study.get()).map_err(foreign)? != study_hash {
            return Err(edited());
        }
        let mut study = stored_study::parse(study.get()).map_err(|error| {
            newer(format!("its study has something that this release does not ({error})"))
        })?;
        if study.seed != seed {
            return Err(edited());
        }
        formats::migrate(&mut study, format_version);
        Ok(Self { format_version, engine_version, build, run, seed, values, inputs, study_hash, study })
    }
}
