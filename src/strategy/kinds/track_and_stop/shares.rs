//! The shares of the pulls with which the best arm is told apart soonest.
//!
//! Let s be a rival's part of its own and the leader's pulls, and m their pooled mean. With d = kl(leader, m) and
//! k = kl(rival, m), the evidence against that rival for each of the leader's pulls is g = d + k s / (1 − s). The
//! optimal shares give every rival the same g, and make the sum of d / k equal to 1. Each g is nearly linear in its s,
//! so Newton's method on all of these equations at once takes about three steps. The shares are good to about six digits.

use crate::simd::math::{ln_1p_shortfall_f32, max, min};
use crate::simd::{InstructionSet, vectorized};
use itertools::izip;

pub const TOGETHER: usize = 32;
/// A step of this relative size leaves an error near its square.
const LAST_STEP: f32 = 1e-3;
const MOST_STEPS: usize = 60;
/// A gap that is a smaller part of its scale counts as a tie.
const LEAST_GAP: f64 = 1e-8;

type Lanes = [f32; TOGETHER];

pub struct OptimalShares {
    set: InstructionSet,
    is_bernoulli: bool,
    /// Each arm's means, which the caller sets.
    pub means: Vec<[f64; TOGETHER]>,
    /// The leader's mean, and 1 minus that.
    top: [Lanes; 2],
    arms: Vec<Arm>,
}

#[derive(Clone, Default)]
struct Arm {
    /// Its mean and 1 minus that, with their inverses.
    rates: [Lanes; 2],
    inverses: [Lanes; 2],
    /// Its distance below the leader, or 0 if it ties.
    gap: Lanes,
    /// Its s, and in the end its share.
    part: Lanes,
    /// Its g, and the inverse of that's slope in s.
    evidence: Lanes,
    pace: Lanes,
}

/// kl(p, p + shift), given p and 1 - p and their inverses.
#[inline(always)]
fn kl<const IS_BERNOULLI: bool>([p, rest]: [f32; 2], [inverse, inverse_rest]: [f32; 2], shift: f32) -> f32 {
    if IS_BERNOULLI {
        p * ln_1p_shortfall_f32(shift * inverse) + rest * ln_1p_shortfall_f32(-shift * inverse_rest)
    } else {
        0.5 * shift * shift
    }
}

impl OptimalShares {
    /// Otherwise rewards are normal, and the shares are the same for any variance.
    pub fn new(set: InstructionSet, is_bernoulli: bool, arms: usize) -> Self {
        Self {
            set,
            is_bernoulli,
            means: vec![[0.0; TOGETHER]; arms],
            top: Default::default(),
            arms: vec![Arm::default(); arms],
        }
    }

    /// Each arm's share in the first so many lanes. Where arms tie for the best mean, they share equally.
    pub fn solve(&mut self, lanes: usize) -> impl Iterator<Item = &Lanes> {
        let lanes = lanes.next_multiple_of(8);
        match self.is_bernoulli {
            true => vectorized!(self.set, self.solve_for::<true>(lanes.min(TOGETHER))),
            false => vectorized!(self.set, self.solve_for::<false>(lanes.min(TOGETHER))),
        }
        self.arms.iter().map(|arm| &arm.part)
    }

    #[inline(always)]
    fn solve_for<const IS_BERNOULLI: bool>(&mut self, lanes: usize) {
        let leaders = self.measure_gaps::<IS_BERNOULLI>(lanes);
        self.guess::<IS_BERNOULLI>(lanes);
        // A lane stops by its own steps alone, so that its shares do not depend on its neighbours.
        let mut steps = leaders.map(|leaders| f32::from(leaders == 1.0));
        for _ in 0..MOST_STEPS {
            if !steps.iter().fold(false, |any, &step| any | (step > LAST_STEP)) {
                break;
            }
            self.improve::<IS_BERNOULLI>(lanes, &mut steps);
        }
        let mut totals = Lanes::default();
        for Arm { gap, part, .. } in &mut self.arms {
            for lane in 0..lanes {
                let of_rival = if leaders[lane] == 1.0 { part[lane] / (1.0 - part[lane]) } else { 0.0 };
                part[lane] = if gap[lane] > 0.0 { of_rival } else { 1.0 };
                totals[lane] += part[lane];
            }
        }
        for Arm { part, .. } in &mut self.arms {
            (0..lanes).for_each(|lane| part[lane] /= totals[lane]);
        }
    }

