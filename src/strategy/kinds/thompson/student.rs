//! Thompson sampling for rewards of unknown variance.

use super::pool::Pools;
use crate::random::Betas;
use crate::strategy::kinds::prelude::*;
use crate::strategy::posterior::{Pool, student_freedom, student_scale};

pub static KIND: Kind = Kind {
    rule: "the largest draw of mean + sqrt((2 v + n × variance) / (n (n + 1))) × Student(n + 1), where v is the \
        variance pooled over the arms. Until v is positive, it pulls the arms in turn",
    parameters: &[FAMILY],
    reads: Reads::MeansAndVariances,
    bytes_per_arm: |_| 128,
    fast_paths: Offer::UNEVEN_LANES,
    ..Kind::new("thompson", build)
};

struct StudentThompson {
    set: InstructionSet,
    width: usize,
    betas: Betas,
    /// Infinite for an untried arm.
    means: Grid<f64>,
    counts: Grid<f64>,
    variances: Pools,
    draws: Grid<f64>,
    scan: Scan,
}

fn build(setup @ &Setup { lanes, .. }: &Setup) -> Box<dyn Rule> {
    Box::new(StudentThompson {
        set: lanes.set,
        width: lanes.width,
        betas: Betas::new(lanes),
        means: lanes.grid(0.0),
        counts: lanes.grid(0.0),
        variances: Pools::new(lanes),
        draws: lanes.grid(0.0),
        scan: Scan::new(setup, Purpose::Ties),
    })
}

#[inline(always)]
fn shapes(stats: ArmStats) -> (f64, f64) {
    (0.5 * student_freedom(stats.n), 0.5 * student_freedom(stats.n))
}

impl Rule for StudentThompson {
    fn refresh(&mut self, changed: &ChangedArms) {
        self.betas.reshape(changed, shapes);
        self.variances.refresh(changed, Pool::of_variances);
        changed.update(
            [&mut self.means, &mut self.counts],
            #[inline(always)]
            |ArmStats { n, mean, .. }, _| if n > 0.0 { [mean, n] } else { [f64::INFINITY, 1.0] },
        );
    }

    fn choose(&mut self, state: &RoundState, arms: &mut [u32]) {
        let (width, pooled) = (self.width, self.variances.ratios_or(0.0));
        // With equal shapes, each draw is exp(x / 2) for the logit x.
        let roots = self.betas.draw(|slot| shapes(state.stats(slot)));
        vectorized!(self.set, {
            for (first, draws) in izip!((0..).step_by(width), self.draws.chunks_exact_mut(width)) {
                let arm = izip!(&self.means[first..], &self.counts[first..], &self.variances.totals[first..]);
                for (draw, (mean, &n, &squares), &pooled, &root) in
                    izip!(draws, arm, &*pooled, &roots[first..])
                {
                    *draw = mean
                        + student_scale(n, squares, pooled)
                            * f64::from(0.5 * (root - 1.0) * (1.0 + 1.0 / root));
                }
            }
        });
        self.scan.pick(&*self.draws, arms);
        let in_turn = ((state.round - 1) % (self.draws.len() / width) as u64) as u32;
        izip!(arms, &*pooled).for_each(|(arm, &pooled)| *arm = if pooled > 0.0 { *arm } else { in_turn });
    }
}
