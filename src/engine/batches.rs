//! Batches taken whole. A strategy learns nothing inside one, so its pulls there have a known law.

use super::feedback::known_after;
use super::trail::Trail;
use super::trial::{Concluder, Trial};
use super::{Simulation, Watch};
use crate::environment::Environment;
use crate::error::Result;
use crate::strategy::{Course, Plan, Sheet, Tally};
use std::collections::VecDeque;

/// Rounds whose rewards are all learnt at once.
struct Pending {
    rounds: u64,
    last: u64,
    tallies: Sheet,
    notes: Vec<f64>,
}

pub fn play(simulation: &Simulation, numbers: &[u64], watch: &mut dyn Watch) -> Result<()> {
    let (environment, lanes) = (simulation.environment, simulation.lanes(numbers));
    let (mut player, mut arms) = (simulation.player(&lanes), lanes.row(0));
    let mut trials: Vec<Trial> = numbers.iter().map(|&number| Trial::new(simulation, number)).collect();
    let (mut round, mut pending, mut plans) = (0, VecDeque::new(), Vec::new());
    while round < environment.horizon {
        if plans.is_empty() {
            player
                .choose(round + 1, None, &mut arms)
                .map_err(|fault| simulation.failure(fault, numbers, round + 1))?;
            plans.extend((0..lanes.used).map(|lane| player.plan(round + 1, lane)));
        }
        let milestone = player.next_milestone(round).unwrap_or(u64::MAX);
        let (last, mut tallies) = (next_cut(environment, round).min(milestone), Sheet::new(&lanes));
        for (lane, (trial, plan)) in trials.iter_mut().zip(&plans).enumerate() {
            let before = trial.tallies.clone();
            let mut trail = Trail::new(simulation, trial, round..last, watch);
            match plan {
                Plan::Mixed(chances) => trail.mix(chances, last - round),
                Plan::Dealt { arms, shuffled } => trail.deal(arms, *shuffled),
            }
            trail.report()?;
            let gain =
                |(now, before): (&Tally, Tally)| Tally { n: now.n - before.n, sum: now.sum - before.sum };
            tallies.set_lane(lane, trial.tallies.iter().zip(before).map(gain));
        }
        let notes = player.notes().unwrap_or_default().to_vec();
        if last <= known_after(environment, environment.horizon) {
            pending.push_back(Pending { rounds: last - round, last, tallies, notes });
        }
        round = last;
        if round <= environment.horizon {
            while let Some(due) = pending.pop_front_if(|next| next.last <= known_after(environment, round)) {
                player.absorb(due.rounds, &due.tallies, &due.notes);
                plans.clear();
            }
            player.look(round);
            if round == milestone {
                plans.clear();
            }
        }
    }
    let mut concluder = Concluder::new(simulation);
    for (lane, trial) in trials.iter().enumerate() {
        concluder.conclude(trial, None, player.decision(lane), watch);
    }
    Ok(())
}

/// The first round after `round` that ends a batch, or whose reward is the last to be learnt with one.
fn next_cut(&Environment { batch, delay, .. }: &Environment, round: u64) -> u64 {
    (round + 1).next_multiple_of(batch).min((round + 1 + delay).next_multiple_of(batch) - delay)
}
