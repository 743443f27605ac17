//! Elementary functions with no branch and no table, so that loops over them become vector code.
//! Unlike the platform's, they give the same bits everywhere.

use std::f64::consts::{LN_2, LOG2_E};

/// Adding this rounds an `f64` of magnitude under 2^51 to a whole number, held in its low bits.
pub const ROUNDER: f64 = 1.5 * (1u64 << 52) as f64;
/// The step between the uniforms that 32 random bits stand for.
pub const UNIFORM_STEP: f64 = 1.0 / (1u64 << 32) as f64;

/// The larger, in one instruction. Where either is NaN, `b`.
#[inline(always)]
pub fn max<T: PartialOrd>(a: T, b: T) -> T {
    if a > b { a } else { b }
}

/// The smaller, in one instruction. Where either is NaN, `b`.
#[inline(always)]
pub fn min<T: PartialOrd>(a: T, b: T) -> T {
    if a < b { a } else { b }
}

/// Turns 32 random bits into a whole number below `count`.
#[inline(always)]
pub fn below(bits: u32, count: u32) -> u32 {
    ((u64::from(bits) * u64::from(count)) >> 32) as u32
}

/// Turns 32 random bits into a uniform in (0, 1).
#[inline(always)]
pub fn uniform(bits: u32) -> f64 {
    // A signed integer converts in one instruction.
    f64::from(bits.cast_signed()) * UNIFORM_STEP + (0.5 + 0.5 * UNIFORM_STEP)
}

/// A polynomial by Horner's rule, from its coefficients in rising order.
macro_rules! polynomial {
    ($x:expr; $last:expr) => { $last };
    ($x:expr; $first:expr, $($rest:expr),+) => { $x.mul_add(polynomial!($x; $($rest),+), $first) };
}

/// The natural logarithm.
#[inline(always)]
pub fn ln(x: f64) -> f64 {
    const SQRT_HALF: u64 = std::f64::consts::FRAC_1_SQRT_2.to_bits();
    let subnormal = x < f64::MIN_POSITIVE;
    let bits = (if subnormal { x * (1u64 << 54) as f64 } else { x }).to_bits();
    let shifted = bits.wrapping_add(1f64.to_bits() - SQRT_HALF);
    let exponent = f64::from_bits(ROUNDER.to_bits() + (shifted >> 52)) - (ROUNDER + 1023.0);
    let exponent = if subnormal { exponent - 54.0 } else { exponent };
    let mantissa = f64::from_bits((shifted & ((1 << 52) - 1)) + SQRT_HALF);
    let s = (mantissa - 1.0) / (mantissa + 1.0);
    let square = s * s;
    let series = polynomial!(square; 2.0, 2.0 / 3.0, 2.0 / 5.0, 2.0 / 7.0, 2.0 / 9.0, 2.0 / 11.0,
        2.0 / 13.0, 2.0 / 15.0, 2.0 / 17.0, 2.0 / 19.0);
    let log = exponent.mul_add(LN_2, s * series);
    let log = if x < f64::INFINITY { log } else { x };
    let log = if x == 0.0 { f64::NEG_INFINITY } else { log };
    if x < 0.0 { f64::NAN } else { log }
}

/// ln(1 + x), accurate for small x too.
#[inline(always)]
pub fn ln_1p(x: f64) -> f64 {
    let sum = 1.0 + x;
    // What the sum lost counts in full while it is near 1, and is negligible beyond.
    (x - (sum - 1.0)).mul_add(max(2.0 - sum, 0.0), ln(sum))
}

/// The exponential function.
#[inline(always)]
pub fn exp(x: f64) -> f64 {
    const LN_2_LOW: f64 = 2.319_046_813_846_299_6e-17;
    let x = min(710.0, max(-746.0, x));
    let k = x.mul_add(LOG2_E, ROUNDER) - ROUNDER;
    let r = k.mul_add(-LN_2_LOW, k.mul_add(-LN_2, x));
    let series = polynomial!(r; 1.0, 1.0, 1.0 / 2.0, 1.0 / 6.0, 1.0 / 24.0, 1.0 / 120.0, 1.0 / 720.0,
        1.0 / 5040.0, 1.0 / 40320.0, 1.0 / 362_880.0, 1.0 / 3_628_800.0, 1.0 / 39_916_800.0,
        1.0 / 479_001_600.0, 1.0 / 6_227_020_800.0);
    // Two factors, since 2^k itself may be out of range.
    let half = k.mul_add(0.5, ROUNDER) - ROUNDER;
    let power_of_two = |k: f64| f64::from_bits((k + (ROUNDER + 1023.0)).to_bits() << 52);
    series * power_of_two(half) * power_of_two(k - half)
}

/// The logarithm of a positive, normal `f32`.
#[inline(always)]
pub fn ln_f32(x: f32) -> f32 {
    let (exponent, f) = ln_parts_f32(x);
    f.mul_add(f.mul_add(ln_tail_f32(f), 1.0), exponent * LN_2 as f32)
}

/// x as 2^exponent × (1 + f), with f near 0.
#[inline(always)]
fn ln_parts_f32(x: f32) -> (f32, f32) {
    const SQRT_HALF: i32 = std::f32::consts::FRAC_1_SQRT_2.to_bits().cast_signed();
    let bits = x.to_bits().cast_signed();
    let exponent = bits.wrapping_sub(SQRT_HALF) >> 23;
    (exponent as f32, f32::from_bits(bits.wrapping_sub(exponent << 23).cast_unsigned()) - 1.0)
}

