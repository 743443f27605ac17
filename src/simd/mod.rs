//! Vector code, written once.
//!
//! A group of trials lies across the lanes of a [`Grid`]. Most work on it is a plain loop inside
//! [`vectorized!`], which is compiled for each instruction set. Only operations that IEEE 754 defines
//! exactly are used, so every set gives the same bits.

mod argmax;
mod doubles;
mod grid;
pub mod math;
mod ring;
mod row;
mod score;

pub use argmax::{Argmax, Linear, Scores};
pub use doubles::{Doubles, Vector};
pub use grid::Grid;
pub use ring::Ring;
pub use row::{Mask, Row, at_most, differing, first_lanes, gather, lanes_in, locate, scatter, sum_of_counts};
pub use score::Score;

use crate::error::{Error, Result, suggest};
use fearless_simd::{Fallback, Level};

/// A row of lanes is a whole number of vectors of this many.
pub const VECTOR: usize = 16;
/// The most lanes in a row: enough to hide latency and calls, few enough to stay in the first cache.
pub const MAX_WIDTH: usize = 128;

/// An instruction set that this processor has.
#[derive(Debug, Clone, Copy)]
pub struct InstructionSet(pub(crate) Token);

#[derive(Debug, Clone, Copy)]
pub(crate) enum Token {
    Scalar(Fallback),
    #[cfg(target_arch = "x86_64")]
    Avx2(fearless_simd::Avx2),
    #[cfg(target_arch = "x86_64")]
    Avx512(fearless_simd::Avx512),
    #[cfg(target_arch = "aarch64")]
    Neon(fearless_simd::Neon),
}

impl InstructionSet {
    /// Every set that this processor has, the fastest last.
    pub fn available() -> Vec<Self> {
        let tokens = [
            Some(Token::Scalar(Fallback::new())),
            #[cfg(target_arch = "x86_64")]
            Level::new().as_avx2().map(Token::Avx2),
            #[cfg(target_arch = "x86_64")]
            Level::new().as_avx512().map(Token::Avx512),
            #[cfg(target_arch = "aarch64")]
            Level::new().as_neon().map(Token::Neon),
        ];
        tokens.into_iter().flatten().map(Self).collect()
    }

    /// The set that `REGRET_SIMD` names, or else the fastest.
    pub fn from_env() -> Result<Self> {
        let sets = Self::available();
        let wanted = std::env::var_os("REGRET_SIMD").unwrap_or_default().to_string_lossy().to_lowercase();
        sets.iter().copied().rfind(|set| wanted.is_empty() || set.name() == wanted).ok_or_else(|| {
            let names: Vec<_> = sets.iter().map(|set| set.name()).collect();
            let help = suggest(&wanted, &names);
            Error::Input(format!("REGRET_SIMD is `{wanted}`, which this processor does not have: {help}"))
        })
    }

    /// The set's name in `REGRET_SIMD`.
    pub fn name(self) -> &'static str {
        match self.0 {
            Token::Scalar(_) => "scalar",
            #[cfg(target_arch = "x86_64")]
            Token::Avx2(_) => "avx2",
            #[cfg(target_arch = "x86_64")]
            Token::Avx512(_) => "avx512",
            #[cfg(target_arch = "aarch64")]
            Token::Neon(_) => "neon",
        }
    }
}

/// Compiles `body` for each instruction set and runs it on `set`. Whatever it calls must be inlined.
/// Written as a closure, it is given the set's token, for explicit vectors.
///
/// The body sees what it captures through references, and rereads them after each store. So a hot loop
/// first binds its own copies.
macro_rules! vectorized {
    ($set:expr, |$simd:ident| $body:expr) => {
        match $set.0 {
            $crate::simd::Token::Scalar($simd) => $crate::simd::vectorized!(@on $simd, $body),
            #[cfg(target_arch = "x86_64")]
            $crate::simd::Token::Avx2($simd) => $crate::simd::vectorized!(@on $simd, $body),
            #[cfg(target_arch = "x86_64")]
            $crate::simd::Token::Avx512($simd) => $crate::simd::vectorized!(@on $simd, $body),
            #[cfg(target_arch = "aarch64")]
            $crate::simd::Token::Neon($simd) => $crate::simd::vectorized!(@on $simd, $body),
        }
    };
    (@on $simd:ident, $body:expr) => {
        fearless_simd::Simd::vectorize($simd, #[inline(always)] || $body)
    };
    ($set:expr, $body:expr) => {
        $crate::simd::vectorized!($set, |simd| $body)
    };
}
pub(crate) use vectorized;

/// Sets `row` to each lane's largest value in `grid`.
pub fn lane_max(set: InstructionSet, grid: &[f64], row: &mut [f64]) {
    vectorized!(set, {
        row.fill(f64::NEG_INFINITY);
        for values in grid.chunks_exact(row.len()) {
            for (top, &value) in row.iter_mut().zip(values) {
                *top = math::max(*top, value);
            }
        }
    });
}
