//! The boundaries of a group-sequential test, by the recursion of Armitage, McPherson and Rowe.
//!
//! With no effect, z × sqrt(t) is a Brownian motion in the information fraction t. Its density over the paths that have
//! not yet crossed is carried from look to look on an even grid.

use super::{normal_critical_value, normal_tail};
use std::f64::consts::TAU;

/// Grid steps in the sd of one look's increment. Simpson's rule is then within about 1e-6.
const STEPS_IN_SD: f64 = 6.0;
/// The sds beyond which a normal density is left out.
const REACH: f64 = 12.0;

/// The masses at `top`, and at each `step` below it.
struct Survivors {
    top: f64,
    step: f64,
    masses: Vec<f64>,
}

/// The z that each look must reach, so that the chance of having crossed by each of the rising information `fractions`
/// is what `spent` gives. It is infinite at a look that adds no information.
pub fn spending_boundaries(fractions: &[f64], spent: impl Fn(f64) -> f64) -> Vec<f64> {
    // A tinier increment would need a grid of millions of points.
    let is_new = |before: f64, t: f64| t - before > 1e-8;
    let (mut survivors, mut before) = (Survivors { top: 0.0, step: 1.0, masses: vec![1.0] }, 0.0);
    let boundary = |(look, &t): (usize, &f64)| {
        if !is_new(before, t) {
            return f64::INFINITY;
        }
        let (sd, allowed) = ((t - before).sqrt(), spent(t) - if before > 0.0 { spent(before) } else { 0.0 });
        let bound = survivors.bound(t, sd, allowed);
        if let Some(next) = fractions[look..].iter().find(|&&next| is_new(t, next)) {
            survivors =
                survivors.after(sd, [-7.0 * t.sqrt(), bound.min(9.0 * t.sqrt())], sd.min((next - t).sqrt()));
        }
        before = t;
        bound / t.sqrt()
    };
    fractions.iter().enumerate().map(boundary).collect()
}

impl Survivors {
    /// The level that an increment with this `sd` takes so much of the mass across.
    fn bound(&self, t: f64, sd: f64, allowed: f64) -> f64 {
        let z = normal_critical_value(allowed);
        // So little has crossed before that it makes no difference.
        if allowed < 1e-14 {
            return z * t.sqrt();
        }
        // The logarithm of what crosses is concave, so Newton's method closes in from above.
        let mut bound = (z * t.sqrt()).min(self.top + z * sd);
        for _ in 0..50 {
            let distances = (0..).map(|place| (bound - self.top + f64::from(place) * self.step) / sd);
            let near = self.masses.iter().zip(distances).take_while(|(_, distance)| *distance < REACH);
            let (crossing, slope) = near.fold((0.0, 0.0), |(crossing, slope), (mass, distance)| {
                (
                    crossing + mass * normal_tail(distance),
                    slope + mass * libm::exp(-0.5 * distance * distance),
                )
            });
            let excess = libm::log(crossing / allowed);
            bound += excess * crossing * sd * TAU.sqrt() / slope;
            if excess.abs() < 1e-6 {
                break;
            }
        }
        bound
    }

    /// Those between `bottom` and `top` after an increment with this `sd`, on a grid that resolves `finest`.
    fn after(&self, sd: f64, [bottom, top]: [f64; 2], finest: f64) -> Self {
        let steps = 2 * ((top - bottom) * STEPS_IN_SD / finest / 2.0).ceil() as usize;
        let (step, pace) = ((top - bottom) / steps as f64, self.step / sd);
        let slowing = libm::exp(-pace * pace);
        let mass = |place: usize| {
            let nearest = (self.top - top + place as f64 * step) / self.step;
            let first = (nearest - REACH / pace).ceil().max(0.0);
            // The kernel's neighbouring values have a ratio that itself falls by a constant ratio.
            let distance = (first - nearest) * pace;
            let (mut kernel, mut ratio) =
                (libm::exp(-0.5 * distance * distance), libm::exp(-(distance + 0.5 * pace) * pace));
            let mut density = 0.0;
            for mass in self.masses.iter().skip(first as usize).take((2.0 * REACH / pace) as usize + 1) {
                density += mass * kernel;
                (kernel, ratio) = (kernel * ratio, ratio * slowing);
            }
            let weight = if place == 0 || place == steps { 1.0 } else { [2.0, 4.0][place % 2] };
            density / (sd * TAU.sqrt()) * weight * step / 3.0
        };
        Self { top, step, masses: (0..=steps).map(mass).collect() }
    }
}
