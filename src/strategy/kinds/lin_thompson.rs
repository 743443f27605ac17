//! Thompson sampling for a linear model.

use super::linear::{self, Exploring, NOISE_SD, PRIOR_SD};
use super::prelude::*;

pub static KIND: Kind = Kind {
    rule: "the largest features · θ, with θ drawn from its posterior under a prior of Normal(0, {prior_sd}) and noise of sd {sd}",
    source: "Agrawal and Goyal (2013), Thompson sampling for contextual bandits with linear payoffs. Their posterior is \
        widened by a factor, and this one is not",
    parameters: &[PRIOR_SD, NOISE_SD],
    ..linear::kind("lin-thompson", |setup| linear::build(setup, Exploring::Draws))
};
