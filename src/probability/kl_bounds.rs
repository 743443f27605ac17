//! Confidence bounds: the mean q whose divergence from a mean p is a given `room`.

use super::exp_excess;
use crate::simd::math::{exp, exp_m1_f32, ln_1p, ln_1p_f32, max, min};

/// The Bernoulli equation kl(p, q) = `room`, for y = ln((1 - p) / (1 - q)). It is convex in y.
#[derive(Clone, Copy)]
pub struct BernoulliBound {
    pub p: f32,
    pub rest: f32,
    pub room: f32,
}

impl BernoulliBound {
    /// With more room than this, a bound is 1 to any precision, and an `f32` would overflow.
    pub const MOST_ROOM: f64 = 1e24;
    /// So many steps from the first guess reach the precision of an `f32`.
    pub const STEPS: usize = 3;
    pub const TOGETHER: usize = 128;

    #[inline(always)]
    pub fn new(p: f64, room: f64) -> Self {
        Self {
            p: max(p as f32, 1e-20),
            rest: max((1.0 - p) as f32, 1e-12),
            room: min(max(room as f32, 1e-30), Self::MOST_ROOM as f32),
        }
    }

    #[inline(always)]
    pub fn first_guess(self) -> f32 {
        let Self { p, rest, room } = self;
        let room = room / rest;
        (2.0 * p * room).sqrt() + room * (2.0 - p) * (1.0 / 3.0)
    }

    /// A step of Newton's method, and how fast y moves with the room.
    #[inline(always)]
    pub fn improve(self, y: f32) -> (f32, f32) {
        let Self { p, rest, room } = self;
        let rise = -rest * exp_m1_f32(-y);
        let pace = (p + rise) / rise;
        (y - (rest * y - p * ln_1p_f32(rise / p) - room) * pace, pace)
    }

    /// Raises each of up to [`Self::TOGETHER`] means to its bound, or to NaN if it or its room is out of range.
    #[inline(always)]
    pub fn raise(means: &mut [f64], rooms: &[f64; Self::TOGETHER]) {
        let ([mut ps, mut rests, mut narrowed, mut ys], count) =
            ([[0.0; Self::TOGETHER]; 4], means.len().min(Self::TOGETHER));
        for place in 0..count {
            let bound = Self::new(means[place], rooms[place]);
            (ps[place], rests[place], narrowed[place], ys[place]) =
                (bound.p, bound.rest, bound.room, bound.first_guess());
        }
        // A short loop for each step overlaps better in the processor than one long one.
        for _ in 0..Self::STEPS {
            for place in 0..count {
                ys[place] =
                    Self { p: ps[place], rest: rests[place], room: narrowed[place] }.improve(ys[place]).0;
            }
        }
        for place in 0..count {
            let (p, room) = (means[place], rooms[place]);
            let rise = if room > 0.0 { (p - 1.0) * f64::from(exp_m1_f32(-ys[place])) } else { 0.0 };
            means[place] = if (0.0..=1.0).contains(&p) & (room >= 0.0) { p + rise } else { f64::NAN };
        }
    }
}

/// The x on this `side` of 1 with x - 1 - ln x = `room`. Both divergences below come to this equation.
#[inline(always)]
fn ratio(room: f64, side: f64) -> f64 {
    let (room, normal) = (max(room, 1e-300), (2.0 * max(room, 1e-300)).sqrt());
    let mut log = if side > 0.0 {
        ln_1p(normal + room * (0.667 + 0.333 * room / (room + 9.0)))
    } else {
        -normal - room * (0.333 + 0.667 * room / (room + 4.0))
    };
    for _ in 0..3 {
        let excess = exp_excess(log);
        log -= (excess - room) / (if log < -1.0 { exp(log) - 1.0 } else { excess + log });
    }
    exp(max(log, -600.0))
}

/// The bound for a Poisson or exponential mean `p`, on this `side` of it, and how fast it moves with the room.
#[inline(always)]
pub fn positive_bound(is_poisson: bool, p: f64, room: f64, side: f64) -> (f64, f64) {
    let p = max(p, 1e-100);
    if is_poisson {
        let x = ratio(room / p, side);
        (p * x, x / (x - 1.0))
    } else {
        let x = ratio(room, -side);
        (p / x, p / x / (1.0 - x))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::probability::{exponential_kl, kl, poisson_kl};

    #[test]
    fn the_bernoulli_bound_is_the_root_that_bisection_finds() {
        let means = [0.0, 1e-8, 1e-4, 0.01, 0.1, 0.3, 0.5, 0.8, 0.99, 0.9999];
        for (mean, n, level) in
            itertools::iproduct!(means, [1.0, 2.0, 7.0, 50.0, 1e3, 1e5, 1e8], [0.7, 5.0, 25.0])
        {
            let mut ours = [mean];
            BernoulliBound::raise(&mut ours, &[level / n; BernoulliBound::TOGETHER]);
            let halve = |(low, high): (f64, f64), _| {
                let q = low.midpoint(high);
                if n * kl(mean, q) > level { (low, q) } else { (q, high) }
            };
            let exact = (0..100).fold((mean, 1.0), halve).0;
            // A few steps of an `f32`, on the scale of the distance to the nearer end.
            let allowed = 1e-6 * (exact - mean + mean.min(1.0 - mean));
            assert!(
                (ours[0] - exact).abs() <= allowed,
                "mean {mean}, n {n}, level {level}: {ours:?} for {exact}"
            );
        }
    }

    #[test]
    fn each_bound_uses_up_its_room_and_moves_at_its_pace() {
        let rooms = (0..60).map(|step| 1e-11 * 1.6f64.powi(step));
        for (is_poisson, p, room, side) in
            itertools::iproduct!([true, false], [1e-3, 1.0, 50.0, 1e6], rooms, [1.0, -1.0])
        {
            let ((q, pace), kl) = (
                positive_bound(is_poisson, p, room, side),
                if is_poisson { poisson_kl } else { exponential_kl },
            );
            if q > 1e-200 {
                assert!(
                    (q - p) * side > 0.0 && (kl(p, q) / room - 1.0).abs() < 1e-6,
                    "{is_poisson} {p} {room} {side}: {q}"
                );
                let further = positive_bound(is_poisson, p, room * (1.0 + 1e-5), side).0;
                assert!(
                    ((further - q) / (1e-5 * room * pace) - 1.0).abs() < 0.01,
                    "{is_poisson} {p} {room} {side}"
                );
            }
        }
    }
}
