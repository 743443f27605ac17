//! The heads among so many fair coins, for each arm of each lane.
//!
//! The count is the binomial's quantile at a normal draw. Cornish and Fisher's expansion gives it, unless that
//! falls within its error bound of a whole number. The true distribution function then decides.

use super::{Lanes, Normals, Purpose};
use crate::probability::{LogitBeta, normal_tail};
use crate::simd::math::max;
use crate::simd::{InstructionSet, VECTOR, vectorized};
use itertools::izip;

pub struct CoinFlips {
    set: InstructionSet,
    normals: Normals,
}

impl CoinFlips {
    pub fn new(lanes: &Lanes) -> Self {
        Self { set: lanes.set, normals: Normals::new(lanes, Purpose::Draws, lanes.arms) }
    }

    /// The numbers of `coins` are whole.
    pub fn draw(&mut self, coins: &[f64], heads: &mut [f64]) {
        let normals = self.normals.draw();
        vectorized!(self.set, {
            izip!(&mut *heads, coins, normals)
                .for_each(|(heads, &coins, &z)| *heads = by_expansion(coins, z));
            for (first, heads) in izip!((0..).step_by(VECTOR), heads.as_chunks_mut::<VECTOR>().0) {
                if heads.iter().fold(false, |any, &heads| any | (heads < 0.0)) {
                    for (slot, heads) in izip!(first.., heads).filter(|(_, heads)| **heads < 0.0) {
                        *heads = by_distribution(coins[slot], normals[slot].into());
                    }
                }
            }
        });
    }
}

/// It is -1 where the expansion leaves the count in doubt.
#[inline(always)]
fn by_expansion(coins: f64, z: f32) -> f64 {
    let (root, square) = (max(coins as f32, 1.0).sqrt(), z * z);
    let inverse = 1.0 / root;
    let bent = z * (1.0 - (square - 1.0) * inverse * inverse * (1.0 / 12.0));
    let error = (0.08 + 0.003 * square * square * square) * inverse * inverse * inverse;
    let count = 0.5 * f64::from(root).mul_add(f64::from(bent), coins + 1.0);
    let is_in_doubt = (count - count.floor() - 0.5).abs() > 0.5 - f64::from(error);
    if coins == 0.0 {
        0.0
    } else if is_in_doubt {
        -1.0
    } else {
        count.floor()
    }
}

fn by_distribution(coins: f64, z: f64) -> f64 {
    let tail = normal_tail(z.abs());
    let has_at_least = |heads: f64| {
        heads <= 0.5 * coins || tail < LogitBeta::new(coins - heads + 1.0, heads).mass_above(0.0)
    };
    let mut heads = (0.5 * (coins + z.abs() * coins.sqrt())).ceil().min(coins);
    while !has_at_least(heads) {
        heads -= 1.0;
    }
    while heads < coins && has_at_least(heads + 1.0) {
        heads += 1.0;
    }
    if z < 0.0 { coins - heads } else { heads }
}

#[cfg(test)]
mod tests {
    use super::*;
    use statrs::distribution::{Binomial, DiscreteCDF};

    #[test]
    fn the_count_is_the_quantile_on_both_sides_of_every_step() {
        for coins in (1..70).chain([100, 333, 1000, 20_001]) {
            let binomial = Binomial::new(0.5, coins).unwrap();
            for heads in coins / 2 + 1..=coins {
                let step = crate::probability::normal_critical_value(binomial.sf(heads - 1));
                for (shift, sign) in itertools::iproduct!([-1e-5, 1e-5], [1.0, -1.0]).filter(|_| step < 7.0) {
                    let above = heads - u64::from(shift < 0.0);
                    let (z, exact) =
                        (sign * (step + shift), if sign > 0.0 { above } else { coins - above } as f64);
                    assert_eq!(by_distribution(coins as f64, z), exact, "{coins} coins at {z}");
                    assert!(
                        [-1.0, exact].contains(&by_expansion(coins as f64, z as f32)),
                        "{coins} coins at {z}"
                    );
                }
            }
            for z in (1..700).map(|step| step as f32 / 100.0) {
                let exact = by_distribution(coins as f64, z.into());
                assert!([-1.0, exact].contains(&by_expansion(coins as f64, z)), "{coins} coins at {z}");
            }
        }
    }
}
