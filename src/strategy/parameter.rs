//! The keys that a strategy takes, and the values that they allow.

use super::FastPath;
use crate::environment::Rewards;
use crate::expression::{Bounds, number_text};
use serde::{Deserialize, Serialize};
use std::fmt;

/// One key of a strategy. The spec's checks, `regret strategies` and the docs all read this record.
#[derive(Debug)]
pub struct Parameter {
    pub name: &'static str,
    pub help: &'static str,
    pub domain: Domain,
    pub default: Fallback,
    /// The fast paths that are still valid when a strategy has this key. A new key keeps none until it says so.
    pub(super) keeps: &'static [FastPath],
}

/// The values that a key allows.
#[derive(Debug, Clone, Copy)]
pub enum Domain {
    Number(Bounds),
    Flag,
    /// One of these words.
    Word(fn() -> Vec<&'static str>),
    /// A pair of numbers for each arm.
    Pairs(Bounds),
    /// One arm, by its name or its number.
    Arm,
    /// A share for each of some arms. The setting has a pair of the arm's number and its share for each.
    Shares,
    /// A number, or an expression in t.
    OfTime(Bounds),
    Formula,
    /// Names, each for a number or for a part of a formula.
    Parts,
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
            Self::Number(number) => f.write_str(&number_text(*number)),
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
        Self::new(name, Domain::Number(bounds), default, help)
    }

    pub(super) const fn new(
        name: &'static str,
        domain: Domain,
        default: Fallback,
        help: &'static str,
    ) -> Self {
        Self { name, help, domain, default, keeps: &[] }
    }

    pub(super) const fn keeping(self, keeps: &'static [FastPath]) -> Self {
        Self { keeps, ..self }
    }
}
