//! The Gittins index of an arm with a Beta posterior.
//!
//! The index is the sure reward λ at which trying the arm is worth no more than retiring at once. For a given λ,
//! backward induction finds the best rule for when to retire. That rule's rate of reward is a better λ, and a few
//! such steps reach the index from below.

use crate::simd::{InstructionSet, VECTOR, vectorized};
use fearless_simd::f32x16;
use fearless_simd::prelude::*;

/// The pulls that are looked ahead, in multiples of 1 / (1 - `discount`), and the step after which to look further.
/// That is a share of the index's distance from the mean, and each step about squares it.
const STAGES: [(f64, f64); 3] = [(0.5, 0.2), (3.0, 0.1), (10.0, 5e-4)];

/// It is within about 1e-7.
pub fn gittins_index(set: InstructionSet, a: f64, b: f64, discount: f64) -> f64 {
    let (mean, mut index) = (a / (a + b), a / (a + b));
    for (depth, tolerance) in STAGES {
        loop {
            let step = improvement(set, [a, b], discount, index, 1 + (depth / (1.0 - discount)) as u32);
            index += step;
            if step <= 1e-15 + tolerance * (index - mean).min(1.0 - index) {
                break;
            }
        }
    }
    index
}

/// How far the rate of reward of the best rule for `sure` is above `sure`.
fn improvement(set: InstructionSet, [a, b]: [f64; 2], discount: f64, sure: f64, depth: u32) -> f64 {
    // Only a band of successes matters. Below it the arm is dropped, and from above it there is no way back.
    let (forever, spread) = (1.0 / (1.0 - discount), (sure * (1.0 - sure) / (1.0 - discount)).sqrt());
    let below = 2.0 + spread.ceil();
    let width = ((below + 3.0 + 7.0 * spread) as usize).next_multiple_of(VECTOR);
    let even = |pulls: u32| sure * (a + b + f64::from(pulls)) - a;
    let lowest = |pulls: u32| even(pulls).floor() - below;
    // The mean's excess over `sure` at the foot of the band, and what each success adds.
    let excesses = |pulls: u32| {
        let step = 1.0 / (a + b + f64::from(pulls));
        ((lowest(pulls) - even(pulls)) * step, step)
    };
    // For each number of successes: the discounted reward beyond `sure`, and the discounted pulls. The first entry
    // is below the band, and the last above it.
    let [mut gains, mut times, mut later_gains, mut later_times] = [(); 4].map(|()| vec![0.0_f32; width + 2]);
    let never_dropped =
        |pulls: u32, place: usize| ((excesses(pulls).0 + place as f64 * excesses(pulls).1) * forever) as f32;
    for place in 0..=width {
        let gain = never_dropped(depth, place).max(0.0);
        (later_gains[1 + place], later_times[1 + place]) =
            (gain, if gain > 0.0 { forever as f32 } else { 0.0 });
    }
    vectorized!(set, |simd| {
        let (places, zero) = (f32x16::from_fn(simd, |place| place as f32), f32x16::splat(simd, 0.0));
        let [rate, rest, discount] = [sure, 1.0 - sure, discount].map(|number| number as f32);
        let (mut now, mut later) = ([&mut *gains, &mut *times], [&mut *later_gains, &mut *later_times]);
        let mut foot = lowest(depth);
        for pulls in (1..depth).rev() {
            let ((first, step), after_failure) = (excesses(pulls), usize::from(foot == lowest(pulls)));
            let [failed, succeeded] = [after_failure, after_failure + 1]
                .map(|start| later.each_ref().map(|row| row[start..][..width].as_chunks::<VECTOR>().0));
            let [new_gains, new_times] =
                now.each_mut().map(|row| row[1..][..width].as_chunks_mut::<VECTOR>().0);
            let mut successes = places;
            for at in 0..width / VECTOR {
                let excess = successes.mul_add_precise(step as f32, first as f32);
                let (success, failure) = ((excess + rate) * discount, (rest - excess) * discount);
                let mut totals = [excess, zero + 1.0];
                for row in 0..2 {
                    totals[row] =
                        failure.mul_add_precise(f32x16::load_array_ref(simd, &failed[row][at]), totals[row]);
                    totals[row] = success
                        .mul_add_precise(f32x16::load_array_ref(simd, &succeeded[row][at]), totals[row]);
                }
                totals[0].max(zero).store_array(&mut new_gains[at]);
                totals[0].simd_gt(zero).select(totals[1], zero).store_array(&mut new_times[at]);
                successes += VECTOR as f32;
            }
            (now[0][1 + width], now[1][1 + width]) = (never_dropped(pulls, width), forever as f32);
            (now, later, foot) = (later, now, lowest(pulls));
        }
    });
    let [later_gains, later_times] = if depth % 2 == 1 { [later_gains, later_times] } else { [gains, times] };
    // The first pull is made in any case.
    let (mean, failed) = (a / (a + b), (1.0 - lowest(1)).clamp(0.0, width as f64) as usize);
    let expected = |later: &[f32]| {
        discount * (mean * f64::from(later[failed + 1]) + (1.0 - mean) * f64::from(later[failed]))
    };
    ((mean - sure + expected(&later_gains)) / (1.0 + expected(&later_times))).max(0.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Bisection, with backward induction over every state.
    fn by_calibration(a: f64, b: f64, discount: f64) -> f64 {
        let depth = (16.0 / (1.0 - discount)) as usize;
        let is_worth_trying = |sure: f64| {
            let mut gains = vec![0.0_f64; depth + 2];
            for pulls in (0..=depth).rev() {
                for successes in 0..=pulls {
                    let mean = (a + successes as f64) / (a + b + pulls as f64);
                    let later = mean * gains[successes + 1] + (1.0 - mean) * gains[successes];
                    gains[successes] = (mean - sure + discount * later).max(0.0);
                }
            }
            gains[0] > 0.0
        };
        let halve = |(low, high): (f64, f64), _| {
            let sure = low.midpoint(high);
            if is_worth_trying(sure) { (sure, high) } else { (low, sure) }
        };
        (0..30).fold((0.0, 1.0), halve).0
    }

    #[test]
    fn the_index_is_that_of_plain_calibration() {
        let set = InstructionSet::from_env().unwrap();
        let shapes =
            [(1.0, 1.0), (0.01, 0.02), (1.0, 60.0), (40.0, 1.0), (7.5, 3.2), (3.0, 4000.0), (900.0, 1100.0)];
        for ((a, b), discount) in itertools::iproduct!(shapes, [0.0, 0.5, 0.9, 0.99]) {
            let (ours, plain) = (gittins_index(set, a, b, discount), by_calibration(a, b, discount));
            assert!((ours - plain).abs() < 1e-7, "Beta({a}, {b}) at {discount}: {ours} for {plain}");
        }
    }
}
