//! Index policies: rules that give each arm a score, and pull the highest.

use super::{ChangedArms, Probabilities, RoundState, Rule, Setup};
use crate::random::Purpose;
use crate::simd::math::{ln, max};
use crate::simd::{Grid, InstructionSet, Row, VECTOR, vectorized};
use crate::strategy::argmax::Scan;
use itertools::izip;

/// The methods are those of [`Rule`], with `score` in place of `choose`.
pub trait Index {
    fn refresh(&mut self, changed: &ChangedArms);

    fn expires(&mut self, _state: &RoundState) -> bool {
        false
    }

    fn score(&mut self, state: &RoundState, scores: &mut [f64]);
}

/// The rule that pulls an index's highest score.
pub struct Highest<I> {
    index: I,
    scores: Grid<f64>,
    scan: Scan,
}

impl<I: Index + 'static> Highest<I> {
    pub fn rule(setup: &Setup, index: I) -> Box<dyn Probabilities> {
        Box::new(Self { index, scores: setup.lanes.grid(0.0), scan: Scan::new(setup, Purpose::Ties) })
    }
}

impl<I: Index> Rule for Highest<I> {
    fn choose(&mut self, state: &RoundState, arms: &mut [u32]) {
        self.index.score(state, &mut self.scores);
        self.scan.pick(&*self.scores, arms);
    }

    fn refresh(&mut self, changed: &ChangedArms) {
        self.index.refresh(changed);
    }

    fn expires(&mut self, state: &RoundState) -> bool {
        self.index.expires(state)
    }
}

impl<I: Index> Probabilities for Highest<I> {
    fn probabilities(&self, _: &RoundState, lane: usize) -> Vec<f64> {
        self.scan.probabilities(&*self.scores, lane)
    }
}

/// ln t, never taken below 0.
pub fn ln_t(t: f64) -> f64 {
    libm::log(t.max(1.0))
}

/// sqrt(c ln t): the confidence radius of an arm with one reward. It is worked out for a vector of rounds at
/// a time, so that no round waits for a logarithm.
pub struct Radius {
    c: f64,
    first_t: f64,
    values: [f64; VECTOR],
}

impl Radius {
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

    /// The radius of each lane.
    #[inline]
    pub fn by_lane(&mut self, set: InstructionSet, state: &RoundState) -> Row<f32> {
        let Some(times) = state.lane_t else { return Row::of(self.at(set, state.t) as f32) };
        let (mut radii, c) = (Row::of(0.0), self.c);
        vectorized!(set, {
            izip!(&mut *radii, times).for_each(|(radius, &t)| *radius = (c * ln(max(t, 1.0))).sqrt() as f32);
        });
        radii
    }
}

/// For an index that is costly to solve for at each exploration `level`, such as ln t. It is solved for at the
/// level rounded to 11 bits. Its tangent there gives the index at the true level, to within `f32` rounding.
#[derive(Clone, Copy, Default)]
pub struct Linearization {
    pub level: f64,
    /// How far the true level is from the rounded one.
    pub offset: f64,
}

impl Linearization {
    /// Takes a new true level, and says whether the rounded one has moved.
    pub fn moves_for(&mut self, level: f64) -> bool {
        const DROPPED: u64 = 1 << 42;
        let rounded = f64::from_bits((level.to_bits() + DROPPED / 2) & !(DROPPED - 1));
        self.offset = level - rounded;
        std::mem::replace(&mut self.level, rounded) != rounded
    }
}
