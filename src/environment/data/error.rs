//! Why a file was refused.

use std::fmt::Display;

use itertools::Itertools;

/// Where a file is wrong, what is there, and the fix. The caller adds the path.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct DataError(String);

impl DataError {
    pub(super) fn new(problem: impl Display, fix: impl Display) -> Self {
        Self(format!("{problem}; {fix}"))
    }

    pub(super) fn at(self, place: impl Display) -> Self {
        Self(format!("{place}: {self}"))
    }

    pub(super) fn on_line(self, line: usize) -> Self {
        self.at(format_args!("line {line}"))
    }

    pub(super) fn no_rows() -> Self {
        Self::new("the file has no rows of data", "check that it was saved in full")
    }

    pub(super) fn too_many(most: usize, things: &str, fix: &str) -> Self {
        Self::new(format!("the file has more than the limit of {most} {things}"), fix)
    }
}

impl From<std::io::Error> for DataError {
    fn from(error: std::io::Error) -> Self {
        Self::new(error, "check `path`, which is relative to the spec")
    }
}

/// Text from a file, made short and printable for a message.
pub(super) fn quoted(text: &str) -> String {
    match text.char_indices().nth(60) {
        Some((end, _)) => format!("{:?}...", &text[..end]),
        None => format!("{text:?}"),
    }
}

pub(super) const MOST_LISTED: usize = 30;

pub(super) fn listed(names: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let mut names = names.into_iter();
    let shown = names.by_ref().take(MOST_LISTED).map(|name| quoted(name.as_ref())).join(", ");
    if names.next().is_some() { shown + ", ..." } else { shown }
}
