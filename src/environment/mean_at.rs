//! Means that follow an expression of the round or the day.

use crate::expression::{Expression, Operand, RowExpression, parse};
use crate::simd::InstructionSet;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// What the expression may mention, besides the spec's variables.
pub const NAMES: [&str; 5] = ["mean", "arm", "age", "round", "day"];

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct MeanAt {
    pub text: String,
    pub variables: BTreeMap<String, f64>,
    /// No value may be further than this from 0. Exact sums need such a bound.
    pub largest: f64,
}

/// The arguments of the expression for one arm or for a row of arms, or of trials.
pub struct Inputs<'a> {
    pub mean: Operand<'a>,
    pub arm: Operand<'a>,
    /// The rounds since the arm joined, counting this one.
    pub age: Operand<'a>,
    pub round: u64,
    pub rounds_per_day: Option<u64>,
}

impl MeanAt {
    /// The bound is this many times the largest value in a sample of the rounds. It costs 12 of a sum's 62 bits.
    const HEADROOM: f64 = 4096.0;
    const SAMPLED_ROUNDS: u64 = 200;

    /// `arms` has a sample of the arms, each as its number, its round of joining and a mean that it can have.
    pub fn new(
        text: &str,
        variables: BTreeMap<String, f64>,
        arms: &[(usize, u64, f64)],
        horizon: u64,
        rounds_per_day: Option<u64>,
    ) -> Self {
        let mut mean_at = Self { text: text.into(), variables, largest: 0.0 };
        let (mut expression, set) = (mean_at.compile(0, 0), InstructionSet::available()[0]);
        for &(arm, joins, mean) in arms {
            let (mean, left) = (Operand::One(mean), horizon.saturating_sub(joins + 1));
            // The squares of the steps sample the first rounds closely, and keep in step with no cycle.
            for step in 0..=Self::SAMPLED_ROUNDS.min(left) {
                let age = 1 + (left * step * step / Self::SAMPLED_ROUNDS.pow(2)).max(step);
                let (arm, round) = (Operand::One(arm as f64), joins + age);
                let inputs = Inputs { mean, arm, age: Operand::One(age as f64), round, rounds_per_day };
                let value = inputs.evaluate(set, &mut expression).at(0).abs();
                mean_at.largest =
                    mean_at.largest.max(mean.at(0).abs()).max(if value.is_finite() { value } else { 0.0 });
            }
        }
        Self { largest: Self::HEADROOM * mean_at.largest, ..mean_at }
    }

    /// Whether it mentions this one of the [`NAMES`].
    pub fn uses(&self, name: &str) -> bool {
        !self.variables.contains_key(name) && self.expression().names().iter().any(|(used, _)| *used == name)
    }

    /// For rows of so many means, and of so many arms.
    pub(super) fn compile(&self, means: usize, arms: usize) -> RowExpression {
        let inputs = Vec::from_iter(NAMES.into_iter().zip([means, arms, arms, 0, 0]));
        RowExpression::new(&self.expression(), &self.variables, &inputs)
    }

    fn expression(&self) -> Expression {
        parse(&self.text).expect("the spec's expressions are checked")
    }
}

impl<'a> Inputs<'a> {
    pub(super) fn evaluate(self, set: InstructionSet, expression: &'a mut RowExpression) -> Operand<'a> {
        let day = (self.round - 1) / self.rounds_per_day.unwrap_or(u64::MAX);
        expression.evaluate(
            set,
            &[self.mean, self.arm, self.age, Operand::One(self.round as f64), Operand::One(day as f64)],
        )
    }
}
