//! Vectors of the processor's own width, whose floats and integers have lanes of one size.

use crate::simd::Score;
use fearless_simd::SimdFloatElement;
use fearless_simd::prelude::*;

pub type Floats<T, S> = <T as SimdFloatElement>::Native<S>;
pub type Integers<T, S> = <Floats<T, S> as SimdFloat<S>>::Bits;

/// A size of lane. One integer holds a tally: the pulls in its high half, and the successes in its low.
pub trait Packed: Score + SimdFloatElement<Bits: From<u32> + Into<u64>> {
    const HALF: u32 = Self::BITS as u32 / 2;
    /// From this float on, the steps are 1.
    const WHOLE: Self;

    #[inline(always)]
    fn integer<S: Simd>(simd: S, value: u32) -> Integers<Self, S> {
        Integers::<Self, S>::splat(simd, value.into())
    }

    #[inline(always)]
    fn float<S: Simd>(simd: S, value: f64) -> Floats<Self, S> {
        Floats::<Self, S>::splat(simd, Self::rounded(value))
    }

    /// Loads a vector's worth of `words`.
    #[inline(always)]
    fn integers<S: Simd>(simd: S, words: &[u32]) -> Integers<Self, S> {
        let words = &words[..Floats::<Self, S>::LEN];
        Integers::<Self, S>::from_fn(simd, |lane| words[lane].into())
    }

    /// The pulls and the successes.
    #[inline(always)]
    fn unpack<S: Simd>(simd: S, tally: Integers<Self, S>) -> (Floats<Self, S>, Floats<Self, S>) {
        let whole = Floats::<Self, S>::splat(simd, Self::WHOLE);
        let (n, sum) = (tally >> Self::HALF, tally << Self::HALF >> Self::HALF);
        let above_whole = Floats::<Self, S>::from_bits;
        (above_whole(n | whole.to_bits()) - whole, above_whole(sum | whole.to_bits()) - whole)
    }
}

impl Packed for f32 {
    const WHOLE: f32 = 1.0 / f32::EPSILON;
}

impl Packed for f64 {
    const WHOLE: f64 = 1.0 / f64::EPSILON;
}

/// The same as `mask.select`, which generic code cannot call on both floats and integers.
#[inline(always)]
pub fn select<S: Simd, V: SimdBase<S>>(mask: V::Mask, chosen: V, otherwise: V) -> V {
    mask.select(chosen, otherwise)
}
