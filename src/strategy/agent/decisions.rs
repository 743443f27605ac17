//! How an agent's trials come to their decisions: at a look, or by the rule's own commitment.

use super::{Agent, Rule};
use crate::simd::{Mask, first_lanes};
use crate::strategy::kind::Reads;
use crate::strategy::{Decision, LookScore, Looks, Verdict};

impl<'a, R: Rule + ?Sized> Agent<'a, R> {
    /// `None` without a stopping rule. Looks keep their own account of the rewards, and must be shown each one.
    pub fn looks(&mut self) -> Option<&mut Looks<'a>> {
        self.looks.as_mut()
    }

    /// The scores of a lane's looks, for as long as its threshold is not calibrated.
    pub fn scores(&self, lane: usize) -> &[LookScore] {
        self.looks.as_ref().map_or(&[], |looks| looks.scores(lane))
    }

    /// Decides all that is due after `round`.
    #[inline]
    pub fn look(&mut self, round: u64) {
        if self.reads == Reads::Phases {
            self.playing.end_round(round, &self.statistics);
        }
        self.note_commitment(round);
        if let Some(looks) = self.looks.as_mut().filter(|looks| looks.next_look() == Some(round)) {
            let arms = looks.arms_left.len();
            self.decided |= looks.look(&self.statistics);
            self.statistics.running = looks.running;
            if looks.arms_left.len() < arms {
                self.update_arms(round + 1);
            }
        }
    }

    /// Takes the looks that come past the horizon, while late rewards are still arriving.
    pub fn take_last_looks(&mut self) {
        if let Some(looks) = &mut self.looks {
            while looks.running != 0 && looks.has_end() && looks.next_look().is_some() {
                self.decided |= looks.look(&self.statistics);
            }
        }
    }

    #[inline]
    pub(super) fn note_commitment(&mut self, round: u64) {
        if self.awaits_commitment && self.playing.rule.commitment().is_some_and(|made| made.picks.is_some()) {
            (self.awaits_commitment, self.committed_after) = (false, round);
            self.decided |= self.statistics.running;
        }
    }

    /// The lanes whose decision is new since the last call.
    #[inline]
    pub fn take_decided(&mut self) -> Mask {
        std::mem::take(&mut self.decided) & first_lanes(self.lanes.used)
    }

    /// The lanes that no look has ended.
    pub fn running(&self) -> Mask {
        self.statistics.running
    }

    /// Whether there are none, and the rule need not be asked again.
    #[inline]
    pub fn has_stopped(&self) -> bool {
        self.statistics.running == 0 && self.can_rest
    }

    pub fn decision(&self, lane: usize) -> Option<Decision> {
        let committed = || {
            let (pick, control) = (self.playing.rule.commitment()?.picks?[lane], self.problem.control);
            // With a stopping rule, only a look declares a winner.
            let verdict = control.filter(|_| self.looks.is_none()).map(|_| Verdict::of(pick.arm, control));
            let round = self.committed_after;
            Some(Decision {
                arm: pick.arm,
                round,
                verdict,
                ends_play: false,
                observed: pick.observed,
                lift: None,
            })
        };
        self.looks.as_ref().and_then(|looks| looks.decisions[lane]).or_else(committed)
    }
}
