//! Thompson sampling on many arms, of which only those that might pass a threshold are drawn.

mod calendar;
mod highest;

use super::posterior;
use crate::probability::{LogitBeta, chances_of_being_best};
use crate::simd::lanes_in;
use crate::strategy::kinds::prelude::*;
use highest::HighestDraw;

pub struct ThompsonAboveThreshold {
    set: InstructionSet,
    width: usize,
    priors: Vec<[f64; 2]>,
    trials: Vec<HighestDraw>,
}

impl ThompsonAboveThreshold {
    pub fn new(setup @ &Setup { lanes, .. }: &Setup) -> Self {
        let priors = setup.priors();
        let posteriors = Vec::from_iter(priors.iter().map(|&[a, b]| LogitBeta::new(a, b)));
        let keys = lanes.keys(Purpose::Draws).take(lanes.used);
        let trials = keys.map(|key| HighestDraw::new(key.stream(), posteriors.clone())).collect();
        Self { set: lanes.set, width: lanes.width, priors, trials }
    }
}

impl Rule for ThompsonAboveThreshold {
    fn refresh(&mut self, changed: &ChangedArms) {
        for (lane, trial) in self.trials.iter_mut().enumerate() {
            let arm = (changed.slots[lane] / self.width as u32) as usize;
            let [a, b] = self.priors[arm];
            trial.reshape(arm, posterior(changed.stats(lane), a, b));
        }
    }

    fn fast_paths(&self) -> &'static [FastPath] {
        &[FastPath::Threshold]
    }

    fn choose(&mut self, state: &RoundState, arms: &mut [u32]) {
        arms.fill(0);
        lanes_in(state.running()).for_each(|lane| arms[lane] = self.trials[lane].next_arm() as u32);
        repeat_last_trial(arms, self.trials.len());
    }
}

impl Probabilities for ThompsonAboveThreshold {
    fn probabilities(&self, state: &RoundState, lane: usize) -> Vec<f64> {
        let slots = (lane..).step_by(self.width);
        let shapes = izip!(slots, &self.priors).map(|(slot, &[a, b])| posterior(state.stats(slot), a, b));
        chances_of_being_best(self.set, &Vec::from_iter(shapes.map(|(a, b)| LogitBeta::new(a, b))))
    }
}
