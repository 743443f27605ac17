//! One match of a tournament tree. Each score is a linear function of the level, a number that all arms share
//! and that only rises. For UCB1, the level is the radius.

use crate::simd::Row;
use crate::simd::math::min;

/// A score of base + level × slope. Arms are tied when their bases and their slopes are equal.
#[derive(Clone, Copy, PartialEq)]
pub struct ScoreLine {
    pub base: f64,
    pub slope: f32,
}

/// The winner among the arms of one subtree.
#[derive(Clone, Copy)]
pub struct TreeNode {
    pub best: ScoreLine,
    /// The number of arms whose line is `best`, and how many of them are in the left subtree.
    pub tied: u32,
    pub tied_on_left: u32,
    /// The lowest level at which this match, or any match in its subtree, may have another winner.
    pub valid_until: f64,
}

impl TreeNode {
    pub fn of(best: ScoreLine) -> Self {
        Self { best, tied: 1, tied_on_left: 0, valid_until: f64::INFINITY }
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
            best: ScoreLine {
                base: if wins { ours.base } else { theirs.base },
                slope: if wins { ours.slope } else { theirs.slope },
            },
            tied: tied[0] + tied[1],
            tied_on_left: if is_left { tied[0] } else { tied[1] },
            valid_until: min(crossing, min(self.valid_until, other.valid_until)),
        }
    }
}

/// One `TreeNode` for each lane, stored as a struct of arrays so that the matches vectorize.
pub struct NodeRows {
    base: Row<f64>,
    slope: Row<f32>,
    tied: Row<u32>,
    tied_on_left: Row<u32>,
    valid_until: Row<f64>,
}

impl NodeRows {
    pub fn new() -> Self {
        let (zeros, counts) = (Row::of(0.0), Row::of(0));
        Self { base: zeros, slope: Row::of(0.0), tied: counts, tied_on_left: counts, valid_until: zeros }
    }

    #[inline(always)]
    pub fn get(&self, at: usize) -> TreeNode {
        let best = ScoreLine { base: self.base[at], slope: self.slope[at] };
        TreeNode {
            best,
            tied: self.tied[at],
            tied_on_left: self.tied_on_left[at],
            valid_until: self.valid_until[at],
        }
    }

    #[inline(always)]
    pub fn set(&mut self, at: usize, TreeNode { best, tied, tied_on_left, valid_until }: TreeNode) {
        (self.base[at], self.slope[at], self.valid_until[at]) = (best.base, best.slope, valid_until);
        (self.tied[at], self.tied_on_left[at]) = (tied, tied_on_left);
    }
}
