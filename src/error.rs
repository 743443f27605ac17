//! The one error type.

use std::io;
use std::path::{Path, PathBuf};

/// What can go wrong in a study.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A bad spec, file or option, found before any work started.
    #[error("{0}")]
    Input(String),
    /// Work that could not be finished, or a difference that a check found.
    #[error("{0}")]
    Failed(String),
    /// A strategy of your own that failed.
    #[error("{place}: {source}")]
    Strategy {
        /// The cell, trial and round, in words.
        place: String,
        /// What the policy returned.
        source: Box<dyn std::error::Error + Send + Sync>,
    },
    /// A run that its caller cancelled. Running into the same folder again carries on from the saved trials.
    #[error("the run was cancelled")]
    Cancelled,
    /// A file that could not be read or written.
    #[error("{}: {source}", path.display())]
    File {
        /// The file or folder.
        path: PathBuf,
        /// The system's reason.
        source: io::Error,
    },
    /// A table that polars could not build, read or write.
    #[cfg(feature = "polars")]
    #[error(transparent)]
    Table(#[from] polars::error::PolarsError),
}

/// A result whose error is this crate's.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Names the file that an I/O error is about.
pub(crate) trait At<T> {
    fn at(self, path: &Path) -> Result<T>;
}

impl<T, E: Into<io::Error>> At<T> for Result<T, E> {
    fn at(self, path: &Path) -> Result<T> {
        self.map_err(|source| Error::File { path: path.to_owned(), source: source.into() })
    }
}

/// Lists the valid `choices` for a name that was not one of them, with the nearest first.
pub(crate) fn suggest(given: &str, choices: &[impl AsRef<str>]) -> String {
    const MOST_LISTED: usize = 40;
    let names = || choices.iter().map(AsRef::as_ref);
    let likeness = |name: &str| likeness(&given.to_lowercase(), &name.to_lowercase());
    let nearest = names().rev().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
    let listed: Vec<_> = names().take(MOST_LISTED).map(|name| format!("`{name}`")).collect();
    let more = if choices.len() > MOST_LISTED { ", ..." } else { "" };
    match nearest {
        Some(name) if likeness(name) >= 0.6 => {
            format!("did you mean `{name}`? The choices are {}{more}", listed.join(", "))
        }
        Some(_) => format!("the choices are {}{more}", listed.join(", ")),
        None => "there are none to choose from".into(),
    }
}

/// From 0 to 1. Names are alike if a few slips of the keyboard part them, or if one is the start of the other.
fn likeness(given: &str, name: &str) -> f64 {
    /// What other languages call some of our names.
    const SYNONYMS: [(&str, &str); 4] = [("log", "ln"), ("std", "sd"), ("sigma", "sd"), ("runs", "trials")];
    let is_cut_short =
        given.len().min(name.len()) >= 3 && (name.starts_with(given) || given.starts_with(name));
    let typed = strsim::normalized_damerau_levenshtein(given, name);
    match () {
        () if SYNONYMS.contains(&(given, name)) => 1.0,
        () if is_cut_short => typed.max(0.6),
        () => typed,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_likely_name_is_suggested() {
        let choices = ["uniform", "thompson", "ln", "floor", "epsilon-greedy", "seed"];
        for (given, meant) in
            [("log", "ln"), ("Tomson", "thompson"), ("eps", "epsilon-greedy"), ("sede", "seed")]
        {
            assert!(suggest(given, &choices).starts_with(&format!("did you mean `{meant}`?")), "{given}");
        }
        for given in ["if", "python", ""] {
            assert!(suggest(given, &choices).starts_with("the choices are"), "{given}");
        }
    }
}
