//! An index that the user writes as an expression.

mod compile;
mod draws;
mod node;

use super::prelude::*;
use crate::environment::Model;
use crate::expression::{Expression, Function, Operand, parse};
use crate::simd::Mask;
use crate::simd::{lane_max, lanes_in};
use crate::strategy::LaneError;
use node::{FormulaNode, Round};

/// What a formula may mention, besides the spec's variables.
pub const NAMES: [&str; 8] = ["mean", "n", "sum", "variance", "t", "best_mean", "arms", "horizon"];

const INDEX: Parameter = Parameter::new(
    "index",
    Domain::Formula,
    Required,
    "An expression in mean, n, sum, variance, t, best_mean, arms, horizon and the spec's variables. \
        The draws uniform(), normal() and beta(a, b) are fresh for each arm and round.",
)
.keeping(&[FastPath::UnevenLanes]);

pub static KIND: Kind = Kind {
    families: &[(Model::Gaussian, &GAUSSIAN), (Model::Poisson, &PLAIN), (Model::Exponential, &PLAIN)],
    ..PLAIN
};

static GAUSSIAN: Kind = Kind { parameters: &[INDEX, FAMILY, SD], ..PLAIN };

static PLAIN: Kind = Kind {
    rule: "the largest {index}",
    source: "Your own",
    parameters: &[INDEX, FAMILY],
    has_model: |strategy| strategy.has(INDEX.name) && index(strategy).calls(Function::Kl),
    reads: Reads::MeansAndVariances,
    bytes_per_arm: |strategy| 32 + bytes_per_arm(&index(strategy)),
    fast_paths: Offer::UNEVEN_LANES,
    ..Kind::new("formula", build)
};

struct Formula {
    set: InstructionSet,
    index: FormulaNode,
    /// Only for a formula that mentions `best_mean`: each slot's mean, and its lane's best.
    means: Option<[Grid<f64>; 2]>,
    /// Each slot's t, where the lanes are uneven.
    times: Vec<f64>,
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
        Expression::Call(_, arguments) | Expression::Pick(arguments) => {
            8 + arguments.iter().map(bytes_per_arm).sum::<u64>()
        }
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
        times: Vec::new(),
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
        let t = state.lane_t.map_or(Operand::One(state.t), |lane_t| {
            self.times.resize(self.index.values().len(), 0.0);
            self.times.chunks_exact_mut(self.width).for_each(|row| row.copy_from_slice(lane_t));
            Operand::Many(&self.times)
        });
        let Operand::Many(scores) = self.index.evaluate(self.set, &Round { t, best_means, changed: None })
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
        let (ArmStats { n, sum, mean, variance, .. }, arm, t) = (
            state.stats(slot),
            state.arm_number(slot / self.width),
            self.times.get(slot).unwrap_or(&state.t),
        );
        let values = format!("mean = {mean}, n = {n}, sum = {sum}, variance = {variance} and t = {t}");
        Some(LaneError {
            lane: Some(slot % self.width),
            reason: format!("the index of arm {arm} is NaN, with {values}").into(),
        })
    }
}
