//! An environment as a group of trials meets it, round by round.

use super::context::ContextSampler;
use super::hindsight::BestColumn;
use super::sampler::{Pulls, RewardSampler, draw_mirrored, sampler};
use super::{Environment, Features, MeanError, Means, Mirror, Null, SegmentMeans, Source};
use crate::random::Lanes;
use crate::simd::{InstructionSet, MAX_WIDTH, Row, gather, lanes_in, locate, vectorized};

/// All of its means and rewards are mirrored, so that higher is better.
pub struct World<'a> {
    set: InstructionSet,
    width: usize,
    pub sampler: Box<dyn RewardSampler + 'a>,
    /// Between the world's numbers and the sampler's.
    mirror: Mirror,
    /// Only for a file whose rewards are paid as they are. Other rewards follow from the means.
    null: Option<Null>,
    pub means: Means<'a>,
    /// Each arm's mean, where it is the same in every lane and round. This copy is small enough to stay in cache.
    pub fixed_means: Option<Vec<f64>>,
    /// For a table in order, whose regret is measured against this in place of the best mean.
    pub best_column: Option<BestColumn<'a>>,
    /// The slot of the arm that each lane pulled last, and that arm's mean.
    pub slots: Row<u32>,
    pub pulled_means: Row<f64>,
    contexts: Option<ContextSampler<'a>>,
    /// The round whose contexts have been drawn.
    context_round: u64,
    /// Each lane's segment, or its row of labelled data.
    context_numbers: Row<u32>,
    /// Only for a strategy that reads them.
    pub features: Option<Features>,
    segment_means: Option<SegmentMeans>,
    /// With segments, the pair that each lane pulled last.
    pairs: Row<u32>,
    /// With segments or classes, the best mean in each lane's context. The `means` are then averages.
    context_best: Option<Box<Row<f64>>>,
}

/// What it takes to pay pulls that are all of one segment, apart from the world's own rounds.
pub struct OneSegment<'a> {
    segment: u32,
    sampler: Box<dyn RewardSampler + 'a>,
    /// The slot of the arm that each lane pulled last.
    pub slots: Row<u32>,
}

impl<'a> OneSegment<'a> {
    pub fn new(environment: &'a Environment, segment: usize, lanes: &Lanes) -> Self {
        Self { segment: segment as u32, sampler: sampler(environment, lanes), slots: Row::of(0) }
    }

    pub fn pay(&mut self, world: &World, arms: &Row<u32>, rewards: &mut Row<f64>) {
        let (table, width) = (world.segment_means.as_ref().expect("the world has segments"), world.width);
        let (mut pairs, mut means) = (Row::of(0), Row::of(0.0));
        vectorized!(world.set, |simd| locate(simd, arms, &mut self.slots, width));
        for lane in 0..width {
            pairs[lane] = self.segment * table.arms as u32 + arms[lane];
            means[lane] = table.of(lane, pairs[lane]).own;
        }
        let pulls = Pulls { round: 0, arms: &pairs[..width], means: &means[..width], shapes: &table.shapes };
        draw_mirrored(&mut *self.sampler, world.mirror, pulls, &mut rewards[..width]);
    }
}

impl<'a> World<'a> {
    /// The trials' means come from the streams of `lanes`, and their rewards from those of `branch`. A trial
    /// that goes on in another group keeps its means, and gets a new branch.
    pub fn new(environment: &'a Environment, lanes: &Lanes, branch: &Lanes) -> Self {
        let (means, mirror) = (Means::new(environment, lanes), environment.mirror());
        let best_column = match &environment.source {
            Source::Sequence { data, .. } => Some(BestColumn::new(&data.content, mirror)),
            _ => None,
        };
        let has_numbers = matches!(environment.source, Source::Segments(_) | Source::Classes { .. });
        Self {
            set: lanes.set,
            width: lanes.width,
            sampler: sampler(environment, branch),
            mirror: environment.sampler_mirror(),
            null: environment.null.filter(|_| environment.family().is_none()),
            fixed_means: environment.has_fixed_means().then(|| means.grid().lane(0, lanes.width).collect()),
            means,
            best_column,
            slots: Row::of(u32::MAX),
            pulled_means: Row::of(0.0),
            contexts: ContextSampler::new(environment, lanes),
            context_round: 0,
            context_numbers: Row::of(0),
            features: None,
            segment_means: environment.segments().map(|segments| SegmentMeans::new(segments, lanes)),
            pairs: Row::of(0),
            context_best: has_numbers.then(|| Box::new(Row::of(1.0))),
        }
    }

