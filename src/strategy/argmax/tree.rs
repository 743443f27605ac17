//! The highest of many scores, in time that grows with the logarithm of their number.
//!
//! Each lane has a binary tree of matches. When an arm changes, the matches on its path to the root are
//! played again. A match is also played again when the level passes the point where its two lines cross.

use super::node::{NodeRows, ScoreLine, TreeNode};
use crate::random::Lanes;
use crate::simd::math::below;
use crate::simd::{Grid, Row, vectorized};
use crate::strategy::agent::{ArmStats, ChangedArms};
use itertools::izip;

/// All lanes go up or down their trees in lockstep, so that their cache misses overlap.
pub struct Trees {
    /// Each lane's tree, with its root at 1 and its arms from `leaves` on.
    nodes: Grid<TreeNode>,
    leaves: usize,
    level: f64,
    /// Whether the nodes above the arms are out of date.
    needs_rebuild: bool,
    paths: Box<Paths>,
}

/// Each lane's way up its tree.
struct Paths {
    places: Row<u32>,
    ours: NodeRows,
    theirs: NodeRows,
}

impl Trees {
    /// Before the trees are used, [`Self::refresh`] must give every arm its line.
    pub fn new(&Lanes { arms, width, .. }: &Lanes) -> Self {
        let leaves = arms.next_power_of_two();
        let nodes = Grid::new(
            width * tree_size(leaves),
            TreeNode::of(ScoreLine { base: f64::NEG_INFINITY, slope: 0.0 }),
        );
        let paths = Paths { places: Row::of(0), ours: NodeRows::new(), theirs: NodeRows::new() };
        Self { nodes, leaves, level: 0.0, needs_rebuild: true, paths: Box::new(paths) }
    }

    /// Gives the changed arm of each lane a new line.
    #[inline(always)]
    pub fn refresh(&mut self, changed: &ChangedArms, line: impl Fn(ArmStats) -> ScoreLine) {
        // `is_full_refresh` is set while all the arms are refreshed in turn. The trees are then rebuilt once, in
        // `raise_level`.
        self.needs_rebuild |= changed.is_full_refresh;
        for lane in changed.lanes() {
            let place = self.leaves as u32 + changed.slots[lane] / changed.width as u32;
            let leaf = TreeNode::of(line(changed.stats(lane)));
            self.nodes[lane * tree_size(self.leaves) + place as usize] = leaf;
            self.paths.places[lane] = place;
            self.paths.ours.set(lane, leaf);
        }
        if !self.needs_rebuild {
            self.update_paths(changed);
        }
    }

    fn update_paths(&mut self, changed: &ChangedArms) {
        vectorized!(changed.set, {
            let (nodes, Paths { places, ours, theirs }) = (&mut *self.nodes, &mut *self.paths);
            let (lanes, size, level) = (changed.lanes(), tree_size(self.leaves), self.level);
            for _ in 0..self.leaves.ilog2() {
                for lane in lanes.clone() {
                    theirs.set(lane, nodes[lane * size + (places[lane] ^ 1) as usize]);
                }
                for lane in lanes.clone() {
                    ours.set(lane, ours.get(lane).against(theirs.get(lane), places[lane] % 2 == 0, level));
                    places[lane] /= 2;
                }
                for lane in lanes.clone() {
                    nodes[lane * size + places[lane] as usize] = ours.get(lane);
                }
            }
        });
    }

    /// Plays again the matches whose outcome may differ at this level, which is no lower than the last.
    pub fn raise_level(&mut self, level: f64) {
        self.level = level;
        for tree in self.nodes.chunks_exact_mut(tree_size(self.leaves)) {
            if self.needs_rebuild {
                (1..self.leaves).rev().for_each(|place| play(tree, place, level));
            }
            replay(tree, 1, level);
        }
        self.needs_rebuild = false;
    }

    /// Sets `arms` to each lane's winner. The lane's entry in `bits` breaks a tie.
    pub fn winners(&self, bits: &[u32], arms: &mut [u32]) {
        let (trees, mut ranks) = (self.nodes.chunks_exact(tree_size(self.leaves)), Row::of(0));
        for (tree, &bits, place, rank) in izip!(trees.clone(), bits, &mut *arms, &mut *ranks) {
            (*place, *rank) = (1, below(bits, tree[1].tied));
        }
        for _ in 0..self.leaves.ilog2() {
            for (tree, place, rank) in izip!(trees.clone(), &mut *arms, &mut *ranks) {
                let on_left = tree[*place as usize].tied_on_left;
                let goes_right = u32::from(*rank >= on_left);
                (*place, *rank) = (2 * *place + goes_right, *rank - on_left * goes_right);
            }
        }
        arms.iter_mut().for_each(|leaf| *leaf -= self.leaves as u32);
    }

    pub fn best(&self, lane: usize) -> ScoreLine {
        self.tree(lane)[1].best
    }

    /// One lane's lines, arm by arm, followed by padding lines that never win.
    pub fn lines(&self, lane: usize) -> impl ExactSizeIterator<Item = ScoreLine> + Clone {
        self.tree(lane)[self.leaves..].iter().map(|leaf| leaf.best)
    }

    fn tree(&self, lane: usize) -> &[TreeNode] {
        &self.nodes[lane * tree_size(self.leaves)..][..2 * self.leaves]
    }
}

/// The nodes in one lane's tree. Without the padding, every lane's root would map to the same cache set.
fn tree_size(leaves: usize) -> usize {
    2 * leaves + 10
}

fn play(tree: &mut [TreeNode], place: usize, level: f64) {
    tree[place] = tree[2 * place].against(tree[2 * place + 1], true, level);
}

fn replay(tree: &mut [TreeNode], place: usize, level: f64) {
    if tree[place].valid_until <= level {
        replay(tree, 2 * place, level);
        replay(tree, 2 * place + 1, level);
        play(tree, place, level);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::StreamKey;
    use crate::simd::InstructionSet;
    use itertools::Itertools;
    use rand::RngExt;

    #[test]
    fn winners_are_those_of_a_search_as_lines_change_and_cross() {
        for set in InstructionSet::available() {
            let (lanes, mut stream) = (Lanes::new(set, 37, 0, &[0]), StreamKey::of_trial(0, 0).stream());
            let (mut trees, mut changed) = (Trees::new(&lanes), ChangedArms::new(&lanes));
            let (mut lines, mut winners) = ([[(0.0, 0.0); 37]; 16], [0; 16]);
            for round in 0..3000 {
                for (lane, lines) in lines.iter_mut().enumerate() {
                    let (arm, slope) = (
                        if round < 37 { round } else { stream.random_range(0..37) },
                        stream.random_range(0..6),
                    );
                    lines[arm] =
                        (-f64::from(slope * slope / 2 + stream.random_range(0..3)), f64::from(slope));
                    (changed.slots[lane], (changed.mean[lane], changed.n[lane])) =
                        ((arm * 16 + lane) as u32, lines[arm]);
                }
                trees.refresh(&changed, |stats| ScoreLine { base: stats.mean, slope: stats.n as f32 });
                if round < 37 {
                    continue;
                }
                let (level, bits) = (round as f64 / 599.713, stream.random::<[u32; 16]>());
                trees.raise_level(level);
                trees.winners(&bits, &mut winners);
                for (lines, bits, winner) in izip!(&lines, bits, winners) {
                    let score = |&arm: &usize| lines[arm].0 + level * lines[arm].1;
                    let tied = (0..37).max_set_by(|a, b| score(a).total_cmp(&score(b)));
                    assert_eq!(winner as usize, tied[below(bits, tied.len() as u32) as usize]);
                }
            }
        }
    }
}
