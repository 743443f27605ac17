//! The numbers that a key allows, and how a number is written back.

use std::fmt;

/// A range of finite numbers, ends included.
#[derive(Debug, Clone, Copy)]
pub struct Bounds {
    pub least: f64,
    pub most: f64,
    pub whole: bool,
}

impl Bounds {
    pub const SHARE: Self = Self::real(0.0, 1.0);
    /// Numbers this large can still be squared and summed in `f32`.
    pub const ANY: Self = Self::real(-1e15, 1e15);
    pub const NOT_NEGATIVE: Self = Self::real(0.0, 1e15);
    pub const POSITIVE: Self = Self::real(1e-15, 1e15);
    /// For keys in the rewards' unit, its inverse or its square.
    pub const SCALED: Self = Self::real(1e-32, 1e32);
    /// For the parameters of a Beta distribution.
    pub const SHAPE: Self = Self::real(1e-6, 1e9);
    pub const COUNT: Self = Self::whole(0.0, 1e12);
    pub const ROUNDS: Self = Self::whole(1.0, 1e12);

    pub const fn real(least: f64, most: f64) -> Self {
        Self { least, most, whole: false }
    }

    pub const fn whole(least: f64, most: f64) -> Self {
        Self { least, most, whole: true }
    }

    pub fn allows(self, number: f64) -> bool {
        (self.least..=self.most).contains(&number) && !(self.whole && number.fract() != 0.0)
    }
}

impl fmt::Display for Bounds {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let [least, most] = [self.least, self.most].map(number_text);
        write!(f, "a {}number from {least} to {most}", if self.whole { "whole " } else { "" })
    }
}

/// The number with all its digits, in scientific form where that is much shorter.
pub fn number_text(number: f64) -> String {
    let (plain, scientific) = (number.to_string(), format!("{number:e}"));
    if plain.len() > scientific.len() + 3 { scientific } else { plain }
}
