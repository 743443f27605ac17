//! Stopping once the best observed arm is told apart from every other, at the level ln((ln t + 1) / alpha).

use crate::probability::{Moments, kl};
use crate::simd::math::min;
use crate::strategy::stopping::evidence::variances_of_means;
use crate::strategy::stopping::{Criterion, Evidence, Score, StoppingRule, Timing};
use std::hint::select_unpredictable;

pub static CHERNOFF: StoppingRule = StoppingRule {
    name: "chernoff",
    threshold_key: "alpha",
    thresholds: [1e-100, 0.999],
    is_test: false,
    seeks_best_arm: true,
    timing: Timing::Freely,
    condition: |alpha| {
        format!("the leader's log likelihood ratio against every other arm exceeds ln((ln t + 1) / {alpha})")
    },
    method: "That level is Garivier and Kaufmann's heuristic, which promises no rate of error.",
    boundaries: |alpha, _, _| vec![-libm::log(alpha)],
    build: |_| Box::new(Separation::<false> { t: 0.0, growth: 0.0 }),
};

pub static LUCB: StoppingRule = StoppingRule {
    name: "lucb",
    condition: |alpha| {
        format!(
            "the leader's lower confidence bound is above every other arm's upper one, at ln((ln t + 1) / {alpha})"
        )
    },
    build: |_| Box::new(Separation::<true> { t: 0.0, growth: 0.0 }),
    ..CHERNOFF
};

/// Scores the least level at which some rival is not told apart: by confidence bounds, or else by the likelihood ratio.
struct Separation<const BY_BOUNDS: bool> {
    /// The last number of rewards, and ln(ln t + 1) for it.
    t: f64,
    growth: f64,
}

impl<const BY_BOUNDS: bool> Separation<BY_BOUNDS> {
    #[inline]
    fn growth_at(&mut self, arms: &[Moments]) -> f64 {
        let t = arms.iter().map(|arm| arm.n).sum();
        if t != self.t {
            (self.t, self.growth) = (t, libm::log1p(libm::log(t)));
        }
        self.growth
    }

    /// For normal means with these variances.
    #[inline]
    fn of_normals(lead: f64, first: f64, second: f64) -> f64 {
        lead * lead / (2.0 * (first + second + if BY_BOUNDS { 2.0 * (first * second).sqrt() } else { 0.0 }))
    }

    fn of_rates(leader: &Moments, rival: &Moments) -> f64 {
        let [high, low] = [leader, rival].map(|arm| arm.nonzero / arm.n);
        let levels = |rate| [leader.n * kl(high, rate), rival.n * kl(low, rate)];
        if !BY_BOUNDS {
            return levels((leader.nonzero + rival.nonzero) / (leader.n + rival.n)).iter().sum();
        }
        // The bounds meet at the rate whose two levels are equal.
        let halve = |(low, high): (f64, f64), _| match levels(low.midpoint(high)) {
            [above, below] if above > below => (low.midpoint(high), high),
            _ => (low, low.midpoint(high)),
        };
        levels((0..40).fold((low, high), halve).1)[0]
    }
}

/// Whether the two best rates are surely not apart at this level. It needs no logarithm and no division, since between
/// two rates kl is at most that of normals with the smaller variance.
#[inline]
fn is_plainly_below(arms: &[Moments], level: f64) -> bool {
    let (mut first, mut second) = ([0.0; 2], [0.0; 2]);
    for arm in arms {
        let arm = [arm.mean, arm.n];
        second = select_unpredictable(
            arm[0] > first[0],
            first,
            select_unpredictable(arm[0] > second[0], arm, second),
        );
        first = select_unpredictable(arm[0] > first[0], arm, first);
    }
    let ([high, leader_n], [low, n]) = (first, second);
    let variance = min(high * (1.0 - high), low * (1.0 - low));
    (high - low) * (high - low) * leader_n * n < 1.999 * variance * (leader_n + n) * level
}

impl<const BY_BOUNDS: bool> Criterion for Separation<BY_BOUNDS> {
    fn score(&mut self, _: usize, evidence: &Evidence, floor: f64) -> Option<Score> {
        let arms = evidence.arms;
        if evidence.is_binary() && is_plainly_below(arms, floor + self.growth_at(arms)) {
            return None;
        }
        let means = evidence.has_enough_of_each().then(|| arms.iter().map(|arm| evidence.mean(arm)))?;
        let (place, top) =
            means.enumerate().fold((0, f64::MIN), |best, other| if other.1 > best.1 { other } else { best });
        self.growth_at(arms);
        let (leader, rivals) =
            (&arms[place], arms.iter().enumerate().filter(|&(other, _)| other != place).map(|(_, arm)| arm));
        let level = if evidence.is_binary() {
            let at_most = |rival: &Moments| {
                let rate = evidence.mean(rival);
                let variance = min(top * (1.0 - top), rate * (1.0 - rate));
                Self::of_normals(top - rate, variance / leader.n, variance / rival.n)
            };
            if rivals.clone().any(|rival| at_most(rival) < floor + self.growth) {
                return None;
            }
            rivals.map(|rival| Self::of_rates(leader, rival)).fold(f64::MAX, f64::min)
        } else {
            let level = |rival: &Moments| {
                let pair = [*leader, *rival];
                let mut variances = variances_of_means(&pair);
                Self::of_normals(top - rival.mean, variances.next().unwrap_or(0.0), variances.sum())
            };
            rivals.map(level).fold(f64::MAX, f64::min)
        };
        Some(Score { place, value: level - self.growth })
    }
}
