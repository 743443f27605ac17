//! A random order of known counts, read without writing it out.

use super::StreamKey;
use super::counts::hypergeometric;

/// Balls of several colours in a uniformly random order.
///
/// The order is a tree: each node halves its balls by a draw from a stream of its own. So it is the
/// same wherever it is read, and reading one place costs the logarithm of the number of balls.
pub struct Urn {
    /// The nodes not yet passed, the next one last, as their size and key.
    nodes: Vec<(u64, StreamKey)>,
    /// The count of each colour in each of those nodes.
    counts: Vec<u64>,
    drawn: Vec<u64>,
    position: u64,
    last: usize,
}

impl Urn {
    pub fn new(counts: &[u64], key: StreamKey) -> Self {
        let nodes = vec![(counts.iter().sum(), key)];
        Self { nodes, counts: counts.to_vec(), drawn: vec![0; counts.len()], position: 0, last: 0 }
    }

    /// The count of each colour among the balls drawn.
    pub fn drawn(&self) -> &[u64] {
        &self.drawn
    }

    /// Draws on until `position` balls are out, and gives the colour of the last.
    pub fn advance(&mut self, position: u64) -> usize {
        let colours = self.drawn.len();
        while self.position < position {
            let (wanted, top) = (position - self.position, self.counts.len() - colours);
            let (size, key) = self.nodes.pop().expect("the position is within the urn");
            if let Some(colour) = self.counts[top..].iter().position(|&count| count == size) {
                let taken = wanted.min(size);
                self.drawn[colour] += taken;
                (self.position, self.last) = (self.position + taken, colour);
                if taken < size {
                    self.counts[top + colour] -= taken;
                    self.nodes.push((size - taken, key));
                } else {
                    self.counts.truncate(top);
                }
            } else if size < wanted {
                self.drawn
                    .iter_mut()
                    .zip(self.counts.drain(top..))
                    .for_each(|(drawn, count)| *drawn += count);
                self.position += size;
            } else {
                self.halve(size, key);
            }
        }
        self.last
    }

    fn halve(&mut self, size: u64, key: StreamKey) {
        let (mut stream, mut total, mut room) = (key.stream(), size, size / 2);
        for colour in self.counts.len() - self.drawn.len()..self.counts.len() {
            let count = self.counts[colour];
            let first = if count == 0 { 0 } else { hypergeometric(&mut stream, total, count, room) };
            (total, room) = (total - count, room - first);
            self.counts[colour] -= first;
            self.counts.push(first);
        }
        self.nodes.extend([(size - size / 2, key.child(1)), (size / 2, key.child(0))]);
    }
}
