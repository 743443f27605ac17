//! One match of a tournament between scores that are lines in a rising level.

use crate::simd::Row;
use crate::simd::math::min;

/// A score of base + level × slope. Arms are tied when their entries are equal.
#[derive(Clone, Copy, PartialEq)]
pub struct Entry {
    pub base: f64,
    pub slope: f32,
}

/// The outcome among some arms.
#[derive(Clone, Copy)]
pub struct Bout {
    pub best: Entry,
    /// The arms that have the best entry, and how many of those came from the left.
    pub tied: u32,
    pub tied_on_left: u32,
    /// The level at which this or an earlier match may go the other way.
    pub good_until: f64,
}

impl Bout {
    pub fn of(best: Entry) -> Self {
        Self { best, tied: 1, tied_on_left: 0, good_until: f64::INFINITY }
    }

    #[inline(always)]
    pub fn against(self, other: Self, is_left: bool, level: f64) -> Self {
        let (ours, theirs) = (self.best, other.best);
        let (lead, loss) = (ours.base - theirs.base, f64::from(theirs.slope) - f64::from(ours.slope));
        // Two infinite bases leave the lead NaN, so a tie is told from the bases themselves.
        let (wins, is_tie) = (lead >= level * loss, (ours.base == theirs.base) & (loss == 0.0));
        // Only a winner with the smaller slope can be overtaken.
        let crossing = if (loss != 0.0) & (wins == (loss > 0.0)) { lead / loss } else { f64::INFINITY };
        let tied = [self.tied * u32::from(wins | is_tie), other.tied * u32::from(!wins | is_tie)];
        Self {
            best: Entry {
                base: if wins { ours.base } else { theirs.base },
                slope: if wins { ours.slope } else { theirs.slope },
            },
            tied: tied[0] + tied[1],
            tied_on_left: if is_left { tied[0] } else { tied[1] },
            good_until: min(crossing, min(self.good_until, other.good_until)),
        }
    }
}

/// Bouts side by side, so that they are played in vectors.
pub struct Bouts {
    base: Row<f64>,
    slope: Row<f32>,
    tied: Row<u32>,
    tied_on_left: Row<u32>,
    good_until: Row<f64>,
}

impl Bouts {
    pub fn new() -> Self {
        let (doubles, counts) = (Row::of(0.0), Row::of(0));
        Self { base: doubles, slope: Row::of(0.0), tied: counts, tied_on_left: counts, good_until: doubles }
    }

    #[inline(always)]
    pub fn get(&self, at: usize) -> Bout {
        let best = Entry { base: self.base[at], slope: self.slope[at] };
        Bout {
            best,
            tied: self.tied[at],
            tied_on_left: self.tied_on_left[at],
            good_until: self.good_until[at],
        }
    }

    #[inline(always)]
    pub fn set(&mut self, at: usize, Bout { best, tied, tied_on_left, good_until }: Bout) {
        (self.base[at], self.slope[at], self.good_until[at]) = (best.base, best.slope, good_until);
        (self.tied[at], self.tied_on_left[at]) = (tied, tied_on_left);
    }
}
