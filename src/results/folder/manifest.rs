//! The record of a run, from which it can be run again.

use super::inputs;
use super::replace::write_json;
use crate::engine;
use crate::error::{Error, Result};
use crate::spec::Study;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::value::Value;
use std::collections::BTreeMap;
use std::env::consts::{ARCH, OS};
use std::fs;
use std::path::Path;

pub const MANIFEST_FILE: &str = "manifest.json";
/// Rises when a folder changes in a way that an older release cannot read.
const FORMAT_VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
pub struct Manifest {
    format_version: u32,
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
    pub study: Study,
}

#[derive(Serialize, Deserialize)]
pub struct Build {
    pub version: String,
    target: String,
    debug: bool,
}

/// The part of a manifest that every format has.
#[derive(Deserialize)]
struct Versioned {
    format_version: u32,
    engine_version: u32,
}

/// The study as the file has it, whose hash does not depend on what this release makes of it.
#[derive(Deserialize)]
struct Verbatim {
    study: Value,
}

impl Manifest {
    /// Copies the study's data to `folder`. The hashes of the values are yet to come.
    pub fn new(study: &Study, folder: &Path) -> Result<Self> {
        let study_hash = study_hash(study);
        Ok(Self {
            format_version: FORMAT_VERSION,
            engine_version: engine::VERSION,
            build: Build {
                version: env!("CARGO_PKG_VERSION").into(),
                target: format!("{ARCH}-{OS}"),
                debug: cfg!(debug_assertions),
            },
            run: format!("{}-{}", engine::VERSION, &study_hash[..32]),
            seed: study.seed,
            values: BTreeMap::new(),
            inputs: inputs::save(study, folder)?,
            study_hash,
            study: study.clone(),
        })
    }

    pub fn read(path: &Path) -> Result<Self> {
        let refuse = |problem: &dyn std::fmt::Display| Error::Input(format!("{}: {problem}", path.display()));
        let bytes = fs::read(path).map_err(|error| refuse(&error))?;
        if let Some(format) = newer_format(&bytes) {
            return Err(refuse(&format_args!(
                "it has format version {format}, and this release reads up to {FORMAT_VERSION}: install a newer regret"
            )));
        }
        let manifest: Self = parse(&bytes).map_err(|problem| refuse(&problem))?;
        let Verbatim { study } = parse(&bytes).map_err(|problem| refuse(&problem))?;
        if hash(&study) != manifest.study_hash || manifest.seed != manifest.study.seed {
            let problem = "its study has been edited: change the spec instead, and run that";
            return Err(Error::Failed(format!("{}: {problem}", path.display())));
        }
        Ok(manifest)
    }

    /// Whether the file at `path` is a manifest that only a newer release can read.
    pub fn is_newer(path: &Path) -> bool {
        fs::read(path).is_ok_and(|bytes| newer_format(&bytes).is_some())
    }

    pub fn write(&self, folder: &Path) -> Result<()> {
        write_json(&folder.join(MANIFEST_FILE), self)
    }
}

fn newer_format(bytes: &[u8]) -> Option<u32> {
    let Versioned { format_version, engine_version } = parse(bytes).ok()?;
    // Other programs have manifests with format versions too, but not with both of these.
    (format_version > FORMAT_VERSION && engine_version > 0).then_some(format_version)
}

fn parse<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, String> {
    serde_json::from_slice(bytes).map_err(|error| format!("it is not a manifest that regret wrote ({error})"))
}

pub fn study_hash(study: &Study) -> String {
    hash(&serde_json::to_value(study).expect("a study is plain data"))
}

fn hash(study: &Value) -> String {
    blake3::hash(study.to_string().as_bytes()).to_string()
}
