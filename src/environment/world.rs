//! An environment as a group of trials meets it, round by round.

use super::hindsight::BestColumn;
use super::payer::Payer;
use super::{Change, Coins, Environment, Family, Source, arms};
use crate::random::{Lanes, Normals, Purpose};
use crate::simd::math::ROUNDER;
use crate::simd::{Grid, Row, lane_max, lanes_in, locate, vectorized};

pub struct World<'a> {
    lanes: Lanes,
    payer: Payer<'a>,
    changes: &'a [Change],
    changes_made: usize,
    drift: Option<Drift>,
    pub means: Grid<f64>,
    /// Each arm's mean, where all lanes have the same for good. These stay in the first cache.
    pub shared: Option<Vec<f64>>,
    /// Each lane's best mean.
    pub best: Grid<f64>,
    /// For a table in order, whose regret is measured against this in place of the best mean.
    pub best_column: Option<BestColumn<'a>>,
    /// The slot of the arm that each lane pulled last, and its mean.
    pub slots: Row<u32>,
    pub pulled: Row<f64>,
}

struct Drift {
    sd: f64,
    reflects: bool,
    normals: Normals,
}

impl<'a> World<'a> {
    /// The trials' means come from `lanes`, and their rewards from `branch`, so that a trial can be
    /// taken up again in another group.
    pub fn new(environment: &'a Environment, lanes: &Lanes, branch: &Lanes) -> Self {
        let (changes, drift) = match environment.source {
            Source::Arms { ref changes, drift: sd, family, .. } => {
                let normals = || Normals::new(lanes, Purpose::Drift, lanes.arms);
                let reflects = family == Family::Bernoulli;
                (&changes[..], (sd > 0.0).then(|| Drift { sd, reflects, normals: normals() }))
            }
            _ => (&[][..], None),
        };
        let (shared, mut best) = (environment.fixed_means(), lanes.row(0.0));
        let means = if let Some(shared) = &shared {
            lanes.grid_of(shared.iter().copied())
        } else {
            let mut means = lanes.grid(0.0);
            for lane in 0..lanes.width {
                means.set_lane(lane, lanes.width, environment.first_means(lanes.key(lane)));
            }
            means
        };
        lane_max(lanes.set, &means, &mut best);
        let (payer, slots, pulled) = (Payer::new(environment, branch), Row::of(u32::MAX), Row::of(0.0));
        Self {
            lanes: lanes.clone(),
            payer,
            changes,
            changes_made: 0,
            drift,
            means,
            shared,
            best,
            best_column: match &environment.source {
                Source::Sequence { data, .. } => Some(BestColumn::new(&data.content)),
                _ => None,
            },
            slots,
            pulled,
        }
    }

    /// Plays `round`, in which the lanes pull `arms`.
    #[inline]
    pub fn pay(&mut self, round: u64, arms: &Row<u32>, rewards: &mut Row<f64>) {
        if let Some(change) = self.changes.get(self.changes_made).filter(|change| change.after < round) {
            self.make(change);
        }
        if let Some(drift) = self.drift.as_mut().filter(|_| round > 1) {
            let (steps, sd, reflects) = (drift.normals.draw(), drift.sd, drift.reflects);
            vectorized!(self.lanes.set, {
                for (mean, &step) in self.means.iter_mut().zip(steps) {
                    let moved = sd.mul_add(f64::from(step), *mean);
                    let nearest_even = (moved + 2.0 * ROUNDER) - 2.0 * ROUNDER;
                    *mean = if reflects { (moved - nearest_even).abs() } else { moved };
                }
            });
            self.moved();
        }
        if let Some(best_column) = &mut self.best_column {
            best_column.add_next_row();
        }
        self.follow(arms);
        self.payer.pay(self.lanes.set, round, &arms[..self.lanes.width], &self.pulled, rewards);
    }

    /// Sets [`Self::slots`] and [`Self::pulled`] for these arms.
    #[inline]
    pub fn follow(&mut self, arms: &Row<u32>) {
        let Self { pulled, slots, lanes, .. } = self;
        vectorized!(lanes.set, |simd| {
            // Most lanes pull the arm that they pulled last.
            let moved = lanes_in(locate(simd, arms, slots, lanes.width));
            let (means, places) = match &self.shared {
                Some(shared) => (&**shared, arms),
                None => (&*self.means, &*slots),
            };
            moved.for_each(|lane| pulled[lane] = means[places[lane] as usize]);
        });
    }

    /// What pays, on stationary Bernoulli arms.
    pub fn coins(&mut self) -> &mut Coins {
        let Payer::Bernoulli(coins) = &mut self.payer else { unreachable!("these arms are not coins") };
        coins
    }

    fn moved(&mut self) {
        lane_max(self.lanes.set, &self.means, &mut self.best);
        self.slots.fill(u32::MAX);
    }

    fn make(&mut self, change: &Change) {
        self.changes_made += 1;
        for lane in 0..self.lanes.width {
            let means = arms::draw_means(&change.arms, self.lanes.key(lane), self.changes_made);
            self.means.set_lane(lane, self.lanes.width, means);
        }
        self.moved();
        if let Payer::Gaussian { sds, .. } = &mut self.payer {
            *sds = arms::sds(&change.arms).collect();
        }
    }
}
