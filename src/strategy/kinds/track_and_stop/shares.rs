//! The shares of the pulls with which the best arm is told apart soonest.
//!
//! Let s be a rival's part of its own and the leader's pulls, and m their pooled mean. With d = kl(leader, m) and
//! k = kl(rival, m), the evidence against that rival for each of the leader's pulls is g = d + k s / (1 − s). The
//! optimal shares give every rival the same g, and make the sum of d / k equal to 1. Each g is nearly linear in its s,
//! so Newton's method on all of these equations at once takes about three steps.

use crate::simd::math::{max, min};
use crate::simd::{InstructionSet, vectorized};
use crate::strategy::divergence::Divergence;
use itertools::izip;

pub const TOGETHER: usize = 8;
/// A step of this relative size leaves an error near its square.
const LAST_STEP: f64 = 1e-3;
const MOST_STEPS: usize = 60;

type Lanes = [f64; TOGETHER];

pub struct OptimalShares {
    set: InstructionSet,
    divergence: Divergence,
    /// Each arm's means, which the caller sets.
    pub means: Vec<Lanes>,
    /// Each arm's distance below the leader, or 0 if it ties.
    gaps: Vec<Lanes>,
    /// Each arm's s, and in the end its share.
    parts: Vec<Lanes>,
    /// Each arm's g, and the inverse of its slope.
    evidence: Vec<[Lanes; 2]>,
}

impl OptimalShares {
    pub fn new(set: InstructionSet, divergence: Divergence, arms: usize) -> Self {
        let zeros = vec![[0.0; TOGETHER]; arms];
        Self {
            set,
            divergence,
            means: zeros.clone(),
            gaps: zeros.clone(),
            parts: zeros,
            evidence: vec![[[0.0; TOGETHER]; 2]; arms],
        }
    }

    /// Each arm's share. Where arms tie for the best mean, they share equally.
    pub fn solve(&mut self) -> &[Lanes] {
        match self.divergence {
            Divergence::Bernoulli => vectorized!(self.set, self.solve_for(Divergence::Bernoulli, 1e-10)),
            // The shares are the same for any variance.
            Divergence::Gaussian { .. } => {
                vectorized!(self.set, self.solve_for(Divergence::Gaussian { variance: 1.0 }, 1e-50))
            }
        }
        &self.parts
    }

    #[inline(always)]
    fn solve_for(&mut self, divergence: Divergence, least_gap: f64) {
        let (mut top, mut leaders) = ([f64::MIN; TOGETHER], [0.0; TOGETHER]);
        for means in &self.means {
            izip!(&mut top, means).for_each(|(top, &mean)| *top = max(*top, mean));
        }
        for (gaps, means) in izip!(&mut self.gaps, &self.means) {
            for lane in 0..TOGETHER {
                let gap = top[lane] - means[lane];
                gaps[lane] = if gap > least_gap { gap } else { 0.0 };
                leaders[lane] += f64::from(gap <= least_gap);
            }
        }
        self.guess(divergence, &top);
        // A lane stops by its own steps alone, so that its shares do not depend on its neighbours.
        let mut steps = leaders.map(|leaders| f64::from(leaders == 1.0));
        for _ in 0..MOST_STEPS {
            if !steps.iter().fold(false, |any, &step| any | (step > LAST_STEP)) {
                break;
            }
            self.improve(divergence, &top, &mut steps);
        }
        let mut totals = [0.0; TOGETHER];
        for (parts, gaps) in izip!(&mut self.parts, &self.gaps) {
            for lane in 0..TOGETHER {
                let of_rival = if leaders[lane] == 1.0 { parts[lane] / (1.0 - parts[lane]) } else { 0.0 };
                parts[lane] = if gaps[lane] > 0.0 { of_rival } else { 1.0 };
                totals[lane] += parts[lane];
            }
        }
        for parts in &mut self.parts {
            izip!(parts, totals).for_each(|(part, total)| *part /= total);
        }
    }

    /// Exact for normal rewards, where the rivals are all alike.
    #[inline(always)]
    fn guess(&mut self, divergence: Divergence, top: &Lanes) {
        let (mut nearest, mut squares) = ([0.0; TOGETHER], [0.0; TOGETHER]);
        for (parts, gaps) in izip!(&mut self.parts, &self.gaps) {
            for lane in 0..TOGETHER {
                let gap = gaps[lane];
                parts[lane] =
                    if gap > 0.0 { divergence.variance(top[lane] - 0.5 * gap) / (gap * gap) } else { 0.0 };
                nearest[lane] = max(nearest[lane], parts[lane]);
                squares[lane] += parts[lane] * parts[lane];
            }
        }
        for parts in &mut self.parts {
            (0..TOGETHER).for_each(|lane| parts[lane] /= nearest[lane] + squares[lane].sqrt());
        }
    }

    /// One step in each lane whose last one was not small. `steps` has their relative sizes.
    #[inline(always)]
    fn improve(&mut self, divergence: Divergence, top: &Lanes, steps: &mut Lanes) {
        // The sum of d / k, and the sums of its slopes in g, alone and times g.
        let [mut sum, mut slopes, mut weighted] = [[0.0; TOGETHER]; 3];
        for (parts, gaps, means, [values, inverses]) in
            izip!(&self.parts, &self.gaps, &self.means, &mut self.evidence)
        {
            for lane in 0..TOGETHER {
                let (s, rest, gap) = (parts[lane], 1.0 - parts[lane], gaps[lane]);
                let (d, k) = (divergence.kl(top[lane], -s * gap), divergence.kl(means[lane], rest * gap));
                let (inverse_k, is_rival) = (1.0 / k, gap > 0.0);
                let inverse_slope = rest * rest * inverse_k;
                let g = d + k * s / rest;
                let curvature = gap * gap / divergence.variance(top[lane] - s * gap);
                let slope = curvature * inverse_k * (s + rest * d * inverse_k) * inverse_slope;
                (values[lane], inverses[lane]) = (g, inverse_slope);
                sum[lane] += if is_rival { d * inverse_k } else { 0.0 };
                slopes[lane] += if is_rival { slope } else { 0.0 };
                weighted[lane] += if is_rival { slope * g } else { 0.0 };
            }
        }
        // The root of the sum is closer to linear than the sum is.
        let level: Lanes = std::array::from_fn(|lane| {
            (2.0 * (sum[lane].sqrt() - sum[lane]) + weighted[lane]) / slopes[lane]
        });
        let before = std::mem::take(steps);
        for (parts, gaps, [values, inverses]) in izip!(&mut self.parts, &self.gaps, &self.evidence) {
            for lane in 0..TOGETHER {
                let (s, moves) = (parts[lane], (gaps[lane] > 0.0) & (before[lane] > LAST_STEP));
                let next =
                    min(max(s + (level[lane] - values[lane]) * inverses[lane], 0.125 * s), 0.5 + 0.5 * s);
                parts[lane] = if moves { next } else { s };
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
        let mut solver =
            OptimalShares::new(InstructionSet::from_env().unwrap(), Divergence::Bernoulli, means.len());
        solver.means = means.iter().map(|&mean| [mean; TOGETHER]).collect();
        solver.solve().iter().map(|shares| shares[0]).collect()
    }

    #[test]
    fn the_shares_are_garivier_and_kaufmanns() {
        for (ours, theirs) in
            solved(&[0.5, 0.45, 0.43, 0.4]).into_iter().zip([0.416524, 0.390264, 0.136223, 0.056989])
        {
            assert!((ours - theirs).abs() < 1e-6, "{ours} for {theirs}");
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
