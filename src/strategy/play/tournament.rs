//! The highest of many scores, in time that grows with the logarithm of their number.
//!
//! Each lane has a binary tree of matches. Those above an arm are played again when it changes, and
//! any other when the level passes the point at which its two lines cross.

use super::Changed;
use super::bout::{Bout, Bouts, Entry};
use crate::random::Lanes;
use crate::simd::math::{below, max};
use crate::simd::{Grid, InstructionSet, MAX_WIDTH, Mask, Row, VECTOR, lanes_in, vectorized};
use itertools::izip;

/// The lanes go up or down their trees together, so that they wait for memory together.
pub struct Tournaments {
    set: InstructionSet,
    /// Each lane's tree, with its root at 1 and its arms from `leaves` on.
    nodes: Grid<Bout>,
    leaves: usize,
    level: f64,
    /// Whether the nodes above the arms are out of date.
    is_unplayed: bool,
    paths: Box<Paths>,
}

/// The lanes that are on their way through their trees, side by side.
struct Paths {
    trees: Row<u32>,
    places: Row<u32>,
    ours: Bouts,
    theirs: Bouts,
}

impl Tournaments {
    /// Every arm must then be entered.
    pub fn new(&Lanes { set, arms, width, .. }: &Lanes) -> Self {
        let leaves = arms.next_power_of_two();
        let nodes = Grid::new(width * tree_size(leaves), Bout::of(Entry::flat(f64::NEG_INFINITY)));
        let paths = Paths { trees: Row::of(0), places: Row::of(0), ours: Bouts::new(), theirs: Bouts::new() };
        Self { set, nodes, leaves, level: 0.0, is_unplayed: true, paths: Box::new(paths) }
    }

    /// Enters the changed arms of these lanes.
    #[inline(always)]
    pub fn refresh(&mut self, changed: &Changed, lanes: Mask, entry: impl Fn(usize) -> Entry) {
        // Every arm is changing, so the trees are played again only once.
        self.is_unplayed |= changed.is_one_arm;
        self.enter(lanes, |lane| (changed.slots[lane] / changed.width as u32, entry(lane)));
    }

    /// Gives one arm of each of these lanes a new entry.
    #[inline(always)]
    pub fn enter(&mut self, lanes: Mask, entry: impl Fn(usize) -> (u32, Entry)) {
        let (nodes, paths, mut count) = (&mut *self.nodes, &mut *self.paths, 0);
        for lane in lanes_in(lanes) {
            let (tree, (arm, entry)) = ((lane * tree_size(self.leaves)) as u32, entry(lane));
            let (place, leaf) = (self.leaves as u32 + arm, Bout::of(entry));
            (paths.trees[count], paths.places[count]) = (tree, place);
            paths.ours.set(count, leaf);
            count += usize::from(std::mem::replace(&mut nodes[(tree + place) as usize], leaf).best != entry);
        }
        if count > 0 && !self.is_unplayed {
            self.climb(count);
        }
    }

    fn climb(&mut self, count: usize) {
        vectorized!(self.set, {
            let (nodes, Paths { trees, places, ours, theirs }) = (&mut *self.nodes, &mut *self.paths);
            let (count, level) = (count.min(MAX_WIDTH), self.level);
            for _ in 0..self.leaves.ilog2() {
                (0..count)
                    .for_each(|path| theirs.set(path, nodes[(trees[path] + (places[path] ^ 1)) as usize]));
                for path in 0..count.next_multiple_of(VECTOR) {
                    ours.set(path, ours.get(path).against(theirs.get(path), places[path] % 2 == 0, level));
                    places[path] /= 2;
                }
                (0..count).for_each(|path| nodes[(trees[path] + places[path]) as usize] = ours.get(path));
            }
        });
    }

    /// Plays again the matches whose outcome may differ at this level, which is no lower than the last.
    pub fn rise(&mut self, level: f64) {
        self.level = level;
        for tree in self.nodes.chunks_exact_mut(tree_size(self.leaves)) {
            if self.is_unplayed {
                (1..self.leaves).rev().for_each(|place| play(tree, place, level));
            }
            replay(tree, 1, level);
        }
        self.is_unplayed = false;
    }

