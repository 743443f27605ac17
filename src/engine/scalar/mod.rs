//! One trial, played in spans: runs of rounds whose totals are drawn at once.
//!
//! A span is always drawn whole, even past the horizon. So neither the horizon nor an observer changes
//! the trial.

mod arrivals;
mod leaping;
mod segments;
mod span;

use super::trial::Trial;
use super::{Observer, Simulation, Snapshot};
use crate::environment::{RewardReader, Shape, Total, TotalSampler};
use crate::error::Result;
use crate::probability::Moments;
use crate::random::{Purpose, Stream, StreamKey, multinomial};
use crate::strategy::LeapingTrial;
use arrivals::{Blocks, Part, PullsUpTo, Times};
use itertools::izip;
use span::{Order, Span, cycle};
use std::ops::Range;

pub struct ScalarTrial<'a> {
    simulation: &'a Simulation<'a>,
    trial: &'a mut Trial,
    observer: &'a mut dyn Observer,
    key: StreamKey,
    stream: Stream,
    /// `start` is the number of rounds played so far, and `end` is the last round that may be played.
    rounds: Range<u64>,
    /// The next round that the observer wants, or else the first round past the horizon. A span that reaches
    /// this round must go through [`Self::apply_span`].
    next_read: u64,
    reported: u64,
    status: Result<()>,
    sampler: TotalSampler,
    batch: Option<Batch<'a>>,
}

/// What a trial needs for rounds of a batch, whose rewards the strategy learns later.
pub struct Batch<'a> {
    pub shapes: &'a [Shape],
    /// Where the rewards go, unless the trial has stopped and needs none.
    pub learnt: Option<&'a mut Learnt>,
    /// Whether they count for a stopping rule, which needs their moments.
    pub is_counted: bool,
}

impl<'a> Batch<'a> {
    pub fn unlearnt(shapes: &'a [Shape]) -> Self {
        Self { shapes, learnt: None, is_counted: false }
    }
}

/// A span's rewards by their time of arrival, and what it takes to find that.
#[derive(Default)]
pub struct Learnt {
    pub rewards: Vec<DueRewards>,
    blocks: Blocks,
}

/// Rewards of one arm that are all learnt after the same batch, and seen by the same looks.
pub struct DueRewards {
    /// As [`Part::arrival`].
    pub arrival: u64,
    pub arm: usize,
    pub pulls: u64,
    pub total: Total,
    /// Only where they count for a stopping rule.
    pub moments: Moments,
}

impl<'a> ScalarTrial<'a> {
    pub fn new(
        simulation: &'a Simulation,
        trial: &'a mut Trial,
        rounds: Range<u64>,
        batch: Option<Batch<'a>>,
        observer: &'a mut dyn Observer,
    ) -> Self {
        let key = StreamKey::of_trial(simulation.seed, trial.number).purpose(Purpose::Spans);
        let next_read = observer.next_round(rounds.start).min(simulation.environment.horizon + 1);
        let (stream, reported) = (key.child(rounds.start).stream(), rounds.start);
        let sampler = TotalSampler::new(simulation.environment, simulation.set)
            .expect("only a family's rewards are drawn in spans");
        Self {
            simulation,
            trial,
            observer,
            key,
            stream,
            rounds,
            next_read,
            reported,
            status: Ok(()),
            sampler,
            batch,
        }
    }

    pub fn is_over(&self) -> bool {
        self.rounds.is_empty()
            || self.rounds.start >= self.simulation.environment.horizon
            || self.status.is_err()
    }

    /// Reports progress, and any error that the observer gave.
    pub fn report(&mut self) -> Result<()> {
        std::mem::replace(&mut self.status, Ok(()))?;
        let played = self.rounds.start.min(self.simulation.environment.horizon);
        self.observer.progress(played - std::mem::replace(&mut self.reported, played))
    }

