//! While any arm has too few rewards learnt, the least pulled of those arms goes next.

use super::{Chooser, Memory, Setup, Tallies, Tally};
use crate::random::{Purpose, Words};
use crate::simd::Mask;
use crate::simd::math::below;
use crate::simd::{Grid, InstructionSet, vectorized};
use itertools::izip;

pub(super) struct WarmUp {
    set: InstructionSet,
    rewards_each: f64,
    /// The rewards learnt by its end, which with a window never comes.
    length: u64,
    /// So many first rounds are cycles over all arms, however late their rewards come.
    dealt_rounds: u64,
    /// Each lane's arms, shuffled as far as its cycle has come.
    order: Grid<u32>,
    words: Option<Words>,
    scores: Grid<f64>,
    chooser: Chooser,
    arms: Grid<u32>,
}

impl WarmUp {
    pub fn new(setup: &Setup) -> Option<Self> {
        let Setup { strategy, lanes, .. } = setup;
        let rewards_each = strategy.number("warm_up").filter(|&rewards| rewards > 0.0)?;
        let rounds = strategy.warm_up_rounds(lanes.arms);
        let (length, dealt_rounds) = strategy.number("window").map_or((rounds, rounds), |_| (u64::MAX, 0));
        Some(Self {
            set: lanes.set,
            rewards_each,
            length,
            dealt_rounds,
            order: lanes.grid_of(0..),
            words: strategy.breaks_ties_at_random().then(|| Words::new(lanes, Purpose::Dealing, 1)),
            scores: lanes.grid(0.0),
            chooser: Chooser::new(setup, Purpose::WarmUp),
            arms: lanes.row(0),
        })
    }

    /// Chooses for every lane without a search, if this is one of the first rounds.
    pub fn deals(&mut self, round: u64, arms: &mut [u32]) -> bool {
        if round > self.dealt_rounds {
            return false;
        }
        let (width, count) = (arms.len(), self.order.len() / arms.len());
        let left = &mut self.order[((round - 1) % count as u64) as usize * width..];
        let choices = (left.len() / width) as u32;
        for (lane, &word) in self.words.as_mut().map_or(&[][..], Words::draw).iter().enumerate() {
            left.swap(lane, below(word, choices) as usize * width + lane);
        }
        arms.copy_from_slice(&left[..width]);
        true
    }

    pub fn is_over(&self, memory: &Memory) -> bool {
        memory.learnt >= self.length
    }

    pub fn is_short(&self, learnt: Tally) -> bool {
        learnt.n < self.rewards_each
    }

    /// Overrules the choice of each lane that is warming up, and says which those are.
    pub fn overrule(&mut self, memory: &mut Memory, pulled: Option<&mut Tallies>, arms: &mut [u32]) -> Mask {
        let (rewards_each, [recent, learnt]) = (self.rewards_each, memory.recent_and_all());
        let pulled = pulled.map_or(learnt, Tallies::all);
        vectorized!(self.set, {
            for (score, &learnt, &pulled) in izip!(&mut *self.scores, &*recent.n, &*pulled.n) {
                *score = if learnt < rewards_each { -pulled } else { f64::NEG_INFINITY };
            }
        });
        self.chooser.pick(&*self.scores, &mut self.arms);
        let (mut overruled, width) = (0, arms.len());
        for (lane, (arm, &least_pulled)) in izip!(arms, &*self.arms).enumerate() {
            let is_short = self.scores[least_pulled as usize * width + lane].is_finite();
            *arm = if is_short { least_pulled } else { *arm };
            overruled |= Mask::from(is_short) << lane;
        }
        overruled
    }
}
