//! The highest of many scores, in time that grows with the logarithm of their number.
//!
//! Each score is a line in a level that only rises. A lane has a binary tree, whose nodes hold the highest
//! line below them, and the level at which that might change.

use super::Changed;
use crate::random::Lanes;
use crate::simd::math::{below, max, min};
use crate::simd::{MAX_WIDTH, Mask, lanes_in};
use std::hint::select_unpredictable;

/// The score `base` + level × `slope`. Arms are tied when their lines are the same.
#[derive(Clone, Copy, PartialEq)]
pub struct Entry {
    pub base: f64,
    pub slope: f32,
}

#[derive(Clone, Copy, PartialEq)]
struct Node {
    best: Entry,
    tied: u32,
    good_until: f64,
}

/// The lanes go up or down their trees together, so that they wait for memory together.
pub struct Tournaments {
    /// Each lane's tree, with its root at 1 and its arms from `leaves` on.
    nodes: Vec<Node>,
    leaves: usize,
    level: f64,
    /// Whether the nodes above the arms are out of date.
    is_unplayed: bool,
}

/// A lane's winner, and the highest base among the arms that it met.
pub struct Winner {
    pub arm: usize,
    pub runner_up: f64,
}

impl Entry {
    #[inline(always)]
    fn ties(self, other: Self) -> bool {
        (self.base == other.base) & (self.slope == other.slope)
    }
}

impl Node {
    const EMPTY: Self = Self { tied: 0, ..Self::leaf(Entry { base: f64::NEG_INFINITY, slope: 0.0 }) };

    const fn leaf(best: Entry) -> Self {
        Self { best, tied: 1, good_until: f64::INFINITY }
    }

    #[inline(always)]
    fn above(left: &Self, right: &Self, level: f64) -> Self {
        let lead = left.best.base - right.best.base;
        let gain = f64::from(right.best.slope) - f64::from(left.best.slope);
        let left_wins = lead >= level * gain;
        let winner = select_unpredictable(left_wins, left, right);
        let is_overtaken = (gain != 0.0) & (left_wins == (gain > 0.0));
        let crossing = select_unpredictable(is_overtaken, lead / gain, f64::INFINITY);
        Self {
            best: winner.best,
            tied: select_unpredictable(left.best.ties(right.best), left.tied + right.tied, winner.tied),
            good_until: min(crossing, min(left.good_until, right.good_until)),
        }
    }
}

impl Tournaments {
    /// Every arm must then be entered.
    pub fn new(lanes: &Lanes) -> Self {
        let leaves = lanes.arms.next_power_of_two();
        Self { nodes: vec![Node::EMPTY; 2 * leaves * lanes.width], leaves, level: 0.0, is_unplayed: true }
    }

    /// Enters the changed arms of these lanes.
    #[inline(always)]
    pub fn refresh(&mut self, changed: &Changed, lanes: Mask, entry: impl Fn(usize) -> Entry) {
        // Every arm is changing, so the trees are played again only once.
        self.is_unplayed |= changed.is_one_arm;
        self.enter(lanes, |lane| ((changed.slots[lane] / changed.width as u32) as usize, entry(lane)));
    }

    /// Gives one arm of each of these lanes a new line.
    #[inline(always)]
    pub fn enter(&mut self, mut lanes: Mask, entry: impl Fn(usize) -> (usize, Entry)) {
        let (size, mut places) = (2 * self.leaves, [0u32; MAX_WIDTH]);
        for lane in lanes_in(lanes) {
            let (arm, entry) = entry(lane);
            places[lane] = (self.leaves + arm) as u32;
            lanes ^= Mask::from(!self.put(lane * size + self.leaves + arm, Node::leaf(entry))) << lane;
        }
        let rounds = if self.is_unplayed { 0 } else { self.leaves.ilog2() };
        for _ in 0..rounds {
            for lane in lanes_in(lanes) {
                places[lane] /= 2;
                lanes ^= Mask::from(!self.play(lane * size, places[lane] as usize)) << lane;
            }
        }
    }

    /// Plays again the matches whose outcome may differ at this level.
    pub fn rise(&mut self, level: f64) {
        self.level = level;
        for tree in (0..self.nodes.len()).step_by(2 * self.leaves) {
            if self.is_unplayed {
                (1..self.leaves).rev().for_each(|place| _ = self.play(tree, place));
            }
            self.replay(tree, 1);
        }
        self.is_unplayed = false;
    }

