//! The arm with the largest draw, given that it is not the leader.
//!
//! Drawing again until the leader loses would take exponentially long, as the posteriors part. So a rival is chosen
//! first, and it and the leader are drawn from posteriors that are tilted towards each other: their densities are
//! multiplied by exp(λ (rival − leader)). A draw that the rival wins is accepted with the inverse of that factor,
//! which leaves exactly the distribution wanted.

use crate::random::{Stream, exponential, logit_of_beta, normal, open_uniform};

pub trait Posterior: Copy {
    fn draw(self, stream: &mut Stream) -> f64;

    /// The λ that gives it and the leader the same mean.
    fn meeting_tilt(self, leader: Self) -> f64;

    fn tilted(self, tilt: f64) -> Self;

    /// The logarithm of the expectation of exp(`tilt` × draw).
    fn ln_mass(self, tilt: f64) -> f64;
}

/// Its draws are logits.
#[derive(Clone, Copy)]
pub struct Beta {
    pub a: f64,
    pub b: f64,
}

/// Its mean is measured from the leader's, which keeps the masses precise.
#[derive(Clone, Copy)]
pub struct Normal {
    pub mean: f64,
    pub variance: f64,
}

impl Posterior for Beta {
    fn draw(self, stream: &mut Stream) -> f64 {
        logit_of_beta(stream, self.a, self.b)
    }

    fn meeting_tilt(self, leader: Self) -> f64 {
        (leader.a * self.b - self.a * leader.b) / (leader.a + leader.b + self.a + self.b)
    }

    fn tilted(self, tilt: f64) -> Self {
        Self { a: (self.a + tilt).max(1e-300), b: (self.b - tilt).max(1e-300) }
    }

    fn ln_mass(self, tilt: f64) -> f64 {
        let Self { a, b } = self.tilted(tilt);
        (libm::lgamma(a) - libm::lgamma(self.a)) + (libm::lgamma(b) - libm::lgamma(self.b))
    }
}

impl Posterior for Normal {
    fn draw(self, stream: &mut Stream) -> f64 {
        self.mean + self.variance.sqrt() * normal(stream)
    }

    fn meeting_tilt(self, leader: Self) -> f64 {
        (leader.mean - self.mean) / (leader.variance + self.variance)
    }

    fn tilted(self, tilt: f64) -> Self {
        Self { mean: self.mean + tilt * self.variance, ..self }
    }

    fn ln_mass(self, tilt: f64) -> f64 {
        tilt * (self.mean + 0.5 * tilt * self.variance)
    }
}

/// There must be at least two arms.
pub fn challenger<P: Posterior>(arms: &[P], leader: usize, stream: &mut Stream) -> usize {
    /// Only posteriors too far apart for an `f64` to resolve need more. The last rival chosen then stands.
    const MOST_TRIES: usize = 100_000;
    let is_largest = |draw: f64, known: [usize; 2], stream: &mut Stream| {
        arms.iter().enumerate().all(|(arm, other)| known.contains(&arm) || other.draw(stream) < draw)
    };
    let rivals = || (0..arms.len()).filter(|&arm| arm != leader);
    if arms.len() == 2 {
        return 1 - leader;
    }
    let tilts = Vec::from_iter(arms.iter().map(|arm| arm.meeting_tilt(arms[leader]).max(0.0)));
    let ln_mass = |arm: usize| arms[arm].ln_mass(tilts[arm]) + arms[leader].ln_mass(-tilts[arm]);
    let mut masses = Vec::from_iter(rivals().map(ln_mass));
    let top = masses.iter().copied().fold(f64::MIN, f64::max);
    masses.iter_mut().for_each(|mass| *mass = libm::exp(*mass - top));
    let (total, mut rival) = (masses.iter().sum::<f64>(), leader);
    // The masses bound the rivals' chances. Where they add up to more than 1, plain draws are accepted more often.
    let is_common = total * libm::exp(top) > 1.0;
    for _ in 0..MOST_TRIES {
        if is_common {
            let draws = arms.iter().map(|arm| arm.draw(stream)).enumerate();
            rival = draws.max_by(|a, b| a.1.total_cmp(&b.1)).map_or(leader, |(arm, _)| arm);
            if rival != leader {
                break;
            }
            continue;
        }
        let mut left = total * open_uniform(stream);
        rival = rivals()
            .zip(&masses)
            .find(|(_, mass)| (left -= *mass, left <= 0.0).1)
            .map_or(rival, |(arm, _)| arm);
        let tilt = tilts[rival];
        let [ours, theirs] =
            [arms[rival].tilted(tilt), arms[leader].tilted(-tilt)].map(|arm| arm.draw(stream));
        if ours > theirs
            && tilt * (ours - theirs) < exponential(stream)
            && is_largest(ours, [rival, leader], stream)
        {
            break;
        }
    }
    rival
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::probability::{LogitBeta, chances_of_being_best};
    use crate::random::StreamKey;
    use crate::simd::InstructionSet;

    #[test]
    fn a_challenger_comes_as_often_as_it_is_best_when_the_leader_is_not() {
        const DRAWS: usize = 40_000;
        // The leader loses about one draw in two, in a hundred and in 100,000.
        for shapes in [
            [(3.0, 2.0), (0.5, 1.0), (4.0, 4.0), (1.0, 1.0)],
            [(60.0, 20.0), (50.0, 40.0), (5.0, 12.0), (300.0, 200.0)],
            [(700.0, 300.0), (600.0, 400.0), (50.0, 55.0), (1.0, 12.0)],
        ] {
            let chances = chances_of_being_best(
                InstructionSet::available()[0],
                &shapes.map(|(a, b)| LogitBeta::new(a, b)),
            );
            let (arms, stream) =
                (shapes.map(|(a, b)| Beta { a, b }), &mut StreamKey::of_trial(1, 0).stream());
            let drawn = Vec::from_iter((0..DRAWS).map(|_| challenger(&arms, 0, stream)));
            for arm in 1..arms.len() {
                let (exact, share) =
                    (chances[arm] / (1.0 - chances[0]), drawn.iter().filter(|&&drawn| drawn == arm).count());
                let allowed = 4.5 * (exact * (1.0 - exact) / DRAWS as f64).sqrt();
                assert!(
                    (share as f64 / DRAWS as f64 - exact).abs() <= allowed,
                    "{shapes:?}: {share} for {exact}"
                );
            }
        }
    }
}
