//! While any arm has too few rewards learnt, the least pulled of those arms goes next. Beside fixed shares, any
//! one of them does.

use super::{Counter, Setup, Statistics, Tally};
use crate::environment::Arrival;
use crate::random::{Purpose, RandomBits};
use crate::simd::Mask;
use crate::simd::math::below;
use crate::simd::{Grid, InstructionSet, vectorized};
use crate::strategy::Forgetting;
use crate::strategy::argmax::Scan;
use itertools::izip;

pub(super) struct WarmUp {
    set: InstructionSet,
    rewards_each: f64,
    /// What a pull takes from an arm's claim to the next round.
    pull_weight: f64,
    end: End,
    can_resume: bool,
    /// This many rounds at the start take the arms in turn, however late their rewards come.
    round_robin_rounds: u64,
    /// Each lane's arms, shuffled as far as its cycle has come.
    order: Grid<u32>,
    bits: Option<RandomBits>,
    scores: Grid<f64>,
    scan: Scan,
    arms: Grid<u32>,
    absent: Vec<usize>,
}

#[derive(Clone, Copy, PartialEq)]
enum End {
    /// With a window, arms become untried again.
    Never,
    AfterRewards(u64),
    /// Once no lane has an arm with too few, for where rewards come out of order or arms come and go.
    WhenUnneeded,
    Reached,
}

impl WarmUp {
    pub fn new(setup: &Setup) -> Option<Self> {
        let Setup { strategy, problem, lanes, .. } = setup;
        let rounds = Some(strategy.warm_up() * lanes.arms as u64).filter(|&rounds| rounds > 0)?;
        let has_shares = !strategy.fixed_shares().is_empty();
        let arms_vary = problem.has_turnover || has_shares || strategy.drops_arms() || strategy.restarts();
        let (end, round_robin_rounds) = match strategy.forgetting() {
            Forgetting::Window(_) => (End::Never, 0),
            _ if problem.arrival == Arrival::AtRandom || arms_vary => (End::WhenUnneeded, 0),
            _ => (End::AfterRewards(rounds), rounds),
        };
        Some(Self {
            set: lanes.set,
            rewards_each: strategy.warm_up() as f64,
            pull_weight: f64::from(!has_shares),
            end,
            can_resume: strategy.restarts(),
            round_robin_rounds,
            order: lanes.grid_of(0..),
            bits: strategy.breaks_ties_at_random().then(|| RandomBits::new(lanes, Purpose::RoundRobin, 1)),
            scores: lanes.grid(0.0),
            scan: Scan::new(setup, Purpose::WarmUp),
            arms: lanes.row(0),
            absent: Vec::new(),
        })
    }

    pub fn set_present(&mut self, setup: &Setup, round: u64, present: &[u32]) {
        self.absent =
            (0..setup.lanes.arms).filter(|&arm| present.binary_search(&(arm as u32)).is_err()).collect();
        // The old stream's place depends on how long the other lanes took to warm up.
        let lanes = &setup.lanes.branch_for(Purpose::PresentArms).branch(round);
        self.scan = Scan::new(&Setup { lanes, ..*setup }, Purpose::WarmUp);
        self.resume();
    }

    /// Some arm may have too few rewards again.
    pub fn resume(&mut self) {
        if self.end == End::Reached {
            self.end = End::WhenUnneeded;
        }
    }

    /// Chooses for every lane without a search, if this is one of the first rounds.
    pub fn takes_turns(&mut self, round: u64, arms: &mut [u32]) -> bool {
        if round > self.round_robin_rounds {
            return false;
        }
        let (width, count) = (arms.len(), self.order.len() / arms.len());
        let left = &mut self.order[((round - 1) % count as u64) as usize * width..];
        let choices = (left.len() / width) as u32;
        for (lane, &bits) in self.bits.as_mut().map_or(&[][..], RandomBits::draw).iter().enumerate() {
            left.swap(lane, below(bits, choices) as usize * width + lane);
        }
        arms.copy_from_slice(&left[..width]);
        true
    }

    pub fn is_over(&self, statistics: &Statistics) -> bool {
        match self.end {
            End::Never | End::WhenUnneeded => false,
            End::AfterRewards(rewards) => statistics.learnt >= rewards,
            End::Reached => true,
        }
    }

    pub fn has_too_few(&self, learnt: Tally) -> bool {
        learnt.n < self.rewards_each
    }

    /// Overrules the choice of each lane that is warming up, and says which those are.
    pub fn overrule(
        &mut self,
        statistics: &mut Statistics,
        pulled: Option<&mut Counter>,
        arms: &mut [u32],
    ) -> Mask {
        if self.is_over(statistics) {
            if self.can_resume {
                // The stream's place must not depend on when the other lanes restart.
                self.scan.ties.draw();
            }
            return 0;
        }
        let (rewards_each, [recent, learnt]) = (self.rewards_each, statistics.recent_and_all());
        let (pulled, pull_weight) = (pulled.map_or(learnt, Counter::all), self.pull_weight);
        vectorized!(self.set, {
            for (score, &learnt, &pulled) in izip!(&mut *self.scores, &*recent.n, &*pulled.n) {
                *score = if learnt < rewards_each { -pull_weight * pulled } else { f64::NEG_INFINITY };
            }
        });
        let (mut overruled, width) = (0, arms.len());
        self.absent.iter().for_each(|arm| self.scores[arm * width..][..width].fill(f64::NEG_INFINITY));
        self.scan.pick(&*self.scores, &mut self.arms);
        for (lane, (arm, &least_pulled)) in izip!(arms, &*self.arms).enumerate() {
            let has_too_few = self.scores[least_pulled as usize * width + lane].is_finite();
            *arm = if has_too_few { least_pulled } else { *arm };
            overruled |= Mask::from(has_too_few) << lane;
        }
        if overruled == 0 && self.end == End::WhenUnneeded {
            self.end = End::Reached;
        }
        overruled
    }
}