    fn replay(&mut self, tree: usize, place: usize) {
        if self.nodes[tree + place].good_until <= self.level {
            self.replay(tree, 2 * place);
            self.replay(tree, 2 * place + 1);
            self.play(tree, place);
        }
    }

    /// Works a node out from its children, and says whether that changed it.
    #[inline(always)]
    fn play(&mut self, tree: usize, place: usize) -> bool {
        let children = &self.nodes[tree + 2 * place..][..2];
        self.put(tree + place, Node::above(&children[0], &children[1], self.level))
    }

    #[inline(always)]
    fn put(&mut self, index: usize, node: Node) -> bool {
        let old = std::mem::replace(&mut self.nodes[index], node);
        !old.best.ties(node.best) | (old.tied != node.tied) | (old.good_until != node.good_until)
    }

    /// One lane's lines, arm by arm, and then some that never win.
    pub fn entries(&self, lane: usize) -> impl ExactSizeIterator<Item = Entry> + Clone {
        self.nodes[(2 * lane + 1) * self.leaves..][..self.leaves].iter().map(|leaf| leaf.best)
    }

    pub fn best(&self, lane: usize) -> Entry {
        self.nodes[2 * lane * self.leaves + 1].best
    }

    /// Tells `crown` the winner of each of these lanes. Among tied arms, the lane's word chooses.
    #[inline(always)]
    pub fn winners(&self, lanes: Mask, words: &[u32], mut crown: impl FnMut(usize, Winner)) {
        let (size, mut paths) = (2 * self.leaves, [(0u32, 0u32, 0.0); MAX_WIDTH]);
        for lane in lanes_in(lanes) {
            paths[lane] = (1, below(words[lane], self.nodes[lane * size + 1].tied), f64::NEG_INFINITY);
        }
        for _ in 0..self.leaves.ilog2() {
            for lane in lanes_in(lanes) {
                let (tree, (place, rank, runner_up)) = (&self.nodes[lane * size..], &mut paths[lane]);
                let children = &tree[2 * *place as usize..][..2];
                let on_left = children[0].tied * u32::from(children[0].best.ties(tree[1].best));
                let goes_right = *rank >= on_left;
                (*place, *rank) =
                    (2 * *place + u32::from(goes_right), *rank - on_left * u32::from(goes_right));
                *runner_up = max(*runner_up, children[usize::from(!goes_right)].best.base);
            }
        }
        for lane in lanes_in(lanes) {
            crown(lane, Winner { arm: paths[lane].0 as usize - self.leaves, runner_up: paths[lane].2 });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Key;
    use crate::simd::InstructionSet;
    use itertools::Itertools;
    use rand::RngExt;

    #[test]
    fn agrees_with_a_search_as_lines_change_and_cross() {
        let (mut stream, mut entries) = (Key::of_trial(0, 0).stream(), [Entry { base: 0.0, slope: 0.0 }; 37]);
        let mut tournaments = Tournaments::new(&Lanes::new(InstructionSet::available()[0], 37, 0, &[0]));
        (0..37).for_each(|arm| tournaments.enter(1 << 3, |_| (arm, entries[arm])));
        for round in 1..5000 {
            let (arm, word, level) = (stream.random_range(0..37), stream.random(), f64::from(round) / 997.1);
            let (slope, doubt) = (stream.random_range(0..6u8), stream.random_range(0..3u8));
            entries[arm] = Entry { base: -f64::from(slope * slope / 2 + doubt), slope: slope.into() };
            tournaments.enter(1 << 3, |_| (arm, entries[arm]));
            tournaments.rise(level);
            let score = |arm: &usize| entries[*arm].base + level * f64::from(entries[*arm].slope);
            let tied = (0..37).max_set_by(|a, b| score(a).total_cmp(&score(b)));
            let mut found = Vec::new();
            tournaments.winners(1 << 3, &[word; 16], |lane, winner| found.push((lane, winner.arm)));
            assert_eq!(found, [(3, tied[below(word, tied.len() as u32) as usize])]);
        }
    }
}
