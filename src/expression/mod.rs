//! The one language of a spec's numbers and of `formula` strategies.

mod bounds;
mod parse;

pub use bounds::{Bounds, number_text};
pub use parse::parse;

use crate::probability::kl;
use std::ops::Range;

/// An error in a spec or an expression, and the bytes of the text that it is about.
#[derive(Debug, Clone, PartialEq)]
pub struct SpecError {
    pub message: String,
    pub place: Range<usize>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Expression {
    Number(f64),
    Name(String, Range<usize>),
    Call(Function, Vec<Expression>),
    /// A random draw: `uniform()`, `normal()` or `beta(a, b)`.
    Draw(Draw, Vec<Expression>, Range<usize>),
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Function {
    Add,
    Subtract,
    Multiply,
    Divide,
    Power,
    Negate,
    Sqrt,
    Ln,
    Exp,
    Abs,
    Ceil,
    Floor,
    Min,
    Max,
    Kl,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Draw {
    Uniform,
    Normal,
    Beta,
}

impl Function {
    /// The function of `a`, and of `b` if it takes two arguments. NaN always carries through.
    #[inline(always)]
    pub fn apply(self, a: f64, b: f64) -> f64 {
        match self {
            Self::Add => a + b,
            Self::Subtract => a - b,
            Self::Multiply => a * b,
            Self::Divide => a / b,
            Self::Power => libm::pow(a, b),
            Self::Negate => -a,
            Self::Sqrt => a.sqrt(),
            Self::Ln => crate::simd::math::ln(a),
            Self::Exp => crate::simd::math::exp(a),
            Self::Abs => a.abs(),
            Self::Ceil => a.ceil(),
            Self::Floor => a.floor(),
            Self::Min if a < b || a.is_nan() => a,
            Self::Max if a > b || a.is_nan() => a,
            Self::Min | Self::Max => b,
            Self::Kl => kl(a, b),
        }
    }
}

impl Expression {
    /// Every name that the expression mentions, with its place, from left to right.
    pub fn names(&self) -> Vec<(&str, Range<usize>)> {
        match self {
            Self::Number(_) => Vec::new(),
            Self::Name(name, place) => vec![(name, place.clone())],
            Self::Call(_, arguments) | Self::Draw(_, arguments, _) => {
                arguments.iter().flat_map(Self::names).collect()
            }
        }
    }

    /// The value as a spec's number, where decimal arithmetic should look exact: 0.5 - 0.1 is 0.4.
    pub fn number(&self, value_of: &impl Fn(&str) -> f64) -> Result<f64, SpecError> {
        self.evaluate(value_of).map(tidy)
    }

    fn evaluate(&self, value_of: &impl Fn(&str) -> f64) -> Result<f64, SpecError> {
        match self {
            Self::Number(number) => Ok(*number),
            Self::Name(name, _) => Ok(value_of(name)),
            Self::Call(whole @ (Function::Ceil | Function::Floor), arguments) => {
                Ok(whole.apply(arguments[0].number(value_of)?, 0.0))
            }
            Self::Call(function, arguments) => {
                let second = arguments.get(1).map_or(Ok(0.0), |second| second.evaluate(value_of))?;
                Ok(function.apply(arguments[0].evaluate(value_of)?, second))
            }
            Self::Draw(_, _, place) => Err(SpecError {
                message: "a random draw belongs only in a formula's `index`".into(),
                place: place.clone(),
            }),
        }
    }
}

/// Rounds to 13 digits, which keeps every horizon and drops the noise of binary fractions.
pub fn tidy(number: f64) -> f64 {
    format!("{number:.12e}").parse().unwrap_or(number)
}
