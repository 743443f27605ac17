//! How long each lane's reward from one round takes to arrive.

use crate::environment::{Environment, RandomDelay};
use crate::random::{Lanes, Purpose, RandomBits};
use crate::simd::math::{ln, uniform};
use crate::simd::{InstructionSet, Row, vectorized};
use itertools::izip;

pub struct Delays {
    set: InstructionSet,
    random: Option<(RandomDelay, RandomBits)>,
    /// The mean of an exponential whose whole part is the delay.
    scale: f64,
    row: Row<f64>,
}

impl Delays {
    pub fn new(&Environment { delay, random_delay, .. }: &Environment, lanes: &Lanes) -> Self {
        Self {
            set: lanes.set,
            random: random_delay.map(|delay| (delay, RandomBits::new(lanes, Purpose::Delays, 1))),
            scale: random_delay.map_or(0.0, |delay| -1.0 / delay.ln_survival()),
            row: Row::of(delay as f64),
        }
    }

    /// Those of the next round. A reward that never arrives has an infinite delay.
    #[inline]
    pub fn draw(&mut self) -> &Row<f64> {
        if let Some((delay, bits)) = &mut self.random {
            let (bits, scale, longest) = (bits.draw(), self.scale, delay.max.unwrap_or(u64::MAX) as f64);
            vectorized!(self.set, {
                for (delay, &bits) in izip!(&mut *self.row, bits) {
                    let drawn = (-ln(uniform(bits)) * scale).floor();
                    *delay = if drawn <= longest { drawn } else { f64::INFINITY };
                }
            });
        }
        &self.row
    }
}
