//! How large an environment's means and noise can be.

use super::{Arms, Environment, Input, MOST_SDS, Rewards, Source, arms};
use itertools::Itertools;

impl Environment {
    /// The largest sd of any arm's rewards: the unit of a strategy's defaults. Where no arm has any noise, it
    /// is the spread of the means. It never depends on the horizon.
    pub fn reward_sd(&self) -> f64 {
        let largest = |variances: &[f64]| variances.iter().copied().fold(0.0, f64::max).sqrt();
        let sd = match &self.source {
            Source::Arms { family, arms, changes, .. } => {
                let is_any_rate = family.rewards == Rewards::Binary && !self.has_fixed_means();
                let sd = |arms: &Arms| {
                    (family.largest_sd)(
                        if is_any_rate { family.range } else { arms.mean.range() },
                        arms.shape(),
                    )
                };
                arms.iter().chain(changes.iter().flat_map(|change| &change.arms)).map(sd).fold(0.0, f64::max)
            }
            Source::Segments(segments) => segments.pairs.reward_sd(),
            Source::Linear(linear) => linear.sd.unwrap_or(0.5),
            Source::Classes { .. } => 0.5,
            Source::Log { shrinkage: Some(shrinkage), .. } => largest(&shrinkage.variances),
            Source::Table { data: Input { variances, .. }, .. }
            | Source::Sequence { data: Input { variances, .. }, .. }
            | Source::Log { data: Input { variances, .. }, .. } => largest(variances),
        };
        let spread = || {
            let (low, high) = self.first_mean_range();
            high - low
        };
        if sd > 0.0 { sd } else { Some(spread()).filter(|&spread| spread > 0.0).unwrap_or(1.0) }
    }

    /// The sds of the noise and of the weights that a linear model takes by default.
    pub fn linear_scales(&self) -> [f64; 2] {
        let noise = if self.rewards() == Rewards::Binary { 0.5 } else { self.reward_sd() };
        let squares = match &self.paying().source {
            Source::Linear(linear) => {
                return [
                    noise,
                    Some(linear.theta_mean_square().sqrt()).filter(|&sd| sd > 0.0).unwrap_or(1.0),
                ];
            }
            Source::Classes { .. } => return [noise, 1.0],
            Source::Arms { arms, .. } => arms
                .iter()
                .map(|arms| arms.count as f64 * arms.mean.mean_square() * arms.shape().value.powi(2))
                .sum(),
            file => file.file_means().into_iter().flatten().map(|mean| mean * mean).sum::<f64>(),
        };
        [noise, (squares / self.paying().arm_count() as f64).sqrt() + noise]
    }

    /// The largest sd or amount that the spec gives an arm at the start: 0 for a family without those, and for a file.
    pub fn given_sd(&self) -> f64 {
        let of_linear = if let Source::Linear(linear) = &self.source { linear.sd } else { None };
        let given = self.paying().listed_arms().iter().map(|arms| arms.sd.max(arms.value.unwrap_or(0.0)));
        given.chain(of_linear).fold(0.0, f64::max)
    }

    /// Whether every arm is optimal in every round.
    pub fn all_equal(&self) -> bool {
        let level = |arms: &[Arms]| arms.iter().flat_map(Arms::range).all_equal();
        let treats_arms_alike = self.mean_at.as_ref().is_none_or(|mean_at| {
            let values = self.phases().flatten().map(|arms| arms.value.map(f64::to_bits));
            let tells_apart = mean_at.uses("arm") || (mean_at.uses("age") && self.has_turnover());
            !tells_apart && { values }.all_equal()
        });
        match &self.source {
            _ if self.arm_count() == 1 => true,
            Source::Sequence { range: [low, high], .. } => low == high,
            Source::Segments(segments) => (segments.pairs.fixed_means()).is_some_and(|means| {
                means.chunks_exact(segments.arms()).all(|means| means.iter().all_equal())
            }),
            Source::Linear(_) | Source::Classes { .. } => {
                self.fixed_means().is_some_and(|means| means.iter().all_equal())
            }
            Source::Arms { drift, .. } => treats_arms_alike && *drift == 0.0 && self.phases().all(level),
            file => treats_arms_alike && file.file_means().into_iter().flatten().all_equal(),
        }
    }

    /// Bounds on what any pull is expected to pay, in every trial and round.
    pub fn mean_range(&self) -> (f64, f64) {
        let (low, high) = match &self.source {
            Source::Sequence { range, .. } => return (*range).into(),
            Source::Segments(segments) => return segments.pairs.mean_range(),
            Source::Linear(linear) if linear.sd.is_some() => {
                (-linear.largest_product(), linear.largest_product())
            }
            Source::Linear(_) | Source::Classes { .. } => (0.0, 1.0),
            Source::Arms { .. } => range(self.phases().flatten().flat_map(Arms::range)),
            file => range(file.file_means().into_iter().flatten().copied()),
        };
        let Some(family) = self.family().filter(|_| self.drift() > 0.0 || self.mean_at.is_some()) else {
            return (low, high);
        };
        let furthest = MOST_SDS * self.drift() * (self.horizon as f64).sqrt();
        let (low, high) =
            self.mean_at.as_ref().map_or((low - furthest, high + furthest), |at| (-at.largest, at.largest));
        let value = self.phases().flatten().filter_map(|arms| arms.value).reduce(f64::max).unwrap_or(1.0);
        let [least, most] = family.range.map(|end| end * value);
        (if least.is_finite() { least } else { low }, if most.is_finite() { most } else { high })
    }

    /// A few of the arms, each as its number, its round of joining, and the ends of the means that it can be given.
    pub fn sample_of_arms(&self) -> Vec<(usize, u64, f64)> {
        const MOST_ARMS: usize = 16;
        let (count, furthest) = (self.arm_count(), MOST_SDS * self.drift() * (self.horizon as f64).sqrt());
        let (low, high) = match self.source.file_means() {
            Some(means) => range(means.iter().copied()),
            None => range(self.phases().flatten().flat_map(|arms| arms.mean.range())),
        };
        let least = self.family().map_or(f64::MIN, |family| family.range[0]);
        let ends = [(low - furthest).max(least), high + furthest];
        let joins = arms::each(self.listed_arms()).map(|arm| arm.joins).pad_using(count, |_| 0);
        let sampled =
            joins.enumerate().filter(|(arm, _)| arm % count.div_ceil(MOST_ARMS) == 0 || arm + 1 == count);
        sampled.flat_map(|(arm, joins)| ends.map(|end| (arm, joins, end))).collect()
    }

    fn first_mean_range(&self) -> (f64, f64) {
        match &self.source {
            Source::Arms { arms, .. } => range(arms.iter().flat_map(Arms::range)),
            Source::Sequence { data, .. } => range(data.means.iter().copied()),
            file => range(file.file_means().into_iter().flatten().copied()),
        }
    }
}

fn range(values: impl Iterator<Item = f64>) -> (f64, f64) {
    values.minmax().into_option().unwrap_or_default()
}
