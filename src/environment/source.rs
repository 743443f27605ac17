//! Where an environment's rewards come from.

use super::{Arms, Change, Family, Input, Linear, Segments, Shrinkage, data};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Source {
    Arms {
        family: &'static Family,
        arms: Vec<Arms>,
        changes: Vec<Change>,
        drift: f64,
    },
    /// A table's rows as a sample, with regret against the columns' means. Only format 1 leaves them unshuffled.
    Table {
        data: Input<data::RewardTable>,
        shuffle: bool,
    },
    /// A table's rows in order, with regret against the best column in hindsight. The `means` and the `range`
    /// of rewards are those up to the horizon.
    Sequence {
        data: Input<data::RewardTable>,
        means: Arc<Vec<f64>>,
        range: [f64; 2],
    },
    Log {
        data: Input<data::Log>,
        #[serde(default)]
        shrinkage: Option<Arc<Shrinkage>>,
    },
    Segments(Box<Segments>),
    Linear(Linear),
    /// Its `means` are the classes' shares of the rows.
    Classes {
        data: Input<data::Labelled>,
    },
}

impl Source {
    pub fn sequence(data: Input<data::RewardTable>, horizon: u64) -> Self {
        let (means, range) = data.first_rows(horizon);
        Self::Sequence { data, means: Arc::new(means), range }
    }

    /// The arms' means, where they come from a file.
    pub fn file_means(&self) -> Option<&[f64]> {
        match self {
            Self::Arms { .. } | Self::Segments(_) | Self::Linear(_) => None,
            Self::Log { shrinkage: Some(shrinkage), .. } => Some(&shrinkage.means),
            Self::Table { data: Input { means, .. }, .. }
            | Self::Sequence { means, .. }
            | Self::Classes { data: Input { means, .. } }
            | Self::Log { data: Input { means, .. }, .. } => Some(means),
        }
    }
}
