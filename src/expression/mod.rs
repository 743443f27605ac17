//! The one language of a spec's numbers, of `mean_at` and of `formula` strategies.

mod bounds;
mod function;
mod parse;
mod rows;

pub use bounds::{Bounds, number_text};
pub use function::{Function, Operand, pick};
pub use parse::parse;
pub use rows::RowExpression;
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
    /// An index, and then the choices. `if` is a pick too.
    Pick(Vec<Expression>),
    /// A random draw, such as `beta(a, b)`.
    Draw(Draw, Vec<Expression>, Range<usize>),
    /// `total(x)` or `largest(x)`: the function, folded over each arm's value of the one argument.
    OverArms(Function, Vec<Expression>, Range<usize>),
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Draw {
    Uniform,
    Normal,
    Beta,
    Binomial,
    Gamma,
    Exponential,
}

/// The value of a name that every expression knows. A variable of that name hides it.
pub fn constant(name: &str) -> Option<f64> {
    (name == "pi").then_some(std::f64::consts::PI)
}

impl Expression {
    /// Every name that the expression mentions, with its place, from left to right.
    pub fn names(&self) -> Vec<(&str, Range<usize>)> {
        match self {
            Self::Name(name, place) => vec![(name, place.clone())],
            _ => self.arguments().iter().flat_map(Self::names).collect(),
        }
    }

    pub fn arguments(&self) -> &[Self] {
        match self {
            Self::Number(_) | Self::Name(..) => &[],
            Self::Call(_, arguments)
            | Self::Pick(arguments)
            | Self::Draw(_, arguments, _)
            | Self::OverArms(_, arguments, _) => arguments,
        }
    }

    pub fn calls(&self, function: Function) -> bool {
        matches!(self, Self::Call(called, _) if *called == function)
            || self.arguments().iter().any(|part| part.calls(function))
    }

    /// Only a formula may make a random draw, or look over the arms.
    pub fn refuse_draws(&self) -> Result<(), SpecError> {
        let (what, place) = match self {
            Self::Draw(_, _, place) => ("a random draw", place),
            Self::OverArms(_, _, place) => ("a function over the arms", place),
            _ => return self.arguments().iter().try_for_each(Self::refuse_draws),
        };
        Err(SpecError { message: format!("{what} belongs only in a formula"), place: place.clone() })
    }

    /// The value as a spec's number, where decimal arithmetic should look exact: 0.5 - 0.1 is 0.4.
    pub fn number(&self, value_of: &impl Fn(&str) -> f64) -> Result<f64, SpecError> {
        self.refuse_draws().map(|()| tidy(self.evaluate(value_of)))
    }

    fn evaluate(&self, value_of: &impl Fn(&str) -> f64) -> f64 {
        match self {
            Self::Number(number) => *number,
            Self::Name(name, _) => value_of(name),
            Self::Call(function, arguments) => {
                let value = |at: usize| arguments.get(at).map_or(0.0, |argument| argument.evaluate(value_of));
                let [a, b] = [0, 1].map(|at| if function.has_steps() { tidy(value(at)) } else { value(at) });
                function.apply(a, b)
            }
            Self::Pick(arguments) => {
                let choice = function::picked(tidy(arguments[0].evaluate(value_of)), &arguments[1..]);
                choice.map_or(f64::NAN, |choice| choice.evaluate(value_of))
            }
            Self::Draw(..) | Self::OverArms(..) => f64::NAN,
        }
    }
}

/// Rounds to 13 digits, which keeps every horizon and drops the noise of binary fractions.
pub fn tidy(number: f64) -> f64 {
    format!("{number:.12e}").parse().unwrap_or(number)
}
