//! When a stopping rule is asked for a winner, and what each trial decided.

use super::{Criterion, STOP_AFTER, STOP_EVERY};
use crate::random::{Lanes, Purpose};
use crate::simd::Mask;
use crate::strategy::Tally;
use crate::strategy::agent::{Setup, Statistics};

/// The arm that a trial settled on.
#[derive(Debug, Clone, Copy)]
pub struct Decision {
    pub arm: usize,
    /// `None` where the strategy committed to the arm without a stopping rule.
    pub stop_round: Option<u64>,
    /// The arm's mean reward as known then.
    pub observed: f64,
}

pub struct Looks {
    criterion: Box<dyn Criterion>,
    lanes: Lanes,
    breaks_ties_at_random: bool,
    first_round: u64,
    every: u64,
    /// The number of rewards learnt by the last look. Until there are more, a look would see the same.
    seen: Option<u64>,
    pub decisions: Vec<Option<Decision>>,
    /// The number of trials that have not stopped.
    running: usize,
    /// A trial whose winner leaves plays on, and may stop again.
    winners_may_leave: bool,
    present: Vec<u32>,
}

impl Looks {
    /// `None` for a strategy with no stopping rule.
    pub fn new(setup @ Setup { strategy, problem, lanes, .. }: &Setup) -> Option<Self> {
        Some(Self {
            criterion: (strategy.stopping_rule()?.build)(setup),
            lanes: (*lanes).clone(),
            breaks_ties_at_random: strategy.breaks_ties_at_random(),
            // An arm that has yet to join has not been tried.
            first_round: (strategy.value(STOP_AFTER.name) as u64).max(problem.last_join + 1),
            every: strategy.value(STOP_EVERY.name) as u64,
            seen: None,
            decisions: vec![None; lanes.used],
            running: lanes.used,
            winners_may_leave: problem.has_turnover,
            present: (0..lanes.arms as u32).collect(),
        })
    }

    pub fn set_present(&mut self, setup: &Setup, present: &[u32]) {
        let (lanes, build) = (
            &setup.lanes.with_arms(present.len()),
            setup.strategy.stopping_rule().expect("it has looks").build,
        );
        self.criterion = build(&Setup { lanes, present: Some(present), ..*setup });
        (self.present, self.seen) = (present.into(), None);
        for decision in &mut self.decisions {
            self.running +=
                usize::from(decision.take_if(|decision| !present.contains(&(decision.arm as u32))).is_some());
        }
    }

    /// Whether the rule will never be asked again.
    pub fn have_all_ended(&self) -> bool {
        self.running == 0 && !self.winners_may_leave
    }

    /// The first round after `round` at which a look could see something new.
    pub fn next_look(&self, round: u64, statistics: &Statistics) -> Option<u64> {
        (self.seen != Some(statistics.learnt))
            .then(|| (round + 1).max(self.first_round).next_multiple_of(self.every))
    }

    /// Asks for a winner in each running trial, if a look is due after `round`.
    pub fn look(&mut self, round: u64, statistics: &Statistics) {
        if self.next_look(round - 1, statistics) != Some(round) {
            return;
        }
        self.seen = Some(statistics.learnt);
        let (&Lanes { width, used, .. }, mut evidence) = (&self.lanes, Vec::new());
        for lane in 0..used {
            let slots = self.present.iter().map(|&arm| arm as usize * width + lane);
            // An arm with no reward yet could win or lose on its prior alone.
            if self.decisions[lane].is_some()
                || slots.clone().any(|slot| statistics.counter.get(slot).n == 0.0)
            {
                continue;
            }
            evidence.clear();
            evidence.extend(slots.map(|slot| statistics.evidence(slot)));
            let mut ties =
                self.breaks_ties_at_random.then(|| self.lanes.key(lane).purpose(Purpose::Pick).stream());
            if let Some(place) = self.criterion.winner(lane, &evidence, ties.as_mut()) {
                let arm = self.present[place] as usize;
                let Tally { n, sum } = statistics.counter.get(arm * width + lane);
                self.decisions[lane] = Some(Decision { arm, stop_round: Some(round), observed: sum / n });
                self.running -= 1;
            }
        }
    }

    /// Gives each lane that has stopped its winner, and returns those lanes.
    pub fn overrule(&self, arms: &mut [u32]) -> Mask {
        let mut overruled = 0;
        for (lane, (arm, decision)) in arms.iter_mut().zip(&self.decisions).enumerate() {
            *arm = decision.map_or(*arm, |decision| decision.arm as u32);
            overruled |= Mask::from(decision.is_some()) << lane;
        }
        overruled
    }
}
