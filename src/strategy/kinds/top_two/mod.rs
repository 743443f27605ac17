//! Thompson sampling that spends a fixed share of its rounds on the leader's nearest rival.

mod divergence;
mod resample;

use super::prelude::*;
use super::{gaussian_thompson, thompson};
use crate::environment::Model;
use crate::random::{RandomBits, Stream};
use crate::simd::math::uniform;
use crate::simd::{Row, lanes_in};
use crate::strategy::Fallback::Word;
use divergence::Divergence;
use resample::{Beta, Normal};

const LEADER_SHARE: Parameter = Parameter::number(
    "leader_share",
    Bounds::SHARE,
    Number(0.5),
    "The chance of pulling the leader, which Russo calls β.",
)
.keeping(FastPath::ALL);

const CHALLENGER: Parameter = Parameter::new(
    "challenger",
    Domain::Word(|| vec!["resample", "cost"]),
    Word("resample"),
    "With `resample`, it is the next other arm to have the largest draw. With `cost`, it is the arm with the least \
     log likelihood ratio between the leader and it, which is 0 if its mean is no lower.",
)
.keeping(FastPath::ALL);

pub static KIND: Kind = Kind {
    rule: "with probability {leader_share} the leader, which has the largest of `thompson`'s draws, and otherwise \
        its challenger",
    source: "Russo (2016), Simple Bayesian algorithms for best arm identification",
    parameters: &[FAMILY, LEADER_SHARE, CHALLENGER, thompson::PRIOR_ALPHA, thompson::PRIOR_BETA],
    unit_rewards: true,
    reads: Reads::Successes,
    bytes_per_arm: |_| 144,
    families: &[(Model::Gaussian, &GAUSSIAN)],
    ..Kind::new("top-two", build)
};

static GAUSSIAN: Kind = Kind {
    parameters: &[FAMILY, LEADER_SHARE, CHALLENGER, SD],
    unit_rewards: false,
    reads: Reads::Means,
    families: &[],
    ..KIND
};

struct TopTwo {
    set: InstructionSet,
    thompson: Box<dyn Probabilities>,
    leader_share: f64,
    coins: RandomBits,
    divergence: Divergence,
    priors: Vec<[f64; 2]>,
    counts: Grid<f64>,
    means: Grid<f64>,
    challenger: Challenger,
}

enum Challenger {
    /// With each lane's stream.
    Resample(Vec<Stream>),
    Cost {
        scores: Grid<f64>,
        scan: Scan,
    },
}

fn build(setup @ &Setup { strategy, lanes, .. }: &Setup) -> Box<dyn Rule> {
    let is_gaussian = strategy.model() == Model::Gaussian;
    Box::new(TopTwo {
        set: lanes.set,
        thompson: if is_gaussian { gaussian_thompson::build(setup) } else { thompson::build(setup) },
        leader_share: if lanes.arms > 1 { strategy.value(LEADER_SHARE.name) } else { 1.0 },
        coins: RandomBits::new(&lanes.branch_for(Purpose::Challengers), Purpose::Mixing, 1),
        divergence: Divergence::of(strategy),
        priors: setup.priors(),
        counts: lanes.grid(0.0),
        means: lanes.grid(0.0),
        challenger: match strategy.text(CHALLENGER.name) {
            "cost" => {
                Challenger::Cost { scores: lanes.grid(0.0), scan: Scan::new(setup, Purpose::Challengers) }
            }
            _ => Challenger::Resample(lanes.keys(Purpose::Challengers).map(|key| key.stream()).collect()),
        },
    })
}

impl TopTwo {
    /// Sets each lane's arm with the least cost, given its leader.
    fn find_cheapest(&mut self, leaders: &[u32], challengers: &mut [u32]) {
        let Challenger::Cost { scores, scan } = &mut self.challenger else { return };
        let (width, divergence) = (leaders.len(), self.divergence);
        let slots = || leaders.iter().enumerate().map(|(lane, &leader)| leader as usize * width + lane);
        let (mut counts, mut means) = (Row::of(0.0), Row::of(0.0));
        for (count, mean, slot) in izip!(&mut *counts, &mut *means, slots()) {
            (*count, *mean) = (self.counts[slot], self.means[slot]);
        }
        vectorized!(self.set, {
            for (first, scores) in izip!((0..).step_by(width), scores.chunks_exact_mut(width)) {
                let rivals = izip!(&self.counts[first..], &self.means[first..]);
                for (score, (&n, &mean), &leader_n, &top) in izip!(scores, rivals, &*counts, &*means) {
                    let (gap, total) = (max(top - mean, 0.0), max(n + leader_n, 1e-300));
                    let [fall, rise] = [gap * (n / total), gap * (leader_n / total)];
                    *score = -(leader_n * divergence.kl(top, -fall) + n * divergence.kl(mean, rise));
                }
            }
        });
        slots().for_each(|slot| scores[slot] = f64::NEG_INFINITY);
        scan.pick(&**scores, challengers);
    }

    fn resample(&mut self, state: &RoundState, lane: usize, width: usize, leader: u32) -> Option<u32> {
        let Challenger::Resample(streams) = &mut self.challenger else { return None };
        let (stream, stats) =
            (&mut streams[lane], (lane..self.means.len()).step_by(width).map(|slot| state.stats(slot)));
        let challenger = match self.divergence {
            Divergence::Bernoulli => {
                let shapes =
                    izip!(stats, &self.priors).map(|(stats, &[a, b])| thompson::posterior(stats, a, b));
                resample::challenger(
                    &Vec::from_iter(shapes.map(|(a, b)| Beta { a, b })),
                    leader as usize,
                    stream,
                )
            }
            Divergence::Gaussian { variance } => {
                let origin = self.means[leader as usize * width + lane];
                let normals = stats.map(|ArmStats { n, mean, .. }| Normal {
                    mean: mean - origin,
                    variance: variance / n.max(1e-30),
                });
                resample::challenger(&Vec::from_iter(normals), leader as usize, stream)
            }
        };
        Some(challenger as u32)
    }
}

impl Rule for TopTwo {
    fn refresh(&mut self, changed: &ChangedArms) {
        self.thompson.refresh(changed);
        changed.store(&mut self.counts, &*changed.n);
        changed.store(&mut self.means, &*changed.mean);
    }

    fn choose(&mut self, state: &RoundState, arms: &mut [u32]) {
        let (width, mut cheapest, mut coins) = (arms.len(), Row::of(0), Row::of(0));
        self.thompson.choose(state, arms);
        self.find_cheapest(arms, &mut cheapest[..width]);
        coins[..width].copy_from_slice(self.coins.draw());
        for lane in lanes_in(state.running()) {
            if uniform(coins[lane]) >= self.leader_share {
                arms[lane] = self.resample(state, lane, width, arms[lane]).unwrap_or(cheapest[lane]);
            }
        }
    }
}
