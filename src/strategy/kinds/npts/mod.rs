//! Non-parametric Thompson sampling: an average of each arm's rewards, with random weights.

mod history;

use super::prelude::*;
use crate::environment::Rewards;
use crate::random::{Betas, Proposal, Stream};
use crate::strategy::best_of;
use history::{History, PartialDraw};

pub static KIND: Kind = Kind {
    rule: "the largest average of the arm's rewards and one further reward of 1, with weights from \
        Dirichlet(1, ..., 1). On rewards of 0 or 1, that is a draw from Beta(1 + successes, failures)",
    source: "Riou and Honda (2020), Bandit algorithms based on Thompson sampling for bounded reward distributions",
    warm_up: 0.0,
    unit_rewards: true,
    reads: Reads::Rewards,
    bytes_per_reward: |problem| {
        if problem.rewards == Rewards::Binary { 0 } else { history::BYTES_PER_REWARD }
    },
    ..Kind::new("npts", build)
};

fn build(setup @ &Setup { strategy, problem, lanes, .. }: &Setup) -> Box<dyn Rule> {
    if problem.rewards == Rewards::Binary {
        let (centres, scores, scan) = (lanes.grid(0.0), lanes.grid(0.0), Scan::new(setup, Purpose::Ties));
        return Box::new(OnCoins {
            set: lanes.set,
            betas: Betas::new(lanes),
            centres,
            scores,
            scan,
            absent: Vec::new(),
        });
    }
    let trial = |stream| (vec![History::with_one(); lanes.arms], stream);
    Box::new(OnFractions {
        trials: lanes.keys(Purpose::Draws).take(lanes.used).map(|key| trial(key.stream())).collect(),
        present: (0..lanes.arms).collect(),
        draws: vec![PartialDraw::default(); lanes.arms],
        at_random: strategy.breaks_ties_at_random(),
    })
}

/// It ranks the arms as Thompson sampling's rule does.
struct OnCoins {
    set: InstructionSet,
    betas: Betas,
    centres: Grid<f64>,
    scores: Grid<f64>,
    scan: Scan,
    absent: Vec<usize>,
}

/// With no failure the draw is 1, whatever the second shape.
#[inline(always)]
fn shapes(ArmStats { n, sum, .. }: ArmStats) -> (f64, f64) {
    (1.0 + sum, max(n - sum, 1.0))
}

impl Rule for OnCoins {
    fn refresh(&mut self, changed: &ChangedArms) {
        self.betas.reshape(changed, shapes);
        changed.update(
            [&mut self.centres],
            #[inline(always)]
            |stats, _| {
                let (a, b) = shapes(stats);
                let [up, down] = Proposal::weights(a, b);
                [if stats.n > stats.sum { (up / down).sqrt() } else { f64::INFINITY }]
            },
        );
    }

    fn set_present(&mut self, present: &[u32]) {
        let arms = 0..self.scores.len() / self.scan.width;
        self.absent = arms.filter(|&arm| present.binary_search(&(arm as u32)).is_err()).collect();
    }

    fn choose(&mut self, state: &RoundState, arms: &mut [u32]) {
        let ratios = self.betas.draw(|slot| shapes(state.stats(slot)));
        vectorized!(self.set, {
            izip!(&mut *self.scores, &*self.centres, &*ratios)
                .for_each(|(score, centre, &ratio)| *score = centre * f64::from(ratio));
        });
        self.absent
            .iter()
            .for_each(|arm| self.scores[arm * arms.len()..][..arms.len()].fill(f64::NEG_INFINITY));
        self.scan.pick(&*self.scores, arms);
    }
}

/// Each arm's average is drawn only as precisely as it takes to see which is highest.
struct OnFractions {
    trials: Vec<(Vec<History>, Stream)>,
    present: Vec<usize>,
    /// One for each arm that is present.
    draws: Vec<PartialDraw>,
    at_random: bool,
}

impl Rule for OnFractions {
    fn learn(&mut self, feedback: &Feedback) {
        izip!(&mut self.trials, feedback.pulls())
            .for_each(|((histories, _), (arm, reward))| histories[arm as usize].add(reward));
    }

    fn set_present(&mut self, present: &[u32]) {
        self.present = present.iter().map(|&arm| arm as usize).collect();
        self.draws.resize(present.len(), PartialDraw::default());
    }

    fn choose(&mut self, _: &RoundState, arms: &mut [u32]) {
        let (present, draws) = (&self.present, &mut self.draws);
        for (chosen, (histories, stream)) in izip!(&mut *arms, &mut self.trials) {
            izip!(&mut *draws, present).for_each(|(draw, &arm)| draw.begin(&histories[arm]));
            while let Some(place) = least_known_contender(draws) {
                draws[place].refine(&histories[present[place]], stream);
            }
            *chosen = present[best_of(draws.iter().map(PartialDraw::high), self.at_random.then_some(stream))]
                as u32;
        }
        repeat_last_trial(arms, self.trials.len());
    }
}

/// The widest of the draws that may be highest, unless that is settled.
fn least_known_contender(draws: &[PartialDraw]) -> Option<usize> {
    let floor = draws.iter().map(|draw| draw.low).fold(0.0, max);
    let (mut contenders, mut widest, mut width) = (0, None, 0.0);
    for (place, draw) in draws.iter().enumerate().filter(|(_, draw)| draw.high() >= floor) {
        contenders += 1;
        if draw.width > width {
            (widest, width) = (Some(place), draw.width);
        }
    }
    widest.filter(|_| contenders > 1)
}