    /// Sets these lanes of `arms` to their winners. Among tied arms, the lane's word chooses.
    pub fn winners(&mut self, lanes: Mask, words: &[u32], arms: &mut [u32]) {
        let (nodes, Paths { trees, places, .. }) = (&*self.nodes, &mut *self.paths);
        let (mut ranks, count) = (Row::of(0), lanes.count_ones() as usize);
        for (lane, tree, place, rank) in izip!(lanes_in(lanes), &mut **trees, &mut **places, &mut *ranks) {
            (*tree, *place) = ((lane * tree_size(self.leaves)) as u32, 1);
            *rank = below(words[lane], nodes[*tree as usize + 1].tied);
        }
        for _ in 0..self.leaves.ilog2() {
            for (tree, place, rank) in izip!(&trees[..count], &mut **places, &mut *ranks) {
                let on_left = nodes[(tree + *place) as usize].tied_on_left;
                let goes_right = u32::from(*rank >= on_left);
                (*place, *rank) = (2 * *place + goes_right, *rank - on_left * goes_right);
            }
        }
        izip!(lanes_in(lanes), &**places).for_each(|(lane, leaf)| arms[lane] = leaf - self.leaves as u32);
    }

    pub fn best(&self, lane: usize) -> Entry {
        self.tree(lane)[1].best
    }

    /// The highest base among the arms other than a lane's winner, where no line slopes.
    pub fn runner_up(&self, lane: usize, winner: usize) -> f64 {
        let (tree, leaf) = (self.tree(lane), self.leaves + winner);
        if tree[1].tied > 1 {
            return tree[1].best.base;
        }
        let beaten = (0..self.leaves.ilog2()).map(|height| tree[(leaf >> height) ^ 1].best.base);
        beaten.fold(f64::NEG_INFINITY, max)
    }

    /// One lane's entries, arm by arm, and then some that never win.
    pub fn entries(&self, lane: usize) -> impl ExactSizeIterator<Item = Entry> + Clone {
        self.tree(lane)[self.leaves..].iter().map(|leaf| leaf.best)
    }

    fn tree(&self, lane: usize) -> &[Bout] {
        &self.nodes[lane * tree_size(self.leaves)..][..2 * self.leaves]
    }
}

/// With some spare nodes, or every lane's root would compete for one place in the cache.
fn tree_size(leaves: usize) -> usize {
    2 * leaves + 10
}

fn play(tree: &mut [Bout], place: usize, level: f64) {
    tree[place] = tree[2 * place].against(tree[2 * place + 1], true, level);
}

fn replay(tree: &mut [Bout], place: usize, level: f64) {
    if tree[place].good_until <= level {
        replay(tree, 2 * place, level);
        replay(tree, 2 * place + 1, level);
        play(tree, place, level);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Key;
    use itertools::Itertools;
    use rand::RngExt;

    /// Checks the winner among 37 arms in one lane against a search, and gives it to `check` with the scores.
    fn play_at_random(steepest: u8, check: impl Fn(&Tournaments, &[f64], usize)) {
        let (mut stream, mut entries) = (Key::of_trial(0, 0).stream(), [Entry::flat(0.0); 37]);
        let mut tournaments = Tournaments::new(&Lanes::new(InstructionSet::available()[0], 37, 0, &[0]));
        (0..37).for_each(|arm| tournaments.enter(1 << 3, |_| (arm, Entry::flat(0.0))));
        for level in (1..5000).map(|round| f64::from(round) / 997.1) {
            let (arm, word, mut winners) = (stream.random_range(0..37), stream.random(), [0; 16]);
            let (slope, doubt) =
                (stream.random_range(0..=steepest), stream.random_range(0..16 - 2 * steepest));
            entries[arm] = Entry { base: -f64::from(slope * slope / 2 + doubt), slope: slope.into() };
            tournaments.enter(1 << 3, |_| (arm as u32, entries[arm]));
            tournaments.rise(level);
            tournaments.winners(1 << 3, &[word; 16], &mut winners);
            let scores = entries.map(|entry| entry.base + level * f64::from(entry.slope));
            let tied = (0..37).max_set_by(|&a, &b| scores[a].total_cmp(&scores[b]));
            check(&tournaments, &scores, winners[3] as usize);
            assert_eq!(winners[3] as usize, tied[below(word, tied.len() as u32) as usize]);
        }
    }

    #[test]
    fn winners_are_those_of_a_search_as_lines_change_and_cross() {
        play_at_random(6, |tournaments, _, winner| {
            assert!(tournaments.entries(3).nth(winner) == Some(tournaments.best(3)))
        });
    }

    #[test]
    fn the_runner_up_is_the_second_of_the_sorted_scores() {
        play_at_random(0, |tournaments, scores, winner| {
            let second = scores.iter().copied().sorted_by(f64::total_cmp).nth_back(1);
            assert_eq!(Some(tournaments.runner_up(3, winner)), second);
        });
    }
}
