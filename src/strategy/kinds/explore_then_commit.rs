//! An even split for a fixed number of rounds, and then the best arm so far.

use super::prelude::*;
use crate::strategy::Decision;
use crate::strategy::agent::Commitment;
use crate::strategy::argmax::one_hot;

pub static KIND: Kind = Kind {
    rule: "the arms in turn for {explore_rounds} rounds, and goes on doing so until all those rounds' rewards are learnt. From then on \
        it pulls the arm that had the best mean in those rounds",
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
    means: Grid<f64>,
    scan: Scan,
    winners: Option<Vec<Decision>>,
}

fn build(setup @ &Setup { strategy, lanes, .. }: &Setup) -> Box<dyn Probabilities> {
    let (length, scan) = (strategy.value("explore_rounds") as u64, Scan::new(setup, Purpose::Ties));
    Box::new(ExploreThenCommit { arms: lanes.arms, length, means: lanes.grid(0.0), scan, winners: None })
}

impl Rule for ExploreThenCommit {
    fn refresh(&mut self, changed: &ChangedArms) {
        changed.store(&mut self.means, &*changed.mean);
    }

    fn learn(&mut self, feedback: &Feedback) {
        if self.winners.is_none() && feedback.learnt >= self.length {
            let (width, mut arms) = (self.means.len() / self.arms, vec![0; self.means.len() / self.arms]);
            self.scan.pick(&*self.means, &mut arms);
            let decide =
                |(lane, arm)| Decision { arm, stop_round: None, observed: self.means[arm * width + lane] };
            self.winners = Some(arms.iter().map(|&arm| arm as usize).enumerate().map(decide).collect());
        }
    }

    fn choose(&mut self, state: &RoundState, arms: &mut [u32]) {
        match &self.winners {
            Some(winners) => izip!(arms, winners).for_each(|(arm, winner)| *arm = winner.arm as u32),
            None => arms.fill(((state.round - 1) % self.arms as u64) as u32),
        }
    }

    fn commitment(&self) -> Option<Commitment<'_>> {
        Some(Commitment { after_rewards: self.length, decisions: self.winners.as_deref() })
    }
}

impl Probabilities for ExploreThenCommit {
    fn probabilities(&self, _: &RoundState, lane: usize) -> Vec<f64> {
        one_hot(self.winners.as_ref().map_or(0, |winners| winners[lane].arm as u32), self.arms)
    }
}
