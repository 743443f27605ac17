//! An index of the form value + scale × (distance × slope), where only the distance moves from round to round.
//! Most confidence bounds have it, and their arms are searched without writing any score down.

use super::program::{Id, Program, Scope, Step};
use crate::expression::{Function, Operand};
use crate::simd::{Score, Scores, VECTOR, vectorized};
use crate::strategy::agent::ChangedArms;
use fearless_simd::{Simd, f64x8};

/// Products of numbers below this are finite, so no score is NaN.
const LARGEST: f64 = 1e100;

pub struct LinearIndex {
    values: Id,
    slopes: Id,
    distance: Id,
    scale: f64,
}

/// They are rounded just as the program's own steps would be.
#[derive(Clone, Copy)]
pub struct LinearScores<'a> {
    values: &'a [f64],
    slopes: &'a [f64],
    distance: f64,
    scale: f64,
}

impl LinearIndex {
    pub fn find(program: &Program, root: Id) -> Option<Self> {
        let nodes = &program.nodes;
        let is_kept = |id: Id| matches!(nodes[id].step, Step::Kept(_));
        // The two arguments of this function, with the one that passes the test first.
        let split = |id: Id, wanted: Function, test: &dyn Fn(Id) -> bool| match nodes[id].step {
            Step::Call(function, [a, b]) if function == wanted => {
                [[a, b], [b, a]].into_iter().find(|pair| test(pair[0]))
            }
            _ => None,
        };
        let [values, bonus] = split(root, Function::Add, &is_kept)?;
        let scaled = split(bonus, Function::Multiply, &|id| nodes[id].scope == Scope::Constant);
        let (scale, bonus) = scaled.map_or((1.0, bonus), |[scale, bonus]| (nodes[scale].number, bonus));
        let [slopes, distance] = split(bonus, Function::Multiply, &is_kept)?;
        (nodes[distance].scope == Scope::Round && scale.abs() < LARGEST).then_some(Self {
            values,
            slopes,
            distance,
            scale,
        })
    }

    /// Whether no score of these arms can be NaN. It comes after the program's own refresh.
    pub fn holds_for(&self, program: &Program, changed: &ChangedArms) -> bool {
        [self.values, self.slopes].into_iter().all(|kept| match program.changed_values(kept, changed) {
            Some(Operand::Many(row)) => vectorized!(changed.set, {
                row[changed.lanes()].iter().fold(true, |all, value| all & (value.abs() < LARGEST))
            }),
            number => number.is_some_and(|number| number.at(0).abs() < LARGEST),
        })
    }

    pub fn scores<'a>(&self, program: &'a Program) -> Option<LinearScores<'a>> {
        let (nodes, distance) = (&program.nodes, program.nodes[self.distance].number);
        let (values, slopes) = (&nodes[self.values].values, &nodes[self.slopes].values);
        (distance.abs() < LARGEST).then_some(LinearScores { values, slopes, distance, scale: self.scale })
    }
}

impl Scores<f64> for LinearScores<'_> {
    fn slots(self) -> usize {
        self.values.len()
    }

    fn at(self, slot: usize) -> f64 {
        self.values[slot] + self.slopes[slot] * self.distance * self.scale
    }

    #[inline(always)]
    fn load<S: Simd, const N: usize>(self, simd: S, first: usize) -> [[f64x8<S>; 2]; N] {
        let mut scores = self.values.load::<S, N>(simd, first);
        for (scores, slopes) in
            scores.iter_mut().zip(self.slopes[first..first + N * VECTOR].as_chunks::<VECTOR>().0)
        {
            let slopes = <f64 as Score>::load(simd, slopes);
            for half in 0..2 {
                scores[half] += slopes[half] * self.distance * self.scale;
            }
        }
        scores
    }
}
