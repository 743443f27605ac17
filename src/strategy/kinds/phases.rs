//! Rules that split a budget into phases. Each phase pulls the arms that are left in turn, and then drops the worst.

use super::prelude::*;
use crate::random::Stream;
use crate::simd::lanes_in;
use crate::strategy::Tally;
use crate::strategy::agent::{Commitment, Pick};
use rand::Rng;

#[derive(Clone, Copy)]
pub struct Phase {
    /// The pulls of each arm that is left, which is at least 1.
    pub pulls: u64,
    pub arms_kept: usize,
}

/// The rewards by which a phase ranks the arms.
#[derive(Clone, Copy, PartialEq)]
pub enum Ranking {
    AllRewards,
    ThisPhase,
}

pub struct Phases {
    /// The current one is last.
    phases: Vec<Phase>,
    ranking: Ranking,
    /// The rounds before the current phase.
    start: u64,
    width: usize,
    /// A row of each lane's first arm that is left, then one of its second, and so on.
    left: Vec<u32>,
    /// Each slot's rewards that no longer count.
    earlier: Vec<Tally>,
    /// Each lane's stream for breaking ties, unless they go to the first arm.
    ties: Vec<Stream>,
    picks: Option<Vec<Pick>>,
}

/// `least` is the budget with which each arm has a pull in the first phase.
pub fn check_budget(strategy: &Strategy, problem: &Problem, least: u64) -> Result<(), SettingError> {
    let (kind, arms) = (&strategy.kind, problem.arms);
    if problem.has_turnover {
        SettingError::at(
            "kind",
            format!("`{kind}` plans its phases for a fixed set of arms, and here arms join or leave"),
        )
    } else if problem.horizon < least {
        SettingError::at("kind", format!("with {arms} arms, `{kind}` needs a horizon of at least {least}"))
    } else {
        Ok(())
    }
}

impl Phases {
    pub fn rule(
        &Setup { strategy, lanes, .. }: &Setup,
        mut phases: Vec<Phase>,
        ranking: Ranking,
    ) -> Box<dyn Rule> {
        phases.reverse();
        let ties = lanes.keys(Purpose::Ties).filter(|_| strategy.breaks_ties_at_random());
        Box::new(Self {
            picks: phases.is_empty().then(|| vec![Pick { arm: 0, observed: f64::NAN }; lanes.width]),
            phases,
            ranking,
            start: 0,
            width: lanes.width,
            left: lanes.grid_of(0..).to_vec(),
            earlier: vec![Tally::default(); lanes.arms * lanes.width],
            ties: ties.map(|key| key.stream()).collect(),
        })
    }

    fn keep_best(&mut self, state: &RoundState, lane: usize, kept: usize) {
        let rank = |&arm: &u32| {
            let slot = arm as usize * self.width + lane;
            let (ArmStats { n, sum, .. }, earlier) = (state.stats(slot), &mut self.earlier[slot]);
            let mean = Tally { n: n - earlier.n, sum: sum - earlier.sum }.mean_or(f64::NEG_INFINITY);
            if self.ranking == Ranking::ThisPhase {
                *earlier = Tally { n, sum };
            }
            (mean + 0.0, self.ties.get_mut(lane).map_or(0, Stream::next_u64), arm)
        };
        let mut arms = Vec::from_iter(self.left[lane..].iter().step_by(self.width).map(rank));
        arms.select_nth_unstable_by(kept - 1, |a, b| b.0.total_cmp(&a.0).then((a.1, a.2).cmp(&(b.1, b.2))));
        arms[..kept].sort_unstable_by_key(|&(.., arm)| arm);
        izip!(self.left[lane..].iter_mut().step_by(self.width), arms)
            .for_each(|(place, (.., arm))| *place = arm);
    }
}

impl Rule for Phases {
    fn choose(&mut self, state: &RoundState, arms: &mut [u32]) {
        let turn = (state.round - 1 - self.start) as usize % (self.left.len() / self.width);
        arms.copy_from_slice(&self.left[turn * self.width..][..self.width]);
    }

    fn end_round(&mut self, state: &RoundState) {
        let arms = (self.left.len() / self.width) as u64;
        let Some(Phase { arms_kept, .. }) =
            self.phases.pop_if(|phase| state.round == self.start + phase.pulls * arms)
        else {
            return;
        };
        lanes_in(state.running()).for_each(|lane| self.keep_best(state, lane, arms_kept));
        self.left.truncate(arms_kept * self.width);
        self.start = state.round;
        let pick = |(lane, &arm): (usize, &u32)| {
            let ArmStats { n, sum, .. } = state.stats(arm as usize * self.width + lane);
            Pick { arm: arm as usize, observed: Tally { n, sum }.mean_or(f64::NAN) }
        };
        self.picks = self.phases.is_empty().then(|| self.left.iter().enumerate().map(pick).collect());
    }

    fn commitment(&self) -> Option<Commitment<'_>> {
        Some(Commitment { after_rewards: 0, picks: self.picks.as_deref() })
    }
}
