//! Each lane's highest score, with ties broken uniformly.

use super::math::below;
use super::{InstructionSet, Score, VECTOR, vectorized};
use fearless_simd::prelude::*;
use fearless_simd::{i32x16, u32x16};
use itertools::izip;

/// Tied rows are kept as sets of bits, each for so many rows.
const BLOCK: usize = 32;
/// So many vectors at a time overlap well in the processor.
const TOGETHER: usize = 4;

/// A score for each slot.
pub trait Scores<T: Score>: Copy {
    fn slots(self) -> usize;

    fn at(self, slot: usize) -> T;

    /// Those of `N` vectors, from the slot `first` on.
    fn load<S: Simd, const N: usize>(self, simd: S, first: usize) -> [T::Vector<S>; N];
}

/// Scores that are linear in one number: each is its value, plus its slope times `distance`.
#[derive(Clone, Copy)]
pub struct Linear<'a, T> {
    pub values: &'a [T],
    pub slopes: &'a [T],
    pub distance: T,
}

impl<T: Score> Scores<T> for &[T] {
    fn slots(self) -> usize {
        self.len()
    }

    fn at(self, slot: usize) -> T {
        self[slot]
    }

    #[inline(always)]
    fn load<S: Simd, const N: usize>(self, simd: S, first: usize) -> [T::Vector<S>; N] {
        let lanes = self[first..first + N * VECTOR].as_chunks::<VECTOR>().0;
        let mut vectors = [T::load(simd, &lanes[0]); N];
        for (vector, lanes) in izip!(&mut vectors, lanes) {
            *vector = T::load(simd, lanes);
        }
        vectors
    }
}

impl<T: Score> Scores<T> for Linear<'_, T> {
    fn slots(self) -> usize {
        self.values.len()
    }

    fn at(self, slot: usize) -> T {
        self.distance.mul_add(self.slopes[slot], self.values[slot])
    }

    #[inline(always)]
    fn load<S: Simd, const N: usize>(self, simd: S, first: usize) -> [T::Vector<S>; N] {
        let mut scores = self.values.load::<S, N>(simd, first);
        for (score, slope) in izip!(&mut scores, self.slopes.load::<S, N>(simd, first)) {
            *score = T::linear(*score, slope, self.distance);
        }
        scores
    }
}

/// Space for a search among so many rows.
pub struct Argmax {
    set: InstructionSet,
    /// For each block of rows, those that are tied at the top.
    blocks: Vec<[[u32; VECTOR]; TOGETHER]>,
}

impl Argmax {
    pub fn new(set: InstructionSet, rows: usize) -> Self {
        Self { set, blocks: vec![[[0; VECTOR]; TOGETHER]; rows.div_ceil(BLOCK)] }
    }

    /// Sets `arms` to the row of each lane's highest score. Among tied rows the lane's random `bits` choose,
    /// and 0 chooses the first.
    ///
    /// A lane with a NaN gets some valid row, which may differ between instruction sets.
    pub fn find<T: Score>(&mut self, scores: impl Scores<T>, bits: &[u32], arms: &mut [u32]) {
        vectorized!(self.set, |simd| {
            let (scores, mut start) = (scores, 0);
            while start < arms.len() {
                start += match (arms.len() - start) / VECTOR {
                    TOGETHER.. => self.search::<_, _, TOGETHER>(simd, scores, start, bits, arms),
                    2.. => self.search::<_, _, 2>(simd, scores, start, bits, arms),
                    _ => self.search::<_, _, 1>(simd, scores, start, bits, arms),
                };
            }
        });
    }

    /// Searches `N` vectors of lanes from `start`, and gives the number of those lanes.
    #[inline(always)]
    fn search<S: Simd, T: Score, const N: usize>(
        &mut self,
        simd: S,
        scores: impl Scores<T>,
        start: usize,
        bits: &[u32],
        arms: &mut [u32],
    ) -> usize {
        let (width, zero) = (arms.len(), u32x16::splat(simd, 0));
        let (rows, mut top) = (scores.slots() / width, scores.load::<S, N>(simd, start));
        for row in 1..rows {
            for (top, score) in izip!(&mut top, scores.load::<S, N>(simd, row * width + start)) {
                *top = T::larger(*top, score);
            }
        }
        let mut counts = [zero; N];
        for (first, block) in izip!((0..rows).step_by(BLOCK), &mut self.blocks) {
            let (mut tied, mut bit) = ([zero; N], zero + 1);
            for row in first..rows.min(first + BLOCK) {
                for (tied, top, score) in
                    izip!(&mut tied, top, scores.load::<S, N>(simd, row * width + start))
                {
                    *tied = T::equal(simd, score, top).select(*tied | bit, *tied);
                }
                bit += bit;
            }
            for (count, tied, block) in izip!(&mut counts, tied, block) {
                *count += tied.count_ones();
                tied.store_array(block);
            }
        }
        let lanes = izip!(bits[start..].as_chunks::<VECTOR>().0, arms[start..].as_chunks_mut().0);
        for (vector, (count, (bits, arms))) in izip!(counts, lanes).enumerate() {
            let mut rank = count.to_array();
            izip!(&mut rank, bits).for_each(|(rank, &bits)| *rank = below(bits, *rank));
            self.tied_row(vector, u32x16::load_array(simd, rank)).min(rows as u32 - 1).store_array(arms);
        }
        N * VECTOR
    }

    /// Each lane's tied row that has `rank` others before it.
    #[inline(always)]
    fn tied_row<S: Simd>(&self, vector: usize, rank: u32x16<S>) -> u32x16<S> {
        let (simd, mut left) = (rank.simd, rank.cast_signed());
        let (mut first, mut tied, mut rank) =
            (u32x16::splat(simd, 0), u32x16::load_array_ref(simd, &self.blocks[0][vector]), left);
        for (number, pair) in (1..).zip(self.blocks.windows(2)) {
            left -= u32x16::load_array_ref(simd, &pair[0][vector]).count_ones().cast_signed();
            let goes_on = left.simd_ge(0);
            first = goes_on.select(u32x16::splat(simd, number * BLOCK as u32), first);
            tied = goes_on.select(u32x16::load_array_ref(simd, &pair[1][vector]), tied);
            rank = goes_on.select(left, rank);
        }
        while rank.simd_gt(0).any_true() {
            tied = rank.simd_gt(0).select(tied & (tied - 1), tied);
            rank -= i32x16::splat(simd, 1);
        }
        first + ((tied - 1) & !tied).count_ones()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use itertools::{Itertools, iproduct};
    use rand::{RngExt, SeedableRng};

    #[test]
    fn random_bits_pick_their_place_among_the_tied_rows() {
        let mut stream = rand_xoshiro::SplitMix64::seed_from_u64(0);
        for (set, rows, levels) in
            iproduct!(InstructionSet::available(), [1, 2, 31, 32, 33, 100], [1, 3, 200])
        {
            let mut draw = |count| (0..count).map(|_| stream.random::<u32>()).collect_vec();
            let (bits, mut arms) = (draw(112), [0; 112]);
            let scores = draw(rows * 112).into_iter().map(|bits| f64::from(bits % levels)).collect_vec();
            Argmax::new(set, rows).find(&scores[..], &bits, &mut arms);
            for (lane, (bits, arm)) in izip!(bits, arms).enumerate() {
                let tied = (0..rows).max_set_by_key(|row| scores[row * 112 + lane] as u32);
                assert_eq!(arm as usize, tied[below(bits, tied.len() as u32) as usize]);
            }
        }
    }
}
