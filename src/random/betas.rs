//! A Beta sampler for each arm of each lane.
//!
//! Each slot holds an exponential draw, its budget. A proposal is accepted if the budget exceeds the
//! proposal's cost. The budget nearly always exceeds a cheap upper bound on the cost, and the bound is then
//! subtracted from it. The remainder is exponential again, so most rounds need neither a new budget nor the
//! true cost. Otherwise the proposal is open: undecided until its true cost is computed.
//!
//! A Beta draw θ is held as y = sqrt(θ / (1 - θ)), and y₀ is the y proposed at z = 0. See `docs/sampling.md`.

use super::ziggurat::{normal, quick_exponential};
use super::{Lanes, Normals, Proposal, Purpose, Stream, StreamKey};
use crate::simd::math::min;
use crate::simd::{Grid, InstructionSet, MAX_WIDTH, Mask, Row, VECTOR, lanes_in, vectorized};
use fearless_simd::prelude::*;
use fearless_simd::{f32x16, i32x16};
use itertools::izip;

/// Budgets are fixed-point integers, so that subtraction is exact. This many steps make a budget of 1.
const STEPS_PER_UNIT: f32 = (1 << 26) as f32;
/// The cap on a cost's bound. Budgets are capped just below it, which affects a share of 6e-14 of them.
const MOST_COST: f32 = 31.0;

pub struct Betas {
    set: InstructionSet,
    width: usize,
    pub alpha: Grid<f32>,
    pub beta: Grid<f32>,
    /// What each slot's y / y₀ is multiplied by.
    pub scales: Grid<f32>,
    normals: Normals,
    draws: Grid<f32>,
    budgets: Grid<i32>,
    /// A bit for each slot whose budget did not cover the bound.
    short: Vec<u16>,
    /// Each lane's streams of budgets and of normals. If a lane took both from one stream, the order
    /// of its draws would depend on how many proposals are open in the other lanes.
    retries: Vec<[Stream; 2]>,
    open: Vec<Open>,
    work: Box<OpenProposals>,
}

/// Open proposals side by side, so that their true costs are worked out in vectors.
struct OpenProposals {
    a: Row<f64>,
    b: Row<f64>,
    alpha: Row<f32>,
    beta: Row<f32>,
    z: Row<f32>,
    costs: Row<f64>,
}

#[derive(Clone, Copy)]
struct Open {
    slot: u32,
    lane: u32,
    z: f32,
    budget: i32,
}

fn budget(stream: &mut Stream) -> i32 {
    (min(quick_exponential(stream), f64::from(MOST_COST) - 0.5) * f64::from(STEPS_PER_UNIT)) as i32
}

/// The ratio that `z` proposes, and the bound on its cost in whole steps.
#[inline(always)]
fn propose(alpha: f32, beta: f32, z: f32) -> (f32, f32) {
    let (ratio, bound) = Proposal::propose(alpha, beta, z);
    (ratio, min(bound, MOST_COST).mul_add(STEPS_PER_UNIT, 1.0))
}

impl Betas {
    pub fn new(lanes: &Lanes) -> Self {
        let mut retries: Vec<_> =
            lanes.keys(Purpose::Retries).map(|key| [key, key.child(0)].map(StreamKey::stream)).collect();
        let (mut budgets, ones, zeros) = (lanes.grid(0), Row::of(1.0), Row::of(0.0));
        for row in budgets.chunks_exact_mut(lanes.width) {
            izip!(row, &mut retries).for_each(|(slot, [stream, _])| *slot = budget(stream));
        }
        Self {
            set: lanes.set,
            width: lanes.width,
            alpha: lanes.grid(0.0),
            beta: lanes.grid(0.0),
            scales: lanes.grid(1.0),
            normals: Normals::new(lanes, Purpose::Draws, lanes.arms),
            draws: lanes.grid(0.0),
            short: vec![0; (budgets.len() / VECTOR).next_multiple_of(MAX_WIDTH / VECTOR)],
            budgets,
            retries,
            open: Vec::new(),
            work: Box::new(OpenProposals {
                a: ones,
                b: ones,
                alpha: zeros,
                beta: zeros,
                z: zeros,
                costs: ones,
            }),
        }
    }

