//! `f32` and `f64` behind one trait, so that a rule is written once for both.

use super::{VECTOR, math, scatter};
use fearless_simd::prelude::*;
use fearless_simd::{f32x16, f64x8, mask32x16, u32x16};
use std::ops::{Add, Div, Mul};

/// A precision in which arms are scored.
pub trait Score:
    Copy
    + Default
    + From<f32>
    + Into<f64>
    + Add<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + 'static
{
    type Vector<S: Simd>: Copy;
    fn rounded(x: f64) -> Self;
    fn mul_add(self, a: Self, b: Self) -> Self;
    fn sqrt(self) -> Self;
    /// Of a positive, normal number.
    fn ln(self) -> Self;
    fn load<S: Simd>(simd: S, lanes: &[Self]) -> Self::Vector<S>;
    /// Stores each lane of `row` at its slot.
    #[inline(always)]
    fn scatter<S: Simd>(_: S, grid: &mut [Self], slots: &[u32], row: &[Self]) {
        scatter(grid, slots, row);
    }
    /// `value` + `slope` × `distance`, rounded once.
    fn linear<S: Simd>(value: Self::Vector<S>, slope: Self::Vector<S>, distance: Self) -> Self::Vector<S>;
    fn larger<S: Simd>(a: Self::Vector<S>, b: Self::Vector<S>) -> Self::Vector<S>;
    fn equal<S: Simd>(simd: S, a: Self::Vector<S>, b: Self::Vector<S>) -> mask32x16<S>;
}

impl Score for f32 {
    type Vector<S: Simd> = f32x16<S>;

    #[inline(always)]
    fn rounded(x: f64) -> f32 {
        x as f32
    }

    #[inline(always)]
    fn mul_add(self, a: f32, b: f32) -> f32 {
        self.mul_add(a, b)
    }

    #[inline(always)]
    fn sqrt(self) -> f32 {
        self.sqrt()
    }

    #[inline(always)]
    fn ln(self) -> f32 {
        math::ln_f32(self)
    }

    #[inline(always)]
    fn load<S: Simd>(simd: S, lanes: &[f32]) -> f32x16<S> {
        f32x16::from_slice(simd, lanes)
    }

    #[inline(always)]
    fn scatter<S: Simd>(simd: S, grid: &mut [f32], slots: &[u32], row: &[f32]) {
        let width = slots.len();
        if grid.len() > S::f32s::LEN * width {
            return scatter(grid, slots, row);
        }
        // With no more arms than a register has lanes, blending into every arm is quicker.
        let (grid, stride) = (grid.as_chunks_mut::<VECTOR>().0, width / VECTOR);
        for (first, (slots, row)) in slots.as_chunks().0.iter().zip(row.as_chunks().0).enumerate() {
            let (slots, row) = (u32x16::load_array_ref(simd, slots), f32x16::load_array_ref(simd, row));
            let mut here = u32x16::from_fn(simd, |lane| lane as u32) + (first * VECTOR) as u32;
            let mut vector = first;
            while let Some(values) = grid.get_mut(vector) {
                slots.simd_eq(here).select(row, f32x16::load_array_ref(simd, values)).store_array(values);
                (vector, here) = (vector + stride, here + width as u32);
            }
        }
    }

    #[inline(always)]
    fn linear<S: Simd>(value: f32x16<S>, slope: f32x16<S>, distance: f32) -> f32x16<S> {
        slope.mul_add_precise(distance, value)
    }

    #[inline(always)]
    fn larger<S: Simd>(a: f32x16<S>, b: f32x16<S>) -> f32x16<S> {
        a.max(b)
    }

    #[inline(always)]
    fn equal<S: Simd>(_: S, a: f32x16<S>, b: f32x16<S>) -> mask32x16<S> {
        a.simd_eq(b)
    }
}

impl Score for f64 {
    type Vector<S: Simd> = [f64x8<S>; 2];

    #[inline(always)]
    fn rounded(x: f64) -> f64 {
        x
    }

    #[inline(always)]
    fn mul_add(self, a: f64, b: f64) -> f64 {
        self.mul_add(a, b)
    }

    #[inline(always)]
    fn sqrt(self) -> f64 {
        self.sqrt()
    }

    #[inline(always)]
    fn ln(self) -> f64 {
        math::ln(self)
    }

    #[inline(always)]
    fn load<S: Simd>(simd: S, lanes: &[f64]) -> [f64x8<S>; 2] {
        [f64x8::from_slice(simd, &lanes[..8]), f64x8::from_slice(simd, &lanes[8..])]
    }

    #[inline(always)]
    fn linear<S: Simd>(value: [f64x8<S>; 2], slope: [f64x8<S>; 2], distance: f64) -> [f64x8<S>; 2] {
        [slope[0].mul_add_precise(distance, value[0]), slope[1].mul_add_precise(distance, value[1])]
    }

    #[inline(always)]
    fn larger<S: Simd>(a: [f64x8<S>; 2], b: [f64x8<S>; 2]) -> [f64x8<S>; 2] {
        [a[0].max(b[0]), a[1].max(b[1])]
    }

    #[inline(always)]
    fn equal<S: Simd>(simd: S, a: [f64x8<S>; 2], b: [f64x8<S>; 2]) -> mask32x16<S> {
        simd.narrow_mask64x8(a[0].simd_eq(b[0]), a[1].simd_eq(b[1]))
    }
}
