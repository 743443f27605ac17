//! An index or a weight that the user writes as an expression.

mod compile;
mod draws;
mod linear;
mod program;

use super::prelude::*;
use crate::environment::Model;
use crate::expression::{Expression, Function, parse};
use crate::simd::{Mask, lanes_in};
use crate::strategy::LaneError;
use crate::strategy::agent::Weights;
use linear::LinearIndex;
use program::{Id, Program};

/// What a formula may mention, besides the spec's variables and its own parts.
pub const NAMES: [&str; 9] = ["mean", "n", "sum", "variance", "t", "round", "best_mean", "arms", "horizon"];
/// The setting of `let` is text: each part's name, then the first of these, its expression, and the second.
pub const PART_MARKS: [&str; 2] = [" = ", "; "];

const LET: Parameter = Parameter::new(
    "let",
    Domain::Parts,
    Unset("none"),
    "Names for parts of the formula, and for numbers, which can be swept. Each may use those before it.",
)
.keeping(&[FastPath::UnevenLanes]);

const INDEX: Parameter = Parameter::new(
    "index",
    Domain::Formula,
    Unset("none"),
    "An expression for each arm, as [Formulas](formulas.md) describes.",
)
.keeping(&[FastPath::UnevenLanes]);

const WEIGHT: Parameter = Parameter::new(
    "weight",
    Domain::Formula,
    Unset("none"),
    "The same, in place of `index`. It is never negative.",
)
.keeping(&[FastPath::UnevenLanes]);

pub static KIND: Kind = Kind {
    families: &[(Model::Gaussian, &GAUSSIAN), (Model::Poisson, &PLAIN), (Model::Exponential, &PLAIN)],
    ..PLAIN
};

static GAUSSIAN: Kind = Kind { parameters: &[LET, INDEX, WEIGHT, FAMILY, SD], ..PLAIN };

static PLAIN: Kind = Kind {
    rule: "the largest {index}",
    other_rule: Some((WEIGHT.name, "each arm with probability in proportion to {weight}")),
    source: "Your own",
    parameters: &[LET, INDEX, WEIGHT, FAMILY],
    has_model: |strategy| {
        expressions(strategy).any(|part| part.calls(Function::Kl) || part.calls(Function::KlUpper))
    },
    reads: Reads::MeansAndVariances,
    bytes_per_arm: |strategy| 64 + expressions(strategy).map(|part| bytes_per_arm(&part)).sum::<u64>(),
    complete,
    fast_paths: Offer::UNEVEN_LANES,
    ..Kind::new("formula", build)
};

fn complete(strategy: &mut Strategy, _: &Problem) -> Result<(), SettingError> {
    match [INDEX, WEIGHT].map(|key| strategy.has(key.name)) {
        [true, true] => SettingError::at(WEIGHT.name, "`index` and `weight` exclude each other: keep one"),
        [false, false] => {
            SettingError::at("kind", "`formula` needs `index`, as in index = \"mean + 1 / n\", or `weight`")
        }
        _ => Ok(()),
    }
}

fn parsed(text: &str) -> Expression {
    parse(text).expect("the spec's formulas are checked")
}

fn parts(strategy: &Strategy) -> impl Iterator<Item = (&str, Expression)> {
    let parts =
        strategy.text(LET.name).split(PART_MARKS[1]).filter_map(|part| part.split_once(PART_MARKS[0]));
    parts.map(|(name, text)| (name, parsed(text)))
}

fn expressions(strategy: &Strategy) -> impl Iterator<Item = Expression> {
    let whole = [INDEX.name, WEIGHT.name].into_iter().filter(|key| strategy.has(key));
    whole.map(|key| parsed(strategy.text(key))).chain(parts(strategy).map(|(_, part)| part))
}

/// Each part keeps its value, and a draw its sampler too.
fn bytes_per_arm(part: &Expression) -> u64 {
    let own = if matches!(part, Expression::Draw(..)) { 80 } else { 8 };
    own + part.arguments().iter().map(bytes_per_arm).sum::<u64>()
}

struct Formula {
    program: Program,
    root: Id,
    /// Until some value is so large that a score might be NaN.
    linear: Option<LinearIndex>,
    choice: Choice,
    width: usize,
    is_faulty: bool,
}

enum Choice {
    Highest(Scan),
    InProportion(Weights),
}

fn build(setup @ &Setup { strategy, lanes, .. }: &Setup) -> Box<dyn Rule> {
    let (key, choice) = match strategy.has(INDEX.name) {
        true => (INDEX.name, Choice::Highest(Scan::new(setup, Purpose::Ties))),
        false => (WEIGHT.name, Choice::InProportion(Weights::new(lanes))),
    };
    let (program, root) =
        compile::compile(&parsed(strategy.text(key)), &Vec::from_iter(parts(strategy)), setup);
    let linear = LinearIndex::find(&program, root).filter(|_| key == INDEX.name);
    Box::new(Formula { program, root, linear, choice, width: lanes.width, is_faulty: false })
}

impl Choice {
    /// The least value that it can take.
    fn least(&self) -> f64 {
        if matches!(self, Self::Highest(_)) { f64::NEG_INFINITY } else { 0.0 }
    }
}

impl Rule for Formula {
    fn expires(&mut self, state: &RoundState) -> bool {
        self.program.start_round(state)
    }

    fn refresh(&mut self, changed: &ChangedArms) {
        self.program.refresh(changed);
        self.linear.take_if(|linear| !linear.holds_for(&self.program, changed));
    }

    fn choose(&mut self, _: &RoundState, arms: &mut [u32]) {
        let linear = self.linear.as_ref().and_then(|linear| linear.scores(&self.program));
        if let (Some(scores), Choice::Highest(scan)) = (linear, &mut self.choice) {
            self.is_faulty = false;
            return scan.pick(scores, arms);
        }
        self.program.finish_round();
        let (values, least) = (&*self.program.nodes[self.root].values, self.choice.least());
        self.is_faulty =
            !vectorized!(self.program.set, values.iter().fold(true, |all, &value| all & (value >= least)));
        match &mut self.choice {
            Choice::Highest(scan) => scan.pick(values, arms),
            Choice::InProportion(weights) => {
                self.is_faulty |= !weights.weigh_in_proportion(values);
                weights.pick(arms);
            }
        }
    }

    fn error(&mut self, state: &RoundState, overruled: Mask) -> Option<LaneError> {
        let (values, least) =
            (self.is_faulty.then(|| &self.program.nodes[self.root].values)?, self.choice.least());
        let key = if least == 0.0 { WEIGHT.name } else { INDEX.name };
        lanes_in(!overruled).take_while(|&lane| lane < self.width).find_map(|lane| {
            let t = state.lane_t.map_or(state.t, |times| times[lane]);
            let reason = match values.lane(lane, self.width).enumerate().find(|&(_, value)| value.is_nan() || value < least) {
                Some((arm, value)) => {
                    let (ArmStats { n, sum, mean, variance, .. }, arm) = (state.stats(arm * self.width + lane), state.arm_number(arm));
                    format!("the {key} of arm {arm} is {value}, with mean = {mean}, n = {n}, sum = {sum}, variance = {variance} and t = {t}")
                }
                None if least == 0.0 && values.lane(lane, self.width).all(|weight| weight == 0.0) => {
                    format!("every arm's weight is 0, with t = {t}: divide them by the largest, as in exp(x - largest(x))")
                }
                None => return None,
            };
            Some(LaneError { lane: Some(lane), reason: reason.into() })
        })
    }
}
