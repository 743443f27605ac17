//! A compiled formula: a tree whose every node works on all its lanes at once.

use super::draws::Sampler;
use crate::expression::{Function, Operand, pick};
use crate::simd::{Grid, InstructionSet, Row};
use crate::strategy::agent::ChangedArms;

pub enum FormulaNode {
    Number(f64),
    T,
    BestMean,
    /// One of an arm's statistics. It appears only inside `Kept`.
    ArmStats(fn(&ChangedArms) -> &[f64]),
    /// A part that depends on an arm's own statistics alone, and so is worked out only when they change.
    Kept(Box<FormulaNode>, Grid<f64>),
    /// The grid is empty where the arguments are the same for every slot.
    Call(Function, Vec<FormulaNode>, Grid<f64>),
    Pick(Vec<FormulaNode>, Grid<f64>),
    Draw(Box<Sampler>, Vec<FormulaNode>, Grid<f64>),
}

/// What the leaves stand for.
pub struct Round<'a> {
    pub t: Operand<'a>,
    pub best_means: &'a [f64],
    pub changed: Option<&'a ChangedArms>,
}

impl FormulaNode {
    pub fn refresh(&mut self, changed: &ChangedArms) {
        match self {
            Self::Kept(part, values) => {
                let round = Round { t: Operand::One(f64::NAN), best_means: &[], changed: Some(changed) };
                match part.evaluate(changed.set, &round) {
                    Operand::Many(row) => changed.store(values, row),
                    Operand::One(number) => changed.store(values, &*Row::of(number)),
                }
            }
            Self::Call(_, arguments, _) | Self::Pick(arguments, _) | Self::Draw(_, arguments, _) => {
                arguments.iter_mut().for_each(|argument| argument.refresh(changed));
            }
            _ => {}
        }
    }

    pub fn evaluate<'a>(&'a mut self, set: InstructionSet, round: &Round<'a>) -> Operand<'a> {
        let pair = |arguments: &'a mut [FormulaNode]| {
            let mut values = arguments.iter_mut().map(|argument| argument.evaluate(set, round));
            [(); 2].map(|()| values.next().unwrap_or(Operand::One(0.0)))
        };
        match self {
            Self::Number(number) => Operand::One(*number),
            Self::T => round.t,
            Self::BestMean => Operand::Many(round.best_means),
            Self::ArmStats(row) => Operand::Many(round.changed.map_or(&[], *row)),
            Self::Kept(_, values) => Operand::Many(values),
            Self::Call(function, arguments, values) => {
                let [a, b] = pair(arguments);
                function.evaluate(set, a, b, values)
            }
            Self::Pick(arguments, values) => pick(
                &arguments.iter_mut().map(|argument| argument.evaluate(set, round)).collect::<Vec<_>>(),
                values,
            ),
            Self::Draw(sampler, arguments, values) => {
                sampler.draw(set, pair(arguments), values);
                Operand::Many(values)
            }
        }
    }

    /// The values that were last worked out.
    pub fn values(&self) -> &[f64] {
        if let Self::Kept(_, values)
        | Self::Call(.., values)
        | Self::Pick(_, values)
        | Self::Draw(.., values) = self
        {
            values
        } else {
            &[]
        }
    }
}
