//! Turning costs into rewards, so that the engine and the strategies always seek the highest.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Better {
    #[default]
    Higher,
    Lower,
}

/// Maps the user's numbers to those in which higher is better. It is its own inverse.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Mirror {
    offset: f64,
    pub sign: f64,
}

impl Mirror {
    pub const NONE: Self = Self { offset: 0.0, sign: 1.0 };
    /// For costs from 0 to 1, which stay in that range.
    pub const COMPLEMENT: Self = Self { offset: 1.0, sign: -1.0 };
    pub const NEGATIVE: Self = Self { offset: 0.0, sign: -1.0 };

    #[inline(always)]
    pub fn of(self, value: f64) -> f64 {
        self.offset + self.sign * value
    }

    /// The same for a sum of `count` values.
    #[inline(always)]
    pub fn of_sum(self, count: f64, sum: f64) -> f64 {
        self.offset * count + self.sign * sum
    }

    pub fn turns(self) -> bool {
        self != Self::NONE
    }
}
