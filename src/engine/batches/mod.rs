//! Batches drawn whole. A strategy learns nothing inside one, so its pulls there have a known distribution.
//!
//! A batch is cut into spans wherever the means change, the strategy looks, or rewards begin to be learnt later.

mod totals;

use super::endings::Leads;
use super::scalar::{Batch, DueRewards, Learnt, ScalarTrial};
use super::trial::{OutcomeBuilder, Trial};
use super::{Observer, Simulation, stopped};
use crate::environment::Means;
use crate::error::Result;
use crate::random::Lanes;
use crate::strategy::{Agent, Allocation, Build, FastPath, Observation, Probabilities};
use std::ops::Range;
pub(super) use totals::PendingTotals;

struct BatchGroup<'a> {
    simulation: &'a Simulation<'a>,
    lanes: &'a Lanes,
    numbers: &'a [u64],
    agent: Agent<'a, dyn Probabilities>,
    means: Means<'a>,
    leads: Leads,
    pending: PendingTotals<'a>,
    trials: Vec<Trial>,
    /// The rounds that each trial has played. One that has stopped may be ahead of the others.
    played: Vec<u64>,
    /// How each trial chooses. It is empty whenever that may have changed.
    allocations: Vec<Allocation>,
    learnt: Learnt,
}

pub fn play(
    simulation: &Simulation,
    build: Build<dyn Probabilities>,
    numbers: &[u64],
    observer: &mut dyn Observer,
) -> Result<()> {
    let (horizon, lanes) = (simulation.environment.horizon, &simulation.lanes(numbers));
    let mut means = Means::new(simulation.environment, lanes);
    let mut group = BatchGroup {
        simulation,
        lanes,
        numbers,
        agent: Agent::new(simulation.strategy, &simulation.problem, &simulation.plan, lanes, build),
        leads: Leads::new(simulation, lanes, &mut means),
        means,
        pending: PendingTotals::new(simulation, lanes),
        trials: numbers.iter().map(|&number| Trial::untried(number, lanes.arms)).collect(),
        played: vec![0; lanes.used],
        allocations: Vec::new(),
        learnt: Learnt::default(),
    };
    let mut round = 0;
    while round < horizon && !(group.agent.has_stopped() && observer.wants_only_decisions()) {
        round = group.play_span(round, observer)?;
    }
    observer.progress(group.played.iter().map(|&played| horizon.saturating_sub(played)).sum())?;
    group.finish(observer);
    Ok(())
}

/// The first round after `round` that ends a batch, or whose reward is the last to be learnt with one.
pub(super) fn next_cut(simulation: &Simulation, round: u64) -> u64 {
    let (batch, delay) = (simulation.plan.batch, simulation.environment.delay);
    (round + 1).next_multiple_of(batch).min((round + 1 + delay).next_multiple_of(batch) - delay)
}

impl BatchGroup<'_> {
    /// Plays the span after `round`, and returns its last round.
    fn play_span(&mut self, round: u64, observer: &mut dyn Observer) -> Result<u64> {
        self.move_means(round)?;
        self.allocate(round)?;
        let skips = self.simulation.plan.takes(FastPath::StoppedTrials);
        let agents_cut = self.agent.next_cut(round).unwrap_or(u64::MAX);
        let is_over = skips && self.agent.has_stopped();
        let end =
            if is_over { stopped::span_end(round) } else { next_cut(self.simulation, round).min(agents_cut) };
        let span = round..end.min(self.means.last_round);
        if !is_over {
            self.pending.begin(&span, self.agent.propensities().unwrap_or_default());
        }
        for lane in 0..self.lanes.used {
            match self
                .agent
                .decision(lane)
                .filter(|decision| decision.ends_play && !self.simulation.problem.has_turnover)
            {
                Some(_) if observer.wants_only_decisions() => {}
                Some(stop) if skips => {
                    let (trial, rounds) = (&mut self.trials[lane], [self.played[lane], span.end]);
                    self.played[lane] =
                        stopped::play_on(self.simulation, trial, &self.means, stop.arm, rounds, observer)?;
                }
                stop => self.pull(lane, &span, stop.is_none(), observer)?,
            }
        }
        if span.end <= self.simulation.environment.horizon && !is_over {
            if self.pending.teach(span.end, &mut self.agent) || span.end == agents_cut {
                self.allocations.clear();
            }
            self.agent.look(span.end);
            self.leads.update(&mut self.agent, &self.means);
        }
        Ok(span.end)
    }

    fn move_means(&mut self, round: u64) -> Result<()> {
        let means = &mut self.means;
        if round == means.last_round {
            if means.advance(round + 1).map_err(|error| self.simulation.mean_failure(error, self.numbers))? {
                self.allocations.clear();
            }
        } else if round > 0 {
            return Ok(());
        }
        self.agent.set_present(round + 1, &means.present);
        for (lane, trial) in self.trials.iter_mut().enumerate() {
            trial.change_means(means.grid().lane(lane, self.lanes.width), means.best[lane]);
        }
        Ok(())
    }

    fn allocate(&mut self, round: u64) -> Result<()> {
        if self.allocations.is_empty() {
            // The choice itself is not used, but it brings the rule's probabilities up to date.
            let chosen = self.agent.choose(round + 1, None, None, &mut self.lanes.row(0));
            chosen.map_err(|error| self.simulation.failure(error, self.numbers, round + 1))?;
            self.allocations.extend((0..self.lanes.used).map(|lane| self.agent.allocation(round + 1, lane)));
            self.leads.update(&mut self.agent, &self.means);
        }
        Ok(())
    }

    fn pull(
        &mut self,
        lane: usize,
        span: &Range<u64>,
        learns: bool,
        observer: &mut dyn Observer,
    ) -> Result<()> {
        let is_counted = self.agent.looks().is_some_and(|looks| looks.counting(span.end) >> lane & 1 == 1);
        let batch =
            Batch { shapes: &self.means.shapes, learnt: learns.then_some(&mut self.learnt), is_counted };
        let mut scalar =
            ScalarTrial::new(self.simulation, &mut self.trials[lane], span.clone(), Some(batch), observer);
        match &self.allocations[lane] {
            Allocation::Random(probabilities) => {
                scalar.pull_each_at_random(probabilities, span.end - span.start)
            }
            Allocation::RoundRobin { arms, shuffled } => scalar.pull_in_turn(arms, *shuffled),
        }
        scalar.report()?;
        self.played[lane] = span.end;
        for rewards in self.learnt.rewards.drain(..) {
            if let Some(looks) = self.agent.looks().filter(|_| is_counted) {
                let DueRewards { arm, moments, arrival, .. } = rewards;
                looks.observe(Observation { lane, arm, rewards: moments, round: span.end, arrival });
            }
            self.pending.add(lane, rewards, span, self.agent.propensities().unwrap_or_default());
        }
        Ok(())
    }

    fn finish(mut self, observer: &mut dyn Observer) {
        self.agent.take_last_looks();
        self.leads.update(&mut self.agent, &self.means);
        observer.took(FastPath::WholeBatches);
        let mut outcomes = OutcomeBuilder::new(self.simulation);
        for (lane, trial) in self.trials.iter_mut().enumerate() {
            trial.known = self.simulation.known_at_the_end(&self.agent, lane);
            outcomes.report(trial, self.leads.ending(lane, &self.agent, &self.means), observer);
        }
    }
}
