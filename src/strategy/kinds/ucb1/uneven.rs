//! The rule where random delays give each lane its own t, and so its own radius.

use super::mean_and_width;
use crate::strategy::agent::Radius;
use crate::strategy::kinds::prelude::*;

struct UnevenUcb1 {
    set: InstructionSet,
    lanes: usize,
    radius: Radius,
    means: Grid<f64>,
    widths: Grid<f64>,
}

pub fn build(setup @ &Setup { strategy, lanes, .. }: &Setup) -> Box<dyn Probabilities> {
    let (radius, means, widths) = (Radius::new(strategy.value("c")), lanes.grid(0.0), lanes.grid(0.0));
    Highest::rule(setup, UnevenUcb1 { set: lanes.set, lanes: lanes.width, radius, means, widths })
}

impl Index for UnevenUcb1 {
    fn refresh(&mut self, changed: &ChangedArms) {
        changed.update(
            [&mut self.means, &mut self.widths],
            #[inline(always)]
            |stats, _| {
                let (mean, width) = mean_and_width(stats);
                [mean, width.into()]
            },
        );
    }

    fn score(&mut self, state: &RoundState, scores: &mut [f64]) {
        let radii = self.radius.by_lane(self.set, state);
        vectorized!(self.set, {
            for (scores, start) in izip!(scores.chunks_exact_mut(self.lanes), (0..).step_by(self.lanes)) {
                for (score, &radius, mean, width) in
                    izip!(scores, &*radii, &self.means[start..], &self.widths[start..])
                {
                    *score = mean + f64::from(radius) * width;
                }
            }
        });
    }
}
