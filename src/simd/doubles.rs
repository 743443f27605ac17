//! A vector of lanes in `f64`, for sums that must stay in registers.

use super::VECTOR;
use fearless_simd::prelude::*;
use fearless_simd::{f32x16, f64x8};
use std::ops::{Add, Div, Mul, Sub};

/// One vector of lanes, in memory.
pub type Vector = [f64; VECTOR];

/// The same in registers.
#[derive(Clone, Copy)]
pub struct Doubles<S: Simd>([f64x8<S>; 2]);

impl<S: Simd> Doubles<S> {
    #[inline(always)]
    pub fn splat(simd: S, value: f64) -> Self {
        Self([f64x8::splat(simd, value); 2])
    }

    #[inline(always)]
    pub fn load(simd: S, lanes: &Vector) -> Self {
        Self([f64x8::from_slice(simd, &lanes[..8]), f64x8::from_slice(simd, &lanes[8..])])
    }

    #[inline(always)]
    pub fn store(self, lanes: &mut Vector) {
        self.0[0].store_slice(&mut lanes[..8]);
        self.0[1].store_slice(&mut lanes[8..]);
    }

    /// `self` × `a` + `b`, rounded once.
    #[inline(always)]
    pub fn mul_add(self, a: Self, b: Self) -> Self {
        Self([self.0[0].mul_add_precise(a.0[0], b.0[0]), self.0[1].mul_add_precise(a.0[1], b.0[1])])
    }

    /// Adds the products of `these` and `those`, as far as the shorter goes.
    #[inline(always)]
    pub fn plus_products(mut self, these: &[Vector], those: &[Vector]) -> Self {
        let simd = self.0[0].simd;
        for (this, that) in these.iter().zip(those) {
            self = Self::load(simd, this).mul_add(Self::load(simd, that), self);
        }
        self
    }

    #[inline(always)]
    pub fn min(self, other: Self) -> Self {
        Self([self.0[0].min(other.0[0]), self.0[1].min(other.0[1])])
    }

    #[inline(always)]
    pub fn rounded(self) -> f32x16<S> {
        self.0[0].simd.narrow_f64x8(self.0[0], self.0[1])
    }

    #[inline(always)]
    pub fn sqrt(self) -> Self {
        Self([self.0[0].sqrt(), self.0[1].sqrt()])
    }
}

macro_rules! operators {
    ($($operator:ident $method:ident),+) => {$(
        impl<S: Simd> $operator for Doubles<S> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self([self.0[0].$method(other.0[0]), self.0[1].$method(other.0[1])])
            }
        }
    )+};
}

operators!(Add add, Sub sub, Mul mul, Div div);
