//! Finding the best arm by tracking the shares of the pulls that would prove it soonest.

mod shares;

use super::prelude::*;
use crate::environment::Model;
use crate::simd::lanes_in;
use shares::{OptimalShares, TOGETHER};

pub static KIND: Kind = Kind {
    rule: "the least pulled arm if it has under sqrt(p) − K/2 pulls, and otherwise the largest p w − pulls. There p \
        counts all the pulls, and w is the arm's optimal share if the means are as observed",
    source: "Garivier and Kaufmann (2016), Optimal best arm identification with fixed confidence, with D-tracking",
    parameters: &[FAMILY],
    unit_rewards: true,
    stop_rule: Some("chernoff"),
    families: &[(Model::Gaussian, &GAUSSIAN)],
    ..Kind::new("track-and-stop", build)
};

static GAUSSIAN: Kind = Kind { unit_rewards: false, families: &[], ..KIND };

struct TrackAndStop {
    solver: OptimalShares,
    means: Grid<f64>,
    shares: Grid<f64>,
    is_stale: bool,
    scores: Grid<f64>,
    scan: Scan,
    running: Vec<usize>,
}

fn build(setup @ &Setup { strategy, lanes, .. }: &Setup) -> Box<dyn Rule> {
    Box::new(TrackAndStop {
        solver: OptimalShares::new(lanes.set, strategy.model() == Model::Bernoulli, lanes.arms),
        means: lanes.grid(0.0),
        shares: lanes.grid(0.0),
        is_stale: true,
        scores: lanes.grid(0.0),
        scan: Scan::new(setup, Purpose::Ties),
        running: Vec::new(),
    })
}

impl TrackAndStop {
    /// The trials that are still running are packed into full vectors.
    fn solve(&mut self, width: usize) {
        for lanes in self.running.chunks(TOGETHER) {
            for (packed, means) in izip!(&mut self.solver.means, self.means.chunks_exact(width)) {
                // Equal means in the places left over tie, and so take no steps.
                izip!(&mut *packed, lanes).for_each(|(packed, &lane)| *packed = means[lane]);
                packed[lanes.len()..].fill(0.0);
            }
            for (packed, shares) in izip!(self.solver.solve(lanes.len()), self.shares.chunks_exact_mut(width))
            {
                izip!(lanes, packed).for_each(|(&lane, &share)| shares[lane] = share.into());
            }
        }
    }
}

impl Rule for TrackAndStop {
    fn refresh(&mut self, changed: &ChangedArms) {
        changed.store(&mut self.means, &*changed.mean);
        self.is_stale = true;
    }

    fn choose(&mut self, state: &RoundState, arms: &mut [u32]) {
        let (width, count) = (arms.len(), (self.means.len() / arms.len()) as f64);
        self.running.clear();
        self.running.extend(lanes_in(state.running()));
        if std::mem::take(&mut self.is_stale) {
            self.solve(width);
        }
        let (scores, shares) = (&mut *self.scores, &*self.shares);
        for &lane in &self.running {
            let (slots, mut total, mut least) = ((lane..scores.len()).step_by(width), 0.0, f64::MAX);
            for slot in slots.clone() {
                scores[slot] = state.pulls(slot);
                (total, least) = (total + scores[slot], min(least, scores[slot]));
            }
            let tracked = if least < total.sqrt() - count / 2.0 { 0.0 } else { total };
            slots.for_each(|slot| scores[slot] = tracked * shares[slot] - scores[slot]);
        }
        self.scan.pick(&*self.scores, arms);
    }
}
