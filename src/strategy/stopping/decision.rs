//! What a trial decided.

/// The values of the column `outcome`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Verdict {
    /// An arm other than the control was declared.
    Winner,
    Control,
    Equivalent,
    Futile,
    Undecided,
}

impl Verdict {
    /// In the order of the variants.
    pub const NAMES: &[&str] = &["winner", "control", "equivalent", "futile", "undecided"];

    /// For declaring this arm.
    pub fn of(arm: usize, control: Option<usize>) -> Self {
        if control == Some(arm) { Self::Control } else { Self::Winner }
    }
}

/// The arm that a trial settled on. Its numbers are mirrored, so that higher is better.
#[derive(Debug, Clone, Copy)]
pub struct Decision {
    pub arm: usize,
    pub round: u64,
    /// `None` where the strategy committed to the arm, with no stopping rule and no control.
    pub verdict: Option<Verdict>,
    /// Whether it came from a look. Then the arm gets every later round.
    pub ends_play: bool,
    /// The arm's mean reward as known then, or NaN if it was not declared.
    pub observed: f64,
    /// A winner's observed lift over the control, and the standard error of that.
    pub lift: Option<[f64; 2]>,
}