    /// Returns how many arms tie for the best mean.
    #[inline(always)]
    fn measure_gaps<const IS_BERNOULLI: bool>(&mut self, lanes: usize) -> Lanes {
        let (mut top, mut bottom, mut leaders) =
            ([f64::MIN; TOGETHER], [f64::MAX; TOGETHER], Lanes::default());
        for means in &self.means {
            (0..lanes).for_each(|lane| {
                (top[lane], bottom[lane]) = (max(top[lane], means[lane]), min(bottom[lane], means[lane]))
            });
        }
        let rates = |mean: f64| (max(mean as f32, 1e-25), max((1.0 - mean) as f32, 1e-25));
        let [of_top, of_rest] = &mut self.top;
        izip!(of_top, of_rest, &top[..lanes]).for_each(|(rate, rest, &top)| (*rate, *rest) = rates(top));
        for (arm, means) in izip!(&mut self.arms, &self.means) {
            for lane in 0..lanes {
                let gap = top[lane] - means[lane];
                let scale =
                    if IS_BERNOULLI { min(top[lane], 1.0 - means[lane]) } else { top[lane] - bottom[lane] };
                let is_rival = gap > LEAST_GAP * scale;
                arm.gap[lane] =
                    if is_rival { (if IS_BERNOULLI { gap } else { gap / scale }) as f32 } else { 0.0 };
                leaders[lane] += f32::from(!is_rival);
                (arm.rates[0][lane], arm.rates[1][lane]) = rates(means[lane]);
                (arm.inverses[0][lane], arm.inverses[1][lane]) =
                    (1.0 / arm.rates[0][lane], 1.0 / arm.rates[1][lane]);
            }
        }
        leaders
    }

    /// Exact for normal rewards, where the rivals are all alike.
    #[inline(always)]
    fn guess<const IS_BERNOULLI: bool>(&mut self, lanes: usize) {
        let ([mut nearest, mut squares], [top, top_rest]) = ([Lanes::default(); 2], &self.top);
        for Arm { gap, part, .. } in &mut self.arms {
            for lane in 0..lanes {
                let variance = if IS_BERNOULLI {
                    (top[lane] - 0.5 * gap[lane]) * (top_rest[lane] + 0.5 * gap[lane])
                } else {
                    1.0
                };
                part[lane] = if gap[lane] > 0.0 { variance / (gap[lane] * gap[lane]) } else { 0.0 };
                nearest[lane] = max(nearest[lane], part[lane]);
            }
        }
        for Arm { part, .. } in &mut self.arms {
            for lane in 0..lanes {
                part[lane] /= nearest[lane];
                squares[lane] += part[lane] * part[lane];
            }
        }
        for Arm { part, .. } in &mut self.arms {
            (0..lanes).for_each(|lane| part[lane] /= 1.0 + squares[lane].sqrt());
        }
    }

