//! The key `restart`: forgetting an arm's rewards, or all arms', when their means seem to have changed.

mod cusum;
mod glr;
mod keys;
mod window;

pub(super) use keys::{complete, keys};

use super::agent::{Exploration, Setup};
use crate::environment::Rewards;
use crate::random::{Lanes, Purpose, RandomBits};
use crate::simd::{InstructionSet, Mask, Row};
use itertools::izip;

/// A test for a change in one arm's rewards. Those are from 0 to 1, or scaled to an sd of 1/2.
trait Detector {
    /// What it keeps of the rewards since the arm's last restart.
    type State: Clone + Default;

    /// Says whether it sees a change.
    fn add(&self, state: &mut Self::State, reward: f64) -> bool;
}

/// A detector for each slot.
trait Detectors {
    /// Gives the lanes that see a change.
    fn add(&mut self, slots: &[u32], rewards: &[f64], scale: f64) -> Mask;
    fn clear(&mut self, slot: usize);
}

impl<D: Detector> Detectors for (D, Vec<D::State>) {
    fn add(&mut self, slots: &[u32], rewards: &[f64], scale: f64) -> Mask {
        let mut changed = 0;
        for (lane, (&slot, reward)) in izip!(slots, rewards).enumerate() {
            if self.0.add(&mut self.1[slot as usize], reward * scale) {
                changed |= 1 << lane;
            }
        }
        changed
    }

    fn clear(&mut self, slot: usize) {
        self.1[slot] = D::State::default();
    }
}

fn for_each_slot<D: Detector + 'static>(detector: D, lanes: &Lanes) -> Option<Box<dyn Detectors>> {
    Some(Box::new((detector, vec![D::State::default(); lanes.arms * lanes.width])))
}

/// When a group's trials restart, and the rounds that they spend in watching every arm.
pub(super) struct Restarts {
    set: InstructionSet,
    width: usize,
    used: usize,
    /// `None` for the oracle.
    detectors: Option<Box<dyn Detectors>>,
    scale: f64,
    /// How many of the problem's changes the oracle has been told of.
    changes_seen: usize,
    pub forgets_all_arms: bool,
    share: f64,
    /// Only where those rounds come at random.
    bits: Option<RandomBits>,
    /// Otherwise they are the first of each cycle, and this is each lane's place in its own.
    phases: Box<Row<u32>>,
}

impl Restarts {
    pub fn new(&Setup { strategy, problem, lanes, .. }: &Setup) -> Option<Self> {
        let (detector, number) =
            (strategy.text(keys::RESTART.name), |key: &super::Parameter| strategy.value(key.name));
        let detectors = match detector {
            "glr" => {
                let is_bernoulli = problem.rewards != Rewards::Any;
                for_each_slot(
                    glr::Glr {
                        delta: number(&keys::DELTA),
                        every: number(&keys::EVERY) as u32,
                        is_bernoulli,
                    },
                    lanes,
                )
            }
            "cusum" => {
                let [samples, drift, threshold] =
                    [&keys::SAMPLES, &keys::DRIFT, &keys::THRESHOLD].map(number);
                for_each_slot(cusum::Cusum { samples, drift, threshold }, lanes)
            }
            "window" => {
                let (half, threshold) = (number(&keys::SAMPLES) as usize / 2, number(&keys::THRESHOLD));
                for_each_slot(window::Window { half, threshold }, lanes)
            }
            "oracle" => None,
            _ => return None,
        };
        Some(Self {
            set: lanes.set,
            width: lanes.width,
            used: lanes.used,
            detectors,
            scale: strategy.number(keys::SD.name).map_or(1.0, |sd| 0.5 / sd),
            changes_seen: 0,
            forgets_all_arms: strategy.text(keys::SCOPE.name) == "all",
            share: number(&keys::EXPLORE),
            bits: (detector == "cusum").then(|| RandomBits::new(lanes, Purpose::Restarts, 2)),
            phases: Box::new(Row::of(0)),
        })
    }

    /// Takes a reward in each lane, and gives the lanes in use that see a change.
    #[inline]
    pub fn detect(&mut self, slots: &Row<u32>, rewards: &Row<f64>) -> Mask {
        self.detectors
            .as_mut()
            .map_or(0, |detectors| detectors.add(&slots[..self.used], &**rewards, self.scale))
    }

    /// For the oracle, the arms whose means have changed just before `round`.
    pub fn foretold<'a>(&mut self, round: u64, changes: &'a [(u64, Vec<u32>)]) -> Option<&'a [u32]> {
        let (_, arms) =
            changes.get(self.changes_seen).filter(|(after, _)| self.detectors.is_none() && *after < round)?;
        self.changes_seen += 1;
        Some(arms)
    }

    /// Restarts these arms in these lanes.
    pub fn clear(&mut self, lanes: std::ops::Range<usize>, arms: &[u32]) {
        self.phases[lanes.clone()].fill(0);
        if let Some(detectors) = &mut self.detectors {
            itertools::iproduct!(arms, lanes)
                .for_each(|(&arm, lane)| detectors.clear(arm as usize * self.width + lane));
        }
    }

    /// Overrules the choice of each lane whose round explores.
    pub fn explore(&mut self, round: u64, present: &[u32], arms: &mut [u32]) {
        if let Some(bits) = &mut self.bits {
            return Exploration::new(self.share, round, present.len(), bits.draw())
                .overrule_among(self.set, present, arms);
        }
        if self.share > 0.0 {
            let cycle = (present.len() as f64 / self.share).ceil() as u32;
            for (arm, phase) in izip!(arms, &mut **self.phases) {
                if let Some(&next) = present.get(*phase as usize) {
                    *arm = next;
                }
                *phase = if *phase + 1 < cycle { *phase + 1 } else { 0 };
            }
        }
    }
}
