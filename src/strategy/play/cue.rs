//! A round's choice in a form that the engine can make for itself, in one pass with the rest of the round.

use super::Exploration;
use crate::simd::math::max;

#[derive(Clone, Copy)]
pub struct Cue<'a> {
    pub aim: Aim<'a>,
    /// Each lane's word, which chooses among tied arms.
    pub tie_words: &'a [u32],
}

#[derive(Clone, Copy)]
pub enum Aim<'a> {
    /// The largest mean + `reach` × [`width`].
    Bound { reach: f64 },
    /// The best mean, except in the lanes that explore.
    Mean(Exploration<'a>),
}

/// 1 / sqrt(n), which stays finite for an untried arm.
#[inline(always)]
pub fn width(n: f64) -> f32 {
    1.0 / max(n as f32, f32::MIN_POSITIVE).sqrt()
}
