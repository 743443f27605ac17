//! An arm's rewards in a binary tree by their size, and a weighted average of them that is drawn bit by bit.
//!
//! Under Dirichlet weights, a subtree's weight is split between its two halves by a Beta draw, independently of all
//! other splits. The weights drawn so far, with each subtree's least and greatest reward, bound the average.

use crate::random::{Stream, gamma};

/// Two nodes, with room to grow.
pub const BYTES_PER_REWARD: u64 = 4 * size_of::<Node>() as u64;
/// Rewards are held as whole multiples of this.
const STEP: f64 = f64::EPSILON;

#[derive(Clone, Copy)]
struct Node {
    least: u64,
    most: u64,
    count: u64,
    /// The place of its lower half, which the upper follows. The halves part at the highest bit in which `least`
    /// and `most` differ.
    halves: usize,
}

/// The root comes first.
#[derive(Clone)]
pub struct History(Vec<Node>);

impl Node {
    fn of(reward: u64) -> Self {
        Self { least: reward, most: reward, count: 1, halves: 0 }
    }

    fn range(&self) -> f64 {
        (self.most - self.least) as i64 as f64 * STEP
    }
}

impl History {
    pub fn with_one() -> Self {
        Self(vec![Node::of((1.0 / STEP) as u64)])
    }

    pub fn add(&mut self, reward: f64) {
        let (reward, mut place) = ((reward / STEP) as u64, 0);
        loop {
            let old @ Node { least, most, count, halves } = self.0[place];
            self.0[place] =
                Node { least: least.min(reward), most: most.max(reward), count: count + 1, halves };
            let (parting, own_parting) = ((least ^ most).checked_ilog2(), (least ^ reward).checked_ilog2());
            if own_parting > parting {
                self.0[place].halves = self.0.len();
                return self.0.extend(if reward < least {
                    [Node::of(reward), old]
                } else {
                    [old, Node::of(reward)]
                });
            }
            let Some(bit) = parting else { return };
            place = halves + (reward >> bit & 1) as usize;
        }
    }
}

/// A weighted average that is known to lie from `low` to `low` + `width`.
#[derive(Clone, Default)]
pub struct PartialDraw {
    pub low: f64,
    pub width: f64,
    /// The subtrees whose weight is yet to be split, each with its place and weight.
    open: Vec<(usize, f64)>,
}

impl PartialDraw {
    pub fn begin(&mut self, History(nodes): &History) {
        (self.low, self.width) = (nodes[0].least as i64 as f64 * STEP, nodes[0].range());
        self.open.clear();
        self.open.push((0, 1.0));
    }

    pub fn high(&self) -> f64 {
        self.low + self.width
    }

    /// Splits the subtrees that leave the most in doubt.
    pub fn refine(&mut self, History(nodes): &History, stream: &mut Stream) {
        let doubt = |&(place, weight): &(usize, f64)| weight * nodes[place].range();
        let least_split = 0.5 * self.open.iter().map(doubt).fold(0.0, f64::max);
        for at in 0..self.open.len() {
            let entry @ (place, weight) = self.open[at];
            if doubt(&entry) >= least_split && doubt(&entry) > 0.0 {
                let (node, first) = (&nodes[place], nodes[place].halves);
                let [lower, upper] =
                    [first, first + 1].map(|half| gamma(stream, nodes[half].count as i64 as f64));
                let scale = weight / (lower + upper);
                self.low += upper * scale * (nodes[first + 1].least - node.least) as i64 as f64 * STEP;
                self.open[at] = (first, lower * scale);
                self.open.push((first + 1, upper * scale));
            }
        }
        self.width = self.open.iter().map(doubt).sum();
    }
}
