//! What the best single column of a table has paid so far.

use super::Mirror;
use super::data::RewardTable;
use crate::simd::math::max;

pub struct BestColumn<'a> {
    rows: std::slice::ChunksExact<'a, f64>,
    mirror: Mirror,
    totals: Vec<f64>,
    /// The largest of the columns' totals, and how much the last row raised it.
    pub total: f64,
    pub gain: f64,
}

impl<'a> BestColumn<'a> {
    pub(super) fn new(table: &'a RewardTable, mirror: Mirror) -> Self {
        let arms = table.names.len();
        Self {
            rows: table.rewards.chunks_exact(arms),
            mirror,
            totals: vec![0.0; arms],
            total: 0.0,
            gain: 0.0,
        }
    }

    pub(super) fn add_next_row(&mut self) {
        let row = self.rows.next().expect("the horizon is within the table");
        let mut gain = f64::NEG_INFINITY;
        for (total, reward) in self.totals.iter_mut().zip(row.iter().map(|&reward| self.mirror.of(reward))) {
            // Measured from the best total, the gain of a column that stays best is its reward, exactly.
            gain = max(gain, (*total - self.total) + reward);
            *total += reward;
        }
        (self.total, self.gain) = (self.totals.iter().copied().fold(f64::NEG_INFINITY, max), gain);
    }
}
