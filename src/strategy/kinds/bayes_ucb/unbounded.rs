//! Bayes-UCB on the posteriors of Thompson sampling's other families.

use crate::environment::{Mirror, Model};
use crate::probability::{LogGamma, LogRevenue, LogitBeta, NormalQuantile};
use crate::strategy::agent::Linearization;
use crate::strategy::kinds::prelude::*;
use crate::strategy::posterior::{GammaPosterior, Pool, payment_shapes, student_freedom, student_scale};
use foldhash::HashMap;

pub static POISSON_OR_EXPONENTIAL: Kind = Kind {
    rule: "the largest quantile of order 1 − 1 / (t + 1) of the posterior that `thompson` has for this family",
    parameters: &[FAMILY],
    ..Kind::with_probabilities("bayes-ucb", build)
};

pub static GAUSSIAN: Kind = Kind { parameters: &[FAMILY, SD], ..POISSON_OR_EXPONENTIAL };

pub static REVENUE: Kind = Kind { warm_up: 0.0, reads: Reads::Payments, ..POISSON_OR_EXPONENTIAL };

/// It has no probabilities, since it takes the arms in turn at first.
pub static STUDENT: Kind = Kind {
    rule: POISSON_OR_EXPONENTIAL.rule,
    parameters: &[FAMILY],
    reads: Reads::MeansAndVariances,
    ..Kind::new("bayes-ucb", |setup| build(setup))
};

/// A posterior is a rising function of one of these, whose quantiles do not depend on the rewards' scale.
#[derive(Clone, Copy)]
enum Standard {
    Normal,
    /// The logarithm of a gamma over its shape, times a sign.
    Gamma([f64; 2]),
    /// The logit of a Beta with these shapes.
    Beta([f64; 2]),
    /// The logarithm of Beta(a, b) / Gamma(a).
    Revenue([f64; 2]),
}

/// How a standard quantile x becomes an arm's score.
#[derive(Clone, Copy)]
enum Score {
    Linear {
        centre: f64,
        scale: f64,
    },
    Student {
        mean: f64,
        scale: f64,
    },
    /// The logarithm of a price times the chance whose logit is x. Both are negated where lower is better.
    Price {
        ln_price: f64,
        sign: f64,
    },
}

/// Each quantile is first only bracketed. It is solved for when another arm's bracket overlaps it at the top.
struct BayesUcb {
    set: InstructionSet,
    width: usize,
    model: Model,
    mirror: Mirror,
    sd: f64,
    prices: Vec<Option<f64>>,
    linearization: Linearization,
    normal: NormalQuantile,
    /// The standard quantiles solved for at this linearization, with their paces, by the bits of their shapes.
    solved: HashMap<[u64; 3], (f64, f64)>,
}

fn build(setup @ &Setup { strategy, problem, lanes, .. }: &Setup) -> Box<dyn Probabilities> {
    let index = BayesUcb {
        set: lanes.set,
        width: lanes.width,
        model: strategy.model(),
        mirror: problem.mirror,
        sd: strategy.number(SD.name).unwrap_or(0.0),
        prices: setup.prices(),
        linearization: Linearization::default(),
        normal: NormalQuantile::default(),
        solved: HashMap::default(),
    };
    Highest::rule(setup, index)
}

impl Score {
    fn at(self, x: f64) -> f64 {
        match self {
            Self::Linear { centre, scale } => centre + scale * x,
            Self::Student { mean, scale } => mean + scale * libm::sinh(0.5 * x),
            Self::Price { ln_price, sign } => sign * (ln_price - libm::log1p(libm::exp(-sign * x))),
        }
    }
}

impl BayesUcb {
    fn pool(&self, stats: ArmStats) -> Pool {
        if self.model == Model::Student {
            Pool::of_variances(stats)
        } else {
            Pool::of_amounts(stats, self.mirror)
        }
    }

    fn posterior(
        &self,
        arm: usize,
        stats @ ArmStats { n, mean, .. }: ArmStats,
        pool: Pool,
    ) -> (Standard, Score) {
        let (sign, shifted) = (self.mirror.sign, |centre| Score::Linear { centre, scale: 1.0 });
        match (self.model, self.prices[arm], payment_shapes(stats)) {
            (Model::Revenue, Some(price), (a, b)) => (
                Standard::Beta(if sign > 0.0 { [a, b] } else { [b, a] }),
                Score::Price { ln_price: libm::log(price), sign },
            ),
            (Model::Revenue, None, (a, b)) => (
                Standard::Revenue([a, b]),
                shifted(sign * libm::log(pool.ratio_or(1.0) + self.pool(stats).total)),
            ),
            _ if n <= 0.0 => (Standard::Normal, shifted(f64::INFINITY)),
            (Model::Student, ..) => {
                let scale = student_scale(n, self.pool(stats).total, pool.ratio_or(0.0));
                (Standard::Beta([0.5 * student_freedom(n); 2]), Score::Student { mean, scale })
            }
            (model @ (Model::Poisson | Model::Exponential), ..) => {
                let is_poisson = model == Model::Poisson;
                let (shape, mode, side) =
                    GammaPosterior::new(is_poisson, stats, self.mirror).log_parts(is_poisson, self.mirror);
                (Standard::Gamma([shape, side]), shifted(mode))
            }
            _ => (Standard::Normal, Score::Linear { centre: mean, scale: self.sd / n.sqrt() }),
        }
    }