    /// Gives each round to the least pulled of `arms`, until [`Self::is_over`].
    pub fn pull_in_turn(&mut self, arms: &[usize], shuffled: bool) {
        while !self.is_over() {
            let pulls = |arm: &usize| self.trial.tallies[*arm].n as u64;
            let least = arms.iter().map(pulls).min().expect("there are arms to take turns");
            let behind: Vec<usize> = arms.iter().copied().filter(|arm| pulls(arm) == least).collect();
            let (size, next_least) =
                (behind.len() as u64, arms.iter().map(pulls).filter(|&n| n > least).min());
            let rounds =
                next_least.map_or(self.rounds_left(), |next| self.rounds_left().min((next - least) * size));
            let mut pulls = vec![0; self.trial.tallies.len()];
            for (turn, arm) in
                cycle(&behind, shuffled, self.span_key(), rounds / size).into_iter().enumerate()
            {
                pulls[arm] = rounds / size + u64::from((turn as u64) < rounds % size);
            }
            self.pull_in_order(Order::RoundRobin { arms: &behind, behind: &[], shuffled }, &pulls);
        }
    }

    /// Plays rounds in which each arm has so many pulls.
    fn pull_in_order(&mut self, order: Order, pulls: &[u64]) {
        let mut reader = Span::new(order, self.span_key(), pulls);
        let parts = self.split_by_arrival(pulls.iter().sum(), pulls.len(), |position, counts: &mut [u64]| {
            let arm = reader.advance(position);
            counts.copy_from_slice(&reader.pulls);
            arm
        });
        self.take(order, &parts);
    }

    /// Plays rounds that each go to an arm with these probabilities.
    pub fn pull_each_at_random(&mut self, probabilities: &[f64], rounds: u64) {
        // A round's arm does not depend on its delay, so the rounds are split first, as if all had one arm.
        let mut parts =
            self.split_by_arrival(rounds, 1, |position, counts: &mut [u64]| (counts[0] = position, 0).1);
        parts
            .iter_mut()
            .for_each(|part| part.pulls = multinomial(&mut self.stream, part.pulls[0], probabilities));
        self.take(Order::Random, &parts);
    }

    /// The next so many rounds, split by when their rewards are learnt.
    fn split_by_arrival(&mut self, rounds: u64, arms: usize, mut pulls_up_to: impl PullsUpTo) -> Vec<Part> {
        let (environment, span) =
            (self.simulation.environment, self.rounds.start..self.rounds.start + rounds);
        match environment.random_delay.zip(self.batch.as_mut().and_then(|batch| batch.learnt.as_mut())) {
            Some((delay, learnt)) => {
                let times =
                    Times { delay, batch: self.simulation.plan.batch, last_look: self.simulation.last_look };
                times.split(&mut self.stream, &mut learnt.blocks, span, arms, pulls_up_to)
            }
            None => {
                let mut pulls = vec![0; arms];
                pulls_up_to(rounds, &mut pulls);
                vec![Part { arrival: span.end + environment.delay, pulls }]
            }
        }
    }

    fn shape(&self, arm: usize) -> Shape {
        self.batch.as_ref().map_or(Shape::PLAIN, |batch| batch.shapes[arm])
    }

    fn span_key(&self) -> StreamKey {
        self.key.child(self.rounds.start).child(0)
    }

