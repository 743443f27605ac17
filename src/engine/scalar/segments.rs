//! A batch whose visitors come from segments. The trial has an arm for each pair of a segment and an arm.

use super::ScalarTrial;
use super::span::{Nested, Order, Ordered};
use crate::random::multinomial;
use crate::strategy::{Allocation, LeapingTrial};
use itertools::izip;

impl ScalarTrial<'_> {
    /// Plays the rounds that are left. There is one allocation for all the segments, or one for each.
    pub fn pull_in_segments(&mut self, shares: &[f64], allocations: &[&Allocation]) {
        let (rounds, pairs) = (self.rounds_left(), self.trial.tallies.len());
        let arms = pairs / shares.len();
        let of_pairs = |(share, allocation): (&f64, &&Allocation)| match allocation {
            Allocation::Random(chances) => Some(Vec::from_iter(chances.iter().map(|chance| share * chance))),
            Allocation::RoundRobin { .. } => None,
        };
        if let Some(chances) =
            izip!(shares, allocations.iter().cycle()).map(of_pairs).collect::<Option<Vec<_>>>()
        {
            return self.pull_each_at_random(&chances.concat(), rounds);
        }

        let (pulled, visitors) = (
            Vec::from_iter(self.trial.tallies.iter().map(|tally| tally.n)),
            Allocation::Random(shares.into()),
        );
        let nested = if let [allocation] = allocations {
            let of_arms = Vec::from_iter((0..arms).map(|arm| pulled[arm..].iter().step_by(arms).sum()));
            let groups = self.ordered(allocation, &of_arms, rounds, 0);
            let places = groups.totals.iter().map(|&pulls| self.ordered(&visitors, &[], pulls, 0)).collect();
            Nested { groups, places, strides: [1, arms] }
        } else {
            let groups = self.ordered(&visitors, &[], rounds, 0);
            let segments = izip!(1.., allocations, pulled.chunks_exact(arms), &groups.totals);
            let places = segments
                .map(|(level, allocation, pulled, &pulls)| self.ordered(allocation, pulled, pulls, level))
                .collect();
            Nested { groups, places, strides: [arms, 1] }
        };
        let mut pulls = vec![0; pairs];
        for (group, places) in nested.places.iter().enumerate() {
            let first = group * nested.strides[0];
            izip!(pulls[first..].iter_mut().step_by(nested.strides[1]), &places.totals)
                .for_each(|(to, &from)| *to = from);
        }
        self.pull_in_order(Order::Nested(&nested), &pulls);
    }

    /// So many pulls by one allocation. Arms that take turns have been `pulled` equally often, to within one.
    fn ordered(&mut self, allocation: &Allocation, pulled: &[f64], pulls: u64, level: usize) -> Ordered {
        match allocation {
            Allocation::Random(chances) => {
                Ordered { totals: multinomial(&mut self.stream, pulls, chances), ..Ordered::default() }
            }
            &Allocation::RoundRobin { ref arms, shuffled } => {
                let most = arms.iter().map(|&arm| pulled[arm]).fold(0.0, f64::max);
                let behind = arms.iter().copied().filter(|&arm| pulled[arm] < most).collect();
                let ordered = Ordered { totals: vec![0; pulled.len()], arms: arms.clone(), behind, shuffled };
                let mut reader = ordered.reader(self.span_key(), level);
                if pulls > 0 {
                    reader.advance(pulls);
                }
                Ordered { totals: reader.pulls, ..ordered }
            }
        }
    }
}