/// (ln(1 + f) - f) / f².
#[inline(always)]
fn ln_tail_f32(f: f32) -> f32 {
    polynomial!(f; -0.499_999_82, 0.333_339_33, -0.250_025_84, 0.199_634_76, -0.165_517_94, 0.148_837, -0.144_268_42, 0.089_794_345)
}

/// x - ln(1 + x), accurate for small x too. Below -1, it is as just above.
#[inline(always)]
pub fn ln_1p_shortfall_f32(x: f32) -> f32 {
    let (exponent, f) = ln_parts_f32(max(1.0 + x, f32::EPSILON));
    let f = if exponent == 0.0 { x } else { f };
    (-f * f).mul_add(ln_tail_f32(f), exponent.mul_add(-LN_2 as f32, x - f))
}

/// The logarithm of the uniform that 32 random bits stand for.
#[inline(always)]
pub fn ln_uniform(bits: u32) -> f32 {
    const STEP: f32 = UNIFORM_STEP as f32;
    ln_f32((bits as f32).mul_add(STEP, 0.5 * STEP))
}

/// The same as [`ln_1p`], for an `f32`.
#[inline(always)]
pub fn ln_1p_f32(x: f32) -> f32 {
    let sum = 1.0 + x;
    (x - (sum - 1.0)).mul_add(max(2.0 - sum, 0.0), ln_f32(sum))
}

/// exp(x) as 2^k and the share by which it exceeds that, for x up to 88. Below -87, the power is 0.
#[inline(always)]
fn exp_parts_f32(x: f32) -> (f32, f32) {
    const ROUNDER: f32 = 1.5 * (1 << 23) as f32 + 127.0;
    const LN_2_LOW: f32 = (LN_2 - LN_2 as f32 as f64) as f32;
    let x = max(-88.0, x);
    let biased = x.mul_add(LOG2_E as f32, ROUNDER);
    let k = biased - ROUNDER;
    let r = k.mul_add(-LN_2_LOW, k.mul_add(-LN_2 as f32, x));
    let series = polynomial!(r; 1.0, 0.5, 0.166_665_43, 0.041_666_28, 0.008_366_583, 0.001_394_644_5);
    (f32::from_bits(biased.to_bits() << 23), r * series)
}

/// The exponential of an `f32` up to 88.
#[inline(always)]
pub fn exp_f32(x: f32) -> f32 {
    let (power, excess) = exp_parts_f32(x);
    power.mul_add(excess, power)
}

/// exp(x) - 1, accurate for small x too.
#[inline(always)]
pub fn exp_m1_f32(x: f32) -> f32 {
    let (power, excess) = exp_parts_f32(x);
    power.mul_add(excess, power - 1.0)
}

/// The sine and cosine of πx, for x from -1/2 to 1/2.
#[inline(always)]
pub fn sin_cos_pi_f32(x: f32) -> (f32, f32) {
    let square = x * x;
    let sin = polynomial!(square; 3.141_592_5, -5.167_707, 2.550_031_4, -0.598_045_2, 0.077_220_13);
    let cos = polynomial!(square; 0.999_999_94, -4.934_793, 4.058_412, -1.331_880_2, 0.219_696_79);
    (x * sin, cos)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn assert_near(ours: impl Fn(f64) -> f64, exact: fn(f64) -> f64, at: impl Fn(f64) -> f64, error: f64) {
        for x in (0..=20_000).map(|step| at(f64::from(step) / 20_000.0)) {
            assert!((ours(x) - exact(x)).abs() <= error * exact(x).abs(), "at {x}: {}", ours(x));
        }
    }

    #[test]
    fn f64_functions_are_accurate_to_rounding() {
        assert_near(ln, libm::log, |u| libm::exp(1450.0 * u - 742.0), 6e-16);
        assert_near(ln, libm::log, |u| 0.5 + u, 6e-16);
        assert_near(exp, libm::exp, |u| 1415.0 * u - 706.0, 4e-16);
    }

    #[test]
    fn f64_functions_keep_their_limits() {
        assert_eq!([ln(0.0), ln(f64::INFINITY), ln(1.0)], [f64::NEG_INFINITY, f64::INFINITY, 0.0]);
        assert_eq!([exp(f64::NEG_INFINITY), exp(800.0), exp(0.0)], [0.0, f64::INFINITY, 1.0]);
        assert!([ln(-1.0), ln(f64::NAN), exp(f64::NAN)].iter().all(|x| x.is_nan()));
    }

    #[test]
    fn f32_functions_are_accurate_to_rounding() {
        let in_f32 = |f: fn(f32) -> f32| move |x: f64| f64::from(f(x as f32));
        let spread = |from: f64, to: f64| move |u: f64| f64::from(libm::exp(from + u * (to - from)) as f32);
        assert_near(in_f32(ln_f32), libm::log, spread(-80.0, 80.0), 3e-7);
        assert_near(in_f32(ln_1p_f32), libm::log1p, spread(-40.0, 40.0), 3e-7);
        assert_near(in_f32(exp_f32), libm::exp, |u| -spread(-20.0, 4.4)(u), 3e-7);
        assert_near(in_f32(exp_m1_f32), libm::expm1, |u| -spread(-40.0, 6.0)(u), 3e-7);
        for x in (-1000..=1000).map(|step| step as f32 / 2000.0) {
            let ((sin, cos), exact) = (sin_cos_pi_f32(x), libm::sincos(std::f64::consts::PI * f64::from(x)));
            assert!((f64::from(sin) - exact.0).abs() < 2e-7 && (f64::from(cos) - exact.1).abs() < 2e-7);
        }
    }
}
