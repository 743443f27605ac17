//! From an expression to nodes, with as little as possible left to do in each round.

use super::draws::Sampler;
use super::node::FormulaNode;
use crate::environment::Model;
use crate::expression::Expression::{self, Call, Draw, Name, Number, Pick};
use crate::expression::Function::{
    Abs, Add, Divide, Exp, ExponentialKl, GaussianKl, Kl, Ln, Max, Multiply, PoissonKl, Power, Sqrt, Subtract,
};
use crate::expression::constant;
use crate::simd::Grid;
use crate::strategy::FastPath;
use crate::strategy::agent::Setup;

// What a part depends on, as bits.
const ARM: u8 = 1;
const ROUND: u8 = 2;
const BOTH: u8 = ARM | ROUND;

pub fn compile(index: &Expression, setup: &Setup) -> FormulaNode {
    let (mut compiler, index) = (Compiler { setup, draws: 0 }, rewrite(index, true, setup));
    match compiler.spread(&index) {
        // Adding 0 gives the root values of its own.
        root @ (FormulaNode::BestMean | FormulaNode::T) => {
            FormulaNode::Call(Add, vec![root, FormulaNode::Number(0.0)], setup.lanes.grid(0.0))
        }
        root => root,
    }
}

fn scope(part: &Expression, setup: &Setup) -> u8 {
    match part {
        Number(_) => 0,
        Name(name, _) => match name.as_str() {
            "mean" | "n" | "sum" | "variance" => ARM,
            "t" if setup.plan.takes(FastPath::UnevenLanes) => BOTH,
            "t" => ROUND,
            "best_mean" => BOTH,
            _ => 0,
        },
        Call(_, arguments) | Pick(arguments) => {
            arguments.iter().fold(0, |scopes, argument| scopes | scope(argument, setup))
        }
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
/// sqrt(ln(t) / n) is sqrt(ln(t)) × sqrt(1 / n). Inside `floor` or a comparison, that rounding would show.
fn rewrite(part: &Expression, may_round: bool, setup: &Setup) -> Expression {
    let inner = |arguments: &[Expression], may_round| {
        arguments.iter().map(|part| rewrite(part, may_round, setup)).collect()
    };
    let (function, arguments): (_, Vec<_>) = match part {
        Call(function, arguments) => (*function, inner(arguments, may_round && !function.has_steps())),
        Pick(arguments) => return Pick(inner(arguments, false)),
        Draw(draw, arguments, place) => return Draw(*draw, inner(arguments, may_round), place.clone()),
        leaf => return leaf.clone(),
    };
    match (function, &arguments[..]) {
        (Ln, [t @ Name(name, _)]) if name == "t" => Call(Ln, vec![Call(Max, vec![t.clone(), Number(1.0)])]),
        (Sqrt, [Call(Divide, terms)]) | (Power, [Call(Divide, terms), Number(0.5)])
            if may_round
                && [0, 1].map(|at| scope(&terms[at], setup)) == [ROUND, ARM]
                && is_never_negative(&terms[1]) =>
        {
            let factors = [terms[0].clone(), Call(Divide, vec![Number(1.0), terms[1].clone()])];
            Call(Multiply, factors.map(|factor| Call(Sqrt, vec![factor])).into())
        }
        (Power, [base, Number(0.5)]) => Call(Sqrt, vec![base.clone()]),
        (Kl, _) => divergence(arguments, setup),
        _ => Call(function, arguments),
    }
}

/// `kl` in the strategy's family. A formula's means are mirrored, which a divergence that is not symmetric undoes.
fn divergence(means: Vec<Expression>, Setup { strategy, problem, .. }: &Setup) -> Expression {
    let unmirrored = |mean| {
        if problem.mirror.turns() { Call(Subtract, vec![Number(problem.mirror.of(0.0)), mean]) } else { mean }
    };
    match (strategy.model(), strategy.number("sd")) {
        (Model::Gaussian, Some(sd)) => Call(Multiply, vec![Call(GaussianKl, means), Number(1.0 / (sd * sd))]),
        (Model::Poisson, _) => Call(PoissonKl, means.into_iter().map(unmirrored).collect()),
        (Model::Exponential, _) => Call(ExponentialKl, means.into_iter().map(unmirrored).collect()),
        _ => Call(Kl, means),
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
        match scope(part, self.setup) {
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
                "arms" => FormulaNode::Number(lanes.arms as f64),
                "horizon" => FormulaNode::Number(problem.horizon as f64),
                variable => FormulaNode::Number(
                    strategy.variables.get(variable).copied().or(constant(variable)).unwrap_or(f64::NAN),
                ),
            },
            Call(_, arguments) | Pick(arguments) => {
                let scopes = scope(part, self.setup);
                let argument = |argument| match scope(argument, self.setup) {
                    ARM if scopes == BOTH => self.spread(argument),
                    _ => self.node(argument, len),
                };
                let values = Grid::new(if scopes & ARM == 0 { 0 } else { len }, 0.0);
                match (part, arguments.iter().map(argument).collect()) {
                    (Call(function, _), arguments) => FormulaNode::Call(*function, arguments, values),
                    (_, arguments) => FormulaNode::Pick(arguments, values),
                }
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
