//! A rule whose probabilities are softened or clipped before an arm is drawn from them.

use super::{ChangedArms, Feedback, LaneError, Probabilities, RoundState, Rule, Setup, Weights};
use crate::expression::{Bounds, Operand, RowExpression, number_text};
use crate::random::Purpose;
use crate::simd::{InstructionSet, Mask, lanes_in};
use crate::strategy::FastPath;
use crate::strategy::kind::Builder;

/// A chance of being best is not known more precisely than this.
const LEAST_CHANCE: f64 = 1e-9;
pub const POWERS: Bounds = Bounds::real(0.0, 100.0);

struct Reweighted {
    set: InstructionSet,
    rule: Box<dyn Probabilities>,
    /// `soften`, in terms of t.
    power: Option<RowExpression>,
    floor: f64,
    weights: Weights,
    is_stale: bool,
    error: Option<LaneError>,
}

pub fn build(setup @ &Setup { strategy, lanes, .. }: &Setup) -> Box<dyn Probabilities> {
    let Builder::WithProbabilities(build) = strategy.record().builder else {
        unreachable!("only a kind with probabilities takes these keys")
    };
    Box::new(Reweighted {
        set: lanes.set,
        rule: build(setup),
        power: strategy.softening(),
        floor: strategy.min_share().filter(|_| strategy.clips()).unwrap_or(0.0),
        weights: Weights::new(&lanes.branch_for(Purpose::Mixing)),
        is_stale: true,
        error: None,
    })
}

impl Reweighted {
    fn reweigh(&mut self, state: &RoundState, lane: usize, width: usize) {
        let (all, present) = (self.rule.probabilities(state, lane), &self.weights.present);
        let mut chances = Vec::from_iter(present.iter().map(|&arm| all[arm as usize]));
        if let Some(power) = &mut self.power {
            let t = state.lane_t.map_or(state.t, |times| times[lane]);
            let power = power.evaluate(self.set, &[Operand::One(t)]).at(0);
            if !POWERS.allows(power) {
                let reason =
                    format!("at t = {t}, `soften` is {}, but it must be {POWERS}", number_text(power));
                self.error.get_or_insert(LaneError { lane: Some(lane), reason: reason.into() });
                return;
            }
            soften(&mut chances, power);
        }
        clip(&mut chances, self.floor);
        for (&arm, chance) in present.iter().zip(chances) {
            self.weights.probabilities[arm as usize * width + lane] = chance;
        }
    }
}

fn soften(chances: &mut [f64], power: f64) {
    let top = chances.iter().copied().fold(0.0, f64::max);
    chances.iter_mut().for_each(|chance| *chance = libm::pow(chance.max(LEAST_CHANCE) / top, power));
    let total: f64 = chances.iter().sum();
    chances.iter_mut().for_each(|chance| *chance /= total);
}

/// Raises the chances below `floor` to it and scales the others down, until none is below.
fn clip(chances: &mut [f64], floor: f64) {
    while chances.iter().any(|&chance| chance < floor) {
        let raised = chances.iter().filter(|&&chance| chance <= floor).count() as f64;
        let scale = (1.0 - floor * raised) / chances.iter().filter(|&&chance| chance > floor).sum::<f64>();
        chances.iter_mut().for_each(|chance| *chance = if *chance > floor { *chance * scale } else { floor });
    }
}

impl Rule for Reweighted {
    fn choose(&mut self, state: &RoundState, arms: &mut [u32]) {
        if std::mem::take(&mut self.is_stale) {
            // A rule's probabilities are those of its last choice.
            self.rule.choose(state, arms);
            lanes_in(state.running()).for_each(|lane| self.reweigh(state, lane, arms.len()));
        }
        self.weights.pick(arms);
    }

    fn refresh(&mut self, changed: &ChangedArms) {
        self.rule.refresh(changed);
        self.is_stale = true;
    }

    fn learn(&mut self, feedback: &Feedback) {
        self.rule.learn(feedback);
    }

    fn set_present(&mut self, present: &[u32]) {
        self.rule.set_present(present);
        self.weights.set_present(present);
        self.is_stale = true;
    }

    fn expires(&mut self, state: &RoundState) -> bool {
        self.rule.expires(state)
    }

    fn valid_until(&self) -> f64 {
        self.rule.valid_until()
    }

    fn propensities(&self) -> Option<&[f64]> {
        self.rule.propensities()
    }

    fn error(&mut self, _: &RoundState, _: Mask) -> Option<LaneError> {
        self.error.take()
    }

    fn fast_paths(&self) -> &'static [FastPath] {
        self.rule.fast_paths()
    }
}

impl Probabilities for Reweighted {
    fn probabilities(&self, _: &RoundState, lane: usize) -> Vec<f64> {
        self.weights.of_lane(lane)
    }
}

#[cfg(test)]
mod tests {
    use super::clip;

    #[test]
    fn an_arm_that_scaling_takes_below_the_floor_is_raised_too() {
        let mut chances = [0.0, 0.21, 0.79];
        clip(&mut chances, 0.2);
        assert!(chances.iter().zip([0.2, 0.2, 0.6]).all(|(ours, exact)| (ours - exact).abs() < 1e-15));
    }
}
