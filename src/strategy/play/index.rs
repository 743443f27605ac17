//! Rules that give each arm a score, and pull the highest.

use super::{Changed, Chooser, Rule, Setup, Turn};
use crate::random::Purpose;
use crate::simd::math::{ln, max};
use crate::simd::{Grid, InstructionSet, VECTOR, vectorized};
use itertools::izip;

/// The methods are those of [`Rule`], with `score` in place of `choose`.
pub trait Index {
    fn refresh(&mut self, changed: &Changed);

    fn expires(&mut self, _t: f64) -> bool {
        false
    }

    fn score(&mut self, turn: &Turn, scores: &mut [f64]);
}

pub struct Highest<I> {
    index: I,
    scores: Grid<f64>,
    chooser: Chooser,
}

impl<I: Index + 'static> Highest<I> {
    pub fn rule(setup: &Setup, index: I) -> Box<dyn Rule> {
        Box::new(Self { index, scores: setup.lanes.grid(0.0), chooser: Chooser::new(setup, Purpose::Ties) })
    }
}

impl<I: Index> Rule for Highest<I> {
    fn choose(&mut self, turn: &Turn, arms: &mut [u32]) {
        self.index.score(turn, &mut self.scores);
        self.chooser.pick(&*self.scores, arms);
    }

    fn refresh(&mut self, changed: &Changed) {
        self.index.refresh(changed);
    }

    fn expires(&mut self, t: f64) -> bool {
        self.index.expires(t)
    }

    fn chances(&self, _: &Turn, lane: usize) -> Vec<f64> {
        self.chooser.chances(&*self.scores, lane)
    }
}

/// sqrt(c ln t), worked out for a vector of rounds at a time, so that no round waits for a logarithm.
pub struct Reach {
    c: f64,
    first_t: f64,
    values: [f64; VECTOR],
}

impl Reach {
    pub fn new(c: f64) -> Self {
        Self { c, first_t: f64::NAN, values: [0.0; VECTOR] }
    }

    #[inline]
    pub fn at(&mut self, set: InstructionSet, t: f64) -> f64 {
        let place = (t - self.first_t) as i32;
        if let Some(&value) = self.values.get(place as usize).filter(|_| self.first_t + f64::from(place) == t)
        {
            return value;
        }
        let c = self.c;
        self.first_t = t;
        self.values = vectorized!(set, {
            let mut values = [0.0; VECTOR];
            for (step, value) in izip!(0u32.., &mut values) {
                *value = (c * ln(max(t + f64::from(step), 1.0))).sqrt();
            }
            values
        });
        self.values[0]
    }
}

/// For an index that is costly to solve for at each `level`, such as ln t. It is solved at the level
/// rounded to 11 bits, and its tangent there gives the rest to within the rounding of a single.
#[derive(Default)]
pub struct Anchor {
    pub level: f64,
    /// How far the true level is from the rounded one.
    pub offset: f64,
}

impl Anchor {
    /// Whether the rounded level moves.
    pub fn moves_for(&mut self, level: f64) -> bool {
        const DROPPED: u64 = 1 << 42;
        let rounded = f64::from_bits((level.to_bits() + DROPPED / 2) & !(DROPPED - 1));
        self.offset = level - rounded;
        std::mem::replace(&mut self.level, rounded) != rounded
    }
}
