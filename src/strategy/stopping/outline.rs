//! Bounds on what the posteriors say, from their means and variances alone. They spare most looks an integral.

use super::Evidence;
use crate::probability::{Gaussian, LogitBeta, normal_tail};

/// Normal distributions that stand in for the posteriors.
pub struct Outline {
    normals: Vec<Gaussian>,
    /// How far the distribution function of a difference of two can be from the true one.
    error: f64,
}

impl Outline {
    pub fn of(evidence: &Evidence) -> Self {
        evidence.betas().map_or_else(
            || Self { normals: evidence.normals(0.0).1, error: 1e-6 },
            |betas| Self::of_betas(&betas),
        )
    }

    /// A Beta's skewness is under 2 / sqrt(shape), which moves its distribution function by a fifteenth of that.
    fn of_betas(betas: &[LogitBeta]) -> Self {
        let normal = |&LogitBeta { a, b, .. }: &LogitBeta| Gaussian {
            mean: a / (a + b),
            sd: (a * b / (a + b + 1.0)).sqrt() / (a + b),
        };
        let least = betas.iter().map(|beta| beta.a.min(beta.b)).fold(f64::MAX, f64::min);
        Self {
            normals: betas.iter().map(normal).collect(),
            error: if least < 5.0 { 1.0 } else { 1e-6 + 0.2 / least.sqrt() },
        }
    }

    /// The least, over the other arms, of a chance that is given their lead over one arm and its sd.
    fn least(&self, place: usize, chance: impl Fn(f64, f64) -> f64) -> f64 {
        let (own, others) =
            (self.normals[place], self.normals.iter().enumerate().filter(|&(other, _)| other != place));
        others
            .map(|(_, other)| chance(other.mean - own.mean, (other.sd * other.sd + own.sd * own.sd).sqrt()))
            .fold(1.0, f64::min)
    }

    fn leader(&self) -> usize {
        (0..self.normals.len())
            .max_by(|&a, &b| self.normals[a].mean.total_cmp(&self.normals[b].mean))
            .unwrap_or(0)
    }

    /// At least the chance that no arm beats the one at `place` by `margin`.
    pub fn most_unbeaten(&self, place: usize, margin: f64) -> f64 {
        self.least(place, |lead, sd| normal_tail((lead - margin) / sd)) + self.error
    }

    /// At least every arm's chance of being best.
    pub fn most_chance(&self) -> f64 {
        self.most_unbeaten(self.leader(), 0.0)
    }

    /// At least the chance that all the arms are within `margin` of each other.
    pub fn most_equivalence(&self, margin: f64) -> f64 {
        self.least(self.leader(), |lead, sd| {
            normal_tail((-margin - lead) / sd) - normal_tail((margin - lead) / sd)
        }) + 2.0 * self.error
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::probability::{Beta, chance_unbeaten, chance_within};
    use crate::random::{StreamKey, open_uniform};
    use crate::simd::InstructionSet;

    #[test]
    fn the_bounds_hold_for_skewed_betas() {
        let (stream, set) = (&mut StreamKey::of_trial(1, 0).stream(), InstructionSet::from_env().unwrap());
        for _ in 0..3000 {
            let mut shape = || 5.0 * 1e4_f64.powf(open_uniform(stream).powi(3));
            let (a, b, scale) = (shape(), shape(), shape() / 5.0);
            let betas = [
                LogitBeta::new(a, b),
                LogitBeta::new(a * scale * (1.0 + open_uniform(stream) / a.sqrt()), b * scale),
            ];
            let (outline, exact) = (Outline::of_betas(&betas), betas.map(Beta));
            let margin = 2.5 * outline.normals[0].sd * open_uniform(stream);
            assert!(
                chance_within(set, &exact, margin) <= outline.most_equivalence(margin),
                "{a} {b} {scale}"
            );
            for place in 0..2 {
                assert!(
                    chance_unbeaten(set, &exact, place, margin) <= outline.most_unbeaten(place, margin),
                    "{a} {b} {scale}"
                );
            }
        }
    }
}
