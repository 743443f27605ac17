//! An environment as a group of trials meets it, round by round.

use super::hindsight::BestColumn;
use super::sampler::{Pulls, RewardSampler, sampler};
use super::{Environment, MeanError, Means, Mirror, Null, Source};
use crate::random::Lanes;
use crate::simd::{InstructionSet, Row, lanes_in, locate, vectorized};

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
}

impl<'a> World<'a> {
    /// The trials' means come from the streams of `lanes`, and their rewards from those of `branch`. A trial
    /// that goes on in another group keeps its means, and gets a new branch.
    pub fn new(environment: &'a Environment, lanes: &Lanes, branch: &Lanes) -> Self {
        let (means, mirror) = (Means::new(environment, lanes), environment.mirror());
        let best_column = match &environment.source {
            Source::Sequence { data, .. } => Some(BestColumn::new(&data.content, mirror)),
            Source::Arms { .. } | Source::Table { .. } | Source::Log { .. } => None,
        };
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
        }
    }

    /// Moves on to `round`, before any arm is chosen in it. Says whether arms joined or left.
    #[inline]
    pub fn advance(&mut self, round: u64) -> Result<bool, MeanError> {
        if let Some(best_column) = &mut self.best_column {
            best_column.add_next_row();
        }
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
        let pulls = Pulls {
            round,
            arms: &arms[..width],
            means: &self.pulled_means[..width],
            shapes: &self.means.shapes,
        };
        if let Some(null) = self.null {
            let originals = Row::of(null.original as u32);
            self.sampler.draw(&Pulls { arms: &originals[..width], ..pulls }, &mut rewards[..width]);
            let copies = rewards.iter_mut().zip(pulls.arms);
            copies.for_each(|(reward, &arm)| *reward = null.copy(arm as usize, mirror.of(*reward)));
        } else if mirror.turns() {
            let means = self.pulled_means.map(|mean| mirror.of(mean));
            self.sampler.draw(&Pulls { means: &means[..width], ..pulls }, &mut rewards[..width]);
            rewards.iter_mut().for_each(|reward| *reward = mirror.of(*reward));
        } else {
            self.sampler.draw(&pulls, &mut rewards[..width]);
        }
    }

    /// Sets [`Self::slots`] and [`Self::pulled_means`] for these arms.
    #[inline]
    pub fn note_pulls(&mut self, arms: &Row<u32>) {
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
}
