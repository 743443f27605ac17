//! The best mean of a linear model, and now and then a random arm.

use super::linear::{self, Exploring, NOISE_SD, PRIOR_SD};
use super::prelude::*;

const EPSILON: Parameter =
    Parameter::number("epsilon", Bounds::SHARE, Number(0.1), "The share of the rounds that explore.");

pub static KIND: Kind = Kind {
    rule: "a random arm with probability {epsilon}, and otherwise the largest posterior mean of features · θ, under a \
        prior of Normal(0, {prior_sd}) and noise of sd {sd}",
    source: "A baseline: ε-greedy with ridge regression",
    parameters: &[EPSILON, PRIOR_SD, NOISE_SD],
    ..linear::kind("lin-greedy", |setup| {
        linear::build(setup, Exploring::AtRandom(setup.strategy.value(EPSILON.name)))
    })
};