    /// One step in each lane whose last one was not small. `steps` has their relative sizes.
    #[inline(always)]
    fn improve<const IS_BERNOULLI: bool>(&mut self, lanes: usize, steps: &mut Lanes) {
        // The sum of d / k, and the sums of its slopes in g, alone and times g.
        let ([mut sum, mut slopes, mut weighted], [top, top_rest]) = ([Lanes::default(); 3], self.top);
        let [inverse_top, inverse_top_rest] = [top.map(f32::recip), top_rest.map(f32::recip)];
        for Arm { rates, inverses, gap, part, evidence, pace } in &mut self.arms {
            for lane in 0..lanes {
                let (s, rest, gap) = (part[lane], 1.0 - part[lane], gap[lane]);
                let d = kl::<IS_BERNOULLI>(
                    [top[lane], top_rest[lane]],
                    [inverse_top[lane], inverse_top_rest[lane]],
                    -s * gap,
                );
                let k = kl::<IS_BERNOULLI>(
                    [rates[0][lane], rates[1][lane]],
                    [inverses[0][lane], inverses[1][lane]],
                    rest * gap,
                );
                let variance =
                    if IS_BERNOULLI { (top[lane] - s * gap) * (top_rest[lane] + s * gap) } else { 1.0 };
                let (inverse_k, g) = (1.0 / k, d + k * s / rest);
                (evidence[lane], pace[lane]) = (g, rest * rest * inverse_k);
                let slope = gap * gap / variance * inverse_k * (s + rest * d * inverse_k) * pace[lane];
                sum[lane] += if gap > 0.0 { d * inverse_k } else { 0.0 };
                slopes[lane] += if gap > 0.0 { slope } else { 0.0 };
                weighted[lane] += if gap > 0.0 { slope * g } else { 0.0 };
            }
        }
        // The root of the sum is closer to linear than the sum is.
        let (mut level, before) = (Lanes::default(), std::mem::take(steps));
        (0..lanes).for_each(|lane| {
            level[lane] = (2.0 * (sum[lane].sqrt() - sum[lane]) + weighted[lane]) / slopes[lane]
        });
        for Arm { gap, part, evidence, pace, .. } in &mut self.arms {
            for lane in 0..lanes {
                let (s, moves) = (part[lane], (gap[lane] > 0.0) & (before[lane] > LAST_STEP));
                let next =
                    min(max(s + (level[lane] - evidence[lane]) * pace[lane], 0.125 * s), 0.5 + 0.5 * s);
                part[lane] = if moves { next } else { s };
                steps[lane] = if moves { max(steps[lane], (next - s).abs() / s) } else { steps[lane] };
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::probability::kl;
    use crate::random::{StreamKey, open_uniform};

    fn solved(means: &[f64]) -> Vec<f64> {
        let mut solver = OptimalShares::new(InstructionSet::from_env().unwrap(), true, means.len());
        solver.means = means.iter().map(|&mean| [mean; TOGETHER]).collect();
        solver.solve(1).map(|shares| shares[0].into()).collect()
    }

    #[test]
    fn the_shares_are_garivier_and_kaufmanns() {
        for (ours, theirs) in
            solved(&[0.5, 0.45, 0.43, 0.4]).into_iter().zip([0.416524, 0.390264, 0.136223, 0.056989])
        {
            assert!((ours - theirs).abs() < 2e-6, "{ours} for {theirs}");
        }
        assert_eq!(solved(&[0.5, 0.2, 0.5]), [0.5, 0.0, 0.5]);
    }

    #[test]
    fn the_shares_meet_the_conditions_of_the_optimum_at_any_means() {
        let stream = &mut StreamKey::of_trial(1, 0).stream();
        for case in 0..3000 {
            let mut mean = |_| match (open_uniform(stream), case % 3) {
                (u, 0) => u,
                (u, 1) => u.powi(6),
                (u, _) => (u * 5.0).floor() / 4.0,
            };
            let mut means = Vec::from_iter((0..2 + case % 11).map(&mut mean));
            means.sort_by(|a, b| b.total_cmp(a));
            if means[0] - means[1] < 1e-7 {
                continue;
            }
            let shares = solved(&means);
            let conditions = izip!(&means[1..], &shares[1..]).map(|(&mean, share)| {
                let pooled = (shares[0] * means[0] + share * mean) / (shares[0] + share);
                let (d, k) = (kl(means[0], pooled), kl(mean, pooled));
                (d + k * share / shares[0], d / k)
            });
            let (evidence, ratios): (Vec<f64>, Vec<f64>) = conditions.unzip();
            assert!(evidence.iter().all(|g| (g / evidence[0] - 1.0).abs() < 1e-4), "{means:?}: {evidence:?}");
            assert!((ratios.iter().sum::<f64>() - 1.0).abs() < 1e-4, "{means:?}: {ratios:?}");
        }
    }
}