    /// The least and the greatest that the quantile can be.
    fn bracket(&self, standard: Standard) -> [f64; 2] {
        // A gamma is the odds of a Beta whose other shape is so large that it adds no spread.
        const VAST: f64 = 1e100;
        let ([value, pace, error], mode) = match standard {
            Standard::Normal => ([self.normal.z, self.normal.pace, 0.0], 0.0),
            Standard::Beta([a, b]) => (self.normal.bracket(a, b), 0.0),
            Standard::Gamma([shape, 1.0]) => (self.normal.bracket(shape, VAST), libm::log(shape / VAST)),
            Standard::Gamma([shape, _]) => (self.normal.bracket(VAST, shape), libm::log(VAST / shape)),
            Standard::Revenue(_) => ([0.0, 0.0, f64::INFINITY], 0.0),
        };
        [-error, error].map(|error| value - mode + pace * self.linearization.offset + error)
    }

    fn solve(&mut self, standard: Standard) -> f64 {
        let (Linearization { level, offset }, set) = (self.linearization, self.set);
        let (key, solve): (_, &dyn Fn() -> (f64, f64)) = match standard {
            Standard::Normal => return self.bracket(standard)[0],
            Standard::Beta([a, b]) => ([0.0, a, b], &move || LogitBeta::new(a, b).upper_quantile(level)),
            Standard::Gamma([shape, side]) => {
                ([1.0, shape, side], &move || LogGamma::new(shape, 0.0, side).upper_quantile(set, level))
            }
            Standard::Revenue([a, b]) => {
                let sign = self.mirror.sign;
                ([2.0, a, b], &move || LogRevenue::new(set, [a, b], 1.0, false, sign).upper_quantile(level))
            }
        };
        let (value, pace) = *self.solved.entry(key.map(f64::to_bits)).or_insert_with(solve);
        value + pace * offset
    }
}

impl Index for BayesUcb {
    fn refresh(&mut self, _: &ChangedArms) {}

    fn score(&mut self, state: &RoundState, scores: &mut [f64]) {
        let (width, arms) = (self.width, self.prices.len());
        let moves = self.linearization.moves_for(libm::log1p(state.t));
        if moves {
            self.normal = NormalQuantile::new(self.linearization.level);
        }
        if moves || self.solved.len() > super::MOST_SOLVED + scores.len() {
            self.solved.clear();
        }
        let (mut stats, mut posteriors) = (Vec::new(), Vec::new());
        for lane in 0..width {
            stats.clear();
            stats.extend((0..arms).map(|arm| state.stats(arm * width + lane)));
            let pool = stats.iter().fold(Pool::default(), |pool, &stats| pool.plus(self.pool(stats)));
            let scores = scores[lane..].iter_mut().step_by(width);
            if self.model == Model::Student && pool.ratio_or(0.0) == 0.0 {
                scores
                    .zip(0..)
                    .for_each(|(score, arm)| *score = f64::from(arm == (state.round - 1) % arms as u64));
            } else if state.t == 0.0 {
                scores.for_each(|score| *score = 0.0);
            } else {
                posteriors.clear();
                posteriors.extend(stats.iter().enumerate().map(|(arm, &stats)| {
                    let (standard, score) = self.posterior(arm, stats, pool);
                    (standard, score, self.bracket(standard).map(|x| score.at(x)))
                }));
                let floor =
                    posteriors.iter().fold(f64::NEG_INFINITY, |floor, (.., [low, _])| max(*low, floor));
                let contends = |&[_, high]: &[f64; 2]| high >= floor || high.is_nan();
                let is_contested = posteriors.iter().filter(|(.., ends)| contends(ends)).count() > 1;
                for (slot, (standard, score, ends)) in scores.zip(&posteriors) {
                    *slot = if is_contested && contends(ends) {
                        score.at(self.solve(*standard))
                    } else {
                        ends[1]
                    };
                }
            }
        }
    }
}
