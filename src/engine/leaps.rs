//! Moving trials between leaping and stepping.
//!
//! At fixed checkpoints, each trial decides from its own state whether to leap until the next one. The rounds
//! between two checkpoints are an epoch. The trials that step through an epoch are regrouped into full vectors.

use super::endings::Ending;
use super::group::Group;
use super::scalar::ScalarTrial;
use super::trial::{OutcomeBuilder, Trial};
use super::{Observer, Simulation};
use crate::error::Result;
use crate::random::{Purpose, StreamKey};
use crate::strategy::FastPath;
use crate::strategy::{LeapSupport, Leaper};
use std::ops::Range;

/// The most arms, over all trials, whose tallies are held at once.
const MAX_TALLIES: usize = 1 << 18;
const LEAPS_BETWEEN_REPORTS: usize = 4096;
/// Each epoch must find its threshold anew, by drawing every arm several times.
const ROUNDS_PER_ARM_WITH_THRESHOLD: u64 = 32;

pub fn first_checkpoint(simulation: &Simulation, leaping: LeapSupport) -> u64 {
    let earliest = if simulation.plan.forces(FastPath::Leaps) {
        1
    } else if simulation.plan.takes(FastPath::Threshold) {
        leaping.earliest.max(ROUNDS_PER_ARM_WITH_THRESHOLD * simulation.arms as u64)
    } else {
        leaping.earliest
    };
    simulation.warm_up_rounds().max(earliest)
}

/// There are four to each doubling of the rounds.
fn next_checkpoint(round: u64) -> u64 {
    (round + 1).next_multiple_of((1 << round.ilog2() >> 2).max(1))
}

pub fn play(
    simulation: &Simulation,
    leaping: LeapSupport,
    trials: &[u64],
    observer: &mut dyn Observer,
) -> Result<()> {
    let mut leaper = leaping.leaper(
        simulation.strategy,
        &simulation.problem,
        &simulation.plan,
        &simulation.lanes(&trials[..1]),
    );
    for numbers in trials.chunks((MAX_TALLIES / simulation.arms).next_multiple_of(simulation.width())) {
        let mut trials: Vec<Trial> = numbers.iter().map(|&number| Trial::new(simulation, number)).collect();
        let mut epoch = 0..first_checkpoint(simulation, leaping);
        while epoch.start < simulation.environment.horizon {
            let mut stepping = Vec::new();
            for trial in &mut trials {
                if epoch.start == 0 || !leap(simulation, &mut *leaper, trial, epoch.clone(), observer)? {
                    stepping.push(trial);
                }
            }
            for group in stepping.chunks_mut(simulation.width()) {
                step(simulation, group, epoch.clone(), observer)?;
            }
            epoch = epoch.end..next_checkpoint(epoch.end);
        }
        let mut outcomes = OutcomeBuilder::new(simulation);
        trials.iter().for_each(|trial| outcomes.report(trial, Ending::default(), observer));
    }
    Ok(())
}

/// Takes a trial through the epoch in leaps, if they pay.
fn leap(
    simulation: &Simulation,
    leaper: &mut dyn Leaper,
    trial: &mut Trial,
    epoch: Range<u64>,
    observer: &mut dyn Observer,
) -> Result<bool> {
    let (key, eager) =
        (StreamKey::of_trial(simulation.seed, trial.number), simulation.plan.forces(FastPath::Leaps));
    let mut stream = key.purpose(Purpose::Leaps).child(epoch.start).stream();
    let mut scalar = ScalarTrial::new(simulation, trial, epoch, None, observer);
    if !leaper.begin(&scalar, eager) && !eager {
        return Ok(false);
    }
    while !scalar.is_over() {
        for _ in 0..LEAPS_BETWEEN_REPORTS {
            leaper.leap(&mut scalar, &mut stream);
            if scalar.is_over() {
                break;
            }
        }
        scalar.report()?;
    }
    observer.took(FastPath::Leaps);
    Ok(true)
}

fn step(
    simulation: &Simulation,
    trials: &mut [&mut Trial],
    epoch: Range<u64>,
    observer: &mut dyn Observer,
) -> Result<()> {
    let numbers: Vec<u64> = trials.iter().map(|trial| trial.number).collect();
    let mut group = Group::new(simulation, &numbers, (epoch.start > 0).then_some((epoch.start, trials)));
    group.play_to(epoch.end.min(simulation.environment.horizon), observer)?;
    group.save(trials);
    Ok(())
}
