//! Trials that step through the rounds together, one in each vector lane.

use super::feedback::Feedback;
use super::ledger::Ledger;
use super::sprint::{Leg, Sprint};
use super::trial::{Account, Concluder, Trial};
use super::{Simulation, View, Watch};
use crate::environment::World;
use crate::error::Result;
use crate::random::Lanes;
use crate::simd::{Grid, Row, sum_of_counts, vectorized};
use crate::strategy::{Player, Sheet, Tallies};
use itertools::izip;

/// About how many arm-rounds pass between reports of progress.
const BETWEEN_REPORTS: u64 = 1 << 14;

pub struct Group<'a> {
    simulation: &'a Simulation<'a>,
    trials: &'a [u64],
    lanes: Lanes,
    round: u64,
    /// The round after which a sprint may next begin or end.
    leg_end: u64,
    world: World<'a>,
    player: Player<'a>,
    feedback: Feedback<'a>,
    keeper: Keeper,
    ledger: Ledger,
    moves: bool,
    arms: Row<u32>,
    rewards: Row<f64>,
    gaps: Grid<f64>,
    pulls: Vec<u64>,
}

/// Who has the pulls and rewards so far.
enum Keeper {
    /// It has learnt just those.
    Player,
    Group(Tallies),
    Sprint(Box<dyn Sprint>),
}

impl Keeper {
    fn pulls<'a>(&'a mut self, player: &'a mut Player) -> &'a [f64] {
        if let Self::Sprint(sprint) = self { sprint.pulls() } else { &self.tallies(player).n }
    }

    fn tallies<'a>(&'a mut self, player: &'a mut Player) -> &'a Sheet {
        match self {
            Self::Player => player.tallies(),
            Self::Group(tallies) => tallies.all(),
            Self::Sprint(sprint) => sprint.tallies(),
        }
    }
}

impl<'a> Group<'a> {
    /// Trials at their start, or taken up after a round with these tallies.
    pub fn new(simulation: &'a Simulation, trials: &'a [u64], resumed: Option<(u64, &[&mut Trial])>) -> Self {
        let (environment, lanes) = (simulation.environment, simulation.lanes(trials));
        let branch = resumed.map_or_else(|| lanes.clone(), |(round, _)| lanes.branch(round));
        let mut player = simulation.player(&branch);
        if let Some((round, states)) = resumed {
            let mut tallies = Sheet::new(&lanes);
            for lane in 0..lanes.width {
                tallies.set_lane(lane, states[lane.min(lanes.used - 1)].tallies.iter().copied());
            }
            player.catch_up(round, &tallies);
        }
        let learns_all = environment.is_immediate() && player.learns_rewards_as_paid();
        Self {
            simulation,
            trials,
            round: resumed.map_or(0, |(round, _)| round),
            leg_end: 0,
            world: World::new(environment, &lanes, &branch),
            feedback: Feedback::new(environment, &player, &lanes),
            player,
            keeper: if learns_all { Keeper::Player } else { Keeper::Group(Tallies::new(&lanes)) },
            ledger: Ledger::new(lanes.width),
            moves: environment.moves(),
            arms: Row::of(0),
            rewards: Row::of(0.0),
            gaps: lanes.row(0.0),
            pulls: vec![0; lanes.arms],
            lanes,
        }
    }

    pub fn step_to(&mut self, last: u64, watch: &mut dyn Watch) -> Result<()> {
        let between_reports = BETWEEN_REPORTS.div_ceil(self.lanes.arms as u64);
        let (mut next_seen, mut reported) = (watch.next_round(self.round), self.round);
        while self.round < last {
            if self.round >= self.leg_end {
                self.begin_leg(watch);
            }
            let next_report = last.min(reported + between_reports);
            self.play_to(next_report.min(next_seen).min(self.leg_end))?;
            if self.round == next_seen {
                self.show(watch)?;
                next_seen = watch.next_round(self.round);
            }
            if self.round == next_report {
                watch.progress((self.round - reported) * self.lanes.used as u64)?;
                reported = self.round;
            }
        }
        Ok(())
    }

    fn begin_leg(&mut self, watch: &dyn Watch) {
        if let Keeper::Sprint(sprint) = &mut self.keeper {
            self.player.catch_up(self.round, sprint.tallies());
            self.keeper = Keeper::Player;
        }
        // A sprint keeps no single reward.
        let leg = if watch.wants_rewards() { Leg::STEPS } else { Leg::after(self.round, self.simulation) };
        if let Some(sprint) = leg.sprint(&self.lanes, self.player.tallies(), &mut self.world) {
            self.keeper = Keeper::Sprint(sprint);
        }
        self.leg_end = leg.end;
    }

