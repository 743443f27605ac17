//! A compiled formula: a list of steps, each of which works on all its lanes at once.

use super::draws::Sampler;
use crate::expression::{Function, Operand, pick};
use crate::simd::math::max;
use crate::simd::{Grid, InstructionSet, Row, vectorized};
use crate::strategy::agent::{ChangedArms, Linearization, RoundState};
use itertools::izip;

/// A step's place in the program. Its arguments come before it.
pub type Id = usize;

#[derive(Clone, PartialEq)]
pub enum Step {
    Number(f64),
    Input(Input),
    Call(Function, [Id; 2]),
    Pick(Vec<Id>),
    /// By the sampler with this number.
    Draw(usize, Vec<Id>),
    OverArms(Function, Id),
    /// Each slot's value of a step that changes only with the arm's own statistics.
    Kept(Id),
    /// A value for the round or for each lane, repeated for every slot.
    Spread(Id),
    /// A value for the round, rounded as a [`Linearization`] does. When it moves, every arm is refreshed.
    Rounded(Id),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Input {
    Mean,
    N,
    Sum,
    Variance,
    T,
    Round,
}

/// What a step's value depends on. That decides how many values it has, and when they are worked out.
#[derive(Clone, Copy, PartialEq)]
pub enum Scope {
    Constant,
    /// One value in each round.
    Round,
    /// A row in each round.
    Lane,
    /// A row for the arms whose statistics have changed.
    Arm,
    /// A grid in each round.
    Slot,
}

pub struct Node {
    pub step: Step,
    pub scope: Scope,
    /// Its one value, if `values` is empty.
    pub number: f64,
    pub values: Grid<f64>,
}

pub struct Program {
    pub set: InstructionSet,
    pub nodes: Vec<Node>,
    pub samplers: Vec<Sampler>,
}

impl Node {
    fn operand<'a>(&'a self, changed: Option<&'a ChangedArms>) -> Operand<'a> {
        match (&self.step, changed) {
            (Step::Input(Input::Mean), Some(changed)) => Operand::Many(&*changed.mean),
            (Step::Input(Input::N), Some(changed)) => Operand::Many(&*changed.n),
            (Step::Input(Input::Sum), Some(changed)) => Operand::Many(&*changed.sum),
            (Step::Input(Input::Variance), Some(changed)) => Operand::Many(&*changed.variance),
            _ if self.values.is_empty() => Operand::One(self.number),
            _ => Operand::Many(&self.values),
        }
    }
}

impl Program {
    /// Works out the values for a new round. Says whether every arm must be refreshed.
    pub fn start_round(&mut self, state: &RoundState) -> bool {
        let mut has_moved = false;
        for id in 0..self.nodes.len() {
            let (before, [node, ..]) = self.nodes.split_at_mut(id) else { break };
            match (&node.step, state.lane_t) {
                (Step::Input(Input::T), Some(lane_t)) => node.values.copy_from_slice(lane_t),
                (Step::Input(Input::T), None) => node.number = state.t,
                (Step::Input(Input::Round), _) => node.number = state.round as f64,
                (&Step::Rounded(level), _) => {
                    let mut linearization = Linearization { level: node.number, offset: 0.0 };
                    has_moved |= linearization.moves_for(before[level].number);
                    node.number = linearization.level;
                }
                _ if node.scope == Scope::Round => self.evaluate(id, None),
                _ => {}
            }
        }
        has_moved
    }

    pub fn refresh(&mut self, changed: &ChangedArms) {
        for id in 0..self.nodes.len() {
            let (before, [node, ..]) = self.nodes.split_at_mut(id) else { break };
            match node.step {
                Step::Kept(part) => match before[part].operand(Some(changed)) {
                    Operand::Many(row) => changed.store(&mut node.values, row),
                    // It changes only when every arm is refreshed.
                    Operand::One(number) if changed.is_full_refresh => {
                        changed.store(&mut node.values, &*Row::of(number))
                    }
                    Operand::One(_) => {}
                },
                Step::Draw(sampler, ref arguments) => {
                    let of_changed = |place: usize| match before[*arguments.get(place)?].step {
                        Step::Kept(part) => Some(before[part].operand(Some(changed))),
                        _ => None,
                    };
                    if let Some(shapes) = of_changed(0).zip(of_changed(1)) {
                        self.samplers[sampler].refresh(changed, shapes.into());
                    }
                }
                _ if node.scope == Scope::Arm => self.evaluate(id, Some(changed)),
                _ => {}
            }
        }
    }

    /// Works out all that is left for a round.
    pub fn finish_round(&mut self) {
        for id in 0..self.nodes.len() {
            if matches!(self.nodes[id].scope, Scope::Lane | Scope::Slot) {
                self.evaluate(id, None);
            }
        }
    }

    /// The values of a step for the changed arms, where it is `Kept`.
    pub fn changed_values<'a>(&'a self, kept: Id, changed: &'a ChangedArms) -> Option<Operand<'a>> {
        let Step::Kept(part) = self.nodes[kept].step else { return None };
        Some(self.nodes[part].operand(Some(changed)))
    }

    fn evaluate(&mut self, id: Id, changed: Option<&ChangedArms>) {
        let (set, (before, [node, ..])) = (self.set, self.nodes.split_at_mut(id)) else { return };
        let (operand, values) = (|id: Id| before[id].operand(changed), &mut *node.values);
        match node.step {
            Step::Call(function, [a, b]) if values.is_empty() => {
                node.number = function.apply(before[a].number, before[b].number)
            }
            Step::Call(function, [a, b]) => function.apply_to_rows(set, operand(a), operand(b), values),
            Step::Pick(ref arguments) => {
                let operands = Vec::from_iter(arguments.iter().map(|&argument| operand(argument)));
                node.number = pick(set, &operands, values).at(0);
            }
            Step::Draw(sampler, ref arguments) => {
                let grid =
                    |place: usize| arguments.get(place).map_or(&[][..], |&argument| &before[argument].values);
                self.samplers[sampler].draw(set, [grid(0), grid(1)], values);
            }
            Step::OverArms(function, part) => fold(set, function, &before[part].values, values),
            Step::Spread(part) => match operand(part) {
                Operand::One(number) => values.fill(number),
                Operand::Many(row) => {
                    values.chunks_exact_mut(row.len()).for_each(|slots| slots.copy_from_slice(row))
                }
            },
            Step::Number(_) | Step::Input(_) | Step::Kept(_) | Step::Rounded(_) => {}
        }
    }
}

/// Each lane's sum of the `grid`, or else its largest value.
fn fold(set: InstructionSet, function: Function, grid: &[f64], row: &mut [f64]) {
    let (first, others) = grid.split_at(row.len());
    row.copy_from_slice(first);
    vectorized!(set, {
        for values in others.chunks_exact(row.len()) {
            let pairs = izip!(&mut *row, values);
            match function {
                Function::Add => pairs.for_each(|(total, value)| *total += value),
                _ => pairs.for_each(|(top, &value)| {
                    *top = if top.is_nan() | value.is_nan() { f64::NAN } else { max(*top, value) }
                }),
            }
        }
    });
}