    /// Draws y / y₀ times the scale for each slot, as if no shape were below 1.
    /// `shapes` gives a slot's (a, b).
    pub fn draw(&mut self, shapes: impl Fn(usize) -> (f64, f64)) -> &mut [f32] {
        let (normals, width) = (self.normals.draw(), self.width);
        vectorized!(self.set, |simd| {
            let [alpha, beta, scales, normals] =
                [&*self.alpha, &self.beta, &self.scales, normals].map(|grid| grid.as_chunks::<VECTOR>().0);
            let (draws, budgets) = (self.draws.as_chunks_mut().0, self.budgets.as_chunks_mut().0);
            let proposals = izip!(alpha, beta, scales, normals);
            for (draws, budgets, short, (&alpha, &beta, &scales, &z)) in
                izip!(draws, budgets, &mut self.short, proposals)
            {
                let (mut ratios, mut bounds) = ([0.0; VECTOR], [0.0; VECTOR]);
                for lane in 0..VECTOR {
                    (ratios[lane], bounds[lane]) = propose(alpha[lane], beta[lane], z[lane]);
                }
                (f32x16::load_array(simd, ratios) * f32x16::load_array(simd, scales)).store_array(draws);
                let before = i32x16::load_array_ref(simd, budgets);
                let left = before - i32x16::truncate_from(f32x16::load_array(simd, bounds));
                let is_short = left.simd_lt(0);
                is_short.select(before, left).store_array(budgets);
                *short = is_short.to_bitmask() as u16;
            }
        });
        for (place, short) in self.short.as_chunks::<{ MAX_WIDTH / VECTOR }>().0.iter().enumerate() {
            let short = short.iter().rev().fold(0, |mask, &bits| mask << VECTOR | Mask::from(bits));
            for slot in lanes_in(short).map(|bit| place * MAX_WIDTH + bit) {
                let lane = slot as u32 % width as u32;
                self.open.push(Open {
                    slot: slot as u32,
                    lane,
                    z: normals[slot],
                    budget: self.budgets[slot],
                });
            }
        }
        while !self.open.is_empty() {
            vectorized!(self.set, self.settle(&shapes));
        }
        &mut self.draws
    }

    /// Works out the true cost of each open proposal. One that is rejected is proposed anew.
    #[inline(always)]
    fn settle(&mut self, shapes: &impl Fn(usize) -> (f64, f64)) {
        let (OpenProposals { a, b, alpha, beta, z, costs }, open) = (&mut *self.work, &mut self.open[..]);
        let (alphas, betas, draws, budgets) =
            (&*self.alpha, &*self.beta, &mut *self.draws, &mut *self.budgets);
        let mut still_open = 0;
        for start in (0..open.len()).step_by(MAX_WIDTH) {
            let count = (open.len() - start).min(MAX_WIDTH);
            for (place, open) in izip!(0..count, &open[start..]) {
                let slot = open.slot as usize;
                ((a[place], b[place]), z[place]) = (shapes(slot), open.z);
                (alpha[place], beta[place]) = (alphas[slot], betas[slot]);
            }
            for place in 0..count.next_multiple_of(VECTOR / 2).min(MAX_WIDTH) {
                costs[place] = Proposal::cost(a[place], b[place], alpha[place], beta[place], z[place]);
            }
            let mut rejected = 0;
            for place in 0..count {
                let Open { slot, lane, budget: spent, .. } = open[start + place];
                budgets[slot as usize] = budget(&mut self.retries[lane as usize][0]);
                rejected |=
                    Mask::from(f64::from(spent) + 0.5 <= costs[place] * f64::from(STEPS_PER_UNIT)) << place;
            }
            for place in lanes_in(rejected) {
                let Open { slot, lane, .. } = open[start + place];
                let z = normal(&mut self.retries[lane as usize][1]) as f32;
                let ((ratio, bound), budget) =
                    (propose(alpha[place], beta[place], z), &mut budgets[slot as usize]);
                draws[slot as usize] = self.scales[slot as usize] * ratio;
                if *budget >= bound as i32 {
                    *budget -= bound as i32;
                } else {
                    open[still_open] = Open { slot, lane, z, budget: *budget };
                    still_open += 1;
                }
            }
        }
        self.open.truncate(still_open);
    }
}
