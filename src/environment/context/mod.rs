//! Contexts: what is known of a round before its arm is chosen, and on which the arms' means depend.

mod classes;
mod features;
mod fresh;
mod linear;
mod segments;

pub use features::{FeatureLayout, Features};
pub use linear::{ArmFeatures, Linear, Theta};
pub use segments::{PairMean, SegmentMeans, Segments};

use super::{Environment, Means, Source};
use crate::random::Lanes;
use crate::simd::Row;
use classes::RowSampler;
use fresh::FreshFeatures;
use segments::SegmentSampler;

/// Draws each lane's context, where that differs from round to round.
pub(super) enum ContextSampler<'a> {
    Segments(SegmentSampler),
    Classes(RowSampler<'a>),
    Fresh(FreshFeatures),
}

impl<'a> ContextSampler<'a> {
    pub fn new(environment: &'a Environment, lanes: &Lanes) -> Option<Self> {
        match &environment.source {
            Source::Segments(segments) => Some(Self::Segments(SegmentSampler::new(segments, lanes))),
            Source::Classes { data } => Some(Self::Classes(RowSampler::new(&data.content, lanes))),
            Source::Linear(linear) => FreshFeatures::new(linear, lanes).map(Self::Fresh),
            _ => None,
        }
    }

    /// Sets the `features` if they are wanted, and each lane's segment or row in `numbers`.
    pub fn draw(&mut self, numbers: &mut Row<u32>, features: Option<&mut Features>, means: &mut Means) {
        match self {
            Self::Segments(sampler) => sampler.draw(numbers, features),
            Self::Classes(sampler) => sampler.draw(numbers, features),
            Self::Fresh(sampler) => means.replace(|means| sampler.draw(features, means)),
        }
    }
}

/// Each lane's segment in round after round, just as a world draws them.
pub struct Visitors(SegmentSampler, Row<u32>);

impl Visitors {
    pub fn new(segments: &Segments, lanes: &Lanes) -> Self {
        Self(SegmentSampler::new(segments, lanes), Row::of(0))
    }

    pub fn draw(&mut self) -> &Row<u32> {
        self.0.draw(&mut self.1, None);
        &self.1
    }
}

impl Environment {
    pub fn segments(&self) -> Option<&Segments> {
        if let Source::Segments(segments) = &self.source { Some(segments) } else { None }
    }

    /// The one whose arms pay the rewards: with segments, that of the pairs.
    pub fn paying(&self) -> &Self {
        self.segments().map_or(self, |segments| &segments.pairs)
    }

    pub fn has_contexts(&self) -> bool {
        matches!(self.source, Source::Segments(_) | Source::Linear(_) | Source::Classes { .. })
    }

    /// Whether each round has a context of its own, so that no one arm need be best.
    pub fn contexts_vary(&self) -> bool {
        self.has_contexts() && !self.feature_layout().is_fixed
    }

    /// With no context there is one feature, which is always 1.
    pub fn feature_layout(&self) -> FeatureLayout {
        let shared = |dimension| FeatureLayout { dimension, rows: 1, is_per_arm: false, is_fixed: false };
        match &self.source {
            Source::Segments(segments) => shared(segments.shares.len()),
            Source::Classes { data } => shared(data.dimension),
            Source::Linear(linear) => linear.layout(),
            _ => FeatureLayout::CONSTANT,
        }
    }
}
