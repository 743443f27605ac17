//! One value for each lane, and the moves between such a row and a grid.

use super::math::ROUNDER;
use super::{MAX_WIDTH, VECTOR};
use fearless_simd::prelude::*;
use fearless_simd::{f64x8, u32x16};
use std::ops::{Deref, DerefMut};

/// A value for each lane of the widest group. Its fixed size spares loops their checks.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub struct Row<T>(pub [T; MAX_WIDTH]);

impl<T: Copy> Row<T> {
    pub fn of(value: T) -> Self {
        Self([value; MAX_WIDTH])
    }
}

impl Row<u32> {
    /// Each lane's number, which is also the slot of its first arm.
    pub fn lanes() -> Self {
        Self(std::array::from_fn(|lane| lane as u32))
    }
}

impl<T> Deref for Row<T> {
    type Target = [T; MAX_WIDTH];

    #[inline(always)]
    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<T> DerefMut for Row<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}

/// A bit for each lane.
pub type Mask = u128;

/// The bits of the first `count` lanes, of which there is at least one.
#[inline(always)]
pub fn first_lanes(count: usize) -> Mask {
    Mask::MAX >> (MAX_WIDTH - count)
}

/// The lanes whose bits are set.
#[inline(always)]
pub fn lanes_in(mut mask: Mask) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (mask != 0).then(|| mask.trailing_zeros() as usize % MAX_WIDTH);
        mask &= mask.wrapping_sub(1);
        lane
    })
}

/// Joins the bits that `bits` gives for each vector of a row, as far as its `width`.
#[inline(always)]
fn mask(width: usize, mut bits: impl FnMut(usize) -> u64) -> Mask {
    let mut mask = 0;
    for vector in 0..MAX_WIDTH / VECTOR {
        if vector * VECTOR >= width {
            break;
        }
        mask |= Mask::from(bits(vector)) << (vector * VECTOR);
    }
    mask
}

/// The lanes in which `a` is at most `b`.
#[inline(always)]
pub fn at_most<S: Simd>(simd: S, a: &Row<f64>, b: &Row<f64>, width: usize) -> Mask {
    let (a, b) = (a.as_chunks().0, b.as_chunks().0);
    mask(
        width,
        #[inline(always)]
        |vector| {
            let low = f64x8::load_array_ref(simd, &a[2 * vector])
                .simd_le(f64x8::load_array_ref(simd, &b[2 * vector]));
            let high = f64x8::load_array_ref(simd, &a[2 * vector + 1])
                .simd_le(f64x8::load_array_ref(simd, &b[2 * vector + 1]));
            low.to_bitmask() | high.to_bitmask() << 8
        },
    )
}

/// The lanes in which `a` is not `b`.
#[inline(always)]
pub fn differing<S: Simd>(simd: S, a: &Row<u32>, b: &Row<u32>, width: usize) -> Mask {
    let (a, b) = (a.as_chunks().0, b.as_chunks().0);
    mask(
        width,
        #[inline(always)]
        |vector| {
            (!u32x16::load_array_ref(simd, &a[vector]).simd_eq(u32x16::load_array_ref(simd, &b[vector])))
                .to_bitmask()
        },
    )
}

/// Sets `slots` to where each lane's arm is in a grid, and gives the lanes in which that has changed.
#[inline(always)]
pub fn locate<S: Simd>(simd: S, arms: &Row<u32>, slots: &mut Row<u32>, width: usize) -> Mask {
    let (arms, slots, lanes) =
        (arms.as_chunks().0, slots.as_chunks_mut().0, u32x16::from_fn(simd, |lane| lane as u32));
    mask(
        width,
        #[inline(always)]
        |vector| {
            let now =
                u32x16::load_array_ref(simd, &arms[vector]) * width as u32 + lanes + (vector * VECTOR) as u32;
            let moved = !now.simd_eq(u32x16::load_array_ref(simd, &slots[vector]));
            now.store_array(&mut slots[vector]);
            moved.to_bitmask()
        },
    )
}

/// Sets each lane of `row` to the value at its slot.
#[inline(always)]
pub fn gather<T: Copy>(grid: &[T], slots: &[u32], row: &mut [T]) {
    for (value, &slot) in row.iter_mut().zip(slots) {
        *value = grid[slot as usize];
    }
}

/// Stores each lane of `row` at its slot.
#[inline(always)]
pub fn scatter<T: Copy>(grid: &mut [T], slots: &[u32], row: &[T]) {
    for (&value, &slot) in row.iter().zip(slots) {
        grid[slot as usize] = value;
    }
}

/// The sum of whole numbers below 2^51.
#[inline(always)]
pub fn sum_of_counts(counts: &[f64]) -> u64 {
    counts.iter().map(|count| (count + ROUNDER).to_bits() - ROUNDER.to_bits()).sum()
}
