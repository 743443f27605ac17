//! A copy of the strategy for each segment.
//!
//! The copies share nothing, so each plays its own rounds in every lane at once, as any strategy does. Its pulls
//! wait in a queue, from which each lane takes the next whenever its visitor is from that segment.

use super::lanes_of_copy;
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
use crate::simd::{MAX_WIDTH, Row};
use crate::strategy::{LaneError, TallyGrid};

struct Copies<'a> {
    copies: Vec<SegmentCopy<'a>>,
    /// Only where rewards wait.
    visits: Option<Visits<'a>>,
    /// What a strategy that reads features is shown.
    constant: Option<Features>,
    tallies: TallyGrid,
    used: usize,
    width: usize,
}

struct SegmentCopy<'a> {
    learner: Learner<'a>,
    rewards: OneSegment<'a>,
    delays: Delays,
    /// The rounds that it has played.
    round: u64,
    /// Its latest pulls, round by round and then lane by lane.
    queue: Vec<Pull>,
    /// Where in the queue each lane's next pull is.
    next: Row<usize>,
}

#[derive(Clone, Copy)]
struct Pull {
    arm: u32,
    reward: f64,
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
                queue: Vec::new(),
                next: Row(std::array::from_fn(|lane| lane)),
            }
        };
        let mut copies = Copies {
            copies: (0..segments.shares.len()).map(copy).collect(),
            visits: random_delay.map(|_| Visits::new(environment, segments, lanes)),
            constant: simulation.strategy.reads_features().then(|| Features::new(1, lanes, 1.0)),
            tallies: TallyGrid::new(lanes),
            used: lanes.used,
            width: lanes.width,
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
            let trial = Trial::at_the_end(number, copies.tallies.lane(lane).collect(), &world.means, lane);
            outcomes.report(&trial, Ending { regret: regret.summed(lane), ..Ending::default() }, observer);
        }
    }
    Ok(())
}

impl Copies<'_> {
    /// Plays one more round of a segment's copy.
    fn step(&mut self, segment: usize, world: &World) -> Result<(), LaneError> {
        let (copy, used) = (&mut self.copies[segment], self.used);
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

        if copy.queue.len() + used > copy.queue.capacity() {
            copy.drop_taken(used);
        }
        copy.queue.extend(arms[..used].iter().zip(&*rewards).map(|(&arm, &reward)| Pull { arm, reward }));
        Ok(())
    }
}

impl SegmentCopy<'_> {
    /// Drops the rounds that every lane has taken, and leaves as much room again.
    fn drop_taken(&mut self, used: usize) {
        let taken = self.next[..used].iter().min().map_or(0, |first| first - first % used);
        self.queue.drain(..taken);
        self.queue.reserve_exact(self.queue.len() + used);
        self.next[..used].iter_mut().for_each(|next| *next -= taken);
    }
}

impl Rounds for Copies<'_> {
    fn play_to(
        &mut self,
        last: u64,
        Progress { round, world, regret, arms, rewards }: &mut Progress,
    ) -> Result<(), RoundError> {
        let (used, width) = (self.used.min(MAX_WIDTH), self.width);
        while *round < last {
            *round += 1;
            world.draw_contexts(*round);
            for (lane, &segment) in (0..used).zip(world.context_numbers()) {
                let copy = &self.copies[segment as usize];
                if copy.next[lane] >= copy.queue.len() {
                    self.step(segment as usize, world).map_err(RoundError::Strategy)?;
                }
                let copy = &mut self.copies[segment as usize];
                Pull { arm: arms[lane], reward: rewards[lane] } = copy.queue[copy.next[lane]];
                copy.next[lane] += used;
            }
            let (n, sum) = (&mut *self.tallies.n, &mut *self.tallies.sum);
            for lane in 0..used {
                let slot = arms[lane] as usize * width + lane;
                (n[slot], sum[slot]) = (n[slot] + 1.0, sum[slot] + rewards[lane]);
            }
            world.note_pulls(arms);
            regret.add_round(world, &**rewards);
        }
        self.copies
            .iter_mut()
            .try_for_each(|copy| copy.learner.agent.check(copy.round, !0))
            .map_err(RoundError::Strategy)
    }

    fn pulls(&mut self) -> &[f64] {
        &self.tallies.n
    }
}
