//! The operators and functions of an expression, on numbers and on rows of them.

use crate::probability::{BernoulliBound, exponential_kl, kl, poisson_kl, positive_bound};
use crate::simd::{InstructionSet, math, vectorized};
use itertools::izip;

/// Declares the functions, each with its value for the arguments `a` and `b`.
macro_rules! functions {
    (|$a:ident, $b:ident| $($name:ident => $value:expr,)+) => {
        #[derive(Debug, Clone, Copy, PartialEq)]
        pub enum Function {
            $($name,)+
        }

        impl Function {
            /// The function of `a`, and of `b` if it takes two arguments. NaN always carries through.
            #[inline(always)]
            pub fn apply(self, $a: f64, $b: f64) -> f64 {
                match self {
                    $(Self::$name => $value,)+
                }
            }

            /// The same for each of the `values`. Naming each function lets the compiler make a vector loop of it.
            pub fn apply_to_rows(self, set: InstructionSet, a: Operand, b: Operand, values: &mut [f64]) {
                if self == Self::KlUpper {
                    return vectorized!(set, {
                        let mut budgets = [0.0; BernoulliBound::TOGETHER];
                        map(self, a, b, values, #[inline(always)] |mean, _| mean);
                        for (start, means) in (0..).step_by(budgets.len()).zip(values.chunks_mut(budgets.len())) {
                            match b {
                                Operand::One(budget) => budgets.fill(budget),
                                Operand::Many(all) => budgets[..means.len()].copy_from_slice(&all[start..][..means.len()]),
                            }
                            BernoulliBound::raise(means, &budgets);
                        }
                    });
                }
                match self {
                    $(Self::$name => vectorized!(set, map(Self::$name, a, b, values, #[inline(always)] |a, b| Self::$name.apply(a, b))),)+
                }
            }
        }
    };
}

functions! { |a, b|
    Add => a + b,
    Subtract => a - b,
    Multiply => a * b,
    Divide => a / b,
    Power => libm::pow(a, b),
    Negate => -a,
    Sqrt => a.sqrt(),
    Ln => math::ln(a),
    Exp => math::exp(a),
    Sin => libm::sin(a),
    Cos => libm::cos(a),
    Abs => a.abs(),
    Ceil => a.ceil(),
    Floor => a.floor(),
    Mod => a - b * (a / b).floor(),
    Min => if a < b || a.is_nan() { a } else { b },
    Max => if a > b || a.is_nan() { a } else { b },
    Less => truth(a < b, a >= b),
    AtMost => truth(a <= b, a > b),
    Greater => truth(a > b, a <= b),
    AtLeast => truth(a >= b, a < b),
    Equal => truth(a == b, (a - b).abs() > 0.0),
    Unequal => truth((a - b).abs() > 0.0, a == b),
    FiniteRatio => if (a / b).is_finite() { a / b } else { 0.0 },
    Weighted => if a == 0.0 { 0.0 } else { a * b },
    Kl => kl(a, b),
    GaussianKl => 0.5 * (a - b) * (a - b),
    PoissonKl => poisson_kl(a, b),
    ExponentialKl => exponential_kl(a, b),
    KlUpper => bernoulli_bound(a, b),
    PoissonUpper => bound(true, a, b, 1.0),
    PoissonLower => bound(true, a, b, -1.0),
    ExponentialUpper => bound(false, a, b, 1.0),
    ExponentialLower => bound(false, a, b, -1.0),
}

fn bernoulli_bound(mean: f64, budget: f64) -> f64 {
    let mut bound = [mean];
    BernoulliBound::raise(&mut bound, &[budget; BernoulliBound::TOGETHER]);
    bound[0]
}

#[inline(always)]
fn bound(is_poisson: bool, mean: f64, budget: f64, side: f64) -> f64 {
    let bound = positive_bound(is_poisson, mean, budget, side).0;
    let bound = if budget == f64::INFINITY { math::max(side * budget, 0.0) } else { bound };
    if (mean >= 0.0) & (budget > 0.0) {
        bound
    } else if budget == 0.0 {
        mean
    } else {
        f64::NAN
    }
}

/// One number for a whole row, or a number for each place in it.
#[derive(Clone, Copy)]
pub enum Operand<'a> {
    One(f64),
    Many(&'a [f64]),
}

impl Function {
    /// Whether the least rounding in an argument can change the result by much.
    pub fn has_steps(self) -> bool {
        use Function::*;
        matches!(self, Ceil | Floor | Mod | Less | AtMost | Greater | AtLeast | Equal | Unequal)
    }

    /// The function's value, which goes into `values` unless it is the same for the whole row.
    pub fn evaluate<'a>(
        self,
        set: InstructionSet,
        a: Operand,
        b: Operand,
        values: &'a mut [f64],
    ) -> Operand<'a> {
        if let (Operand::One(a), Operand::One(b)) = (a, b) {
            return Operand::One(self.apply(a, b));
        }
        self.apply_to_rows(set, a, b, values);
        Operand::Many(values)
    }
}

impl Operand<'_> {
    pub fn at(self, place: usize) -> f64 {
        match self {
            Self::One(number) => number,
            Self::Many(numbers) => numbers[place],
        }
    }
}

/// The choice at `index`, counted from 0, if there is one.
pub fn picked<T>(index: f64, choices: &[T]) -> Option<&T> {
    choices.get(index as usize).filter(|_| index as usize as f64 == index)
}

/// `pick` on rows. The first operand is the index, and one that names no choice gives NaN.
pub fn pick<'a>(set: InstructionSet, operands: &[Operand<'a>], values: &'a mut [f64]) -> Operand<'a> {
    if let [Operand::Many(indices), Operand::Many(first), Operand::Many(second)] = *operands {
        vectorized!(set, {
            for (value, &index, &first, &second) in izip!(&mut *values, indices, first, second) {
                *value = if index == 0.0 {
                    first
                } else if index == 1.0 {
                    second
                } else {
                    f64::NAN
                };
            }
        });
        return Operand::Many(values);
    }
    let choice = |index| picked(index, &operands[1..]).copied().unwrap_or(Operand::One(f64::NAN));
    if values.is_empty() {
        return choice(operands[0].at(0));
    }
    values.iter_mut().enumerate().for_each(|(place, value)| *value = choice(operands[0].at(place)).at(place));
    Operand::Many(values)
}

