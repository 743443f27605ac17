//! From an expression to nodes, with as little as possible left to do in each round.

use super::draws::Sampler;
use super::node::FormulaNode;
use crate::expression::Expression::{self, Call, Draw, Name, Number};
use crate::expression::Function::{Abs, Add, Ceil, Divide, Exp, Floor, Ln, Max, Multiply, Power, Sqrt};
use crate::simd::Grid;
use crate::strategy::agent::Setup;

// What a part depends on, as bits.
const ARM: u8 = 1;
const ROUND: u8 = 2;
const BOTH: u8 = ARM | ROUND;

pub fn compile(index: &Expression, setup: &Setup) -> FormulaNode {
    let (mut compiler, index) = (Compiler { setup, draws: 0 }, rewrite(index, true));
    match compiler.spread(&index) {
        // Adding 0 gives the root values of its own.
        root @ FormulaNode::BestMean => {
            FormulaNode::Call(Add, vec![root, FormulaNode::Number(0.0)], setup.lanes.grid(0.0))
        }
        root => root,
    }
}

fn scope(part: &Expression) -> u8 {
    match part {
        Number(_) => 0,
        Name(name, _) => match name.as_str() {
            "mean" | "n" | "sum" | "variance" => ARM,
            "t" => ROUND,
            "best_mean" => BOTH,
            _ => 0,
        },
        Call(_, arguments) => arguments.iter().fold(0, |scopes, argument| scopes | scope(argument)),
        Draw(..) => BOTH,
    }
}

fn is_never_negative(part: &Expression) -> bool {
    match part {
        Number(number) => *number >= 0.0,
        Name(name, _) => ["n", "variance"].contains(&name.as_str()),
        Call(Sqrt | Exp | Abs, _) => true,
        Call(Add | Multiply | Divide, arguments) => arguments.iter().all(is_never_negative),
        _ => false,
    }
}

/// Keeps ln t from falling below 0, and moves a root into the part that is kept:
/// sqrt(ln(t) / n) is sqrt(ln(t)) × sqrt(1 / n). Inside `floor` and `ceil`, that rounding would show.
fn rewrite(part: &Expression, may_round: bool) -> Expression {
    let inner =
        |arguments: &[Expression], may_round| arguments.iter().map(|part| rewrite(part, may_round)).collect();
    let (function, arguments): (_, Vec<_>) = match part {
        Call(function, arguments) => {
            (*function, inner(arguments, may_round && ![Floor, Ceil].contains(function)))
        }
        Draw(draw, arguments, place) => return Draw(*draw, inner(arguments, may_round), place.clone()),
        leaf => return leaf.clone(),
    };
    match (function, &arguments[..]) {
        (Ln, [t @ Name(name, _)]) if name == "t" => Call(Ln, vec![Call(Max, vec![t.clone(), Number(1.0)])]),
        (Sqrt, [Call(Divide, terms)]) | (Power, [Call(Divide, terms), Number(0.5)])
            if may_round
                && [0, 1].map(|at| scope(&terms[at])) == [ROUND, ARM]
                && is_never_negative(&terms[1]) =>
        {
            let factors = [terms[0].clone(), Call(Divide, vec![Number(1.0), terms[1].clone()])];
            Call(Multiply, factors.map(|factor| Call(Sqrt, vec![factor])).into())
        }
        (Power, [base, Number(0.5)]) => Call(Sqrt, vec![base.clone()]),
        _ => Call(function, arguments),
    }
}

struct Compiler<'a> {
    setup: &'a Setup<'a>,
    draws: u64,
}

impl Compiler<'_> {
    /// A node with a value for each slot.
    fn spread(&mut self, part: &Expression) -> FormulaNode {
        let lanes = self.setup.lanes;
        match scope(part) {
            BOTH => self.node(part, lanes.arms * lanes.width),
            ROUND => {
                FormulaNode::Call(Add, vec![self.node(part, 0), self.spread(&Number(0.0))], lanes.grid(0.0))
            }
            _ => FormulaNode::Kept(Box::new(self.node(part, lanes.width)), lanes.grid(0.0)),
        }
    }

    /// A node for `len` slots: all of them, or the row of those that changed.
    fn node(&mut self, part: &Expression, len: usize) -> FormulaNode {
        let Setup { strategy, problem, lanes, .. } = self.setup;
        match part {
            Number(number) => FormulaNode::Number(*number),
            Name(name, _) => match name.as_str() {
                "mean" => FormulaNode::ArmStats(|changed| &*changed.mean),
                "n" => FormulaNode::ArmStats(|changed| &*changed.n),
                "sum" => FormulaNode::ArmStats(|changed| &*changed.sum),
                "variance" => FormulaNode::ArmStats(|changed| &*changed.variance),
                "t" => FormulaNode::T,
                "best_mean" => FormulaNode::BestMean,
                "arms" => FormulaNode::Number(problem.arms as f64),
                "horizon" => FormulaNode::Number(problem.horizon as f64),
                variable => {
                    FormulaNode::Number(strategy.variables.get(variable).copied().unwrap_or(f64::NAN))
                }
            },
            Call(function, arguments) => {
                let is_mixed = scope(part) == BOTH;
                let argument = |argument| match scope(argument) {
                    ARM if is_mixed => self.spread(argument),
                    _ => self.node(argument, len),
                };
                let values = Grid::new(if scope(part) & ARM == 0 { 0 } else { len }, 0.0);
                FormulaNode::Call(*function, arguments.iter().map(argument).collect(), values)
            }
            Draw(draw, arguments, _) => {
                self.draws += 1;
                let sampler = Box::new(Sampler::new(*draw, &lanes.branch(self.draws)));
                FormulaNode::Draw(
                    sampler,
                    arguments.iter().map(|argument| self.spread(argument)).collect(),
                    lanes.grid(0.0),
                )
            }
        }
    }
}
