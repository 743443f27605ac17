//! What a waiting user sees: notes, and on a terminal a bar with the time left.

use super::tell;
use crate::report::printable;
use crate::results::Runner;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use std::ops::ControlFlow;

const STEPS: u64 = 1_000_000;

/// The bar is cleared when the runner is dropped. indicatif draws it only on a terminal.
pub fn shown(runner: Runner) -> Runner {
    let style = ProgressStyle::with_template("{bar:40} {percent:>3}%  {elapsed} so far, {eta} left");
    let bar = ProgressBar::new(STEPS)
        .with_style(style.expect("the template is well formed"))
        .with_finish(ProgressFinish::AndClear);
    let above_bar = bar.clone();
    runner.on_note(move |note| above_bar.suspend(|| tell(printable(note)))).on_progress(move |share| {
        bar.set_position((share * STEPS as f64) as u64);
        ControlFlow::Continue(())
    })
}
