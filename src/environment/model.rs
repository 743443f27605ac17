//! The models that a strategy can have of its rewards, and which of them fit.

/// The values of a strategy's key `family`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Model {
    Bernoulli,
    Gaussian,
    Poisson,
    Exponential,
    Revenue,
    Student,
}

/// What is true of every reward of an environment.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Support {
    pub never_negative: bool,
    pub never_zero: bool,
    pub whole: bool,
}

impl Model {
    pub const ALL: [Self; 6] =
        [Self::Bernoulli, Self::Gaussian, Self::Poisson, Self::Exponential, Self::Revenue, Self::Student];

    pub fn name(self) -> &'static str {
        match self {
            Self::Bernoulli => "bernoulli",
            Self::Gaussian => "gaussian",
            Self::Poisson => "poisson",
            Self::Exponential => "exponential",
            Self::Revenue => "revenue",
            Self::Student => "student",
        }
    }

    /// What the model needs of the rewards, if they lack it. A Bernoulli model's need is that of its strategy.
    pub fn unmet_need(self, Support { never_negative, never_zero, whole }: Support) -> Option<&'static str> {
        let (is_met, need) = match self {
            Self::Bernoulli | Self::Gaussian | Self::Student => return None,
            Self::Poisson => (never_negative && whole, "counts: 0, 1, 2, ..."),
            Self::Exponential => (never_negative && never_zero, "above 0"),
            Self::Revenue => (never_negative, "0 or more"),
        };
        (!is_met).then_some(need)
    }
}

impl Support {
    pub const REAL: Self = Self { never_negative: false, never_zero: false, whole: false };
    pub const COUNTS: Self = Self { never_negative: true, never_zero: false, whole: true };

    pub(super) fn of(rewards: impl Iterator<Item = f64>) -> Self {
        rewards.fold(Self { never_zero: true, ..Self::COUNTS }, |so_far, reward| Self {
            never_negative: so_far.never_negative & (reward >= 0.0),
            never_zero: so_far.never_zero & (reward != 0.0),
            whole: so_far.whole & (reward as i64 as f64 == reward),
        })
    }
}
