//! Each lane's best mean, without a search in most rounds.

use super::scan::tied_for_best;
use super::tied::TiedLeaders;
use crate::random::Lanes;
use crate::simd::math::{below, max, min};
use crate::simd::{
    Argmax, Grid, InstructionSet, Mask, Row, at_most, differing, lanes_in, locate, scatter, vectorized,
};
use crate::strategy::FastPath;
use crate::strategy::agent::ChangedArms;
use fearless_simd::prelude::*;
use fearless_simd::{f64x8, mask64x8};
use itertools::izip;
use std::hint::select_unpredictable;

/// The arm with the best mean seldom changes. So each lane keeps that arm, its leader, and a ceiling: an
/// upper bound on the other means. A lane's arms are searched only when the leader's mean is not above the
/// ceiling.
pub struct Leaders {
    set: InstructionSet,
    /// A leader's entry here is out of date until its lane is searched. `leader_means` has the current value.
    means: Grid<f64>,
    /// These take the place of `means` where there are many arms.
    ties: Vec<TiedLeaders>,
    leaders: Row<u32>,
    slots: Row<u32>,
    leader_means: Row<f64>,
    ceilings: Row<f64>,
    in_doubt: Mask,
    argmax: Argmax,
}

impl Leaders {
    /// `keeps_ties` makes a search cheap, however many arms there are, but each change to a mean dearer.
    pub fn new(lanes: &Lanes, keeps_ties: bool) -> Self {
        let slots = if keeps_ties { 0 } else { lanes.arms * lanes.width };
        Self {
            set: lanes.set,
            means: Grid::new(slots, 0.0),
            ties: if keeps_ties { vec![TiedLeaders::new(lanes.arms); lanes.width] } else { Vec::new() },
            leaders: Row::of(0),
            slots: Row::lanes(),
            leader_means: Row::of(0.0),
            ceilings: Row::of(f64::INFINITY),
            in_doubt: 0,
            argmax: Argmax::new(lanes.set, lanes.arms),
        }
    }

    pub fn fast_paths(&self) -> &'static [FastPath] {
        if self.ties.is_empty() {
            &[FastPath::CachedLeader]
        } else {
            &[FastPath::CachedLeader, FastPath::TiedLeaders]
        }
    }

    pub fn refresh(&mut self, changed: &ChangedArms) {
        vectorized!(self.set, |simd| {
            let rivals = differing(simd, &self.slots, &changed.slots, changed.width);
            self.update_leads_and_ceilings(simd, changed, rivals);
            self.store(changed, rivals);
            self.in_doubt = at_most(simd, &self.leader_means, &self.ceilings, changed.width);
        });
    }

    /// In the lanes of `rivals`, the changed arm is not the leader, and its mean may raise the ceiling. In
    /// the other lanes, the changed mean is the leader's new mean.
    #[inline(always)]
    fn update_leads_and_ceilings<S: Simd>(&mut self, simd: S, changed: &ChangedArms, rivals: Mask) {
        let (leader_means, ceilings) = (self.leader_means.as_chunks_mut().0, self.ceilings.as_chunks_mut().0);
        let rows = izip!(leader_means, ceilings, changed.mean.as_chunks().0, rivals.to_le_bytes());
        for (leader_means, ceilings, mean, bits) in rows.take(changed.width / 8) {
            let is_rival = mask64x8::from_bitmask(simd, bits.into());
            let (mean, ceiling) = (f64x8::load_array(simd, *mean), f64x8::load_array(simd, *ceilings));
            is_rival.select(f64x8::load_array(simd, *leader_means), mean).store_array(leader_means);
            is_rival.select(ceiling.max(mean), ceiling).store_array(ceilings);
        }
    }

    #[inline(always)]
    fn store(&mut self, ChangedArms { slots, mean, width, is_full_refresh, .. }: &ChangedArms, rivals: Mask) {
        let (means, arm) = (&mut *self.means, |lane: usize| slots[lane] / *width as u32);
        if self.ties.is_empty() {
            lanes_in(rivals).for_each(|lane| means[slots[lane] as usize] = mean[lane]);
        } else if *is_full_refresh {
            izip!(&mut self.ties, &**mean).for_each(|(tied, &mean)| tied.reset(arm(0), mean));
        } else {
            lanes_in(rivals).for_each(|lane| self.ties[lane].set(arm(lane), mean[lane]));
        }
    }

    /// Each lane's arm with the best mean. Among tied arms, the lane's random bits choose.
    #[inline]
    pub fn find(&mut self, tie_bits: &[u32]) -> &[u32] {
        if !self.ties.is_empty() {
            lanes_in(self.in_doubt).for_each(|lane| self.ask_tied_leaders(lane, tie_bits));
        } else if self.in_doubt.count_ones() as usize > tie_bits.len() / 6 {
            self.search_all(tie_bits);
        } else {
            lanes_in(self.in_doubt).for_each(|lane| self.search(lane, tie_bits));
        }
        &self.leaders[..tie_bits.len()]
    }

    fn ask_tied_leaders(&mut self, lane: usize, tie_bits: &[u32]) {
        self.ties[lane].set(self.leaders[lane], self.leader_means[lane]);
        let leader = self.ties[lane].winner(self.set, tie_bits[lane]);
        self.set_leader(lane, tie_bits.len(), leader);
    }

    fn set_leader(&mut self, lane: usize, width: usize, (leader, lead, ceiling): (u32, f64, f64)) {
        self.slots[lane] = leader * width as u32 + lane as u32;
        (self.leaders[lane], self.leader_means[lane], self.ceilings[lane]) = (leader, lead, ceiling);
    }

    fn search(&mut self, lane: usize, tie_bits: &[u32]) {
        let (means, width) = (&mut *self.means, tie_bits.len());
        means[self.slots[lane] as usize] = self.leader_means[lane];
        let (mut lead, mut ceiling, mut leader, mut arm) = (f64::NEG_INFINITY, f64::NEG_INFINITY, 0, 0);
        while let Some(&mean) = means.get(arm * width + lane) {
            leader = select_unpredictable(mean > lead, arm, leader);
            (lead, ceiling) = (max(lead, mean), max(ceiling, min(lead, mean)));
            arm += 1;
        }
        if lead == ceiling {
            let mut tied = tied_for_best(self.means.lane(lane, width));
            leader = tied.nth(below(tie_bits[lane], tied.clone().count() as u32) as usize).unwrap_or(leader);
        }
        self.set_leader(lane, width, (leader as u32, lead, ceiling));
    }

    fn search_all(&mut self, tie_bits: &[u32]) {
        let (means, width) = (&mut *self.means, tie_bits.len());
        scatter(means, &self.slots[..width], &*self.leader_means);
        self.argmax.find(&*means, tie_bits, &mut self.leaders[..width]);
        vectorized!(self.set, |simd| {
            locate(simd, &self.leaders, &mut self.slots, width);
            let (means, stride) = (means.as_chunks::<8>().0, width / 8);
            for (first, leader_means, ceilings) in
                izip!(0..stride, self.leader_means.as_chunks_mut().0, self.ceilings.as_chunks_mut().0)
            {
                let [mut lead, mut ceiling] = [f64x8::splat(simd, f64::NEG_INFINITY); 2];
                for means in means[first..].iter().step_by(stride) {
                    let means = f64x8::load_array_ref(simd, means);
                    (lead, ceiling) = (lead.max(means), ceiling.max(lead.min(means)));
                }
                (*leader_means, *ceilings) = (lead.to_array(), ceiling.to_array());
            }
        });
    }
}
