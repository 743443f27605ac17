//! From an expression to steps, with as little as possible left to do in each round.

use super::draws::Sampler;
use super::program::{Id, Input, Node, Program, Scope, Step};
use crate::environment::Model;
use crate::expression::Function::{self, *};
use crate::expression::{Draw, Expression, constant};
use crate::simd::Grid;
use crate::strategy::FastPath;
use crate::strategy::agent::Setup;
use std::collections::HashMap;

/// The program, and the step that has the formula's value for each slot.
pub fn compile(formula: &Expression, parts: &[(&str, Expression)], setup: &Setup) -> (Program, Id) {
    let program = Program { set: setup.lanes.set, nodes: Vec::new(), samplers: Vec::new() };
    let mut compiler = Compiler { setup, parts, program, known_parts: HashMap::new(), draws: HashMap::new() };
    let value = compiler.expression(formula, Context { part: parts.len(), may_round: true });
    let root = compiler.for_each_slot(value);
    (compiler.program, root)
}

struct Compiler<'a> {
    setup: &'a Setup<'a>,
    parts: &'a [(&'a str, Expression)],
    program: Program,
    known_parts: HashMap<Context, Id>,
    /// By their part and their place in it, so that a part is one draw however often it is mentioned. A draw has no
    /// step while its arguments are compiled.
    draws: HashMap<(usize, usize), Option<Id>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Context {
    /// The place of the part of `let` that is being compiled. It can mention those before it.
    part: usize,
    /// Whether the last digits may change. Inside `floor` or a comparison, that would show.
    may_round: bool,
}

