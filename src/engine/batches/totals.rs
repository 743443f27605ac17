//! The totals of whole batches that wait to be learnt.

use crate::engine::Simulation;
use crate::engine::scalar::DueRewards;
use crate::environment::Arrival;
use crate::random::Lanes;
use crate::strategy::{Agent, BatchTotals, FastPath, Probabilities, TallyGrid};
use std::collections::BTreeMap;
use std::ops::Range;

pub struct PendingTotals<'a> {
    simulation: &'a Simulation<'a>,
    lanes: &'a Lanes,
    /// By the round after which they are due, and then by the span that they are from, where that matters.
    totals: BTreeMap<(u64, u64), BatchTotals>,
}

impl<'a> PendingTotals<'a> {
    pub fn new(simulation: &'a Simulation, lanes: &'a Lanes) -> Self {
        Self { simulation, lanes, totals: BTreeMap::new() }
    }

    /// Counts a span's rounds, where every lane learns of them at the same time.
    pub fn begin(&mut self, span: &Range<u64>, propensities: &[f64]) {
        let (batch, delay) = (self.simulation.plan.batch, self.simulation.environment.delay);
        let due = match self.simulation.problem.arrival {
            Arrival::InOrder => span.end + delay,
            Arrival::AsCorrections => span.end,
            Arrival::AtRandom => return,
        };
        if let Some(totals) = self.entry(due.next_multiple_of(batch), span, propensities) {
            totals.rewards += span.end - span.start;
        }
    }

    pub fn add(
        &mut self,
        lane: usize,
        DueRewards { arrival, arm, pulls, total, .. }: DueRewards,
        span: &Range<u64>,
        propensities: &[f64],
    ) {
        let batch = self.simulation.plan.batch;
        let due = arrival.checked_next_multiple_of(batch).unwrap_or(u64::MAX);
        let (slot, arrival) = (arm * self.lanes.width + lane, self.simulation.problem.arrival);
        let counted = if arrival == Arrival::AsCorrections { span.end.next_multiple_of(batch) } else { due };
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
    pub fn teach(&mut self, round: u64, agent: &mut Agent<dyn Probabilities>) -> bool {
        let mut has_learnt = false;
        while let Some(entry) = self.totals.first_entry().filter(|entry| entry.key().0 <= round) {
            agent.learn_batch(&entry.remove());
            has_learnt = true;
        }
        if self.simulation.plan.takes(FastPath::UnevenLanes) {
            agent.set_round(round - round % self.simulation.plan.batch);
        }
        has_learnt
    }
}
