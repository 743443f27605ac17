//! The arguments that several commands share.

use crate::error::{Error, Result};
use crate::results::{Runner, thaw};
use crate::spec::{Overrides, Spec, Study};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct StudyArgs {
    /// A TOML spec, or the manifest.json of a results folder
    spec: PathBuf,
    /// Use this seed in place of the spec's
    #[arg(long, value_name = "N", value_parser = whole_number)]
    seed: Option<u64>,
    /// Use this many trials in place of the spec's
    #[arg(long, value_name = "N", value_parser = whole_number)]
    trials: Option<u64>,
    /// Use this horizon in place of every environment's
    #[arg(long, value_name = "N", value_parser = whole_number)]
    horizon: Option<u64>,
}

#[derive(clap::Args)]
pub struct FolderArgs {
    /// The results folder [default: results/<name>]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Drop the folder's other results, instead of moving them to earlier/
    #[arg(long)]
    pub overwrite: bool,
}

#[derive(clap::Args)]
pub struct ThreadArgs {
    /// How many threads play trials [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
}

impl StudyArgs {
    fn is_manifest(&self) -> bool {
        self.spec.extension().is_some_and(|extension| extension == "json")
    }

    pub fn spec(&self) -> Result<Spec> {
        let Self { ref spec, seed, trials, horizon } = *self;
        if self.is_manifest() {
            return Err(Error::Input("this needs a TOML spec: a manifest's study is fixed".into()));
        }
        Ok(Spec::read(spec)?.with(Overrides { seed, trials, horizon }))
    }

    pub fn load(&self) -> Result<Study> {
        if !self.is_manifest() {
            self.spec()?.resolve()
        } else if self.seed.or(self.trials).or(self.horizon).is_none() {
            thaw(&self.spec)
        } else {
            Err(Error::Input(
                "--seed, --trials and --horizon need a TOML spec: a manifest's study is fixed".into(),
            ))
        }
    }
}

impl FolderArgs {
    pub fn path(&self, study: &Study) -> PathBuf {
        // A spec's name is checked, but a manifest may come from anyone.
        let name = Path::new(&study.name).file_name().unwrap_or("study".as_ref());
        self.out.clone().unwrap_or_else(|| Path::new("results").join(name))
    }
}

impl ThreadArgs {
    pub fn runner(&self) -> Runner {
        Runner::new().threads(self.threads.map_or(0, NonZeroUsize::get))
    }
}

/// Takes the forms that a spec does: 10000, 10_000 and 1e4.
pub fn whole_number(text: &str) -> Result<u64, &'static str> {
    const LARGEST_EXACT: f64 = (1u64 << 53) as f64;
    let digits = text.replace('_', "");
    let is_whole = |number: &f64| number.fract() == 0.0 && (0.0..=LARGEST_EXACT).contains(number);
    let float = || digits.parse().ok().filter(is_whole).map(|number| number as u64);
    digits.parse().ok().or_else(float).ok_or("write a whole number, such as 10000 or 1e4")
}