impl Compiler<'_> {
    fn expression(&mut self, expression: &Expression, context: Context) -> Id {
        let exactly = Context { may_round: false, ..context };
        match expression {
            Expression::Number(number) => self.number(*number),
            Expression::Name(name, _) => self.name(name, context),
            Expression::Call(function, arguments) => self.function(*function, arguments, context),
            Expression::Pick(arguments) => {
                let mut ids = vec![self.expression(&arguments[0], exactly)];
                ids.extend(arguments[1..].iter().map(|choice| self.expression(choice, context)));
                let scope = self.scope_of(&ids);
                if scope == Scope::Slot {
                    ids.iter_mut().for_each(|id| *id = self.for_each_slot(*id));
                }
                self.step(Step::Pick(ids), if scope == Scope::Constant { Scope::Round } else { scope })
            }
            Expression::Draw(draw, arguments, place) => self.draw(*draw, arguments, place.start, context),
            Expression::OverArms(function, arguments, _) => {
                let value = self.expression(&arguments[0], context);
                self.over_arms(*function, value)
            }
        }
    }

    fn name(&mut self, name: &str, context: Context) -> Id {
        let Setup { strategy, problem, plan, lanes, .. } = self.setup;
        if let Some(part) = self.parts[..context.part].iter().position(|part| part.0 == name) {
            let context = Context { part, ..context };
            let id = self.known_parts.get(&context).copied();
            let id = id.unwrap_or_else(|| self.expression(&self.parts[part].1, context));
            return *self.known_parts.entry(context).or_insert(id);
        }
        let (input, scope) = match (name, strategy.variables.get(name)) {
            (_, Some(&variable)) => return self.number(variable),
            ("mean", _) => (Input::Mean, Scope::Arm),
            ("n", _) => (Input::N, Scope::Arm),
            ("sum", _) => (Input::Sum, Scope::Arm),
            ("variance", _) => (Input::Variance, Scope::Arm),
            ("t", _) => {
                (Input::T, if plan.takes(FastPath::UnevenLanes) { Scope::Lane } else { Scope::Round })
            }
            ("round", _) => (Input::Round, Scope::Round),
            ("best_mean", _) => {
                let mean = self.step(Step::Input(Input::Mean), Scope::Arm);
                return self.over_arms(Max, mean);
            }
            ("arms", _) => return self.number(lanes.arms as f64),
            ("horizon", _) => return self.number(problem.horizon as f64),
            _ => return self.number(constant(name).unwrap_or(f64::NAN)),
        };
        self.step(Step::Input(input), scope)
    }

    fn function(&mut self, function: Function, arguments: &[Expression], context: Context) -> Id {
        let may_round = context.may_round;
        let context = Context { may_round: may_round && !function.has_steps(), ..context };
        let function = match (function, arguments) {
            (Power, [_, Expression::Number(0.5)]) => Sqrt,
            _ => function,
        };
        if let (Sqrt | KlUpper, true) = (function, may_round)
            && let Some(Expression::Call(Divide, terms)) = arguments.get(usize::from(function == KlUpper))
        {
            let mean = (function == KlUpper).then(|| self.expression(&arguments[0], context));
            let [level, count] = [0, 1].map(|place| self.expression(&terms[place], context));
            return match mean {
                Some(mean) => self.upper_bound_at(mean, level, count),
                None => self.root_of_ratio(level, count),
            };
        }
        let a = self.expression(&arguments[0], context);
        let b = arguments.get(1).filter(|_| function != Sqrt).map_or(a, |b| self.expression(b, context));
        match function {
            Ln if self.program.nodes[a].step == Step::Input(Input::T) => {
                let one = self.number(1.0);
                let t = self.call(Max, a, one);
                self.call(Ln, t, t)
            }
            Power if self.program.nodes[b].step == Step::Number(2.0) => self.call(Multiply, a, a),
            // The division is then kept with the arm.
            Divide
                if may_round
                    && [a, b].map(|id| self.program.nodes[id].scope) == [Scope::Round, Scope::Arm] =>
            {
                let one = self.number(1.0);
                let inverse = self.call(Divide, one, b);
                self.call(Multiply, a, inverse)
            }
            Kl => self.divergence(a, b),
            KlUpper => self.upper_bound(a, b),
            _ => self.call(function, a, b),
        }
    }

    fn draw(&mut self, draw: Draw, arguments: &[Expression], place: usize, context: Context) -> Id {
        if let Some(&Some(id)) = self.draws.get(&(context.part, place)) {
            return id;
        }
        self.draws.insert((context.part, place), None);
        let lanes = self.setup.lanes.branch(self.draws.len() as u64);
        let context = Context { may_round: context.may_round && draw != Draw::Binomial, ..context };
        let values = Vec::from_iter(arguments.iter().map(|argument| self.expression(argument, context)));
        let is_kept = matches!(self.scope_of(&values), Scope::Constant | Scope::Arm);
        let is_fair =
            values.get(1).is_some_and(|&chance| self.program.nodes[chance].step == Step::Number(0.5));
        self.program.samplers.push(Sampler::new(draw, &lanes, is_kept, is_fair));
        let grids = values.into_iter().map(|value| self.for_each_slot(value)).collect();
        let id = self.step(Step::Draw(self.program.samplers.len() - 1, grids), Scope::Slot);
        self.draws.insert((context.part, place), Some(id));
        id
    }

    fn over_arms(&mut self, function: Function, value: Id) -> Id {
        let grid = self.for_each_slot(value);
        self.step(Step::OverArms(function, grid), Scope::Lane)
    }

    /// Moves the root into the part that is kept: sqrt(ln(t) / n) is sqrt(ln(t)) × sqrt(1 / n).
    fn root_of_ratio(&mut self, level: Id, count: Id) -> Id {
        let factors = match [level, count].map(|id| self.program.nodes[id].scope) {
            [Scope::Round | Scope::Lane, Scope::Arm] if self.is_never_negative(count) => {
                let one = self.number(1.0);
                [level, self.call(Divide, one, count)]
            }
            _ => {
                let ratio = self.call(Divide, level, count);
                return self.call(Sqrt, ratio, ratio);
            }
        };
        let [radius, width] = factors.map(|factor| self.call(Sqrt, factor, factor));
        self.call(Multiply, radius, width)
    }

    fn is_never_negative(&self, id: Id) -> bool {
        match self.program.nodes[id].step {
            Step::Number(number) => number >= 0.0,
            Step::Input(Input::N | Input::Variance) | Step::Call(Sqrt | Exp | Abs, _) => true,
            Step::Call(Add | Multiply | Divide, terms) => {
                terms.iter().all(|&term| self.is_never_negative(term))
            }
            _ => false,
        }
    }

    /// A formula's means are mirrored, and a divergence that is not symmetric needs the user's own.
    fn mirrored(&mut self, mean: Id) -> Id {
        let mirror = self.setup.problem.mirror;
        if !mirror.turns() {
            return mean;
        }
        let zero = self.number(mirror.of(0.0));
        self.call(Subtract, zero, mean)
    }

    fn times(&mut self, value: Id, factor: f64) -> Id {
        let factor = self.number(factor);
        self.call(Multiply, value, factor)
    }

    /// The variance of the family "gaussian".
    fn variance(&self) -> f64 {
        self.setup.strategy.number("sd").map_or(1.0, |sd| sd * sd)
    }

    /// `kl` in the strategy's family.
    fn divergence(&mut self, p: Id, q: Id) -> Id {
        let function = match self.setup.strategy.model() {
            Model::Gaussian => {
                let standard = self.call(GaussianKl, p, q);
                return self.times(standard, 1.0 / self.variance());
            }
            Model::Poisson => PoissonKl,
            Model::Exponential => ExponentialKl,
            _ => return self.bernoulli_divergence(p, q),
        };
        let [p, q] = [p, q].map(|mean| self.mirrored(mean));
        self.call(function, p, q)
    }

    /// Between an arm's own value and its lane's, the logarithms are taken once for each, and not for every slot.
    fn bernoulli_divergence(&mut self, p: Id, q: Id) -> Id {
        if self.scope_of(&[p, q]) != Scope::Slot {
            return self.call(Kl, p, q);
        }
        let [zero, one] = [0.0, 1.0].map(|number| self.number(number));
        let [success, failure] = [[p, q], [p, q].map(|mean| self.call(Subtract, one, mean))].map(|chances| {
            let [own, other] = chances.map(|chance| self.call(Ln, chance, chance));
            let log_ratio = self.call(Subtract, own, other);
            self.call(Weighted, chances[0], log_ratio)
        });
        let sum = self.call(Add, success, failure);
        self.call(Max, sum, zero)
    }

    /// `kl_upper` in the strategy's family.
    fn upper_bound(&mut self, mean: Id, budget: Id) -> Id {
        let function = match (self.setup.strategy.model(), self.setup.problem.mirror.turns()) {
            (Model::Gaussian, _) => {
                let square = self.times(budget, 2.0 * self.variance());
                let radius = self.call(Sqrt, square, square);
                return self.call(Add, mean, radius);
            }
            (Model::Poisson, false) => PoissonUpper,
            (Model::Poisson, true) => PoissonLower,
            (Model::Exponential, false) => ExponentialUpper,
            (Model::Exponential, true) => ExponentialLower,
            _ => return self.call(KlUpper, mean, budget),
        };
        let own_mean = self.mirrored(mean);
        let bound = self.call(function, own_mean, budget);
        self.mirrored(bound)
    }

    /// The same for a budget of `level` / `count`. Where only the level moves from round to round, the bound is
    /// solved for at the rounded level, and followed along its tangent.
    fn upper_bound_at(&mut self, mean: Id, level: Id, count: Id) -> Id {
        let model = self.setup.strategy.model();
        if model == Model::Gaussian {
            let square = self.times(level, 2.0 * self.variance());
            let radius = self.root_of_ratio(square, count);
            return self.call(Add, mean, radius);
        }
        if self.program.nodes[level].scope != Scope::Round || self.scope_of(&[mean, count]) != Scope::Arm {
            let budget = self.call(Divide, level, count);
            return self.upper_bound(mean, budget);
        }
        let rounded = self.step(Step::Rounded(level), Scope::Arm);
        let budget = self.call(Divide, rounded, count);
        let (bound, one) = (self.upper_bound(mean, budget), self.number(1.0));
        // The slope of kl(mean, q) is (q - mean) over the family's variance at q.
        let variance = match model {
            Model::Poisson => self.mirrored(bound),
            Model::Exponential => self.call(Multiply, bound, bound),
            _ => {
                let rest = self.call(Subtract, one, bound);
                self.call(Multiply, bound, rest)
            }
        };
        let rise = self.call(Subtract, bound, mean);
        let steepness = self.call(Multiply, rise, count);
        let slope = self.call(FiniteRatio, variance, steepness);
        let offset = self.step(Step::Call(Subtract, [level, rounded]), Scope::Round);
        let correction = self.call(Multiply, offset, slope);
        self.call(Add, bound, correction)
    }

    fn number(&mut self, number: f64) -> Id {
        self.step(Step::Number(number), Scope::Constant)
    }

    /// A function of one argument is given it twice.
    fn call(&mut self, function: Function, a: Id, b: Id) -> Id {
        let scope = self.scope_of(&[a, b]);
        if scope == Scope::Constant {
            return self.number(function.apply(self.program.nodes[a].number, self.program.nodes[b].number));
        }
        let fitted = |id: Id| match self.program.nodes[id].scope {
            Scope::Arm | Scope::Lane if scope == Scope::Slot => self.for_each_slot(id),
            _ => id,
        };
        let arguments = [a, b].map(fitted);
        self.step(Step::Call(function, arguments), scope)
    }

    fn for_each_slot(&mut self, id: Id) -> Id {
        match self.program.nodes[id].scope {
            Scope::Constant | Scope::Arm => self.step(Step::Kept(id), Scope::Slot),
            Scope::Round | Scope::Lane => self.step(Step::Spread(id), Scope::Slot),
            Scope::Slot => id,
        }
    }

    fn scope_of(&self, arguments: &[Id]) -> Scope {
        let join = |a, b| match (a, b) {
            (Scope::Constant, scope) | (scope, Scope::Constant) => scope,
            (Scope::Round, Scope::Lane) | (Scope::Lane, Scope::Round) => Scope::Lane,
            _ if a == b => a,
            _ => Scope::Slot,
        };
        arguments.iter().map(|&id| self.program.nodes[id].scope).fold(Scope::Constant, join)
    }

    /// Adds a step, unless the program has it already.
    fn step(&mut self, step: Step, scope: Scope) -> Id {
        let (lanes, nodes) = (self.setup.lanes, &mut self.program.nodes);
        nodes.iter().position(|node| node.step == step).unwrap_or_else(|| {
            let len = match (scope, &step) {
                (Scope::Constant | Scope::Round, _) | (_, Step::Rounded(_)) => 0,
                (Scope::Lane | Scope::Arm, _) => lanes.width,
                (Scope::Slot, _) => lanes.arms * lanes.width,
            };
            let number = if let Step::Number(number) = step { number } else { f64::NAN };
            nodes.push(Node { step, scope, number, values: Grid::new(len, 0.0) });
            nodes.len() - 1
        })
    }
}