    fn play_to(&mut self, last: u64) -> Result<()> {
        let Keeper::Sprint(sprint) = &mut self.keeper else {
            return (self.round..last).try_for_each(|_| self.step());
        };
        sprint.run(last - self.round, &mut self.player, self.world.coins(), &mut self.arms);
        self.world.follow(&self.arms);
        self.round = last;
        Ok(())
    }

    fn step(&mut self) -> Result<()> {
        self.round += 1;
        let (round, set, width) = (self.round, self.lanes.set, self.lanes.width);
        let mut own = if let Keeper::Group(tallies) = &mut self.keeper { Some(tallies) } else { None };
        let chosen = self.player.choose(round, own.as_deref_mut(), &mut self.arms[..width]);
        chosen.map_err(|fault| self.simulation.failure(fault, self.trials, round))?;
        self.world.pay(round, &self.arms, &mut self.rewards);
        if let Some(tallies) = own {
            tallies.count(&self.world.slots, &self.rewards);
        }
        if self.moves {
            self.ledger.enter(set, &self.world, &*self.rewards);
        }
        self.feedback.pass(round, &self.world.slots, &self.rewards, &mut self.player);
        self.player.look(round);
        Ok(())
    }

    fn show(&mut self, watch: &mut dyn Watch) -> Result<()> {
        let (&Lanes { set, width, used, .. }, world) = (&self.lanes, &self.world);
        let counts = self.keeper.pulls(&mut self.player);
        if !self.moves {
            self.ledger.settle(set, counts, world);
        }
        // A table in order says what each pull pays, so there the reward takes the place of the mean.
        let means = if world.best_column.is_some() { &self.rewards } else { &world.pulled };
        let optimal = vectorized!(set, {
            match &world.best_column {
                Some(best) => {
                    izip!(&mut *self.gaps, &**means).for_each(|(gap, mean)| *gap = best.gain - mean)
                }
                None => izip!(&mut *self.gaps, &*world.best, &**means)
                    .for_each(|(gap, best, mean)| *gap = best - mean),
            }
            for (pulls, counts) in izip!(&mut self.pulls, counts.chunks_exact(width)) {
                *pulls = sum_of_counts(&counts[..used]);
            }
            izip!(&world.best[..used], &*world.pulled).filter(|(best, mean)| best == mean).count() as u64
        });
        watch.see(&View {
            round: self.round,
            arm: &self.arms[..used],
            reward: &self.rewards[..used],
            mean: &means[..used],
            optimal,
            gap: &self.gaps[..used],
            regret: &self.ledger.regret[..used],
            expected: &self.ledger.expected[..used],
            pulls: &self.pulls,
        })
    }

    /// Copies out each trial's pulls and rewards.
    pub fn save(mut self, trials: &mut [&mut Trial]) {
        let tallies = self.keeper.tallies(&mut self.player);
        for (lane, trial) in trials.iter_mut().enumerate() {
            trial.tallies.clear();
            trial.tallies.extend(tallies.lane(lane));
        }
    }

    /// Tells how each trial ended, for trials that never leapt.
    pub fn conclude(mut self, watch: &mut dyn Watch) {
        let choose = |lane| (self.player.decision(lane), self.player.remembered(lane));
        let decisions: Vec<_> = (0..self.lanes.used).map(choose).collect();
        let (tallies, Ledger { regret, optimal_pulls, .. }) =
            (self.keeper.tallies(&mut self.player), &self.ledger);
        let (mut concluder, mut trial) = (Concluder::new(self.simulation), Trial::default());
        for (lane, (&number, (decision, remembered))) in izip!(self.trials, decisions).enumerate() {
            (trial.number, trial.remembered) = (number, remembered);
            trial.tallies.clear();
            trial.tallies.extend(tallies.lane(lane));
            trial.means.clear();
            trial.means.extend(self.world.means.lane(lane, self.lanes.width));
            let account = Account { regret: regret[lane], optimal_pulls: optimal_pulls[lane] as u64 };
            concluder.conclude(&trial, self.moves.then_some(account), decision, watch);
        }
    }
}
