//! Whole batches with segments. A trial is played with an arm for each pair of a segment and an arm, and is shown to
//! the observer with its own arms.

use super::lanes_of_copy;
use crate::engine::batches::{PendingTotals, next_cut};
use crate::engine::endings::Ending;
use crate::engine::regret::{Regret, add_pulls};
use crate::engine::scalar::{Batch, DueRewards, Learnt, ScalarTrial};
use crate::engine::trial::{OutcomeBuilder, Trial};
use crate::engine::{Observer, Simulation, Snapshot};
use crate::environment::{Means, PairMean, SegmentMeans};
use crate::error::Result;
use crate::strategy::{Agent, Build, FastPath, Probabilities, Tally};
use itertools::{Itertools, izip};

pub fn play(
    simulation: &Simulation,
    build: Build<dyn Probabilities>,
    numbers: &[u64],
    observer: &mut dyn Observer,
) -> Result<()> {
    let Simulation { environment, strategy, arms, ref problem, ref plan, .. } = *simulation;
    let (segments, lanes) =
        (environment.segments().expect("the problem has segments"), &simulation.lanes(numbers));
    let (of_pairs, means) =
        (&simulation.within_environment(&segments.pairs), SegmentMeans::new(segments, lanes));
    let copies = if strategy.is_per_segment() { problem.segments } else { 1 };
    let agent = |copy| Agent::new(strategy, problem, plan, &lanes_of_copy(lanes, copy), build);
    let mut copies = (0..copies)
        .map(|copy| (agent(copy), PendingTotals::new(simulation, lanes), Vec::new()))
        .collect_vec();
    let mut trials = numbers.iter().map(|&number| Trial::untried(number, of_pairs.arms)).collect_vec();
    for (lane, trial) in trials.iter_mut().enumerate() {
        trial.means.extend(means.of_lane(lane).iter().map(|mean| mean.own));
    }

    let (mut round, mut learnt) = (0, Learnt::default());
    while round < environment.horizon {
        let agents_cut = copies[0].0.next_cut(round).unwrap_or(u64::MAX);
        let span = round..next_cut(simulation, round).min(agents_cut);
        for (agent, pending, allocations) in &mut copies {
            if allocations.is_empty() {
                // The choice itself is not used, but it brings the rule's probabilities up to date.
                let chosen = agent.choose(round + 1, None, None, &mut lanes.row(0));
                chosen.map_err(|error| simulation.failure(error, numbers, round + 1))?;
                allocations.extend((0..lanes.used).map(|lane| agent.allocation(round + 1, lane)));
            }
            pending.begin(&span, agent.propensities().unwrap_or_default());
        }
        for (lane, trial) in trials.iter_mut().enumerate() {
            let by_arm = &mut ByArm { observer, means: means.of_lane(lane), arms };
            let batch = Batch { shapes: &means.shapes, learnt: Some(&mut learnt), is_counted: false };
            let mut scalar = ScalarTrial::new(of_pairs, trial, span.clone(), Some(batch), by_arm);
            scalar.pull_in_segments(&segments.shares, &copies.iter().map(|copy| &copy.2[lane]).collect_vec());
            scalar.report()?;
            for rewards in learnt.rewards.drain(..) {
                let (agent, pending, _) =
                    &mut copies[if strategy.is_per_segment() { rewards.arm / arms } else { 0 }];
                pending.add(
                    lane,
                    DueRewards { arm: rewards.arm % arms, ..rewards },
                    &span,
                    agent.propensities().unwrap_or_default(),
                );
            }
        }
        round = span.end;
        for (agent, pending, allocations) in copies.iter_mut().filter(|_| round <= environment.horizon) {
            if pending.teach(round, agent) || round == agents_cut {
                allocations.clear();
            }
            agent.look(round);
        }
    }

    observer.took(FastPath::WholeBatches);
    let (averages, mut outcomes) = (Means::new(environment, lanes), OutcomeBuilder::new(simulation));
    let shared = (!strategy.is_per_segment()).then_some(&copies[0].0);
    for (lane, played) in trials.iter().enumerate() {
        let mut tallies = vec![Tally::default(); arms];
        izip!((0..arms).cycle(), &played.tallies).for_each(|(arm, pair)| tallies[arm].add(pair.n, pair.sum));
        let mut trial = Trial::at_the_end(played.number, tallies, &averages, lane);
        trial.leapt = played.leapt;
        trial.known = shared.map_or(Vec::new(), |agent| simulation.known_at_the_end(agent, lane));
        let regret = Some(totals(means.of_lane(lane), played.tallies.iter().map(|tally| tally.n as u64)).0);
        let decision = shared.and_then(|agent| agent.decision(lane));
        outcomes.report(&trial, Ending { regret, decision, ..Ending::default() }, observer);
    }
    Ok(())
}

/// What each pair's pulls came to, and their expected reward.
fn totals(means: &[PairMean], pulls: impl Iterator<Item = u64>) -> (Regret, f64) {
    let (mut sums, mut optimal_pulls) = ((0.0, 0.0), 0);
    for (&PairMean { own, best }, pulls) in izip!(means, pulls) {
        sums = add_pulls(sums, pulls as f64, own, best);
        optimal_pulls += pulls * u64::from(own == best);
    }
    (Regret { regret: sums.0, optimal_pulls }, sums.1)
}

/// Turns one trial's pairs into arms, and holds each against the best of its segment.
struct ByArm<'a> {
    observer: &'a mut dyn Observer,
    means: &'a [PairMean],
    arms: usize,
}

impl Observer for ByArm<'_> {
    fn next_round(&self, round: u64) -> u64 {
        self.observer.next_round(round)
    }

    fn wants_rewards(&self) -> bool {
        self.observer.wants_rewards()
    }

    fn see(&mut self, snapshot: &Snapshot) -> Result<()> {
        let (pair, mut pulls) = (snapshot.arm[0] as usize, vec![0; self.arms]);
        izip!((0..self.arms).cycle(), snapshot.pulls).for_each(|(arm, of_pair)| pulls[arm] += of_pair);
        let (PairMean { own, best }, (regret, expected)) =
            (self.means[pair], totals(self.means, snapshot.pulls.iter().copied()));
        self.observer.see(&Snapshot {
            arm: &[(pair % self.arms) as u32],
            context: &[(pair / self.arms) as u32],
            optimal: u64::from(own == best),
            gap: &[best - own],
            regret: &[regret.regret],
            expected: &[expected],
            pulls: &pulls,
            ..*snapshot
        })
    }

    fn progress(&mut self, rounds: u64) -> Result<()> {
        self.observer.progress(rounds)
    }
}
