//! An environment as a group of trials meets it, round by round.

use super::hindsight::BestColumn;
use super::sampler::{Pulls, RewardSampler, sampler};
use super::{Change, Environment, Family, Source, arms};
use crate::random::{Lanes, Normals, Purpose};
use crate::simd::{Grid, Row, lane_max, lanes_in, locate, vectorized};

pub struct World<'a> {
    lanes: Lanes,
    pub sampler: Box<dyn RewardSampler + 'a>,
    changes: &'a [Change],
    changes_made: usize,
    drift: Option<Drift>,
    pub means: Grid<f64>,
    /// Each arm's mean, where it is the same in every lane and round. This copy is small enough to stay in cache.
    pub fixed_means: Option<Vec<f64>>,
    /// Each lane's best mean.
    pub best: Grid<f64>,
    /// For a table in order, whose regret is measured against this in place of the best mean.
    pub best_column: Option<BestColumn<'a>>,
    /// The slot of the arm that each lane pulled last, and that arm's mean.
    pub slots: Row<u32>,
    pub pulled_means: Row<f64>,
}

struct Drift {
    sd: f64,
    family: &'static Family,
    normals: Normals,
}

impl<'a> World<'a> {
    /// The trials' means come from the streams of `lanes`, and their rewards from those of `branch`. A trial
    /// that goes on in another group keeps its means, and gets a new branch.
    pub fn new(environment: &'a Environment, lanes: &Lanes, branch: &Lanes) -> Self {
        let (changes, drift, best_column) = match &environment.source {
            &Source::Arms { ref changes, drift: sd, family, .. } => {
                let drift = || Drift { sd, family, normals: Normals::new(lanes, Purpose::Drift, lanes.arms) };
                (&changes[..], (sd > 0.0).then(drift), None)
            }
            Source::Sequence { data, .. } => (&[][..], None, Some(BestColumn::new(&data.content))),
            Source::Table { .. } | Source::Log { .. } => (&[][..], None, None),
        };
        let (fixed_means, mut best) = (environment.fixed_means(), lanes.row(0.0));
        let means = if let Some(fixed_means) = &fixed_means {
            lanes.grid_of(fixed_means.iter().copied())
        } else {
            let mut means = lanes.grid(0.0);
            for lane in 0..lanes.width {
                means.set_lane(lane, lanes.width, environment.first_means(lanes.key(lane)));
            }
            means
        };
        lane_max(lanes.set, &means, &mut best);
        Self {
            lanes: lanes.clone(),
            sampler: sampler(&environment.source, branch),
            changes,
            changes_made: 0,
            drift,
            means,
            fixed_means,
            best,
            best_column,
            slots: Row::of(u32::MAX),
            pulled_means: Row::of(0.0),
        }
    }

    /// Moves on to `round`, before any arm is chosen in it.
    #[inline]
    pub fn advance(&mut self, round: u64) {
        if let Some(change) = self.changes.get(self.changes_made).filter(|change| change.after < round) {
            self.make(change);
        }
        if let Some(drift) = self.drift.as_mut().filter(|_| round > 1) {
            let (steps, sd) = (drift.normals.draw(), drift.sd);
            vectorized!(self.lanes.set, {
                self.means
                    .iter_mut()
                    .zip(steps)
                    .for_each(|(mean, &step)| *mean = sd.mul_add(f64::from(step), *mean));
            });
            (drift.family.reflect)(self.lanes.set, &mut self.means);
            self.note_new_means();
        }
        if let Some(best_column) = &mut self.best_column {
            best_column.add_next_row();
        }
    }

    /// Draws the rewards of the `arms` that the lanes pull in `round`.
    #[inline]
    pub fn pay(&mut self, round: u64, arms: &Row<u32>, rewards: &mut Row<f64>) {
        self.note_pulls(arms);
        let width = self.lanes.width;
        let pulls = Pulls { round, arms: &arms[..width], means: &self.pulled_means[..width] };
        self.sampler.draw(&pulls, &mut rewards[..width]);
    }

    /// Sets [`Self::slots`] and [`Self::pulled_means`] for these arms.
    #[inline]
    pub fn note_pulls(&mut self, arms: &Row<u32>) {
        let Self { pulled_means, slots, lanes, .. } = self;
        vectorized!(lanes.set, |simd| {
            // Most lanes pull the arm that they pulled last, and need no new mean.
            let switched = lanes_in(locate(simd, arms, slots, lanes.width));
            let (means, places) = match &self.fixed_means {
                Some(fixed_means) => (&**fixed_means, arms),
                None => (&*self.means, &*slots),
            };
            switched.for_each(|lane| pulled_means[lane] = means[places[lane] as usize]);
        });
    }

    fn note_new_means(&mut self) {
        lane_max(self.lanes.set, &self.means, &mut self.best);
        // No lane has this slot, so each looks its mean up again.
        self.slots.fill(u32::MAX);
    }

    fn make(&mut self, change: &Change) {
        self.changes_made += 1;
        for lane in 0..self.lanes.width {
            let means = arms::draw_means(&change.arms, self.lanes.key(lane), self.changes_made);
            self.means.set_lane(lane, self.lanes.width, means);
        }
        self.note_new_means();
        self.sampler.change(&change.arms);
    }
}
