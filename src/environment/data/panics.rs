//! Catching the panics with which polars meets some damaged files.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};

thread_local!(static IS_CATCHING: Cell<bool> = const { Cell::new(false) });

/// Gives `None` if `read` panics. It must not hand work to other threads, or leave shared state half changed.
pub(crate) fn catch_panics<T>(read: impl FnOnce() -> T) -> Option<T> {
    let before = IS_CATCHING.replace(true);
    let result = panic::catch_unwind(AssertUnwindSafe(read));
    IS_CATCHING.set(before);
    result.ok()
}

/// Whether a panic on this thread would become an error about a file, so that a panic hook can keep quiet.
pub(crate) fn is_catching_panics() -> bool {
    IS_CATCHING.get()
}
