//! Vectors of the processor's own width, whose floats and integers have lanes of one size.

use crate::simd::Score;
use crate::strategy::Tally;
use fearless_simd::SimdFloatElement;
use fearless_simd::prelude::*;

pub type Floats<T, S> = <T as SimdFloatElement>::Native<S>;
pub type Integers<T, S> = <Floats<T, S> as SimdFloat<S>>::Bits;
pub type LaneMask<T, S> = <Floats<T, S> as SimdBase<S>>::Mask;

/// A precision for fused rounds. One integer of the same size holds a tally: the pulls in its high half, and the successes in its low.
pub trait Packed: Score + SimdFloatElement<Bits: From<u32> + Into<u64>> {
    const HALF: u32 = Self::BITS as u32 / 2;
    const MOST_PULLS: u64 = (1 << Self::HALF) - 1;
    /// From this float on, neighbouring floats are 1 apart, so an integer can be written into the low bits.
    const WHOLE: Self;

    #[inline(always)]
    fn integer<S: Simd>(simd: S, value: u32) -> Integers<Self, S> {
        Integers::<Self, S>::splat(simd, value.into())
    }

    #[inline(always)]
    fn float<S: Simd>(simd: S, value: f64) -> Floats<Self, S> {
        Floats::<Self, S>::splat(simd, Self::rounded(value))
    }

    /// Loads a vector's worth of `bits`.
    #[inline(always)]
    fn integers<S: Simd>(simd: S, bits: &[u32]) -> Integers<Self, S> {
        let bits = &bits[..Floats::<Self, S>::LEN];
        Integers::<Self, S>::from_fn(simd, |lane| bits[lane].into())
    }

    /// Stores a vector at the start of `values`.
    #[inline(always)]
    fn store<S: Simd>(vector: Floats<Self, S>, values: &mut [f64]) {
        for (value, &lane) in values[..Floats::<Self, S>::LEN].iter_mut().zip(vector.as_slice()) {
            *value = lane.into();
        }
    }

    /// One lane of a vector whose integers fit in 32 bits.
    #[inline(always)]
    fn to_u32(lane: Self::Bits) -> u32 {
        lane.into() as u32
    }

    #[inline(always)]
    fn pack(Tally { n, sum }: Tally) -> Self::Bits {
        Self::Bits::from(n as u32) << Self::HALF as usize | Self::Bits::from(sum as u32)
    }

    #[inline(always)]
    fn mean<S: Simd>(simd: S, tally: Integers<Self, S>) -> Floats<Self, S> {
        let (n, sum) = Self::unpack(simd, tally);
        sum / n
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