    /// Keeps the [`Self::features`] of each round. It comes before the first.
    pub fn show_features(&mut self, environment: &Environment, lanes: &Lanes) {
        let constant = f64::from(!environment.has_contexts());
        let features =
            self.features.insert(Features::new(environment.feature_layout().size(), lanes, constant));
        if let Source::Linear(linear) = &environment.source {
            (0..lanes.width).for_each(|lane| features.set_lane(lane, &linear.features_of(lanes.key(lane))));
        }
    }

    /// Draws the contexts of `round`, unless that has been done.
    #[inline]
    pub fn draw_contexts(&mut self, round: u64) {
        if let Some(contexts) = self.contexts.as_mut().filter(|_| self.context_round < round) {
            self.context_round = round;
            contexts.draw(&mut self.context_numbers, self.features.as_mut(), &mut self.means);
        }
    }

    /// Each lane's segment or row of labelled data in this round, where there are those.
    pub fn context_numbers(&self) -> &[u32] {
        &self.context_numbers[..if self.context_best.is_some() { self.width } else { 0 }]
    }

    /// Each lane's best mean in the round of its last pull.
    #[inline]
    pub fn best(&self) -> &[f64] {
        self.context_best.as_ref().map_or(&self.means.best, |best| &best[..self.width])
    }

    /// Moves on to `round`, before any arm is chosen in it. Says whether arms joined or left.
    #[inline]
    pub fn advance(&mut self, round: u64) -> Result<bool, MeanError> {
        if let Some(best_column) = &mut self.best_column {
            best_column.add_next_row();
        }
        self.draw_contexts(round);
        if round <= self.means.last_round {
            return Ok(false);
        }
        // No lane has this slot, so each looks its mean up again.
        self.slots.fill(u32::MAX);
        self.means.advance(round)
    }

    /// Draws the rewards of the `arms` that the lanes pull in `round`.
    #[inline]
    pub fn pay(&mut self, round: u64, arms: &Row<u32>, rewards: &mut Row<f64>) {
        self.note_pulls(arms);
        let (width, mirror) = (self.width, self.mirror);
        let (arms, shapes) = self
            .segment_means
            .as_ref()
            .map_or((arms, &self.means.shapes), |table| (&self.pairs, &table.shapes));
        let pulls = Pulls { round, arms: &arms[..width], means: &self.pulled_means[..width], shapes };
        if let Some(null) = self.null {
            let originals = Row::of(null.original as u32);
            self.sampler.draw(&Pulls { arms: &originals[..width], ..pulls }, &mut rewards[..width]);
            let copies = rewards.iter_mut().zip(pulls.arms);
            copies.for_each(|(reward, &arm)| *reward = null.copy(arm as usize, mirror.of(*reward)));
        } else {
            draw_mirrored(&mut *self.sampler, mirror, pulls, &mut rewards[..width]);
        }
    }

    /// Sets [`Self::slots`] and [`Self::pulled_means`] for these arms.
    #[inline]
    pub fn note_pulls(&mut self, arms: &Row<u32>) {
        if self.contexts.is_some() {
            return self.note_pulls_in_context(arms);
        }
        let Self { pulled_means, slots, width, .. } = self;
        vectorized!(self.set, |simd| {
            // Most lanes pull the arm that they pulled last, and need no new mean.
            let switched = lanes_in(locate(simd, arms, slots, *width));
            let (means, places) = match &self.fixed_means {
                Some(fixed_means) => (&**fixed_means, arms),
                None => (&**self.means.grid(), &*slots),
            };
            switched.for_each(|lane| pulled_means[lane] = means[places[lane] as usize]);
        });
    }

    fn note_pulls_in_context(&mut self, arms: &Row<u32>) {
        let Self { pulled_means, slots, pairs, context_numbers: numbers, .. } = self;
        let lanes = 0..self.width.min(MAX_WIDTH);
        vectorized!(self.set, |simd| locate(simd, arms, slots, self.width));
        if let Some((table, best)) = self.segment_means.as_ref().zip(self.context_best.as_mut()) {
            for lane in lanes {
                pairs[lane] = numbers[lane] * table.arms as u32 + arms[lane];
                let mean = table.of(lane, pairs[lane]);
                (pulled_means[lane], best[lane]) = (mean.own, mean.best);
            }
        } else if let Some(ContextSampler::Classes(sampler)) = &self.contexts {
            let labels = &sampler.data.labels;
            lanes.for_each(|lane| {
                pulled_means[lane] = f64::from(labels[numbers[lane] as usize] == arms[lane])
            });
        } else {
            gather(self.means.grid(), &slots[lanes], &mut **pulled_means);
        }
    }
}
