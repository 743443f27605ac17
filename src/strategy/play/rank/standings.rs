//! Each lane's best mean, without a search in most rounds.

use super::chooser::tied_for_best;
use super::podium::Podium;
use crate::random::Lanes;
use crate::simd::math::{below, max, min};
use crate::simd::{
    Argmax, Grid, InstructionSet, Mask, Row, at_most, differing, lanes_in, locate, scatter, vectorized,
};
use crate::strategy::play::Changed;
use fearless_simd::prelude::*;
use fearless_simd::{f64x8, mask64x8};
use itertools::izip;
use std::hint::select_unpredictable;

/// With more arms than this, a podium in each lane is quicker than a search in vectors.
const MOST_SEARCHED: usize = 64;

/// The best mean seldom changes hands, so each lane keeps its leader and a ceiling over the other
/// means. Its arms are searched only when the leader is not above that.
pub struct Standings {
    set: InstructionSet,
    /// A leader's is out of date until its lane is searched.
    means: Grid<f64>,
    /// These take the place of `means` where there are many arms.
    podiums: Vec<Podium>,
    leaders: Row<u32>,
    slots: Row<u32>,
    leads: Row<f64>,
    ceilings: Row<f64>,
    unsure: Mask,
    argmax: Argmax,
}

impl Standings {
    pub fn new(lanes: &Lanes) -> Self {
        let has_many = lanes.arms > MOST_SEARCHED;
        let slots = if has_many { 0 } else { lanes.arms * lanes.width };
        Self {
            set: lanes.set,
            means: Grid::new(slots, 0.0),
            podiums: if has_many { vec![Podium::new(lanes.arms); lanes.width] } else { Vec::new() },
            leaders: Row::of(0),
            slots: Row::lanes(),
            leads: Row::of(0.0),
            ceilings: Row::of(f64::INFINITY),
            unsure: 0,
            argmax: Argmax::new(lanes.set, lanes.arms),
        }
    }

    pub fn refresh(&mut self, changed: &Changed) {
        vectorized!(self.set, |simd| {
            let rivals = differing(simd, &self.slots, &changed.slots, changed.width);
            self.follow(simd, changed, rivals);
            self.store(changed, rivals);
            self.unsure = at_most(simd, &self.leads, &self.ceilings, changed.width);
        });
    }

    /// A changed mean is the new lead, or in the lanes of `rivals` may raise the ceiling.
    #[inline(always)]
    fn follow<S: Simd>(&mut self, simd: S, changed: &Changed, rivals: Mask) {
        let (leads, ceilings) = (self.leads.as_chunks_mut().0, self.ceilings.as_chunks_mut().0);
        let rows = izip!(leads, ceilings, changed.mean.as_chunks().0, rivals.to_le_bytes());
        for (leads, ceilings, mean, bits) in rows.take(changed.width / 8) {
            let is_rival = mask64x8::from_bitmask(simd, bits.into());
            let (mean, ceiling) = (f64x8::load_array(simd, *mean), f64x8::load_array(simd, *ceilings));
            is_rival.select(f64x8::load_array(simd, *leads), mean).store_array(leads);
            is_rival.select(ceiling.max(mean), ceiling).store_array(ceilings);
        }
    }

    #[inline(always)]
    fn store(&mut self, Changed { slots, mean, width, is_one_arm, .. }: &Changed, rivals: Mask) {
        let (means, arm) = (&mut *self.means, |lane: usize| slots[lane] / *width as u32);
        if self.podiums.is_empty() {
            lanes_in(rivals).for_each(|lane| means[slots[lane] as usize] = mean[lane]);
        } else if *is_one_arm {
            izip!(&mut self.podiums, &**mean).for_each(|(podium, &mean)| podium.reset(arm(0), mean));
        } else {
            lanes_in(rivals).for_each(|lane| self.podiums[lane].set(arm(lane), mean[lane]));
        }
    }

    /// Each lane's arm with the best mean. Among tied arms, the lane's word chooses.
    #[inline]
    pub fn leaders(&mut self, tie_words: &[u32]) -> &[u32] {
        if !self.podiums.is_empty() {
            lanes_in(self.unsure).for_each(|lane| self.ask_podium(lane, tie_words));
        } else if self.unsure.count_ones() as usize > tie_words.len() / 6 {
            self.search_all(tie_words);
        } else {
            lanes_in(self.unsure).for_each(|lane| self.search(lane, tie_words));
        }
        &self.leaders[..tie_words.len()]
    }

    fn ask_podium(&mut self, lane: usize, tie_words: &[u32]) {
        self.podiums[lane].set(self.leaders[lane], self.leads[lane]);
        let standing = self.podiums[lane].winner(self.set, tie_words[lane]);
        self.crown(lane, tie_words.len(), standing);
    }

    fn crown(&mut self, lane: usize, width: usize, (leader, lead, ceiling): (u32, f64, f64)) {
        self.slots[lane] = leader * width as u32 + lane as u32;
        (self.leaders[lane], self.leads[lane], self.ceilings[lane]) = (leader, lead, ceiling);
    }

    fn search(&mut self, lane: usize, tie_words: &[u32]) {
        let (means, width) = (&mut *self.means, tie_words.len());
        means[self.slots[lane] as usize] = self.leads[lane];
        let (mut lead, mut ceiling, mut leader, mut arm) = (f64::NEG_INFINITY, f64::NEG_INFINITY, 0, 0);
        while let Some(&mean) = means.get(arm * width + lane) {
            leader = select_unpredictable(mean > lead, arm, leader);
            (lead, ceiling) = (max(lead, mean), max(ceiling, min(lead, mean)));
            arm += 1;
        }
        if lead == ceiling {
            let mut tied = tied_for_best(self.means.lane(lane, width));
            leader = tied.nth(below(tie_words[lane], tied.clone().count() as u32) as usize).unwrap_or(leader);
        }
        self.crown(lane, width, (leader as u32, lead, ceiling));
    }

    fn search_all(&mut self, tie_words: &[u32]) {
        let (means, width) = (&mut *self.means, tie_words.len());
        scatter(means, &self.slots[..width], &*self.leads);
        self.argmax.find(&*means, tie_words, &mut self.leaders[..width]);
        vectorized!(self.set, |simd| {
            locate(simd, &self.leaders, &mut self.slots, width);
            let (means, stride) = (means.as_chunks::<8>().0, width / 8);
            for (first, leads, ceilings) in
                izip!(0..stride, self.leads.as_chunks_mut().0, self.ceilings.as_chunks_mut().0)
            {
                let [mut lead, mut ceiling] = [f64x8::splat(simd, f64::NEG_INFINITY); 2];
                for means in means[first..].iter().step_by(stride) {
                    let means = f64x8::load_array_ref(simd, means);
                    (lead, ceiling) = (lead.max(means), ceiling.max(lead.min(means)));
                }
                (*leads, *ceilings) = (lead.to_array(), ceiling.to_array());
            }
        });
    }
}
