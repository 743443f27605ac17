//! Each lane's highest score, with ties broken uniformly and without a branch.

use super::math::below;
use super::{InstructionSet, Score, VECTOR, vectorized};
use fearless_simd::i32x16;
use fearless_simd::prelude::*;
use itertools::izip;

/// Sets `arms` to the row of each lane's highest score. Among tied rows the lane's word chooses,
/// and a word of 0 chooses the first. `ranks` is scratch space, the size of `scores`.
///
/// A lane with a NaN gets some valid row, which may differ between instruction sets.
pub fn argmax<T: Score>(
    set: InstructionSet,
    scores: &[T],
    words: &[u32],
    ranks: &mut [i32],
    arms: &mut [u32],
) {
    // Four vectors at a time overlap well in the processor.
    const TOGETHER: usize = 4;
    vectorized!(set, |simd| {
        let (scores, words) = (scores.as_chunks::<VECTOR>().0, words.as_chunks::<VECTOR>().0);
        let (ranks, arms) = (ranks.as_chunks_mut::<VECTOR>().0, arms.as_chunks_mut::<VECTOR>().0);
        let stride = arms.len();
        let rest = stride - stride % TOGETHER;
        for start in (0..rest).step_by(TOGETHER) {
            search::<_, _, TOGETHER>(
                simd,
                &scores[start..],
                stride,
                &words[start..],
                ranks,
                &mut arms[start..],
            );
        }
        for start in rest..stride {
            search::<_, _, 1>(simd, &scores[start..], stride, &words[start..], ranks, &mut arms[start..]);
        }
    });
}

/// Searches the first `N` vectors of each row, where rows are `stride` vectors apart.
#[inline(always)]
fn search<S: Simd, T: Score, const N: usize>(
    simd: S,
    scores: &[[T; VECTOR]],
    stride: usize,
    words: &[[u32; VECTOR]],
    ranks: &mut [[i32; VECTOR]],
    arms: &mut [[u32; VECTOR]],
) {
    let count = scores.len().div_ceil(stride);
    let ranks = &mut ranks.as_chunks_mut::<N>().0[..count];
    let mut top = [T::load(simd, &scores[0]); N];
    for vector in 1..N {
        top[vector] = T::load(simd, &scores[vector]);
    }
    for row in scores.chunks(stride) {
        for (top, scores) in izip!(&mut top, &row[..N]) {
            *top = T::larger(*top, T::load(simd, scores));
        }
    }
    // A row's rank counts the tied rows up to it.
    let mut tied = [i32x16::splat(simd, 0); N];
    for (row, ranks) in izip!(scores.chunks(stride), &mut *ranks) {
        for (tied, top, scores, rank) in izip!(&mut tied, top, &row[..N], ranks) {
            *tied = T::equal(simd, T::load(simd, scores), top).select(*tied + 1, *tied);
            tied.store_array(rank);
        }
    }
    for (tied, words) in izip!(&mut tied, &words[..N]) {
        let mut wanted = tied.to_array();
        for (wanted, &word) in izip!(&mut wanted, words) {
            *wanted = below(word, *wanted as u32) as i32;
        }
        *tied = i32x16::load_array(simd, wanted);
    }
    let mut passed = [i32x16::splat(simd, 0); N];
    for ranks in &ranks[..count - 1] {
        for (passed, wanted, rank) in izip!(&mut passed, tied, ranks) {
            *passed = i32x16::load_array_ref(simd, rank).simd_le(wanted).select(*passed + 1, *passed);
        }
    }
    for (arms, passed) in izip!(arms, passed) {
        passed.cast_unsigned().store_array(arms);
    }
}