/// 1 or 0, or NaN where a comparison is neither true nor false.
#[inline(always)]
fn truth(is_true: bool, is_false: bool) -> f64 {
    if is_true | is_false { f64::from(is_true) } else { f64::NAN }
}

#[inline(always)]
fn map(name: Function, a: Operand, b: Operand, values: &mut [f64], function: impl Fn(f64, f64) -> f64) {
    let iterates_on_b = matches!(name, Function::ExponentialUpper | Function::ExponentialLower);
    match (a, b) {
        (Operand::One(a), Operand::One(b)) => values.fill(function(a, b)),
        // For NEON, LLVM 21 takes exponential time to vectorize a loop whose Newton steps are the same in every turn.
        (Operand::Many(a), Operand::One(b)) if iterates_on_b => {
            values.fill(b);
            for (value, &a) in izip!(values, a) {
                *value = function(a, *value)
            }
        }
        (Operand::Many(a), Operand::One(b)) => {
            for (value, &a) in izip!(values, a) {
                *value = function(a, b)
            }
        }
        (Operand::One(a), Operand::Many(b)) => {
            for (value, &b) in izip!(values, b) {
                *value = function(a, b)
            }
        }
        (Operand::Many(a), Operand::Many(b)) => {
            for (value, &a, &b) in izip!(values, a, b) {
                *value = function(a, b)
            }
        }
    }
}
