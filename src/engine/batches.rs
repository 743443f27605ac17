//! Batches drawn whole. A strategy learns nothing inside one, so its pulls there have a known distribution.

use super::pending::known_after;
use super::scalar::ScalarTrial;
use super::trial::{OutcomeBuilder, Trial};
use super::{Observer, Simulation};
use crate::environment::Environment;
use crate::error::Result;
use crate::strategy::{Agent, Allocation, Build, FastPath, LeapingTrial, Probabilities, Tally, TallyGrid};
use std::collections::VecDeque;

/// Consecutive rounds whose rewards are all learnt at the same time.
struct PendingSpan {
    rounds: u64,
    last_round: u64,
    tallies: TallyGrid,
    propensities: Vec<f64>,
}

pub fn play(
    simulation: &Simulation,
    build: Build<dyn Probabilities>,
    numbers: &[u64],
    observer: &mut dyn Observer,
) -> Result<()> {
    let (environment, lanes) = (simulation.environment, simulation.lanes(numbers));
    let mut agent =
        Agent::new(simulation.strategy, simulation.cell.problem(), &simulation.plan, &lanes, build);
    let mut trials: Vec<Trial> = numbers.iter().map(|&number| Trial::new(simulation, number)).collect();
    let (mut round, mut pending, mut allocations) = (0, VecDeque::new(), Vec::new());
    while round < environment.horizon {
        if allocations.is_empty() {
            // The choice itself is not used, but it brings the rule's probabilities up to date.
            let chosen = agent.choose(round + 1, None, &mut lanes.row(0));
            chosen.map_err(|error| simulation.failure(error, numbers, round + 1))?;
            allocations.extend((0..lanes.used).map(|lane| agent.allocation(round + 1, lane)));
        }
        let agents_cut = agent.next_cut(round).unwrap_or(u64::MAX);
        let (last_round, mut tallies) =
            (next_cut(environment, round).min(agents_cut), TallyGrid::new(&lanes));
        for (lane, (trial, allocation)) in trials.iter_mut().zip(&allocations).enumerate() {
            let before = trial.tallies.clone();
            let mut scalar = ScalarTrial::new(simulation, trial, round..last_round, observer);
            match allocation {
                Allocation::Random(probabilities) => scalar.pull_at_random(probabilities, last_round - round),
                Allocation::RoundRobin { arms, shuffled } => scalar.pull_in_turn(arms, *shuffled),
            }
            scalar.report()?;
            let gain =
                |(now, before): (&Tally, Tally)| Tally { n: now.n - before.n, sum: now.sum - before.sum };
            tallies.set_lane(lane, trial.tallies.iter().zip(before).map(gain));
        }
        if last_round <= known_after(environment, environment.horizon) {
            let propensities = agent.propensities().unwrap_or_default().to_vec();
            pending.push_back(PendingSpan { rounds: last_round - round, last_round, tallies, propensities });
        }
        round = last_round;
        if round <= environment.horizon {
            while let Some(due) =
                pending.pop_front_if(|next| next.last_round <= known_after(environment, round))
            {
                agent.learn_batch(due.rounds, &due.tallies, &due.propensities);
                allocations.clear();
            }
            agent.look(round);
            if round == agents_cut {
                allocations.clear();
            }
        }
    }
    observer.took(FastPath::WholeBatches);
    let mut outcomes = OutcomeBuilder::new(simulation);
    for (lane, trial) in trials.iter().enumerate() {
        outcomes.report(trial, None, agent.decision(lane), observer);
    }
    Ok(())
}

/// The first round after `round` that ends a batch, or whose reward is the last to be learnt with one.
fn next_cut(&Environment { batch, delay, .. }: &Environment, round: u64) -> u64 {
    (round + 1).next_multiple_of(batch).min((round + 1 + delay).next_multiple_of(batch) - delay)
}
