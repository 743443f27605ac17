//! An expression worked out for a row of inputs at once.

use super::function::{Function, Operand, pick};
use super::{Expression, constant};
use crate::simd::InstructionSet;
use std::collections::BTreeMap;

pub enum RowExpression {
    Number(f64),
    /// The input at this place.
    Input(usize),
    /// With room for its values, unless they are the same for the whole row.
    Call(Function, Vec<Self>, Vec<f64>),
    Pick(Vec<Self>, Vec<f64>),
}

impl RowExpression {
    /// `inputs` has each input's name, and the length of its row, which is 0 for one number. A variable
    /// hides an input of its name. The expression has no random draw.
    pub fn new(expression: &Expression, variables: &BTreeMap<String, f64>, inputs: &[(&str, usize)]) -> Self {
        let parts =
            |parts: &[Expression]| parts.iter().map(|part| Self::new(part, variables, inputs)).collect();
        let input =
            |name: &str| inputs.iter().position(|input| input.0 == name && !variables.contains_key(name));
        let room = || {
            let lengths = expression.names().into_iter().filter_map(|(name, _)| Some(inputs[input(name)?].1));
            vec![0.0; lengths.max().unwrap_or(0)]
        };
        match expression {
            Expression::Number(number) => Self::Number(*number),
            Expression::Name(name, _) => {
                let number =
                    || Self::Number(variables.get(name).copied().or(constant(name)).unwrap_or(f64::NAN));
                input(name).map_or_else(number, Self::Input)
            }
            Expression::Call(function, arguments) => Self::Call(*function, parts(arguments), room()),
            Expression::Pick(arguments) => Self::Pick(parts(arguments), room()),
            Expression::Draw(..) | Expression::OverArms(..) => Self::Number(f64::NAN),
        }
    }

    pub fn evaluate<'a>(&'a mut self, set: InstructionSet, inputs: &[Operand<'a>]) -> Operand<'a> {
        let each = |parts: &'a mut [Self]| parts.iter_mut().map(move |part| part.evaluate(set, inputs));
        match self {
            Self::Number(number) => Operand::One(*number),
            Self::Input(place) => inputs[*place],
            Self::Call(function, arguments, values) => {
                let mut operands = each(arguments);
                let [a, b] = [(); 2].map(|()| operands.next().unwrap_or(Operand::One(0.0)));
                function.evaluate(set, a, b, values)
            }
            Self::Pick(arguments, values) => pick(set, &each(arguments).collect::<Vec<_>>(), values),
        }
    }
}
