//! Batches drawn whole. A strategy learns nothing inside one, so its pulls there have a known distribution.
//!
//! A batch is cut into spans wherever the means change, the strategy looks, or rewards begin to be learnt later.

use super::scalar::{Batch, DueRewards, ScalarTrial};
use super::trial::{OutcomeBuilder, Trial};
use super::{Observer, Simulation};
use crate::environment::{Arrival, Environment, Means};
use crate::error::Result;
use crate::random::Lanes;
use crate::strategy::{Agent, Allocation, BatchTotals, Build, FastPath, Probabilities, TallyGrid};
use std::collections::BTreeMap;
use std::ops::Range;

pub fn play(
    simulation: &Simulation,
    build: Build<dyn Probabilities>,
    numbers: &[u64],
    observer: &mut dyn Observer,
) -> Result<()> {
    let (environment, lanes) = (simulation.environment, simulation.lanes(numbers));
    let mut agent = Agent::new(simulation.strategy, &simulation.problem, &simulation.plan, &lanes, build);
    let (mut means, mut pending) = (Means::new(environment, &lanes), PendingTotals::new(simulation, &lanes));
    let mut trials: Vec<Trial> = numbers.iter().map(|&number| Trial::untried(number, lanes.arms)).collect();
    let (mut round, mut allocations, mut rewards) = (0, Vec::new(), Vec::new());
    while round < environment.horizon {
        if round == 0 || round == means.last_round {
            if round == means.last_round
                && means.advance(round + 1).map_err(|error| simulation.mean_failure(error, numbers))?
            {
                allocations.clear();
            }
            agent.set_present(round + 1, &means.present);
            for (lane, trial) in trials.iter_mut().enumerate() {
                trial.change_means(means.grid().lane(lane, lanes.width), means.best[lane]);
            }
        }
        if allocations.is_empty() {
            // The choice itself is not used, but it brings the rule's probabilities up to date.
            let chosen = agent.choose(round + 1, None, &mut lanes.row(0));
            chosen.map_err(|error| simulation.failure(error, numbers, round + 1))?;
            allocations.extend((0..lanes.used).map(|lane| agent.allocation(round + 1, lane)));
        }
        let agents_cut = agent.next_cut(round).unwrap_or(u64::MAX);
        let span = round..next_cut(environment, round).min(agents_cut).min(means.last_round);
        let propensities = agent.propensities().unwrap_or_default();
        pending.begin(&span, propensities);
        for (lane, (trial, allocation)) in trials.iter_mut().zip(&allocations).enumerate() {
            let learns = agent.decision(lane).is_none_or(|decision| decision.stop_round.is_none())
                || environment.has_turnover();
            let batch = Batch { shapes: &means.shapes, rewards: learns.then_some(&mut rewards) };
            let mut scalar = ScalarTrial::new(simulation, trial, span.clone(), Some(batch), observer);
            match allocation {
                Allocation::Random(probabilities) => {
                    scalar.pull_each_at_random(probabilities, span.end - span.start)
                }
                Allocation::RoundRobin { arms, shuffled } => scalar.pull_in_turn(arms, *shuffled),
            }
            scalar.report()?;
            rewards.drain(..).for_each(|rewards| pending.add(lane, rewards, &span, propensities));
        }
        round = span.end;
        if round <= environment.horizon {
            if pending.teach(round, &mut agent) || round == agents_cut {
                allocations.clear();
            }
            agent.look(round);
        }
    }
    observer.took(FastPath::WholeBatches);
    let mut outcomes = OutcomeBuilder::new(simulation);
    for (lane, trial) in trials.iter_mut().enumerate() {
        trial.known = simulation.known_at_the_end(&agent, lane);
        outcomes.report(trial, None, agent.decision(lane), observer);
    }
    Ok(())
}

/// The first round after `round` that ends a batch, or whose reward is the last to be learnt with one.
fn next_cut(&Environment { batch, delay, .. }: &Environment, round: u64) -> u64 {
    (round + 1).next_multiple_of(batch).min((round + 1 + delay).next_multiple_of(batch) - delay)
}

/// The totals that wait to be learnt.
struct PendingTotals<'a> {
    simulation: &'a Simulation<'a>,
    lanes: &'a Lanes,
    /// By the round after which they are due, and then by the span that they are from, where that matters.
    totals: BTreeMap<(u64, u64), BatchTotals>,
}

impl<'a> PendingTotals<'a> {
    fn new(simulation: &'a Simulation, lanes: &'a Lanes) -> Self {
        Self { simulation, lanes, totals: BTreeMap::new() }
    }

    /// Counts a span's rounds, where every lane learns of them at the same time.
    fn begin(&mut self, span: &Range<u64>, propensities: &[f64]) {
        let Environment { batch, delay, .. } = *self.simulation.environment;
        let due = match self.simulation.problem.arrival {
            Arrival::InOrder => span.end + delay,
            Arrival::AsCorrections => span.end,
            Arrival::AtRandom => return,
        };
        if let Some(totals) = self.entry(due.next_multiple_of(batch), span, propensities) {
            totals.rewards += span.end - span.start;
        }
    }

    fn add(
        &mut self,
        lane: usize,
        DueRewards { due, arm, pulls, total }: DueRewards,
        span: &Range<u64>,
        propensities: &[f64],
    ) {
        let (slot, arrival) = (arm * self.lanes.width + lane, self.simulation.problem.arrival);
        let counted = if arrival == Arrival::AsCorrections {
            span.end.next_multiple_of(self.simulation.environment.batch)
        } else {
            due
        };
        // Spare lanes repeat the last trial.
        let slots = slot..if lane + 1 == self.lanes.used { (arm + 1) * self.lanes.width } else { slot + 1 };
        if let Some(totals) = self.entry(counted, span, propensities) {
            totals.tallies.n[slots.clone()].iter_mut().for_each(|n| *n += pulls as f64);
            totals.rewards += if arrival == Arrival::AtRandom { pulls } else { 0 };
        }
        if let Some(totals) = self.entry(due, span, propensities) {
            totals.tallies.sum[slots.clone()].iter_mut().for_each(|sum| *sum += total.sum);
            totals.payments.get_mut(slots).into_iter().flatten().for_each(|count| *count += total.drawn);
        }
    }

    /// There is none for a round past the horizon.
    fn entry(&mut self, due: u64, span: &Range<u64>, propensities: &[f64]) -> Option<&mut BatchTotals> {
        let Simulation { environment, problem, .. } = self.simulation;
        let is_apart = problem.arrival == Arrival::InOrder || !propensities.is_empty();
        let empty = || {
            let slots = if problem.totals.is_some_and(|totals| totals.counts_payments) {
                self.lanes.arms * self.lanes.width
            } else {
                0
            };
            BatchTotals {
                rewards: 0,
                tallies: TallyGrid::new(self.lanes),
                payments: vec![0.0; slots],
                propensities: propensities.into(),
            }
        };
        (due <= environment.horizon)
            .then(|| self.totals.entry((due, if is_apart { span.end } else { 0 })).or_insert_with(empty))
    }

    /// Teaches the agent all that is due after `round`, and says whether it may have learnt anything.
    fn teach(&mut self, round: u64, agent: &mut Agent<dyn Probabilities>) -> bool {
        let mut has_learnt = false;
        while let Some(entry) = self.totals.first_entry().filter(|entry| entry.key().0 <= round) {
            agent.learn_batch(&entry.remove());
            has_learnt = true;
        }
        if self.simulation.plan.takes(FastPath::UnevenLanes) {
            agent.set_round(round - round % self.simulation.environment.batch);
        }
        has_learnt
    }
}
