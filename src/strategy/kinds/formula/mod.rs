//! An index that the user writes as an expression.

mod compile;
mod draws;
mod node;

use super::prelude::*;
use crate::expression::{Expression, parse};
use crate::simd::Mask;
use crate::simd::{lane_max, lanes_in};
use crate::strategy::LaneError;
use node::{FormulaNode, Operand, Round};

/// What a formula may mention, besides the spec's variables.
pub const NAMES: [&str; 8] = ["mean", "n", "sum", "variance", "t", "best_mean", "arms", "horizon"];

pub static KIND: Kind = Kind {
    rule: "the largest {index}",
    source: "Your own",
    parameters: &[Parameter::new(
        "index",
        Domain::Formula,
        Required,
        "An expression in mean, n, sum, variance, t, best_mean, arms, horizon and the spec's variables. \
            The draws uniform(), normal() and beta(a, b) are fresh for each arm and round.",
    )],
    reads: Reads::MeansAndVariances,
    bytes_per_arm: |strategy| 32 + bytes_per_arm(&index(strategy)),
    ..Kind::new("formula", build)
};

struct Formula {
    set: InstructionSet,
    index: FormulaNode,
    /// Only for a formula that mentions `best_mean`: each slot's mean, and its lane's best.
    means: Option<[Grid<f64>; 2]>,
    scan: Scan,
    width: usize,
    has_nan: bool,
}

fn index(strategy: &Strategy) -> Expression {
    parse(strategy.text("index")).expect("the spec's formulas are checked")
}

/// Each part keeps its value, and a draw its sampler too.
fn bytes_per_arm(part: &Expression) -> u64 {
    match part {
        Expression::Number(_) => 0,
        Expression::Name(..) => 8,
        Expression::Call(_, arguments) => 8 + arguments.iter().map(bytes_per_arm).sum::<u64>(),
        Expression::Draw(_, arguments, _) => 80 + arguments.iter().map(bytes_per_arm).sum::<u64>(),
    }
}

fn build(setup @ &Setup { strategy, lanes, .. }: &Setup) -> Box<dyn Rule> {
    let index = index(strategy);
    let reads_best = index.names().iter().any(|(name, _)| *name == "best_mean");
    Box::new(Formula {
        set: lanes.set,
        index: compile::compile(&index, setup),
        means: reads_best.then(|| [lanes.grid(0.0), lanes.grid(0.0)]),
        scan: Scan::new(setup, Purpose::Ties),
        width: lanes.width,
        has_nan: false,
    })
}

impl Rule for Formula {
    fn refresh(&mut self, changed: &ChangedArms) {
        self.index.refresh(changed);
        if let Some([means, _]) = &mut self.means {
            changed.store(means, &*changed.mean);
        }
    }

    fn choose(&mut self, state: &RoundState, arms: &mut [u32]) {
        let best_means = self.means.as_mut().map_or(&[][..], |[means, best]| {
            let (first, rest) = best.split_at_mut(self.width);
            lane_max(self.set, means, first);
            rest.chunks_exact_mut(self.width).for_each(|row| row.copy_from_slice(first));
            best
        });
        let Operand::Many(scores) =
            self.index.evaluate(self.set, &Round { t: state.t, best_means, changed: None })
        else {
            unreachable!("a formula is compiled to a value for each slot")
        };
        self.has_nan = vectorized!(self.set, scores.iter().fold(false, |any, score| any | score.is_nan()));
        self.scan.pick(scores, arms);
    }

    fn error(&mut self, state: &RoundState, overruled: Mask) -> Option<LaneError> {
        let scores = self.has_nan.then(|| self.index.values())?;
        let lanes = lanes_in(!overruled).take_while(|&lane| lane < self.width);
        let mut slots = lanes.flat_map(|lane| (lane..scores.len()).step_by(self.width));
        let slot = slots.find(|&slot| scores[slot].is_nan())?;
        let (ArmStats { n, sum, mean, variance }, arm, t) =
            (state.statistics.arm(slot), slot / self.width, state.t);
        let values = format!("mean = {mean}, n = {n}, sum = {sum}, variance = {variance} and t = {t}");
        Some(LaneError {
            lane: Some(slot % self.width),
            reason: format!("the index of arm {arm} is NaN, with {values}").into(),
        })
    }
}
