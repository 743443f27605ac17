//! One arm, whatever it pays.

use super::prelude::*;
use crate::strategy::argmax::one_hot;

pub static KIND: Kind = Kind {
    rule: "one arm in every round",
    source: "A baseline: the control of an experiment",
    parameters: &[Parameter::new("arm", Domain::Arm, Unset("the control, or else 0"), "The arm to pull.")
        .keeping(FastPath::ALL)],
    warm_up: 0.0,
    learns: false,
    reads: Reads::Rewards,
    complete,
    fast_paths: Offer::UNEVEN_LANES,
    ..Kind::with_probabilities("fixed", build)
};

fn complete(
    strategy: &mut Strategy,
    Problem { control, transient_arms, .. }: &Problem,
) -> Result<(), SettingError> {
    strategy.set_default("arm", control.unwrap_or(0) as f64);
    let arm = strategy.value("arm") as usize;
    if transient_arms.contains(&arm) {
        return SettingError::at(
            "arm",
            format!("arm {arm} joins or leaves, so `fixed` cannot pull it in every round"),
        );
    }
    Ok(())
}

struct Fixed {
    arm: u32,
    arms: usize,
}

fn build(&Setup { strategy, lanes, .. }: &Setup) -> Box<dyn Probabilities> {
    Box::new(Fixed { arm: strategy.value("arm") as u32, arms: lanes.arms })
}

impl Rule for Fixed {
    fn choose(&mut self, _: &RoundState, arms: &mut [u32]) {
        arms.fill(self.arm);
    }
}

impl Probabilities for Fixed {
    fn probabilities(&self, _: &RoundState, _: usize) -> Vec<f64> {
        one_hot(self.arm, self.arms)
    }
}
