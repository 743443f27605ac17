//! Playing a user's policy that shares state among a fixed block of trials. Whichever of those trials are asked for,
//! the whole block is played.

use super::group::Group;
use super::stopped::Unobserved;
use super::{Observer, Simulation};
use crate::error::Result;
use crate::random::{Purpose, StreamKey};
use crate::strategy::{Block, Trials};
use itertools::{Itertools, chain};

pub fn play(simulation: &Simulation, size: u64, trials: &[u64], observer: &mut dyn Observer) -> Result<()> {
    trials.chunk_by(|a, b| a / size == b / size).try_for_each(|wanted| {
        let numbers = (wanted[0] / size * size..).take(size as usize).collect_vec();
        play_block(simulation, &numbers, wanted, observer)
    })
}

fn play_block(
    simulation: &Simulation,
    numbers: &[u64],
    wanted: &[u64],
    observer: &mut dyn Observer,
) -> Result<()> {
    let (horizon, factory) = (simulation.environment.horizon, simulation.strategy.factory.as_ref());
    let stream = |&trial: &u64| StreamKey::of_trial(simulation.seed, trial).purpose(Purpose::Draws).stream();
    let trials = Trials::new(&simulation.problem, numbers.into(), numbers.iter().map(stream).collect());
    let block = Block::new(factory.expect("the strategy has its code"), trials)
        .map_err(|error| simulation.failure(error, numbers, 1))?;
    let mut strategy = simulation.strategy.clone();
    strategy.factory = Some(block.factory());
    let parts = &Simulation {
        strategy: &strategy,
        problem: simulation.problem.clone(),
        plan: simulation.plan.clone(),
        ..*simulation
    };

    let others = numbers.iter().copied().filter(|trial| wanted.binary_search(trial).is_err()).collect_vec();
    let groups = |trials| {
        <[u64]>::chunks(trials, simulation.width())
            .map(|trials| Group::new(parts, trials, None))
            .collect_vec()
    };
    let (mut seen, mut unseen) = (groups(wanted), groups(&others));
    for round in 1..=horizon {
        for group in chain!(&mut seen, &mut unseen) {
            if let (trials, Some(features)) = group.context_of(round) {
                block.show(trials, features, simulation.problem.features.size());
            }
        }
        let played = unseen.iter_mut().try_for_each(|group| group.play_to(round, &mut Unobserved));
        let played =
            played.and_then(|()| seen.iter_mut().try_for_each(|group| group.play_to(round, observer)));
        // A policy that has failed leaves choices that may fail too.
        block.end_round().map_err(|error| simulation.failure(error, numbers, round)).and(played)?;
        if !simulation.problem.has_turnover && chain!(&seen, &unseen).all(Group::has_decided) {
            block.close();
            break;
        }
    }
    seen.into_iter()
        .try_for_each(|mut group| group.play_to(horizon, observer).and_then(|()| group.finish(observer)))
}
