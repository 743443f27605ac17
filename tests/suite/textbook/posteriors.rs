//! What posteriors say of the arms, by sums over an even grid.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::LazyLock;

const STEPS: usize = 300;
/// ln x at the middle of each step from 0 to 1.
static LOGS: LazyLock<Vec<f64>> =
    LazyLock::new(|| (0..STEPS).map(|step| ((step as f64 + 0.5) / STEPS as f64).ln()).collect());

thread_local! {
    static KNOWN_BETAS: RefCell<HashMap<[u64; 2], Rc<[f64]>>> = RefCell::default();
}

pub struct Posteriors {
    low: f64,
    step: f64,
    /// Each arm's mass below the start of each step, and last of all 1.
    below: Vec<Rc<[f64]>>,
}

fn running_mass(ln_density: impl Fn(usize) -> f64) -> Rc<[f64]> {
    let mut below = vec![0.0];
    (0..STEPS).for_each(|step| below.push(below[step] + ln_density(step).exp()));
    below.iter().map(|mass| mass / below[STEPS]).collect()
}

impl Posteriors {
    pub fn of_betas(shapes: &[(f64, f64)]) -> Self {
        let below = |&(a, b): &(f64, f64)| {
            let ln_density = |step: usize| (a - 1.0) * LOGS[step] + (b - 1.0) * LOGS[STEPS - 1 - step];
            KNOWN_BETAS.with_borrow_mut(|known| {
                known.entry([a, b].map(f64::to_bits)).or_insert_with(|| running_mass(ln_density)).clone()
            })
        };
        Self { low: 0.0, step: 1.0 / STEPS as f64, below: shapes.iter().map(below).collect() }
    }

    /// From each arm's mean and sd.
    pub fn of_normals(normals: &[(f64, f64)]) -> Self {
        let ends = || normals.iter().flat_map(|(mean, sd)| [mean - 5.0 * sd, mean + 5.0 * sd]);
        let (low, high) = (ends().fold(f64::MAX, f64::min), ends().fold(f64::MIN, f64::max));
        // Rewards that never vary still need some width.
        let least = 0.3 * (high - low) / STEPS as f64;
        let at = |step| low + (high - low) * (step as f64 + 0.5) / STEPS as f64;
        let below = |&(mean, sd): &(f64, f64)| {
            running_mass(|step| -0.5 * ((at(step) - mean) / sd.max(least)).powi(2))
        };
        Self { low, step: (high - low) / STEPS as f64, below: normals.iter().map(below).collect() }
    }

    /// The arm's mass below the middle of each step, plus `shift`.
    fn below(&self, arm: usize, shift: f64) -> impl Iterator<Item = f64> {
        let (place, below) = ((0.5 + shift / self.step).max(-2.0 * STEPS as f64), &self.below[arm]);
        let (whole, part) = (place.floor() as isize, place - place.floor());
        let at = move |step: isize| below[(step + whole).clamp(0, STEPS as isize) as usize];
        (0..STEPS as isize).map(move |step| at(step) + part * (at(step + 1) - at(step)))
    }

    /// The expectation of f(x) for the arm's mean x, where each other arm is between x + `from` and x + `to`.
    fn expect(&self, arm: usize, [from, to]: [f64; 2], f: impl Fn(f64) -> f64) -> f64 {
        let mut masses = Vec::from_iter(self.below[arm].windows(2).map(|ends| ends[1] - ends[0]));
        for other in (0..self.below.len()).filter(|&other| other != arm) {
            let within = self.below(other, to).zip(self.below(other, from)).map(|(high, low)| high - low);
            masses.iter_mut().zip(within).for_each(|(mass, within)| *mass *= within);
        }
        masses
            .iter()
            .enumerate()
            .map(|(step, mass)| mass * f(self.low + (step as f64 + 0.5) * self.step))
            .sum()
    }

    pub fn chance_unbeaten(&self, arm: usize, margin: f64) -> f64 {
        self.expect(arm, [f64::NEG_INFINITY, margin], |_| 1.0)
    }

    pub fn chances(&self) -> Vec<f64> {
        (0..self.below.len()).map(|arm| self.chance_unbeaten(arm, 0.0)).collect()
    }

    pub fn expected_excess(&self, level: f64) -> f64 {
        (0..self.below.len()).map(|arm| self.expect(arm, [f64::NEG_INFINITY, 0.0], |x| x - level)).sum()
    }

    pub fn chance_within(&self, margin: f64) -> f64 {
        (0..self.below.len()).map(|arm| self.expect(arm, [-margin, 0.0], |_| 1.0)).sum()
    }
}
