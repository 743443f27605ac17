//! At fixed rounds, each trial decides from its own state whether to leap until the next.
//! Those that do not are regrouped into full vectors.

use super::group::Group;
use super::trail::Trail;
use super::trial::{Concluder, Trial};
use super::{Simulation, Watch};
use crate::error::Result;
use crate::random::{Key, Purpose};
use crate::spec::Leap;
use crate::strategy::{Leaper, Leaping};
use std::ops::Range;

/// The most arms, over all trials, whose tallies are held at once.
const MAX_TALLIES: usize = 1 << 18;
const LEAPS_BETWEEN_REPORTS: usize = 4096;

pub fn first_checkpoint(simulation: &Simulation, leaping: Leaping) -> u64 {
    let earliest = if simulation.leap == Leap::Always { 1 } else { leaping.earliest };
    simulation.strategy.warm_up_rounds(simulation.arms).max(earliest)
}

/// There are four to each doubling of the rounds.
fn next_checkpoint(round: u64) -> u64 {
    (round + 1).next_multiple_of((1 << round.ilog2() >> 2).max(1))
}

pub fn play(simulation: &Simulation, leaping: Leaping, trials: &[u64], watch: &mut dyn Watch) -> Result<()> {
    let mut leaper = (leaping.build)(simulation.strategy, simulation.arms);
    for numbers in trials.chunks((MAX_TALLIES / simulation.arms).next_multiple_of(simulation.width())) {
        let mut trials: Vec<Trial> = numbers.iter().map(|&number| Trial::new(simulation, number)).collect();
        let mut epoch = 0..first_checkpoint(simulation, leaping);
        while epoch.start < simulation.environment.horizon {
            let mut stepping = Vec::new();
            for trial in &mut trials {
                if epoch.start == 0 || !leap(simulation, &mut *leaper, trial, epoch.clone(), watch)? {
                    stepping.push(trial);
                }
            }
            for group in stepping.chunks_mut(simulation.width()) {
                step(simulation, group, epoch.clone(), watch)?;
            }
            epoch = epoch.end..next_checkpoint(epoch.end);
        }
        let mut concluder = Concluder::new(simulation);
        trials.iter().for_each(|trial| concluder.conclude(trial, None, None, watch));
    }
    Ok(())
}

/// Takes a trial through the epoch in leaps, if they pay.
fn leap(
    simulation: &Simulation,
    leaper: &mut dyn Leaper,
    trial: &mut Trial,
    epoch: Range<u64>,
    watch: &mut dyn Watch,
) -> Result<bool> {
    let (key, eager) = (Key::of_trial(simulation.seed, trial.number), simulation.leap == Leap::Always);
    let mut stream = key.purpose(Purpose::Leaps).child(epoch.start).stream();
    let mut trail = Trail::new(simulation, trial, epoch, watch);
    if !leaper.begin(&trail, eager) && !eager {
        return Ok(false);
    }
    while !trail.is_over() {
        for _ in 0..LEAPS_BETWEEN_REPORTS {
            leaper.leap(&mut trail, &mut stream);
            if trail.is_over() {
                break;
            }
        }
        trail.report()?;
    }
    Ok(true)
}

fn step(
    simulation: &Simulation,
    trials: &mut [&mut Trial],
    epoch: Range<u64>,
    watch: &mut dyn Watch,
) -> Result<()> {
    let numbers: Vec<u64> = trials.iter().map(|trial| trial.number).collect();
    let mut group = Group::new(simulation, &numbers, (epoch.start > 0).then_some((epoch.start, trials)));
    group.step_to(epoch.end.min(simulation.environment.horizon), watch)?;
    group.save(trials);
    Ok(())
}
