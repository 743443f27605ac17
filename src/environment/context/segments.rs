//! Visitors from several segments, in each of which the arms have means of their own.

use super::Features;
use crate::environment::{Environment, Means, Shape};
use crate::random::{Lanes, Purpose, RandomBits, StreamKey};
use crate::simd::math::{UNIFORM_STEP, max};
use crate::simd::{InstructionSet, Row, vectorized};
use itertools::izip;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Segments {
    pub names: Vec<String>,
    /// They add up to 1.
    pub shares: Vec<f64>,
    /// An environment with an arm for each *pair* of a segment and an arm, segment by segment.
    pub pairs: Environment,
}

impl Segments {
    pub fn arms(&self) -> usize {
        self.pairs.arm_count() / self.shares.len()
    }

    /// Each arm's average over the visitors, of a value for each pair.
    pub fn averages(&self, of_pairs: &[f64]) -> Vec<f64> {
        let mut averages = vec![0.0; self.arms()];
        for (share, values) in izip!(&self.shares, of_pairs.chunks_exact(self.arms())) {
            izip!(&mut averages, values).for_each(|(average, value)| *average += share * value);
        }
        averages
    }

    /// How much better a round is with each segment's best arm than with the best single arm.
    pub fn gain_in(&self, trial: StreamKey) -> f64 {
        let means = Vec::from_iter(
            self.pairs.first_means(trial).into_iter().map(|mean| self.pairs.mirror().of(mean)),
        );
        let gaps = means.chunks_exact(self.arms()).flat_map(|means| {
            let best = means.iter().copied().fold(f64::MIN, max);
            means.iter().map(move |mean| best - mean)
        });
        self.averages(&Vec::from_iter(gaps)).into_iter().fold(f64::MAX, f64::min)
    }
}

pub struct SegmentSampler {
    set: InstructionSet,
    bits: RandomBits,
    /// The highest draw that falls in each segment or an earlier one, if any does. The last segment takes the rest.
    ends: Vec<Option<u32>>,
}

impl SegmentSampler {
    pub fn new(segments: &Segments, lanes: &Lanes) -> Self {
        let running = segments.shares.iter().scan(0.0, |total, share| {
            *total += share;
            Some((*total / UNIFORM_STEP).round() as u64)
        });
        let ends =
            running.take(segments.shares.len() - 1).map(|draws| draws.checked_sub(1).map(|last| last as u32));
        Self { set: lanes.set, bits: RandomBits::new(lanes, Purpose::Contexts, 1), ends: ends.collect() }
    }

    /// The features are one-hot, and must be those of the last `segments`, or all 0.
    pub fn draw(&mut self, segments: &mut Row<u32>, mut features: Option<&mut Features>) {
        let (bits, ends) = (self.bits.draw(), &*self.ends);
        let segments = &mut segments[..bits.len()];
        let mut mark = |segments: &[u32], value| {
            if let Some(features) = &mut features {
                segments
                    .iter()
                    .enumerate()
                    .for_each(|(lane, &segment)| features.set(lane, segment as usize, value));
            }
        };
        mark(segments, 0.0);
        vectorized!(self.set, {
            segments.fill(ends.partition_point(Option::is_none) as u32);
            for &end in ends.iter().flatten() {
                izip!(&mut *segments, bits).for_each(|(segment, &bits)| *segment += u32::from(bits > end));
            }
        });
        mark(segments, 1.0);
    }
}

/// The mirrored means of each pair, and the best of each segment, in a group of trials.
pub struct SegmentMeans {
    pub arms: usize,
    pub shapes: Vec<Shape>,
    /// Lane by lane, or only once where every lane has the same.
    means: Vec<PairMean>,
    lane_stride: usize,
}

#[derive(Clone, Copy)]
pub struct PairMean {
    pub own: f64,
    /// That of the best arm in its segment.
    pub best: f64,
}

impl SegmentMeans {
    pub fn new(segments: &Segments, lanes: &Lanes) -> Self {
        let (arms, pairs, is_shared) =
            (lanes.arms, segments.pairs.arm_count(), segments.pairs.has_fixed_means());
        let (all, mut means) = (Means::new(&segments.pairs, &lanes.with_arms(pairs)), Vec::new());
        for lane in 0..if is_shared { 1 } else { lanes.width } {
            for segment in Vec::from_iter(all.grid().lane(lane, lanes.width)).chunks_exact(arms) {
                let best = segment.iter().copied().fold(f64::MIN, max);
                means.extend(segment.iter().map(|&own| PairMean { own, best }));
            }
        }
        Self { arms, shapes: all.shapes, means, lane_stride: if is_shared { 0 } else { pairs } }
    }

    /// Each pair's.
    #[inline(always)]
    pub fn of_lane(&self, lane: usize) -> &[PairMean] {
        &self.means[lane * self.lane_stride..][..self.shapes.len()]
    }

    #[inline(always)]
    pub fn of(&self, lane: usize, pair: u32) -> PairMean {
        self.means[lane * self.lane_stride + pair as usize]
    }
}