    /// Draws the rewards of a span's parts, and plays the span.
    fn take(&mut self, order: Order, parts: &[Part]) {
        let (mut pulls, mut totals) =
            (vec![0; self.trial.means.len()], vec![Total::default(); self.trial.means.len()]);
        // Amounts past the horizon are never needed, and a reader draws those before it.
        let end = self.rounds.start + parts.iter().flat_map(|part| &part.pulls).sum::<u64>();
        let is_summed = end <= self.simulation.environment.horizon;
        let is_counted = self.batch.as_ref().is_some_and(|batch| batch.is_counted);
        for (arm, &mean) in self.trial.means.iter().enumerate() {
            let shape = self.shape(arm);
            let mut amounts =
                self.sampler.amounts(|| self.span_key().child(arm as u64)).filter(|_| is_summed);
            for &Part { arrival, pulls: ref of_part } in parts.iter().filter(|part| part.pulls[arm] > 0) {
                let (stream, amounts) = (&mut self.stream, amounts.as_mut());
                let (total, moments) = match is_counted {
                    true => self.sampler.draw_with_moments(stream, amounts, of_part[arm], mean, shape),
                    false => {
                        (self.sampler.draw(stream, amounts, of_part[arm], mean, shape), Moments::default())
                    }
                };
                pulls[arm] += of_part[arm];
                totals[arm] =
                    Total { drawn: totals[arm].drawn + total.drawn, sum: totals[arm].sum + total.sum };
                if let Some(Batch { learnt: Some(learnt), .. }) = &mut self.batch {
                    learnt.rewards.push(DueRewards { arrival, arm, pulls: of_part[arm], total, moments });
                }
            }
        }
        self.trial.leapt += self.apply_span(order, &pulls, &totals);
    }

    /// Shows the observer the rounds of a span that it wants. Adds the span's rounds up to the horizon to the
    /// tallies, and returns how many rounds were added.
    fn apply_span(&mut self, order: Order, pulls: &[u64], totals: &[Total]) -> u64 {
        let (start, horizon) = (self.rounds.start, self.simulation.environment.horizon);
        let end = start + pulls.iter().sum::<u64>();
        if end < self.next_read {
            izip!(&mut self.trial.tallies, pulls, totals)
                .for_each(|(tally, &n, total)| tally.add(n as f64, total.sum));
            self.rounds.start = end;
            return end - start;
        }
        let (key, mut readers) = (self.span_key(), Vec::new());
        let mut span = Span::new(order, key, pulls);
        if self.observer.wants_rewards() || end > horizon {
            let reader = |arm: usize| {
                self.sampler.reader(pulls[arm], totals[arm], self.shape(arm), key.child(arm as u64))
            };
            readers.extend((0..pulls.len()).map(reader));
        }
        self.rounds.start = end;
        if start >= horizon || self.status.is_err() {
            return 0;
        }
        if self.next_read <= end.min(horizon) {
            self.status = self.show(&mut span, &mut readers, start, end.min(horizon));
        }
        if end > horizon && self.status.is_ok() {
            span.advance(horizon - start);
            for (tally, &pulls, reader) in izip!(&mut self.trial.tallies, &span.pulls, &mut readers) {
                tally.add(pulls as f64, reader.advance(pulls).1);
            }
        } else {
            izip!(&mut self.trial.tallies, pulls, totals)
                .for_each(|(tally, &n, total)| tally.add(n as f64, total.sum));
        }
        end.min(horizon) - start
    }

    fn show(&mut self, span: &mut Span, readers: &mut [RewardReader], start: u64, last: u64) -> Result<()> {
        let (trial, best, mut pulls) = (&*self.trial, self.trial.best, span.pulls.clone());
        while self.next_read <= last {
            let arm = span.advance(self.next_read - start);
            for (pulls, before, more) in izip!(&mut pulls, &trial.tallies, &span.pulls) {
                *pulls = before.n as i64 as u64 + more;
            }
            let (regret, expected) = trial.sums(&pulls);
            let reward = self.observer.wants_rewards().then(|| readers[arm].advance(span.pulls[arm]).0);
            self.observer.see(&Snapshot {
                round: self.next_read,
                arm: &[arm as u32],
                context: &[],
                reward: reward.as_slice(),
                mean: &[trial.means[arm]],
                optimal: u64::from(trial.means[arm] == best),
                gap: &[best - trial.means[arm]],
                regret: &[regret],
                expected: &[expected],
                pulls: &pulls,
            })?;
            self.next_read =
                self.observer.next_round(self.next_read).min(self.simulation.environment.horizon + 1);
        }
        Ok(())
    }
}
