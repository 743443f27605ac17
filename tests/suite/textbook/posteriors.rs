//! What posteriors say of the arms, by sums over an even grid.

use std::sync::LazyLock;

const STEPS: usize = 300;
/// ln x at the middle of each step from 0 to 1.
static LOGS: LazyLock<Vec<f64>> =
    LazyLock::new(|| (0..STEPS).map(|step| ((step as f64 + 0.5) / STEPS as f64).ln()).collect());

pub struct Posteriors {
    low: f64,
    step: f64,
    /// Each arm's mass below the start of each step, and last of all 1.
    below: Vec<Vec<f64>>,
}

impl Posteriors {
    fn new(low: f64, high: f64, arms: usize, ln_density: impl Fn(usize, usize) -> f64) -> Self {
        let below = |arm| {
            let mut below = vec![0.0];
            (0..STEPS).for_each(|step| below.push(below[step] + ln_density(arm, step).exp()));
            below.iter().map(|mass| mass / below[STEPS]).collect()
        };
        Self { low, step: (high - low) / STEPS as f64, below: (0..arms).map(below).collect() }
    }

    pub fn of_betas(shapes: &[(f64, f64)]) -> Self {
        let logs = &*LOGS;
        Self::new(0.0, 1.0, shapes.len(), |arm, step| {
            (shapes[arm].0 - 1.0) * logs[step] + (shapes[arm].1 - 1.0) * logs[STEPS - 1 - step]
        })
    }

    /// From each arm's mean and sd.
    pub fn of_normals(normals: &[(f64, f64)]) -> Self {
        let ends = || normals.iter().flat_map(|(mean, sd)| [mean - 5.0 * sd, mean + 5.0 * sd]);
        let (low, high) = (ends().fold(f64::MAX, f64::min), ends().fold(f64::MIN, f64::max));
        let at = |step| low + (high - low) * (step as f64 + 0.5) / STEPS as f64;
        Self::new(low, high, normals.len(), |arm, step| {
            -0.5 * ((at(step) - normals[arm].0) / normals[arm].1).powi(2)
        })
    }

    fn below(&self, arm: usize, x: f64) -> f64 {
        let place = ((x - self.low) / self.step).clamp(0.0, STEPS as f64 - 1e-9);
        let [first, second] = [0, 1].map(|next| self.below[arm][place as usize + next]);
        first + (second - first) * (place - place as usize as f64)
    }

    /// The expectation of f(x) for the arm's mean x, where each other arm is between x + `from` and x + `to`.
    fn expect(&self, arm: usize, [from, to]: [f64; 2], f: impl Fn(f64) -> f64) -> f64 {
        let term = |step: usize| {
            let (x, mass) = (
                self.low + (step as f64 + 0.5) * self.step,
                self.below[arm][step + 1] - self.below[arm][step],
            );
            let others = (0..self.below.len()).filter(|&other| other != arm);
            let within = |other| {
                self.below(other, x + to) - if from.is_finite() { self.below(other, x + from) } else { 0.0 }
            };
            if mass < 1e-9 { 0.0 } else { mass * f(x) * others.map(within).product::<f64>() }
        };
        (0..STEPS).map(term).sum()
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
