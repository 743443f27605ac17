//! An upper confidence bound for a linear model.

use super::linear::{self, Exploring, NOISE_SD, PRIOR_SD};
use super::prelude::*;

const WIDTH: Parameter =
    Parameter::number("width", Bounds::NOT_NEGATIVE, Number(1.0), "How much to explore.");

pub static KIND: Kind = Kind {
    rule: "the largest posterior mean + {width} × posterior sd of features · θ, under a prior of Normal(0, {prior_sd}) \
        and noise of sd {sd}",
    source: "Li, Chu, Langford and Schapire (2010), A contextual-bandit approach to personalized news article \
        recommendation. Their rule is `sd = 1` and `prior_sd = 1`, with α as `width`",
    parameters: &[WIDTH, PRIOR_SD, NOISE_SD],
    ..linear::kind("lin-ucb", |setup| {
        linear::build(setup, Exploring::Bound(setup.strategy.value(WIDTH.name)))
    })
};
