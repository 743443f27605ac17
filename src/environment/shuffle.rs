//! A random order of a table's rows, drawn only as far as it is read.

use crate::random::{Stream, StreamKey};
use crate::simd::lanes_in;
use rand::RngExt;

pub(super) struct Shuffle {
    stream: Stream,
    rows: u32,
    drawn: u32,
    /// A bit for each row. Until half are taken, a draw simply retries.
    taken: Vec<u64>,
    /// After that, the rows that are left.
    left: Vec<u32>,
}

impl Shuffle {
    pub fn new(key: StreamKey, rows: usize) -> Self {
        let taken = vec![0; rows.div_ceil(64)];
        Self { stream: key.stream(), rows: rows as u32, drawn: 0, taken, left: Vec::new() }
    }

    /// The memory that it takes to draw so many of the `rows`.
    pub fn bytes(rows: u64, drawn: u64) -> u64 {
        rows / 8 + if drawn > rows / 2 { 2 * rows } else { 0 }
    }

    pub fn next_row(&mut self) -> usize {
        if self.drawn == self.rows / 2 {
            let free = |(word, &taken): (u32, &u64)| {
                lanes_in((!taken).into()).map(move |bit| 64 * word + bit as u32)
            };
            self.left = Vec::with_capacity(self.rows.div_ceil(2) as usize);
            (0..)
                .zip(&self.taken)
                .flat_map(free)
                .filter(|&row| row < self.rows)
                .for_each(|row| self.left.push(row));
        }
        self.drawn += 1;
        if !self.left.is_empty() {
            let place = self.stream.random_range(0..self.left.len() as u32);
            return self.left.swap_remove(place as usize) as usize;
        }
        loop {
            let row = self.stream.random_range(0..self.rows);
            if !self.is_taken(row) {
                self.taken[row as usize / 64] |= 1 << (row % 64);
                return row as usize;
            }
        }
    }

    fn is_taken(&self, row: u32) -> bool {
        self.taken[row as usize / 64] >> (row % 64) & 1 == 1
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use itertools::Itertools;

    #[test]
    fn every_order_is_equally_likely() {
        let order = |trial| {
            let mut shuffle = Shuffle::new(StreamKey::of_trial(1, trial), 4);
            [(); 4].map(|()| shuffle.next_row())
        };
        let counts = (0..24_000).map(order).counts();
        assert_eq!(counts.len(), 24);
        assert!(counts.iter().all(|(order, count)| order.iter().all_unique() && count.abs_diff(1000) < 140));
    }
}
