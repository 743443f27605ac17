//! A cell's totals at each recorded round.
//!
//! A million rounds would take gigabytes. So they are cut into segments, which can each be compressed:
//! neighbouring rounds have much the same totals.

use super::Sum;
use super::histogram::Histogram;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use std::borrow::Cow;

/// Aggregates at one round.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct RoundTotals {
    pub regret: Sum,
    pub regret_squared: Sum,
    pub regrets: Histogram,
    pub expected: Sum,
    pub optimal: u64,
    pub gap: Sum,
    pub mean: Sum,
}

/// Aggregates at some consecutive recorded rounds.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct CurveTotals {
    pub points: Vec<RoundTotals>,
    /// Pulls so far, by round and then arm.
    pub pulls: Vec<u128>,
}

/// A part of a curve. It may be plain or compressed in memory, and is always compressed when saved.
#[derive(Clone)]
pub enum Segment {
    Plain(CurveTotals),
    Compressed(Vec<u8>),
}

impl CurveTotals {
    pub fn new(rounds: usize, arms: usize) -> Self {
        Self { points: vec![RoundTotals::default(); rounds], pulls: vec![0; rounds * arms] }
    }

    fn merge(&mut self, other: &Self) {
        for (ours, theirs) in self.points.iter_mut().zip(&other.points) {
            ours.regret += theirs.regret;
            ours.regret_squared += theirs.regret_squared;
            ours.regrets.merge(&theirs.regrets);
            ours.expected += theirs.expected;
            ours.optimal += theirs.optimal;
            ours.gap += theirs.gap;
            ours.mean += theirs.mean;
        }
        self.pulls.iter_mut().zip(&other.pulls).for_each(|(ours, theirs)| *ours += theirs);
    }

    pub fn compressed(&self) -> Vec<u8> {
        let mut bytes = lz4_flex::block::compress_prepend_size(
            &postcard::to_stdvec(self).expect("totals are plain data"),
        );
        bytes.shrink_to_fit();
        bytes
    }
}

impl Segment {
    pub fn points(&self) -> Cow<'_, CurveTotals> {
        match self {
            Self::Plain(points) => Cow::Borrowed(points),
            Self::Compressed(bytes) => {
                let bytes = lz4_flex::block::decompress_size_prepended(bytes).ok();
                Cow::Owned(
                    bytes
                        .and_then(|bytes| postcard::from_bytes(&bytes).ok())
                        .expect("saved work has checksums"),
                )
            }
        }
    }

    /// The result is compressed if either is.
    pub fn merge(&mut self, other: Self) {
        if let (Self::Plain(ours), Self::Plain(theirs)) = (&mut *self, &other) {
            return ours.merge(theirs);
        }
        let mut points = self.points().into_owned();
        points.merge(&other.points());
        *self = Self::Compressed(points.compressed());
    }

    /// The memory that this holds.
    pub fn bytes(&self) -> usize {
        match self {
            Self::Plain(CurveTotals { points, pulls }) => {
                let histograms: usize = points.iter().map(|point| point.regrets.bytes()).sum();
                histograms + size_of_val(&**points) + size_of_val(&**pulls)
            }
            Self::Compressed(bytes) => bytes.len(),
        }
    }
}

impl Serialize for Segment {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Plain(points) => serializer.serialize_bytes(&points.compressed()),
            Self::Compressed(bytes) => serializer.serialize_bytes(bytes),
        }
    }
}

impl<'de> Deserialize<'de> for Segment {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        <&[u8]>::deserialize(deserializer).map(|bytes| Self::Compressed(bytes.to_vec()))
    }
}
