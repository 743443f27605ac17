//! A copy of the strategy for each segment.
//!
//! The copies share nothing, so each plays its own rounds in every lane at once, as any strategy does. Its pulls
//! wait in a queue, from which each lane takes the next whenever its visitor is from that segment.

use super::lanes_of_copy;
use super::queue::PullQueue;
use super::visits::Visits;
use crate::engine::endings::Ending;
use crate::engine::learner::Learner;
use crate::engine::observed::Observed;
use crate::engine::pending::{Delays, Paid};
use crate::engine::round::{Progress, RoundError, Rounds};
use crate::engine::trial::{OutcomeBuilder, Trial};
use crate::engine::{Observer, Simulation};
use crate::environment::{Environment, Features, OneSegment, RandomDelay, World};
use crate::error::Result;
use crate::simd::{Grid, MAX_WIDTH, Row, lanes_in};
use crate::strategy::{LaneError, Tally};

struct Copies<'a> {
    copies: Vec<SegmentCopy<'a>>,
    /// Only where rewards wait.
    visits: Option<Visits<'a>>,
    /// What a strategy that reads features is shown.
    constant: Option<Features>,
    queues: Vec<PullQueue>,
    /// Each slot's.
    pulls: Grid<f64>,
    used: usize,
}

struct SegmentCopy<'a> {
    learner: Learner<'a>,
    rewards: OneSegment<'a>,
    delays: Delays,
    /// The rounds that it has played.
    round: u64,
}

pub fn play<'t>(
    simulation: &Simulation,
    groups: impl Iterator<Item = &'t [u64]>,
    observer: &mut dyn Observer,
) -> Result<()> {
    let environment = simulation.environment;
    let segments = environment.segments().expect("a strategy is per segment only where there are several");
    // Only the size of a calendar follows from this mean. The delays themselves come from the visits.
    let mean = (environment.batch + environment.typical_delay()) as f64 / segments.shares.len() as f64;
    let random_delay = (!environment.is_immediate()).then_some(RandomDelay { mean, max: None });
    let in_own_rounds = Environment { batch: 1, delay: 0, random_delay, ..environment.clone() };
    let of_copies = simulation.within_environment(&in_own_rounds);
    for trials in groups {
        let lanes = &simulation.lanes(trials);
        let world = World::new(environment, lanes, lanes);
        let copy = |segment| {
            let lanes = &lanes_of_copy(lanes, segment);
            SegmentCopy {
                learner: Learner::new(&of_copies, lanes, &world.means.present),
                rewards: OneSegment::new(environment, segment, lanes),
                delays: Delays::new(environment, lanes),
                round: 0,
            }
        };
        let mut copies = Copies {
            copies: (0..segments.shares.len()).map(copy).collect(),
            visits: random_delay.map(|_| Visits::new(environment, segments, lanes)),
            constant: simulation.strategy.reads_features().then(|| Features::new(1, lanes, 1.0)),
            queues: segments.shares.iter().map(|_| PullQueue::new(lanes)).collect(),
            pulls: lanes.grid(0.0),
            used: lanes.used,
        };
        let mut observed = Observed::new(simulation, trials, lanes.clone(), world, 0);
        observed.play(&mut copies, environment.horizon, observer)?;
        copies
            .copies
            .iter()
            .flat_map(|copy| copy.learner.agent.fast_paths())
            .for_each(|&path| observer.took(path));

        let (Progress { world, regret, .. }, mut outcomes) =
            (&observed.progress, OutcomeBuilder::new(simulation));
        for (lane, &number) in trials.iter().enumerate() {
            let mut tallies =
                Vec::from_iter(copies.pulls.lane(lane, lanes.width).map(|n| Tally { n, sum: 0.0 }));
            copies.queues.iter_mut().for_each(|queue| queue.add_rewards(lane, &mut tallies));
            let trial = Trial::at_the_end(number, tallies, &world.means, lane);
            outcomes.report(&trial, Ending { regret: regret.summed(lane), ..Ending::default() }, observer);
        }
    }
    Ok(())
}

impl Copies<'_> {
    /// Plays one more round of a segment's copy.
    fn step(&mut self, segment: usize, world: &World) -> Result<(), LaneError> {
        let copy = &mut self.copies[segment];
        let (mut arms, mut rewards) = (Row::of(0), Row::of(0.0));
        copy.round += 1;
        copy.learner.choose(copy.round, self.constant.as_ref(), &mut arms)?;
        copy.rewards.pay(world, &arms, &mut rewards);
        let (mut delays, mut in_visits) = (copy.delays.draw(), None);
        if let Some(visits) = &mut self.visits {
            let row = in_visits.insert(*delays);
            visits.count_in_visits(segment, row);
            delays = row;
        }
        copy.learner
            .learn(&arms, Paid { round: copy.round, slots: &copy.rewards.slots, rewards: &rewards, delays });
        copy.learner.agent.look(copy.round);

        self.queues[segment].push(&arms, &rewards);
        Ok(())
    }
}

impl Rounds for Copies<'_> {
    fn play_to(
        &mut self,
        last: u64,
        Progress { round, world, regret, arms, rewards }: &mut Progress,
    ) -> Result<(), RoundError> {
        let used = self.used.min(MAX_WIDTH);
        while *round < last {
            *round += 1;
            world.draw_contexts(*round);
            let (segments, mut waiting) = (world.context_numbers(), 0);
            for (lane, &segment) in (0..used).zip(segments) {
                match self.queues[segment as usize].take(lane) {
                    Some(arm) => arms[lane] = arm,
                    None => waiting |= 1 << lane,
                }
            }
            for (lane, segment) in lanes_in(waiting).map(|lane| (lane, segments[lane] as usize)) {
                arms[lane] = loop {
                    match self.queues[segment].take(lane) {
                        Some(arm) => break arm,
                        None => self.step(segment, world).map_err(RoundError::Strategy)?,
                    }
                };
            }
            world.note_pulls(arms);
            let pulls = &mut *self.pulls;
            world.slots[..used].iter().for_each(|&slot| pulls[slot as usize] += 1.0);
            regret.add_round(world, &[]);
        }
        for (lane, &segment) in (0..used).zip(world.context_numbers()) {
            rewards[lane] = self.queues[segment as usize].reward(lane);
        }
        self.copies
            .iter_mut()
            .try_for_each(|copy| copy.learner.agent.check(copy.round, !0))
            .map_err(RoundError::Strategy)
    }

    fn pulls(&mut self) -> &[f64] {
        &self.pulls
    }
}
