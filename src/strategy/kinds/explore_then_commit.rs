//! The classic A/B test.

use super::prelude::*;
use crate::strategy::Decision;
use crate::strategy::play::always;

pub static KIND: Kind = Kind {
    rule: "the arms in turn until the rewards of the first {explore_rounds} rounds are all learnt, and then for \
        good the best mean of those rounds",
    source: "Lattimore and Szepesvári (2020), Bandit Algorithms, chapter 6",
    parameters: &[Parameter::number(
        "explore_rounds",
        Bounds::ROUNDS,
        Required,
        "The rounds of the test, in all: at least one for each arm. Lattimore and Szepesvári's m is this over K. \
        The test splits them evenly, so `min_share` applies only after it.",
    )],
    warm_up: 0.0,
    reads: Reads::OneTest,
    complete,
    ..Kind::new("explore-then-commit", build)
};

fn complete(strategy: &mut Strategy, &Stage { arms, .. }: &Stage) -> Result<(), Objection> {
    if strategy.value("explore_rounds") < arms as f64 {
        return Objection::at(
            "explore_rounds",
            format!("`explore_rounds` must be at least {arms}: one for each arm"),
        );
    }
    Ok(())
}

struct Test {
    arms: usize,
    length: u64,
    means: Grid<f64>,
    chooser: Chooser,
    winners: Option<Vec<Decision>>,
}

fn build(setup @ &Setup { strategy, lanes, .. }: &Setup) -> Box<dyn Rule> {
    let (length, chooser) = (strategy.value("explore_rounds") as u64, Chooser::new(setup, Purpose::Ties));
    Box::new(Test { arms: lanes.arms, length, means: lanes.grid(0.0), chooser, winners: None })
}

impl Rule for Test {
    fn refresh(&mut self, changed: &Changed) {
        changed.store(&mut self.means, &*changed.mean);
    }

    fn observe(&mut self, lesson: &Lesson) {
        if self.winners.is_none() && lesson.learnt >= self.length {
            let (width, mut arms) = (self.means.len() / self.arms, vec![0; self.means.len() / self.arms]);
            self.chooser.pick(&*self.means, &mut arms);
            let decide =
                |(lane, arm)| Decision { arm, stop_round: None, observed: self.means[arm * width + lane] };
            self.winners = Some(arms.iter().map(|&arm| arm as usize).enumerate().map(decide).collect());
        }
    }

    fn choose(&mut self, turn: &Turn, arms: &mut [u32]) {
        match &self.winners {
            Some(winners) => izip!(arms, winners).for_each(|(arm, winner)| *arm = winner.arm as u32),
            None => arms.fill(((turn.round - 1) % self.arms as u64) as u32),
        }
    }

    fn chances(&self, _: &Turn, lane: usize) -> Vec<f64> {
        always(self.winners.as_ref().map_or(0, |winners| winners[lane].arm as u32), self.arms)
    }

    fn test_length(&self) -> Option<u64> {
        Some(self.length)
    }

    fn commitment(&self) -> Option<&[Decision]> {
        self.winners.as_deref()
    }
}
