//! An even split for a fixed number of rounds, and then the best arm so far.

use super::prelude::*;
use crate::environment::Arrival;
use crate::strategy::agent::{Commitment, Pick};
use crate::strategy::argmax::one_hot;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

pub static KIND: Kind = Kind {
    rule: "the arms in turn for {explore_rounds} rounds, and goes on doing so until all those rounds' rewards are learnt. From then on \
        it pulls the arm that had the best mean in those rounds. Where rewards come out of order, it commits once it \
        has counted that many, by all that it then knows",
    source: "Lattimore and Szepesvári (2020), Bandit Algorithms, chapter 6",
    parameters: &[Parameter::number(
        "explore_rounds",
        Bounds::ROUNDS,
        Required,
        "The total number of exploring rounds, at least one for each arm. These rounds are split evenly, so `min_share` \
        applies only after them. Lattimore and Szepesvári's m is `explore_rounds` / K.",
    ).keeping(FastPath::ALL)],
    warm_up: 0.0,
    reads: Reads::MeansOnce,
    complete,
    ..Kind::with_probabilities("explore-then-commit", build)
};

fn complete(strategy: &mut Strategy, &Problem { arms, .. }: &Problem) -> Result<(), SettingError> {
    if strategy.value("explore_rounds") < arms as f64 {
        return SettingError::at(
            "explore_rounds",
            format!("`explore_rounds` must be at least {arms}: one for each arm"),
        );
    }
    Ok(())
}

struct ExploreThenCommit {
    arms: usize,
    length: u64,
    is_in_order: bool,
    /// The lowest finite number for an untried arm.
    means: Grid<f64>,
    /// The arms that are present, the least pulled on top, and each arm's pulls.
    queue: BinaryHeap<Reverse<(u64, u32)>>,
    pulls: Vec<u64>,
    scan: Scan,
    winners: Option<Vec<Pick>>,
}

fn build(setup @ &Setup { strategy, problem, lanes, .. }: &Setup) -> Box<dyn Probabilities> {
    Box::new(ExploreThenCommit {
        arms: lanes.arms,
        length: strategy.value("explore_rounds") as u64,
        is_in_order: problem.arrival == Arrival::InOrder,
        means: lanes.grid(f64::MIN),
        queue: (0..lanes.arms as u32).map(|arm| Reverse((0, arm))).collect(),
        pulls: vec![0; lanes.arms],
        scan: Scan::new(setup, Purpose::Ties),
        winners: None,
    })
}

impl ExploreThenCommit {
    /// Each lane's best arm among those present.
    fn decide(&mut self) -> Vec<Pick> {
        let width = self.means.len() / self.arms;
        let (mut scores, mut arms) = (vec![f64::NEG_INFINITY; self.means.len()], vec![0; width]);
        for first in self.queue.iter().map(|Reverse((_, arm))| *arm as usize * width) {
            scores[first..][..width].copy_from_slice(&self.means[first..][..width]);
        }
        self.scan.pick(&scores[..], &mut arms);
        let decide = |(lane, arm): (usize, usize)| {
            let mean = scores[arm * width + lane];
            Pick { arm, observed: if mean > f64::MIN { mean } else { f64::NAN } }
        };
        arms.iter().map(|&arm| arm as usize).enumerate().map(decide).collect()
    }

    fn commit_if_due(&mut self, learnt: u64) {
        if self.winners.is_none() && learnt >= self.length {
            self.winners = Some(self.decide());
        }
    }
}

impl Rule for ExploreThenCommit {
    fn refresh(&mut self, changed: &ChangedArms) {
        changed.update(
            [&mut self.means],
            #[inline(always)]
            |ArmStats { n, mean, .. }, _| [if n > 0.0 { mean } else { f64::MIN }],
        );
    }

    fn learn(&mut self, feedback: &Feedback) {
        if self.is_in_order {
            self.commit_if_due(feedback.learnt);
        }
    }

    /// A trial whose winner leaves commits to the best of the rest.
    fn set_present(&mut self, present: &[u32]) {
        self.queue = present.iter().map(|&arm| Reverse((self.pulls[arm as usize], arm))).collect();
        if let Some(winners) = self.winners.take() {
            let stays = |winner: &Pick| present.contains(&(winner.arm as u32));
            self.winners = Some(
                izip!(winners, self.decide()).map(|(old, new)| if stays(&old) { old } else { new }).collect(),
            );
        }
    }

    fn choose(&mut self, state: &RoundState, arms: &mut [u32]) {
        self.commit_if_due(state.learnt);
        if let Some(winners) = &self.winners {
            return izip!(arms, winners).for_each(|(arm, winner)| *arm = winner.arm as u32);
        }
        let Reverse((pulls, arm)) = &mut *self.queue.peek_mut().expect("some arm is present");
        *pulls += 1;
        self.pulls[*arm as usize] = *pulls;
        arms.fill(*arm);
    }

    fn commitment(&self) -> Option<Commitment<'_>> {
        Some(Commitment { after_rewards: self.length, picks: self.winners.as_deref() })
    }
}

impl Probabilities for ExploreThenCommit {
    fn probabilities(&self, _: &RoundState, lane: usize) -> Vec<f64> {
        one_hot(self.winners.as_ref().map_or(0, |winners| winners[lane].arm as u32), self.arms)
    }
}
