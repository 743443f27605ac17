//! The keys that a strategy takes, and the values that they allow.

use crate::environment::Rewards;
use serde::{Deserialize, Serialize};
use std::fmt;

/// One key of a strategy. The spec's checks, `regret strategies` and the docs all read this record.
#[derive(Debug)]
pub struct Parameter {
    pub name: &'static str,
    pub help: &'static str,
    pub domain: Domain,
    pub default: Fallback,
}

/// The values that a key allows.
#[derive(Debug, Clone, Copy)]
pub enum Domain {
    Number(Bounds),
    Flag,
    Word(&'static [&'static str]),
    /// A pair of numbers for each arm.
    Pairs(Bounds),
    Formula,
}

/// What a key is when the spec leaves it out.
#[derive(Debug, Clone, Copy)]
pub enum Fallback {
    Required,
    Number(f64),
    /// This number on rewards from 0 to 1. On others, it is multiplied by their sd to this power, so that a
    /// change of units changes no choice.
    Scaled(f64, i32),
    /// The sd of the rewards.
    RewardSd,
    Flag(bool),
    Word(&'static str),
    /// No value, or one that is worked out. The text says what that means.
    Unset(&'static str),
}

/// A range of finite numbers, ends included.
#[derive(Debug, Clone, Copy)]
pub struct Bounds {
    pub least: f64,
    pub most: f64,
    pub whole: bool,
}

impl Bounds {
    pub const SHARE: Self = Self::real(0.0, 1.0);
    /// Numbers this large still square and sum without overflow in single precision.
    pub const ANY: Self = Self::real(-1e15, 1e15);
    pub const NOT_NEGATIVE: Self = Self::real(0.0, 1e15);
    pub const POSITIVE: Self = Self::real(1e-15, 1e15);
    /// For keys in the rewards' unit, its inverse or its square.
    pub const SCALED: Self = Self::real(1e-32, 1e32);
    pub const SHAPE: Self = Self::real(1e-6, 1e9);
    pub const COUNT: Self = Self::whole(0.0, 1e12);
    pub const ROUNDS: Self = Self::whole(1.0, 1e12);

    pub const fn real(least: f64, most: f64) -> Self {
        Self { least, most, whole: false }
    }

    pub const fn whole(least: f64, most: f64) -> Self {
        Self { least, most, whole: true }
    }

    pub fn allows(self, number: f64) -> bool {
        (self.least..=self.most).contains(&number) && !(self.whole && number.fract() != 0.0)
    }
}

impl fmt::Display for Bounds {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let [least, most] = [self.least, self.most].map(Setting::Number);
        write!(f, "a {}number from {least} to {most}", if self.whole { "whole " } else { "" })
    }
}

/// The value of one key.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Setting {
    Flag(bool),
    Number(f64),
    Text(String),
    Pairs(Vec<[f64; 2]>),
}

impl fmt::Display for Setting {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Flag(flag) => flag.fmt(f),
            Self::Number(x) => {
                let (plain, scientific) = (x.to_string(), format!("{x:e}"));
                f.write_str(if plain.len() > scientific.len() + 3 { &scientific } else { &plain })
            }
            Self::Text(text) => f.write_str(text),
            Self::Pairs(pairs) => {
                let pair =
                    |pair: &[f64; 2]| format!("[{}, {}]", Self::Number(pair[0]), Self::Number(pair[1]));
                write!(f, "[{}]", pairs.iter().map(pair).collect::<Vec<_>>().join(", "))
            }
        }
    }
}

impl Parameter {
    /// The default, where it follows the `sd` of these rewards.
    pub fn scaled_default(&self, rewards: Rewards, sd: f64) -> Option<f64> {
        match self.default {
            Fallback::Scaled(number, power) if rewards == Rewards::Any => {
                Some(number * libm::pow(sd, power.into()))
            }
            Fallback::RewardSd => Some(sd),
            _ => None,
        }
    }
    pub(super) const fn number(
        name: &'static str,
        bounds: Bounds,
        default: Fallback,
        help: &'static str,
    ) -> Self {
        Self { name, help, domain: Domain::Number(bounds), default }
    }
}
