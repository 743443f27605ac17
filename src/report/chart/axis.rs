//! What an axis measures, and how.

#[derive(Clone, serde::Serialize)]
pub struct Axis {
    pub label: String,
    pub log: bool,
    /// Whether the values are shares, to be shown as percentages.
    pub percent: bool,
    /// Values that the range includes, whatever the data.
    pub includes: Vec<f64>,
}

impl Axis {
    pub fn linear(label: &str) -> Self {
        Self { label: label.into(), log: false, percent: false, includes: vec![] }
    }

    pub fn with_zero(label: &str) -> Self {
        Self { includes: vec![0.0], ..Self::linear(label) }
    }

    pub fn log(label: &str) -> Self {
        Self { log: true, ..Self::linear(label) }
    }

    pub fn share(label: &str) -> Self {
        Self { percent: true, includes: vec![0.0, 1.0], ..Self::linear(label) }
    }
}
