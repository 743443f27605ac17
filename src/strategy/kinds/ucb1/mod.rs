//! The upper confidence bound of Hoeffding's inequality.
//!
//! Every form of the rule takes an arm's index as its mean + radius × width. The radius, sqrt(c ln t), is the
//! same for all arms, and the width, 1 / sqrt(n), changes only when the arm is pulled.

mod fused;
mod leap;
mod tree;
mod uneven;

use super::prelude::*;
use crate::environment::Rewards;
use crate::simd::Linear;
use crate::strategy::agent::Radius;
use crate::strategy::fused::{Kernel, KernelSetup, Packed, kernel};

pub static KIND: Kind = Kind {
    rule: "the largest mean + sqrt({c} ln t / n)",
    source: "Auer, Cesa-Bianchi and Fischer (2002), Finite-time analysis of the multiarmed bandit problem",
    parameters: &[Parameter::number(
        "c",
        Bounds { least: 0.0, ..Bounds::SCALED },
        Scaled(2.0, 2),
        "How much to explore. Sutton and Barto's c is the square root of this one.",
    )
    .keeping(FastPath::ALL)],
    leap: Some(leap::LEAP),
    fast_paths: &[
        Offer::always(FastPath::FusedRounds),
        Offer::always(FastPath::F32),
        Offer::always(FastPath::UnevenLanes),
        Offer { path: FastPath::Tree, least_arms: 257 },
    ],
    ..Kind::with_probabilities("ucb1", build)
};

/// Up to this t and this c, one reward from 0 to 1 moves an index by hundreds of times the rounding of `f32`.
const LAST_T_IN_F32: f64 = (1 << 15) as f64;
const MOST_C_IN_F32: f64 = 1000.0;

struct Ucb1<T> {
    set: InstructionSet,
    valid_until: f64,
    radius: Radius,
    means: Grid<T>,
    widths: Grid<T>,
    last_radius: T,
    scan: Scan,
}

fn build(setup @ &Setup { strategy, problem, plan, t, .. }: &Setup) -> Box<dyn Probabilities> {
    let last_t = if strategy.value("c") <= MOST_C_IN_F32 { LAST_T_IN_F32 } else { 0.0 };
    if plan.takes(FastPath::UnevenLanes) {
        uneven::build(setup)
    } else if plan.takes(FastPath::Tree) {
        Box::new(tree::Ucb1InTrees::new(setup))
    } else if plan.takes(FastPath::F32) && t <= last_t && problem.rewards != Rewards::Any {
        build_in::<f32>(setup, last_t)
    } else {
        build_in::<f64>(setup, f64::INFINITY)
    }
}

fn build_in<T: Packed>(
    setup @ &Setup { strategy, lanes, .. }: &Setup,
    valid_until: f64,
) -> Box<dyn Probabilities> {
    Box::new(Ucb1 {
        set: lanes.set,
        valid_until,
        radius: Radius::new(strategy.value("c")),
        means: lanes.grid(T::default()),
        widths: lanes.grid(T::default()),
        last_radius: T::default(),
        scan: Scan::new(setup, Purpose::Ties),
    })
}

/// 1 / sqrt(n), which stays finite for an untried arm.
#[inline(always)]
fn width(n: f64) -> f32 {
    1.0 / max(n as f32, f32::MIN_POSITIVE).sqrt()
}

/// An untried arm gets an infinite mean, so that its index is infinite and not NaN.
#[inline(always)]
pub(super) fn mean_and_width(ArmStats { n, mean, .. }: ArmStats) -> (f64, f32) {
    (if n > 0.0 { mean } else { f64::INFINITY }, width(n))
}

impl<T: Packed> Rule for Ucb1<T> {
    fn refresh(&mut self, changed: &ChangedArms) {
        changed.update(
            [&mut self.means, &mut self.widths],
            #[inline(always)]
            |stats, _| {
                let (mean, width) = mean_and_width(stats);
                [T::rounded(mean), T::from(width)]
            },
        );
    }

    fn valid_until(&self) -> f64 {
        self.valid_until
    }

    fn choose(&mut self, state: &RoundState, arms: &mut [u32]) {
        self.last_radius = T::rounded(self.radius.at(self.set, state.t));
        self.scan
            .pick(Linear { values: &self.means, slopes: &self.widths, distance: self.last_radius }, arms);
    }

    fn fuse(&mut self, setup: &KernelSetup) -> Option<Box<dyn Kernel + '_>> {
        kernel::<T, _>(self, setup, self.valid_until)
    }

    fn fast_paths(&self) -> &'static [FastPath] {
        if size_of::<T>() == size_of::<f32>() { &[FastPath::F32] } else { &[] }
    }
}

impl<T: Packed> Probabilities for Ucb1<T> {
    fn probabilities(&self, _: &RoundState, lane: usize) -> Vec<f64> {
        self.scan.probabilities(
            Linear { values: &self.means, slopes: &self.widths, distance: self.last_radius },
            lane,
        )
    }
}
